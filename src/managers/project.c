#include "managers/project.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/choose.h"
#include "managers/workspaces.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "policy/policy.h"
#include "policy/project_root.h"
#include "tree/manifest.h"

#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/file.h>

/* As npm does, this skips a package.json above that cannot be read. */
static char *find_workspace_root(const char *member, const char *below, struct strv *warnings)
{
    auto_free char *parent = path_parent(below);
    auto_free char *dir = str_equal(parent, below) ? NULL : path_find_upward(parent, "package.json");
    if (!dir)
        return NULL;
    struct error err;
    auto_free char *path = path_join(dir, "package.json");
    auto_json json_t *manifest = manifest_read(path, &err);
    auto_strv struct strv patterns = {0};
    if (!manifest || !workspaces_patterns(dir, manifest, &patterns, &err))
        strv_addf(warnings, "cannot tell whether this is a workspace of the project above: %s", err.text);
    else if (workspaces_match(&patterns, path_below(member, dir)))
        return TAKE(dir);
    return find_workspace_root(member, dir, warnings);
}

/* The directory that a one-line file of git's names after `prefix`, or NULL. */
static char *follow_git_file(const char *dir, const char *name, const char *prefix)
{
    struct error err; /* git cannot follow an unreadable file either */
    auto_free char *path = path_join(dir, name);
    auto_buffer struct buffer content = {0};
    const char *line =
        file_read(AT_FDCWD, path, PATH_MAX, &content, &err) ? str_after(buffer_text(&content), prefix) : NULL;
    if (!line)
        return NULL;
    auto_free char *named = str_copy_n(line, strcspn(line, "\r\n"));
    auto_free char *target = path_join(dir, named);
    return named[0] && path_is_directory(target) ? realpath(target, NULL) : NULL;
}

static void find_git(struct project *project)
{
    auto_free char *top = path_find_upward(project->root, ".git");
    if (!top)
        return;
    auto_free char *path = path_join(top, ".git");
    project->git_worktree =
        path_is_directory(path) ? realpath(path, NULL) : follow_git_file(top, ".git", "gitdir: ");
    if (!project->git_worktree)
        return;
    project->git = follow_git_file(project->git_worktree, "commondir", "");
    if (!project->git)
        project->git = str_copy(project->git_worktree);
    project->git_top = TAKE(top);
}

/* Only its dependencies count. */
static json_t *read_outside_manifest(const char *root, struct error *err)
{
    json_t *manifest = manager_has_file(root, "package.json") ? manifest_read_own(root, err) : json_object();
    json_object_del(manifest, "scripts");
    json_object_del(manifest, "workspaces");
    return manifest;
}

bool project_reload(struct project *project, struct error *err)
{
    json_decref(project->manifest);
    strv_free(&project->workspaces);
    project->looked_up = project->looked_up ?: json_object();
    json_object_del(project->looked_up, "settings");
    project->manifest =
        project->typed && !manager_has_file(project->root, "package.json")
            ? json_object()
            : (project->outside ? read_outside_manifest : manifest_read_own)(project->root, err);
    if (!project->manifest || project->outside)
        return project->manifest != NULL;
    if (!workspaces_patterns(project->root, project->manifest, &project->workspaces, err))
        return false;
    /* pnpm adds to a package that no pattern lists as to a workspace. */
    const char *member =
        project->member && project->specs.count ? path_below(project->member, project->root) : NULL;
    if (member && !workspaces_match(&project->workspaces, member))
        strv_add(&project->workspaces, member);
    return true;
}

static bool find_root(const char *dir, struct project *project, struct error *err)
{
    project->start = path_resolve(dir, err);
    if (!project->start)
        return error_as(err, ERROR_INPUT);
    auto_free char *nearest = path_find_upward(project->start, "package.json");
    if (!nearest) {
        error_input(err, "there is no package.json in %s or above it. Run this in a project", project->start);
        err->code = ENOENT;
        return false;
    }
    project->root = find_workspace_root(nearest, nearest, &project->warnings);
    if (project->root)
        project->member = TAKE(nearest);
    else
        project->root = TAKE(nearest);
    if (project->member && manager_has_file(project->member, POLICY_FILE))
        strv_addf(&project->warnings, "%s/%s is ignored: in a workspace, only the root's %s/%s holds",
                  project->member, POLICY_FILE, project->root, POLICY_FILE);
    return true;
}

bool project_find(const char *dir, const char *manager, struct project *project, struct error *err)
{
    if (!find_root(dir, project, err) || !project_reload(project, err))
        return false;
    find_git(project);
    project->manager = manager_choose(project, project->manifest, manager, err);
    return project->manager != NULL;
}

bool project_open_outside(const char *dir, const char *manager, struct project *project, struct error *err)
{
    auto_project struct project around = {0};
    struct error none;
    project->outside = true;
    project->around = find_root(".", &around, &none) ? TAKE(around.root) : NULL;
    project->root = path_resolve(dir, err);
    if (!project->root)
        return error_as(err, ERROR_INPUT);
    project->start = str_copy(project->root);
    if (!path_is_directory(project->root))
        return error_of(err, ERROR_INPUT, ENOENT, "%s", project->root);
    project->manager = project_reload(project, err) ? manager_choose(project, NULL, manager, err) : NULL;
    return project->manager != NULL;
}

