#include "journal/export.h"

#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "journal/bundle.h"
#include "journal/inventory_store.h"
#include "journal/run_files.h"
#include "os/dir.h"
#include "os/dir_copy.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <stdio.h>
#include <string.h>

#define ATTACHMENTS "attachments/"
#define CASES_REPORT ATTACHMENTS "report.json"

enum {
    CASES_REPORT_MOST_BYTES = 1 << 20
};

char *export_journal_path(const char *id)
{
    return str_format("runs/%s/journal.jsonl", id);
}

static char *output_path(const char *id, const char *hash)
{
    return str_format("runs/%s/outputs/%s", id, hash);
}

/* Among the attachments, where a release that knows no inventories checks them too, and does not object. */
char *export_inventory_path(const char *hash)
{
    return str_format(ATTACHMENTS "stockade-inventories/%s", hash);
}

/* The hashes of the files that a journal names. */
struct named_files {
    struct strset outputs, inventories;
};

static void named_files_free(struct named_files *named)
{
    strset_free(&named->outputs);
    strset_free(&named->inventories);
}

static bool collect_inventory(const json_t *note, struct strset *hashes, struct error *err)
{
    const json_t *named = json_object_get(note, "inventory");
    struct inventory_ref ref;
    if (!json_is_object(named))
        return true;
    if (!inventory_ref_from_json(named, &ref, err))
        return false;
    strset_add(hashes, ref.whole.hex);
    return true;
}

static bool collect_files(const json_t *record, void *context, struct error *err)
{
    struct named_files *named = context;
    if (str_equal(json_text(record, "type"), "note"))
        return collect_inventory(record, &named->inventories, err);
    if (!str_equal(json_text(record, "type"), "sealed"))
        return true;
    size_t index;
    const json_t *output;
    json_array_foreach (json_object_get(record, "outputs"), index, output) {
        const char *hash = json_text(output, "sha256");
        if (!*hash || hash[strspn(hash, "0123456789abcdef")])
            return error_set(err, "an output has no hash");
        strset_add(&named->outputs, hash);
    }
    return true;
}

/* The run's entry in a manifest, as its journal in the bundle gives it. */
static json_t *audit_run(int bundle, const char *id, const struct public_key *key, struct named_files *named,
                         struct error *err)
{
    auto_free char *path = export_journal_path(id);
    auto_fd int fd = path_open_beneath(bundle, path, O_RDONLY | O_NONBLOCK, 0);
    auto_audit struct audit audit = {.visit = collect_files, .context = named};
    if (fd < 0)
        error_errno(err, "run %s is missing", id);
    else if (!audit_journal(&audit, fd, id, key, err))
        error_prefix(err, "run %s", id);
    else
        return json_pack("{ss ss sI ss so* ss* so*}", "id", id, "state", run_state_name(audit.state),
                         "records", (json_int_t)audit.end.records, "head", audit.end.head.hex, "budget",
                         audit.budget ? budget_to_json(audit.budget) : NULL, "parent",
                         json_text(json_object_get(audit.start, "request"), "parent"), "children",
                         audit.children.count ? json_from_strv(&audit.children) : NULL);
    return NULL;
}

/* Lists the children of these runs that are not among them. No id may be in `runs` twice. */
static bool find_absent(const json_t *runs, struct strv *absent, struct error *err)
{
    auto_strset struct strset ids = {0};
    size_t index;
    json_t *run;
    json_array_foreach (runs, index, run)
        strset_add(&ids, json_text(run, "id"));
    json_array_foreach (runs, index, run) {
        auto_strv struct strv children = {0};
        json_to_strv(json_object_get(run, "children"), &children);
        strv_foreach (id, &children) {
            const json_t *child = json_array_get(runs, strset_find(&ids, id));
            if (!child)
                strv_add(absent, id);
            else if (!str_equal(json_text(child, "parent"), json_text(run, "id")))
                return error_set(err, "run %s does not name its parent, %s", id, json_text(run, "id"));
        }
    }
    return true;
}

static json_t *make_report(json_t *runs, const struct hash *manifest, struct error *err)
{
    auto_strv struct strv absent = {0};
    if (!find_absent(runs, &absent, err))
        return NULL;
    bool complete = !absent.count;
    json_int_t records = 0;
    size_t index;
    const json_t *run;
    json_array_foreach (runs, index, run) {
        complete = complete && str_equal(json_text(run, "state"), run_state_name(RUN_COMPLETE));
        records += json_integer_value(json_object_get(run, "records"));
    }
    return json_pack("{ss sb sI sO so*}", "manifest", manifest->hex, "complete", complete, "records", records,
                     "runs", runs, "absent", absent.count ? json_from_strv(&absent) : NULL);
}

