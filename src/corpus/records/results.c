#include "corpus/records/results.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/file.h"
#include "os/system.h"
#include "policy/state.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum {
    RECORD_DEPTH = 3, /* PLATFORM/NAME/VERSION */
    MOST_DEPTH = 6,
    MOST_THREADS = 16,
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
    return (!ignore || expected_check(ignore, ".ignore", err)) && read_need(result, err);
}

void result_of_record(json_t *record, const char *dir, struct result *result)
{
    struct error err;
    *result = (struct result){.dir = str_copy(dir), .record = record};
    if (!interpret(result, &err))
        result->fault = str_format("%s/" RECORD_FILE ": %s", dir, err.text);
}

void result_read(const char *corpus, const char *dir, struct result *result)
{
    struct error err;
    auto_free char *path = str_format("%s/%s/" RECORD_FILE, corpus, dir);
    json_t *record = record_read(path, &err);
    if (record)
        result_of_record(record, dir, result);
    else
        *result = (struct result){.dir = str_copy(dir), .fault = str_copy(err.text)};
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

bool result_is_at_depth(const struct result *result)
{
    int depth = 0;
    for (const char *at = str_after(result->dir, RESULTS_DIR "/runs") ?: ""; *at; at++)
        depth += *at == '/';
    return depth >= RECORD_DEPTH;
}

char *result_directory(const char *platform, const json_t *row)
{
    return record_directory(RESULTS_DIR, platform, json_text(row, "pkg"), json_text(row, "version"));
}

static void keep_brief_fields(struct result *result)
{
    static const char *const kept[] = {"pkg",           "version", "verdict",    "integrity",
                                       "scripts",       "journal", "provenance", "state",
                                       "recordVersion", "screen",  "hosts",      "ignore"};
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe (result->record, next, key, value)
        if (!str_among(key, kept, COUNT_OF(kept)))
            json_object_del(result->record, key);
}

static bool list_records(int corpus, const char *dir, int depth, struct strv *dirs, struct error *err)
{
    struct stat status;
    auto_free char *file = path_join(dir, RECORD_FILE);
    if (depth >= RECORD_DEPTH && fstatat(corpus, file, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        strv_add(dirs, dir);
        return true;
    }
    auto_strv struct strv names = {0};
    if (!dir_list(corpus, dir, &names, err))
        return err->code == ENOENT || err->code == ENOTDIR;
    strv_foreach (name, &names) {
        auto_free char *inner = path_join(dir, name);
        if (depth < RECORD_DEPTH && str_equal(name, RECORD_FILE))
            strv_add(dirs, dir);
        else if (depth < MOST_DEPTH && !list_records(corpus, inner, depth + 1, dirs, err))
            return false;
    }
    return true;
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
    return strcmp(left->name, right->name) ?: strcmp(left->dir, right->dir);
}

bool results_read(const char *corpus, enum results_detail detail, struct results *results, struct error *err)
{
    auto_fd int root = open(corpus, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC);
    if (root < 0)
        return error_of(err, ERROR_INPUT, errno, "%s", corpus);
    auto_strv struct strv dirs = {0};
    if (!list_records(root, RESULTS_DIR "/runs", 0, &dirs, err))
        return error_wrap(err, "%s", corpus);
    *results = (struct results){mem_alloc(dirs.count + 1, sizeof *results->items), dirs.count};
    read_all(&(struct loader){.corpus = corpus, .dirs = &dirs, .detail = detail, .items = results->items});
    qsort(results->items, results->count, sizeof *results->items, by_name);
    return true;
}

bool results_check_usable(const struct results *results, struct error *err)
{
    results_foreach (result, results)
        if (result->fault)
            return error_input(err, "%s\n`stockade corpus verify` lists every record that cannot be used.",
                               result->fault);
    return true;
}

struct results results_of_package(const struct results *results, size_t first)
{
    struct results group = {results->items + first, 0};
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
    *results = (struct results){0};
}
