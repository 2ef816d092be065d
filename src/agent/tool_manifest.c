#include "agent/tool_manifest.h"

#include "agent/parameter.h"
#include "base/str.h"
#include "call/settings.h"
#include "os/file.h"
#include "policy/host.h"
#include "policy/shape.h"

#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum {
    MOST_NAME_LENGTH = 64,
    MOST_ARGUMENTS = 64,
    MOST_CPUS = 4096,
    MOST_PROCESSES = 1 << 20,
};

/* A tool's lists of words, and the type of argument that may stand in each. */
static const struct list {
    const char *key;
    bool takes_arguments;
    const char *type; /* NULL for any */
} lists[] = {
    {"command", true, NULL}, {"inputs", true, "path"}, {"outputs", true, "path"},
    {"hosts", true, "host"}, {"read", false, NULL},    {"write", false, NULL},
};

json_t *tool_find(const json_t *tools, const char *name)
{
    size_t index;
    json_t *tool;
    json_array_foreach (tools, index, tool)
        if (str_equal(json_text(tool, "name"), name))
            return tool;
    return NULL;
}

char *tool_placeholder(const char *word)
{
    const size_t length = word[0] == '{' ? strspn(word + 1, NAME_LETTERS) : 0;
    return length && str_equal(word + 1 + length, "}") ? str_copy_n(word + 1, length) : NULL;
}

static bool check_name(const char *name, const char *place, struct error *err)
{
    const size_t length = strspn(name, NAME_LETTERS);
    return (length && length <= MOST_NAME_LENGTH && !name[length]) ||
           error_input(err, "%s: a name is 1 to %d letters, digits, _ and -", place, MOST_NAME_LENGTH);
}

static bool check_number(const json_t *object, const char *key, int64_t most, const char *place,
                         struct error *err)
{
    const json_t *value = json_object_get(object, key);
    return !value || (json_integer_value(value) >= 1 && json_integer_value(value) <= most) ||
           error_input(err, "%s.%s: must be a whole number from 1 to %lld", place, key, (long long)most);
}

static bool check_arguments(json_t *tool, const char *place, struct error *err)
{
    if (!json_object_get(tool, "args"))
        json_object_set_new(tool, "args", json_object());
    auto_free char *all = shape_place(place, "args");
    json_t *arguments = json_object_get(tool, "args"), *parameter;
    if (!shape_is(arguments, JSON_OBJECT, all, err))
        return false;
    if (json_object_size(arguments) > MOST_ARGUMENTS)
        return error_input(err, "%s: a tool has at most %d arguments", all, MOST_ARGUMENTS);
    const char *name;
    json_object_foreach (arguments, name, parameter) {
        auto_free char *inner = shape_place(all, name);
        if (!check_name(name, inner, err) || !parameter_check(parameter, inner, err))
            return false;
    }
    return true;
}

/* Refuses a placeholder inside a longer word. "${name}" is a shell's variable, and is allowed. */
static bool check_unspliced(const json_t *arguments, const char *word, const char *place, struct error *err)
{
    for (const char *at = word; (at = strchr(at, '{')); at++) {
        const size_t length = strspn(at + 1, NAME_LETTERS);
        auto_free char *name = str_copy_n(at + 1, length);
        if (at[1 + length] == '}' && (at == word || at[-1] != '$') && json_object_get(arguments, name))
            return error_input(err, "%s: {%s} must be a whole argument, and is never spliced into one", place,
                               name);
    }
    return true;
}

static bool check_word(const json_t *tool, const struct list *list, json_t *value, const char *place,
                       struct error *err)
{
    if (!shape_is(value, JSON_STRING, place, err))
        return false;
    const char *word = json_string_value(value);
    const json_t *arguments = json_object_get(tool, "args");
    auto_free char *name = tool_placeholder(word);
    if (name && !list->takes_arguments)
        return error_input(err, "%s: must be a fixed path. A model's paths go in inputs and outputs", place);
    if (name && !json_object_get(arguments, name))
        return error_input(err, "%s: the tool has no argument \"%s\"", place, name);
    if (name)
        return !list->type || parameter_is(json_object_get(arguments, name), list->type) ||
               error_input(err, "%s: {%s} must be of the type %s", place, name, list->type);
    if (!*word && !str_equal(list->key, "command"))
        return error_input(err, "%s: is empty", place);
    if (!check_unspliced(arguments, word, place, err))
        return false;
    if (!str_equal(list->type, "host"))
        return true;
    auto_free char *host = host_canonical(word, err);
    return host ? json_string_set(value, host) == 0 : error_wrap(err, "%s", place);
}

