/* What each manager does with a repository before it installs the result. docs/git-dependencies.md has why.
 */
#pragma once

#include "managers/formats/lockfile.h"
#include "managers/manager.h"

/* What packs the prepared repository. scripts/prepare.cjs knows these by git_packer_name. */
enum git_packer {
    /* These replace the files of the installed package. */
    GIT_PACK_AS_NPM,
    GIT_PACK_AS_PNPM,
    GIT_PACK_AS_YARN1,
    /* These make the archive that Yarn 4 asked for, and run the scripts of packing themselves. */
    GIT_PACK_WITH_NPM,
    GIT_PACK_WITH_YARN1,
    GIT_PACK_WITH_YARN4, /* it also installs, from a cache that is filled for it */
};

/* Events are separated by blanks. "+NAME" is `run NAME`, with its pre and post scripts. */
struct git_events {
    const char *first;  /* of the repository's root, before its dependencies' scripts */
    const char *member; /* of each of its workspaces */
    const char *root;
    bool gyp; /* a binding.gyp stands for an `install` script */
};

struct git_recipe {
    const struct manager *manager; /* the project's */
    const char *sign;              /* the recipe is for a repository with this file; NULL fits any */
    const struct manager *fetcher; /* fetches the repository's dependencies */
    const char *flags;             /* for that */
    const char *lockfile;          /* the repository's, for that */
    lockfile_parser *parse;
    const struct git_events *install;
    const char *then; /* the package's events after the install */
    enum git_packer packer;
};

/* For a manager that prepares a package where it is installed, the events; else NULL. */
const char *git_recipe_in_place(const struct manager *manager);
/* `manifest` is that of `dir`, the repository. NULL if the manager cannot pack such a repository. */
const struct git_recipe *git_recipe_find(const struct manager *manager, const char *dir,
                                         const json_t *manifest);
const char *git_packer_name(enum git_packer packer);
