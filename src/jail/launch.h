/*
 * What a new supervisor is sent on its control channel: a message with the descriptors and a length, and then
 * that many bytes with all the rest.
 */
#pragma once

#include "base/wire.h"
#include "jail/jail.h"

/* In the order of the message. The locks follow them. */
enum launch_descriptor {
    LAUNCH_STDIN,
    LAUNCH_STDOUT,
    LAUNCH_STDERR,
    LAUNCH_EVENTS, /* a channel, for jail/supervisor_event.h */
    /* Linux's. On macOS, standard input stands in for each. */
    LAUNCH_LIFELINE,  /* a channel that the broker holds for as long as it lives */
    LAUNCH_TERMINALS, /* in the foreground, a channel for terminals.h. Else standard input stands in */
    LAUNCH_WRITE_LOG, /* each of its parts. If the plan has no logged path, standard input stands in */
    LAUNCH_LOCKS = LAUNCH_WRITE_LOG + WRITE_LOG_PARTS,
};

/* {0} is empty. The fields are those of struct jail_command. */
struct launch {
    struct jail_plan plan; /* resolved, and with the base profile */
    struct strv argv, env;
    char *cwd, *scratch, *cgroup;
    uint64_t id, descriptors;
    int landlock_abi;
    bool in_namespaces; /* the full tier */
    bool in_foreground;
    bool hides_denials; /* all but the proxy's: the ability is withheld */
    uint64_t blocked;   /* see struct backend_streams */
    int fds[LAUNCH_LOCKS + JAIL_MOST_LOCKS];
    size_t fd_count;
};

#define auto_launch AUTO(launch_free)

/* It closes no descriptor. */
void launch_free(struct launch *launch);
/* All but the descriptors. */
void launch_write(struct buffer *out, const struct launch *launch);
bool launch_read(struct wire wire, struct launch *launch);

bool launch_send(int control, const struct launch *launch, struct error *err);
bool launch_receive(int control, struct launch *launch, struct error *err);
/* A logger for the plan. Its descriptor is -1 if nothing is logged. */
struct write_logger launch_logger(const struct launch *launch, enum write_log_part part);
/* Closes all from 3 up, but for the locks and these, of which any may be -1. */
void launch_keep_locks_and(const struct launch *launch, const int *others, size_t count);
