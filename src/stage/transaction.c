#include "stage/transaction.h"

#include "base/hash.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/json_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>

#define INTENT_HASH_FILE "voucher"

static const char *const method_names[] = {
    [AREA_BOUND] = "bound", [AREA_IN_PLACE] = "in-place", [AREA_MIRRORED] = "home"};

void txn_init(struct txn *txn, const struct metadata *metadata, const struct user_dirs *user_dirs,
              uint64_t id)
{
    txn->metadata = metadata;
    txn->id = id;
    txn->dir = str_format("%s/" METADATA_STAGES "/%016" PRIx64, metadata->path, id);
    txn->state_dir = str_format("%s/" METADATA_STAGES "/%016" PRIx64, user_dirs->state, id);
    txn->rescue_dir = str_format("%s/" TXN_RESCUED "/%016" PRIx64, user_dirs->state, id);
    txn->version = METADATA_VERSION;
    txn->temp_name = str_format(".stockade-%016" PRIx64, id);
    txn->state_dir_lock = -1;
}

void area_free(struct area *area)
{
    free(area->path);
    free(area->absent);
    strv_free(&area->excluded);
}

void txn_free(struct txn *txn)
{
    for (size_t i = 0; i < txn->area_count; i++)
        area_free(&txn->areas[i]);
    if (txn->dir)
        fd_close(&txn->state_dir_lock);
    free(txn->areas);
    free(txn->dir);
    free(txn->state_dir);
    free(txn->rescue_dir);
    free(txn->temp_name);
    free(txn->marked);
    *txn = (struct txn){0};
}

/* The backups of the user's own files must outlast node_modules. */
char *txn_file(const struct txn *txn, const struct area *area, const char *role)
{
    const bool in_state =
        area->method == AREA_MIRRORED || (txn->version > 1 && area->method == AREA_IN_PLACE && area->synced);
    return str_format("%s/%td.%s", in_state ? txn->state_dir : txn->dir, area - txn->areas, role);
}

struct replace_options txn_replace_options(const struct txn *txn, const struct area *area)
{
    return (struct replace_options){.temp_name = txn->temp_name, .link = true, .synced = area->synced};
}

/*
 * An intent is an order to write files, and anybody can ship a node_modules that holds one. So an intent may
 * reach beyond the project's node_modules only if its hash is in Stockade's state directory, which no script
 * can write.
 */
static bool needs_intent_hash(const struct txn *txn)
{
    for (size_t i = 0; i < txn->area_count; i++) {
        const struct area *area = &txn->areas[i];
        const char *path = area->absent ? area->absent : area->path;
        if (area->method == AREA_MIRRORED || area->synced || !path_below(path, txn->metadata->project) ||
            !metadata_manages(txn->metadata, path))
            return true;
    }
    return false;
}

const char *txn_log_dir(const struct txn *txn)
{
    return needs_intent_hash(txn) ? txn->state_dir : txn->dir;
}

static json_t *make_intent_hash(const struct txn *txn, const json_t *intent)
{
    auto_free char *text = mem_check(json_dumps(intent, JSON_COMPACT | JSON_SORT_KEYS));
    return json_pack("{si so ss}", "version", METADATA_VERSION, "project",
                     json_from_bytes(txn->metadata->project), "intent", hash_text(text).hex);
}

static bool write_intent_hash(struct txn *txn, const json_t *intent, struct error *err)
{
    auto_free char *file = path_join(txn->state_dir, INTENT_HASH_FILE);
    auto_json json_t *intent_hash = make_intent_hash(txn, intent);
    /* Until the directory is locked, another process may remove it as abandoned. */
    do {
        fd_close(&txn->state_dir_lock);
        if (!dir_make_all(txn->state_dir, 0700, err))
            return false;
        txn->state_dir_lock = dir_open(AT_FDCWD, txn->state_dir);
        if (txn->state_dir_lock < 0 ? errno != ENOENT : flock(txn->state_dir_lock, LOCK_EX) < 0)
            return error_errno(err, "lock %s", txn->state_dir);
    } while (!path_exists(txn->state_dir));
    auto_free char *copy = path_join(txn->state_dir, "intent");
    return json_write(file, intent_hash, JSON_COMPACT, FILE_SYNCED, err) &&
           json_write(copy, intent, JSON_COMPACT, FILE_UNSYNCED, err);
}

