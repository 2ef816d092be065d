/* Where a trapped call's path leads, and what the jail may do there. */
#pragma once

#include "jail/linux/supervisor/supervisor.h"

struct resolved_path {
    char path[PATH_MAX]; /* canonical; the caller's own /proc directory is "/proc/self" */
    mode_t type;         /* S_IFREG and so on, or 0 if nothing is there */
    bool is_nameless;    /* a pipe, socket or deleted file, reached by a descriptor: no rule applies */
    const char *substitute;
    struct rights rights;
};

enum resolve_flags {
    PATH_FOLLOW = 1,  /* a link at the end is followed */
    PATH_OR_SELF = 2, /* an empty path means the descriptor itself */
};

/* From AT_SYMLINK_NOFOLLOW and AT_EMPTY_PATH. */
unsigned resolve_flags_from(uint64_t at_flags);
/*
 * Reads a directory descriptor and a path from arguments `first` and the next. Returns 0 or a negated errno.
 */
int resolve_path(struct resolved_path *resolved, struct supervisor *supervisor,
                 const struct notification *notification, size_t first, unsigned flags);
/* The same for a path that has been read already. */
int resolve_text(struct resolved_path *resolved, struct supervisor *supervisor,
                 const struct notification *notification, const char *path, unsigned flags);
/*
 * Whether a read of the call's absolute path needs nothing of the supervisor: no link lies on the way,
 * nothing is to be noted, and the kernel permits it or finds nothing. It takes half the calls of
 * resolve_path.
 */
bool resolve_leaves_read_to_kernel(struct supervisor *supervisor, const struct notification *notification);
/* Moves from a program to the one that its "#!" line names, for the trace alone. False if there is none. */
bool resolve_interpreter(struct resolved_path *resolved, struct supervisor *supervisor,
                         const struct notification *notification);
/* The thread's relative paths start at `path`, or with NULL where they really do, until its directory
 * changes. */
void resolve_pretend_cwd(struct supervisor *supervisor, const struct notification *notification,
                         const char *path);
/* For one of the supervisor's own descriptors. */
int resolve_descriptor(struct resolved_path *resolved, const struct supervisor *supervisor, int fd);

bool resolved_has_parent(const struct supervisor *supervisor, const struct resolved_path *resolved);
/* The path as broker/request.h wants it. Sets errno. */
bool resolve_for_broker(const struct supervisor *supervisor, const struct resolved_path *resolved,
                        char name[PATH_MAX]);
