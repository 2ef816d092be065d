/*
 * What has been built, and under which grant. An installed package has a marker (stage/marker.h). The
 * project, its workspaces and linked directories are the user's own, so nothing is put in them: their marker
 * is only a file under node_modules/.stockade, and is removed with node_modules.
 */
#pragma once

#include "tree/tree.h"

/* What a dependency's marker records about its build. */
struct built_note {
    size_t denials;
    bool adopted;       /* the package manager ran the scripts */
    bool links_checked; /* the stage checked the links that the scripts left; see managers/link_sweep.h */
    bool binds_abi;     /* the scripts left an addon that loads only in one Node */
    char *abi;          /* that Node's, or NULL */
};

struct built_marker {
    bool exists; /* else all the rest is zero */
    char *fingerprint;
    struct built_note note;
    bool has_scripts;           /* `scripts` were recorded */
    char *scripts[TREE_EVENTS]; /* the commands that ran */
};

#define auto_built_marker AUTO(built_marker_free)

struct built_marker built_marker_read(const struct tree *tree, const struct tree_package *package);
void built_marker_free(struct built_marker *marker);
/* The note as a marker holds it, with the package's scripts. For a marker that the stage writes. */
json_t *built_marker_note(const struct tree_package *package, const struct built_note *note);
/* `note` may be NULL. */
bool built_marker_set(const struct tree *tree, const struct tree_package *package, const char *fingerprint,
                      const struct built_note *note, struct error *err);
/* For a package that is not TREE_INSTALLED. */
bool built_marker_clear(const struct tree *tree, const struct tree_package *package, struct error *err);
