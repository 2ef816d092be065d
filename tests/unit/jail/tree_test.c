/* macOS's ending of a tree, against a made-up table whose processes act between any two questions. */
#include "base/mem.h"
#include "base/str.h"
#include "jail/macos/profile.h"
#include "jail/macos/tree.h"
#include "support/unit.h"

#include <signal.h>
#include <string.h>

enum {
    IDS = 512, /* few, so that they are used again */
    MOST_PROCESSES = 200,
    OUR_ID = 7,
    OTHER_ID = 8,
    SEEDS = 300,
    AMPLE_MS = 60000,
};

enum state {
    FREE,
    RUNNING,
    STOPPED,
    ZOMBIE
};

enum profile {
    NO_PROFILE,
    OURS,
    ANOTHER_JAIL,
    PERMITS_ALL,
    PROFILES,
};

enum habit {
    RESTS,
    HOPS,   /* forks, and exits */
    BREEDS, /* forks, while there is room */
    WAKES,  /* continues the stopped members */
    PASSES, /* ends soon, and another outsider starts */
};

struct process {
    enum state state;
    enum profile profile;
    enum habit habit;
};

static struct {
    struct process of[IDS];
    pid_t last;
    unsigned seed, slowness; /* each process acts at one in so many calls */
    size_t count, outsiders_killed;
    bool ignores_kill, cannot_list;
    pid_t replaced_at_stop; /* this one ends just before it is stopped, and an outsider gets its id */
} table;

static unsigned below(unsigned bound)
{
    return (unsigned)rand_r(&table.seed) % bound;
}

static pid_t start(enum profile profile, enum habit habit)
{
    if (table.count >= MOST_PROCESSES)
        return 0;
    do
        table.last = table.last + 1 < IDS ? table.last + 1 : 2;
    while (table.of[table.last].state != FREE);
    table.of[table.last] = (struct process){RUNNING, profile, habit};
    table.count++;
    return table.last;
}

static void act(struct process *process)
{
    if (process->state == ZOMBIE) {
        process->state = FREE;
        table.count--;
    } else if (process->state == RUNNING && process->habit == WAKES) {
        for (pid_t pid = 0; pid < IDS; pid++)
            if (table.of[pid].profile == OURS && table.of[pid].state == STOPPED)
                table.of[pid].state = RUNNING;
    } else if (process->state == RUNNING && process->habit != RESTS) {
        if (start(process->profile, process->habit) && process->habit != BREEDS)
            process->state = ZOMBIE;
    }
}

/* Downward, so that a child does not act in the turn of its birth, but where the ids start again. */
static void let_time_pass(void)
{
    for (pid_t pid = IDS; table.slowness && pid-- > 0;) {
        const struct process *process = &table.of[pid];
        if ((process->state == ZOMBIE || (process->state == RUNNING && process->habit != RESTS)) &&
            below(table.slowness) == 0)
            act(&table.of[pid]);
    }
}

static bool is_alive(pid_t pid)
{
    return table.of[pid].state == RUNNING || table.of[pid].state == STOPPED;
}

bool process_table_list(struct process_ids *ids)
{
    let_time_pass();
    ids->items = mem_resize(ids->items, IDS, sizeof *ids->items);
    ids->count = 0;
    for (pid_t pid = 0; !table.cannot_list && pid < IDS; pid++)
        if (table.of[pid].state != FREE)
            ids->items[ids->count++] = pid;
    return !table.cannot_list;
}

bool process_table_is_alive(pid_t pid)
{
    let_time_pass();
    return is_alive(pid);
}

struct process_use process_table_use(pid_t pid)
{
    return (struct process_use){2, (uint64_t)pid};
}

bool process_table_signal(pid_t pid, int number)
{
    let_time_pass();
    struct process *process = &table.of[pid];
    if (number == SIGSTOP && pid == table.replaced_at_stop)
        *process = (struct process){RUNNING, NO_PROFILE, RESTS};
    if (!is_alive(pid))
        return false;
    table.outsiders_killed += number == SIGKILL && process->profile != OURS;
    if (number != SIGKILL || !table.ignores_kill)
        process->state = number == SIGKILL ? ZOMBIE : number == SIGSTOP ? STOPPED : RUNNING;
    return true;
}

bool seatbelt_confines(pid_t pid)
{
    let_time_pass();
    return is_alive(pid) && table.of[pid].profile != NO_PROFILE;
}

bool seatbelt_permits_service(pid_t pid, const char *name)
{
    const enum profile profile = table.of[pid].profile;
    return is_alive(pid) && (profile == NO_PROFILE || profile == PERMITS_ALL ||
                             str_equal(name, profile_tag(profile == OURS ? OUR_ID : OTHER_ID).text));
}

