/* Starts a server of Stockade's own that has to parse what scripts send. Only measure/ uses it. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

#include <sys/types.h>

enum {
    JAIL_SERVER_LISTENERS = 2,
    JAIL_SERVER_MOST_OUTPUT = 4 << 20,
};

struct jail_server {
    const struct strv *argv;              /* argv[0] is a path */
    const struct strv *readable;          /* beside the system's programs and libraries */
    int output;                           /* a file, for both of its outputs */
    int listeners[JAIL_SERVER_LISTENERS]; /* its descriptors from 3 up */
};

/*
 * The server has no variables and no capability. It can accept connections, and can make no socket, process
 * or signal, and write no other file. It dies with this process, which has one thread. Returns its id, or -1.
 * One that cannot be confined says so in its output, and exits.
 */
pid_t jail_server_start(const struct jail_server *server, struct error *err);
/* For a back end, in the new process: its descriptors, session, directory and limits. Sets errno. */
bool jail_server_set_up(const struct jail_server *server);
