/*
 * repeat-run FROM RUN COUNT same|different STATE BUNDLES: writes COUNT signed copies of an install's run in
 * the state directory FROM, each under a new id: as the runs of STATE, and as a bundle each in BUNDLES. With
 * "different", each has an inventory of its own, with one more package. A bundle's files are hard links.
 */
#include "base/path.h"
#include "base/str.h"
#include "journal/audit.h"
#include "journal/bundle.h"
#include "journal/export.h"
#include "journal/inventory_store.h"
#include "journal/run_files.h"
#include "journal/sshsig.h"
#include "os/dir.h"

#include <stdio.h>
#include <string.h>

struct model {
    struct key key;
    json_t *records;
    struct strv packages; /* the inventory's lines */
};

static void model_free(struct model *model)
{
    json_decref(model->records);
    strv_free(&model->packages);
}

static bool read_packages(const struct user_dirs *from, const json_t *ref, struct strv *packages,
                          struct error *err)
{
    auto_free char *path = inventory_store_path(from, json_text(ref, "sha256"));
    auto_buffer struct buffer text = {0};
    auto_strv struct strv lines = {0};
    if (!file_read(AT_FDCWD, path, SIZE_MAX, &text, err))
        return false;
    strv_split(&lines, text.data + json_integer_value(json_object_get(ref, "indexBytes")), '\n');
    strv_foreach (line, &lines)
        strv_addf(packages, "%s\n", line);
    return true;
}

static bool read_model(const struct user_dirs *from, const char *run, struct model *model, struct error *err)
{
    auto_fd int fd = run_files_open(from, run, O_RDONLY, err);
    auto_reader struct reader reader = {.fd = fd, .run = run};
    for (json_t *record; fd >= 0 && reader_next(&reader, &record, err);) {
        if (!record)
            return run_files_key(from, NULL, &model->key, err);
        json_array_append_new(model->records, record);
        const json_t *ref = json_object_get(record, "inventory");
        if (ref && !read_packages(from, ref, &model->packages, err))
            return false;
    }
    return false;
}

static bool store_inventory(const struct model *model, const char *extra, const struct user_dirs *state,
                            struct inventory_ref *ref, struct error *err)
{
    auto_inventory struct inventory inventory = {0};
    strv_add_all(&inventory.lines, &model->packages);
    if (extra)
        inventory_add(&inventory, &(struct inventory_package){.name = extra, .version = "1.0.0"});
    inventory_finish(&inventory);
    *ref = inventory.ref;
    auto_fd int lock = inventory_store_put(state, &inventory, err);
    return lock >= 0;
}

/* A call's fingerprint covers the run's id. */
static void adapt(const struct model *model, json_t *record, const char *id, const struct inventory_ref *ref)
{
    json_t *prepared = json_object_get(record, "prepared");
    const json_t *call = json_array_get(model->records, json_integer_value(json_object_get(record, "call")));
    if (prepared) {
        json_object_set_new(prepared, "run", json_string(id));
        json_object_set_new(record, "fingerprint", json_string(audit_fingerprint(prepared).hex));
    } else if (json_object_get(record, "fingerprint")) {
        json_object_set(record, "fingerprint", json_object_get(call, "fingerprint"));
    } else if (json_object_get(record, "inventory")) {
        json_object_set_new(record, "inventory", inventory_ref_to_json(ref));
    }
}

static bool write_journal(const struct model *model, const char *path, const char *id,
                          const struct inventory_ref *ref, struct error *err)
{
    auto_fd int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    auto_journal struct journal *journal = journal_open(fd, &(struct journal_position){0}, id, &model->key);
    size_t index;
    json_t *record;
    json_array_foreach (model->records, index, record) {
        adapt(model, record, id, ref);
        if (journal_append(journal, json_text(record, "type"), record, FILE_UNSYNCED, err) < 0)
            return false;
    }
    return true;
}

static bool link_in(const char *from, const char *dir, const char *name, struct error *err)
{
    auto_free char *path = path_join(dir, name), *parent = path_parent(path);
    return dir_make_all(parent, 0777, err) && (link(from, path) == 0 || error_errno(err, "%s", path));
}

static bool write_in(const char *dir, const char *name, const char *text, struct error *err)
{
    auto_free char *path = path_join(dir, name);
    return file_replace(path, text, strlen(text), 0666, FILE_UNSYNCED, err);
}

/* As `runs export` would, which takes ten times as long. */
static bool write_bundle(const struct model *model, const struct user_dirs *state, const char *id,
                         const struct inventory_ref *ref, const char *dir, struct error *err)
{
    auto_free char *journal = run_files_path(state, id, RUN_FILE_JOURNAL),
                   *inventory = inventory_store_path(state, ref->whole.hex),
                   *journal_name = export_journal_path(id),
                   *inventory_name = export_inventory_path(ref->whole.hex),
                   *public = key_public_text(&model->key.public);
    auto_buffer struct buffer lines = {0}, text = {0};
    if (!file_read(AT_FDCWD, journal, SIZE_MAX, &lines, err))
        return false;
    const char *last = memrchr(lines.data, '\n', lines.length - 1);
    auto_json json_t *manifest =
        json_pack("{si ss s[{ss ss sI ss}] s{ss ss}}", "version", BUNDLE_VERSION, "key", public, "runs", "id",
                  id, "state", run_state_name(RUN_COMPLETE), "records",
                  (json_int_t)json_array_size(model->records), "head", hash_text(last + 1).hex, "files",
                  journal_name, hash_text(lines.data).hex, inventory_name, ref->whole.hex);
    auto_free char *dumped = json_dumps(manifest, JSON_INDENT(2));
    buffer_addf(&text, "%s\n", dumped);
    auto_free char *signature = sshsig_sign(&model->key, &text);
    return link_in(journal, dir, journal_name, err) && link_in(inventory, dir, inventory_name, err) &&
           write_in(dir, BUNDLE_MANIFEST, text.data, err) && write_in(dir, BUNDLE_SIGNATURE, signature, err);
}

static bool write_all(const struct model *model, uint64_t count, bool different,
                      const struct user_dirs *state, const char *bundles, struct error *err)
{
    auto_free char *runs = run_files_runs(state);
    struct inventory_ref ref;
    bool written = dir_make_all(runs, 0700, err);
    for (unsigned i = 0; written && i < count; i++) {
        auto_free char *id = str_format("20260101-000000-%08x", i), *dir = path_join(bundles, id),
                       *journal = run_files_path(state, id, RUN_FILE_JOURNAL);
        written = ((i && !different) || store_inventory(model, different ? id : NULL, state, &ref, err)) &&
                  write_journal(model, journal, id, &ref, err) &&
                  write_bundle(model, state, id, &ref, dir, err);
    }
    return written;
}

int main(int argc, char **argv)
{
    struct error err = {.text = "usage: repeat-run FROM RUN COUNT same|different STATE BUNDLES"};
    AUTO(model_free) struct model model = {.records = json_array()};
    uint64_t count;
    if (argc == 7 && str_to_number(argv[3], UINT32_MAX, &count) &&
        read_model(&(struct user_dirs){.state = argv[1]}, argv[2], &model, &err) &&
        write_all(&model, count, str_equal(argv[4], "different"), &(struct user_dirs){.state = argv[5]},
                  argv[6], &err))
        return 0;
    fprintf(stderr, "%s\n", err.text);
    return 1;
}