static bool copy_in(int from, const char *dir, const char *name, struct error *err)
{
    auto_free char *path = path_join(dir, name);
    auto_free char *parent = path_parent(path);
    if (!dir_make_all(parent, 0777, err))
        return false;
    auto_fd int to = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    return (to >= 0 && file_copy_fd(from, to)) || error_errno(err, "write %s", name);
}

/* `what` is "output" or "inventory". */
static bool copy_kept(const char *what, const char *path, const char *dir, const char *name,
                      struct error *err)
{
    auto_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
    struct hash found;
    if (fd < 0 || !hash_fd(fd, &found) || lseek(fd, 0, SEEK_SET) < 0)
        return error_errno(err, "read the %s %s", what, path);
    if (!str_equal(found.hex, path_name(path)))
        return error_set(err, "the kept %s %s has changed since it was signed", what, path);
    return copy_in(fd, dir, name, err);
}

static bool copy_named(const struct user_dirs *user_dirs, const char *id, const struct named_files *named,
                       const char *dir, struct error *err)
{
    auto_free char *outputs = run_files_path(user_dirs, id, RUN_FILE_OUTPUTS);
    strv_foreach (hash, &named->outputs.list) {
        auto_free char *name = output_path(id, hash), *path = path_join(outputs, hash);
        if (!copy_kept("output", path, dir, name, err))
            return false;
    }
    strv_foreach (hash, &named->inventories.list) {
        auto_free char *name = export_inventory_path(hash), *path = inventory_store_path(user_dirs, hash),
                       *copy = path_join(dir, name);
        if (!path_exists(copy) && !copy_kept("inventory", path, dir, name, err))
            return false;
    }
    return true;
}

/* Audits the copy and not the original, to which a live run may still append. */
static bool add_run(const struct user_dirs *user_dirs, const char *id, const struct key *key, const char *dir,
                    json_t *runs, struct error *err)
{
    auto_fd int journal = run_files_open(user_dirs, id, O_RDONLY, err);
    auto_free char *name = export_journal_path(id);
    if (journal < 0 || !copy_in(journal, dir, name, err))
        return false;
    auto_fd int bundle = dir_open(AT_FDCWD, dir);
    AUTO(named_files_free) struct named_files named = {0};
    if (json_array_append_new(runs, audit_run(bundle, id, &key->public, &named, err)) < 0)
        return error_wrap(err, "a journal does not verify with this key (see --signing-key)");
    return copy_named(user_dirs, id, &named, dir, err);
}

/* A child that was pruned is left out, and the bundle is then incomplete. */
static void add_children(const struct user_dirs *user_dirs, const json_t *run, struct strv *ids)
{
    auto_strv struct strv children = {0};
    json_to_strv(json_object_get(run, "children"), &children);
    strv_foreach (child, &children) {
        auto_free char *journal = run_files_path(user_dirs, child, RUN_FILE_JOURNAL);
        if (path_exists(journal))
            strv_add_once(ids, child);
    }
}

static bool attach(const struct user_dirs *user_dirs, const char *path, const char *dir, struct error *err)
{
    auto_free char *real = realpath(path, NULL);
    if (!real)
        return error_of(err, ERROR_INPUT, errno, "attach %s", path);
    if (path_below(dir, real))
        return error_input(err, "attach %s: the bundle would lie inside it", path);
    if (path_below(user_dirs->state, real) || path_below(real, user_dirs->state))
        return error_input(err, "attach %s: Stockade's state holds your private key", path);
    auto_free char *parent = path_join(dir, ATTACHMENTS);
    auto_free char *copy = path_join(parent, path_name(real));
    return (dir_make_all(parent, 0777, err) && dir_copy(AT_FDCWD, real, AT_FDCWD, copy, err)) ||
           error_wrap(err, "attach %s", path);
}

static json_t *fill_bundle(const struct user_dirs *user_dirs, const struct export_request *request,
                           const char *dir, struct error *err)
{
    auto_json json_t *runs = json_array();
    auto_strv struct strv ids = {0};
    strv_foreach (id, &request->ids)
        strv_add_once(&ids, id);
    for (size_t i = 0; i < ids.count; i++) {
        if (!add_run(user_dirs, ids.items[i], request->key, dir, runs, err))
            return NULL;
        add_children(user_dirs, json_array_get(runs, i), &ids);
    }
    strv_foreach (path, &request->attachments)
        if (!attach(user_dirs, path, dir, err))
            return NULL;
    auto_json json_t *contents = json_pack("{sO}", "runs", runs);
    struct hash manifest;
    return bundle_sign(dir, contents, request->key, &manifest, err) ? make_report(runs, &manifest, err)
                                                                    : NULL;
}