static void set_scene(unsigned seed, unsigned slowness)
{
    memset(&table, 0, sizeof table);
    table.last = 1;
    table.seed = seed;
    table.slowness = slowness;
    for (enum profile profile = 0; profile < PROFILES; profile++)
        for (int i = 0; profile != OURS && i < 3; i++)
            start(profile, RESTS);
}

static size_t count_in_state(bool are_members, enum state state)
{
    size_t count = 0;
    for (pid_t pid = 0; pid < IDS; pid++)
        count += table.of[pid].state == state && (table.of[pid].profile == OURS) == are_members;
    return count;
}

static size_t survivors(void)
{
    return count_in_state(true, RUNNING) + count_in_state(true, STOPPED);
}

static void assert_ends(void)
{
    struct error err;
    assert_true(tree_end(OUR_ID, AMPLE_MS, &err));
    assert_int_equal(survivors(), 0);
    assert_int_equal(table.outsiders_killed, 0);
    assert_int_equal(count_in_state(false, STOPPED), 0);
}

UNIT_TEST(only_a_process_with_this_jails_profile_is_a_member)
{
    set_scene(0, 0);
    const pid_t first = start(OURS, RESTS), second = start(OURS, RESTS);
    for (pid_t pid = 2; pid < IDS; pid++)
        assert_int_equal(tree_holds(OUR_ID, pid), pid == first || pid == second);
    const struct tree_census census = tree_count(OUR_ID);
    assert_int_equal(census.processes, 2);
    assert_int_equal(census.threads, 4);
    assert_int_equal(census.memory_bytes, first + second);
    tree_signal(OUR_ID, SIGSTOP);
    assert_int_equal(count_in_state(true, STOPPED), 2);
    assert_ends();
}

static void set_hopping_scene(unsigned seed)
{
    set_scene(seed, 8);
    start(OURS, HOPS);
    start(NO_PROFILE, seed % 2 ? PASSES : RESTS);
}

UNIT_TEST(a_process_that_forks_and_exits_during_each_scan_is_caught)
{
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        set_hopping_scene(seed);
        assert_ends();
    }
}

/* The control for the test above. */
UNIT_TEST(to_kill_until_a_scan_finds_none_would_miss_it)
{
    size_t missed = 0;
    for (unsigned seed = 0; seed < SEEDS; seed++) {
        set_hopping_scene(seed);
        while (tree_count(OUR_ID).processes)
            tree_signal(OUR_ID, SIGKILL);
        missed += survivors() > 0;
    }
    assert_in_range(missed, SEEDS / 2, SEEDS);
}

UNIT_TEST(processes_that_fill_the_table_and_continue_each_other_are_ended)
{
    for (unsigned seed = 0; seed < SEEDS / 10; seed++) {
        set_scene(seed, 40);
        start(OURS, BREEDS);
        start(OURS, HOPS);
        start(OURS, seed % 2 ? WAKES : RESTS);
        start(ANOTHER_JAIL, PASSES);
        while (table.count < MOST_PROCESSES / 2)
            let_time_pass();
        assert_ends();
    }
}

UNIT_TEST(an_outsider_that_gets_a_members_id_is_continued_and_not_killed)
{
    set_scene(0, 0);
    table.replaced_at_stop = start(OURS, RESTS);
    assert_ends();
    assert_int_equal(table.of[table.replaced_at_stop].state, RUNNING);
}

static void assert_unresolved(void)
{
    struct error err;
    assert_false(tree_end(OUR_ID, 20, &err));
    assert_int_equal(err.kind, ERROR_UNRESOLVED);
}

UNIT_TEST(a_tree_that_is_not_shown_dead_is_unresolved)
{
    set_scene(0, 0);
    start(OURS, RESTS);
    table.ignores_kill = true;
    assert_unresolved();

    set_scene(0, 1);
    start(OURS, HOPS); /* faster than any question */
    assert_unresolved();

    set_scene(0, 0);
    table.cannot_list = true;
    assert_unresolved();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_process_with_this_jails_profile_is_a_member),
        cmocka_unit_test(a_process_that_forks_and_exits_during_each_scan_is_caught),
        cmocka_unit_test(to_kill_until_a_scan_finds_none_would_miss_it),
        cmocka_unit_test(processes_that_fill_the_table_and_continue_each_other_are_ended),
        cmocka_unit_test(an_outsider_that_gets_a_members_id_is_continued_and_not_killed),
        cmocka_unit_test(a_tree_that_is_not_shown_dead_is_unresolved),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
