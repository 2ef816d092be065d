/* A permit as rules on absolute paths, for one package. The caller turns them into a jail's plan and a stage.
 */
#pragma once

#include "policy/anchor.h"
#include "policy/permit.h"

enum reach_access {
    REACH_HIDE,       /* neither read nor write. The path may end in '*': see policy/sensitive.h */
    REACH_KEEP,       /* no write; the same holds for '*' */
    REACH_READ,       /* and execute */
    REACH_IN_PLACE,   /* write, with no rollback: a whole scope */
    REACH_STAGED,     /* write, through the stage */
    REACH_HOME_CACHE, /* write, in the private HOME; the path is the one in the real home */
    REACH_SEAL,       /* nothing, whatever any other rule says */
};

struct reach_rule {
    char *path; /* it need not exist */
    enum reach_access access;
    bool directory; /* it is known to be one */
};

/* {0} is empty. The longest rule at or above a path decides, and of two for the same path the later one. */
struct reach {
    struct reach_rule *rules;
    size_t count;
    struct strv notices; /* clauses that say which granted paths were left out, and why */
};

#define auto_reach AUTO(reach_free)

/*
 * `workspaces` lists the absolute directories of the project's workspaces, and may be NULL. Add the base
 * profile after these rules: it has no part in them.
 */
void reach_find(const struct permit *permit, const struct anchors *anchors, const struct strv *workspaces,
                struct reach *reach);
void reach_free(struct reach *reach);
