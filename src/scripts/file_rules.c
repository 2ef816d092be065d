#include "scripts/file_rules.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/system_paths.h"
#include "policy/policy.h"
#include "policy/sensitive.h"
#include "policy/unwritable.h"
#include "scripts/carve_out.h"
#include "scripts/gyp_scratch.h"
#include "scripts/outside_rules.h"
#include "scripts/package_reads.h"
#include "scripts/repository.h"
#include "scripts/workspace_reads.h"
#include "stage/metadata.h"

#include <string.h>

struct rules {
    const struct script_context *context;
    const struct anchors *anchors;
    const struct permit *permit;
    const char *dir; /* the package's */
    struct call *call;
    unsigned read, write; /* whole scopes; `read` includes `write` */
    bool git, git_config; /* a granted path lies in the repository; one covers its config */
    struct carver carver;
};

static void add_rule(const struct rules *rules, enum jail_access access, const char *dir, const char *name)
{
    auto_free char *path = path_join(dir, name);
    jail_plan_add(&rules->call->plan, access, path);
}

static void stage_once(const struct rules *rules, enum stage_kind kind, const char *path)
{
    struct stage_request *request = &rules->call->stage;
    for (size_t i = 0; i < request->path_count; i++)
        if (str_equal(request->paths[i].path, path))
            return;
    stage_request_add(request, kind, path);
}

static bool is_hidden(const struct jail_plan *plan, const char *path)
{
    for (size_t i = 0; i < plan->rule_count; i++)
        if (plan->rules[i].access == JAIL_HIDE && str_equal(plan->rules[i].path, path))
            return true;
    return false;
}

/* Takes the sensitive paths out of a directory that is laid out as a project is. */
static void carve_out_of_project(struct rules *rules, const char *dir, bool writable)
{
    carve_out_rows(&rules->carver, writable ? CARVE_ALL : CARVE_SECRETS, anchor_prefix(ANCHOR_PROJECT), dir);
}

static bool leads_to_dependency(const void *context, const struct tree_package *from,
                                const struct tree_edge *edge)
{
    (void)context, (void)from;
    return tree_is_dependency(edge->to);
}

/* A linked dependency lies outside node_modules, so each one that the package may load needs a rule. */
static void grant_links(struct rules *rules, const struct tree_package *package)
{
    const struct tree *tree = rules->context->tree;
    auto_free bool *needed = tree_closure(tree, package, leads_to_dependency, NULL);
    tree_foreach (linked, tree) {
        if (linked == package || linked->role != TREE_LINKED || !needed[linked - tree->packages] ||
            tree_installed_at(tree, linked->location))
            continue;
        auto_free char *dir = tree_path(tree, linked);
        if (!path_below(tree->root, dir) && !path_below(rules->context->user_dirs->home, dir)) {
            add_rule(rules, JAIL_READ, dir, "");
            add_rule(rules, JAIL_HIDE, dir, ".git");
            carve_out_of_project(rules, dir, false);
        }
    }
}

static bool is_installed(const void *packages, const char *path)
{
    const struct tree *tree = packages;
    const char *location = path_below(path, tree->root);
    return location && tree_installed_at(tree, location);
}

static bool grant_own(struct rules *rules, const struct tree_package *package, struct error *err)
{
    if (package->role == TREE_INSTALLED) {
        auto_free char *private = tree_private_dir(package);
        auto_free char *around = private ? path_join(rules->context->project->root, private) : NULL;
        if (around)
            stage_once(rules, STAGE_PRIVATE, around);
        stage_once(rules, STAGE_PACKAGE, rules->dir);
        return true;
    }
    if (path_below(rules->context->project->root, rules->dir) ||
        path_below(rules->context->user_dirs->home, rules->dir))
        return error_refuse(err, "its directory %s holds the project or the home directory", rules->dir);
    stage_once(rules, STAGE_PACKAGE, rules->dir);
    add_rule(rules, JAIL_HIDE, rules->dir, ".git");
    carve_out_of_project(rules, rules->dir, true);
    return true;
}

/* The project and the home are separate scopes, even where one lies in the other. */
static void grant_scope(const struct rules *rules, unsigned scope, const char *dir, const char *other)
{
    if (rules->write & (scope | SCOPE_DISK))
        add_rule(rules, JAIL_WRITE, dir, "");
    else if (rules->read & (scope | SCOPE_DISK))
        add_rule(rules, JAIL_READ, dir, "");
    else if (path_below(dir, other) && !str_equal(dir, other))
        add_rule(rules, JAIL_HIDE, dir, "");
}

/*
 * A script that may only read the home keeps its private home to write in, and sees the real home's entries
 * there.
 */
