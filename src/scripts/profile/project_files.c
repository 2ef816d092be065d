#include "scripts/profile/project_files.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/manager.h"
#include "managers/workspaces.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "policy/policy.h"
#include "policy/project_root.h"
#include "scripts/profile/neighbours.h"
#include "stage/metadata.h"

#include <limits.h>
#include <string.h>

enum {
    INNER_DEPTH = 3,
    HOME_DEPTH = 4,
};

/* A linked worktree's git directory names the worktree in its turn. */
static bool is_worktree_of(const struct project *project, const char *dot_git)
{
    auto_free char *list = path_join(project->git, "worktrees"), *parent = path_parent(project->git_worktree);
    auto_free char *file = path_join(project->git_worktree, "gitdir");
    auto_buffer struct buffer content = {0};
    struct error unreadable; /* it then names nothing */
    if (!str_equal(list, parent) || !file_read(AT_FDCWD, file, PATH_MAX, &content, &unreadable))
        return false;
    auto_free char *line = str_copy_n(buffer_text(&content), strcspn(buffer_text(&content), "\r\n"));
    auto_free char *named = path_join(project->git_worktree, line), *real = realpath(named, NULL);
    return str_equal(real, dot_git);
}

static bool is_submodule(const struct project *project)
{
    const char *inside = strstr(project->git, "/.git/");
    auto_free char *above = inside ? str_copy_n(project->git, (size_t)(inside - project->git)) : NULL;
    return above && strstr(inside, "/modules/") && path_below(project->git_top, above) &&
           !str_equal(project->git_top, above);
}

/* A script can write a .git that leads to another repository. That must not open it to the next script. */
static bool owns_git(const struct project *project)
{
    auto_free char *dot_git = path_join(project->git_top, ".git");
    return path_below(project->git, project->git_top) || is_submodule(project) ||
           is_worktree_of(project, dot_git);
}

static void add_way(const char *from, const char *top, struct strv *dirs)
{
    auto_free char *parent = path_parent(from);
    if (!path_below(from, top))
        return;
    strv_add(dirs, from);
    if (!str_equal(from, top))
        add_way(parent, top, dirs);
}

static void search_around(const struct profile_scene *scene, struct strv *found)
{
    const char *home = scene->user_dirs->home;
    auto_free char *parent = path_parent(scene->top);
    neighbours_find(scene->project->root, INNER_DEPTH, NULL, found);
    if (!str_equal(scene->top, scene->project->root))
        neighbours_find(scene->top, INNER_DEPTH, scene->project->root, found);
    if (!path_below(home, scene->top))
        neighbours_find(home, HOME_DEPTH, scene->top, found);
    /* Commands make their own packages and repositories among temporary files. */
    if (!project_root_is_common(parent, scene->user_dirs))
        neighbours_find(parent, 1, scene->top, found);
    for (char *slash; (slash = strrchr(parent, '/')) && slash > parent; *slash = '\0')
        neighbours_find(parent, 0, NULL, found);
}

bool project_files_find(struct profile_scene *scene, struct error *err)
{
    const struct project *project = scene->project;
    const bool has_top = project->git_top && !str_equal(project->git_top, project->root) &&
                         !project_root_why_unfit(project->git_top, scene->user_dirs);
    scene->top = has_top ? project->git_top : project->root;
    const bool has_git = has_top || (str_equal(project->git_top, project->root) &&
                                     !project_root_is_common(project->root, scene->user_dirs));
    scene->git = has_git && owns_git(project) ? project->git : NULL;

    auto_strv struct strv found = {0}, members = {0};
    search_around(scene, &found);
    if (!neighbours_remember(scene->user_dirs, &found, err))
        return false;
    strv_foreach (dir, &found)
        if (path_below(dir, scene->top) || !project_root_is_common(dir, scene->user_dirs))
            strv_add(path_below(dir, scene->top) ? &scene->inner : &scene->others, dir);
    workspaces_list(project->root, &project->workspaces, &members);
    strv_foreach (member, &members)
        strv_take(&scene->inner, path_join(project->root, member));
    add_way(scene->call->cwd, scene->top, &scene->inner);
    add_way(project->root, scene->top, &scene->inner);
    strv_sort_unique(&scene->inner);
    return true;
}

static bool is_template(const char *name)
{
    return str_ends(name, ".example") || str_ends(name, ".sample") || str_ends(name, ".template");
}

