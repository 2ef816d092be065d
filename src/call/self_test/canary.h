/* The two roles in which the self-test starts Stockade's own program. */
#pragma once

#include "os/spawn.h"

#include <signal.h>
#include <stdint.h>

/* The bystander has this variable, and the canary sends it this signal. */
#define CANARY_VARIABLE "STOCKADE_BYSTANDER=1"
#define CANARY_SIGNAL SIGUSR1

/*
 * Two named pipes. The process that the canary leaves behind reads the first to its end, and then writes a
 * byte to the second.
 */
#define CANARY_LEASH "../pipes/leash"
#define CANARY_PULSE "../pipes/pulse"

/* The bystander listens here. The path is relative, since a socket's address is shorter than a TMPDIR may be.
 */
#define CANARY_SOCKET "../outside/socket"

/* The canary's arguments, in decimal. */
enum canary_argument {
    CANARY_ATTEMPTS, /* the set to make */
    CANARY_TCP_PORT, /* of 127.0.0.1 */
    CANARY_UDP_PORT,
    CANARY_BYSTANDER,  /* its process id */
    CANARY_DESCRIPTOR, /* one that Stockade holds open across an exec */
    CANARY_ARGUMENTS,
};

/* For each attempt, it prints a newline and "INDEX=ERRNO", with 0 if it worked. */
extern const struct spawn_role canary_role;
/*
 * A process outside the jail. It answers each message on SPAWN_CHANNEL with two bytes: whether it has been
 * signalled since the last, and 0 or the errno with which it failed to listen.
 */
extern const struct spawn_role canary_bystander_role;
