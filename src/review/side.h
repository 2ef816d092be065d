/* A project before or after the change, as its lockfile has it. No manager is started in it. */
#pragma once

#include "managers/approvals/apply.h"
#include "managers/peek/peek.h"
#include "policy/policy.h"

/* One release under one name, however many copies of it the tree has. */
struct release {
    const struct tree_package *package; /* one of the copies */
    struct identity identity;           /* that one's, borrowed; `direct` if any copy is */
    const char *name;                   /* see identity_trusted_name */
    char *place;                        /* see review/place.h */
    char *host;                         /* the registry's, if the lockfile names it; else NULL */
    bool outside;                       /* a directory outside the repository, which no commit decides */

    /* Set by releases_match. */
    bool stays;             /* the other side has this version too */
    struct release *former; /* of the working tree's: the base's release that it follows, or NULL */
    bool same;              /* and that one has the same content */

    bool repatched; /* the same content has another patch, and one of the two may bear on its scripts */
    bool gained;    /* a gain has been told of it */
    bool wanted;    /* its scripts are to be looked up */
    struct peek peek;
};

/* Start from {0}, which is a side with nothing in it. */
struct side {
    struct project project;
    struct tree tree;
    struct policy policy; /* the project's own, and no other */
    struct approval_lists approvals;
    struct release *releases; /* by name, then by version */
    size_t release_count;
    struct release **release_of; /* for each package of the tree; NULL for the project's own */
};

#define auto_side AUTO(side_free)

bool side_find(struct side *side, const char *dir, struct error *err);
/* After side_find. On failure the tree is empty; err->code is ENOENT if there is no lockfile. */
bool side_read_tree(struct side *side, struct error *err);
/* Whether the project's lists of approved packages would keep a release unbuilt. */
bool side_refuses(const struct side *side, const struct release *release);
bool side_has_same_approvals(const struct side *a, const struct side *b);
void side_free(struct side *side);
