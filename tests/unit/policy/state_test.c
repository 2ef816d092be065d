#include "support/unit.h"

#include "policy/state.h"

#include <string.h>

UNIT_TEST(states_are_numbered_as_nub_numbers_them)
{
    struct state states[STATE_COUNT];
    state_list(states);
    assert_string_equal(states[0].label, "(nothing)");
    assert_string_equal(states[4].label, "network");
    assert_string_equal(states[13].label, "write.project");
    assert_string_equal(states[14].label, "write.deps + network");
    assert_string_equal(states[51].label, "write.disk");
    assert_string_equal(states[53].label, "write.disk + network");
    assert_int_equal(states[53].cost, 23);
}

UNIT_TEST(a_label_names_one_grant_and_a_wider_state_costs_more)
{
    struct state states[STATE_COUNT], parsed;
    state_list(states);
    for (size_t i = 0; i < STATE_COUNT; i++) {
        assert_true(state_parse(states[i].label, &parsed));
        const struct grant grant = state_grant(&parsed);
        assert_string_equal(state_of_grant(&grant).label, states[i].label);
        assert_true(state_covers(&states[i], &states[0]) && state_covers(&states[53], &states[i]));
        for (size_t earlier = 0; earlier < i; earlier++)
            assert_false(state_covers(&states[earlier], &states[i]));
    }
    assert_false(state_parse("write.project + read.project", &parsed));
}

UNIT_TEST(paths_and_hosts_count_as_their_scopes)
{
    auto_grant struct grant grant = {0};
    strv_add(&grant.write_paths, "$git/hooks/");
    strv_add(&grant.read_paths, "$home/.tool");
    strv_add(&grant.hosts, "a.test");
    assert_string_equal(state_of_grant(&grant).label, "write.project + read.userHome + network");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(states_are_numbered_as_nub_numbers_them),
        cmocka_unit_test(a_label_names_one_grant_and_a_wider_state_costs_more),
        cmocka_unit_test(paths_and_hosts_count_as_their_scopes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
