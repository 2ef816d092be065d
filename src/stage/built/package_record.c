#include "stage/built/package_record.h"

#include "base/path.h"
#include "base/str.h"
#include "os/json_file.h"
#include "os/system.h"
#include "stage/built/version1.h"

#include <string.h>
#include <time.h>

enum {
    MOST_MANIFEST_BYTES = 16 << 20
};

char *package_record_owner_of(const char *path)
{
    static const char modules[] = "node_modules/";
    const char *name = NULL;
    for (const char *at = path; (at = strstr(at, modules)); at++)
        if (at == path || at[-1] == '/')
            name = at + strlen(modules);
    const char *end = name && *name != '.' ? strchrnul(name, '/') : NULL;
    if (end && *name == '@')
        end = *end ? strchrnul(end + 1, '/') : NULL;
    return end ? str_copy_n(path, (size_t)(end - path)) : NULL;
}

/* "NAME@VERSION", as the package.json at a location has them now. */
static json_t *release_at(const struct metadata *metadata, const char *location)
{
    struct error ignored; /* such a package has the release "@" */
    auto_free char *dir = path_join(metadata->project, location), *file = path_join(dir, "package.json");
    auto_buffer struct buffer text = {0};
    auto_json json_t *manifest =
        file_read(AT_FDCWD, file, MOST_MANIFEST_BYTES, &text, &ignored)
            ? json_parse(file, buffer_text(&text), text.length, JSON_ALLOW_NUL, &ignored)
            : NULL;
    return json_sprintf("%s@%s", json_text(manifest, "name") ?: "", json_text(manifest, "version") ?: "");
}

static bool has_same_release(const struct metadata *metadata, const json_t *fields, const char *location)
{
    auto_json json_t *now = release_at(metadata, location), *key = json_from_bytes(location);
    return json_equal(now, json_object_get(json_object_get(fields, "releases"), json_string_value(key)));
}

static void add_release(json_t *releases, const struct metadata *metadata, const char *location)
{
    auto_json json_t *key = json_from_bytes(location);
    if (location && !json_object_get(releases, json_string_value(key)))
        json_object_set_new(releases, json_string_value(key), release_at(metadata, location));
}

/* An archive that is unpacked over a tree keeps its directories, but not its files. */
static struct nofollow_identity identify_tree(const struct metadata *metadata)
{
    auto_free char *lock = path_join(metadata->path, METADATA_LOCK);
    return nofollow_identify_file(lock);
}

/* Whether the tree is the very one in which the record was written, and not a copy. */
static bool is_in_same_tree(const struct metadata *metadata, const json_t *fields)
{
    return str_equal(json_text(fields, "tree"), identify_tree(metadata).text);
}

static bool has_same_directory(const char *package, const json_t *fields)
{
    return str_equal(json_text(fields, "directory"), nofollow_identify(package).text);
}

/* What the entries of the package itself show. An entry that the user has edited shows nothing. */
struct evidence {
    bool stands; /* some change of the build is there */
    bool undone; /* some is as it was before */
};

static void weigh(struct evidence *evidence, const struct original *entry, const char *file)
{
    const struct entry_state *was = &entry->was, *is = &entry->is;
    const bool alike = (was->mode & S_IFMT) == (is->mode & S_IFMT) && was->size == is->size;
    struct stat now;
    if (!alike || !str_equal(was->hash.hex, is->hash.hex)) {
        evidence->stands |= originals_match(is, file, alike);
        evidence->undone |= originals_match(was, file, alike);
    } else if ((was->mode ^ is->mode) & S_IRWXU && nofollow_stat(file, &now)) {
        /* Some managers leave a mode alone when they unpack a package again. */
        evidence->undone |= !((now.st_mode ^ was->mode) & S_IRWXU);
    }
}

static bool build_stands(const struct package_record *record, const struct metadata *metadata,
                         const char *package)
{
    const char *location = metadata_relative(metadata, package);
    const bool replaced =
        is_in_same_tree(metadata, record->fields) && !has_same_directory(package, record->fields);
    struct evidence evidence = {0};
    for (size_t i = 0; i < record->originals.count && (replaced || !evidence.stands); i++) {
        const struct original *entry = &record->originals.items[i];
        const char *inside = path_below(entry->path, location);
        auto_free char *file = path_join(metadata->project, entry->path);
        if (inside && !path_below(inside, "node_modules"))
            weigh(&evidence, entry, file);
    }
    return replaced ? evidence.stands && !evidence.undone : evidence.stands || !evidence.undone;
}

static bool is_void(const json_t *fields, const char *path)
{
    const json_t *paths = json_object_get(fields, "void");
    auto_json json_t *key = paths ? json_from_bytes(path) : NULL;
    return key && json_object_get(paths, json_string_value(key));
}

