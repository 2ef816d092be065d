/*
 * The supervisor's side of trapped calls. Where the kernel can decide, the broker lets it, and only takes
 * note. Where it acts for the script, it does so with no capability (but see rules.foreign), on its own copy
 * of the arguments, and on a canonical path that it opens with no link on the way.
 */
#pragma once

#include "jail/jail.h"
#include "jail/linux/landlock.h"
#include "jail/linux/supervisor/seccomp_notify.h"

#include <sys/un.h>

/* A unix socket that the script listens on. */
struct own_socket {
    ino_t socket;
    struct stat file;
    struct sockaddr_un address; /* as the script gave it */
};

struct supervisor {
    const struct jail_plan *plan;
    const struct jail_command *command;
    struct jail_result *result;
    struct rules rules;
    struct landlock landlock;
    char *private_dir;   /* SCRATCH/jail, made when first needed */
    struct strv parents; /* directories that the script made on the way to a granted path */
    struct own_socket *sockets;
    size_t socket_count;
    size_t temporary_made, temporary_live;
};

/* A handler returns the call's result, or a negated errno, or one of these. */
enum {
    REPLY_CONTINUE = -0x10000, /* the kernel is to make the call */
    REPLY_NOT_OURS = -0x10001,
};

typedef int trap_handler(struct supervisor *supervisor, const struct notification *notification);

/* A system call's result as a reply. */
static inline int trap_reply(int result)
{
    return result < 0 ? -errno : 0;
}

/* Each takes the arguments of the call that its comment shows; dispatch.c puts older calls in that form. */

/* broker_files.c */
trap_handler trap_open;    /* openat(dir, path, flags, mode) */
trap_handler trap_execute; /* execveat(dir, path, -, -, flags) */
trap_handler trap_access;  /* faccessat2(dir, path, mode, flags) */
trap_handler trap_chdir;   /* (dir, path) */
trap_handler trap_stat;    /* fstatat(dir, path, buffer, flags) */
trap_handler trap_statx;   /* statx(dir, path, flags, mask, buffer) */

/* broker_entries.c */
trap_handler trap_mkdir;   /* mkdirat(dir, path, mode) */
trap_handler trap_mknod;   /* mknodat(dir, path, mode) */
trap_handler trap_symlink; /* symlinkat(target, dir, path) */
trap_handler trap_unlink;  /* unlinkat(dir, path, flags) */

/* broker_moves.c */
trap_handler trap_link;   /* linkat(dir, path, new dir, new path, flags) */
trap_handler trap_rename; /* renameat2(dir, path, new dir, new path, flags) */

/* broker_metadata.c. A null path means the descriptor itself. */
trap_handler trap_chmod;     /* fchmodat(dir, path, mode) */
trap_handler trap_chown;     /* fchownat(dir, path, -, -, flags) */
trap_handler trap_utimensat; /* utimensat(dir, path, times, flags) */
trap_handler trap_utimes;    /* futimesat(dir, path, times) */
trap_handler trap_utime;     /* (dir, path, utimbuf) */
trap_handler trap_truncate;  /* (dir, path, length) */

/* broker_sockets.c. Any socket call; it takes only those on the script's own unix sockets. */
trap_handler trap_socket;

/* broker_processes.c */
trap_handler trap_kill;        /* kill(pid) */
trap_handler trap_aim;         /* any call whose first argument is a process or thread */
trap_handler trap_setpriority; /* setpriority(which, who) */
trap_handler trap_prlimit;     /* prlimit(pid, resource, new) */