/* The nearest directory that has a package.json, or for some managers a node_modules. */
static char *find_package_dir(const char *start, const struct manager *manager)
{
    auto_free char *package = path_find_upward(start, "package.json");
    auto_free char *modules =
        manager->roots.modules_mark_one ? path_find_upward(start, "node_modules") : NULL;
    if (modules && (!package || strlen(modules) > strlen(package)))
        return TAKE(modules);
    return TAKE(package) ?: str_copy(start);
}

/* Each manager goes by its own list of workspaces. */
static bool lists_workspaces(const char *root, const struct manager *manager)
{
    if (manager->roots.workspaces_file)
        return manager_has_file(root, manager->roots.workspaces_file);
    struct error unreadable;
    auto_json json_t *manifest = manifest_read_own(root, &unreadable);
    return json_object_get(manifest, "workspaces") != NULL;
}

/* The root by the rules of only some versions, or NULL if it stands. The caller frees. */
static char *find_other_root(const struct project *project, const struct project_search *search)
{
    const struct manager *manager = project->manager;
    if (project->member)
        return manager->roots.lockfile_marks_one && manager_has_file(project->member, manager->lockfiles[0])
                   ? str_copy(project->member)
                   : NULL;
    auto_free char *above = manager->roots.claims_all_below && !search->alone
                                ? path_find_upward(project->root, manager->roots.workspaces_file)
                                : NULL;
    return above && !str_equal(above, project->root) &&
                   manager_satisfies(project, manager->roots.claims_all_below)
               ? TAKE(above)
               : NULL;
}

bool project_find_typed(const struct project_search *search, struct project *project, struct error *err)
{
    const struct manager *manager = search->manager;
    project->typed = true;
    project->start = path_resolve(search->dir, err);
    if (!project->start)
        return error_as(err, ERROR_INPUT);
    auto_free char *nearest =
        search->exact ? str_copy(project->start) : find_package_dir(project->start, manager);
    auto_free char *above = search->alone || search->exact || !manager_has_file(nearest, "package.json")
                                ? NULL
                                : find_workspace_root(nearest, nearest, &project->warnings);
    if (above && lists_workspaces(above, manager))
        project->member = TAKE(nearest);
    project->root = project->member ? TAKE(above) : TAKE(nearest);
    if (!project_reload(project, err))
        return false;
    manager_choose_installed(project, manager);
    char *other = find_other_root(project, search);
    if (other) {
        auto_free char *before = project->root;
        free(project->member);
        project->member =
            path_below(before, other) && manager_has_file(before, "package.json") ? TAKE(before) : NULL;
        project->root = other;
    }
    find_git(project);
    return !other || project_reload(project, err);
}

static bool find_bare_root(const char *dir, const struct user_dirs *user_dirs, struct project *project,
                           struct error *err)
{
    project->start = path_resolve(dir, err);
    if (!project->start)
        return error_as(err, ERROR_INPUT);
    auto_free char *top = path_find_upward(project->start, ".git");
    const bool is_repository = top && !project_root_why_unfit(top, user_dirs);
    project->root = str_copy(is_repository ? top : project->start);
    const char *why = project_root_why_unfit(project->root, user_dirs);
    if (why)
        return error_input(err,
                           "%s cannot be the project, which the command may write: %s. Run this in a "
                           "project's directory",
                           project->root, why);
    if (is_repository)
        find_git(project);
    return true;
}

bool project_find_any(const char *dir, const struct user_dirs *user_dirs, struct project *project,
                      struct error *err)
{
    /* A stray package.json in the home must not make a project of all that lies below it. */
    if (!find_root(dir, project, err) || (!project->member && !str_equal(project->root, project->start) &&
                                          project_root_is_common(project->root, user_dirs))) {
        project_free(project);
        return find_bare_root(dir, user_dirs, project, err);
    }
    find_git(project);
    return project_reload(project, err);
}

void project_set_flags(struct project *project, const struct strv *words)
{
    auto_strv struct strv command = {0};
    strv_split(&command, project->manager->other_install ?: "", ' ');
    size_t same = 0;
    while (same < command.count && same < words->count && str_equal(command.items[same], words->items[same]))
        same++;
    project->command = same && same == command.count ? project->manager->other_install : NULL;
    for (size_t i = project->command ? same : 0; i < words->count; i++)
        strv_add(&project->flags, words->items[i]);
}

void project_free(struct project *project)
{
    project_unlock(project);
    free(project->root);
    free(project->start);
    free(project->deployed_from);
    free(project->member);
    free(project->around);
    free(project->git);
    free(project->git_worktree);
    free(project->git_top);
    json_decref(project->manifest);
    strv_free(&project->workspaces);
    strv_free(&project->warnings);
    strv_free(&project->specs);
    strv_free(&project->flags);
    json_decref(project->looked_up);
    *project = (struct project){0};
}

bool project_lock(struct project *project, void (*waiting)(const struct project *), struct error *err)
{
    enum {
        RETRY_MS = 50
    };
    if (project->locked)
        return true;
    auto_fd int fd = open(project->root, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "lock %s", project->root);
    /* A blocking flock would not notice a deferred interrupt. */
    for (bool first = true; flock(fd, LOCK_EX | LOCK_NB) < 0; first = false) {
        if (errno != EWOULDBLOCK)
            return error_errno(err, "lock %s", project->root);
        if (interrupt_pending())
            return error_of(err, ERROR_FAILED, EINTR, "lock %s", project->root);
        if (first && waiting)
            waiting(project);
        poll(NULL, 0, RETRY_MS);
    }
    project->lock = fd_take(&fd);
    project->locked = true;
    return true;
}

void project_unlock(struct project *project)
{
    if (project->locked)
        fd_close(&project->lock);
    project->locked = false;
}
