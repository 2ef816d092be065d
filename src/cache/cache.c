#include "cache/cache.h"

#include "base/path.h"
#include "base/str.h"
#include "cache/entry.h"
#include "cache/key.h"
#include "cache/result.h"
#include "call/settings.h"
#include "jail/limits.h"
#include "os/dir.h"

/* Keeping a result may take this long, and this share of the time that it would save. */
enum {
    FREE_MICROSECONDS = 4000,
    MICROSECONDS_PER_SAVED_SECOND = 30000,
};

static void report(struct cache *cache, const char *use, const char *field, const char *text)
{
    json_object_set_new(cache->report, "use", json_string(use));
    if (field)
        json_object_set_new(cache->report, field, json_from_bytes(text));
}

bool cache_report_is(const json_t *report, const char *use)
{
    return str_equal(json_text(report, "use"), use);
}

static const char *why_uncacheable(const struct cache_context *context)
{
    const struct call *call = context->call;
    if (context->subject.package->role != TREE_INSTALLED || context->subject.package->needs_prepare)
        return "it is built from a directory or a repository";
    for (size_t i = 0; i < call->plan.rule_count; i++)
        if (call->plan.rules[i].access == JAIL_WRITE)
            return "it may write in place";
    for (size_t i = 0; i < call->stage.path_count; i++) {
        const struct stage_path *staged = &call->stage.paths[i];
        if (staged->kind == STAGE_HOME_READ || staged->kind == STAGE_HOME_WRITE ||
            !path_below(staged->path, context->subject.tree->root))
            return "it may use the home, or write outside the project";
    }
    return NULL;
}

void cache_begin(struct cache *cache, const struct invocation *invocation, const struct user_dirs *user_dirs,
                 const struct cache_subject *subject, struct call *call)
{
    *cache = (struct cache){
        .invocation = invocation, .context = {.subject = *subject, .call = call}, .report = json_object()};
    const char *never = why_uncacheable(&cache->context);
    if (never) {
        report(cache, "none", "reason", never);
        return;
    }
    const struct hash key = cache_key(invocation, call, subject->tree->root);
    cache->dir = cache_entries_dir(user_dirs, &key);
    call->plan.traced = true;
}

void cache_free(struct cache *cache)
{
    free(cache->dir);
    json_decref(cache->report);
    *cache = (struct cache){0};
}

static bool discard(struct cache *cache, const char *file, const char *cause)
{
    struct error ignored;
    json_object_set_new(cache->report, "damaged", json_from_bytes(cause));
    dir_remove(AT_FDCWD, file, &ignored);
    return false;
}

static bool entry_fits(struct cache *cache, const char *file, struct cache_entry *entry)
{
    struct error err = {0};
    if (!cache_entry_open(entry, cache->invocation, file, &err))
        return err.code != ENOENT && discard(cache, file, err.text);
    /*
     * The present inputs may be far larger than the recorded ones. The effort bounds the work of reading
     * them.
     */
    cache->context.effort = json_integer_value(json_object_get(entry->record, "effort"));
    if (!cache_inputs_match(&cache->context, json_object_get(entry->record, "inputs")))
        return false;
    return cache_result_is_whole(json_object_get(entry->record, "result"), entry->bytes, entry->length) ||
           discard(cache, file, "its files are not those that were signed");
}

bool cache_replay(struct cache *cache, struct stage *stage, bool wanted, json_t **origin, struct error *err)
{
    auto_strv struct strv files = {0};
    cache->context.stage = stage;
    if (cache->dir && wanted)
        cache_entries_list(cache->dir, &files);
    strv_foreach (file, &files) {
        auto_cache_entry struct cache_entry entry = {0};
        if (!entry_fits(cache, file, &entry))
            continue;
        if ((stage_deferred(stage) && !stage_catch_up(stage, err)) ||
            !cache_result_apply(&cache->context, json_object_get(entry.record, "result"), entry.bytes, err))
            return error_wrap(err, "replay it from the cache (--no-cache goes without)");
        utimensat(AT_FDCWD, file, NULL, AT_SYMLINK_NOFOLLOW);
        const char *run = json_text(entry.record, "run");
        *origin = json_pack("{ss? ss so}", "run", run, "key", path_name(cache->dir), "entry",
                            json_from_bytes(path_name(file)));
        report(cache, "replayed", "run", run);
        return true;
    }
    clock_gettime(CLOCK_REALTIME, &cache->began);
    return true;
}

static bool check_run(const struct jail_result *result, const json_t *changes, struct error *err)
{
    auto_json json_t *names = jail_result_names(result);
    if (json_array_size(result->connections) || json_array_size(names))
        return error_set(err, "it used the network");
    if (result->denials.count)
        return error_set(err, "it was denied something");
    if (!json_array_size(changes))
        return error_set(err, "it changed nothing");
    return !result->trace.overflowed || error_set(err, "it used more than %d paths", JAIL_MOST_TRACED);
}

static bool check_size(const struct cache *cache, const json_t *list, struct error *err)
{
    uint64_t bytes = 0;
    size_t index;
    const json_t *item;
    json_array_foreach (list, index, item)
        bytes += (uint64_t)json_integer_value(json_object_get(item, "size"));
    return bytes <= invocation_settings(cache->invocation)->cache_bytes / 2 ||
           error_set(err, "its result would fill over half of cache.size");
}

static bool keep(struct cache *cache, const struct jail_result *result, const json_t *changes,
                 struct error *err)
{
    struct cache_context *context = &cache->context;
    const json_int_t effort = FREE_MICROSECONDS + result->milliseconds * MICROSECONDS_PER_SAVED_SECOND / 1000;
    context->effort = effort;
    auto_json json_t *list =
        check_run(result, changes, err) ? cache_result_describe(context, changes, err) : NULL;
    if (!list || !check_size(cache, list, err))
        return false;
    auto_json json_t *inputs = cache_inputs_find(context, &result->trace, changes, cache->began, err);
    if (!inputs)
        return false;
    auto_json json_t *record = json_pack("{so sI sO sO}", "label", json_from_bytes(context->call->label),
                                         "effort", effort, "inputs", inputs, "result", list);
    auto_cache_draft struct cache_draft draft = {0};
    return cache_draft_begin(&draft, cache->invocation, cache->dir, record, err) &&
           cache_result_write(context, list, draft.fd, err) && cache_draft_finish(&draft, err);
}

void cache_keep(struct cache *cache, const struct jail_result *result, const json_t *changes)
{
    struct error err;
    if (!cache->dir || cache_report_is(cache->report, "replayed"))
        return;
    if (keep(cache, result, changes, &err))
        report(cache, "stored", NULL, NULL);
    else
        report(cache, "none", "reason", err.text);
}
