/*
 * The seccomp filters. Each function confines the calling thread, which has set no_new_privs, and sets errno.
 */
#pragma once

#include <stdbool.h>

/* SECCOMP_IOCTL_NOTIF_SET_FLAGS of Linux 6.6, which older headers lack. */
#define FILTER_NOTIF_SET_FLAGS SECCOMP_IOW(4, uint64_t)

/* How a command's filter differs from the usual one. A filter is built for each combination. */
enum filter_option {
    FILTER_TRAP_LOOKUPS = 1,     /* stat and access, for the trace and for private names */
    FILTER_TRAP_SIGNALS = 2,     /* where neither Landlock nor a pid namespace keeps signals inside */
    FILTER_TRAP_READLINK = 4,    /* for redirects */
    FILTER_PERMIT_CONTAINED = 8, /* JAIL_POLICY_OFF */
    FILTER_PERMIT_MOST = 16,     /* JAIL_POLICY_BARE; never with the one before */
    FILTER_SHARE_NETWORK = 32,   /* with neither of the two before */
    FILTER_VARIANTS = 40,
};

/* For the command. Returns the listener. */
int filter_install(unsigned options);

/* Tries a filter that permits all, and so is for a process that is about to exit. */
bool filter_listener_is_taken(void);

enum filter_role {
    FILTER_SUPERVISOR = FILTER_VARIANTS,
    FILTER_SHARING_SUPERVISOR, /* of a jail that shares the machine's network */
    FILTER_BROKER,
    FILTER_SERVER, /* see jail/server.h */
    FILTER_COUNT,
};

/* For Stockade's own processes. A call that is not on the list gets ENOSYS. */
bool filter_restrict(enum filter_role role);
