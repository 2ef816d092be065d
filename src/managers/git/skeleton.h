/*
 * A stand-in for a repository, in which a manager can fetch its dependencies unconfined. It has no script,
 * no setting that does more than choose versions, and nothing that names a path outside itself.
 */
#pragma once

#include "managers/git/recipe.h"

/* A repository's package.json files. Start from {0}. */
struct git_layout {
    json_t *manifests;    /* by their directories' locations in the repository, "" for the top */
    struct strv archives; /* the locations of its tarballs */
    char *package;        /* the location of the package that is wanted */
    char *top;            /* that of its workspace root; or the same, if it is no workspace */
    struct strv members;  /* the workspaces of `top`, from there */
};

#define auto_git_layout AUTO(git_layout_free)

/* The package is at `path` in the repository `source`, or is the workspace there named `workspace` (or NULL).
 */
bool git_layout_read(struct git_layout *layout, const char *source, const char *path, const char *workspace,
                     struct error *err);
/* The package.json at a location below `top`, or NULL. */
json_t *git_layout_manifest(const struct git_layout *layout, const char *location);
void git_layout_free(struct git_layout *layout);

/* Makes `dir`. `pinned` is for the root's "packageManager", or NULL. */
bool git_skeleton_make(const struct git_layout *layout, const struct git_recipe *recipe, const char *source,
                       const char *dir, const char *pinned, struct error *err);
