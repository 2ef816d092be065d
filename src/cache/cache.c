#include "cache/cache.h"

#include "base/path.h"
#include "base/str.h"
#include "cache/compiled.h"
#include "cache/entry.h"
#include "cache/key.h"
#include "cache/proof.h"
#include "cache/result.h"
#include "call/settings.h"
#include "jail/limits.h"
#include "os/dir.h"

/* Keeping a result may take this long, and this share of the time that it would save. */
enum {
    FREE_MICROSECONDS = 4000,
    MICROSECONDS_PER_SAVED_SECOND = 30000,
};

static void set_use(struct cache *cache, enum cache_use use, const char *detail)
{
    cache->report->use = use;
    cache->report->detail = str_copy(detail);
}

static const char *why_uncacheable(const struct jail_host *host, const struct cache_context *context)
{
    const struct call *call = context->call;
    if (!jail_host_can(host, JAIL_CAN_TRACE | JAIL_CAN_SEE_DENIALS))
        return "this jail cannot see all that a script uses and is denied";
    if (context->subject.package->role != TREE_INSTALLED || context->subject.package->needs_prepare)
        return "it is built from a directory or a repository";
    for (size_t i = 0; i < call->plan.rule_count; i++)
        if (call->plan.rules[i].access == JAIL_WRITE)
            return "it may write in place";
    for (size_t i = 0; i < call->stage.path_count; i++) {
        const struct stage_path *staged = &call->stage.paths[i];
        if (staged->kind == STAGE_HOME_READ || stage_request_writes_home(&call->stage) ||
            !path_below(staged->path, context->subject.tree->root))
            return "it may use the home, or write outside the project";
    }
    return NULL;
}

void cache_begin(struct cache *cache, const struct invocation *invocation, const struct user_dirs *user_dirs,
                 const struct cache_subject *subject, struct call *call, struct cache_report *report)
{
    *cache = (struct cache){
        .invocation = invocation, .context = {.subject = *subject, .call = call}, .report = report};
    const char *never = why_uncacheable(invocation_host(invocation), &cache->context);
    if (never) {
        set_use(cache, CACHE_NOT_STORED, never);
        return;
    }
    const struct hash key = cache_key(invocation, user_dirs, call, subject->tree->root);
    cache->dir = cache_entries_dir(user_dirs, &key);
    call->plan.traced = true;
}

void cache_free(struct cache *cache)
{
    free(cache->dir);
    free(cache->earlier_file);
    cache_record_free(&cache->earlier);
    *cache = (struct cache){0};
}

static bool discard(struct cache *cache, const char *file, const char *cause)
{
    free(cache->report->damaged);
    cache->report->damaged = str_copy(cause);
    struct error ignored; /* an entry that stays fails its check again next time */
    dir_remove(AT_FDCWD, file, &ignored);
    return false;
}

static bool entry_fits(struct cache *cache, const char *file, struct cache_entry *entry,
                       struct cache_record *record)
{
    struct error err = {0};
    if (!cache_entry_open(entry, cache->invocation, file, &err))
        return err.code != ENOENT && discard(cache, file, err.text);
    cache_record_from_json(record, entry->record);
    /* The present inputs may be far larger than the recorded ones, so the work of reading them is bounded. */
    cache->context.effort = record->effort;
    if (!cache_inputs_match(&cache->context, &record->inputs))
        return false;
    return cache_result_is_whole(&record->result, entry->bytes, entry->length) ||
           discard(cache, file, "its files are not those that were signed");
}

bool cache_replay(struct cache *cache, struct stage *stage, bool wanted, json_t **origin, struct error *err)
{
    auto_strv struct strv files = {0};
    cache->context.stage = stage;
    if (cache->dir)
        cache_entries_list(cache->dir, &files);
    strv_foreach (file, &files) {
        auto_cache_entry struct cache_entry entry = {0};
        auto_cache_record struct cache_record record = {0};
        if (!entry_fits(cache, file, &entry, &record))
            continue;
        if (!wanted || !proof_covers(&record.proof, cache->context.subject.tree->root)) {
            cache_record_free(&cache->earlier);
            free(cache->earlier_file);
            cache->earlier = record;
            cache->earlier_file = str_copy(file);
            record = (struct cache_record){0};
            continue;
        }
        if ((stage_deferred(stage) && !stage_catch_up(stage, err)) ||
            !cache_result_apply(&cache->context, &record.result, entry.bytes, err))
            return error_wrap(err, "replay it from the cache (--no-cache goes without)");
        utimensat(AT_FDCWD, file, NULL, AT_SYMLINK_NOFOLLOW); /* only affects the order of eviction */
        const char *run = json_text(entry.record, "run");
        *origin = json_pack("{ss? ss so}", "run", run, "key", path_name(cache->dir), "entry",
                            json_from_bytes(path_name(file)));
        set_use(cache, CACHE_REPLAYED, run);
        return true;
    }
    clock_gettime(CLOCK_REALTIME, &cache->began);
    return true;
}

