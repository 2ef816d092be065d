#include "support/unit.h"

#include "agent/ledger.h"
#include "base/path.h"
#include "call/runs.h"
#include "os/threads.h"

#include <pthread.h>
#include <sys/param.h>

enum {
    ESTIMATE = 10,
    PLENTY = 1000,
};

/* A run with a ledger, in a state directory of its own. */
struct scene {
    struct user_dirs user_dirs;
    struct invocation *run;
    struct ledger *ledger;
    struct error err;
};

#define auto_scene AUTO(scene_end)

static void scene_begin(struct scene *scene, int64_t limit)
{
    auto_free char *home = getcwd(NULL, 0);
    *scene = (struct scene){.user_dirs = {.state = path_join(home, "state"),
                                          .cache = path_join(home, "cache"),
                                          .config = path_join(home, "config")}};
    scene->run =
        invocation_open(&(struct invocation_request){.command = "agent"}, &scene->user_dirs, &scene->err);
    assert_non_null(scene->run);
    scene->ledger = ledger_open(scene->run, limit, &scene->err);
    assert_non_null(scene->ledger);
}

/* Whatever a test did, replaying the journal gives the same balances. */
static void scene_end(struct scene *scene)
{
    auto_json json_t *live = ledger_balances(scene->ledger);
    auto_json json_t *summary =
        runs_summary(&scene->user_dirs, invocation_id(scene->run), NULL, NULL, &scene->err);
    assert_null(json_text(summary, "problem"));
    assert_true(json_equal(live, json_object_get(summary, "budget")));
    ledger_free(&scene->ledger);
    invocation_free(&scene->run);
    user_dirs_free(&scene->user_dirs);
}

static struct hash compose(int64_t output, void *context)
{
    (void)context;
    return hash_bytes(&output, sizeof output);
}

static size_t child(struct scene *scene, size_t parent, int64_t limit)
{
    size_t scope;
    assert_true(ledger_add_scope(scene->ledger, parent, limit, "child", &scope, &scene->err));
    return scope;
}

static bool try_reserve(struct scene *scene, size_t scope, int64_t output, struct reservation *made)
{
    const struct ledger_request request = {scope, ESTIMATE, output, compose, NULL};
    return ledger_reserve(scene->ledger, &request, made, &scene->err);
}

static struct reservation reserve(struct scene *scene, size_t scope, int64_t output)
{
    struct reservation made;
    assert_true(try_reserve(scene, scope, output, &made));
    return made;
}

static void drop(struct scene *scene, struct reservation made, bool dispatched)
{
    assert_true(ledger_settle(scene->ledger, &made, dispatched, NULL, &scene->err));
}

static void spend(struct scene *scene, size_t scope, int64_t output)
{
    const struct reservation made = reserve(scene, scope, PLENTY);
    const struct budget_usage usage = {ESTIMATE, output, ESTIMATE + output};
    assert_true(ledger_settle(scene->ledger, &made, true, &usage, &scene->err));
}

static void expect(struct scene *scene, size_t scope, int64_t used, int64_t reserved, int64_t uncertain,
                   int64_t available)
{
    auto_json json_t *balances = ledger_balances(scene->ledger);
    const json_t *balance = json_array_get(balances, scope);
    assert_int_equal(json_integer_value(json_object_get(balance, "used")), used);
    assert_int_equal(json_integer_value(json_object_get(balance, "reserved")), reserved);
    assert_int_equal(json_integer_value(json_object_get(balance, "uncertain")), uncertain);
    assert_int_equal(json_integer_value(json_object_get(balance, "available")), available);
}

struct sibling {
    struct scene *scene;
    size_t scope;
    pthread_barrier_t *gate;
    bool won;
};

static void race(void *argument)
{
    struct sibling *sibling = argument;
    struct reservation made;
    pthread_barrier_wait(sibling->gate);
    sibling->won = try_reserve(sibling->scene, sibling->scope, 10, &made);
}

UNIT_TEST(eight_racing_siblings_reserve_exactly_the_limit)
{
    auto_scene struct scene scene;
    scene_begin(&scene, 100);
    struct sibling siblings[8];
    pthread_barrier_t gate;
    pthread_barrier_init(&gate, NULL, COUNT_OF(siblings));
    struct error err;
    auto_threads struct threads *threads = threads_new();
    for (size_t i = 0; i < COUNT_OF(siblings); i++) {
        siblings[i] = (struct sibling){&scene, child(&scene, BUDGET_ROOT, 100), &gate, false};
        assert_true(threads_start(threads, race, &siblings[i], &err));
    }
    threads_free(&threads);
    int winners = 0;
    for (size_t i = 0; i < COUNT_OF(siblings); i++)
        winners += siblings[i].won;
    assert_int_equal(winners, 5);
    expect(&scene, BUDGET_ROOT, 0, 100, 0, 0);
}