static void show_home(const struct rules *rules)
{
    static const char *const written[] = {".cache", ".config", ".local", ".node-gyp", ".npm"};
    const char *home = rules->context->user_dirs->home;
    if (rules->write & (SCOPE_HOME | SCOPE_DISK)) {
        strv_setenv(&rules->call->env, "HOME", home);
        auto_free char *config = path_join(home, ".gitconfig");
        auto_free char *other_config = path_join(home, ".config/git/config");
        jail_plan_substitute_for(&rules->call->plan, "git", config, "");
        jail_plan_substitute_for(&rules->call->plan, "git", other_config, "");
        return;
    }
    auto_strv struct strv names = {0};
    struct error ignored; /* the script then sees less */
    dir_list(AT_FDCWD, home, &names, &ignored);
    strv_foreach (name, &names) {
        auto_free char *anchored = str_format("%s%s", anchor_prefix(ANCHOR_HOME), name);
        auto_free char *path = path_join(home, name);
        struct stat status;
        if (!str_among(name, written, COUNT_OF(written)) && !sensitive_find(anchored, SENSITIVE_SECRET) &&
            !is_hidden(&rules->call->plan, path) && !path_below(rules->context->project->root, path) &&
            lstat(path, &status) == 0 && !S_ISLNK(status.st_mode))
            stage_once(rules, STAGE_HOME_READ, path);
    }
}

static void grant_scopes(struct rules *rules)
{
    const char *root = rules->context->project->root;
    const char *home = rules->context->user_dirs->home;
    if (rules->write & SCOPE_DEPS)
        strv_foreach (dep, rules->anchors->deps)
            stage_once(rules, STAGE_PACKAGE, strchr(dep, '=') + 1);
    if (!(rules->read & ~SCOPE_DEPS))
        return;

    if (rules->read & SCOPE_DISK) {
        add_rule(rules, rules->write & SCOPE_DISK ? JAIL_WRITE : JAIL_READ, "/", "");
        for (const char *const *secret = system_secrets; *secret; secret++)
            carve_out_path(&rules->carver, SENSITIVE_SECRET, *secret);
    }
    grant_scope(rules, SCOPE_PROJECT, root, home);
    grant_scope(rules, SCOPE_HOME, home, root);

    const bool writable = rules->write & ~SCOPE_DEPS;
    carve_out_of_project(rules, root, writable);
    if (rules->context->project->git_top)
        carve_out_of_project(rules, rules->context->project->git_top, writable);
    carve_out_relocated(&rules->carver, writable ? CARVE_ALL : CARVE_SECRETS);
    strv_foreach (workspace, &rules->context->workspaces)
        carve_out_of_project(rules, workspace, writable);
    static const enum anchor others[] = {ANCHOR_GIT, ANCHOR_MODULES, ANCHOR_HOME};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        auto_free char *dir = anchor_expand(rules->anchors, anchor_prefix(others[i]));
        if (dir)
            carve_out_rows(&rules->carver, writable ? CARVE_ALL : CARVE_SECRETS, anchor_prefix(others[i]),
                           dir);
    }
    if (rules->read & (SCOPE_HOME | SCOPE_DISK))
        show_home(rules);
}

/*
 * A package controls the links inside it, and may have left one elsewhere in node_modules, so a grant follows
 * no link out of a package or out of node_modules. Nor does it follow a link into a package from outside,
 * since a script with that grant could have left the link.
 */
static bool check_links(const struct rules *rules, const char *path, bool write, struct error *err)
{
    const struct tree *tree = rules->context->tree;
    const char *rest = path_below(path, tree->root);
    auto_free char *real = rest ? path_resolve(path, err) : NULL;
    const char *modules = rest ? strstr(rest - 1, "/node_modules/") : NULL;
    if (!real)
        return !modules || error_as(err, ERROR_REFUSED);
    if (!modules)
        return !write || !is_installed(tree, real) ||
               error_refuse(err, "the granted path %s leads into a package, to %s", rest, real);
    auto_free char *within = str_copy_n(path, (size_t)(modules - path) + strlen("/node_modules"));
    auto_free char *real_within = path_resolve(within, err);
    if (!real_within)
        return error_as(err, ERROR_REFUSED);
    if (!path_below(real, real_within))
        return error_refuse(err, "the granted path %s leads out of node_modules, to %s", rest, real);
    const struct tree_package *package = tree_installed_at(tree, rest);
    auto_free char *dir = package ? tree_path(tree, package) : NULL;
    return !dir || path_below(real, dir) ||
           error_refuse(err, "the granted path %s leads out of its package, to %s", rest, real);
}

static enum stage_kind stage_kind_of(const struct rules *rules, const char *path)
{
    const char *location = path_below(path, rules->context->project->root);
    const struct tree_package *package = location ? tree_find(rules->context->tree, location) : NULL;
    return package && package->role == TREE_INSTALLED ? STAGE_PACKAGE : STAGE_PATH;
}