static bool check_run(const struct jail_result *result, const json_t *changes, struct error *err)
{
    auto_strv struct strv names = {0};
    jail_result_names(result, &names);
    if (result->connections.count || names.count)
        return error_set(err, "it used the network");
    if (result->denials.count)
        return error_set(err, "it was denied something");
    size_t index;
    const json_t *change;
    json_array_foreach (changes, index, change)
        if (str_equal(json_text(change, "change"), "dropped"))
            return error_set(err, "some of what it left was dropped");
    if (!json_array_size(changes))
        return error_set(err, "it changed nothing");
    return !result->trace.overflowed || error_set(err, "it used more than %d paths", JAIL_MOST_TRACED);
}

static bool check_size(const struct cache *cache, const struct cache_result *result, struct error *err)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < result->count; i++)
        bytes += result->changes[i].size;
    return bytes <= invocation_settings(cache->invocation)->cache_bytes / 2 ||
           error_set(err, "its result would fill over half of cache.size");
}

/* Fills in the record's proof. `replayable` says whether that is enough, and if not `err` says why. */
static bool prove(const struct cache *cache, const struct jail_result *result, struct cache_record *record,
                  bool *replayable, struct error *err)
{
    const struct cache_context *context = &cache->context;
    const char *root = context->subject.tree->root;
    auto_write_log struct write_log log = {0};
    stage_read_log(context->stage, &log);
    if ((*replayable = compiled_mark(&record->result, root, &log, &result->trace))) {
        record->proof.kind = PROOF_COMPILED;
        return true;
    }
    if (!cache_result_examine(context, &record->result, cache->began.tv_sec, &record->proof.placed, err))
        return false;
    const struct cache_proof *earlier = cache->earlier_file ? &cache->earlier.proof : NULL;
    *replayable = proof_from_runs(&record->proof, earlier, &record->result, root, err);
    return true;
}

static bool write_entry(struct cache *cache, const struct cache_record *record, struct error *err)
{
    const struct cache_context *context = &cache->context;
    auto_json json_t *fields = cache_record_to_json(record, context->call->label);
    auto_cache_draft struct cache_draft draft = {0};
    if (!cache_draft_begin(&draft, cache->invocation, cache->dir, fields, err) ||
        !cache_result_write(context, &record->result, draft.fd, err) || !cache_draft_finish(&draft, err))
        return false;
    cache->report->grew = true;
    if (cache->earlier_file && !str_equal(cache->earlier_file, draft.file))
        unlink(cache->earlier_file); /* if it stays, it only takes room */
    return true;
}

static bool keep(struct cache *cache, const struct jail_result *result, const json_t *changes,
                 struct error *err)
{
    struct cache_context *context = &cache->context;
    auto_cache_record struct cache_record record = {0};
    context->effort = record.effort =
        FREE_MICROSECONDS + result->milliseconds * MICROSECONDS_PER_SAVED_SECOND / 1000;
    if (!check_run(result, changes, err) || !cache_result_describe(context, changes, &record.result, err) ||
        !check_size(cache, &record.result, err) ||
        !cache_inputs_find(context, &result->trace, changes, cache->began, &record.inputs, err))
        return false;
    bool replayable = false;
    if (!prove(cache, result, &record, &replayable, err))
        return false;
    /* A result that may be a project's own, such as a key, is not copied. */
    if (!replayable)
        cache_result_free(&record.result);
    return write_entry(cache, &record, err) && replayable;
}

void cache_keep(struct cache *cache, const struct jail_result *result, const json_t *changes)
{
    struct error err;
    if (!cache->dir || cache->report->use == CACHE_REPLAYED)
        return;
    if (keep(cache, result, changes, &err))
        set_use(cache, CACHE_STORED, NULL);
    else
        set_use(cache, CACHE_NOT_STORED, err.text);
}
