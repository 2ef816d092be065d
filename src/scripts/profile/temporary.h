/*
 * A project's own TMPDIR, in the user's. Programs keep compiled code there that they later run, so jailed and
 * unjailed ones must not share it. It lasts from one run to the next, as those caches expect.
 */
#pragma once

#include "base/auto.h"
#include "base/error.h"

/* Start from {0}. */
struct profile_temporary {
    char *path;
    int fd; /* its shared lock says that it is in use */
};

bool profile_temporary_open(struct profile_temporary *temporary, const char *parent, const char *project,
                            struct error *err);
/* Removes the directory if it is empty and nobody else has it. */
void profile_temporary_close(struct profile_temporary *temporary);
