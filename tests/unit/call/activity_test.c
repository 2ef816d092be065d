#include "support/unit.h"

#include "base/str.h"
#include "call/activity.h"
#include "cli/output/activity_text.h"

#include <string.h>

/* `records` is a JSON array, with ' for ". */
static void fold(struct activity *activity, const char *records)
{
    auto_free char *text = str_copy(records);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    auto_json json_t *list = json_loads(text, 0, NULL);
    assert_non_null(list);
    for (size_t i = 0; i < json_array_size(list); i++)
        activity_add(activity, json_array_get(list, i));
}

static void assert_told(const char *records, const char *expected)
{
    auto_activity struct activity activity = {0};
    auto_buffer struct buffer text = {0};
    fold(&activity, records);
    activity_foreach (call, &activity)
        activity_text_add(&text, call, 0);
    assert_string_equal(buffer_text(&text), expected);
}

#define CALL_OF_A                                                                                            \
    "{'type': 'call', 'seq': 1, 'prepared': {'label': 'x (a@1)', 'steps': [{'argv': ['sh', '-c', 'make']}]," \
    " 'subject': {'name': 'a', 'version': '1', 'path': 'node_modules/x', 'grant': {}}}},"                    \
    "{'type': 'intent', 'call': 1}"
#define TOLD_OF_A "  command  make\n  granted  only the base profile\n"

UNIT_TEST(interleaved_calls_are_told_apart_and_their_own_writes_are_only_counted)
{
    auto_activity struct activity activity = {0};
    fold(&activity,
         "[{'type': 'start', 'command': 'build', 'project': '/p'}," CALL_OF_A ","
         "{'type': 'call', 'seq': 3, 'prepared': {'label': 'b@2', 'subject': {'name': 'b', 'version': '2',"
         " 'grant': {'write': {'project': true}, 'paths': {'write': ['$project/out/']}}}}},"
         "{'type': 'changes', 'call': 1, 'changes': [{'path': 'node_modules/x/f'}, {'path': "
         "'node_modules/xy'},"
         " {'path': 'node_modules/x/node_modules/c/f'}, {'path': 'node_modules/x/../z'},"
         " {'path': 'gone', 'change': 'dropped'}]},"
         "{'type': 'result', 'call': 3, 'status': 'succeeded', 'replayed': {'run': 'r'}},"
         "{'type': 'result', 'call': 1, 'status': 'succeeded', 'step': 'install', 'exit': 0, 'denied': [],"
         " 'connections': [{'host': 'h', 'port': 443, 'sent': 2}, {'host': 'h', 'port': 80, 'error': 'e'},"
         " {'host': 'h', 'port': 443, 'sent': 3}]}]");
    const struct activity_call *a = &activity.calls[0], *b = &activity.calls[1];
    assert_int_equal(activity.count, 2);
    assert_string_equal(activity.project, "/p");
    assert_string_equal(a->alias, "x");
    assert_int_equal(a->own_changes, 1);
    auto_free char *outside = strv_join(&a->changes, " ");
    assert_string_equal(outside, "node_modules/xy node_modules/x/node_modules/c/f node_modules/x/../z");
    assert_int_equal(a->peer_count, 2);
    assert_int_equal(a->peers[0].sent, 5);
    assert_int_equal(a->peers[1].failures, 1);
    assert_null(b->alias);
    assert_int_equal(b->execution, ACTIVITY_REPLAYED);
    auto_free char *grant = activity_text_grant(b);
    assert_string_equal(grant, "write out/");
}

UNIT_TEST(what_is_not_recorded_is_never_nothing)
{
    assert_told("[" CALL_OF_A "]", "x (a@1) was started, and has no recorded result\n" TOLD_OF_A
                                   "  denied   unknown: none is recorded, but not all are seen\n"
                                   "  wrote    it is unknown what took effect\n  sent     not recorded\n");
    assert_told(
        "[{'type': 'call', 'seq': 1, 'prepared': {'label': 'own', 'profile': 'project',"
        " 'subject': {'own': true}}}, {'type': 'result', 'call': 1, 'status': 'succeeded', 'step': 's',"
        " 'denied': [], 'moreDenied': true, 'connections': [], 'reached': ['192.0.2.1:80']}]",
        "own (the project's own) ran, and succeeded\n  granted  the project's profile\n"
        "  denied   unknown: none is recorded, but not all are seen\n  wrote    not recorded\n"
        "  sent     to 192.0.2.1:80; bytes are not recorded\n");
    assert_told("[{'type': 'note', 'seq': 1, 'unconfined': {'label': 'own', 'argv': ['a b']}},"
                "{'type': 'note', 'seq': 2, 'unconfined': {'label': 'own', 'exit': 7}}]",
                "own ran, and failed with exit 7\n  command  'a b'\n"
                "  granted  everything: it was unconfined, and only its exit is recorded\n");
}

