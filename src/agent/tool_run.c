#include "agent/tool_run.h"

#include "agent/tool_call.h"
#include "base/str.h"
#include "base/text.h"
#include "call/access.h"
#include "call/environment.h"
#include "call/run.h"
#include "call/toolchain.h"

#include <sys/param.h>

enum {
    MOST_DENIALS_SHOWN = 10
};

static json_t *result_for_model(const struct call *call, const struct outcome *outcome)
{
    const struct jail_result *result = &outcome->result;
    const size_t kept = MIN(result->output.length, AGENT_MOST_TOOL_OUTPUT),
                 cut = result->output.length - kept;
    auto_free char *output = text_escape(buffer_text(&result->output) + cut, kept, TEXT_UTF8);
    json_t *summary = json_pack("{ss si ss}", "status", outcome_status_name(outcome->status), "exit",
                                result->status, "output", output);
    if (cut)
        json_object_set_new(summary, "outputCut", json_true());
    if (outcome->reason || result->end != JAIL_EXITED)
        json_object_set_new(summary, "reason",
                            json_from_bytes(outcome->reason ? outcome->reason : jail_end_name(result->end)));
    const struct jail_events first = {.items = result->denials.items,
                                      .count = MIN(result->denials.count, MOST_DENIALS_SHOWN)};
    if (result->denials.partial)
        json_object_set_new(summary, "moreDenied", json_true());
    if (first.count)
        json_object_set_new(summary, "denied", jail_events_to_json(&first));
    if (outcome->status == OUTCOME_SUCCEEDED && call->outputs.count)
        json_object_set_new(summary, "published", json_from_strv(&call->outputs));
    return summary;
}

json_t *tool_run(const struct agent *agent, const json_t *tool, json_t *words, struct error *err)
{
    const struct agent_tree *tree = agent->tree;
    auto_call struct call call = {
        .subject = json_pack("{ss sO so}", "tool", json_text(tool, "name"), "arguments", words, "model",
                             json_from_bytes(tree->request->model)),
        .turn = agent->turn,
        .cwd = str_copy(tree->cwd),
        .deadline = agent->deadline,
        .no_wait = tree->request->no_wait,
    };
    call_grant_toolchain(&call, &tree->toolchain);
    environment_keep(&call);
    if (!tool_call_fill(tool, words, tree->user_dirs, &call, err))
        return NULL;
    auto_outcome struct outcome outcome;
    return call_run(agent->invocation, &call, &outcome, err) ? result_for_model(&call, &outcome) : NULL;
}
