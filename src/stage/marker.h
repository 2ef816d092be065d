/*
 * Whether a package is built. A marker is a record under node_modules/.stockade, which no script can write,
 * and the record's random token in the package's directory, which disappears with that directory. A marker is
 * valid only while the two agree. `project` and `package` are absolute, with links resolved.
 */
#pragma once

#include "base/json.h"

/* In the project, and in a package's directory. */
#define METADATA_DIR "node_modules/.stockade"
#define MARKER_FILE ".stockade-built"

/* {"fingerprint": text, "note": any}, or NULL if the package has no valid marker. */
json_t *marker_read(const char *project, const char *package);
/* Marks a package as built, with no transaction. `note` may be NULL. */
bool marker_set(const char *project, const char *package, const char *fingerprint, const json_t *note,
                struct error *err);
/* Removes a package in one step, if it can be renamed. The next run removes what a crash leaves. */
bool marker_discard(const char *project, const char *package, struct error *err);

/* A build whose marker is valid, and that changed something. */
struct marker_build {
    char *area;        /* the directory that was staged, from the project's root */
    char *originals;   /* a tree of what was at `paths` before; an added path is absent there */
    struct strv paths; /* that the build changed, relative to `area`; sorted */
    json_t *note;
    struct timespec sealed; /* when its scripts had ended */
};

struct marker_builds {
    struct marker_build *items;
    size_t count;
};

#define auto_marker_builds AUTO(marker_builds_free)

bool marker_list_builds(const char *project, struct marker_builds *builds, struct error *err);
void marker_builds_free(struct marker_builds *builds);

/* Drops the records and kept originals of packages that are gone or replaced. Waits for no running call. */
bool marker_sweep(const char *project, struct error *err);