UNIT_TEST(what_was_sent_and_not_accounted_for_is_uncertain_and_what_was_not_is_refunded)
{
    auto_scene struct scene scene;
    scene_begin(&scene, 100);
    const size_t scope = child(&scene, BUDGET_ROOT, 100);
    drop(&scene, reserve(&scene, scope, PLENTY), false);
    expect(&scene, BUDGET_ROOT, 0, 0, 0, 100);
    drop(&scene, reserve(&scene, scope, 30), true);
    drop(&scene, reserve(&scene, scope, 20), true);
    expect(&scene, BUDGET_ROOT, 0, 0, 70, 30);
}

UNIT_TEST(a_delegation_uses_65_and_runs_out_of_60_after_two_requests)
{
    for (int64_t limit = 100; limit >= 60; limit -= 40) {
        auto_scene struct scene scene;
        scene_begin(&scene, limit);
        spend(&scene, BUDGET_ROOT, 10);
        spend(&scene, child(&scene, BUDGET_ROOT, limit), 20);
        if (limit == 100) {
            spend(&scene, BUDGET_ROOT, 5);
            expect(&scene, BUDGET_ROOT, 65, 0, 0, 35);
        } else {
            assert_false(try_reserve(&scene, BUDGET_ROOT, PLENTY, &(struct reservation){0}));
            unit_assert_contains(scene.err.text, "out of budget");
        }
        assert_true(ledger_close(scene.ledger, &scene.err));
    }
}

UNIT_TEST(a_cancelled_child_leaves_all_that_was_left_uncertain)
{
    auto_scene struct scene scene;
    scene_begin(&scene, 100);
    spend(&scene, BUDGET_ROOT, 10);
    drop(&scene, reserve(&scene, child(&scene, BUDGET_ROOT, 100), PLENTY), true);
    expect(&scene, BUDGET_ROOT, 20, 0, 80, 0);
}

UNIT_TEST(a_child_that_times_out_leaves_its_parents_and_siblings_reservations_alone)
{
    auto_scene struct scene scene;
    scene_begin(&scene, 100);
    const size_t late = child(&scene, BUDGET_ROOT, 100), sibling = child(&scene, BUDGET_ROOT, 100);
    reserve(&scene, BUDGET_ROOT, 10);
    const struct reservation lost = reserve(&scene, late, 15);
    reserve(&scene, sibling, 20);
    drop(&scene, lost, true);
    expect(&scene, BUDGET_ROOT, 0, 50, 25, 25);
    expect(&scene, sibling, 0, 30, 0, 25);
    assert_false(ledger_settle(scene.ledger, &lost, true, NULL, &scene.err));
    assert_false(ledger_close(scene.ledger, &scene.err));
    assert_int_equal(scene.err.kind, ERROR_UNRESOLVED);
}

UNIT_TEST(bad_usage_is_added_and_closes_the_scope_and_its_ancestors)
{
    static const struct {
        struct budget_usage usage;
        int64_t used;
    } rows[] = {
        {{10, 11, 21}, 41},
        {{5, 5, 9}, 30},
        {{5, BUDGET_NOT_A_COUNT, 5}, 25},
        {{INT64_MAX, INT64_MAX, INT64_MAX}, INT64_MAX},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_scene struct scene scene;
        scene_begin(&scene, 100);
        spend(&scene, BUDGET_ROOT, 10);
        const size_t middle = child(&scene, BUDGET_ROOT, 100), sibling = child(&scene, BUDGET_ROOT, 100);
        struct reservation made = reserve(&scene, child(&scene, middle, 100), 10);
        assert_false(ledger_settle(scene.ledger, &made, true, &rows[i].usage, &scene.err));
        expect(&scene, BUDGET_ROOT, rows[i].used, 0, 0, 0);
        assert_false(try_reserve(&scene, sibling, 1, &made));
        unit_assert_contains(scene.err.text, "closed");
    }
}

UNIT_TEST(scopes_are_bounded)
{
    auto_scene struct scene scene;
    scene_begin(&scene, 100);
    size_t scope = BUDGET_ROOT;
    while (scope + 1 < BUDGET_MOST_SCOPES)
        scope = child(&scene, scope, 100);
    assert_false(ledger_add_scope(scene.ledger, BUDGET_ROOT, 1, "child", &scope, &scene.err));
    assert_int_equal(scene.err.kind, ERROR_REFUSED);
}

