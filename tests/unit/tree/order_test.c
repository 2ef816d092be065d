#include "base/mem.h"
#include "support/unit.h"
#include "tree/order.h"

static struct tree tree_of(size_t count)
{
    return (struct tree){.packages = mem_alloc(count, sizeof(struct tree_package)), .count = count};
}

static void depend(struct tree *tree, size_t from, size_t to)
{
    struct tree_package *package = &tree->packages[from];
    MEM_APPEND(package->edges, package->edge_count)->to = &tree->packages[to];
}

static ptrdiff_t next(struct order *order, const struct tree *tree)
{
    const struct tree_package *package = order_next(order);
    return package ? package - tree->packages : -1;
}

UNIT_TEST(packages_that_need_nothing_are_ready_together)
{
    auto_tree struct tree tree = tree_of(3);
    depend(&tree, 0, 1);
    depend(&tree, 0, 2);
    auto_order struct order *order = order_new(&tree);
    assert_int_equal(next(order, &tree), 1);
    assert_int_equal(next(order, &tree), 2);
    order_done(order, &tree.packages[1]);
    assert_int_equal(next(order, &tree), -1);
    order_done(order, &tree.packages[2]);
    assert_int_equal(next(order, &tree), 0);
}

UNIT_TEST(a_chain_of_any_depth_is_ordered)
{
    auto_tree struct tree tree = tree_of(200000);
    for (size_t i = 1; i < tree.count; i++)
        depend(&tree, i - 1, i);
    auto_order struct order *order = order_new(&tree);
    for (size_t i = tree.count; i-- > 0;) {
        assert_int_equal(next(order, &tree), i);
        order_done(order, &tree.packages[i]);
    }
}

enum {
    SIZE = 12
};

static void make_random(struct tree *tree, unsigned seed, bool reaches[SIZE][SIZE])
{
    for (unsigned edges = seed % (2 * SIZE); edges; edges--) {
        const int from = rand_r(&seed) % SIZE, to = rand_r(&seed) % SIZE;
        depend(tree, (size_t)from, (size_t)to);
        reaches[from][to] = true;
    }
    for (size_t via = 0; via < SIZE; via++)
        for (size_t from = 0; from < SIZE; from++)
            for (size_t to = 0; to < SIZE; to++)
                reaches[from][to] |= reaches[from][via] && reaches[via][to];
}

UNIT_TEST(in_any_graph_needs_come_first_and_a_cycle_runs_one_at_a_time)
{
    for (unsigned seed = 0; seed < 2000; seed++) {
        auto_tree struct tree tree = tree_of(SIZE);
        bool reaches[SIZE][SIZE] = {0}, started[SIZE] = {0}, done[SIZE] = {0};
        make_random(&tree, seed, reaches);
        auto_order struct order *order = order_new(&tree);
        ptrdiff_t running[SIZE] = {0};
        size_t count = 0;
        for (size_t finished = 0; finished < SIZE; finished++) {
            for (ptrdiff_t ready; (ready = next(order, &tree)) >= 0;) {
                assert_false(started[ready]);
                for (size_t other = 0; other < SIZE; other++)
                    if (reaches[ready][other])
                        assert_true(done[other] || (reaches[other][ready] && !started[other]));
                started[ready] = true;
                running[count++] = ready;
            }
            assert_true(count > 0);
            count -= count > 0;
            done[running[count]] = true;
            order_done(order, &tree.packages[running[count]]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packages_that_need_nothing_are_ready_together),
        cmocka_unit_test(a_chain_of_any_depth_is_ordered),
        cmocka_unit_test(in_any_graph_needs_come_first_and_a_cycle_runs_one_at_a_time),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
