#include "scripts/moved_caches.h"

#include "base/path.h"
#include "base/str.h"
#include "policy/cache_variables.h"
#include "policy/sensitive.h"
#include "policy/unwritable.h"

#include <string.h>

/* The variable was set for a cache, and gives no more than a grant of one could. */
static bool may_hold_a_cache(const struct anchors *anchors, const char *path)
{
    if (path_below(anchors->project, path) || path_below(anchors->user_dirs->home, path) ||
        anchor_is_reserved(anchors, path) || unwritable_at(anchors, path))
        return false;
    auto_free char *anchored = anchor_from_absolute(anchors, path);
    return !anchored || strstr(path, "/node_modules/.cache/") ||
           (anchor_scope(anchored) != SCOPE_DEPS && !sensitive_find(anchored, SENSITIVE_SECRET) &&
            !sensitive_find(anchored, SENSITIVE_CODE));
}

static void grant(const struct anchors *anchors, const char *path, struct call *call)
{
    for (size_t i = 0; i < call->stage.path_count; i++)
        if (str_equal(call->stage.paths[i].path, path))
            return;
    if (may_hold_a_cache(anchors, path))
        stage_request_add(&call->stage, STAGE_HOME_WRITE, path);
}

/* The granted paths in the home, relative to it. */
static void list_caches(const struct permit *permit, struct strv *caches)
{
    strv_add_all(caches, &permit->home_caches);
    strv_foreach (path, &permit->write_paths)
        if (str_starts(path, anchor_prefix(ANCHOR_HOME)))
            strv_add(caches, path + strlen(anchor_prefix(ANCHOR_HOME)));
    for (size_t i = 0; i < caches->count; i++)
        path_clean(caches->items[i]);
}

void moved_caches_add(const struct script_context *context, const struct tree_package *package,
                      const struct permit *permit, struct call *call)
{
    auto_script_anchors struct script_anchors found;
    script_anchors_find(&found, context, package);
    auto_strv struct strv caches = {0};
    list_caches(permit, &caches);
    const bool whole_home = strv_getenv(&call->env, "HOME"),
               real_home = whole_home || stage_request_writes_home(&call->stage);
    for (size_t i = 0; i < context->cache_variables.count; i++) {
        const struct cache_variable *variable = &context->cache_variables.items[i];
        bool passed = variable->tool ? cache_variable_names(variable, package->identity.name)
                      : str_equal(variable->usual, ".cache")
                          ? real_home
                          : whole_home && path_below(variable->path, context->user_dirs->home);
        strv_foreach (cache, &caches) {
            auto_free char *moved = cache_variable_move(variable, cache);
            if (moved)
                grant(&found.anchors, moved, call);
            passed |= cache_variable_is_for(variable, cache);
        }
        if (passed)
            strv_setenv(&call->env, variable->name, variable->value);
    }
}
