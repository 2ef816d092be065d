#include "corpus/records/results.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "corpus/records/lenient_json.h"
#include "corpus/storage/layout.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "os/system.h"
#include "policy/anchor.h"
#include "policy/state.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    MOST_THREADS = 16
};

static enum grant_os os_of_platform(const char *platform)
{
    static const char *const starts[GRANT_OS_COUNT] = {"linux-", "darwin-", "win32-"};
    enum grant_os os = 0;
    while (os < GRANT_OS_COUNT && !(platform && str_starts(platform, starts[os])))
        os++;
    return os;
}

static bool is_empty_value(const json_t *value)
{
    return !value || json_is_null(value) || json_is_false(value) ||
           (json_is_array(value) && !json_array_size(value)) ||
           (json_is_object(value) && !json_object_size(value));
}

/*
 * Checks one field on its own, because a record may have what a catalog may not: a read beside a write that
 * covers it. Adds the field to `need`, unless that is NULL.
 */
static bool add_field(struct grant *need, json_t *grant, const char *key, struct error *err)
{
    json_t *value = json_object_get(grant, key);
    if (is_empty_value(value))
        return true;
    auto_json json_t *alone = json_pack("{sO}", key, value);
    if (!grant_check(alone, GRANT_BY_CATALOG, ".grant", err))
        return false;
    if (need) {
        auto_grant struct grant part = {0};
        grant_resolve(alone, GRANT_OS_COUNT, &part);
        grant_unite(need, &part);
    }
    return true;
}

static bool read_grant(struct result *result, struct error *err)
{
    json_t *grant = json_object_get(result->record, "grant"), *value;
    const char *key;
    if (grant && !json_is_null(grant) && !json_is_object(grant))
        return error_input(err, ".grant: must be an object");
    json_object_foreach (grant, key, value)
        if (!add_field(NULL, grant, key, err))
            return false;
    grant_resolve(grant, result->os, &result->need);
    grant_unite(&result->need, &(struct grant){0});
    return add_field(&result->need, result->record, "writePaths", err);
}

static bool read_need(struct result *result, struct error *err)
{
    const char *label = json_text(result->record, "state");
    const bool has_grant = json_object_get(result->record, "grant") != NULL;
    if (!read_grant(result, err))
        return false;
    const struct state granted = state_of_grant(&result->need);
    result->source = has_grant ? NEED_GRANT : NEED_LABEL;
    if (!label && !granted.cost && json_number_value(json_object_get(result->record, "cost")) > 0)
        return error_input(err, "this MINIMUM has a cost, and neither a grant nor a state's label");
    if (has_grant && (!label || str_equal(label, granted.label)))
        return true;
    struct state labelled;
    if (!state_parse(label, &labelled))
        return granted.cost ||
               error_input(err, "this MINIMUM carries no grant, and no state's label to recover one from");
    if (!state_covers(&granted, &labelled)) {
        const struct grant more = state_grant(&labelled);
        grant_unite(&result->need, &more);
        result->source = has_grant ? NEED_CONTRADICTED : NEED_LABEL;
    }
    return true;
}

/* nub's older records list what the script could not write without its grant. */
static bool shows_no_hook(const json_t *record)
{
    auto_strv struct strv blocked = {0};
    json_to_strv(json_object_get(record, "pathsBlockedWithoutGrant"), &blocked);
    strv_foreach (path, &blocked)
        if (strstr(path, ".git/") || strstr(path, ".git\\"))
            return false;
    return blocked.count && (double)blocked.count ==
                                json_number_value(json_object_get(record, "pathsBlockedWithoutGrantCount"));
}

/* nub's write.project includes the git hooks, which a whole scope of Stockade's leaves out. */
static void infer_hooks(struct result *result)
{
    struct grant *need = &result->need;
    if (result->own || !grant_has_whole_scope(need) || !(need->write & SCOPE_PROJECT) ||
        shows_no_hook(result->record))
        return;
    auto_grant struct grant hooks = {0};
    strv_addf(&hooks.write_paths, "%shooks/", anchor_prefix(ANCHOR_GIT));
    grant_unite(need, &hooks);
}

