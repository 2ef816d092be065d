#include "base/str.h"
#include "jail/monitor.h"
#include "jail/plan_check.h"
#include "jail/plan_wire.h"
#include "support/unit.h"

#include <string.h>

static bool is_taken(const struct jail_plan *plan, struct supervisor_event event, const char *text)
{
    auto_jail_result struct jail_result result = {0};
    auto_monitor struct monitor monitor;
    monitor_init(&monitor, plan, &(struct jail_host){0}, &result);
    auto_buffer struct buffer bytes = {0};
    supervisor_event_write(&bytes, &event, text);
    struct wire wire = wire_of(&bytes);
    auto_supervisor_event struct supervisor_event read = {.channel = -1};
    return supervisor_event_read(&wire, &read) && monitor_take(&monitor, &read);
}

UNIT_TEST(an_event_is_taken_only_if_the_plan_allows_for_it)
{
    auto_jail_plan struct jail_plan bare = {0},
                                    wide = {.traced = true, .limits.files = 1, .uncopied = str_copy("/a")};
    strv_add(&wide.logged, "/a");
    jail_plan_seek_clues(&wide, "/project", "/home", "/scratch");
    strv_add(&wide.watched, "/watched");
    strv_add(&wide.network.public_hosts, "a.test");
    static const struct {
        struct supervisor_event event;
        const char *text;
        bool bare, wide;
    } cases[] = {
        {{.type = EVENT_DENIED}, "/etc/shadow", true, true},
        {{.type = EVENT_DENIED}, "relative", false, false},
        {{.type = EVENT_DENIED, .action = JAIL_ACTION_CONNECT + 1}, "/etc/shadow", false, false},
        {{.type = EVENT_USED}, "/watched/directory/", false, true},
        {{.type = EVENT_USED}, "/watched/../etc", false, false},
        {{.type = EVENT_USED, .action = JAIL_ACTION_RESOLVE}, "a.test", false, true},
        {{.type = EVENT_USED, .action = JAIL_ACTION_CONNECT}, "a.test", false, false},
        {{.type = EVENT_TRACED}, "/usr", false, true},
        {{.type = EVENT_TRACED}, "/usr/../etc", false, false},
        {{.type = EVENT_CLUE, .number = JAIL_CLUE_HOME}, ".toolrc", false, true},
        {{.type = EVENT_CLUE, .number = JAIL_CLUE_HOME}, "../other", false, false},
        {{.type = EVENT_CLUE, .number = JAIL_CLUE_PROGRAM}, "bin/tool", false, false},
        {{.type = EVENT_CLUE, .number = JAIL_CLUE_FILE}, "/project/../etc", false, false},
        {{.type = EVENT_CLUE, .number = JAIL_CLUES}, "/a", false, false},
        {{.type = EVENT_CONNECT}, "a.test:443", false, false}, /* it has no channel */
        {{.type = EVENT_CONNECTION_ENDED}, "", false, false},
        {{.type = EVENT_STOP, .end = JAIL_TOO_MANY_FILES}, NULL, false, true},
        {{.type = EVENT_STOP, .end = JAIL_NEEDS_COPY}, NULL, false, true},
        {{.type = EVENT_STOP, .end = JAIL_INTERRUPTED}, NULL, false, false},
        {{.type = EVENT_UNLOGGED, .number = EIO}, NULL, false, true},
        {{.type = EVENT_FINISHED}, NULL, true, true},
        {{.type = EVENT_FINISHED, .flag = true}, NULL, false, true},
        {{.type = EVENT_FINISHED, .number = UINT64_MAX}, NULL, false, false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (is_taken(&bare, cases[i].event, cases[i].text) != cases[i].bare ||
            is_taken(&wide, cases[i].event, cases[i].text) != cases[i].wide)
            fail_msg("case %zu", i);
}

UNIT_TEST(a_shared_network_reports_its_destinations_and_keeps_its_policy_on)
{
    struct jail_plan plan = {.network.shared = true};
    const struct supervisor_event reached = {.type = EVENT_USED, .action = JAIL_ACTION_CONNECT};
    assert_true(is_taken(&plan, reached, "203.0.113.1:443"));
    assert_false(is_taken(&plan, reached, "\033[2J"));

    struct error err;
    struct jail_host host = {.abilities = ~0U};
    jail_host_permit_policy_off(&host);
    plan.policy = JAIL_POLICY_OFF;
    assert_false(jail_plan_check(&plan, &host, &err));
    unit_assert_contains(err.text, "shares the network");
}

UNIT_TEST(a_withdrawal_takes_back_that_connect_and_no_other_denial)
{
    auto_jail_result struct jail_result result = {0};
    auto_monitor struct monitor monitor;
    monitor_init(&monitor, &(struct jail_plan){0}, &(struct jail_host){0}, &result);
    jail_events_add(&result.denials, JAIL_ACTION_READ, "/secret");
    jail_events_add(&result.denials, JAIL_ACTION_CONNECT, "127.0.0.1:1");
    jail_events_add(&result.denials, JAIL_ACTION_CONNECT, "127.0.0.1:2");
    static const char *const targets[] = {"/secret", "127.0.0.1:1", "127.0.0.1:1", ""};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        auto_supervisor_event struct supervisor_event event = {
            .type = EVENT_WITHDRAWN, .channel = -1, .text = str_copy(targets[i])};
        assert_true(monitor_take(&monitor, &event));
    }
    assert_int_equal(result.denials.count, 2);
    assert_string_equal(result.denials.items[0].target, "/secret");
    assert_string_equal(result.denials.items[1].target, "127.0.0.1:2");
}

UNIT_TEST(a_plan_with_its_policy_off_is_refused_without_permission)
{
    struct error err;
    for (enum jail_policy policy = JAIL_POLICY_OFF; policy <= JAIL_POLICY_BARE; policy++) {
        struct jail_host host = {.abilities = ~0U};
        assert_false(jail_plan_check(&(struct jail_plan){.policy = policy}, &host, &err));
        unit_assert_contains(err.text, "only a measurement");
        jail_host_permit_policy_off(&host);
        assert_true(jail_plan_check(&(struct jail_plan){.policy = policy}, &host, &err));
    }
}

UNIT_TEST(a_plan_with_stand_ins_is_refused_without_permission)
{
    const struct gate_diversion diversion = {.https_port = 1};
    const struct jail_plan plan = {.network.diversion = &diversion};
    struct jail_host host = {.abilities = ~0U};
    struct error err;
    assert_false(jail_plan_check(&plan, &host, &err));
    unit_assert_contains(err.text, "only a measurement may put stand-ins");
    jail_host_permit_policy_off(&host);
    assert_true(jail_plan_check(&plan, &host, &err));
}

UNIT_TEST(a_plan_is_refused_by_a_jail_that_lacks_what_it_needs)
{
    static const enum jail_ability needs[] = {JAIL_CAN_BIND,       JAIL_CAN_SEE_DENIALS, JAIL_CAN_TRACE,
                                              JAIL_CAN_SUBSTITUTE, JAIL_CAN_CARVE_OUT,   JAIL_CAN_INTERCEPT};
    auto_jail_plan struct jail_plan plan = {
        .traced = true, .uncopied = str_copy("/a"), .network.any_public_host = true};
    jail_plan_bind(&plan, JAIL_WRITE, "/a", "/b");
    jail_plan_add(&plan, JAIL_KEEP, "/a/kept");
    jail_plan_substitute(&plan, "/c", "");
    struct error err;
    assert_true(jail_plan_check(&plan, &(struct jail_host){.abilities = ~0U}, &err));
    for (size_t i = 0; i < COUNT_OF(needs); i++) {
        const struct jail_host host = {.abilities = ~(unsigned)(needs[i] | JAIL_CAN_PROXY)};
        assert_false(jail_plan_check(&plan, &host, &err));
        assert_int_equal(err.kind, ERROR_REFUSED);
        assert_true(jail_plan_check(&(struct jail_plan){0}, &host, &err));
    }
}

UNIT_TEST(a_plan_is_sent_without_the_proxy_settings)
{
    auto_jail_plan struct jail_plan plan = {0};
    strv_add(&plan.network.user_hosts, "a.test");
    strv_add(&plan.network.proxy_settings, "npm_config_proxy=http://user:hunter2@proxy.test");
    auto_buffer struct buffer bytes = {0};
    jail_plan_write(&bytes, &plan);
    assert_non_null(memmem(bytes.data, bytes.length, "a.test", strlen("a.test")));
    assert_null(memmem(bytes.data, bytes.length, "hunter2", strlen("hunter2")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_event_is_taken_only_if_the_plan_allows_for_it),
        cmocka_unit_test(a_shared_network_reports_its_destinations_and_keeps_its_policy_on),
        cmocka_unit_test(a_withdrawal_takes_back_that_connect_and_no_other_denial),
        cmocka_unit_test(a_plan_with_its_policy_off_is_refused_without_permission),
        cmocka_unit_test(a_plan_with_stand_ins_is_refused_without_permission),
        cmocka_unit_test(a_plan_is_refused_by_a_jail_that_lacks_what_it_needs),
        cmocka_unit_test(a_plan_is_sent_without_the_proxy_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
