/*
 * The paths of a grant. Each starts with an anchor: "$project/", "$git/", "$modules/", "$dep/NAME/",
 * "$home/" or "$workspace/". A path covers all that is below it. A path that ends in "/" is known to be a
 * directory; any other may be a file or a directory. No path has a "." or ".." component. In a policy, a path
 * may also be absolute: see policy/outside.h.
 */
#pragma once

#include "base/error.h"
#include "base/strv.h"
#include "os/user_dirs.h"

struct cache_variables;

enum anchor {
    ANCHOR_PROJECT,
    ANCHOR_GIT,
    ANCHOR_MODULES,
    ANCHOR_DEP,
    ANCHOR_HOME,
    ANCHOR_WORKSPACE, /* the root and each workspace, so it does not expand: see scripts/workspace_reads.h */
    ANCHOR_COUNT,
};

/* Where the anchors are for one package: absolute, with links resolved. The struct owns none of them. */
struct anchors {
    const char *project;
    const char *git;         /* NULL if there is no repository */
    const char *modules;     /* the node_modules that holds the package */
    const struct strv *deps; /* NAME=DIRECTORY for each of its own dependencies; may be NULL */
    const struct user_dirs *user_dirs;
    const struct cache_variables *moved; /* may be NULL */
    const struct strv *manager_files;    /* as in struct tree; may be NULL */
    bool of_profile;          /* they are for ".", whose grant may name a socket, and the manager's files */
    bool outside;             /* `project` is none of the user's, so "$project/" leads nowhere */
    const struct strv *peers; /* as `deps`, but only "$dep/NAME/" in a grant reaches them */
};

/* What follows the anchor ("NAME/..." for ANCHOR_DEP), or NULL if the path has none. */
const char *anchor_split(const char *path, enum anchor *anchor);
/* "$project/" and so on. */
const char *anchor_prefix(enum anchor anchor);
/* Whether a catalog's grant may hold this path; and whether a policy's may. */
bool anchor_check(const char *path, struct error *err);
bool anchor_check_in_policy(const char *path, struct error *err);
/* What a path to write must pass as well. */
bool anchor_check_writable(const char *path, struct error *err);
/* Whether `path` is `outer` or lies below it. */
bool anchor_covers(const char *outer, const char *path);
/* The enum scope that the path lies in. */
unsigned anchor_scope(const char *path);
/* The same for a bare "$project/", "$dep/", "$home/" or "/", which stands for that whole scope. For any other
 * path, 0.
 */
unsigned anchor_whole_scope(const char *path);

/*
 * The absolute path, with no trailing slash; links below the anchor are not followed. An absolute path is
 * only cleaned. NULL if the anchor is not there: no repository, no such dependency. The caller frees.
 */
char *anchor_expand(const struct anchors *anchors, const char *path);
/* Whether an absolute path is at or below Stockade's own files, which no grant may reach. */
bool anchor_is_reserved(const struct anchors *anchors, const char *absolute);
/* Whether it is a directory, or a link, on the way to one of them. */
bool anchor_holds_reserved(const struct anchors *anchors, const char *absolute);
/* Why a policy cannot hold a path as it is written, as a clause; or NULL. */
const char *anchor_why_malformed(const char *path);
/* Why no grant can open what is at an absolute path, as a clause; or NULL. */
const char *anchor_why_unreachable(const struct anchors *anchors, const char *absolute);
/* The reverse of anchor_expand, by the nearest anchor; NULL if the path is under none. The caller frees. */
char *anchor_from_absolute(const struct anchors *anchors, const char *absolute);
/*
 * The form in which a policy holds what a user typed: relative to the project, absolute, "~/..." or anchored.
 * It is anchored if it can be. Fails for a path that no grant may name. The caller frees.
 */
char *anchor_from_user(const struct anchors *anchors, const char *typed, struct error *err);
/* The same for a path to take out of a grant, whatever has become of it since. */
char *anchor_to_remove(const struct anchors *anchors, const char *typed, struct error *err);
/* Whether an anchored path is in a directory where the home's programs keep their caches. */
bool anchor_is_in_caches(const char *path);
