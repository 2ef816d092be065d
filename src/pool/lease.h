/*
 * Admission: one pool for all of a user's Stockade processes, with no daemon. A lease is a locked file that
 * names what a call holds. The jail's keeper shares the lock, so it lasts until the call's processes are
 * dead; whoever finds a lease unlocked makes sure of that, and clears up.
 */
#pragma once

#include "call/call.h"
#include "call/settings.h"

/* Every call's private directory starts so, in the user's TMPDIR. */
#define LEASE_SCRATCH_PREFIX "stockade-call."

struct lease {
    int fd;
    uint64_t tag;
    char *pool, *path;
    char *scratch; /* the call's private directory */
    char *cgroup;  /* NULL unless it is admitted, has limits, and the host delegates cgroups */
};

#define auto_lease AUTO(lease_free)

/* Makes the private directory, and takes no capacity yet. */
struct lease *lease_open(const struct user_dirs *user_dirs, struct error *err);
/* Takes a worker and the share. Unless the call has no_wait, it waits; an interrupt gives err->code EINTR. */
bool lease_admit(struct lease *lease, const struct settings *settings, const struct share *share,
                 const struct call *call, struct error *err);
/* For a call that may still have a process alive: its capacity stays taken until a sweep has ended that. */
void lease_abandon(struct lease *lease);
/* Removes the private directory, and gives the capacity back. */
void lease_free(struct lease **variable);

/* Ends and clears what dead owners left. */
bool lease_sweep(const struct user_dirs *user_dirs, struct error *err);
