#include "scripts/repository.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/process.h"

#include <limits.h>
#include <string.h>

static void grant_read(struct call *call, const char *dir, const char *name)
{
    auto_free char *path = path_join(dir, name);
    if (path_exists(path) && !path_is_directory(path))
        jail_plan_add(&call->plan, JAIL_READ, path);
}

static void show_empty(struct call *call, const char *dir, const char *name)
{
    auto_free char *path = path_join(dir, name);
    if (path_exists(path))
        jail_plan_substitute(&call->plan, path, "");
}

static bool pass_hooks_path(const struct project *project, struct call *call, struct error *err)
{
    auto_strv struct strv argv = {0};
    char *git = process_find("git", strv_getenv(&call->env, "PATH"));
    if (!git)
        return true;
    strv_take(&argv, git);
    strv_split(&argv, "config --get core.hooksPath", ' ');
    auto_buffer struct buffer output = {0};
    const struct process process = {.argv = &argv, .cwd = project->root, .output = &output, .quiet = true};
    int status;
    if (!process_run(&process, &status, err))
        return error_wrap(err, "ask git for core.hooksPath");
    if (status != 0)
        return true;
    auto_free char *value = str_copy_n(buffer_text(&output), strcspn(buffer_text(&output), "\n"));
    strv_setenv(&call->env, "GIT_CONFIG_COUNT", "1");
    strv_setenv(&call->env, "GIT_CONFIG_KEY_0", "core.hooksPath");
    strv_setenv(&call->env, "GIT_CONFIG_VALUE_0", value);
    return true;
}

static void substitute_for_git(struct call *call, const char *dir, const char *name, const char *text)
{
    auto_free char *path = path_join(dir, name);
    auto_buffer struct buffer real = {0};
    struct error ignored; /* .git is usually a directory, and commondir absent */
    if (text ? path_exists(path) : file_read(AT_FDCWD, path, PATH_MAX, &real, &ignored))
        jail_plan_substitute_for(&call->plan, "git", path, text ? text : buffer_text(&real));
}

void repository_imitate(const struct project *project, struct call *call)
{
    if (!project->git)
        return;
    substitute_for_git(call, project->git_worktree, "HEAD", "ref: refs/heads/main\n");
    substitute_for_git(call, project->git, "config", "");
    /* In a worktree or a submodule, these hold only the way to the git directory. */
    substitute_for_git(call, project->git_top, ".git", NULL);
    substitute_for_git(call, project->git_worktree, "commondir", NULL);
}

bool repository_show(const struct project *project, bool real_config, struct call *call, struct error *err)
{
    if (!project->git)
        return true;
    grant_read(call, project->git_top, ".git");
    grant_read(call, project->git, "HEAD");
    if (!str_equal(project->git, project->git_worktree)) {
        grant_read(call, project->git_worktree, "HEAD");
        grant_read(call, project->git_worktree, "commondir");
        grant_read(call, project->git_worktree, "gitdir");
    }
    if (real_config)
        return true;
    show_empty(call, project->git, "config");
    show_empty(call, project->git_worktree, "config.worktree");
    return pass_hooks_path(project, call, err);
}
