/* The project that a directory belongs to. Finding it reads package.json files and changes nothing. */
#pragma once

#include "base/json.h"
#include "os/user_dirs.h"

struct manager;

/* Paths are absolute, with links resolved. Start from {0}. */
struct project {
    char *root;
    char *start;            /* the directory that the search began in: a script's INIT_CWD */
    char *member;           /* the workspace member that holds `start`, or NULL */
    char *git;              /* the git directory with the hooks and config, or NULL outside a repository */
    char *git_worktree;     /* a linked worktree's own git directory; else the same text as `git` */
    char *git_top;          /* the directory that holds `.git`: the root, one above it, or NULL */
    json_t *manifest;       /* the root's package.json */
    struct strv workspaces; /* the workspace patterns: see workspaces.h */
    const struct manager *manager;
    struct strv specs;    /* the packages that the user wants added */
    struct strv flags;    /* the user's, for the manager's command line */
    const char *command;  /* the name of the manager's command, if the user has given one; else NULL */
    bool typed;           /* the user has typed the manager's own command line: see project_find_typed */
    json_t *looked_up;    /* what program.h and settings.h have found */
    struct strv warnings; /* lines for the caller to show */
    bool outside;         /* it is a manager's own directory: see project_open_outside */
    char *around;         /* if so, the root of the project that the user stands in, or NULL */
    char *deployed_from;  /* NULL; or the root of the project that this is a copy from, whose policy holds */
    /*
     * Set before project_find: the manager is never started in it, since its files can choose the program.
     * The manager's version is then the one in "packageManager", or the assumed one.
     */
    bool untrusted;
    bool locked;
    int lock;
};

#define auto_project AUTO(project_free)

/*
 * Looks upward from `dir` for a package.json, then for a root that lists it as a workspace. `manager` is a
 * name from --pm, or NULL to tell by the project's files. With no package.json, the error is ERROR_INPUT
 * and err->code is ENOENT.
 */
bool project_find(const char *dir, const char *manager, struct project *project, struct error *err);
/*
 * The same for a command that needs no manager, which stays NULL. If no package.json marks a project, the
 * root is the top of the repository, or else `dir`. That is never the home, or a directory of the system's.
 */
bool project_find_any(const char *dir, const struct user_dirs *user_dirs, struct project *project,
                      struct error *err);
/*
 * Opens exactly `dir`, which holds a manager's global packages or a tool that it has fetched. It has no
 * repository, workspaces, scripts or stockade.json, and needs no package.json. `manager` is a command's name.
 */
bool project_open_outside(const char *dir, const char *manager, struct project *project, struct error *err);
/*
 * The project that the manager would work in, whatever other managers' files say. It need not
 * have a package.json yet. With `alone`, it is no workspace of another; with `exact`, it is `dir` itself.
 */
struct project_search {
    const char *dir;
    const struct manager *manager;
    bool alone, exact;
};
bool project_find_typed(const struct project_search *search, struct project *project, struct error *err);
/* Takes the user's words for the manager, before anything asks for its settings. */
void project_set_flags(struct project *project, const struct strv *words);
/* Reads the root's package.json again, and forgets the manager's settings. */
bool project_reload(struct project *project, struct error *err);
void project_free(struct project *project);

/*
 * Allows one install or build at a time. Calls `waiting` (if not NULL) before it blocks, and does nothing if
 * this project already holds the lock. No file is made. Unlock before running the project's own scripts: they
 * may call Stockade.
 */
bool project_lock(struct project *project, void (*waiting)(const struct project *), struct error *err);
void project_unlock(struct project *project);
