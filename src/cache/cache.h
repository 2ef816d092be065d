/*
 * The build cache. It replays the changes that a package's scripts made, without running the scripts,
 * wherever all that they used is the same, and the result is known not to vary. docs/cache.md has the rules.
 */
#pragma once

#include "cache/inputs.h"
#include "cache/report.h"
#include "call/invocation.h"

/* One call's use of the cache. {0} uses none. */
struct cache {
    const struct invocation *invocation;
    struct cache_context context;
    char *dir;             /* of the call's key; NULL if such a call is never cached */
    struct timespec began; /* when the scripts were about to start */
    char *earlier_file;    /* an entry with the same inputs that was not replayed, or NULL */
    struct cache_record earlier;
    struct cache_report *report;
};

#define auto_cache AUTO(cache_free)

/*
 * For a call that is complete, and has a fingerprint. If the call can be cached, its plan becomes `traced`.
 * `report` is filled as the call goes on.
 */
void cache_begin(struct cache *cache, const struct invocation *invocation, const struct user_dirs *user_dirs,
                 const struct cache_subject *subject, struct call *call, struct cache_report *report);
void cache_free(struct cache *cache);

/* As call_hooks.replay. Call it before any run that may be kept: with `wanted` false, it replays nothing. */
bool cache_replay(struct cache *cache, struct stage *stage, bool wanted, json_t **origin, struct error *err);
/* From call_hooks.sealed, after a run. A failure only means that no entry is made. */
void cache_keep(struct cache *cache, const struct jail_result *result, const json_t *changes);
