#include "base/str.h"
#include "jail/macos/profile.h"
#include "jail/macos/system_log.h"
#include "support/unit.h"

#include <string.h>

#define TAG "\nstockade.000000000000002a"

enum {
    ID = 42
};

const char seatbelt_log_program[] = "/usr/bin/log";

static void take(void *seen, enum jail_action action, const char *target)
{
    buffer_addf(seen, "%s %s;", jail_action_name(action), target);
}

static void add_record(struct buffer *log, int writer, const char *message)
{
    auto_json json_t *record = json_pack("{si ss}", "processID", writer, "eventMessage", message);
    auto_free char *line = json_dumps(record, 0);
    buffer_addf(log, "%s\n", line);
}

static void assert_log(const struct buffer *log, const char *expected)
{
    static const size_t steps[] = {1, 7, SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        auto_buffer struct buffer seen = {0};
        struct system_log_reader reader = {.id = ID, .handle = take, .context = &seen};
        for (size_t at = 0, step; at < log->length; at += step) {
            step = steps[i] < log->length - at ? steps[i] : log->length - at;
            system_log_read(&reader, log->data + at, step);
        }
        buffer_free(&reader.line);
        assert_string_equal(buffer_text(&seen), expected);
    }
}

static void assert_message(const char *message, const char *expected)
{
    auto_buffer struct buffer log = {0};
    add_record(&log, 0, message);
    assert_log(&log, expected);
}

UNIT_TEST(each_kind_of_denial_gives_its_action_and_target)
{
    static const char *const cases[][2] = {
        {"file-read-data /Users/u/.ssh/id_ed25519", "read /Users/u/.ssh/id_ed25519;"},
        {"process-exec* /Users/u/bin/tool", "read /Users/u/bin/tool;"},
        {"file-write-create /p/a b\nc", "write /p/a b\nc;"},
        {"file-write-unlink /p/.git", "write /p/.git;"},
        {"file-link /p/package.json", "write /p/package.json;"},
        {"network-outbound remote:*:443", "connect tcp://*:443;"},
        {"network-outbound 192.0.2.1:9", "connect 192.0.2.1:9;"},
        {"network-outbound /private/var/run/docker.sock", "connect unix:///private/var/run/docker.sock;"},
        /* No grant names these. */
        {"network-outbound remote:*:99999", ""},
        {"file-read-metadata /p", ""},
        {"file-read-data relative", ""},
        {"sysctl-read kern.bootargs", ""},
        {"mach-lookup com.apple.SecurityServer", ""},
        {"signal", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_free char *message = str_format("Sandbox: node(123) deny(1) %s" TAG, cases[i][0]);
        assert_message(message, cases[i][1]);
    }
}

UNIT_TEST(a_count_of_duplicates_stands_for_a_denial)
{
    assert_message("1 duplicate report for Sandbox: cc(9) deny(1) file-read-data /x" TAG, "read /x;");
    assert_message("12 duplicate reports for Sandbox: cc(9) deny(1) file-read-data /x" TAG, "read /x;");
}

UNIT_TEST(a_programs_name_cannot_hide_what_it_was_denied)
{
    assert_message("Sandbox: a(1) deny(1) signal (9) deny(1) file-read-data /secret" TAG, "read /secret;");
    assert_message("Sandbox: Web Content (x)(9) deny(1) file-read-data /secret" TAG, "read /secret;");
}

UNIT_TEST(only_the_kernels_records_for_this_call_count)
{
    assert_message("Sandbox: sh(9) deny(1) file-read-data /x", "");
    assert_message("Sandbox: sh(9) deny(1) file-read-data /x\nstockade.000000000000002b", "");
    /* Another call's script, which has put this call's tag in a path. */
    assert_message("Sandbox: sh(9) deny(1) file-read-data /x" TAG "\nstockade.000000000000002b", "");
    auto_buffer struct buffer log = {0};
    add_record(&log, 501, "Sandbox: sh(9) deny(1) file-read-data /forged" TAG);
    buffer_adds(
        &log,
        "{\"eventMessage\": \"Sandbox: sh(9) deny(1) file-read-data /x\\nstockade.000000000000002a\"}\n");
    assert_log(&log, "");
}

UNIT_TEST(a_line_that_is_no_record_or_too_long_costs_only_itself)
{
    auto_buffer struct buffer log = {0};
    buffer_adds(&log, "Filtering the log data using\n\n{\"count\": 2, \"finished\": 1}\n[]\n");
    auto_free char *long_one =
        str_format("Sandbox: sh(9) deny(1) file-read-data /%0*d" TAG, SYSTEM_LOG_MOST_LINE, 0);
    add_record(&log, 0, long_one);
    add_record(&log, 0, "Sandbox: sh(9) deny(1) file-read-data /after" TAG);
    assert_log(&log, "read /after;");
}

UNIT_TEST(the_log_is_asked_for_this_calls_time_and_tag)
{
    static const struct {
        int64_t milliseconds;
        const char *span;
    } cases[] = {{0, "2s"}, {1900, "3s"}, {INT64_MAX, "1800s"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_strv struct strv argv = {0};
        system_log_command(ID, cases[i].milliseconds, &argv);
        auto_free char *given = strv_join(&argv, "|");
        auto_free char *expected =
            str_format("/usr/bin/log|show|--style|ndjson|--last|%s|--predicate|processID == 0 "
                       "AND eventMessage CONTAINS \"stockade.000000000000002a\"",
                       cases[i].span);
        assert_string_equal(given, expected);
    }
}

UNIT_TEST(a_write_that_programs_do_without_is_a_habit)
{
    assert_true(profile_is_habit("/private/var/folders/ab/cd/T/xcrun_db-x1y2z3", JAIL_ACTION_WRITE));
    assert_true(profile_is_habit("/opt/homebrew/lib/python3.13/json/__pycache__/a.pyc", JAIL_ACTION_WRITE));
    assert_false(profile_is_habit("/opt/homebrew/lib/python3.13/json/a.py", JAIL_ACTION_WRITE));
    assert_true(profile_is_habit("/private/var/tmp", JAIL_ACTION_WRITE));
    assert_false(profile_is_habit("/private/var/tmp/a", JAIL_ACTION_WRITE));
    assert_false(profile_is_habit("/Users/u/.ssh/xcrun_db", JAIL_ACTION_READ));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_denial_gives_its_action_and_target),
        cmocka_unit_test(a_count_of_duplicates_stands_for_a_denial),
        cmocka_unit_test(a_programs_name_cannot_hide_what_it_was_denied),
        cmocka_unit_test(only_the_kernels_records_for_this_call_count),
        cmocka_unit_test(a_line_that_is_no_record_or_too_long_costs_only_itself),
        cmocka_unit_test(the_log_is_asked_for_this_calls_time_and_tag),
        cmocka_unit_test(a_write_that_programs_do_without_is_a_habit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
