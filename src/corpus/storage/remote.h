/*
 * A corpus that is shared through a git branch. A change is committed on top of the remote's tip with neither
 * the index nor the working tree, so it holds only the paths that it names, and a lost push leaves nothing to
 * undo. The checkout only ever moves forward, to what the remote has accepted.
 *
 * `lock` is a file in the git directory, open and locked. While the checkout moves, the file names the
 * target commit, so that the next runner can finish the move if this one is killed.
 */
#pragma once

#include "corpus/storage/changeset.h"
#include "corpus/storage/git.h"

/*
 * Brings the checkout to the remote's tip, and gives that commit. Rows and records that the user has added
 * are committed first, so the next push publishes them; `ahead` says whether there are any. Files that are
 * missing from the checkout are restored.
 */
char *remote_sync(const struct git *git, int lock, bool *ahead, struct error *err);
/* The new commit, which no branch has yet. */
char *remote_commit(const struct git *git, const char *parent, const struct changeset *changeset,
                    struct error *err);
bool remote_push(const struct git *git, const char *commit, struct error *err);
bool remote_follow(const struct git *git, int lock, const char *commit, struct error *err);
