/*
 * The order in which packages are built: each after all that it depends on, directly or through packages
 * that have no scripts. The members of a cycle come one after the other.
 */
#pragma once

#include "tree/tree.h"

struct order;

#define auto_order AUTO(order_free)

/* Takes time and memory in proportion to the packages and edges. The tree must outlive it. */
struct order *order_new(const struct tree *tree) __attribute__((returns_nonnull));
void order_free(struct order **order);

/* The next package that waits for no other, or NULL until more are done. Each is given once. */
struct tree_package *order_next(struct order *order);
void order_done(struct order *order, const struct tree_package *package);
