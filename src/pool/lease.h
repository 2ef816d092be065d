/*
 * Admission: one pool for all of a user's Stockade processes, with no daemon. A lease is a locked file that
 * names what a call holds. The jail shares the lock, so it lasts until the call's processes are dead. Whoever
 * finds a lease unlocked makes sure that they are, and clears up.
 */
#pragma once

#include "os/cgroup.h"
#include "os/user_dirs.h"

/* Kills what is left of the call with that id. It may take long. False if a process may still be alive. */
typedef bool lease_reaper(uint64_t id, struct error *err);

struct pool {
    uint64_t workers;
    struct share share;
    const char *cgroup; /* the user's setting, or NULL */
    lease_reaper *reap;
};

struct lease {
    int fd;
    uint64_t id; /* the call's */
    char *pool_dir, *path;
    char *scratch;       /* the call's private directory */
    char *short_scratch; /* the same, or if that path is long a link to it */
    char *cgroup;        /* NULL unless it is admitted, has limits, and the host delegates cgroups */
};

#define auto_lease AUTO(lease_free)

/* Makes the private directory, and takes no capacity yet. */
struct lease *lease_open(const struct user_dirs *user_dirs, uint64_t id, struct error *err);

struct lease_request {
    struct share share;
    bool no_wait;
    int64_t deadline;               /* on clock_ms, or 0 */
    void (*waiting)(void *context); /* called before the first wait; may be NULL */
    void *context;
};

/* Takes a worker and the share. An interrupt ends the wait, with err->code EINTR. */
bool lease_admit(struct lease *lease, const struct pool *pool, const struct lease_request *request,
                 struct error *err);
/* For a call that may still have a process alive: its capacity stays taken until a sweep has ended that. */
void lease_abandon(struct lease *lease);
/* Removes the private directory, and gives the capacity back. */
void lease_free(struct lease **variable);

/* Ends and clears what dead owners left. */
bool lease_sweep(const struct user_dirs *user_dirs, lease_reaper *reap, struct error *err);
