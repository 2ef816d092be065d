#include "base/str.h"
#include "policy/hints.h"
#include "policy/host.h"
#include "scripts/remedy/early_denials.h"
#include "scripts/remedy/mentions.h"
#include "scripts/remedy/risk.h"
#include "support/unit.h"

UNIT_TEST(a_denial_is_told_late_and_once_and_never_if_it_was_withdrawn)
{
    struct early_denials early = {.since = 0};
    AUTO(jail_events_free) struct jail_events denials = {0};
    jail_events_add(&denials, JAIL_ACTION_CONNECT, "127.0.0.1:4226");
    early_denials_post(&early, &denials);
    assert_null(early_denials_next(&early, 0));
    jail_events_remove(&denials, JAIL_ACTION_CONNECT, "127.0.0.1:4226");
    early_denials_post(&early, &denials);
    assert_null(early_denials_next(&early, EARLY_DENIALS_DELAY_MS));

    const int64_t later = 60000;
    jail_events_add(&denials, JAIL_ACTION_RESOLVE, "a.test");
    early_denials_post(&early, &denials);
    assert_null(early_denials_next(&early, later));
    assert_null(early_denials_next(&early, later + EARLY_DENIALS_DELAY_MS - 1));
    assert_string_equal(early_denials_next(&early, later + EARLY_DENIALS_DELAY_MS)->target, "a.test");
    assert_null(early_denials_next(&early, 2 * later));
    early_denials_free(&early);
}

UNIT_TEST(a_variable_is_mentioned_as_a_whole_word_and_a_plain_word_only_as_a_variable)
{
    assert_true(mentions_variable("const { A_B } = process.env", "A_B"));
    assert_true(mentions_variable("XA_B A_B", "A_B"));
    assert_false(mentions_variable("XA_B A_B2", "A_B"));
    assert_true(mentions_variable("cp a ${out}", "out"));
    assert_true(mentions_variable("process.env.out", "out"));
    assert_false(mentions_variable("out of memory", "out"));
}

UNIT_TEST(a_value_is_harmless_only_if_it_is_seen_to_be)
{
    static const struct {
        const char *name, *value;
        enum risk risk;
    } rows[] = {
        {"USE_TOKEN", "false", RISK_NONE},
        {"TOOL_VERSION", "1.22.3", RISK_NONE},
        {"TOOL_DIR", "/usr", RISK_NONE},
        {"TOOL_URL", "https://mirror.test/tool/", RISK_NONE},
        {"TOOL_PIN", "123456", RISK_UNKNOWN},
        {"TOOL_MODE", "hunter2", RISK_UNKNOWN},
        {"TOOL_URL", "https://mirror.test/?key=1", RISK_CREDENTIAL},
        {"TOOL_ID", "made_up_0123456789abcdef", RISK_CREDENTIAL},
        {"TOOL_DB", "postgres://me:word@db.test/", RISK_CREDENTIAL},
        {"SSH_AUTH_SOCK", "/usr", RISK_CREDENTIAL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (risk_of_variable(rows[i].name, rows[i].value) != rows[i].risk)
            fail_msg("%s=%s", rows[i].name, rows[i].value);
}

UNIT_TEST(a_host_that_gives_out_credentials_counts_as_one)
{
    assert_int_equal(risk_of_host("metadata.cloud.test:80"), RISK_CREDENTIAL);
    assert_int_equal(risk_of_host("[fd00:ec2::1]:80"), RISK_CREDENTIAL);
    assert_int_equal(risk_of_host("files.test:8443"), RISK_NONE);
}

UNIT_TEST(a_host_leads_only_to_what_allow_takes)
{
    auto_strv struct strv hosts = {0};
    hints_list(HINT_LEADS, &hosts);
    assert_true(hosts.count);
    strv_foreach (host, &hosts) {
        struct error err;
        auto_free char *canonical = host_canonical(host, &err);
        assert_true(str_equal(canonical, host));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_denial_is_told_late_and_once_and_never_if_it_was_withdrawn),
        cmocka_unit_test(a_variable_is_mentioned_as_a_whole_word_and_a_plain_word_only_as_a_variable),
        cmocka_unit_test(a_value_is_harmless_only_if_it_is_seen_to_be),
        cmocka_unit_test(a_host_that_gives_out_credentials_counts_as_one),
        cmocka_unit_test(a_host_leads_only_to_what_allow_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
