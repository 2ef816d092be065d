#include "review/side.h"

#include "base/str.h"
#include "managers/tree_read.h"

#include <string.h>

bool side_find(struct side *side, const char *dir, struct error *err)
{
    side->project.untrusted = true;
    return project_find(dir, NULL, &side->project, err);
}

bool side_read_tree(struct side *side, struct error *err)
{
    if (tree_read(&side->project, &(struct tree_options){.mode = TREE_LOCKED}, &side->tree, err) &&
        approval_lists_read(&side->project, &side->tree, &side->approvals, err))
        return true;
    tree_free(&side->tree);
    side->tree = (struct tree){0};
    return false;
}

/* LavaMoat names a package by the way to it, "a>b#1.0.0", which only npm's lockfile tells. */
static bool may_approve_by_way(const struct approvals *list, const struct tree_package *package)
{
    auto_free char *plain = str_format(">%s", package->alias);
    auto_free char *pinned = str_format("%s#%s", plain, package->identity.version ?: "unknown");
    for (size_t i = 0; package->promise == TREE_PROMISES_UNKNOWN && i < list->count; i++) {
        const struct approval_entry *entry = &list->entries[i];
        if (entry->verdict == VERDICT_APPROVED &&
            (str_ends(entry->key, plain) || str_ends(entry->key, pinned)))
            return true;
    }
    return false;
}

bool side_refuses(const struct side *side, const struct release *release)
{
    for (size_t i = 0; i < COUNT_OF(side->approvals.each); i++) {
        const struct approvals *list = &side->approvals.each[i];
        if (approvals_refuse(list, &side->tree, release->package) &&
            !may_approve_by_way(list, release->package))
            return true;
    }
    return false;
}

static bool is_same_list(const struct approvals *a, const struct approvals *b)
{
    bool same = a->count == b->count && a->matches == b->matches && a->dialect == b->dialect &&
                a->exclusive == b->exclusive && a->approval_wins == b->approval_wins &&
                str_equal(a->strict, b->strict);
    for (size_t i = 0; same && i < a->count; i++)
        same =
            str_equal(a->entries[i].key, b->entries[i].key) && a->entries[i].verdict == b->entries[i].verdict;
    return same;
}

bool side_has_same_approvals(const struct side *a, const struct side *b)
{
    for (size_t i = 0; i < COUNT_OF(a->approvals.each); i++)
        if (!is_same_list(&a->approvals.each[i], &b->approvals.each[i]))
            return false;
    return true;
}

void side_free(struct side *side)
{
    for (size_t i = 0; i < side->release_count; i++) {
        free(side->releases[i].place);
        free(side->releases[i].host);
        peek_free(&side->releases[i].peek);
    }
    free(side->releases);
    free(side->release_of);
    approval_lists_free(&side->approvals);
    policy_free(&side->policy);
    tree_free(&side->tree);
    project_free(&side->project);
}