static bool check_lists(const json_t *tool, const char *place, struct error *err)
{
    for (const struct list *list = lists; list < lists + COUNT_OF(lists); list++) {
        if (!shape_optional(tool, list->key, JSON_ARRAY, place, err))
            return false;
        size_t index;
        json_t *value;
        json_array_foreach (json_object_get(tool, list->key), index, value) {
            auto_free char *inner = str_format("%s.%s[%zu]", place, list->key, index);
            if (!check_word(tool, list, value, inner, err))
                return false;
        }
    }
    const char *program = json_string_value(json_array_get(json_object_get(tool, "command"), 0));
    if (!program || !*program)
        return error_input(err, "%s.command: must be an array of a program and its arguments", place);
    auto_free char *name = tool_placeholder(program);
    return !name || parameter_is(json_object_get(json_object_get(tool, "args"), name), "enum") ||
           error_input(err, "%s.command[0]: a model may choose the program only from an enum", place);
}

/*
 * A host argument that is not listed in "hosts" may only be one of the tool's fixed hosts, if the tool has
 * any.
 */
static void narrow_hosts(const json_t *tool)
{
    auto_strv struct strv hosts = {0}, fixed = {0};
    json_to_strv(json_object_get(tool, "hosts"), &hosts);
    strv_foreach (host, &hosts)
        if (host[0] != '{')
            strv_add(&fixed, host);
    const char *name;
    json_t *parameter;
    json_object_foreach (json_object_get(tool, "args"), name, parameter) {
        auto_free char *word = str_format("{%s}", name);
        if (fixed.count && parameter_is(parameter, "host") && !strv_has(&hosts, word))
            json_object_update_missing_new(parameter, json_pack("{so}", "values", json_from_strv(&fixed)));
    }
}

static bool check_limits(const json_t *tool, const char *place, struct error *err)
{
    const json_t *limits = json_object_get(tool, "limits");
    auto_free char *inner = shape_place(place, "limits");
    if (!limits)
        return true;
    if (!shape_keys(limits, "seconds, memory, cpus, processes", inner, err))
        return false;
    uint64_t bytes;
    const char *memory = json_text(limits, "memory");
    if (json_object_get(limits, "memory") && !(memory && settings_parse_size(memory, &bytes)))
        return error_input(err, "%s.memory: must be a size of 1 MiB or more, such as \"512M\"", inner);
    return check_number(limits, "seconds", AGENT_MOST_SECONDS, inner, err) &&
           check_number(limits, "cpus", MOST_CPUS, inner, err) &&
           check_number(limits, "processes", MOST_PROCESSES, inner, err);
}

struct jail_limits tool_limits(const json_t *tool)
{
    const json_t *given = json_object_get(tool, "limits");
    struct jail_limits limits = {
        .seconds = (uint64_t)json_integer_value(json_object_get(given, "seconds")),
        .cpus = (uint64_t)json_integer_value(json_object_get(given, "cpus")),
        .processes = (uint64_t)json_integer_value(json_object_get(given, "processes")),
    };
    if (json_text(given, "memory")) /* check_limits has parsed it */
        settings_parse_size(json_text(given, "memory"), &limits.memory_bytes);
    return limits;
}

