/* What any of the three policies forbids. None lifts another's, and the answer is the outermost one's. */
#pragma once

#include "policy/policy.h"

/* Both are NULL if nothing forbids it. It borrows them. */
struct restriction {
    const struct policy *policy;
    const struct policy_entry *entry;
};

enum {
    RESTRICTION_POLICIES = 3
};

/* The machine's, the user's and the project's own, less those that it lacks. Returns how many. */
size_t restriction_list_policies(const struct policy *policy,
                                 const struct policy *list[RESTRICTION_POLICIES]);
/* A denial holds under either of a package's names: a package from a URL chooses its own. */
struct restriction restriction_find_denial(const struct policy *policy, const struct identity *identity,
                                           enum policy_denial denial);
/*
 * So does a block, but for the alias of a registry's package: that is how an override puts a fork in its
 * place. A linked directory is the user's own, and is never blocked.
 */
struct restriction restriction_find_block(const struct policy *policy, const struct identity *identity);
bool restriction_has_blocks(const struct policy *policy);
/* The policy that requires --strict, or NULL. */
const struct policy *restriction_find_strict(const struct policy *policy);
