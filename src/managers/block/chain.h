/* How a package comes to be in a tree. */
#pragma once

#include "tree/tree.h"

/* The shortest way from one of the project's own dependencies. */
struct block_chain {
    char *workspace;   /* the location of the one that depends on it; "" for the root */
    char *dependency;  /* the name under which it does */
    char *location;    /* of that dependency */
    struct strv steps; /* NAME@VERSION, from that dependency to the package */
};

/* {0} is empty. */
struct block_chains {
    struct block_chain *items;
    size_t count;
};

/* Adds one for each dependency of the project's that leads to the package, unless the list has one for it.
 * `last` is NULL, or one more step: what lies inside the package. */
void block_chains_add(struct block_chains *chains, const struct tree *tree,
                      const struct tree_package *package, const char *last);
void block_chains_free(struct block_chains *chains);
