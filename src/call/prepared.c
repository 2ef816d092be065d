#include "call/prepared.h"

#include "base/str.h"
#include "base/wire.h"
#include "call/invocation_state.h"
#include "call/secrets.h"
#include "jail/limits.h"

#include <string.h>

struct share prepared_share(const struct invocation *invocation, const struct call *call)
{
    const struct jail_limits *limits = &call->plan.limits;
    const struct share *usual = call->in_profile ? &(struct share){0} : &invocation->settings.call;
    return (struct share){limits->memory_bytes ? limits->memory_bytes : usual->memory_bytes,
                          limits->cpus ? limits->cpus : usual->cpus};
}

json_t *prepared_mask(const struct invocation *invocation, const struct call *call, const json_t *value)
{
    auto_strv struct strv secrets = {0};
    strv_add_all(&secrets, &invocation->secrets);
    strv_add_all(&secrets, &call->secrets);
    return secrets_mask(value, &secrets);
}

/* An empty value is left out. Takes the reference. */
static void put(json_t *object, const char *key, json_t *value)
{
    if (json_array_size(value) || json_object_size(value))
        json_object_set(object, key, value);
    json_decref(value);
}

static void group(json_t *groups, const char *name, const char *path)
{
    if (!json_object_get(groups, name))
        json_object_set_new(groups, name, json_array());
    json_array_append_new(json_object_get(groups, name), json_from_bytes(path));
}

static json_t *describe_env(const struct call *call, const struct strv *env)
{
    json_t *list = json_array();
    strv_foreach (entry, env) {
        const int length = (int)strcspn(entry, "=");
        auto_free char *masked = str_format("%.*s=" SECRETS_MASK, length, entry);
        const bool secret = entry[length] && strv_has(&call->secrets, entry + length + 1);
        json_array_append_new(list, json_from_bytes(secret ? masked : entry));
    }
    return list;
}

static json_t *describe_steps(const struct call *call)
{
    json_t *steps = json_array();
    for (size_t i = 0; i < call->step_count; i++) {
        json_t *step = json_pack("{so so}", "name", json_from_bytes(call->steps[i].name), "argv",
                                 json_from_strv(&call->steps[i].argv));
        put(step, "env", describe_env(call, &call->steps[i].env));
        json_array_append_new(steps, step);
    }
    return steps;
}

static json_t *describe_paths(const struct call *call)
{
    static const char *const staged[] = {
        [STAGE_PACKAGE] = "writeStaged",    [STAGE_PRIVATE] = "writeStaged", [STAGE_PATH] = "writeStaged",
        [STAGE_HOME_WRITE] = "writeStaged", [STAGE_HOME_READ] = "read",      [STAGE_UNDO] = "undo",
        [STAGE_OUTSIDE] = "writeStaged",    [STAGE_SCRATCH] = "writeStaged",
    };
    json_t *paths = json_object();
    for (size_t i = 0; i < call->stage.path_count; i++)
        group(paths, staged[call->stage.paths[i].kind], call->stage.paths[i].path);
    for (size_t i = 0; i < call->plan.rule_count; i++) {
        const struct jail_rule *rule = &call->plan.rules[i];
        group(paths, rule->access == JAIL_WRITE ? "writeInPlace" : jail_access_name(rule->access),
              rule->path);
    }
    for (size_t i = 0; i < call->plan.substitute_count; i++)
        group(paths, "substitute", call->plan.substitutes[i].path);
    return paths;
}

static json_t *describe_network(const struct jail_network *network)
{
    json_t *description = json_object();
    put(description, "hosts", json_from_strv(&network->public_hosts));
    put(description, "userHosts", json_from_strv(&network->user_hosts));
    if (network->diversion)
        put(description, "standIns", json_from_strv(&network->diversion->hosts));
    if (network->any_public_host)
        json_object_set_new(description, "anyPublicHost", json_true());
    return description;
}

