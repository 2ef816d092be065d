#include "managers/block/chain.h"

#include "base/mem.h"
#include "base/str.h"

/* For each dependency: how many steps lead from it to the target, itself included, or 0; and the next one. */
struct way {
    size_t length;
    const struct tree_package *next;
};

/* Whether any package was reached from those at this length. */
static bool extend(const struct tree *tree, struct way *ways, size_t length)
{
    bool extended = false;
    tree_foreach (from, tree) {
        struct way *way = &ways[from - tree->packages];
        for (size_t i = 0; !way->length && tree_is_dependency(from) && i < from->edge_count; i++) {
            const struct tree_package *to = from->edges[i].to;
            if (to && ways[to - tree->packages].length == length)
                *way = (struct way){length + 1, to};
        }
        extended |= way->length > length;
    }
    return extended;
}

static bool has_chain(const struct block_chains *chains, const char *workspace, const char *dependency)
{
    for (size_t i = 0; i < chains->count; i++)
        if (str_equal(chains->items[i].workspace, workspace) &&
            str_equal(chains->items[i].dependency, dependency))
            return true;
    return false;
}

void block_chains_add(struct block_chains *chains, const struct tree *tree,
                      const struct tree_package *package, const char *last)
{
    auto_free struct way *ways = mem_alloc(tree->count, sizeof *ways);
    ways[package - tree->packages].length = 1;
    for (size_t length = 1; extend(tree, ways, length);)
        length++;
    tree_foreach (own, tree) {
        for (size_t i = 0; !tree_is_dependency(own) && i < own->edge_count; i++) {
            const struct tree_edge *edge = &own->edges[i];
            if (!edge->to || !ways[edge->to - tree->packages].length ||
                has_chain(chains, own->location, edge->name))
                continue;
            struct block_chain *chain = MEM_APPEND(chains->items, chains->count);
            *chain = (struct block_chain){str_copy(own->location), str_copy(edge->name),
                                          .location = str_copy(edge->to->location)};
            for (const struct tree_package *at = edge->to; at; at = ways[at - tree->packages].next)
                strv_take(&chain->steps, identity_label(&at->identity));
            if (last)
                strv_add(&chain->steps, last);
        }
    }
}

void block_chains_free(struct block_chains *chains)
{
    for (size_t i = 0; i < chains->count; i++) {
        free(chains->items[i].workspace);
        free(chains->items[i].dependency);
        free(chains->items[i].location);
        strv_free(&chains->items[i].steps);
    }
    free(chains->items);
    *chains = (struct block_chains){0};
}
