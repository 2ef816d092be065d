#include "corpus/storage/git.h"

#include "base/path.h"
#include "base/str.h"
#include "corpus/storage/layout.h"
#include "managers/manager.h"
#include "os/disk_path.h"
#include "os/process.h"

#include <string.h>

enum {
    MOST_QUOTED = 1000
};

static void trim_newline(struct buffer *text)
{
    if (text->length && text->data[text->length - 1] == '\n')
        text->data[--text->length] = '\0';
}

bool git_run(const struct git *git, const char *const *words, const struct buffer *input,
             struct buffer *output, struct error *err)
{
    auto_strv struct strv argv = {0};
    strv_add(&argv, git->program);
    /* git's maintenance would go on in the background, and hold the lock that it inherits. */
    strv_split(&argv, "-c gc.auto=0 -c maintenance.auto=false --literal-pathspecs --no-optional-locks", ' ');
    for (const char *const *word = words; *word; word++)
        strv_add(&argv, *word);
    auto_buffer struct buffer errors = {0}, dropped = {0};
    const struct process process = {.argv = &argv,
                                    .env = &git->env,
                                    .cwd = git->dir,
                                    .input = input,
                                    .output = output ?: &dropped,
                                    .errors = &errors};
    int status;
    if (!process_run(&process, &status, err))
        return false;
    trim_newline(process.output);
    trim_newline(&errors);
    if (!status)
        return true;
    error_set(err, "git %s failed in %s:\n%s", words[0], git->dir,
              buffer_text(&errors) + (errors.length > MOST_QUOTED ? errors.length - MOST_QUOTED : 0));
    err->code = -status;
    return false;
}

char *git_output(const struct git *git, const char *const *words, struct error *err)
{
    auto_buffer struct buffer output = {0};
    return git_run(git, words, NULL, &output, err) ? buffer_take(&output) : NULL;
}

bool git_succeeds(const struct git *git, const char *const *words)
{
    struct error unused; /* each caller has a safe course for "no", whatever the cause */
    return git_run(git, words, NULL, NULL, &unused);
}

static bool is_in_checkout(const char *dir)
{
    auto_free char *marker = path_join(dir, ".git"), *parent = path_parent(dir);
    return path_exists(marker) || (!str_equal(dir, parent) && is_in_checkout(parent));
}

static void make_environment(struct strv *env)
{
    static const char *const elsewhere[] = {"GIT_DIR=", "GIT_WORK_TREE=", "GIT_INDEX_FILE="};
    auto_strv struct strv inherited = {0};
    process_environment(&inherited);
    strv_foreach (entry, &inherited) {
        auto_free char *start = str_copy_n(entry, strcspn(entry, "=") + (strchr(entry, '=') != NULL));
        if (!str_among(start, elsewhere, COUNT_OF(elsewhere)))
            strv_add(env, entry);
    }
    strv_setenv(env, "GIT_AUTHOR_NAME", GIT_AUTHOR);
    strv_setenv(env, "GIT_AUTHOR_EMAIL", GIT_EMAIL);
    strv_setenv(env, "GIT_COMMITTER_NAME", GIT_AUTHOR);
    strv_setenv(env, "GIT_COMMITTER_EMAIL", GIT_EMAIL);
}

static char *branch_setting(const struct git *git, const char *branch, const char *key)
{
    struct error unset; /* git fails for a setting that has no value */
    auto_free char *name = str_format("branch.%s.%s", branch, key);
    return git_output(git, GIT_WORDS("config", "--get", name), &unset);
}

static bool find_branch(struct git *git, const struct strv *remotes, struct error *err)
{
    auto_free char *head = git_output(git, GIT_WORDS("symbolic-ref", "--quiet", "HEAD"), err);
    const char *name = head ? str_after(head, "refs/heads/") : NULL;
    if (!name)
        return error_input(
            err, "%s is on no branch, so there is none to push to. Check one out, or use --local", git->dir);
    auto_free char *remote = branch_setting(git, name, "remote");
    const bool tracks = remote && strv_has(remotes, remote);
    git->branch = (tracks ? branch_setting(git, name, "merge") : NULL) ?: str_copy(head);
    git->remote =
        tracks ? TAKE(remote) : str_copy(strv_has(remotes, "origin") ? "origin" : remotes->items[0]);
    return true;
}

bool git_open(struct git *git, const char *dir, struct error *err)
{
    git->dir = dir;
    if (!is_in_checkout(dir))
        return true;
    auto_free char *search = manager_search_path();
    git->program = process_find("git", search);
    if (!git->program)
        return error_input(
            err, "%s is in a git checkout, and there is no git in PATH. Install it, or use --local", dir);
    make_environment(&git->env);
    auto_free char *listed = git_output(git, GIT_WORDS("remote"), err);
    git->common = listed ? git_output(git, GIT_WORDS("rev-parse", "--absolute-git-dir"), err) : NULL;
    git->prefix = git->common ? git_output(git, GIT_WORDS("rev-parse", "--show-prefix"), err) : NULL;
    if (!git->prefix)
        return false;
    auto_strv struct strv remotes = {0};
    strv_split(&remotes, listed, '\n');
    if (!remotes.count)
        return true;
    if (*git->prefix) {
        auto_free char *tracked = git_output(
            git, GIT_WORDS("ls-files", "--", layouts[LAYOUT_FIRST].queue, layouts[LAYOUT_V2].queue), err);
        if (!tracked || !*tracked)
            return tracked != NULL;
    }
    return find_branch(git, &remotes, err);
}

void git_free(struct git *git)
{
    free(git->program);
    strv_free(&git->env);
    free(git->common);
    free(git->prefix);
    free(git->remote);
    free(git->branch);
    *git = (struct git){0};
}
