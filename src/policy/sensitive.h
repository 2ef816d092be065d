/* What a whole scope leaves out: the well-known secrets, and the paths that lead to unconfined code later. */
#pragma once

#include "policy/anchor.h"

enum sensitivity {
    SENSITIVE_SECRET, /* neither read nor write */
    SENSITIVE_CODE,   /* no write */
};

/* What the project's own scripts get of a row. */
enum sensitive_use {
    SENSITIVE_WITHHELD, /* no more than a package with a whole scope */
    SENSITIVE_FILTERED, /* a copy with no credentials, if it is a file of settings */
    SENSITIVE_OPEN,     /* all, less the rows of sensitive_parts */
};

struct sensitive_path {
    const char *path; /* anchored, with no trailing slash. A final '*' stands for any ending. */
    enum sensitivity kind;
    enum sensitive_use use;
};

/* Ends with {0}. The "$project/" rows hold for a workspace's directory too. */
extern const struct sensitive_path sensitive_paths[];
/* The same for the parts of SENSITIVE_OPEN rows that the project's own scripts do not get. */
extern const struct sensitive_path sensitive_parts[];
/* Directories in SENSITIVE_CODE rows that they may write all the same. Ends with NULL. */
extern const char *const sensitive_caches[];

/* A variable that names a sensitive path, or another place for the rows that start with `usual`. */
struct sensitive_variable {
    const char *name;
    const char *usual;
    enum sensitivity kind;
    enum sensitive_use use;
};

/* Ends with a row with no name. */
extern const struct sensitive_variable sensitive_variables[];

/* The first row of that kind that an anchored path is, lies below or holds; or NULL. */
const struct sensitive_path *sensitive_find(const char *path, enum sensitivity kind);
/* Whether a grant to read, or to write, that anchored path opens a sensitive one. A whole scope opens none.
 */
bool sensitive_is_granted_by(const char *path, bool write);
/* The secret "$project/" row for an entry of that name, or NULL. */
const struct sensitive_path *sensitive_project_secret(const char *name);
/* Whether a variable's name looks like a credential's. */
bool sensitive_env(const char *name);
/* Whether a variable makes a program load code or look for it elsewhere: NODE_OPTIONS, LD_PRELOAD, PATH. */
bool sensitive_env_loads_code(const char *name);