static bool check_delegate(const json_t *tools, json_t *tool, const char *place, struct error *err)
{
    const json_t *delegate = json_object_get(tool, "delegate"), *name;
    auto_free char *inner = shape_place(place, "delegate");
    if (!shape_keys(tool, "name, description, delegate, approval", place, err) ||
        !shape_keys(delegate, "tools, instructions, budget, seconds, turns", inner, err) ||
        !shape_optional(delegate, "tools", JSON_ARRAY, inner, err) ||
        !shape_optional(delegate, "instructions", JSON_STRING, inner, err))
        return false;
    size_t index;
    json_array_foreach (json_object_get(delegate, "tools"), index, name)
        if (!json_is_string(name) || !tool_find(tools, json_string_value(name)))
            return error_input(err, "%s.tools[%zu]: must name a tool of this manifest", inner, index);
    json_object_set_new(tool, "args",
                        json_pack("{s{ss ss}}", "prompt", "type", "string", "description",
                                  "The whole task: the other agent sees nothing else"));
    return check_number(delegate, "budget", AGENT_MOST_TOKENS, inner, err) &&
           check_number(delegate, "seconds", AGENT_MOST_SECONDS, inner, err) &&
           check_number(delegate, "turns", AGENT_MOST_TURNS, inner, err);
}

json_t *tools_for_child(const json_t *tools, const json_t *tool)
{
    const json_t *named = json_object_get(json_object_get(tool, "delegate"), "tools");
    auto_strv struct strv names = {0};
    json_to_strv(named, &names);
    json_t *given = json_array(), *each;
    size_t index;
    json_array_foreach (tools, index, each)
        if (named ? strv_has(&names, json_text(each, "name")) : !json_object_get(each, "delegate"))
            json_array_append(given, each);
    return given;
}

static bool check_tool(const json_t *tools, json_t *tool, const char *place, struct error *err)
{
    auto_free char *name = shape_place(place, "name");
    if (!shape_keys(tool,
                    "name, description, args, command, inputs, outputs, hosts, read, write, limits, "
                    "approval, delegate",
                    place, err) ||
        !shape_required(tool, "name", JSON_STRING, place, err) ||
        !check_name(json_text(tool, "name"), name, err) ||
        !shape_optional(tool, "description", JSON_STRING, place, err))
        return false;
    if (tool_find(tools, json_text(tool, "name")) != tool)
        return error_input(err, "%s: an earlier tool is named \"%s\" too", name, json_text(tool, "name"));
    if (json_object_get(tool, "approval") && !json_is_boolean(json_object_get(tool, "approval")))
        return error_input(err, "%s.approval: must be true or false", place);
    if (json_object_get(tool, "delegate"))
        return check_delegate(tools, tool, place, err);
    if (!check_arguments(tool, place, err) || !check_lists(tool, place, err) ||
        !check_limits(tool, place, err))
        return false;
    narrow_hosts(tool);
    return true;
}

bool tool_manifest_check(json_t *manifest, struct error *err)
{
    const json_int_t version = json_integer_value(json_object_get(manifest, "version"));
    if (version > TOOL_MANIFEST_VERSION)
        return error_input(err, "it is version %lld of the format, and this Stockade reads %d. Upgrade it",
                           version, TOOL_MANIFEST_VERSION);
    if (!shape_keys(manifest, "version, instructions, tools", "", err) ||
        !check_number(manifest, "version", TOOL_MANIFEST_VERSION, "", err) ||
        !shape_optional(manifest, "instructions", JSON_STRING, "", err) ||
        !shape_required(manifest, "tools", JSON_ARRAY, "", err))
        return false;
    json_t *tools = json_object_get(manifest, "tools"), *tool;
    if (json_array_size(tools) > TOOL_MANIFEST_MOST_TOOLS)
        return error_input(err, ".tools: a manifest has at most %d", TOOL_MANIFEST_MOST_TOOLS);
    size_t index;
    json_array_foreach (tools, index, tool) {
        auto_free char *place = str_format(".tools[%zu]", index);
        if (!check_tool(tools, tool, place, err))
            return false;
    }
    return true;
}

json_t *tool_manifest_read(const char *path, struct error *err)
{
    auto_buffer struct buffer text = {0};
    if (!file_read(AT_FDCWD, path, TOOL_MANIFEST_MOST_BYTES, &text, err)) {
        error_as(err, ERROR_INPUT);
        return NULL;
    }
    auto_json json_t *manifest =
        json_parse(path, buffer_text(&text), text.length, JSON_REJECT_DUPLICATES, err);
    if (!manifest || tool_manifest_check(manifest, err))
        return TAKE(manifest);
    error_prefix(err, "%s", path);
    return NULL;
}