static bool is_made_by_stockade(const json_t *record)
{
    return json_object_get(record, "journal") || json_object_get(record, "recordVersion") ||
           json_object_get(json_object_get(record, "provenance"), "stockade");
}

static bool interpret(struct result *result, struct error *err)
{
    result->name = json_text(result->record, "pkg");
    result->version = json_text(result->record, "version");
    result->os = os_of_platform(json_text(json_object_get(result->record, "provenance"), "platform"));
    if (!verdict_parse(json_text(result->record, "verdict"), &result->verdict))
        result->verdict = VERDICT_COUNT;
    if (!result->name || !result->version || !json_text(result->record, "verdict"))
        return error_input(err, "a record needs \"pkg\", \"version\" and \"verdict\"");
    if (result->verdict != VERDICT_MINIMUM)
        return true;
    if (result->os == GRANT_OS_COUNT)
        return error_input(err, ".provenance.platform: must be linux-ARCH, darwin-ARCH or win32-ARCH");
    const json_t *ignore = json_object_get(result->record, "ignore");
    if ((ignore && !expected_check(ignore, ".ignore", err)) || !read_need(result, err))
        return false;
    infer_hooks(result);
    return true;
}

void result_of_record(json_t *record, const char *dir, struct result *result)
{
    struct error err;
    *result = (struct result){.dir = str_copy(dir), .own = is_made_by_stockade(record), .record = record};
    if (!interpret(result, &err))
        result->fault = str_format("%s/" RECORD_FILE ": %s", dir, err.text);
}

/* Its integers become reals, so that none is too large. */
static json_t *read_copied(const char *path, struct error *err)
{
    auto_buffer struct buffer bytes = {0};
    return file_read(AT_FDCWD, path, JSON_MOST_BYTES, &bytes, err)
               ? lenient_json_parse(path, buffer_text(&bytes), bytes.length, JSON_DECODE_INT_AS_REAL, err)
               : NULL;
}

void result_read(const char *corpus, const char *dir, struct result *result)
{
    struct error err;
    auto_free char *path = str_format("%s/%s/" RECORD_FILE, corpus, dir),
                   *journal = str_format("%s/%s/" RECORD_JOURNAL, corpus, dir);
    const bool has_journal = path_exists(journal);
    auto_json json_t *copied = has_journal ? NULL : read_copied(path, &err);
    const bool own = has_journal || is_made_by_stockade(copied);
    json_t *record = own ? record_read(path, &err) : TAKE(copied);
    if (record)
        result_of_record(record, dir, result);
    else
        *result = (struct result){.dir = str_copy(dir), .fault = str_copy(err.text), .own = own};
}

void result_free(struct result *result)
{
    free(result->dir);
    free(result->fault);
    json_decref(result->record);
    grant_free(&result->need);
    *result = (struct result){0};
}

bool result_is_finding(const struct result *result)
{
    return !result->fault && !str_starts(json_text(result->record, "verdict"), "HARNESS-");
}

char *result_release(const json_t *row)
{
    auto_free char *name = str_copy(json_text(row, "pkg"));
    for (char *slash; (slash = strchr(name, '/'));)
        *slash = '+';
    return path_join(name, json_text(row, "version"));
}

char *result_directory(const char *platform, const json_t *row)
{
    return record_directory(layouts[LAYOUT_FIRST].records, platform, json_text(row, "pkg"),
                            json_text(row, "version"));
}

static void keep_brief_fields(struct result *result)
{
    static const char *const kept[] = {
        "pkg",     "version",    "verdict",  "integrity",       "scripts",
        "journal", "provenance", "state",    "recordVersion",   "screen",
        "hosts",   "ignore",     "standIns", "unverifiedHosts", "maliciousAdvisories"};
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (result->record, next, key, value)
        if (!str_among(key, kept, COUNT_OF(kept)))
            json_object_del(result->record, key);
}

