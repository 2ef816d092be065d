/*
 * Whether a cell's scripts ran a compiler or a build tool. A jail that traces sees the program being read. In
 * any other, a wrapper in PATH leaves a mark, so a tool that is started by its full path goes unseen.
 */
#pragma once

#include "call/call.h"
#include "measure/testbed.h"

/* {0} is empty. */
struct compilers {
    struct strv programs; /* those that the jail watches */
    char *marks;          /* or else the directory that the wrappers write in */
};

#define auto_compilers AUTO(compilers_free)

/* Prepares the call. With `stop`, a compile is cut short: its cell has failed already. */
bool compilers_watch(struct compilers *compilers, const struct testbed *testbed, bool stop, struct call *call,
                     struct error *err);
bool compilers_ran(const struct compilers *compilers, const struct jail_result *result);
void compilers_free(struct compilers *compilers);