UNIT_TEST(a_call_that_was_undone_wrote_nothing_and_one_that_was_refused_did_not_run)
{
    assert_told("[" CALL_OF_A ", {'type': 'changes', 'call': 1, 'changes': [{'path': 'f'}]},"
                "{'type': 'result', 'call': 1, 'status': 'rejected', 'reason': 'full', 'step': 's',"
                " 'denied': [{'access': 'resolve', 'target': 'h'}], 'connections': []}]",
                "x (a@1) ran, and was rejected: full\n" TOLD_OF_A
                "  denied   look up h\n  wrote    nothing that was kept\n  sent     nothing\n");
    assert_told("[" CALL_OF_A ", {'type': 'result', 'call': 1, 'status': 'refused', 'reason': 'no jail'}]",
                "x (a@1) did not run: no jail\n");
}

UNIT_TEST(a_call_that_did_nothing_and_a_long_list_of_reads_are_told_briefly)
{
    assert_told(
        "[{'type': 'call', 'seq': 1, 'prepared': {'label': 'tool',"
        " 'paths': {'read': ['/1', '/2', '/3', '/4', '/5', '/6', '/7']}, 'network': {'hosts': ['h']}}},"
        "{'type': 'result', 'call': 1, 'status': 'succeeded', 'denied': [], 'connections': []}]",
        "tool ran, and succeeded. It was denied nothing, and wrote and sent nothing\n"
        "  granted  read 7 paths; connect h\n");
}

UNIT_TEST(hostile_text_stays_on_its_line)
{
    assert_told("[{'type': 'call', 'seq': 1, 'prepared': {'label': 'a\\nb ran\\u001b[2J'}}]",
                "a\\x0ab ran\\x1b[2J did not run\n");
}

UNIT_TEST(fields_of_other_types_and_records_out_of_order_are_passed_over)
{
    auto_activity struct activity activity = {0};
    fold(&activity,
         "[7, null, {'type': 7}, {'type': 'result', 'call': 1, 'status': 'failed'},"
         "{'type': 'call', 'seq': 5, 'prepared': {'label': 1, 'steps': {}, 'subject': [], 'paths': 2}},"
         "{'type': 'call', 'seq': 4}, {'type': 'call', 'seq': '6'},"
         "{'type': 'result', 'call': 5, 'status': 'failed', 'exit': 'x', 'denied': [1, {'access': 'fly'}],"
         " 'connections': [{'sent': 9223372036854775807}, {'sent': 9}, {'sent': -1}]},"
         "{'type': 'result', 'call': 5, 'status': 'succeeded'}]");
    assert_int_equal(activity.count, 1);
    activity_foreach (call, &activity) {
        assert_string_equal(call->status, "failed");
        assert_int_equal(call->exit, -1);
        assert_true(call->denied.partial);
        assert_int_equal(call->peers[0].sent, INT64_MAX);
        auto_json json_t *value = activity_call_to_json(call);
        assert_true(json_is_null(json_object_get(value, "label")));
        assert_true(json_is_true(json_object_get(value, "moreDenied")));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(interleaved_calls_are_told_apart_and_their_own_writes_are_only_counted),
        cmocka_unit_test(what_is_not_recorded_is_never_nothing),
        cmocka_unit_test(a_call_that_was_undone_wrote_nothing_and_one_that_was_refused_did_not_run),
        cmocka_unit_test(a_call_that_did_nothing_and_a_long_list_of_reads_are_told_briefly),
        cmocka_unit_test(hostile_text_stays_on_its_line),
        cmocka_unit_test(fields_of_other_types_and_records_out_of_order_are_passed_over),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
