/* A tree while a manager's reader fills it. Nothing outside tree.c and the readers needs this. */
#pragma once

#include "managers/formats/lockfile.h"
#include "managers/project.h"
#include "stage/marker.h"
#include "tree/tree.h"

struct reading_link {
    char *location, *target;
};

/* A reader finds the root and the workspaces in the tree already. */
struct reading {
    const struct project *project;
    struct tree *tree;
    bool on_disk; /* else from the lockfile alone */
    struct timespec fetch_began;
    int root;                    /* the project's directory */
    struct strv workspaces;      /* their locations */
    struct marker_builds builds; /* what scripts have changed since the manager unpacked it */
    struct reading_link *links;
    size_t link_count;
};

/* The package is valid until the next one is added. Its alias is set, if its place in a node_modules gives
 * one. */
struct tree_package *reading_add(struct reading *reading, const char *location, enum tree_role role);
void reading_add_link(struct reading *reading, const char *location, const char *target);
/* Whether it is the root or a workspace. */
bool reading_is_own(const struct reading *reading, const char *location);
/* A package's package.json as it was unpacked, whatever its scripts did to it. err->code is ENOENT if it has
 * none. */
json_t *reading_manifest(const struct reading *reading, const char *location, struct error *err);
/* Takes a package's scripts from its package.json, and keeps that if they need it. Set the kind of a git
 * source first. */
void reading_take_scripts(const struct reading *reading, struct tree_package *package, json_t *manifest);
/* Adds a directory of the user's, as its package.json describes it. A linked one need have none. */
bool reading_add_directory(struct reading *reading, const char *location, enum tree_role role,
                           struct error *err);

/* Sorts the packages, and leads each edge to where Node would find it. None can be added afterwards. */
void reading_connect(struct reading *reading);
/* What `require(name)` finds from a location, or NULL. Only after reading_connect. */
struct tree_package *reading_resolve(const struct reading *reading, const char *from, const char *name);
void reading_drop_scripts(struct tree_package *package);
/* Makes it a stray. Edges that lead to it are cut by reading_disown_planted. */
void reading_disown(struct tree_package *package);
/* Whether a build made its directory. */
bool reading_is_planted(const struct reading *reading, const struct tree_package *package);
/* Last of all: what a script left where a package would be is none. */
void reading_disown_planted(struct reading *reading);
/* ERROR_INPUT with the code ENOENT: there is no such file of the manager's, and so no tree. */
bool reading_missing(const struct reading *reading, const char *file, struct error *err);
/* Parses a file of the manager's, by its name from the root. If there is none, as reading_missing. */
json_t *reading_lockfile(const struct reading *reading, const char *name, lockfile_parser *parse,
                         struct error *err);
/* Checks the project's lockfile, if it is newer than the file that the manager writes last. */
bool reading_check_if_edited(const struct reading *reading, const char *last_written, struct error *err);
void reading_free(struct reading *reading);