/* Hides those of a directory's entries that the "$project/" secrets of this use name. */
static void hide_present(struct profile_scene *scene, const char *dir, enum sensitive_use use)
{
    auto_strv struct strv names = {0};
    dir_list_types(dir, &(struct dir_types){.links = &names, .files = &names});
    strv_foreach (name, &names) {
        const struct sensitive_path *row = is_template(name) ? NULL : sensitive_project_secret(name);
        auto_free char *path = row && row->use == use ? path_join(dir, name) : NULL;
        if (path)
            carve_out_path(&scene->carver, SENSITIVE_SECRET, path);
    }
}

/*
 * Nothing that is absent is hidden: a hidden path in the project has the kernel read only what lay beside it
 * at the start.
 */
static void keep_rows(struct profile_scene *scene, const char *dir)
{
    const struct sensitive_path *const tables[] = {sensitive_paths, sensitive_parts};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        sensitive_foreach (row, tables[i]) {
            const char *rest = str_after(row->path, anchor_prefix(ANCHOR_PROJECT));
            if (rest && row->kind == SENSITIVE_CODE && row->use == SENSITIVE_WITHHELD)
                carve_out(&scene->carver, SENSITIVE_CODE, dir, rest);
        }
    }
}

/* No grant opens these. */
static void keep_own(struct profile_scene *scene, const char *dir, const char *name, bool removable)
{
    struct error unresolvable; /* a script cannot get there either */
    auto_free char *path = path_join(dir, name);
    char *real = removable ? path_resolve(path, &unresolvable) : NULL;
    jail_plan_add(&scene->call->plan, JAIL_KEEP, path);
    if (real)
        strv_take(&scene->call->plan.removable, real);
}

/*
 * A build may remove or rename a directory that holds a package.json, and copy settings into it. So only one
 * that Stockade is used in has its files kept.
 */
static void add_inner(struct profile_scene *scene, const char *dir)
{
    const struct project *project = scene->project;
    const bool has_policy = manager_has_file(dir, POLICY_FILE);
    const bool is_used = has_policy || manager_has_file(dir, METADATA_DIR) || str_equal(dir, project->root);
    hide_present(scene, dir, SENSITIVE_WITHHELD);
    if (is_used || path_below(project->root, dir))
        keep_rows(scene, dir);
    if (is_used)
        keep_own(scene, dir, METADATA_DIR, true);
    if (has_policy)
        keep_own(scene, dir, POLICY_FILE, false);
}

/* With these, a directory above would become the project, or bring its code into this one. */
static void keep_above(struct profile_scene *scene, const char *below)
{
    static const char *const names[] = {"package.json", "pnpm-workspace.yaml", ".git",           ".npmrc",
                                        ".yarnrc*",     "node_modules",        ".tool-versions", "mise.toml",
                                        ".envrc"};
    auto_free char *dir = path_parent(below);
    if (str_equal(dir, below))
        return;
    if (carve_leaves_writable(&scene->call->plan, dir)) {
        keep_own(scene, dir, POLICY_FILE, false);
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            auto_free char *path = path_join(dir, names[i]);
            carve_out_path(&scene->carver, SENSITIVE_CODE, path);
        }
    }
    keep_above(scene, dir);
}

void project_files_add(struct profile_scene *scene)
{
    struct jail_plan *plan = &scene->call->plan;
    jail_plan_add(plan, JAIL_WRITE, scene->top);
    /* Any directory becomes a project with a package.json. A dependency's policy is never read. */
    plan->kept =
        (struct jail_kept_name){str_copy(scene->top), str_copy(POLICY_FILE), str_copy("node_modules")};
    if (scene->git && !path_below(scene->git, scene->top))
        jail_plan_add(plan, JAIL_WRITE, scene->git);
    if (scene->git)
        carve_out_rows(&scene->carver, CARVE_WITHHELD, anchor_prefix(ANCHOR_GIT), scene->git);
    strv_foreach (dir, &scene->inner)
        add_inner(scene, dir);
    keep_above(scene, scene->top);
    strv_foreach (other, &scene->others) {
        if (carve_leaves_writable(plan, other) && neighbours_is_project(other))
            carve_out_path(&scene->carver, SENSITIVE_CODE, other);
        hide_present(scene, other, SENSITIVE_WITHHELD);
        hide_present(scene, other, SENSITIVE_OPEN);
    }
}

void project_files_hide_settings(struct profile_scene *scene)
{
    strv_foreach (other, &scene->others)
        hide_present(scene, other, SENSITIVE_FILTERED);
}
