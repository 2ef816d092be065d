#include "agent/state.h"

#include "os/clock.h"
#include "os/interrupt.h"

#include <stdio.h>
#include <sys/param.h>

/* A request for approval ends at the agent's deadline at the latest. */
static enum approval_decision ask_within_deadline(const json_t *prepared, const struct receipt *receipt,
                                                  void *context)
{
    const struct agent *agent = context;
    const struct approver *approver = agent->tree->request->invocation.approver;
    struct receipt shortened = *receipt;
    shortened.deadline = MIN(receipt->deadline, agent->deadline);
    return approver ? approver->ask(prepared, &shortened, approver->context) : APPROVAL_UNAVAILABLE;
}

bool agent_open(struct agent *agent, const char *id, json_t *asked, struct error *err)
{
    struct invocation_request request = agent->tree->request->invocation;
    auto_json json_t *masked = provider_mask(agent->tree->request->provider, asked);
    agent->approver = (struct approver){ask_within_deadline, agent};
    request.command = "agent";
    request.id = id;
    request.request = masked;
    request.approver = &agent->approver;
    agent->invocation = invocation_open(&request, agent->tree->user_dirs, err);
    return agent->invocation != NULL;
}

bool agent_may_continue(const struct agent *agent, struct error *err)
{
    if (interrupt_pending())
        return error_set(err, "the agent was cancelled");
    if (clock_ms() >= agent->deadline)
        return error_set(err, "the agent timed out%s",
                         agent->depth ? "" : ". To give it longer, use --timeout");
    return ledger_is_open(agent->tree->ledger, err);
}

bool agent_close(struct agent *agent, bool done, struct error *err)
{
    if (!done && err->kind == ERROR_UNRESOLVED)
        return false;
    /* A provider's error message may quote the API key. */
    auto_json json_t *said = json_from_bytes(done ? agent->answer : err->text);
    auto_json json_t *masked = provider_mask(agent->tree->request->provider, said);
    const int status = done ? 0 : (int)err->kind;
    if (!done)
        snprintf(err->text, sizeof err->text, "%s", json_string_value(masked));
    return (agent->depth || !agent->tree->ledger || ledger_close(agent->tree->ledger, err)) &&
           invocation_close(agent->invocation, status, json_string_value(masked), err) && done;
}

void agent_free(struct agent *agent)
{
    json_decref(agent->tools);
    invocation_free(&agent->invocation);
    free(agent->answer);
}