struct loader {
    const char *corpus;
    const struct strv *dirs;
    enum results_detail detail;
    struct result *items;
    atomic_size_t next;
};

static void *reader_thread(void *context)
{
    struct loader *loader = context;
    for (size_t i; (i = atomic_fetch_add(&loader->next, 1)) < loader->dirs->count;) {
        result_read(loader->corpus, loader->dirs->items[i], &loader->items[i]);
        if (loader->detail == RESULTS_BRIEF)
            keep_brief_fields(&loader->items[i]);
    }
    return NULL;
}

static void read_all(struct loader *loader)
{
    const size_t wanted = system_processors();
    pthread_t threads[MOST_THREADS];
    size_t started = 0;
    json_object_seed(0);
    while (started + 1 < wanted && started < MOST_THREADS &&
           pthread_create(&threads[started], NULL, reader_thread, loader) == 0)
        started++;
    reader_thread(loader);
    while (started)
        pthread_join(threads[--started], NULL);
}

static int by_name(const void *a, const void *b)
{
    const struct result *left = a, *right = b;
    if (left->fault || right->fault)
        return !right->fault - !left->fault ?: strcmp(left->dir, right->dir);
    return strcmp(left->name, right->name) ?: right->own - left->own ?: strcmp(left->dir, right->dir);
}

static bool is_of_release(const char *dir, const struct strset *releases)
{
    auto_free char *parent = path_parent(dir), *release = path_join(path_name(parent), path_name(dir));
    return strset_has(releases, release);
}

bool results_read(const char *corpus, enum results_detail detail, struct results *results, struct error *err)
{
    return results_read_except(corpus, detail, &(struct strset){0}, results, err);
}

bool results_read_except(const char *corpus, enum results_detail detail, const struct strset *releases,
                         struct results *results, struct error *err)
{
    auto_strv struct strv all = {0}, unread = {0}, dirs = {0};
    if (!layout_list_records(corpus, &all, &unread, err))
        return false;
    strv_foreach (dir, &all)
        if (!is_of_release(dir, releases))
            strv_add(&dirs, dir);
    *results = (struct results){mem_alloc(dirs.count + 1, sizeof *results->items), dirs.count, unread};
    unread = (struct strv){0};
    read_all(&(struct loader){.corpus = corpus, .dirs = &dirs, .detail = detail, .items = results->items});
    qsort(results->items, results->count, sizeof *results->items, by_name);
    return true;
}

void results_warn_of_copied(const struct results *results, notify_function *notify)
{
    strv_foreach (sentence, &results->unread)
        notify(NOTIFY_WARNING, "%s", sentence);
    results_foreach (result, results)
        if (result->fault && !result->own)
            notify(NOTIFY_WARNING, "A record is left out, with whatever need it measured: %s", result->fault);
}

bool results_check_usable(const struct results *results, notify_function *notify, struct error *err)
{
    results_foreach (result, results)
        if (result->fault && result->own)
            return error_input(err, "%s\n`stockade corpus verify` lists every record that cannot be used.",
                               result->fault);
    results_warn_of_copied(results, notify);
    return true;
}

void results_keep_own(struct results *results)
{
    size_t kept = 0;
    for (size_t i = 0; i < results->count; i++) {
        if (results->items[i].own)
            results->items[kept++] = results->items[i];
        else
            result_free(&results->items[i]);
    }
    results->count = kept;
}

struct results results_of_package(const struct results *results, size_t first)
{
    struct results group = {.items = results->items + first};
    while (first + group.count < results->count && !group.items[group.count].fault &&
           str_equal(group.items[group.count].name, group.items->name))
        group.count++;
    return group;
}

void results_free(struct results *results)
{
    for (size_t i = 0; i < results->count; i++)
        result_free(&results->items[i]);
    free(results->items);
    strv_free(&results->unread);
    *results = (struct results){0};
}
