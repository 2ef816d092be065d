#include "corpus/corpus.h"

#include "base/path.h"
#include "base/str.h"
#include "corpus/remote.h"
#include "os/disk_path.h"
#include "os/interrupt.h"

#include <poll.h>
#include <sodium.h>
#include <sys/file.h>

enum {
    MOST_PUSHES = 200,
    MOST_UNEXPLAINED = 6, /* failures in a row that no other runner's push accounts for */
    PAUSE_MS = 40,
    MOST_DOUBLINGS = 6,
};

bool corpus_open(struct corpus *corpus, const char *dir, enum corpus_mode mode, struct error *err)
{
    corpus->mode = mode;
    corpus->dir = path_resolve(dir, err);
    if (!corpus->dir || !path_is_directory(corpus->dir))
        return error_input(err, "%s is not a directory", dir);
    return mode != CORPUS_SHARED || git_open(&corpus->git, corpus->dir, err);
}

void corpus_free(struct corpus *corpus)
{
    git_free(&corpus->git);
    free(corpus->dir);
    *corpus = (struct corpus){0};
}

static int take_lock(const char *path, int flags, struct error *err)
{
    auto_fd int fd = open(path, flags | O_CLOEXEC, 0666);
    if (fd >= 0 && TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) == 0)
        return fd_take(&fd);
    error_errno(err, "lock %s", path);
    return -1;
}

static bool decide_step(const struct corpus *corpus, corpus_edit *edit, void *context, struct step *step,
                        struct error *err)
{
    return (queue_read(corpus->dir, &step->queue, err) || (corpus->may_be_new && err->code == ENOENT)) &&
           edit(step, context, err);
}

/* At random, or runners that met once would meet again. */
static void pause_after(unsigned failures)
{
    poll(NULL, 0,
         (int)randombytes_uniform(PAUSE_MS << (failures < MOST_DOUBLINGS ? failures : MOST_DOUBLINGS)));
}

/* The last push that failed. */
struct attempt {
    char *parent, *commit;
    unsigned unexplained;
};

static void attempt_free(struct attempt *attempt)
{
    free(attempt->parent);
    free(attempt->commit);
}

enum progress {
    PROGRESS_DONE,
    PROGRESS_AGAIN,
    PROGRESS_FAILED,
};

static enum progress try_push(const struct corpus *corpus, int lock, corpus_edit *edit, void *context,
                              struct attempt *last, struct error *err)
{
    const struct git *git = &corpus->git;
    bool ahead;
    auto_free char *parent = remote_sync(git, lock, &ahead, err);
    if (!parent) {
        return err->code < 0 && ++last->unexplained < MOST_UNEXPLAINED ? PROGRESS_AGAIN : PROGRESS_FAILED;
    }
    /* A push can arrive and its answer be lost. */
    if (last->commit && !ahead &&
        git_agrees(git, GIT_WORDS("merge-base", "--is-ancestor", last->commit, parent)))
        return PROGRESS_DONE;
    auto_step struct step step = {0};
    if (!decide_step(corpus, edit, context, &step, err))
        return PROGRESS_FAILED;
    if (!step.message && !ahead)
        return PROGRESS_DONE;
    auto_free char *commit = step.message ? remote_commit(git, parent, &step, err) : str_copy(parent);
    if (!commit)
        return PROGRESS_FAILED;
    if (remote_push(git, commit, err))
        return remote_follow(git, lock, commit, err) ? PROGRESS_DONE : PROGRESS_FAILED;
    last->unexplained = str_equal(parent, last->parent) ? last->unexplained + 1 : 0;
    attempt_free(last);
    last->parent = TAKE(parent);
    last->commit = step.message ? TAKE(commit) : NULL;
    return last->unexplained < MOST_UNEXPLAINED ? PROGRESS_AGAIN : PROGRESS_FAILED;
}

static bool update_remote(const struct corpus *corpus, corpus_edit *edit, void *context, struct error *err)
{
    auto_free char *path = path_join(corpus->git.common, "stockade-corpus");
    auto_fd int lock = take_lock(path, O_RDWR | O_CREAT, err);
    AUTO(attempt_free) struct attempt last = {0};
    for (unsigned failures = 0; lock >= 0 && failures < MOST_PUSHES && !interrupt_pending(); failures++) {
        const enum progress progress = try_push(corpus, lock, edit, context, &last, err);
        if (progress != PROGRESS_AGAIN)
            return progress == PROGRESS_DONE;
        pause_after(failures);
    }
    return interrupt_pending() ? error_of(err, ERROR_FAILED, EINTR, "%s", corpus->dir) : false;
}

bool corpus_update(const struct corpus *corpus, corpus_edit *edit, void *context, struct error *err)
{
    auto_fd int lock = take_lock(corpus->dir, O_RDONLY | O_DIRECTORY, err);
    if (lock < 0)
        return false;
    if (corpus->git.remote)
        return update_remote(corpus, edit, context, err);
    auto_step struct step step = {0};
    return decide_step(corpus, edit, context, &step, err) &&
           (!step.message || corpus->mode == CORPUS_DRY_RUN || step_apply(&step, corpus->dir, err));
}
