/*
 * The keeper is the command's parent: a subreaper, and process 1 in the full tier. It kills the whole tree
 * when the command ends or Stockade closes the control channel, and then reports the command's status there.
 * It holds the call's locks until then, and reads nothing of a script's. In the foreground its child is the
 * leader (leader.h), to which it passes Stockade's signals.
 *
 * The supervisor can read a process's memory only if that process's Landlock domain lies inside its own, and
 * a process in any domain can mount nothing. So in the full tier the keeper makes its namespaces before the
 * supervisor is confined, and the command joins them afterwards.
 */
#pragma once

#include "jail/linux/confine.h"
#include "jail/linux/namespaces.h"

/* Start it as {.channel = -1}. */
struct keeper {
    pid_t pid;
    int channel; /* to the supervisor, until the command has started */
    struct namespaces namespaces;
};

/* The full tier's steps, before the supervisor is confined. The first needs no plan. */
bool keeper_start_in_namespaces(struct keeper *keeper, struct error *err);
bool keeper_send_mounts(const struct keeper *keeper, const struct launch *launch, const struct rules *rules,
                        struct error *err);
bool keeper_await_namespaces(struct keeper *keeper, struct error *err);

/* After it is confined. Returns a channel for the command's CONTROL_READY, which brings its listener. */
int keeper_start_command(const struct keeper *keeper, const struct confinement *confinement,
                         struct error *err);
