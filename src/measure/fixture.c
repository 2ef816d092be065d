#include "measure/fixture.h"

#include "base/path.h"
#include "base/str.h"
#include "measure/origins/description.h"
#include "os/dir.h"
#include "os/json_file.h"

#include <string.h>

enum {
    FIXTURE_VERSION = 2
};

static const char *const built_in[] = {
#include "fixtures.inc"
};

static bool check_files(json_t *files, const char *source, struct error *err)
{
    const char *path;
    json_t *text;
    json_object_foreach (files, path, text)
        if (!path_stays_inside(path) || !json_is_string(text))
            return error_input(err, "%s: \"%s\" must be a relative path with no \"..\", and its value text",
                               source, path);
    return true;
}

static bool merge(json_t *merged, json_t *fixture, const char *package, const char *source, struct error *err)
{
    static const char *const lists[] = {"ignore", "telemetry", "unpin"};
    static const char *const parts[] = {"manifest", "files", "home", "variables"};
    const json_int_t version = json_integer_value(json_object_get(fixture, "version"));
    if (version > FIXTURE_VERSION)
        return error_input(err, "%s has version %lld, and this Stockade reads version %d. Upgrade it", source,
                           (long long)version, FIXTURE_VERSION);
    json_error_t fault;
    if (json_unpack_ex(fixture, &fault, JSON_VALIDATE_ONLY,
                       "{s?i s?s s?s s?[] s?[] s?[] s?[] s?{} s?{} s?{} s?{} s?{} !}", "version", "name",
                       "notes", "packages", lists[0], lists[1], lists[2], parts[0], parts[1], parts[2],
                       parts[3], "origins") < 0)
        return error_input(err, "%s is not a fixture: %s", source, fault.text);
    if (!origins_check(fixture, err))
        return error_wrap(err, "%s", source);
    auto_strv struct strv packages = {0};
    json_to_strv(json_object_get(fixture, "packages"), &packages);
    if (packages.count && !strv_has(&packages, package))
        return true;
    json_array_append_new(json_object_get(merged, "names"),
                          json_from_bytes(json_text(fixture, "name") ?: path_name(source)));
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        json_array_extend(json_object_get(merged, lists[i]), json_object_get(fixture, lists[i]));
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        json_object_update_recursive(json_object_get(merged, parts[i]), json_object_get(fixture, parts[i]));
    origins_merge(json_object_get(merged, "origins"), json_object_get(fixture, "origins"));
    return check_files(json_object_get(fixture, "files"), source, err) &&
           check_files(json_object_get(fixture, "home"), source, err);
}

json_t *fixture_load(const char *package, const char *file, struct error *err)
{
    auto_json json_t *merged =
        json_pack("{s[] s[] s[] s[] s{} s{} s{} s{} s{}}", "names", "ignore", "telemetry", "unpin",
                  "manifest", "files", "home", "variables", "origins");
    for (size_t i = 0; i < COUNT_OF(built_in) + (file != NULL); i++) {
        const char *source = i < COUNT_OF(built_in) ? "a built-in fixture" : file;
        auto_json json_t *fixture = i < COUNT_OF(built_in)
                                        ? json_parse(source, built_in[i], strlen(built_in[i]), 0, err)
                                        : json_read(file, JSON_REJECT_DUPLICATES, err);
        if (!fixture || !merge(merged, fixture, package, source, err))
            return NULL;
    }
    return TAKE(merged);
}

bool fixture_write(json_t *files, const char *dir, struct error *err)
{
    const char *name;
    json_t *value;
    json_object_foreach (files, name, value) {
        const char *text = json_string_value(value);
        const bool directory = str_ends(name, "/");
        auto_free char *path = path_join(dir, name);
        path_clean(path);
        auto_free char *parent = path_parent(path);
        if (!dir_make_all(directory ? path : parent, 0777, err) ||
            (!directory && !file_replace(path, text, strlen(text), str_starts(text, "#!") ? 0777 : 0666,
                                         FILE_UNSYNCED, err)))
            return false;
    }
    return true;
}
