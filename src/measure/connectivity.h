/* Whether this machine reaches any host outside it. */
#pragma once

#include "jail/result.h"

/*
 * Connects to $STOCKADE_PROBE_HOST, or else to the registry that npm's settings name, as the relay would:
 * only a public address counts. It sends nothing.
 */
bool connectivity_probe(const struct strv *settings);
/* Whether that probe succeeds, and then one of these hosts takes a connection for HTTPS. */
bool connectivity_reaches_any(const struct strv *settings, const struct strv *hosts);
/* A probe that hardly waits: true if the connection fails at once, or npm's settings say `offline`. */
bool connectivity_is_offline(const struct strv *settings);
/*
 * Whether a run proves that the machine is online: a host sent it data, or refused its connection if it
 * `failed`.
 */
bool connectivity_shown_by(const struct jail_result *result, bool failed);
