#include "cli/single_call.h"

#include "cli/output/abilities.h"
#include "cli/output/say.h"
#include "cli/output/traffic.h"

/* The command's own status, or -1 with an error. */
static int status_of(const struct outcome *outcome, struct error *err)
{
    static const char *const stops[] = {
        [JAIL_TIMED_OUT] = "the command timed out. To give it longer, use --timeout",
        [JAIL_INTERRUPTED] = "the command was interrupted",
        [JAIL_TOO_MUCH_OUTPUT] = "the command was stopped: it printed too much",
        [JAIL_TOO_MANY_FILES] = "the command was stopped: it made too many files",
        [JAIL_TOO_MANY_PROCESSES] = "the command was stopped: it started too many processes",
        [JAIL_OUT_OF_MEMORY] = "the command ran out of memory. To give it more, use --memory",
    };
    if (outcome->status == OUTCOME_REJECTED)
        error_set(err, "nothing was published: %s", outcome->reason);
    else if (outcome->result.end != JAIL_EXITED)
        error_set(err, "%s", stops[outcome->result.end]);
    else
        return outcome->result.status;
    return -1;
}

int single_call_end(struct invocation *invocation, bool ran, const struct outcome *outcome, struct error *err)
{
    auto_strv struct strv left_out = {0};
    const bool failed = ran && outcome->result.status > 0 && !outcome->result.signal;
    abilities_explain(invocation_host(invocation), failed ? JAIL_CAN_SEE_DENIALS : 0, &left_out);
    strv_foreach (line, &left_out)
        say(SAY_FAINT, "stockade: %s", line);
    traffic_say_failures(&outcome->result, "stockade: ");
    if (!ran && err->kind == ERROR_UNRESOLVED)
        return -1;
    const int status = ran ? status_of(outcome, err) : -1;
    const struct error cause = *err;
    if (!invocation_close(invocation, status < 0 ? SINGLE_CALL_FAILURE : status,
                          status < 0 ? cause.text : NULL, err))
        return -1;
    *err = cause;
    return status;
}
