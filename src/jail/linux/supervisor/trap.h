/* The handlers of trapped calls. */
#pragma once

#include "jail/linux/supervisor/net/net.h"
#include "jail/linux/supervisor/resolve_path.h"

/* A handler returns the call's result, or a negated errno, or one of these. */
enum {
    REPLY_CONTINUE = -0x10000, /* the kernel is to make the call */
    REPLY_NOT_OURS = -0x10001,
    REPLY_ANSWERED = -0x10002,
};

typedef int trap_handler(struct supervisor *supervisor, const struct notification *notification);

/* A system call's result as a reply. */
static inline int trap_reply(int result)
{
    return result < 0 ? -errno : 0;
}

/*
 * Asks the broker to act on a resolved path. `other` may be NULL. A refusal is logged as a denied
 * write to the last of the two. `fd` is as for broker_ask.
 */
int trap_ask_broker(struct supervisor *supervisor, struct broker_request request,
                    const struct resolved_path *path, const struct resolved_path *other, int *fd);

/* Each takes the arguments of the call that its comment shows; dispatch.c puts older calls in that form. */

/* trap_files.c */
trap_handler trap_open;    /* openat(dir, path, flags, mode) */
trap_handler trap_execute; /* execveat(dir, path, argv, -, flags) */

/* trap_lookups.c */
/* For a call that only looks at a name, and that the kernel answers. */
int trap_pass_on(struct supervisor *supervisor, const struct notification *notification, uint64_t at_flags);
trap_handler trap_access;   /* faccessat2(dir, path, mode, flags) */
trap_handler trap_chdir;    /* (dir, path) */
trap_handler trap_stat;     /* fstatat(dir, path, buffer, flags) */
trap_handler trap_readlink; /* readlinkat(dir, path, buffer, size) */
trap_handler trap_statx;    /* statx(dir, path, flags, mask, buffer) */

/* trap_entries.c */
trap_handler trap_mkdir;   /* mkdirat(dir, path, mode) */
trap_handler trap_mknod;   /* mknodat(dir, path, mode) */
trap_handler trap_symlink; /* symlinkat(target, dir, path) */
trap_handler trap_unlink;  /* unlinkat(dir, path, flags) */

/* trap_moves.c */
trap_handler trap_link;   /* linkat(dir, path, new dir, new path, flags) */
trap_handler trap_rename; /* renameat2(dir, path, new dir, new path, flags) */

/* trap_metadata.c. A null path means the descriptor itself. */
trap_handler trap_chmod;     /* fchmodat(dir, path, mode) */
trap_handler trap_chown;     /* fchownat(dir, path, -, -, flags) */
trap_handler trap_utimensat; /* utimensat(dir, path, times, flags) */
trap_handler trap_utimes;    /* futimesat(dir, path, times) */
trap_handler trap_utime;     /* (dir, path, utimbuf) */
trap_handler trap_truncate;  /* (dir, path, length) */

/* trap_unix_sockets.c. Any socket call; it takes only a bind or a connect that names a path. */
int trap_socket(struct supervisor *supervisor, struct net *net, const struct notification *notification);

/* trap_watches.c */
trap_handler trap_inotify_init; /* inotify_init1(flags) */
trap_handler trap_add_watch;    /* (dir, path, mask, instance) */
trap_handler trap_remove_watch; /* inotify_rm_watch(instance, watch) */

/* trap_processes.c */
trap_handler trap_kill;          /* kill(pid) */
trap_handler trap_process;       /* any call whose first argument is a process or thread */
trap_handler trap_setpriority;   /* setpriority(which, who) */
trap_handler trap_child_handler; /* rt_sigaction(SIGCHLD, action) */
trap_handler trap_prlimit;       /* prlimit(pid, resource, new) */
