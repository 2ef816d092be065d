/*
 * What Stockade knows of a project's packages: which it has built, and which it saw unpacked. Nothing of this
 * is kept in a package. `project` and `package` are absolute, with links resolved.
 */
#pragma once

#include "stage/built/originals.h"

enum marker_state {
    MARKER_UNKNOWN,  /* its scripts may have run or not */
    MARKER_UNPACKED, /* as the manager unpacked it, with no script run */
    MARKER_EDITED,   /* it was, and something else has changed it since */
    MARKER_BUILT,
};

/* {0} is unknown. */
struct marker {
    enum marker_state state;
    char *fingerprint; /* of a build; NULL if that has to be repeated */
    json_t *note;
    struct strv areas; /* the directories that the build changed, absolute */
};

#define auto_marker AUTO(marker_free)

struct marker marker_read(const char *project, const char *package);
void marker_free(struct marker *marker);
/* Records that a package has been unpacked, and not built. `note` may be NULL. */
bool marker_set_unpacked(const char *project, const char *package, const json_t *note, struct error *err);
/* Drops a package's record, unless that cannot be read. */
bool marker_forget(const char *project, const char *package, struct error *err);
/* Whether all that a build replaced or removed is still kept, and has its place, so that the build can be
 * taken back. */
bool marker_has_originals(const char *project, const char *package, const struct user_dirs *user_dirs);

/* Adds the locations of the packages that are built. */
void marker_list_built(const char *project, struct strv *locations);

/* A build that stands, and that changed something. */
struct marker_build {
    struct originals originals;
    json_t *note;
};

struct marker_builds {
    struct marker_build *items;
    size_t count;
};

#define auto_marker_builds AUTO(marker_builds_free)

bool marker_list_builds(const char *project, struct marker_builds *builds, struct error *err);
void marker_builds_free(struct marker_builds *builds);

/*
 * Drops the records and originals of packages that are gone or replaced, and brings the others up to date.
 * Call it before a manager changes the tree, and after. It waits for no running call, and leaves alone a tree
 * that it may not write.
 */
bool marker_refresh(const char *project, const struct user_dirs *user_dirs, struct error *err);
