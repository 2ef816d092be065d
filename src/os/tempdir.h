/*
 * A private temporary directory that is removed at the end of its scope. After a crash, the next tempdir_make
 * with the same prefix removes it.
 */
#pragma once

#include "base/auto.h"
#include "base/error.h"

/* Start from {0}. */
struct tempdir {
    char *path;
    int fd; /* of the directory; its lock tells other processes that the directory is in use */
};

#define auto_tempdir AUTO(tempdir_free)

/* Makes PARENT/PREFIXxxxxxx, and removes the user's unlocked directories with that prefix. */
bool tempdir_make(struct tempdir *dir, const char *parent, const char *prefix, struct error *err);
void tempdir_free(struct tempdir *dir);
