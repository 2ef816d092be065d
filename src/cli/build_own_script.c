#include "cli/build_own_script.h"

#include "base/str.h"
#include "cli/output/say.h"
#include "os/interrupt.h"
#include "scripts/job.h"

#include <inttypes.h>

/* How it ended, if that is not well; else NULL. The caller frees. */
static char *cause_of(const struct build_own *own, const struct outcome *outcome)
{
    const struct jail_result *result = &outcome->result;
    if (outcome->reason)
        return str_format("failed: %s", outcome->reason);
    if (result->end == JAIL_TIMED_OUT)
        return str_format("timed out after %" PRIu64 " s (--timeout gives it longer)", own->terms->seconds);
    if (result->end != JAIL_EXITED)
        return str_copy("was stopped");
    if (result->status != 0)
        return str_format("exited with %d", result->status);
    return own->terms->strict && result->denials.count
               ? str_copy("was denied something, and under --strict that fails it")
               : NULL;
}

static json_t *entry_of(const struct project_script *script, const struct project_terms *terms,
                        const struct jail_result *result, const char *cause)
{
    return json_pack("{so ss ss si sI so so ss*}", "path", json_from_bytes(script->step->package->location),
                     "event", script->step->event, "status", cause ? "failed" : "succeeded", "exit",
                     result->status, "milliseconds", (json_int_t)result->milliseconds, "grant",
                     permit_to_json(terms->permit), "denied", jail_events_to_json(&result->denials), "reason",
                     cause);
}

bool build_own_script_run(struct build_own *own, const struct project_script *script, struct error *err)
{
    if (!project_script_has_command(script))
        return true;
    const struct tree_package *package = script->step->package;
    const char *event = script->step->event;
    auto_free char *dir = tree_path(script->context->tree, package);
    if (interrupt_pending())
        return error_set(err, "interrupted before the %s script of %s", event, dir);
    const struct project_terms terms = {own->project, own->user_dirs, &(struct permit){0},
                                        own->hooks.open_run(own->hooks.context, err), own->terms->seconds};
    if (!terms.invocation)
        return false;
    say(SAY_PLAIN, "%s %s (the project's own): %s", project_scripts_owner(package), event,
        lifecycle_script(package, event));
    auto_project_result struct project_result result = {0};
    if (!project_script_run(script, &terms, &result, err))
        return error_wrap(err, "the %s script of %s/package.json", event, dir);
    const struct jail_result *ended = &result.outcome.result;
    auto_free char *cause = cause_of(own, &result.outcome);
    json_array_append_new(own->entries, entry_of(script, &terms, ended, cause));
    const bool refused = own->terms->strict && ended->denials.count;
    return !cause || error_of(err, refused ? ERROR_REFUSED : ERROR_FAILED, 0,
                              "the %s script of %s/package.json %s", event, dir, cause);
}
