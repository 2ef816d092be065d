/* The settings files of git and the package managers, and what a project's script may read of each. */
#pragma once

#include "managers/project.h"
#include "os/user_dirs.h"

struct settings_file {
    char *path; /* a regular file, with links resolved */
    char *text; /* what may be shown: the file's own text, unless `withholds` */
    /* It holds a credential, or cannot be read for certain. */
    bool withholds;
    char *git_base; /* of one of git's, the directory from which its includes start; else NULL */
    bool editable;  /* the repository's own config or config.worktree: see git_merge.h */
    /*
     * It lies outside the project, and only a link or an include in the project leads to it. A script may
     * have made that, so if the file is hidden for another reason, it must stay hidden.
     */
    bool foreign;
};

/* {0} is empty. */
struct settings_files {
    struct settings_file *items;
    size_t count;
    struct strv
        hidden; /* the credential stores and private keys that they name: each exists, and has no link */
};

#define auto_settings_files AUTO(settings_files_free)

struct settings_search {
    const struct project *project; /* its manager may be NULL */
    const char *cwd;
    const struct strv *dirs; /* workspaces and nested projects; absolute, or from the root */
    const struct user_dirs *user_dirs;
    const struct strv *env; /* the script's, for the variables that move these files */
};

/* Lists each file that exists, once. Refuses only if there are too many to read, as none may be left out. */
bool settings_files_find(const struct settings_search *search, struct settings_files *files,
                         struct error *err);
/* The file that a path leads to; NULL if there is none, or no path. */
const struct settings_file *settings_files_at(const struct settings_files *files, const char *path);
void settings_files_free(struct settings_files *files);
