#include "corpus/storage/remote.h"

#include "base/path.h"
#include "base/str.h"
#include "corpus/verify.h"
#include "os/disk_path.h"

#include <string.h>

enum {
    GIT_NO_SUCH_REF = -2, /* from ls-remote --exit-code */
    MOST_COMMIT_NAME = 64,
};

bool remote_follow(const struct git *git, int lock, const char *commit, struct error *err)
{
    if (pwrite(lock, commit, strlen(commit), 0) < 0)
        return error_errno(err, "write in %s", git->common);
    /* git inherits the lock, which is then held until the merge ends even if this process is killed. */
    auto_fd int inherited = dup(lock);
    const bool moved = git_run(git, GIT_WORDS("merge", "--quiet", "--ff-only", commit), NULL, NULL, err);
    const bool killed = !moved && err->code < -128;
    return (killed || ftruncate(lock, 0) == 0 || error_errno(err, "write in %s", git->common)) && moved;
}

static bool finish_interrupted_merge(const struct git *git, int lock, struct error *err)
{
    char commit[MOST_COMMIT_NAME + 1] = "";
    if (pread(lock, commit, MOST_COMMIT_NAME, 0) <= 0)
        return true;
    if (!git_succeeds(git, GIT_WORDS("merge-base", "--is-ancestor", "HEAD", commit)))
        return ftruncate(lock, 0) == 0 || error_errno(err, "write in %s", git->common);
    auto_free char *head = git_output(git, GIT_WORDS("symbolic-ref", "HEAD"), err);
    const char *const locked[] = {"index", "HEAD", "ORIG_HEAD", head ?: "HEAD"};
    for (size_t i = 0; i < COUNT_OF(locked); i++) {
        auto_free char *path = str_format("%s/%s.lock", git->common, locked[i]);
        unlink(path); /* if one stays, git fails below and names it */
    }
    auto_buffer struct buffer paths = {0};
    auto_free char *source = str_format("--source=%s", commit);
    return git_run(git,
                   GIT_WORDS("diff", "--name-only", "-z", "--relative", "--diff-filter=AM", "--no-renames",
                             "HEAD", commit),
                   NULL, &paths, err) &&
           (!paths.length || git_run(git,
                                     GIT_WORDS("restore", source, "--staged", "--worktree",
                                               "--pathspec-from-file=-", "--pathspec-file-nul"),
                                     &paths, NULL, err)) &&
           remote_follow(git, lock, commit, err);
}

/* A changeset is built from the checkout, so it would overwrite a record that is missing there. */
static bool restore_missing(const struct git *git, const struct buffer *paths, struct error *err)
{
    return !paths->length || git_run(git,
                                     GIT_WORDS("restore", "--source=HEAD", "--staged", "--worktree",
                                               "--pathspec-from-file=-", "--pathspec-file-nul"),
                                     paths, NULL, err);
}

static bool commit_additions(const struct git *git, struct error *err)
{
    auto_buffer struct buffer listing = {0}, paths = {0}, missing = {0};
    if (!git_run(git,
                 GIT_WORDS("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--",
                           layouts[LAYOUT_FIRST].queue, layouts[LAYOUT_FIRST].records,
                           layouts[LAYOUT_V2].queue, layouts[LAYOUT_V2].records, KEYRING_DIR),
                 NULL, &listing, err))
        return false;
    bool only_rows = true;
    for (size_t at = 0; at + 3 < listing.length; at += strlen(listing.data + at) + 1) {
        const char *state = listing.data + at, *path = str_after(state + 3, git->prefix) ?: state + 3;
        const bool is_queue =
            str_equal(path, layouts[LAYOUT_FIRST].queue) || str_equal(path, layouts[LAYOUT_V2].queue);
        if (layout_is_litter(path))
            continue;
        if (state[0] == 'D' || state[1] == 'D') {
            auto_free char *file = path_join(git->dir, path);
            if (!path_exists(file))
                buffer_add(&missing, path, strlen(path) + 1);
            continue;
        }
        if (state[0] != '?' && state[0] != 'A' && !is_queue)
            return error_input(err, "%s/%s has been edited. Commit that, or undo it with `git restore`",
                               git->dir, path);
        buffer_add(&paths, path, strlen(path) + 1);
        only_rows &= is_queue;
    }
    if (!restore_missing(git, &missing, err))
        return false;
    return !paths.length ||
           (verify_before_commit(&(struct verify_request){.corpus = git->dir, .skip_journals = only_rows},
                                 err) &&
            git_run(git, GIT_WORDS("add", "--pathspec-from-file=-", "--pathspec-file-nul"), &paths, NULL,
                    err) &&
            git_run(git,
                    GIT_WORDS("commit", "--quiet", "--message=Add to the corpus", "--pathspec-from-file=-",
                              "--pathspec-file-nul"),
                    &paths, NULL, err));
}

