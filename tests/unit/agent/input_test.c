/* What comes from outside: a manifest, a model's arguments and a provider's reply. */
#include "support/unit.h"

#include "agent/chat.h"
#include "agent/parameter.h"
#include "agent/tool_call.h"
#include "agent/tool_manifest.h"
#include "base/mem.h"
#include "base/str.h"

#include <string.h>

/* JSON with ' for ". The caller frees. */
static char *requote(const char *format, const char *text)
{
    const char *slot = strchr(format, '@');
    char *whole = str_format("%.*s%s%s", (int)(slot - format), format, text, slot + 1);
    for (char *at = whole; (at = strchr(at, '\''));)
        *at = '"';
    return whole;
}

static json_t *load(const char *format, const char *text, struct error *err)
{
    auto_free char *manifest = requote(format, text);
    unit_write("tools.json", manifest);
    return tool_manifest_read("tools.json", err);
}

UNIT_TEST(a_manifests_fault_is_named_with_its_place)
{
    static const char *const rows[][2] = {
        {"'command': []", ".tools[0].command: must be"},
        {"'command': 'ls'", "must be an array"},
        {"'command': ['ls', 1]", "command[1]: must be a string"},
        {"'command': ['ls', '{q}']", "no argument \"q\""},
        {"'command': ['ls', '--in={s}']", "never spliced"},
        {"'command': ['{s}']", "only from an enum"},
        {"'command': ['ls'], 'inputs': ['{s}']", "of the type path"},
        {"'command': ['ls'], 'outputs': ['']", "is empty"},
        {"'command': ['ls'], 'write': ['{s}']", "a fixed path"},
        {"'command': ['ls'], 'hosts': ['*.example.com']", "no wildcards"},
        {"'command': ['ls'], 'approval': 'yes'", "true or false"},
        {"'command': ['ls'], 'approval': true, 'approval': false", "duplicate"},
        {"'command': ['ls'], 'limits': {'seconds': 0}", "limits.seconds: must be"},
        {"'command': ['ls'], 'limits': {'memory': 5}", "limits.memory: must be"},
        {"'command': ['ls']}, {'name': 't'", "an earlier tool"},
        {"'command': ['ls']}, {'name': 'a b'", "a name is"},
        {"'command': ['ls']}, {'name': 'u', 'args': {'a': {'type': 'float'}}", "args.a.type"},
        {"'command': ['ls']}, {'name': 'u', 'args': {'a': {'type': 'enum'}}", "args.a.values"},
        {"'command': ['ls']}, {'name': 'u', 'args': {'a': {'type': 'integer', 'minimum': 2, 'maximum': 1}}",
         "above the maximum"},
        {"'command': ['ls']}, {'name': 'u', 'delegate': {'tools': ['v']}", "must name a tool"},
        {"'delegate': {}", "args: unknown key"},
    };
    struct error err;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_null(
            load("{'tools': [{'name': 't', 'args': {'s': {'type': 'string'}}, @}]}", rows[i][0], &err));
        assert_int_equal(err.kind, ERROR_INPUT);
        unit_assert_contains(err.text, rows[i][1]);
    }
    assert_null(load("{@}", "'version': 2, 'new': 1", &err));
    unit_assert_contains(err.text, "version 2");
    auto_json json_t *saved =
        load("\xef\xbb\xbf{'tools':\r\n[{'name': 't', 'args': {'s': {'type': 'string'}}, @}]}\r\n",
             "'command': ['sh', '-c', 's=$1; echo ${s} {}', '', '{s}']", &err);
    assert_non_null(saved);
}

UNIT_TEST(an_argument_is_one_word_of_its_type_or_is_refused)
{
    static const char *const range = "'integer', 'minimum': -1, 'maximum': 9",
                             *const hosts = "'host', 'values': ['API.example.com']";
    const char *const rows[][3] = {
        {"'string'", "'a b; $(c) {a}'", "a b; $(c) {a}"},
        {"'string'", "1", NULL},
        {"'string'", "'a\\u0000b'", NULL},
        {"'string'", "'a', 'a': 'b'", NULL},
        {"'string', 'pattern': 'v[0-9]'", "'v10'", NULL},
        {range, "-1", "-1"},
        {range, "-2", NULL},
        {range, "10", NULL},
        {range, "1.5", NULL},
        {range, "'1'", NULL},
        {"'integer'", "99999999999999999999", NULL},
        {"'enum', 'values': ['on', 'off']", "'off'", "off"},
        {"'enum', 'values': ['on', 'off']", "'o'", NULL},
        {"'path'", "'./a//b'", "a/b"},
        {"'path'", "''", NULL},
        {"'path'", "'/a'", NULL},
        {"'path'", "'a/../b'", NULL},
        {"'path'", "'./-rf'", NULL},
        {"'path'", "'a\\nb'", NULL},
        {hosts, "'api.EXAMPLE.com.'", "api.example.com"},
        {hosts, "'api.example.com.example.org'", NULL},
        {hosts, "'xapi.example.com'", NULL},
        {hosts, "'example.com'", NULL},
        {hosts, "'api.example.com:22'", NULL},
        {"'host'", "'https://example.com/'", NULL},
    };
    struct error err;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_json json_t *manifest = load(
            "{'tools': [{'name': 't', 'command': ['ls'], 'args': {'a': {'type': @}}}]}", rows[i][0], &err);
        const json_t *tool = tool_find(json_object_get(manifest, "tools"), "t");
        auto_free char *arguments = requote("{'a': @}", rows[i][1]);
        assert_non_null(tool);
        assert_null(tool_call_read_arguments(tool, "{}", &err));
        auto_json json_t *words = tool_call_read_arguments(tool, arguments, &err);
        if (!str_equal(json_text(words, "a"), rows[i][2]))
            fail_msg("%s as %s", rows[i][1], rows[i][0]);
    }
    auto_free char *text = memset(mem_alloc(PARAMETER_MOST_BYTES + 2, 1), 'a', PARAMETER_MOST_BYTES + 1);
    auto_json json_t *parameter = json_pack("{ss}", "type", "string"), *value = json_string(text);
    assert_null(parameter_read(parameter, value, &err));
}

