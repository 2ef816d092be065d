#include "call/settings.h"

#include "base/path.h"
#include "base/str.h"
#include "os/json_file.h"

#include <ctype.h>
#include <string.h>

enum {
    SETTINGS_VERSION = 1,
    LEAST_DEFAULT_WORKERS = 16,
    DEFAULT_APPROVAL_SECONDS = 300,
    DEFAULT_CACHE_BYTES = 1 << 30,
    MOST_COUNT = 100000,
    LEAST_MEMORY = 1 << 20,
};

struct field {
    const char *section, *name;
    uint64_t *number;
    bool is_size;
};

bool settings_parse_size(const char *text, uint64_t *bytes)
{
    static const char units[] = "KMGT";
    const size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits + (text[digits] == ' ');
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (*rest && (!unit || (rest[1] && strcasecmp(rest + 1, "B") != 0 && strcasecmp(rest + 1, "iB") != 0)))
        return false;
    const unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    auto_free char *number = str_copy_n(text, digits);
    if (!str_to_number(number, (UINT64_C(1) << 50) >> shift, bytes))
        return false;
    *bytes <<= shift;
    return *bytes >= LEAST_MEMORY;
}

static bool read_field(const struct field *field, const json_t *value, struct error *err)
{
    auto_free char *dumped = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY);
    const char *text = dumped ? dumped : json_string_value(value);
    if (field->is_size)
        return settings_parse_size(text, field->number) ||
               error_input(err, "%s.%s must be a size of 1 MiB or more, such as \"2GiB\"", field->section,
                           field->name);
    return (str_to_number(text, MOST_COUNT, field->number) && *field->number > 0) ||
           error_input(err, "%s.%s must be a whole number from 1 to %d", field->section, field->name,
                       MOST_COUNT);
}

static bool read_member(const char *section, const char *name, const json_t *value, struct settings *settings,
                        struct error *err)
{
    const struct field fields[] = {
        {"pool", "workers", &settings->workers, false},
        {"pool", "memory", &settings->pool.memory_bytes, true},
        {"pool", "cpus", &settings->pool.cpus, false},
        {"call", "memory", &settings->call.memory_bytes, true},
        {"call", "cpus", &settings->call.cpus, false},
        {"approval", "seconds", &settings->approval_seconds, false},
        {"cache", "size", &settings->cache_bytes, true},
    };
    if (str_equal(section, "pool") && str_equal(name, "cgroup")) {
        settings->cgroup = str_copy(json_string_value(value));
        return (settings->cgroup && settings->cgroup[0] == '/') ||
               error_input(err, "pool.cgroup must be an absolute path");
    }
    auto_strv struct strv known = {0};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (str_equal(fields[i].section, section) && str_equal(fields[i].name, name))
            return read_field(&fields[i], value, err);
        strv_addf(&known, "%s.%s", fields[i].section, fields[i].name);
    }
    auto_free char *list = strv_join(&known, ", ");
    return error_input(err, "unknown setting %s.%s. There are: %s, pool.cgroup", section, name, list);
}

static bool read_sections(json_t *json, struct settings *settings, struct error *err)
{
    const json_t *version = json_object_get(json, "version");
    if (!json_is_object(json))
        return error_input(err, "the settings must be a JSON object");
    if (json_integer_value(version) > SETTINGS_VERSION)
        return error_input(err, "version %lld is newer than this Stockade reads (%d). Upgrade Stockade",
                           json_integer_value(version), SETTINGS_VERSION);
    if (version && json_integer_value(version) != SETTINGS_VERSION)
        return error_input(err, "version must be %d", SETTINGS_VERSION);
    const char *section, *name;
    json_t *members, *value;
    json_object_foreach (json, section, members) {
        if (members != version && !json_is_object(members))
            return error_input(err, "\"%s\" is not a section. Write, say: {\"pool\": {\"workers\": 2}}",
                               section);
        json_object_foreach (members, name, value)
            if (!read_member(section, name, value, settings, err))
                return false;
    }
    return true;
}

static uint64_t larger(uint64_t a, uint64_t b)
{
    return a > b ? a : b;
}

/* A pool is shared out evenly, and by default it has as many workers as it has room for. */
static void complete(struct settings *settings)
{
    enum {
        USUAL_MEMORY = 1 << 30
    };
    const struct share *pool = &settings->pool;
    struct share *call = &settings->call;
    if (!settings->workers && pool->cpus)
        settings->workers = larger(1, pool->cpus / larger(1, call->cpus));
    if (!settings->workers && pool->memory_bytes)
        settings->workers =
            larger(1, pool->memory_bytes / (call->memory_bytes ? call->memory_bytes : USUAL_MEMORY));
    if (!settings->workers)
        settings->workers = larger(LEAST_DEFAULT_WORKERS, 2 * (uint64_t)sysconf(_SC_NPROCESSORS_ONLN));
    if (!call->memory_bytes && pool->memory_bytes)
        call->memory_bytes = larger(LEAST_MEMORY, pool->memory_bytes / settings->workers);
    if (!call->cpus && pool->cpus)
        call->cpus = larger(1, pool->cpus / settings->workers);
}

bool settings_from_json(const char *name, json_t *json, struct settings *settings, struct error *err)
{
    *settings =
        (struct settings){.approval_seconds = DEFAULT_APPROVAL_SECONDS, .cache_bytes = DEFAULT_CACHE_BYTES};
    if (json && !read_sections(json, settings, err))
        return error_wrap(err, "%s", name);
    complete(settings);
    return true;
}

bool settings_load(const struct user_dirs *user_dirs, struct settings *settings, struct error *err)
{
    auto_free char *path = path_join(user_dirs->config, "settings.json");
    auto_json json_t *json = json_read(path, JSON_REJECT_DUPLICATES, err);
    return (json || err->code == ENOENT) && settings_from_json(path, json, settings, err);
}

void settings_free(struct settings *settings)
{
    free(settings->cgroup);
    *settings = (struct settings){0};
}
