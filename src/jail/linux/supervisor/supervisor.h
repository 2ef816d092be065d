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

struct broker {
    const struct jail_plan *plan;
    const struct jail_command *command;
    struct jail_result *result;
    struct rules rules;
    struct landlock landlock;
    char *private_dir;   /* SCRATCH/jail, made when first needed */
    struct strv parents; /* directories that the script made on the way to a granted path */
    struct own_socket *sockets;
    size_t socket_count;
    size_t shadows_made, shadows_live;
};

/* A handler returns the call's result, or a negated errno, or one of these. */
enum {
    REPLY_CONTINUE = -0x10000, /* the kernel is to make the call */
    REPLY_NOT_OURS = -0x10001,
};

typedef int broker_handler(struct broker *broker, const struct notice *notice);

/* A system call's result as a reply. */
static inline int broker_reply(int result)
{
    return result < 0 ? -errno : 0;
}

/* Each takes the arguments of the call that its comment shows; dispatch.c puts older calls in that form. */

/* broker_files.c */
broker_handler broker_open;    /* openat(dir, path, flags, mode) */
broker_handler broker_execute; /* execveat(dir, path, -, -, flags) */
broker_handler broker_access;  /* faccessat2(dir, path, mode, flags) */
broker_handler broker_chdir;   /* (dir, path) */
broker_handler broker_stat;    /* fstatat(dir, path, buffer, flags) */
broker_handler broker_statx;   /* statx(dir, path, flags, mask, buffer) */

/* broker_entries.c */
broker_handler broker_mkdir;   /* mkdirat(dir, path, mode) */
broker_handler broker_mknod;   /* mknodat(dir, path, mode) */
broker_handler broker_symlink; /* symlinkat(target, dir, path) */
broker_handler broker_unlink;  /* unlinkat(dir, path, flags) */

/* broker_moves.c */
broker_handler broker_link;   /* linkat(dir, path, new dir, new path, flags) */
broker_handler broker_rename; /* renameat2(dir, path, new dir, new path, flags) */

/* broker_metadata.c. A null path means the descriptor itself. */
broker_handler broker_chmod;     /* fchmodat(dir, path, mode) */
broker_handler broker_chown;     /* fchownat(dir, path, -, -, flags) */
broker_handler broker_utimensat; /* utimensat(dir, path, times, flags) */
broker_handler broker_utimes;    /* futimesat(dir, path, times) */
broker_handler broker_utime;     /* (dir, path, utimbuf) */
broker_handler broker_truncate;  /* (dir, path, length) */

/* broker_sockets.c. Any socket call; it takes only those on the script's own unix sockets. */
broker_handler broker_socket;

/* broker_processes.c */
broker_handler broker_kill;        /* kill(pid) */
broker_handler broker_aim;         /* any call whose first argument is a process or thread */
broker_handler broker_setpriority; /* setpriority(which, who) */
broker_handler broker_prlimit;     /* prlimit(pid, resource, new) */
