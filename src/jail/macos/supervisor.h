/*
 * On macOS the kernel decides each call by itself. The supervisor is left with the command's traffic and the
 * log of its denials, so it is still the one process that parses what a script sends. Its own profile gives
 * it no file, process or signal, and no socket that it was not handed.
 */
#pragma once

#include "jail/launch.h"
#include "jail/macos/proxy_port.h"

/*
 * In a new child of the keeper. It reports on `keeper` whether it is confined, and closes that. It serves the
 * proxy until Stockade stops sending on the channel of events, and then reads `log` to its end.
 */
_Noreturn void supervisor_run(const struct launch *launch, const struct proxy_port *port, int log,
                              int keeper);
