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

/* Where a row holds. Each costs a jail a rule, so one system's own are left out on the other. */
enum sensitive_place {
    SENSITIVE_ANYWHERE,
    SENSITIVE_MACOS,
    SENSITIVE_MACOS_GUARDED, /* never looked into: macOS may ask the user whether to allow that */
};

struct sensitive_path {
    const char *path; /* anchored, with no trailing slash. A final '*' stands for any ending. */
    enum sensitivity kind;
    enum sensitive_use use;
    enum sensitive_place place;
};

/* Each row of a table that holds on this system. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is a name to declare */
#define sensitive_foreach(row, table)                                                                        \
    for (const struct sensitive_path *row = sensitive_from(table); row; row = sensitive_from(row + 1))
/* NOLINTEND(bugprone-macro-parentheses) */
/* This row or the next that holds on this system, or NULL. */
const struct sensitive_path *sensitive_from(const struct sensitive_path *row);

/* Ends with {0}. The "$project/" rows hold for a workspace's directory too. */
extern const struct sensitive_path sensitive_paths[];
/* The same for the parts of SENSITIVE_OPEN rows that the project's own scripts do not get. */
extern const struct sensitive_path sensitive_parts[];
/* Directories in SENSITIVE_CODE rows that they may write all the same. */
extern const struct sensitive_path sensitive_caches[];

/* A variable that names a sensitive path, or another place for the rows that start with `usual`. */
struct sensitive_variable {
    const char *name;
    const char *usual;
    enum sensitivity kind;
    enum sensitive_use use;
};

/* Ends with a row with no name. */
extern const struct sensitive_variable sensitive_variables[];

/* The first row of that kind that an anchored path is, lies below or holds on this system; or NULL. */
const struct sensitive_path *sensitive_find(const char *path, enum sensitivity kind);
/* Whether to read, or to write, an anchored path meets a row on any system, in any spelling. */
bool sensitive_anywhere(const char *path, bool write);
/* The same for a grant of that path. A whole scope opens none. */
bool sensitive_is_granted_by(const char *path, bool write);
/* The secret "$project/" row for an entry of that name, or NULL. */
const struct sensitive_path *sensitive_project_secret(const char *name);
/* Whether a variable's name looks like a credential's. */
bool sensitive_env(const char *name);
/* Whether a variable makes a program load code or look for it elsewhere: NODE_OPTIONS, LD_PRELOAD, PATH. */
bool sensitive_env_loads_code(const char *name);
