/*
 * What a back end answers. The build links the one for its system, and only jail/ calls it. A back end also
 * defines the functions that jail/host.h, jail/jail.h and jail/mount_view.h mark as its own.
 */
#pragma once

#include "jail/jail.h"
#include "jail/supervisor_event.h"

#include <poll.h>

enum {
    BACKEND_DESCRIPTORS = 3
};

/* One command in its jail. */
struct backend;

struct backend_streams {
    int fds[3]; /* the command's descriptors 0 to 2 */
    /* In the foreground: */
    int terminal;     /* its controlling terminal, or -1 */
    uint64_t blocked; /* the signals that it starts with blocked: 1 << NUMBER for each */
};

struct backend_exit {
    int status; /* the exit code, or 128 plus the signal */
    int signal; /* or 0 */
};

/*
 * Sets the host's tier and abilities, found by really setting the tier up. `tier` is NULL for the best;
 * `source` says where its name is from.
 */
bool backend_probe(const char *tier, const char *source, struct jail_host *host, struct error *err);

/*
 * Takes the command's supervisor, sends it the plan, and returns once the command is confined. The plan has
 * passed jail_plan_check, and has all its limits. It adds
 * to the result's `layers` and `resolved`. After a failure nothing has run and nothing is left, unless that
 * is ERROR_UNRESOLVED.
 */
struct backend *backend_start(const struct jail_plan *plan, const struct jail_command *command,
                              const struct backend_streams *streams, struct jail_result *result,
                              struct error *err);

/* Poll these, and ask for the next event when one is ready, and also every JAIL_TICK_MS. */
void backend_watch(const struct backend *backend, struct pollfd watched[BACKEND_DESCRIPTORS]);

enum backend_news {
    BACKEND_NOTHING,
    BACKEND_EVENT, /* from the supervisor: well formed, and not yet checked against the plan */
    BACKEND_ENDED, /* the command has, or the supervisor has broken off */
    BACKEND_TOO_MANY_PROCESSES,
    BACKEND_OUT_OF_MEMORY,
    BACKEND_STOPPED, /* a command in the foreground has, and all of the jail with it, until SIGCONT */
};

/* It never blocks. */
enum backend_news backend_next_event(struct backend *backend, struct supervisor_event *event);

/*
 * For a command in the foreground. The signal goes to its foreground process group if it was sent to our
 * group, as one from the terminal is, and else to the command alone. SIGCONT goes to all of the jail.
 */
void backend_signal(struct backend *backend, int number, bool from_terminal);
/* Whether terminal_is_polled_by holds for a process of the jail. */
bool backend_polls_terminal(const struct backend *backend, int slave);

/* Takes an event that comes while the jail ends. False if the event fails its checks. */
typedef bool backend_event_handler(void *context, struct supervisor_event *event);

/*
 * Kills what is left of the command, hands on the supervisor's last events, and frees the back end. True once
 * something other than the supervisor has shown that every process is dead, the supervisor included; `ended`
 * is then the command's. Any failure is ERROR_UNRESOLVED, and so is a supervisor that did not end in order.
 */
bool backend_end_and_confirm(struct backend *backend, backend_event_handler *handle, void *context,
                             struct backend_exit *ended, struct error *err);

/* Kills whatever is left of the commands with this id, after a crash. */
bool backend_reap(uint64_t id, struct error *err);
