/* Whether this machine reaches any host outside it. */
#pragma once

#include "jail/result.h"

/*
 * Connects to $STOCKADE_PROBE_HOST, or else to the registry that npm's settings name, as the relay would:
 * only a public address counts. It sends nothing.
 */
bool connectivity_probe(const struct strv *settings);
/* Whether that fails at once, or the settings say `offline`. It hardly waits. */
bool connectivity_is_offline(const struct strv *settings);
/* Whether a run shows it: some host sent it data, or for a run that `failed`, turned it away. */
bool connectivity_shown_by(const struct jail_result *result, bool failed);
