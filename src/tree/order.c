#include "tree/order.h"

#include "base/mem.h"

/* One for each package, at the same index. */
struct node {
    struct node **waiters;
    size_t waiter_count, waiting_for;

    /*
     * For Tarjan's search for cycles. Its stacks are kept here, so a deep tree cannot overflow the C stack.
     */
    size_t visit, low, edge;
    struct node *caller, *below;
    struct node *last; /* of its cycle; NULL until the cycle is closed */
};

struct order {
    const struct tree *tree;
    struct node *nodes;
    struct node **ready;
    size_t ready_count, taken;
    struct node *open; /* the top of the stack of nodes whose cycle is not closed */
    size_t visits;
};

static struct tree_package *package_of(const struct order *order, const struct node *node)
{
    return &order->tree->packages[node - order->nodes];
}

static struct node *node_of(const struct order *order, const struct tree_package *package)
{
    return package ? &order->nodes[package - order->tree->packages] : NULL;
}

static void wait_for(struct node *node, struct node *earlier)
{
    *MEM_APPEND(earlier->waiters, earlier->waiter_count) = node;
    node->waiting_for++;
}

/* Chains the cycle's members, deepest first. The first waits for all that any of them needs from outside. */
static void close_cycle(struct order *order, struct node *last)
{
    struct node *const first = order->open;
    struct node *const end = last->below;
    for (struct node *member = first; member != end; member = member->below)
        member->last = last;
    for (struct node *member = first; member != end; member = member->below) {
        const struct tree_package *package = package_of(order, member);
        for (size_t i = 0; i < package->edge_count; i++) {
            const struct node *needed = node_of(order, package->edges[i].to);
            if (needed && needed->last != last)
                wait_for(first, needed->last);
        }
        if (member != last)
            wait_for(member->below, member);
    }
    order->open = end;
    if (!first->waiting_for)
        order->ready[order->ready_count++] = first;
}

static struct node *enter(struct order *order, struct node *node, struct node *caller)
{
    node->visit = node->low = ++order->visits;
    node->caller = caller;
    node->below = order->open;
    order->open = node;
    return node;
}

static void find_cycles(struct order *order, struct node *start)
{
    struct node *node = enter(order, start, NULL);
    while (node) {
        const struct tree_package *package = package_of(order, node);
        if (node->edge < package->edge_count) {
            struct node *needed = node_of(order, package->edges[node->edge++].to);
            if (needed && !needed->visit)
                node = enter(order, needed, node);
            else if (needed && !needed->last && needed->visit < node->low)
                node->low = needed->visit;
            continue;
        }
        if (node->low == node->visit)
            close_cycle(order, node);
        if (node->caller && node->low < node->caller->low)
            node->caller->low = node->low;
        node = node->caller;
    }
}

struct order *order_new(const struct tree *tree)
{
    struct order *order = mem_alloc(1, sizeof *order);
    order->tree = tree;
    order->nodes = mem_alloc(tree->count, sizeof(struct node));
    order->ready = mem_alloc(tree->count, sizeof(struct node *));
    for (size_t i = 0; i < tree->count; i++)
        if (!order->nodes[i].visit)
            find_cycles(order, &order->nodes[i]);
    return order;
}

void order_free(struct order **order)
{
    if (!*order)
        return;
    for (size_t i = 0; i < (*order)->tree->count; i++)
        free((*order)->nodes[i].waiters);
    free((*order)->nodes);
    free((*order)->ready);
    free(TAKE(*order));
}

struct tree_package *order_next(struct order *order)
{
    return order->taken < order->ready_count ? package_of(order, order->ready[order->taken++]) : NULL;
}

void order_done(struct order *order, const struct tree_package *package)
{
    const struct node *node = &order->nodes[package - order->tree->packages];
    for (size_t i = 0; i < node->waiter_count; i++)
        if (--node->waiters[i]->waiting_for == 0)
            order->ready[order->ready_count++] = node->waiters[i];
}
