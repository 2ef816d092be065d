#include "base/strset.h"

#include "base/mem.h"

#include <search.h>
#include <string.h>

struct member {
    const char *text;
    size_t index;
};

static int compare(const void *a, const void *b)
{
    const struct member *left = a, *right = b;
    return strcmp(left->text, right->text);
}

size_t strset_find(const struct strset *set, const char *text)
{
    struct member *const *found = tfind(&(struct member){text, 0}, &set->tree, compare);
    return found ? (*found)->index : STRSET_ABSENT;
}

bool strset_has(const struct strset *set, const char *text)
{
    return strset_find(set, text) != STRSET_ABSENT;
}

bool strset_add(struct strset *set, const char *text)
{
    if (strset_has(set, text))
        return false;
    const size_t index = set->list.count;
    strv_add(&set->list, text);
    struct member *member = mem_alloc(1, sizeof *member);
    *member = (struct member){set->list.items[index], index};
    mem_check(tsearch(member, &set->tree, compare));
    return true;
}

void strset_free(struct strset *set)
{
    while (set->tree) {
        struct member *const *root = set->tree;
        auto_free struct member *member = *root;
        tdelete(member, &set->tree, compare);
    }
    strv_free(&set->list);
}