/* The baseline is the user's own catalog's, and its absolute paths are given whole. */
static bool grant_paths(struct rules *rules, const struct strv *paths, bool write, struct error *err)
{
    const char *git = rules->context->project->git;
    auto_free char *config = git ? path_join(git, "config") : NULL;
    strv_foreach (granted, paths) {
        auto_free char *path = anchor_expand(rules->anchors, granted);
        if (!path)
            continue;
        const bool outside = granted[0] == '/' && paths != &rules->permit->baseline_read &&
                             paths != &rules->permit->baseline_write;
        if (!outside && !check_links(rules, path, write, err))
            return false;
        if (write && unwritable_at(rules->anchors, path))
            return error_refuse(err, "it has a grant to write %s, but " UNWRITABLE_REASON, granted);
        if (outside) {
            outside_rules_grant(rules->anchors, path, write, rules->call);
            continue;
        }
        rules->git |= git && path_below(path, git);
        rules->git_config |= git && path_below(config, path);
        const bool home = str_starts(granted, anchor_prefix(ANCHOR_HOME));
        if (home && !strv_getenv(&rules->call->env, "HOME"))
            stage_once(rules, write ? STAGE_HOME_WRITE : STAGE_HOME_READ, path);
        else if (write)
            stage_once(rules, stage_kind_of(rules, path), path);
        else if (!(rules->write & (anchor_scope(granted) | SCOPE_DISK) & ~SCOPE_DEPS) ||
                 sensitive_find(granted, SENSITIVE_SECRET))
            add_rule(rules, JAIL_READ, path, "");
    }
    return true;
}

/*
 * Protecting a path costs the jail a rule for each of its neighbours, so only paths that a grant reaches are
 * protected.
 */
static void protect(struct rules *rules, const char *name, enum jail_access access)
{
    const struct call *call = rules->call;
    auto_free char *path = path_join(rules->context->project->root, name);
    auto_strv struct strv spellings = {0};
    if (access == JAIL_FORBID)
        path_list_spellings(path, &spellings);
    bool reached = spellings.count > 0; /* a link may lead into any grant */
    for (size_t i = 0; i < call->plan.rule_count; i++)
        reached |= (access == JAIL_FORBID || call->plan.rules[i].access == JAIL_WRITE) &&
                   path_below(path, call->plan.rules[i].path);
    for (size_t i = 0; i < call->stage.path_count; i++)
        reached |= path_below(path, call->stage.paths[i].path) != NULL;
    if (reached && access == JAIL_KEEP)
        carve_out_path(&rules->carver, SENSITIVE_CODE, path);
    else if (reached)
        add_rule(rules, access, path, "");
}

/* Where the rest of the home is redirected, git still has to find the repository. */
static void spare_repository(const struct project *project, struct jail_plan *plan)
{
    if (!project->git)
        return;
    strv_take(&plan->spared, path_join(project->git_top, ".git"));
    strv_add(&plan->spared, project->git);
    strv_add(&plan->spared, project->git_worktree);
}

bool file_rules_grant(const struct script_context *context, const struct tree_package *package,
                      const struct permit *permit, struct call *call, struct error *err)
{
    auto_script_anchors struct script_anchors found;
    script_anchors_find(&found, context, package);
    auto_free char *dir = tree_path(context->tree, package);
    struct rules rules = {
        .context = context,
        .anchors = &found.anchors,
        .permit = permit,
        .dir = dir,
        .call = call,
        .read = permit->read | permit->write,
        .write = permit->write,
        .carver = {&call->plan, context->project->root, context->user_dirs->home, .err = err}};
    auto_strv struct strv caches = {0};
    strv_foreach (cache, &permit->home_caches)
        strv_addf(&caches, "%s%s%s", anchor_prefix(ANCHOR_HOME), cache, str_ends(cache, "/") ? "" : "/");

    call->stage.project = str_copy(context->project->root);
    call->stage.is_installed = is_installed;
    call->stage.packages = context->tree;
    if (!grant_own(&rules, package, err) || !package_reads_grant(context, package, permit, call, err))
        return false;
    if (context->has_links && !package_reads_are_narrow(permit))
        grant_links(&rules, package);
    grant_scopes(&rules);
    if (rules.carver.failed)
        return error_as(err, ERROR_REFUSED);
    if (!grant_paths(&rules, &permit->write_paths, true, err) || !grant_paths(&rules, &caches, true, err) ||
        !grant_paths(&rules, &permit->baseline_write, true, err) ||
        !grant_paths(&rules, &permit->read_paths, false, err) ||
        !grant_paths(&rules, &permit->baseline_read, false, err))
        return false;
    workspace_reads_grant(context, permit, call);
    if (!rules.git && !(rules.read & (SCOPE_PROJECT | SCOPE_DISK)))
        repository_imitate(context->project, call);
    else if (!repository_show(context->project, rules.git_config, call, err))
        return false;
    spare_repository(context->project, &call->plan);
    gyp_scratch_add(context->tree, package, call);
    protect(&rules, POLICY_FILE, JAIL_FORBID);
    protect(&rules, METADATA_DIR, JAIL_KEEP);
    protect(&rules, "node_modules/.bin", JAIL_KEEP);
    auto_strv struct strv files = {0};
    unwritable_list(rules.anchors, &files);
    strv_foreach (file, &files)
        protect(&rules, file, JAIL_KEEP);
    return true;
}