static bool check_intent_hash(const struct txn *txn, const json_t *intent, struct error *err)
{
    auto_free char *file = path_join(txn->state_dir, INTENT_HASH_FILE);
    auto_json json_t *found = metadata_read(file, err);
    auto_json json_t *expected = make_intent_hash(txn, intent);
    if (!found && err->code != ENOENT)
        return false;
    if (json_equal(json_object_get(found, "intent"), json_object_get(expected, "intent")))
        return true;
    return error_of(err, ERROR_UNRESOLVED, 0,
                    "%s/intent tells of an unfinished install that wrote outside node_modules, but %s has no "
                    "record of it. Check the paths that it lists, then remove node_modules and install again",
                    txn->dir, txn->state_dir);
}

static json_t *area_to_json(const struct metadata *metadata, const struct area *area)
{
    return json_pack("{ss ss sb sb sb sb ss* so ss ss}", "path", metadata_relative(metadata, area->path),
                     "way", method_names[area->method], "package", area->package, "synced", area->synced,
                     "cache", area->cache, "file", area->file, "absent",
                     area->absent ? metadata_relative(metadata, area->absent) : NULL, "holes",
                     json_from_strv(&area->excluded), "was", area->was.text, "copy", area->copy.text);
}

bool txn_write_intent(struct txn *txn, struct error *err)
{
    json_t *areas = json_array();
    auto_json json_t *intent = json_pack("{si ss so}", "version", METADATA_VERSION, "stage",
                                         nofollow_identify(txn->dir).text, "areas", areas);
    for (size_t i = 0; i < txn->area_count; i++)
        if (json_array_append_new(areas, area_to_json(txn->metadata, &txn->areas[i])) < 0)
            return error_input(err, "%s cannot be staged: its name is not UTF-8", txn->areas[i].path);
    if (txn->marked)
        json_object_set_new(intent, "marked", json_from_bytes(metadata_relative(txn->metadata, txn->marked)));
    auto_free char *file = path_join(txn->dir, "intent");
    return (!needs_intent_hash(txn) || write_intent_hash(txn, intent, err)) &&
           json_write(file, intent, JSON_COMPACT, FILE_SYNCED, err);
}

static char *stored_path(const struct metadata *metadata, const char *stored)
{
    char *path = stored ? path_join(metadata->project, stored) : NULL;
    if (path)
        path_clean(path);
    return path;
}

static bool area_from_json(const struct metadata *metadata, json_t *json, struct area *area)
{
    const char *path, *method, *was, *copy;
    int package, synced, file;
    if (json_unpack(json, "{ss ss sb sb sb ss ss}", "path", &path, "way", &method, "package", &package,
                    "synced", &synced, "file", &file, "was", &was, "copy", &copy) < 0)
        return false;
    *area = (struct area){
        .path = stored_path(metadata, path),
        .package = package,
        .synced = synced,
        .cache = json_is_true(json_object_get(json, "cache")),
        .file = file,
        .absent = stored_path(metadata, json_text(json, "absent")),
    };
    json_to_strv(json_object_get(json, "holes"), &area->excluded);
    snprintf(area->was.text, sizeof area->was.text, "%s", was);
    snprintf(area->copy.text, sizeof area->copy.text, "%s", copy);
    while (area->method < AREA_MIRRORED && !str_equal(method, method_names[area->method]))
        area->method++;
    return str_equal(method, method_names[area->method]) &&
           (!area->absent || path_below(area->path, area->absent));
}

static bool read_intent_in(struct txn *txn, const char *dir, struct error *err)
{
    auto_free char *file = path_join(dir, "intent");
    auto_json json_t *intent = metadata_read(file, err);
    if (!intent)
        return false;
    txn->version = (int)json_integer_value(json_object_get(intent, "version"));
    txn->marked = stored_path(txn->metadata, json_text(intent, "marked"));
    txn->relocated = !str_equal(json_text(intent, "stage"), nofollow_identify(txn->dir).text);
    bool valid = true, covered = !txn->marked;
    size_t index;
    json_t *json;
    json_array_foreach (json_object_get(intent, "areas"), index, json) {
        struct area *area = MEM_APPEND(txn->areas, txn->area_count);
        valid = valid && area_from_json(txn->metadata, json, area);
        covered = covered || (valid && path_below(txn->marked, area->path));
    }
    if (!valid || !covered)
        return error_input(err, "%s is damaged. Remove node_modules and install again", file);
    return !needs_intent_hash(txn) || check_intent_hash(txn, intent, err);
}