enum {
    MODEL_SCOPES = 6,
    MODEL_STEPS = 40,
};

/* A second account: it keeps every request, and adds them up anew each time. */
struct model {
    size_t parents[MODEL_SCOPES];
    int64_t limits[MODEL_SCOPES];
    struct entry {
        struct reservation made;
        size_t scope;
        int64_t used, reserved, uncertain;
    } entries[MODEL_STEPS];
    size_t count;
};

static bool is_within(const struct model *model, size_t scope, size_t ancestor)
{
    while (scope > ancestor)
        scope = model->parents[scope];
    return scope == ancestor;
}

static struct entry total_of(const struct model *model, size_t scope)
{
    struct entry total = {0};
    for (const struct entry *entry = model->entries; entry < model->entries + model->count; entry++) {
        if (is_within(model, entry->scope, scope)) {
            total.used += entry->used;
            total.reserved += entry->reserved;
            total.uncertain += entry->uncertain;
        }
    }
    return total;
}

static int64_t left_in(const struct model *model, size_t scope)
{
    int64_t least = INT64_MAX;
    for (size_t above = 0; above <= scope; above++) {
        const struct entry total = total_of(model, above);
        const int64_t left = model->limits[above] - total.used - total.reserved - total.uncertain;
        assert_true(left >= 0);
        if (is_within(model, scope, above))
            least = MIN(least, left);
    }
    return least;
}

static void reserve_at_random(struct scene *scene, struct model *model, unsigned *seed)
{
    struct entry entry = {.scope = (size_t)rand_r(seed) % MODEL_SCOPES};
    const int64_t wanted = 1 + rand_r(seed) % 60, room = left_in(model, entry.scope) - ESTIMATE;
    assert_int_equal(try_reserve(scene, entry.scope, wanted, &entry.made), room > 0);
    if (room <= 0)
        return;
    assert_int_equal(entry.made.output, MIN(wanted, room));
    entry.reserved = ESTIMATE + entry.made.output;
    model->entries[model->count++] = entry;
}

static void settle_at_random(struct scene *scene, struct entry *entry, unsigned *seed)
{
    const int way = rand_r(seed) % 4;
    const int64_t output = rand_r(seed) % (entry->made.output + 1);
    const struct budget_usage usage = {ESTIMATE, output, ESTIMATE + output};
    assert_int_equal(
        ledger_settle(scene->ledger, &entry->made, way > 0, way > 1 ? &usage : NULL, &scene->err),
        entry->reserved > 0);
    entry->uncertain += way == 1 ? entry->reserved : 0;
    entry->used += way > 1 && entry->reserved ? usage.total : 0;
    entry->reserved = 0;
}

UNIT_TEST(in_any_tree_and_order_no_limit_is_passed_and_each_reservation_settles_once)
{
    for (unsigned first = 1; first <= 40; first++) {
        unsigned seed = first;
        struct model model = {.limits = {100 + rand_r(&seed) % 500}};
        auto_scene struct scene scene;
        scene_begin(&scene, model.limits[BUDGET_ROOT]);
        for (size_t scope = 1; scope < MODEL_SCOPES; scope++) {
            model.parents[scope] = (size_t)rand_r(&seed) % scope;
            model.limits[scope] = rand_r(&seed) % 400;
            child(&scene, model.parents[scope], model.limits[scope]);
        }
        for (int step = 0; step < MODEL_STEPS; step++) {
            if (model.count && rand_r(&seed) % 3)
                settle_at_random(&scene, &model.entries[(size_t)rand_r(&seed) % model.count], &seed);
            else
                reserve_at_random(&scene, &model, &seed);
            for (size_t scope = 0; scope < MODEL_SCOPES; scope++) {
                const struct entry total = total_of(&model, scope);
                expect(&scene, scope, total.used, total.reserved, total.uncertain, left_in(&model, scope));
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(eight_racing_siblings_reserve_exactly_the_limit),
        unit_in_directory(what_was_sent_and_not_accounted_for_is_uncertain_and_what_was_not_is_refunded),
        unit_in_directory(a_delegation_uses_65_and_runs_out_of_60_after_two_requests),
        unit_in_directory(a_cancelled_child_leaves_all_that_was_left_uncertain),
        unit_in_directory(a_child_that_times_out_leaves_its_parents_and_siblings_reservations_alone),
        unit_in_directory(bad_usage_is_added_and_closes_the_scope_and_its_ancestors),
        unit_in_directory(scopes_are_bounded),
        unit_in_directory(in_any_tree_and_order_no_limit_is_passed_and_each_reservation_settles_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