/* `tip` stays NULL if the remote has no such branch yet. */
static bool fetch(const struct git *git, char **tip, struct error *err)
{
    if (git_run(git, GIT_WORDS("fetch", "--quiet", "--no-tags", "--refmap=", git->remote, git->branch), NULL,
                NULL, err)) {
        *tip = git_output(git, GIT_WORDS("rev-parse", "FETCH_HEAD"), err);
        return *tip != NULL;
    }
    struct error absent;
    return !git_run(git, GIT_WORDS("ls-remote", "--exit-code", git->remote, git->branch), NULL, NULL,
                    &absent) &&
           absent.code == GIT_NO_SUCH_REF;
}

/* Stockade's push also publishes the user's local commits, so those may touch nothing outside the corpus. */
static bool check_own_commits(const struct git *git, const char *tip, struct error *err)
{
    if (!*git->prefix)
        return true;
    auto_free char *range = tip ? str_format("%s..HEAD", tip) : str_copy("HEAD");
    auto_buffer struct buffer paths = {0};
    if (!git_run(git, GIT_WORDS("log", "--format=", "--name-only", "--no-relative", "-z", range), NULL,
                 &paths, err))
        return false;
    for (size_t at = 0; at < paths.length; at += strlen(paths.data + at) + 1)
        if (paths.data[at] && !str_starts(paths.data + at, git->prefix))
            return error_input(err,
                               "this branch has a commit to %s that is not pushed. Push it, or use --local",
                               paths.data + at);
    return true;
}

static bool rebase(const struct git *git, const char *tip, struct error *err)
{
    if (git_succeeds(git, GIT_WORDS("rebase", "--quiet", "--autostash", tip)))
        return true;
    git_succeeds(git, GIT_WORDS("rebase", "--abort")); /* fails if the rebase never began */
    return error_input(err, "%s has commits that conflict with those of %s. Run `git pull --rebase` there",
                       git->dir, git->remote);
}

char *remote_sync(const struct git *git, int lock, bool *ahead, struct error *err)
{
    auto_free char *tip = NULL;
    if (!finish_interrupted_merge(git, lock, err) || !commit_additions(git, err) || !fetch(git, &tip, err))
        return NULL;
    auto_free char *head = git_output(git, GIT_WORDS("rev-parse", "--verify", "--quiet", "HEAD"), err);
    *ahead = false;
    if (!head && !tip) {
        error_input(err, "%s has no queue, here or at %s. To start one: stockade corpus add", git->dir,
                    git->remote);
        return NULL;
    }
    if (str_equal(head, tip))
        return TAKE(tip);
    if (!head || (tip && git_succeeds(git, GIT_WORDS("merge-base", "--is-ancestor", head, tip))))
        return remote_follow(git, lock, tip, err) ? TAKE(tip) : NULL;
    if (!check_own_commits(git, tip, err) || (tip && !rebase(git, tip, err)))
        return NULL;
    *ahead = true;
    return git_output(git, GIT_WORDS("rev-parse", "HEAD"), err);
}

static void add_path(struct buffer *stream, const char *command, const char *prefix, const char *path)
{
    auto_free char *whole = str_format("%s%s", prefix, path);
    buffer_addf(stream, "%s \"", command);
    for (const char *at = whole; *at; at++)
        buffer_addf(stream, "\\%03o", (unsigned char)*at);
    buffer_adds(stream, "\"\n");
}

static void add_data(struct buffer *stream, const char *bytes, size_t length)
{
    buffer_addf(stream, "data %zu\n", length);
    buffer_add(stream, bytes, length);
    buffer_adds(stream, "\n");
}

char *remote_commit(const struct git *git, const char *parent, const struct changeset *changeset,
                    struct error *err)
{
    auto_buffer struct buffer stream = {0}, commit = {0};
    buffer_adds(&stream,
                "commit refs/stockade/next\nmark :1\ncommitter " GIT_AUTHOR " <" GIT_EMAIL "> now\n");
    add_data(&stream, changeset->message, strlen(changeset->message));
    buffer_addf(&stream, "from %s\n", parent);
    strv_foreach (path, &changeset->removed)
        add_path(&stream, "D", git->prefix, path);
    for (size_t i = 0; i < changeset->files.list.count; i++) {
        add_path(&stream, "M 644 inline", git->prefix, changeset->files.list.items[i]);
        add_data(&stream, buffer_text(&changeset->contents[i]), changeset->contents[i].length);
    }
    /* The reset leaves no reference behind, and so no lock file that a killed git could leave. */
    buffer_adds(&stream, "\nget-mark :1\nreset refs/stockade/next\n\ndone\n");
    return git_run(git, GIT_WORDS("fast-import", "--quiet", "--done", "--date-format=now"), &stream, &commit,
                   err)
               ? buffer_take(&commit)
               : NULL;
}

bool remote_push(const struct git *git, const char *commit, struct error *err)
{
    auto_free char *refspec = str_format("%s:%s", commit, git->branch);
    return git_run(git, GIT_WORDS("push", "--quiet", git->remote, refspec), NULL, NULL, err);
}