static void drop_outdated_changes(struct package_record *record, const struct metadata *metadata,
                                  const char *package)
{
    struct originals *originals = &record->originals;
    auto_free char *checked = str_copy(metadata_relative(metadata, package));
    bool same = true;
    size_t kept = 0;
    for (size_t i = 0; i < originals->count; i++) {
        auto_free char *location = package_record_owner_of(originals->items[i].path);
        if (location && !str_equal(location, checked)) {
            same = has_same_release(metadata, record->fields, location);
            free(checked);
            checked = str_copy(location);
        }
        if ((same || !location) && !is_void(record->fields, originals->items[i].path))
            originals->items[kept++] = originals->items[i];
        else
            free(originals->items[i].path);
    }
    originals->count = kept;
}

bool package_record_load_originals(struct originals *originals, const struct metadata *metadata,
                                   const char *package, const json_t *fields, struct error *err)
{
    const char *base = json_text(fields, "original");
    if (!base)
        return true;
    if (*base && !path_stays_inside(base))
        return error_input(err, "the record of %s is damaged", package);
    originals->dir = metadata_entry(metadata, METADATA_ORIGINALS, package);
    originals->base = str_copy(base);
    originals->token = str_copy(json_text(fields, "token") ?: "");
    originals->order = json_integer_value(json_object_get(fields, "order"));
    if (version1_is_record(fields))
        return version1_load_originals(originals, metadata->project, err);
    return originals_load(originals, err) &&
           ((json_int_t)originals->count == json_integer_value(json_object_get(fields, "changes")) ||
            error_input(err, "the list of what was built in %s is damaged", package));
}

static enum package_record_state state_after(const struct error *cause)
{
    return cause->code && !nofollow_missing(cause->code) ? RECORD_UNREADABLE : RECORD_NONE;
}

static enum package_record_state judge(struct package_record *record, const struct metadata *metadata,
                                       const char *package)
{
    struct error cause;
    auto_free char *file = metadata_entry(metadata, METADATA_RECORDS, package);
    const json_t *fields = record->fields = json_read(file, JSON_ALLOW_NUL, &cause);
    if (!fields)
        return state_after(&cause);
    if (json_integer_value(json_object_get(fields, "version")) > METADATA_VERSION)
        return RECORD_UNREADABLE;
    if (!nofollow_identify(package).text[0])
        return nofollow_missing(errno) ? RECORD_NONE : RECORD_UNREADABLE;
    if (json_text(fields, "unpacked"))
        return has_same_directory(package, fields) ? RECORD_UNPACKED : RECORD_NONE;
    if (version1_is_record(fields))
        return version1_has_token(package, fields, &cause) &&
                       package_record_load_originals(&record->originals, metadata, package, fields, &cause)
                   ? RECORD_BUILT
                   : state_after(&cause);
    if (!has_same_release(metadata, fields, metadata_relative(metadata, package)))
        return RECORD_NONE;
    if (!package_record_load_originals(&record->originals, metadata, package, fields, &cause))
        return state_after(&cause);
    drop_outdated_changes(record, metadata, package);
    return build_stands(record, metadata, package) ? RECORD_BUILT : RECORD_NONE;
}

void package_record_read(struct package_record *record, const struct metadata *metadata, const char *package)
{
    const enum package_record_state state = judge(record, metadata, package);
    if (state < RECORD_UNPACKED)
        package_record_free(record);
    record->state = state;
}

void package_record_free(struct package_record *record)
{
    json_decref(record->fields);
    originals_free(&record->originals);
    *record = (struct package_record){0};
}

json_t *package_record_new(const struct metadata *metadata, const char *package, const json_t *note)
{
    auto_free char *token = hash_random_hex(16);
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return json_pack("{si sI so ss so?}", "version", METADATA_VERSION, "order",
                     (json_int_t)now.tv_sec * 1000000 + now.tv_nsec / 1000, "package",
                     json_from_bytes(metadata_relative(metadata, package)), "token", token, "note",
                     json_deep_copy(note));
}

static bool save(const struct metadata *metadata, const char *package, const json_t *fields,
                 struct error *err)
{
    auto_free char *file = metadata_entry(metadata, METADATA_RECORDS, package);
    return nofollow_make_parents(file, err) && json_write(file, fields, JSON_COMPACT, FILE_UNSYNCED, err);
}

bool package_record_write(const struct metadata *metadata, const char *package, json_t *fields,
                          const struct originals *originals, struct error *err)
{
    if (version1_is_record(fields))
        return version1_publish_token(package, fields, err) && save(metadata, package, fields, err);
    if (!json_object_get(fields, "releases")) {
        json_t *releases = json_object();
        add_release(releases, metadata, metadata_relative(metadata, package));
        for (size_t i = 0; originals && i < originals->count; i++) {
            auto_free char *location = package_record_owner_of(originals->items[i].path);
            add_release(releases, metadata, location);
        }
        json_object_set_new(fields, "releases", releases);
    }
    auto_free char *boot = system_boot_id();
    json_object_update_new(fields,
                           json_pack("{ss ss so}", "directory", nofollow_identify_for_good(package).text,
                                     "tree", identify_tree(metadata).text, "boot", json_from_bytes(boot)));
    return save(metadata, package, fields, err);
}