static json_t *describe_limits(const struct invocation *invocation, const struct call *call)
{
    const struct jail_limits *limits = &call->plan.limits;
    const struct share share = prepared_share(invocation, call);
    return json_pack("{sI sI sI sI}", "seconds",
                     (json_int_t)(limits->seconds ? limits->seconds : JAIL_DEFAULT_SECONDS), "processes",
                     (json_int_t)(limits->processes ? limits->processes : JAIL_DEFAULT_PROCESSES), "memory",
                     (json_int_t)share.memory_bytes, "cpus", (json_int_t)share.cpus);
}

/* Stands for the very bytes that masking and escaping hide. */
static struct hash digest(const struct invocation *invocation, const struct call *call)
{
    auto_buffer struct buffer bytes = {0};
    wire_add_list(&bytes, &call->env);
    for (size_t i = 0; i < call->step_count; i++) {
        wire_add_list(&bytes, &call->steps[i].argv);
        wire_add_list(&bytes, &call->steps[i].env);
    }
    for (size_t i = 0; i < call->plan.substitute_count; i++)
        wire_add_text(&bytes, call->plan.substitutes[i].text);
    return key_digest(&invocation->key, &bytes);
}

static void describe_access(const struct call *call, json_t *asked)
{
    put(asked, "paths", describe_paths(call));
    put(asked, "network", describe_network(&call->plan.network));
    put(asked, "env", describe_env(call, &call->env));
}

static void describe_profile(const struct call *call, json_t *asked)
{
    auto_strv struct strv names = {0};
    strv_foreach (entry, &call->env)
        strv_take(&names, str_copy_n(entry, strcspn(entry, "=")));
    strv_sort_unique(&names);
    json_object_set_new(asked, "profile", json_string("project"));
    put(asked, "envNames", json_from_strv(&names));
}

json_t *prepared_call(const struct invocation *invocation, const struct call *call, json_t *inputs)
{
    auto_json json_t *asked = json_pack("{so so so}", "label", json_from_bytes(call->label), "steps",
                                        describe_steps(call), "cwd", json_from_bytes(call->cwd));
    put(asked, "subject", json_incref(call->subject));
    put(asked, "inputs", json_incref(inputs));
    put(asked, "outputs", json_from_strv(&call->outputs));
    (call->in_profile ? describe_profile : describe_access)(call, asked);
    put(asked, "links", json_from_strv(&call->links));
    put(asked, "wrappers", json_from_strv(&call->wrappers));
    put(asked, "limits", describe_limits(invocation, call));
    if (call->plan.policy != JAIL_POLICY_ON)
        json_object_set_new(asked, "policy",
                            json_string(call->plan.policy == JAIL_POLICY_BARE ? "bare" : "off"));

    json_t *prepared = prepared_mask(invocation, call, asked);
    json_object_update_new(prepared, invocation_context(invocation));
    json_object_update_new(prepared, json_pack("{sI sb ss}", "turn", (json_int_t)call->turn, "ask", call->ask,
                                               "digest", digest(invocation, call).hex));
    return prepared;
}

json_t *prepared_result(const struct invocation *invocation, const struct call *call,
                        const struct outcome *outcome)
{
    const struct jail_result *result = &outcome->result;
    auto_json json_t *told = json_object();
    if (outcome->reason)
        json_object_set_new(told, "reason", json_from_bytes(outcome->reason));
    if (outcome->step) {
        json_object_update_new(told, json_pack("{so so}", "step", json_from_bytes(outcome->step), "denied",
                                               jail_events_to_json(&result->denials)));
        jail_result_describe_network(result, told);
    }
    json_t *fields = json_pack("{ss}", "status", outcome_status_name(outcome->status));
    if (outcome->step)
        json_object_update_new(fields,
                               json_pack("{ss si sI so}", "end", jail_end_name(result->end), "exit",
                                         result->status, "milliseconds", (json_int_t)result->milliseconds,
                                         "layers", json_from_strv(&result->layers)));
    if (outcome->replayed)
        json_object_set(fields, "replayed", outcome->replayed);
    if (result->denials.overflowed || result->denials.partial)
        json_object_set_new(fields, "moreDenied", json_true());
    json_object_update_new(fields, prepared_mask(invocation, call, told));
    return fields;
}
