#include "agent/action.h"

#include "agent/proposal.h"
#include "base/str.h"
#include "base/text.h"
#include "call/environment.h"
#include "call/run.h"

#include <sys/param.h>

enum {
    MOST_DENIALS_TOLD = 10
};

static json_t *tell(const struct call *call, const struct outcome *outcome)
{
    const struct jail_result *result = &outcome->result;
    const size_t kept = MIN(result->output.length, AGENT_MOST_TOLD), cut = result->output.length - kept;
    auto_free char *output = text_escape(buffer_text(&result->output) + cut, kept, TEXT_UTF8);
    json_t *told = json_pack("{ss si ss}", "status", outcome_status_name(outcome->status), "exit",
                             result->status, "output", output);
    if (cut)
        json_object_set_new(told, "outputCut", json_true());
    if (outcome->reason || result->end != JAIL_EXITED)
        json_object_set_new(told, "reason",
                            json_from_bytes(outcome->reason ? outcome->reason : jail_end_name(result->end)));
    const struct jail_events first = {.items = result->denials.items,
                                      .count = MIN(result->denials.count, MOST_DENIALS_TOLD)};
    if (first.count)
        json_object_set_new(told, "denied", jail_events_to_json(&first));
    if (outcome->status == OUTCOME_SUCCEEDED && call->outputs.count)
        json_object_set_new(told, "published", json_from_strv(&call->outputs));
    return told;
}

json_t *action_run(const struct member *member, const json_t *tool, json_t *words, struct error *err)
{
    const struct team *team = member->team;
    auto_call struct call call = {
        .subject = json_pack("{ss sO so}", "tool", json_text(tool, "name"), "arguments", words, "model",
                             json_from_bytes(team->request->model)),
        .turn = member->turn,
        .cwd = str_copy(team->cwd),
        .deadline = member->deadline,
        .no_wait = team->request->no_wait,
    };
    toolchain_grant(&team->toolchain, &call);
    environment_keep(&call);
    if (!proposal_fill(tool, words, team->user_dirs, &call, err))
        return NULL;
    auto_outcome struct outcome outcome;
    return call_run(member->invocation, &call, &outcome, err) ? tell(&call, &outcome) : NULL;
}
