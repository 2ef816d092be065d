/* Takes the paths of policy/sensitive.h out of a plan's wide rules. */
#pragma once

#include "jail/plan.h"
#include "policy/sensitive.h"

/* Which rows. */
enum carve_set {
    CARVE_SECRETS,  /* of a package's scope that is only read */
    CARVE_ALL,      /* of one that is written */
    CARVE_WITHHELD, /* of the project's profile: SENSITIVE_WITHHELD, and sensitive_parts */
    CARVE_FILTERED,
};

struct carver {
    struct jail_plan *plan;
    const char *project, *home;
    /* A link in a directory of code may lead to one of the project's own programs, which stays writable. */
    bool opens_project;
    struct strv readable, writable; /* what is at or below these is granted, and so is not carved out */
    struct error *err;
    bool failed; /* a carve-out is incomplete, and `err` says why */
};

void carver_free(struct carver *carver);

/* This path alone. */
void carve_out_path(struct carver *carver, enum sensitivity kind, const char *path);
/* Dotfiles and hooks are often links, so this adds the targets of the path and of links in it. */
void carve_out(struct carver *carver, enum sensitivity kind, const char *dir, const char *name);
/* The rows that start with `prefix`, as if that stood for `dir`. */
void carve_out_rows(struct carver *carver, enum carve_set set, const char *prefix, const char *dir);
/* The places that this process's variables name, or have moved rows to. */
void carve_out_relocated(struct carver *carver, enum carve_set set);

/* Whether the plan so far lets a canonical path be read, and be written. Its rules' links are not followed.
 */
bool carve_leaves_readable(const struct jail_plan *plan, const char *path);
bool carve_leaves_writable(const struct jail_plan *plan, const char *path);
