/*
 * Stockade's side of a supervisor: it checks each event against the plan, and only then adds it to the result
 * or acts on it. Nothing that is signed as published comes from here: the command's status and the proof of
 * its death come from the back end, and its changes are read from the disk afterwards.
 */
#pragma once

#include "jail/connector.h"
#include "jail/host.h"
#include "jail/supervisor_event.h"

struct monitor {
    const struct jail_plan *plan;
    const struct jail_host *host;
    struct jail_result *result;
    struct connector connector;
    enum jail_end stop;   /* why the supervisor wants the command stopped; JAIL_EXITED if it does not */
    bool denials_changed; /* its owner clears this */
    bool finished;
    const char *fault; /* NULL, or what was wrong with an event. Every later event is then refused */
};

#define auto_monitor AUTO(monitor_free)

/* The arguments must outlive the monitor. */
void monitor_init(struct monitor *monitor, const struct jail_plan *plan, const struct jail_host *host,
                  struct jail_result *result);
void monitor_free(struct monitor *monitor);
/* False, with `fault` set, for an event that no sound supervisor would send. */
bool monitor_take(struct monitor *monitor, struct supervisor_event *event);
