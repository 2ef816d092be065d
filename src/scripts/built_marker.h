/*
 * What has been built, and under which grant. An installed package has a marker (stage/built/marker.h). The
 * project, its workspaces and linked directories are the user's own, and no manager replaces them: their
 * marker is a plain file under node_modules/.stockade, and is removed with node_modules.
 */
#pragma once

#include "policy/expected.h"
#include "stage/built/marker.h"
#include "tree/tree.h"

/* What a dependency's marker records about its build. */
struct built_note {
    size_t denials;
    struct expected expected; /* the items that covered those denials, if all were seen and expected */
    bool adopted; /* only in a record that began in version 1: the scripts were taken to have run elsewhere */
    bool links_checked; /* the stage checked the links that the scripts left; see managers/link_sweep.h */
    bool binds_abi;     /* the scripts left an addon that loads only in one Node */
    char *abi;          /* that Node's, or NULL */
};

/* How a package's scripts are run. */
struct built_attempt {
    struct hash grant;       /* the digest of its permit */
    struct hash fingerprint; /* of that and the commands */
};

struct built_marker {
    enum marker_state state;
    char *checksum;              /* of the package that was built, or NULL */
    struct built_attempt failed; /* of one that is only unpacked; empty if its scripts have not failed */
    struct strv areas;           /* as in struct marker */
    char *fingerprint;
    struct built_note note;
    bool has_scripts;           /* `scripts` were recorded */
    char *scripts[TREE_EVENTS]; /* the commands that ran */
};

#define auto_built_marker AUTO(built_marker_free)

struct built_marker built_marker_read(const struct tree *tree, const struct tree_package *package);
void built_marker_free(struct built_marker *marker);
/* Whether the build would pass --strict, with that expected of it now. */
bool built_marker_passes_strict(const struct built_marker *marker, const struct expected *expected);
/* The note as a marker holds it, with the package's scripts. For a marker that the stage writes. */
json_t *built_marker_note(const struct tree_package *package, const struct built_note *note);
/* `failed` may be NULL. */
bool built_marker_set_unpacked(const struct tree *tree, const struct tree_package *package,
                               const struct built_attempt *failed, struct error *err);
/* For a package that is not TREE_INSTALLED. `note` may be NULL. */
bool built_marker_set(const struct tree *tree, const struct tree_package *package, const char *fingerprint,
                      const struct built_note *note, struct error *err);
/* Keeps the markers out of git under Plug'n'Play, where a project need not ignore node_modules. */
void built_marker_untrack(const struct tree *tree);
