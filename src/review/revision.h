/*
 * A project's manifests, lockfile, settings and policy as a git revision has them. They are read as blobs, so
 * no filter or hook runs. The copy holds only directories and plain files, whatever the revision's tree has.
 */
#pragma once

#include "managers/project.h"
#include "os/tempdir.h"

/* Start from {0}. */
struct revision {
    char *commit;       /* the hash */
    struct tempdir dir; /* stands for the top of the repository */
    char *root;         /* the project's place in it, which may not exist */
};

#define auto_revision AUTO(revision_free)

/* With `offline`, a partial clone fetches nothing. An unknown `name`, or no repository, is ERROR_INPUT. */
bool revision_export(struct revision *revision, const struct project *project, const char *name, bool offline,
                     struct error *err);
/* The copy of one more file, by its path from the top; NULL if the revision lacks it. The caller frees. */
char *revision_export_file(const struct revision *revision, const struct project *project, const char *path,
                           bool offline);
/* Whether git ignores a file of the working tree's. No commit then decides what it holds. */
bool revision_ignores(const char *top, const char *path);
void revision_free(struct revision *revision);
