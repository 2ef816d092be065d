/* A tree while a manager's reader fills it. Only tree_read.c, the readers and peek/ need this. */
#pragma once

#include "managers/formats/lockfile.h"
#include "managers/project.h"
#include "stage/built/marker.h"
#include "tree/tree.h"

struct reading_link {
    char *location, *target;
};

/* The root and the workspaces are in the tree before the reader is called. */
struct reading {
    const struct project *project;
    struct tree *tree;
    bool on_disk; /* else from the lockfile alone */
    bool either;  /* the caller takes both, so a reader that looks beyond node_modules may change `on_disk` */
    struct timespec fetch_began;
    const struct strv *pristine; /* as in struct tree_options */
    int root;                    /* the project's directory */
    struct strv workspaces;      /* their locations */
    struct marker_builds builds; /* what scripts have changed since the manager unpacked the packages */
    struct reading_link *links;
    size_t link_count;
};

/* The pointer is valid until the next package is added. The alias is set if the location gives one. */
struct tree_package *reading_add(struct reading *reading, const char *location, enum tree_role role);
void reading_add_link(struct reading *reading, const char *location, const char *target);
/* The location that an absolute path leads to, or NULL if nothing is there. The caller frees. */
char *reading_link_target(const struct reading *reading, const char *path);
/* Whether the location is the root's or a workspace's. */
bool reading_is_project_dir(const struct reading *reading, const char *location);
/* A package's package.json as it was unpacked, whatever its scripts did to it. err->code is ENOENT if it has
 * none. */
json_t *reading_manifest(const struct reading *reading, const char *location, struct error *err);
/* Whether a package had a file when it was unpacked. */
bool reading_has_file(const struct reading *reading, const char *location, const char *name);
/* Whether a git dependency has scripts to run before it is installed. */
bool reading_needs_prepare(const struct reading *reading, const char *location, const json_t *manifest);
/*
 * Takes a package's scripts from its package.json, and keeps that file's content if the scripts need it. For
 * a git source, set the kind first.
 */
void reading_take_scripts(const struct reading *reading, struct tree_package *package, json_t *manifest);
/* Adds a directory of the user's, as its package.json describes it. A linked directory may lack that file. */
bool reading_add_directory(struct reading *reading, const char *location, enum tree_role role,
                           struct error *err);

/*
 * Sorts the packages, and unless the tree is `mapped` points each edge at what Node would find. No package
 * can be added afterwards.
 */
void reading_connect(struct reading *reading);
/* Sets an edge's target, which may be NULL. Only after reading_connect. */
void reading_point(const struct tree_package *from, struct tree_edge *edge, struct tree_package *to);
/* What `require(name)` finds from a location, or NULL. Only after reading_connect. */
struct tree_package *reading_resolve(const struct reading *reading, const char *from, const char *name);
void reading_drop_scripts(struct tree_package *package);
/* Makes the package a stray. reading_drop_planted cuts the edges that lead to it. */
void reading_make_stray(struct tree_package *package);
/* Whether a script, and not the manager, made the package's directory. */
bool reading_is_planted(const struct reading *reading, const struct tree_package *package);
/* The last step: a directory that a script left in a package's place does not count as a package. */
void reading_drop_planted(struct reading *reading);
/* Fails with ERROR_INPUT and the code ENOENT: the manager's file is missing, so there is no tree. */
bool reading_missing(const struct reading *reading, const char *file, struct error *err);
/* Parses a file of the manager's, by its name from the root. If there is none, as reading_missing. */
json_t *reading_lockfile(const struct reading *reading, const char *name, lockfile_parser *parse,
                         struct error *err);
/* Checks the project's lockfile, if it is newer than the file that the manager writes last. */
bool reading_check_if_edited(const struct reading *reading, const char *last_written, struct error *err);
void reading_free(struct reading *reading);
