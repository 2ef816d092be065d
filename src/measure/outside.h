/* Whether this machine reaches any host outside it. */
#pragma once

#include "jail/result.h"

/*
 * Connects to $STOCKADE_PROBE_HOST, or else to the registry that npm's settings name, as the relay would:
 * only a public address counts. It sends nothing.
 */
bool outside_answers(const struct strv *settings);
/* Whether that fails at once, or the settings say `offline`. It hardly waits. */
bool outside_is_ruled_out(const struct strv *settings);
/* Whether a run shows it: some host sent it data, or for a run that `failed`, turned it away. */
bool outside_was_reached(const struct jail_result *result, bool failed);