json_t *export_write(const struct user_dirs *user_dirs, const struct export_request *request,
                     struct error *err)
{
    auto_free char *out = path_resolve(request->out, err);
    auto_free char *parent = out ? path_parent(out) : NULL;
    if (!out || !dir_make_all(parent, 0777, err))
        return NULL;
    auto_free char *token = hash_random_hex(6);
    auto_free char *dir = str_format("%s.%s.tmp", out, token);
    json_t *written = fill_bundle(user_dirs, request, dir, err);
    if (written && rename(dir, out) == 0)
        return written;
    if (written && (errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR))
        error_input(err, "%s exists, and is not an empty directory. Name a new one", request->out);
    else if (written)
        error_errno(err, "make %s", request->out);
    json_decref(written);
    struct error ignored; /* the earlier failure is the one to report */
    dir_remove(AT_FDCWD, dir, &ignored);
    return NULL;
}

/* Removes the run's files from `files`, so that what remains belongs to no run. */
static bool verify_run(int bundle, const json_t *listed, const struct public_key *key, json_t *files,
                       struct error *err)
{
    const char *id = json_text(listed, "id");
    if (!id || !run_files_check_id(id, err))
        return error_set(err, BUNDLE_MANIFEST ": a run has no valid id");
    auto_free char *journal = export_journal_path(id);
    if (json_object_del(files, journal) < 0)
        return error_set(err, "run %s is missing, or is listed twice", id);
    AUTO(named_files_free) struct named_files named = {0};
    auto_json json_t *found = audit_run(bundle, id, key, &named, err);
    if (!found)
        return false;
    if (!json_equal(found, listed))
        return error_set(err, "run %s does not end where the manifest says: its journal was cut or replaced",
                         id);
    strv_foreach (hash, &named.inventories.list) {
        auto_free char *path = export_inventory_path(hash);
        if (!str_equal(hash, json_text(files, path)))
            return error_set(err, "%s: the inventory is missing, or its bytes are not those that were signed",
                             path);
    }
    strv_foreach (hash, &named.outputs.list) {
        auto_free char *path = output_path(id, hash);
        if (!str_equal(hash, json_text(files, path)))
            return error_set(err, "%s: the output is missing, or its bytes are not those that were signed",
                             path);
        json_object_del(files, path);
    }
    return true;
}

static bool verify_contents(int bundle, const json_t *manifest, const struct public_key *key,
                            struct error *err)
{
    const json_t *runs = json_object_get(manifest, "runs");
    json_t *files = json_object_get(manifest, "files"), *value;
    if (!json_array_size(runs))
        return error_set(err, BUNDLE_MANIFEST ": it lists no run");
    size_t index;
    json_array_foreach (runs, index, value)
        if (!verify_run(bundle, value, key, files, err))
            return false;
    const char *path;
    json_object_foreach (files, path, value)
        if (!str_starts(path, ATTACHMENTS))
            return error_set(err, "%s: it belongs to no run that the manifest lists", path);
    return true;
}

/*
 * The summary of the cases that `make evidence` attached, or NULL. The file is read a second time here, so
 * its hash is checked again.
 */
static json_t *read_cases(int bundle, const json_t *manifest)
{
    const char *signed_hash = json_text(json_object_get(manifest, "files"), CASES_REPORT);
    auto_buffer struct buffer text = {0};
    struct error ignored; /* any attachment may have this name */
    if (!signed_hash || !file_read(bundle, CASES_REPORT, CASES_REPORT_MOST_BYTES, &text, &ignored) ||
        !str_equal(hash_bytes(buffer_text(&text), text.length).hex, signed_hash))
        return NULL;
    auto_json json_t *cases = json_loadb(buffer_text(&text), text.length, 0, NULL);
    json_t *whole = json_object_get(cases, "whole"), *counts = json_object_get(cases, "counts");
    return json_is_boolean(whole) && json_is_object(counts)
               ? json_pack("{sO sO}", "whole", whole, "counts", counts)
               : NULL;
}

json_t *export_verify(const char *dir, const struct public_key *key, struct error *err)
{
    auto_fd int bundle = open(dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (bundle < 0) {
        error_of(err, ERROR_INPUT, errno, "%s", dir);
        return NULL;
    }
    struct hash hash;
    auto_json json_t *manifest = bundle_open(bundle, key, &hash, err);
    if (!manifest || !verify_contents(bundle, manifest, key, err))
        return NULL;
    json_t *found = make_report(json_object_get(manifest, "runs"), &hash, err);
    json_object_set_new(found, "cases", read_cases(bundle, manifest));
    return found;
}
