#include "corpus/corpus.h"

#include "base/path.h"
#include "base/str.h"
#include "corpus/storage/remote.h"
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

static bool build_changeset(const struct corpus *corpus, corpus_edit *edit, void *context,
                            struct changeset *changeset, struct error *err)
{
    if (!queue_read(corpus->dir, &changeset->queue, err) && !(corpus->may_be_new && err->code == ENOENT))
        return false;
    changeset_note_queue(changeset);
    if (!edit(changeset, context, err))
        return false;
    /* The queue is written last, so that no row is closed before its record is there. */
    if (changeset->message)
        changeset_put_queue(changeset);
    return true;
}

/* The pause is random, so that runners whose pushes collided do not collide again. */
static void pause_after(unsigned failures)
{
    poll(NULL, 0,
         (int)randombytes_uniform(PAUSE_MS << (failures < MOST_DOUBLINGS ? failures : MOST_DOUBLINGS)));
}

/* The last push that failed. */
struct failed_push {
    char *parent, *commit;
    unsigned unexplained;
};

static void failed_push_free(struct failed_push *failed_push)
{
    free(failed_push->parent);
    free(failed_push->commit);
}

enum push_outcome {
    PUSH_DONE,
    PUSH_AGAIN,
    PUSH_FAILED,
};

static enum push_outcome try_push(const struct corpus *corpus, int lock, corpus_edit *edit, void *context,
                                  struct failed_push *last, struct error *err)
{
    const struct git *git = &corpus->git;
    bool ahead;
    auto_free char *parent = remote_sync(git, lock, &ahead, err);
    if (!parent) {
        return err->code < 0 && ++last->unexplained < MOST_UNEXPLAINED ? PUSH_AGAIN : PUSH_FAILED;
    }
    /* The last push may have succeeded although its answer was lost. */
    if (last->commit && !ahead &&
        git_succeeds(git, GIT_WORDS("merge-base", "--is-ancestor", last->commit, parent)))
        return PUSH_DONE;
    auto_changeset struct changeset changeset = {0};
    if (!build_changeset(corpus, edit, context, &changeset, err))
        return PUSH_FAILED;
    if (!changeset.message && !ahead)
        return PUSH_DONE;
    auto_free char *commit =
        changeset.message ? remote_commit(git, parent, &changeset, err) : str_copy(parent);
    if (!commit)
        return PUSH_FAILED;
    if (remote_push(git, commit, err))
        return remote_follow(git, lock, commit, err) ? PUSH_DONE : PUSH_FAILED;
    last->unexplained = str_equal(parent, last->parent) ? last->unexplained + 1 : 0;
    failed_push_free(last);
    last->parent = TAKE(parent);
    last->commit = changeset.message ? TAKE(commit) : NULL;
    return last->unexplained < MOST_UNEXPLAINED ? PUSH_AGAIN : PUSH_FAILED;
}

static bool update_remote(const struct corpus *corpus, corpus_edit *edit, void *context, struct error *err)
{
    auto_free char *path = path_join(corpus->git.common, "stockade-corpus");
    auto_fd int lock = take_lock(path, O_RDWR | O_CREAT, err);
    AUTO(failed_push_free) struct failed_push last = {0};
    for (unsigned failures = 0; lock >= 0 && failures < MOST_PUSHES && !interrupt_pending(); failures++) {
        const enum push_outcome push_outcome = try_push(corpus, lock, edit, context, &last, err);
        if (push_outcome != PUSH_AGAIN)
            return push_outcome == PUSH_DONE;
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
    auto_changeset struct changeset changeset = {0};
    return build_changeset(corpus, edit, context, &changeset, err) &&
           (!changeset.message || corpus->mode == CORPUS_DRY_RUN ||
            changeset_apply(&changeset, corpus->dir, err));
}
