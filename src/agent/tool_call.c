#include "agent/tool_call.h"

#include "agent/parameter.h"
#include "agent/tool_manifest.h"
#include "base/path.h"
#include "base/str.h"
#include "call/access.h"
#include "os/disk_path.h"
#include "policy/sensitive.h"
#include "policy/shape.h"

#include <string.h>

static bool read_words(json_t *parameters, json_t *given, json_t *words, struct error *err)
{
    const char *name;
    json_t *value;
    if (!shape_is(given, JSON_OBJECT, "the arguments", err))
        return false;
    json_object_foreach (given, name, value)
        if (!json_object_get(parameters, name))
            return error_input(err, "the tool has no argument \"%.100s\"", name);
    json_object_foreach (parameters, name, value) {
        auto_free char *word = parameter_read(value, json_object_get(given, name), err);
        if (!word)
            return error_wrap(err, "argument %s", name);
        json_object_set_new(words, name, json_string(word));
    }
    return true;
}

json_t *tool_call_read_arguments(const json_t *tool, const char *arguments, struct error *err)
{
    json_error_t cause;
    /* Providers differ in how they write no arguments. */
    auto_json json_t *given =
        json_loads(*arguments ? arguments : "{}", JSON_REJECT_DUPLICATES | JSON_DECODE_ANY, &cause);
    auto_json json_t *words = json_object();
    if (!given)
        error_input(err, "the arguments are not valid JSON: %s", cause.text);
    return given && read_words(json_object_get(tool, "args"), given, words, err) ? TAKE(words) : NULL;
}

/*
 * Expands one of the tool's lists. Fixed words go to `fixed` and the model's to `chosen`, which may be one
 * list.
 */
static void expand_list(const json_t *tool, const char *key, const json_t *words, struct strv *fixed,
                        struct strv *chosen)
{
    size_t index;
    const json_t *value;
    json_array_foreach (json_object_get(tool, key), index, value) {
        auto_free char *name = tool_placeholder(json_string_value(value));
        const json_t *parameter = name ? json_object_get(json_object_get(tool, "args"), name) : NULL;
        /* A value from the manifest's own list counts as fixed, although the model picks it. */
        strv_add(!name || json_object_get(parameter, "values") ? fixed : chosen,
                 name ? json_text(words, name) : json_string_value(value));
    }
}

/* Any directory below `cwd` may be the root of a project, so each suffix of the path is checked. */
static bool is_sensitive(const char *real, const char *cwd, const char *home, enum sensitivity kind)
{
    const char *rest = path_below(real, home);
    auto_free char *in_home = rest ? str_format("$home/%s", rest) : NULL;
    if (in_home && sensitive_find(in_home, kind))
        return true;
    for (rest = path_below(real, cwd); rest && *rest; rest += strcspn(rest, "/"), rest += *rest == '/') {
        auto_free char *in_project = str_format("$project/%s", rest);
        auto_free char *in_git =
            str_after(rest, ".git/") ? str_format("$git/%s", rest + strlen(".git/")) : NULL;
        if (sensitive_find(in_project, kind) || (in_git && sensitive_find(in_git, kind)))
            return true;
    }
    return false;
}

static bool add_files(const json_t *tool, bool outputs, const json_t *words,
                      const struct user_dirs *user_dirs, struct call *call, struct error *err)
{
    auto_strv struct strv names = {0}, chosen = {0};
    expand_list(tool, outputs ? "outputs" : "inputs", words, &names, &chosen);
    strv_foreach (name, &chosen) {
        auto_free char *whole = path_join(call->cwd, name);
        auto_free char *real = path_resolve(whole, err);
        if (!real)
            return false;
        if (is_sensitive(real, call->cwd, user_dirs->home, SENSITIVE_SECRET))
            return error_refuse(err, "%s may hold secrets, so a model may not choose it", name);
        if (outputs && is_sensitive(real, call->cwd, user_dirs->home, SENSITIVE_CODE))
            return error_refuse(err, "%s leads to code that runs unconfined, so a model may not choose it",
                                name);
    }
    strv_add_all(&names, &chosen);
    for (size_t i = 0; i < names.count; i++) {
        path_clean(names.items[i]);
        strv_add_once(outputs ? &call->outputs : &call->inputs, names.items[i]);
    }
    return true;
}

static bool add_paths(const json_t *tool, const char *key, enum jail_access access, struct call *call,
                      struct error *err)
{
    auto_strv struct strv paths = {0};
    json_to_strv(json_object_get(tool, key), &paths);
    strv_foreach (path, &paths) {
        auto_free char *real = path_resolve(path, err);
        if (!real || !access_grant_path(call, access, real, err))
            return error_wrap(err, "%s %s", key, path);
    }
    return true;
}

bool tool_call_fill(const json_t *tool, const json_t *words, const struct user_dirs *user_dirs,
                    struct call *call, struct error *err)
{
    struct strv *argv = &call_add_step(call, "run")->argv;
    expand_list(tool, "command", words, argv, argv);
    expand_list(tool, "hosts", words, &call->plan.network.user_hosts, &call->plan.network.public_hosts);
    call->label = str_copy(json_text(tool, "name"));
    call->ask = json_is_true(json_object_get(tool, "approval"));
    call->plan.limits = tool_limits(tool);
    if (!add_files(tool, false, words, user_dirs, call, err) ||
        !add_files(tool, true, words, user_dirs, call, err))
        return false;
    access_grant_program(call, argv->items[0]);
    return add_paths(tool, "write", JAIL_WRITE, call, err) && add_paths(tool, "read", JAIL_READ, call, err);
}
