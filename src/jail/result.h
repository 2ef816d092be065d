/* What a jailed command did. */
#pragma once

#include "base/buffer.h"
#include "base/json.h"

#include <stdint.h>

enum jail_end {
    JAIL_EXITED, /* by itself, or by a signal of its own making */
    JAIL_TIMED_OUT,
    JAIL_INTERRUPTED,
    JAIL_TOO_MUCH_OUTPUT,
    JAIL_TOO_MANY_FILES,
    JAIL_TOO_MANY_PROCESSES,
    JAIL_OUT_OF_MEMORY, /* in its cgroup: whoever made that sets this */
};

enum jail_action {
    JAIL_ACTION_READ,
    JAIL_ACTION_WRITE,
    JAIL_ACTION_RESOLVE,
    JAIL_ACTION_CONNECT,
};

/* A target is an absolute path as the command sees it (a directory's ends in '/'), a name, or HOST:PORT. */
struct jail_event {
    enum jail_action action;
    char *target;
};

/* Each event once, in the order of first sight. */
struct jail_events {
    struct jail_event *items;
    size_t count;
    bool overflowed; /* there were more than are kept */
    json_t *seen;
};

/* The paths that it asked about, less the private directories, /proc, /dev and /sys. See
 * jail/linux/supervisor/trace.h. */
struct jail_trace {
    json_t
        *paths; /* NULL, or {PATH: whether it was opened}. No link lies on the way to one; it may be absent */
    bool overflowed;
};

struct jail_result {
    enum jail_end end;
    int status; /* the exit code, or 128 plus the signal */
    int64_t milliseconds;
    uint64_t names_made;
    struct buffer output; /* the last JAIL_KEPT_OUTPUT bytes */
    struct jail_events denials;
    struct jail_events uses; /* see jail_plan.watched; also each granted name that it resolved */
    struct jail_trace trace;
    json_t *connections; /* NULL, or [{"host", "port", "sent", "received"}], "error" if it failed */
    struct strv layers;  /* the walls that held: "landlock-6", "seccomp", "user", "mount", "proc"... */
    json_t *resolved;    /* the jail's own: where the plan's paths led when the first command started */
};

#define auto_jail_result AUTO(jail_result_free)

void jail_result_free(struct jail_result *result);
void jail_events_add(struct jail_events *events, enum jail_action action, const char *target);
/* Whether there is, or may have been, a write at or below a directory, from the event at `first` on. */
bool jail_events_write_in(const struct jail_events *events, size_t first, const char *dir);
/* [{"access", "target"}] */
json_t *jail_events_to_json(const struct jail_events *events);
/* The granted names that it resolved, as an array of strings. */
json_t *jail_result_names(const struct jail_result *result);

const char *jail_action_name(enum jail_action action);
const char *jail_end_name(enum jail_end end);
