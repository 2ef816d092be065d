#include "call/copies.h"

#include "base/node_options.h"
#include "base/path.h"
#include "base/str.h"
#include "call/links.h"
#include "os/file.h"

#include <string.h>

static const char preload[] =
#include "copies_preload.inc"
    ;

/* The jail keeps it unwritten. Its mode passes to the copies that a script makes of it. */
static bool write_copy(const char *dir, const char *name, const char *text, struct error *err)
{
    auto_free char *path = path_join(dir, name);
    return file_replace(path, text, strlen(text), 0600, FILE_UNSYNCED, err);
}

/* The paths alternate: a real one, then its copy. A path can hold any byte but NUL. */
static bool load_preload(const char *dir, const struct strv *paths, struct strv *env, struct error *err)
{
    auto_buffer struct buffer table = {0};
    strv_foreach (path, paths)
        buffer_add(&table, path, strlen(path) + 1);
    auto_free char *table_path = path_join(dir, "paths"), *preload_path = path_join(dir, "copies.cjs");
    if (!file_replace(table_path, table.data, table.length, 0400, FILE_UNSYNCED, err) ||
        !write_copy(dir, path_name(preload_path), preload, err))
        return false;
    /* It comes first, since another preload may be one of the files. */
    auto_strv struct strv alone = {0};
    node_options_require(&alone, preload_path);
    const char *others = strv_getenv(env, "NODE_OPTIONS");
    auto_free char *options =
        str_format("%s%s%s", strv_getenv(&alone, "NODE_OPTIONS"), others ? " " : "", others ?: "");
    strv_setenv(env, "NODE_OPTIONS", options);
    return true;
}

static void add_pairs(const struct jail_redirect *redirects, size_t count, struct strv *paths)
{
    for (size_t i = 0; i < count; i++) {
        strv_add(paths, redirects[i].path);
        strv_add(paths, redirects[i].source);
    }
}

static bool write_own(const struct call *call, const char *dir, const struct jail_plan *taken,
                      struct strv *env, struct error *err)
{
    strv_foreach (entry, &call->copies) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        if (!write_copy(dir, name, entry + strlen(name) + 1, err))
            return false;
    }
    auto_strv struct strv links = {0};
    strv_foreach (path, &call->copy_links) {
        const char *target = path;
        for (size_t i = 0; i < taken->shadow_count; i++)
            target = str_equal(taken->shadows[i].path, path) ? taken->shadows[i].source : target;
        strv_addf(&links, "%s=%s", path_name(path), target);
    }
    links_set_variables(dir, &call->copy_variables, env);
    return links_make(dir, &links, err);
}

bool copies_offer(const struct call *call, const char *dir, struct jail_plan *plan, struct strv *env,
                  struct error *err)
{
    auto_jail_plan struct jail_plan taken = {.substitutes = TAKE(plan->substitutes),
                                             .substitute_count = plan->substitute_count,
                                             .redirects = TAKE(plan->redirects),
                                             .redirect_count = plan->redirect_count,
                                             .shadows = TAKE(plan->shadows),
                                             .shadow_count = plan->shadow_count};
    plan->substitute_count = plan->redirect_count = plan->shadow_count = 0;
    auto_strv struct strv paths = {0};
    for (size_t i = 0; i < taken.substitute_count; i++) {
        const struct jail_substitute *substitute = &taken.substitutes[i];
        /* One for a single reader protected nothing. */
        if (substitute->reader)
            continue;
        auto_free char *name = str_format("%zu", i);
        if (!write_copy(dir, name, substitute->text, err))
            return false;
        jail_plan_add(plan, JAIL_HIDE, substitute->path);
        strv_add(&paths, substitute->path);
        strv_take(&paths, path_join(dir, name));
    }
    add_pairs(taken.redirects, taken.redirect_count, &paths);
    add_pairs(taken.shadows, taken.shadow_count, &paths);
    return write_own(call, dir, &taken, env, err) && (!paths.count || load_preload(dir, &paths, env, err));
}