static bool is_from_this_boot(const json_t *fields)
{
    auto_free char *boot = system_boot_id();
    return str_equal(json_text(fields, "boot"), boot);
}

bool package_record_is_outdated(const struct package_record *record, const struct metadata *metadata,
                                const char *package)
{
    return !is_from_this_boot(record->fields) || !is_in_same_tree(metadata, record->fields) ||
           !has_same_directory(package, record->fields) || json_object_get(record->fields, "upgrading");
}

/* A build's files are not synced, and a power cut can leave them empty. */
static bool has_lost_bytes(const struct originals *originals, const char *project)
{
    for (const struct original *entry = originals->items; entry < originals->items + originals->count;
         entry++) {
        auto_free char *file = path_join(project, entry->path);
        struct stat now;
        if (S_ISREG(entry->is.mode) && entry->is.size && nofollow_stat(file, &now) && !now.st_size &&
            !file_time_is_before(originals->sealed, now.st_mtim))
            return true;
    }
    return false;
}

/* The record says "upgrading" until the files of version 1 are gone, so that a crash leaves none behind. */
static bool upgrade(struct package_record *record, const struct metadata *metadata, const char *package,
                    const struct user_dirs *user_dirs, struct error *err)
{
    struct originals *originals = &record->originals;
    if (version1_is_record(record->fields)) {
        json_object_update_new(record->fields, json_pack("{si sI sb}", "version", METADATA_VERSION, "changes",
                                                         (json_int_t)originals->count, "upgrading", true));
        if ((originals->dir && !originals_save(originals, err)) ||
            !package_record_write(metadata, package, record->fields, originals, err))
            return false;
    }
    auto_free char *file = metadata_entry(metadata, METADATA_RECORDS, package);
    originals_move_out(originals, file, user_dirs);
    json_object_del(record->fields, "upgrading");
    return version1_remove_files(package, originals->dir, err);
}

bool package_record_update(struct package_record *record, const struct metadata *metadata,
                           const char *package, const struct user_dirs *user_dirs, struct error *err)
{
    if (!is_from_this_boot(record->fields) && has_lost_bytes(&record->originals, metadata->project))
        json_object_del(record->fields, "fingerprint");
    const bool old = version1_is_record(record->fields) || json_object_get(record->fields, "upgrading");
    return (!old || upgrade(record, metadata, package, user_dirs, err)) &&
           package_record_write(metadata, package, record->fields, &record->originals, err);
}

bool package_record_follow(const struct metadata *metadata, const char *package,
                           const struct nofollow_identity *was, struct error *err)
{
    struct error none; /* most dependencies have no record */
    auto_free char *file = metadata_entry(metadata, METADATA_RECORDS, package);
    auto_json json_t *fields = metadata_read(file, &none);
    if (!str_equal(json_text(fields, "directory"), was->text) || has_same_directory(package, fields))
        return true;
    json_object_set_new(fields, "directory", json_string(nofollow_identify(package).text));
    return save(metadata, package, fields, err);
}

void package_record_add_overtaken(json_t *overtaken, const struct originals *other, const char *path)
{
    const char *name = path_name(other->dir);
    if (!json_object_get(overtaken, name))
        json_object_set_new(overtaken, name, json_pack("{ss s{}}", "token", other->token, "void"));
    auto_json json_t *key = json_from_bytes(path);
    json_object_set_new(json_object_get(json_object_get(overtaken, name), "void"), json_string_value(key),
                        json_true());
}

bool package_record_void_overtaken(const struct metadata *metadata, json_t *fields, struct error *err)
{
    const char *name;
    json_t *overtaken;
    json_object_foreach (json_object_get(fields, "overtaken"), name, overtaken) {
        struct error gone; /* nothing of that build is left to take back */
        auto_free char *file = str_format("%s/" METADATA_RECORDS "/%s", metadata->path, name);
        auto_json json_t *other = strchr(name, '/') ? NULL : metadata_read(file, &gone);
        if (!other || !json_equal(json_object_get(other, "token"), json_object_get(overtaken, "token")))
            continue;
        json_object_del(other, "fingerprint");
        json_object_update_recursive(other, overtaken);
        if (!json_write(file, other, JSON_COMPACT, FILE_UNSYNCED, err))
            return false;
    }
    json_object_del(fields, "overtaken");
    return true;
}
