/*
 * The repositories that Yarn 3 or 4 cannot go on without. git_plugin.cjs makes a directory for each in the
 * one that YARN_PACKS_VARIABLE names, with `repository` and `wanted.json`. Stockade puts `package.tgz` in
 * their place; or `unprepared`, a directory that is to be installed as it is.
 */
#pragma once

#include "managers/project.h"
#include "os/user_dirs.h"
#include "tree/tree.h"

#define YARN_PACKS_VARIABLE "STOCKADE_PACKS"

/* Start from {0}. */
struct yarn_pack {
    char *dir; /* NULL if Yarn waits for none */
    json_t *wanted;
    /* These point into `wanted`. */
    const char *name;
    const char *path, *workspace; /* the package's directory in the repository; its name there, or NULL */
    json_t *settings;             /* a .yarnrc.yml that leads to the project's Yarn */
};

#define auto_yarn_pack AUTO(yarn_pack_free)

/* Takes the next one off the list. */
bool yarn_pack_next(const char *packs, struct yarn_pack *pack, struct error *err);
/* Fills an empty tree with the project's root, and the package as it will be once it is installed. */
bool yarn_pack_tree(const struct yarn_pack *pack, const struct project *project, struct tree *tree,
                    struct error *err);
/* Moves the repository to a new path, and copies Yarn's program to another. */
bool yarn_pack_take(const struct yarn_pack *pack, const char *repository, const char *program,
                    struct error *err);
bool yarn_pack_deliver(const struct yarn_pack *pack, int archive, struct error *err);
/* In place of those two. */
bool yarn_pack_deliver_unprepared(const struct yarn_pack *pack, struct error *err);
void yarn_pack_free(struct yarn_pack *pack);

/*
 * A package that could not be packed is in no tree and no lockfile, and yet the user may want to grant it
 * something. This notes it, outside the project; a NULL `pack` takes the note away.
 */
bool yarn_pack_note_failure(const struct yarn_pack *pack, const struct project *project,
                            const struct user_dirs *user_dirs, struct error *err);
/* If the note is for a package of that name, fills an empty tree as yarn_pack_tree does. */
bool yarn_pack_recall_failure(const char *name, const struct project *project,
                              const struct user_dirs *user_dirs, struct tree *tree);