static bool parse(const char *format, const char *text, struct chat_reply *reply, struct error *err)
{
    auto_free char *body = requote(format, text);
    return chat_parse(body, strlen(body), reply, err);
}

UNIT_TEST(usage_is_valid_absent_or_a_violation)
{
    static const struct {
        const char *usage;
        enum budget_effect effect;
    } rows[] = {
        {"{'prompt_tokens': 3, 'completion_tokens': 4, 'total_tokens': 7}", BUDGET_USED},
        {"{'prompt_tokens': 3, 'completion_tokens': 4}", BUDGET_USED},
        {"null", BUDGET_UNCERTAIN},
        {"{}", BUDGET_UNCERTAIN},
        {"{'prompt_tokens': null, 'completion_tokens': null, 'total_tokens': null}", BUDGET_UNCERTAIN},
        {"{'seconds': 2}", BUDGET_UNCERTAIN},
        {"{'prompt_tokens': 3, 'completion_tokens': 4, 'total_tokens': null}", BUDGET_USED},
        {"{'prompt_tokens': 0, 'completion_tokens': 0, 'total_tokens': 0}", BUDGET_UNCERTAIN},
        {"{'prompt_tokens': 9, 'completion_tokens': -2, 'total_tokens': 7}", BUDGET_VIOLATED},
        {"{'prompt_tokens': 1, 'completion_tokens': '4'}", BUDGET_VIOLATED},
        {"{'prompt_tokens': 1.5, 'completion_tokens': 1.5, 'total_tokens': 3}", BUDGET_VIOLATED},
        {"{'prompt_tokens': 18446744073709551615, 'completion_tokens': 2}", BUDGET_VIOLATED},
        {"7", BUDGET_VIOLATED},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;
        auto_chat_reply struct chat_reply reply;
        assert_false(parse("{'usage': @}", rows[i].usage, &reply, &err));
        assert_int_equal(budget_effect_of(100, true, reply.has_usage ? &reply.usage : NULL), rows[i].effect);
    }
}

UNIT_TEST(a_reply_is_made_fit_to_send_back_or_is_refused)
{
    auto_buffer struct buffer many = {0};
    buffer_adds(&many, "'message': {'tool_calls': [0");
    for (int i = 0; i < CHAT_MOST_CALLS; i++)
        buffer_adds(&many, ",0");
    buffer_adds(&many, "]}");
    const char *const rows[][2] = {
        {"", "no message"},
        {"'message': {'refusal': 'No.'}", "refused: No."},
        {"'message': {}, 'finish_reason': 'content_filter'", "content filter"},
        {"'message': {'tool_calls': {}}", "not a list"},
        {"'message': {'tool_calls': [{'type': 'custom'}]}", "names no function"},
        {"'message': {}}], 'error': {'message': 'Busy'}, 'x': [{", "an error: Busy"},
        {many.data, "more than 64"},
    };
    struct error err;
    auto_chat_reply struct chat_reply reply;
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_false(parse("{'choices': [{@}]}", rows[i][0], &reply, &err));
        unit_assert_contains(err.text, rows[i][1]);
    }
    assert_true(parse("{'choices': [{'message': {'tool_calls': [@]}}]}",
                      "{'function': {'name': 't', 'arguments': {'n': 1}}}", &reply, &err));
    const json_t *call = json_array_get(json_object_get(reply.message, "tool_calls"), 0);
    assert_true(strlen(json_text(call, "id")) > 0);
    assert_string_equal(json_text(json_object_get(call, "function"), "arguments"), "{\"n\": 1}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_manifests_fault_is_named_with_its_place),
        unit_in_directory(an_argument_is_one_word_of_its_type_or_is_refused),
        unit_in_directory(usage_is_valid_absent_or_a_violation),
        unit_in_directory(a_reply_is_made_fit_to_send_back_or_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