bool txn_read_intent(struct txn *txn, struct error *err)
{
    return read_intent_in(txn, txn->dir, err);
}

bool txn_read_orphan(struct txn *txn)
{
    struct error ignored; /* it stays for a later run */
    auto_free char *file = path_join(txn->state_dir, INTENT_HASH_FILE);
    auto_json json_t *intent_hash = metadata_read(file, &ignored);
    auto_json json_t *project = json_from_bytes(txn->metadata->project);
    if (!json_equal(json_object_get(intent_hash, "project"), project) || path_exists(txn->dir))
        return false;
    txn->state_dir_lock = dir_open(AT_FDCWD, txn->state_dir);
    return txn->state_dir_lock >= 0 && flock(txn->state_dir_lock, LOCK_EX | LOCK_NB) == 0 &&
           read_intent_in(txn, txn->state_dir, &ignored);
}

bool txn_set_committed(const struct txn *txn, bool committed, bool synced, struct error *err)
{
    auto_free char *file = path_join(txn->dir, "commit");
    if (committed) {
        auto_fd int fd = open(file, O_WRONLY | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0666);
        if (fd < 0)
            return error_errno(err, "write %s", file);
    } else if (unlink(file) < 0) {
        return errno == ENOENT || error_errno(err, "remove %s", file);
    }
    return !synced || dir_sync(AT_FDCWD, txn->dir, err);
}

bool txn_is_committed(const struct txn *txn, bool *committed, struct error *err)
{
    auto_free char *file = path_join(txn->dir, "commit");
    struct stat status;
    if (!nofollow_stat_or_absent(file, &status, err))
        return false;
    *committed = status.st_mode != 0;
    return true;
}

bool txn_end(const struct txn *txn, struct error *err)
{
    auto_free char *file = path_join(txn->dir, "intent"), *copy = path_join(txn->state_dir, "intent");
    if (!nofollow_remove(copy, err) || !nofollow_remove(file, err))
        return false;
    /* A power cut must not bring back an intent whose backups are gone. */
    for (size_t i = 0; i < txn->area_count; i++)
        if (txn->areas[i].synced && path_exists(txn->dir) && !dir_sync(AT_FDCWD, txn->dir, err))
            return false;
    /* Without the intent the other files mean nothing, and the next run removes any that stay. */
    struct error ignored;
    if (nofollow_remove(txn->state_dir, &ignored))
        nofollow_remove(txn->dir, &ignored);
    return true;
}

void txn_find_abandoned(const struct user_dirs *user_dirs, const char *disposable, struct strv *projects)
{
    struct error err; /* an entry that is skipped stays, and its own project's next run recovers it */
    auto_strv struct strv ids = {0};
    auto_free char *stages = path_join(user_dirs->state, METADATA_STAGES);
    dir_list(AT_FDCWD, stages, &ids, &err);
    strv_foreach (id, &ids) {
        auto_free char *dir = path_join(stages, id), *file = path_join(dir, INTENT_HASH_FILE);
        auto_fd int lock = dir_open(AT_FDCWD, dir);
        if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) < 0)
            continue;
        auto_json json_t *intent_hash = metadata_read(file, &err);
        const char *project = json_text(intent_hash, "project");
        if (!intent_hash && err.code == ENOENT)
            nofollow_remove(dir, &err);
        if (!project)
            continue;
        auto_free char *stage = str_format("%s/" METADATA_DIR "/" METADATA_STAGES "/%s", project, id);
        /* Any other project that is not there may have been moved, or be mounted in another container. */
        auto_free char *copy = path_join(dir, "intent");
        const bool disposed = disposable && str_starts(project, disposable);
        if (path_exists(stage) || (path_exists(project) && path_exists(copy)))
            strv_add_once(projects, project);
        else if (path_exists(project) || disposed)
            nofollow_remove(dir, &err);
    }
}
