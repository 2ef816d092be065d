/*
 * The broker changes files for the supervisor, where Landlock cannot express the grant: see rules.h. It has
 * its own copy of the rules, checks each request against that, and opens every path with no link on the way.
 * So a supervisor that a script has taken over gets no file that the script could not have asked for.
 *
 * It has no capability (but see rules.foreign), and is confined to the directories around the granted paths.
 */
#pragma once

#include "jail/launch.h"
#include "jail/linux/landlock.h"

/* Forks it, and returns the channel for request.h. It ends when that is closed. */
int broker_start(const struct launch *launch, struct rules *rules, struct landlock *landlock,
                 struct error *err);

/* What that process does once it is confined. It adds a rule for the private directory. */
void broker_serve(int channel, const struct launch *launch, struct rules *rules, struct landlock *landlock);
