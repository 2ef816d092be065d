#include "scripts/code_dirs.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/system_paths.h"
#include "policy/outside.h"
#include "policy/remedy.h"
#include "toolchain/table.h"

static void add_real(struct strv *dirs, const char *path)
{
    struct error unresolvable; /* nothing is loaded from there */
    char *real = path && path[0] == '/' ? path_resolve(path, &unresolvable) : NULL;
    if (real)
        strv_take(dirs, real);
}

static void list_dirs(const struct script_context *context, struct strv *dirs)
{
    auto_strv struct strv path = {0};
    toolchain_search_path(&path);
    strv_foreach (dir, &path) {
        auto_free char *prefix = path_parent(dir);
        add_real(dirs, dir);
        /* Every program keeps its data in ~/.local. */
        if (str_ends(dir, "/bin") && prefix[1] && !str_ends(prefix, "/.local"))
            add_real(dirs, prefix);
    }
    for (const char *const *dir = system_startup_dirs; *dir; dir++)
        strv_add(dirs, *dir);
    strv_add_all(dirs, &context->toolchain.readable);
    table_foreach (name, NULL, ROW_VARIABLE)
        add_real(dirs, strv_getenv(&context->exported, name) ?: getenv(name));
    tree_foreach (package, context->tree) {
        /* Some managers link a local dependency, and others copy it anew at each install. */
        const char *source = package->identity.kind == SOURCE_FILE ? package->identity.source : NULL;
        auto_free char *dir = package->role == TREE_LINKED ? tree_path(context->tree, package)
                              : source                     ? path_join(context->project->root, source)
                                                           : NULL;
        add_real(dirs, dir);
    }
}

/* A directory around the home or the project does not make code of all that is in those. */
static bool has_between(const char *dir, const char *middle, const char *real)
{
    return path_below(middle, dir) && path_below(real, middle);
}

bool code_dirs_meet(const struct script_context *context, const char *real)
{
    auto_strv struct strv dirs = {0};
    list_dirs(context, &dirs);
    strv_foreach (dir, &dirs)
        if (path_below(dir, real) ||
            (path_below(real, dir) && !has_between(dir, context->user_dirs->home, real) &&
             !has_between(dir, context->project->root, real)))
            return true;
    return false;
}

void code_dirs_announce(const struct script_context *context, const struct anchors *anchors,
                        const struct permit *permit, const char *label, struct strv *notices)
{
    auto_strv struct strv paths = {0};
    strv_add_all(&paths, &permit->write_paths);
    strv_foreach (cache, &permit->home_caches)
        strv_addf(&paths, "%s%s", anchor_prefix(ANCHOR_HOME), cache);
    strv_foreach (path, &paths) {
        struct error unresolvable; /* the jail gives nothing for it */
        auto_free char *named = anchor_expand(anchors, path), *typed = remedy_typed_path(path);
        auto_free char *real = named ? path_resolve(named, &unresolvable) : NULL;
        if (real && !sensitive_find(path, SENSITIVE_CODE) &&
            !(outside_is_named(path) &&
              (outside_why_void(anchors, real) || outside_is_sensitive(anchors, real, SENSITIVE_CODE))) &&
            code_dirs_meet(context, real))
            strv_addf(notices, "What %s writes to %s can run later, unconfined.", label, typed);
    }
}
