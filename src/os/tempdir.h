/* A private temporary directory that goes with its scope, or, after a crash, when the next of its kind is
 * made. */
#pragma once

#include "base/auto.h"
#include "base/error.h"

/* Start from {0}. */
struct tempdir {
    char *path;
    int fd; /* of the directory, and locked: that is how others know it to be in use */
};

#define auto_tempdir AUTO(tempdir_free)

/* Makes PARENT/PREFIXxxxxxx, and removes those of the user's with that prefix that nobody holds. */
bool tempdir_make(struct tempdir *dir, const char *parent, const char *prefix, struct error *err);
void tempdir_free(struct tempdir *dir);
