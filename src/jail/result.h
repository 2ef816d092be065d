/* What a jailed command did. */
#pragma once

#include "base/json.h"
#include "base/strset.h"
#include "egress/endpoint.h"

#include <stdint.h>

enum jail_end {
    JAIL_EXITED, /* by itself, or by a signal of its own making */
    JAIL_TIMED_OUT,
    JAIL_INTERRUPTED,
    JAIL_TOO_MUCH_OUTPUT,
    JAIL_TOO_MANY_FILES,
    JAIL_TOO_MANY_PROCESSES,
    JAIL_OUT_OF_MEMORY, /* by the back end's count, or in its cgroup: whoever made that sets this */
    JAIL_NEEDS_COPY,    /* it was about to write in a staged directory that has not been copied yet */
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

/* Each event once, in the order of first sight. {0} is empty. */
struct jail_events {
    struct jail_event *items;
    size_t count;
    bool overflowed; /* there were more than JAIL_MOST_EVENTS */
    bool partial;    /* the jail cannot see them all, so even an empty list does not mean "none" */
    struct strset seen;
};

/*
 * The paths that the command asked about, less the private directories and the kernel's own file systems. No
 * link lies on the way to such a path, and it may be absent. {0} is empty.
 */
struct jail_trace {
    struct strset paths;
    bool *opened;    /* for each path: it existed, and more than its name may have been used */
    bool overflowed; /* there were more than JAIL_MOST_TRACED */
};

/* What is no denial, and may tell why a command failed. See jail_plan.places. */
enum jail_clue {
    JAIL_CLUE_HOME, /* a relative path that it missed in its HOME: one name, or one that the real home has */
    JAIL_CLUE_PROGRAM, /* a name that it looked for in PATH, found or not */
    JAIL_CLUE_FILE,    /* a file that it read, in the project or in its own directory */
    JAIL_CLUE_COMMAND, /* the first words of a command that it started in the project's root */
    JAIL_CLUES,
};

/* The first JAIL_MOST_CLUES of each kind, in order. All are hostile. {0} is empty. */
struct jail_clues {
    struct strset of[JAIL_CLUES];
};

struct jail_connection {
    struct endpoint target;
    uint64_t sent, received;
    char *error; /* NULL unless it failed */
    bool is_open;
};

struct jail_connections {
    struct jail_connection *items;
    size_t count;
};

/* Where the plan's paths led before the first command, so that a link that it makes cannot steer the next. */
struct jail_resolved_paths {
    struct strset given;
    struct strv real;
};

struct jail_result {
    enum jail_end end;
    int status; /* the exit code, or 128 plus the signal */
    int signal; /* in the foreground: the signal that killed it, if its caller sent or typed that one; or 0 */
    int64_t milliseconds;
    uint64_t names_made;
    int unlogged;         /* the errno with which the write log failed, so that a write was refused; or 0 */
    struct buffer output; /* the last JAIL_KEPT_OUTPUT bytes */
    struct jail_events denials;
    struct jail_events uses; /* see jail_plan.watched; also each granted name that was looked up */
    struct jail_trace trace;
    struct jail_clues clues;
    struct jail_connections connections;
    struct strv layers; /* the walls that held: "landlock-6", "seccomp", "user", "mount", "proc"... */
    struct jail_resolved_paths resolved;
};

#define auto_jail_result AUTO(jail_result_free)

void jail_result_free(struct jail_result *result);
/* Adds the granted names that the command looked up. */
void jail_result_names(const struct jail_result *result, struct strv *names);
/*
 * Adds "resolved": [NAME], and "connections": [{"host", "port", "sent", "received"}] with any "error". On a
 * shared network, "reached": [ADDRESS:PORT], if there are any.
 */
void jail_result_describe_network(const struct jail_result *result, json_t *object);

/* False if the list has the event, or had overflowed before. */
bool jail_events_add(struct jail_events *events, enum jail_action action, const char *target);
bool jail_events_has(const struct jail_events *events, const struct jail_event *event);
/* The events after it move up. A list that has overflowed stays as it is. */
void jail_events_remove(struct jail_events *events, enum jail_action action, const char *target);
void jail_events_free(struct jail_events *events);
/* [{"access", "target"}] */
json_t *jail_events_to_json(const struct jail_events *events);

void jail_trace_add(struct jail_trace *trace, const char *path, bool opened);
void jail_trace_free(struct jail_trace *trace);

void jail_clues_add(struct jail_clues *clues, enum jail_clue kind, const char *text);
void jail_clues_free(struct jail_clues *clues);

const char *jail_action_name(enum jail_action action);
const char *jail_end_name(enum jail_end end);
