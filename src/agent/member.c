#include "agent/member.h"

#include "os/clock.h"
#include "os/interrupt.h"

#include <stdio.h>
#include <sys/param.h>

/* A question stays open no longer than the agent has left. */
static enum approval_decision ask(const json_t *prepared, const struct receipt *receipt, void *context)
{
    const struct member *member = context;
    const struct approver *approver = member->team->request->invocation.approver;
    struct receipt shortened = *receipt;
    shortened.deadline = MIN(receipt->deadline, member->deadline);
    return approver ? approver->ask(prepared, &shortened, approver->context) : APPROVAL_UNAVAILABLE;
}

bool member_open(struct member *member, const char *id, json_t *asked, struct error *err)
{
    struct invocation_request request = member->team->request->invocation;
    auto_json json_t *masked = provider_mask(member->team->request->provider, asked);
    member->approver = (struct approver){ask, member};
    request.command = "agent";
    request.id = id;
    request.request = masked;
    request.approver = &member->approver;
    member->invocation = invocation_open(&request, member->team->user_dirs, err);
    return member->invocation != NULL;
}

bool member_may_go_on(const struct member *member, struct error *err)
{
    if (interrupt_pending())
        return error_set(err, "the agent was cancelled");
    if (clock_ms() >= member->deadline)
        return error_set(err, "the agent timed out%s",
                         member->depth ? "" : ". To give it longer, use --timeout");
    return ledger_is_open(member->team->ledger, err);
}

bool member_close(struct member *member, bool done, struct error *err)
{
    if (!done && err->kind == ERROR_UNRESOLVED)
        return false;
    /* A provider's complaint may quote the key. */
    auto_json json_t *said = json_from_bytes(done ? member->answer : err->text);
    auto_json json_t *masked = provider_mask(member->team->request->provider, said);
    const int status = done ? 0 : (int)err->kind;
    if (!done)
        snprintf(err->text, sizeof err->text, "%s", json_string_value(masked));
    return (member->depth || !member->team->ledger || ledger_close(member->team->ledger, err)) &&
           invocation_close(member->invocation, status, json_string_value(masked), err) && done;
}

void member_free(struct member *member)
{
    json_decref(member->tools);
    invocation_free(&member->invocation);
    free(member->answer);
}
