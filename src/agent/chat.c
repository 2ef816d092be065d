#include "agent/chat.h"

#include "agent/parameter.h"
#include "base/hash.h"
#include "base/mem.h"
#include "base/str.h"

static json_t *tool_definition(const json_t *tool)
{
    json_t *properties = json_object(), *required = json_array(), *parameter;
    const char *name;
    json_object_foreach (json_object_get(tool, "args"), name, parameter) {
        json_object_set_new(properties, name, parameter_schema(parameter));
        json_array_append_new(required, json_string(name));
    }
    return json_pack("{ss s{ss ss* s{ss so so sb}}}", "type", "function", "function", "name",
                     json_text(tool, "name"), "description", json_text(tool, "description"), "parameters",
                     "type", "object", "properties", properties, "required", required, "additionalProperties",
                     false);
}

static void add_message(json_t *request, json_t *message)
{
    json_array_append_new(json_object_get(request, "messages"), mem_check(message));
}

json_t *chat_begin(const char *model, const json_t *tools, const char *instructions, const char *prompt)
{
    json_t *request = json_pack("{so s[]}", "model", json_from_bytes(model), "messages");
    if (instructions)
        add_message(request, json_pack("{ss ss}", "role", "system", "content", instructions));
    add_message(request, json_pack("{ss so}", "role", "user", "content", json_from_bytes(prompt)));
    /* An empty list is an error to some providers. */
    if (json_array_size(tools))
        json_object_set_new(request, "tools", json_array());
    size_t index;
    const json_t *tool;
    json_array_foreach (tools, index, tool)
        json_array_append_new(json_object_get(request, "tools"), tool_definition(tool));
    return request;
}

void chat_add_reply(json_t *request, const struct chat_reply *reply)
{
    add_message(request, json_incref(reply->message));
}

void chat_add_result(json_t *request, const json_t *call, const json_t *result)
{
    auto_free char *text = mem_check(json_dumps(result, JSON_COMPACT));
    add_message(request, json_pack("{ss ss ss}", "role", "tool", "tool_call_id", json_text(call, "id"),
                                   "content", text));
}

char *chat_body(json_t *request, int64_t output)
{
    json_object_set_new(request, "max_completion_tokens", json_integer(output));
    return mem_check(json_dumps(request, JSON_COMPACT));
}

static int64_t read_count(const json_t *usage, const char *key)
{
    const json_t *value = json_object_get(usage, key);
    const double number = json_number_value(value);
    if (!json_is_number(value) || number < 0)
        return BUDGET_NOT_A_COUNT;
    if (number >= 0x1p53)
        return INT64_MAX;
    return (double)(int64_t)number == number ? (int64_t)number : BUDGET_NOT_A_COUNT;
}

static bool is_given(const json_t *value)
{
    return value && !json_is_null(value);
}

static bool has_count(const json_t *usage)
{
    return is_given(json_object_get(usage, "prompt_tokens")) ||
           is_given(json_object_get(usage, "completion_tokens")) ||
           is_given(json_object_get(usage, "total_tokens"));
}

/* A request always costs something, so a usage of all zeros means that the provider did not report one. */
static void read_usage(const json_t *usage, struct chat_reply *reply)
{
    struct budget_usage *read = &reply->usage;
    *read = (struct budget_usage){read_count(usage, "prompt_tokens"), read_count(usage, "completion_tokens"),
                                  read_count(usage, "total_tokens")};
    if (!is_given(json_object_get(usage, "total_tokens")) &&
        __builtin_add_overflow(read->input, read->output, &read->total))
        read->total = INT64_MAX;
    const bool absent = !is_given(usage) || (json_is_object(usage) && !has_count(usage));
    reply->has_usage = !absent && (read->input || read->output || read->total);
}

static bool read_call(const json_t *call, json_t *calls, struct error *err)
{
    const json_t *function = json_object_get(call, "function"),
                 *arguments = json_object_get(function, "arguments");
    const char *id = json_text(call, "id");
    if (!json_text(function, "name"))
        return error_set(err, "a tool call in it names no function");
    auto_free char *token = hash_random_hex(8);
    auto_free char *text = json_is_string(arguments) || !arguments ? str_copy(json_string_value(arguments))
                                                                   : json_dumps(arguments, JSON_ENCODE_ANY);
    json_array_append_new(calls, json_pack("{ss ss s{ss ss}}", "id", id && *id ? id : token, "type",
                                           "function", "function", "name", json_text(function, "name"),
                                           "arguments", text ? text : ""));
    return true;
}

static bool read_choice(const json_t *choice, struct chat_reply *reply, struct error *err)
{
    const json_t *message = json_object_get(choice, "message"), *call;
    const json_t *proposed = json_object_get(message, "tool_calls");
    const char *refusal = json_text(message, "refusal"), *finish = json_text(choice, "finish_reason");
    if (!json_is_object(message))
        return error_set(err, "it has no message");
    if (refusal && *refusal)
        return error_set(err, "the model refused: %s", refusal);
    if (str_equal(finish, "content_filter"))
        return error_set(err, "the provider's content filter withheld it");
    if (is_given(json_object_get(message, "content")) && !json_text(message, "content"))
        return error_set(err, "its content is not text");
    if (is_given(proposed) && !json_is_array(proposed))
        return error_set(err, "its tool calls are not a list");
    if (json_array_size(proposed) > CHAT_MOST_CALLS)
        return error_set(err, "it has more than %d tool calls", CHAT_MOST_CALLS);
    auto_json json_t *calls = json_array();
    size_t index;
    json_array_foreach (proposed, index, call)
        if (!read_call(call, calls, err))
            return false;
    reply->cut_off = str_equal(finish, "length");
    reply->message = json_pack("{ss ss? sO*}", "role", "assistant", "content", json_text(message, "content"),
                               "tool_calls", json_array_size(calls) ? calls : NULL);
    return true;
}

static const char *error_message_in(const json_t *body)
{
    const json_t *error = json_object_get(body, "error");
    return json_is_string(error) ? json_string_value(error) : json_text(error, "message");
}

bool chat_parse(const char *bytes, size_t length, struct chat_reply *reply, struct error *err)
{
    *reply = (struct chat_reply){0};
    json_error_t cause;
    auto_json json_t *body = json_loadb(bytes, length, 0, &cause);
    /* A count that is too large for an integer must still be seen, as a violation. */
    if (!body && json_error_code(&cause) == json_error_numeric_overflow)
        body = json_loadb(bytes, length, JSON_DECODE_INT_AS_REAL, &cause);
    if (!body)
        return error_set(err, "it is not JSON that can be read (line %d, column %d)", cause.line,
                         cause.column);
    read_usage(json_object_get(body, "usage"), reply);
    if (error_message_in(body))
        return error_set(err, "it is an error: %s", error_message_in(body));
    return read_choice(json_array_get(json_object_get(body, "choices"), 0), reply, err);
}

void chat_reply_free(struct chat_reply *reply)
{
    json_decref(reply->message);
    *reply = (struct chat_reply){0};
}

char *chat_error_message(const char *bytes, size_t length)
{
    auto_json json_t *body = json_loadb(bytes, length, 0, NULL);
    return str_copy(error_message_in(body));
}
