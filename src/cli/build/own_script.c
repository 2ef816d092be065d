#include "cli/build/own_script.h"

#include "base/str.h"
#include "cli/output/project_report.h"
#include "cli/output/say.h"
#include "os/interrupt.h"
#include "scripts/job.h"
#include "scripts/project/project_scripts.h"
#include "scripts/remedy/expectation.h"

#include <inttypes.h>

/* How it ended, if that is not well; else NULL. The caller frees. */
static char *cause_of(const struct build_own *own, const struct outcome *outcome, bool refused)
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
    return refused ? str_format("was denied something, and under %s that fails it", own->terms->strict_cause)
                   : NULL;
}

static json_t *entry_of(const struct project_script *script, const struct permit *permit,
                        const struct jail_result *result, const char *cause)
{
    return json_pack("{so ss ss si sI sb so so*}", "path", json_from_bytes(script->step->package->location),
                     "event", script->step->event, "status", cause ? "failed" : "succeeded", "exit",
                     result->status, "milliseconds", (json_int_t)result->milliseconds, "unconfined",
                     script->unconfined, "grant", permit_to_json(permit), "reason",
                     cause ? json_from_bytes(cause) : NULL);
}

static void announce(struct build_own *own, const struct project_script *script, const char *label,
                     const struct profile_decision *decision)
{
    if (!script->unconfined && !json_array_size(own->entries))
        strv_foreach (notice, &decision->notices)
            say(SAY_WARNING, "%s", notice);
    say(SAY_PLAIN, "%s (the project's own%s): %s", label, script->unconfined ? ", unconfined" : "",
        lifecycle_script(script->step->package, script->step->event));
}

/* False unless it succeeded. */
static bool report(struct build_own *own, const struct project_script *script,
                   const struct project_report *told, const struct expected *expected, const char *name,
                   struct error *err)
{
    const struct outcome *outcome = &told->result->outcome;
    auto_expectation struct expectation expectation;
    AUTO(jail_events_free) struct jail_events unexpected = {0};
    expectation_open(&expectation, told->context, NULL, expected);
    expectation_sift(&expectation, &outcome->result.denials, &unexpected);
    const bool refused = own->terms->strict && (unexpected.count || unexpected.overflowed);
    auto_free char *cause = cause_of(own, outcome, refused);
    auto_json json_t *entry = entry_of(script, told->permit, &outcome->result, cause);
    project_report_say_script(told, &unexpected, entry);
    json_array_append(own->entries, entry);
    own->failed_with = refused || outcome->result.end != JAIL_EXITED ? 0 : outcome->result.status;
    return !cause || error_of(err, refused ? ERROR_REFUSED : ERROR_FAILED, 0, "%s %s", name, cause);
}

bool build_own_script_run(struct build_own *own, const struct script_context *context,
                          const struct lifecycle_step *step, bool bins, struct error *err)
{
    const bool enclosed = own->terms->enclosed;
    auto_profile_decision struct profile_decision decision = {0};
    if (!enclosed)
        decide_profile(own->terms->policy, grant_os_here(), &decision);
    const struct project_script script = {context, step, bins, decision.unconfined_by != NULL, enclosed};
    if (!project_script_has_command(&script))
        return true;
    auto_free char *dir = tree_path(context->tree, step->package);
    auto_free char *name = str_format("the %s script of %s/package.json", step->event, dir);
    auto_free char *label = project_script_label(&script);
    if (interrupt_pending())
        return error_set(err, "interrupted before the %s script of %s", step->event, dir);
    const struct project_terms terms = {own->project,
                                        own->user_dirs,
                                        &decision.permit,
                                        enclosed ? NULL : own->hooks.open_run(own->hooks.context, err),
                                        own->terms->seconds,
                                        own->terms->policy->user,
                                        true};
    if (enclosed)
        own->hooks.begin_enclosed(own->hooks.context);
    else if (!terms.invocation)
        return false;
    announce(own, &script, label, &decision);
    auto_project_result struct project_result result = {0};
    if (!project_script_run(&script, &terms, &result, err))
        return error_wrap(err, "%s", name);
    const struct project_report told = {
        context,          label,  lifecycle_script(step->package, step->event), step->package->manifest,
        &decision.permit, &result};
    return report(own, &script, &told, &decision.expected, name, err);
}
