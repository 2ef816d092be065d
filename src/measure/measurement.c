#include "measure/measurement.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/local_specs.h"
#include "measure/connectivity.h"
#include "measure/effects.h"
#include "measure/failure_cause.h"
#include "measure/grant_search.h"
#include "measure/install.h"
#include "measure/isolate.h"
#include "measure/need.h"
#include "measure/origins/description.h"
#include "measure/origins/evidence.h"
#include "measure/provenance.h"
#include "os/system_paths.h"
#include "policy/shape.h"
#include "scripts/bins.h"
#include "tree/order.h"

#include <string.h>

/* What is needed to turn a run with the policy off into a verdict. */
struct verdict_context {
    const struct cell_setup *setup;
    struct strv settings; /* the operator's npm settings */
    const json_t *fixture;
    const struct strv *telemetry; /* as in struct experiment */
    json_t *record;
};

static void set_verdict(json_t *record, enum verdict verdict, json_t *reason)
{
    json_object_update_new(record, json_pack("{ss so}", "verdict", verdict_name(verdict), "reason", reason));
}

static void set_broken_verdict(json_t *record, const char *cause, json_t *reason)
{
    set_verdict(record, VERDICT_BROKEN_WITHOUT_JAIL_TOO, reason);
    json_object_set_new(record, "cause", json_string(cause));
}

/* A denial that even a control gets, though an ordinary install would not; or NULL. */
static const struct jail_event *find_refusal(const struct testbed *testbed, const struct jail_events *denials)
{
    for (const struct jail_event *event = denials->items; event < denials->items + denials->count; event++) {
        bool temporary = false;
        for (const char *const *dir = system_temporary_dirs; *dir; dir++)
            temporary |= path_below(event->target, *dir) != NULL;
        if ((event->action == JAIL_ACTION_WRITE && temporary) || str_starts(event->target, "udp://") ||
            (testbed->containment == CONTAINED_BY_JAIL && str_starts(event->target, "unix://")))
            return event;
    }
    return NULL;
}

/*
 * Whether the jail may be why a run with the policy off failed, though no denial shows it. A client that
 * passes the proxy by fails as it does on a dead host.
 */
static bool may_hide_refusal(const struct testbed *testbed, const struct jail_result *result,
                             const char *cause, bool stranded)
{
    if (str_equal(cause, "dead-host") && testbed->lacks & JAIL_CAN_INTERCEPT && !stranded &&
        !failure_log_has_bad_answer(buffer_text(&result->output)))
        return true;
    return result->denials.partial &&
           (str_equal(cause, "unknown") || failure_log_has_refusal(buffer_text(&result->output)));
}

static void judge_failure(const struct verdict_context *verdict_context, const struct cell *cell,
                          const char *who, bool stranded)
{
    const struct cell_setup *setup = verdict_context->setup;
    const struct jail_result *result = &cell->outcome.result;
    const struct jail_event *refusal = find_refusal(setup->testbed, &result->denials);
    const char *cause = failure_cause_from_log(buffer_text(&result->output));
    if (str_equal(cause, "unknown"))
        cause = result->status == 127 ? "missing-program" : stranded ? "dead-host" : cause;
    if (result->end != JAIL_EXITED) {
        auto_free char *reason = str_format("%s was stopped: %s", who, jail_end_name(result->end));
        set_verdict(verdict_context->record,
                    result->end == JAIL_TIMED_OUT ? VERDICT_HARNESS_TIMEOUT : VERDICT_HARNESS_ERROR,
                    cell_portable_text(setup, reason));
    } else if (refusal) {
        auto_free char *reason =
            str_format("%s failed, and was refused %s. Measure it where user namespaces work, or "
                       "with --disposable-host",
                       who, refusal->target);
        set_verdict(verdict_context->record, VERDICT_HARNESS_ERROR, cell_portable_text(setup, reason));
    } else if (may_hide_refusal(setup->testbed, result, cause, stranded)) {
        auto_free char *reason =
            str_format("%s exited with %d in %s, and this jail cannot tell whether it was the cause", who,
                       result->status, cell->outcome.step);
        set_verdict(verdict_context->record, VERDICT_HARNESS_ERROR, cell_portable_text(setup, reason));
    } else {
        auto_free char *reason =
            str_format("%s exited with %d in %s", who, result->status, cell->outcome.step);
        set_broken_verdict(verdict_context->record, cause, cell_portable_text(setup, reason));
    }
}

/* Only for a run that succeeded: one that failed may have failed for want of an answer. */
static bool needs_no_answer(const struct verdict_context *verdict_context, const struct cell *cell,
                            const struct strv *hosts)
{
    strv_foreach (host, hosts)
        if (!strv_has(verdict_context->telemetry, host))
            return false;
    return !hosts->count || cell_succeeded(cell);
}

/* Why a run that asked for these hosts says nothing of the package, as the end of a sentence; or NULL. */
static char *why_unanswered(const struct verdict_context *verdict_context, const struct cell *cell,
                            const struct strv *hosts)
{
    const struct jail_result *result = &cell->outcome.result;
    const bool failed = result->end == JAIL_EXITED && result->status != 0;
    if (verdict_context->setup->stand_ins)
        return evidence_find_gap(cell->requests, hosts, verdict_context->telemetry, cell_succeeded(cell))
                   ?: (failed ? evidence_explain_failure(cell->requests) : NULL);
    if (needs_no_answer(verdict_context, cell, hosts) || connectivity_shown_by(result, failed) ||
        connectivity_probe(&verdict_context->settings))
        return NULL;
    auto_free char *list = strv_join(hosts, ", ");
    return str_format("asked for %s, and this machine reaches no outside host", list);
}

/* True if the run decides the verdict, which is then set. */
static bool judge_policy_off_run(const struct verdict_context *verdict_context, const struct cell *cell,
                                 const char *who)
{
    const struct jail_result *result = &cell->outcome.result;
    auto_strv struct strv hosts = {0};
    derive_hosts(result, &hosts);
    json_object_set_new(verdict_context->record, "hosts", json_from_strv(&hosts));
    auto_free char *why = why_unanswered(verdict_context, cell, &hosts);
    if (why) {
        auto_free char *reason = str_format("%s %s", who, why);
        set_verdict(verdict_context->record, VERDICT_NETWORK_UNAVAILABLE, json_from_bytes(reason));
        return true;
    }
    if (!cell_succeeded(cell))
        judge_failure(verdict_context, cell, who, hosts.count && !connectivity_shown_by(result, false));
    return !cell_succeeded(cell);
}

/*
 * Runs the dependencies' scripts with the policy off, so that none of their needs is taken for the target's.
 * If a required dependency fails, sets the verdict.
 */
static bool build_dependencies(const struct verdict_context *verdict_context,
                               const struct tree_package *target, struct error *err)
{
    const struct tree *tree = verdict_context->setup->context->tree;
    auto_strv struct strv notices = {0};
    auto_order struct order *order = order_new(tree);
    if (!local_specs_enforce(tree, err) || !bins_guard(tree, &notices, err) || !bins_link_all(tree, err))
        return false;
    for (const struct tree_package *package; (package = order_next(order));) {
        if (package == target)
            continue;
        order_done(order, package);
        if (!tree_is_dependency(package) || !package->has_scripts)
            continue;
        auto_free char *label = identity_label(&package->identity),
                       *who = str_format("its dependency %s", label);
        auto_cell struct cell cell = {0};
        if (!cell_run_in_place(verdict_context->setup, package, false, &cell, err) ||
            !testbed_remove_escaping_links(verdict_context->setup->testbed, err) ||
            !bins_link(tree, package, err))
            return false;
        json_array_append_new(
            json_object_get(verdict_context->record, "dependencies"),
            json_pack("{so si so*}", "package", json_from_bytes(label), "rc", cell.outcome.result.status,
                      "log", cell_succeeded(&cell) ? NULL : cell_log(verdict_context->setup, &cell)));
        if (!cell_succeeded(&cell) && !package->optional)
            return judge_policy_off_run(verdict_context, &cell, who);
    }
    return true;
}

static bool try_grant(struct experiment *experiment, const json_t *value, json_t *record, struct error *err)
{
    auto_grant struct grant grant = {0};
    auto_needs struct needs needs = {0};
    grant_resolve(value, grant_os_here(), &grant);
    needs_from_grant(&grant, &needs);
    const struct attempt *attempt = experiment_try(experiment, &needs, "given", err);
    if (attempt)
        set_verdict(
            record, attempt->pass ? VERDICT_SUFFICIENT : VERDICT_INSUFFICIENT,
            cell_portable_text(&experiment->setup, attempt->why ?: "it did all that the control did"));
    return attempt != NULL;
}

/*
 * A stand-in proves a need, and never that there is none: a script may have refused its answer in silence.
 * Such a record loses its grant.
 */
static void judge_stand_ins(const struct verdict_context *verdict_context,
                            const struct experiment *experiment, const json_t *at_grant)
{
    json_t *record = verdict_context->record;
    json_object_set_new(json_object_get(record, "standIns"), "requests",
                        evidence_list_requests(experiment->attempts[0].cell.requests));
    if (!str_equal(json_text(record, "verdict"),
                   verdict_name(at_grant ? VERDICT_SUFFICIENT : VERDICT_MINIMUM)))
        return;
    auto_free char *why = evidence_find_unused(at_grant ?: json_object_get(record, "grant"),
                                               json_object_get(record, "hosts"), verdict_context->telemetry);
    for (size_t i = 1; i < experiment->count && !why; i++) {
        auto_strv struct strv hosts = {0};
        derive_hosts(&experiment->attempts[i].cell.outcome.result, &hosts);
        if (experiment->attempts[i].is_control)
            why = why_unanswered(verdict_context, &experiment->attempts[i].cell, &hosts);
    }
    if (!why)
        return;
    static const char *const of_minimum[] = {"state", "cost", "grant", "writePaths", "necessity", "ignore"};
    for (size_t i = 0; i < COUNT_OF(of_minimum); i++)
        json_object_del(record, of_minimum[i]);
    auto_free char *reason = str_format("a control %s", why);
    set_verdict(record, VERDICT_NETWORK_UNAVAILABLE, json_from_bytes(reason));
}

static bool run_cells(const struct verdict_context *verdict_context, const struct measure_request *request,
                      const struct tree_package *target, struct error *err)
{
    const struct script_context *context = verdict_context->setup->context;
    auto_script_anchors struct script_anchors anchors;
    script_anchors_find(&anchors, context, target);
    auto_free char *own = tree_path(context->tree, target);
    auto_experiment struct experiment experiment = {
        .setup = *verdict_context->setup,
        .package = target,
        .derive_context = {&anchors.anchors, own, request->version},
        .hooks = &request->hooks,
        .telemetry = verdict_context->telemetry};
    json_to_strv(json_object_get(verdict_context->fixture, "ignore"), &experiment.ignored);
    json_t *record = verdict_context->record;
    bool ok = effects_begin(experiment.setup.testbed, err) && experiment_run_control(&experiment, err);
    if (ok && !judge_policy_off_run(verdict_context, &experiment.attempts[0].cell, "the control"))
        ok = request->at_grant ? try_grant(&experiment, request->at_grant, record, err)
                               : grant_search(&experiment, record, err);
    if (experiment.voided_by && experiment.voided_by->is_control)
        judge_policy_off_run(verdict_context, &experiment.voided_by->cell,
                             experiment.last_control ? "a later control" : "the control");
    else if (experiment.voided_by)
        set_verdict(
            record, VERDICT_HARNESS_TIMEOUT,
            json_string(
                experiment.voided_by->cell.outcome.result.denials.partial
                    ? "a cell ran out of time, and this jail cannot tell whether a denial was the cause"
                    : "a cell that was denied nothing ran out of time"));
    if (experiment.count && experiment.setup.stand_ins)
        judge_stand_ins(verdict_context, &experiment, request->at_grant);
    origins_complete_grant(json_object_get(verdict_context->fixture, "origins"), record);
    json_object_set_new(record, "cells", experiment_cells(&experiment));
    if (experiment.count && experiment.attempts[0].pass)
        json_object_set_new(record, "effects", experiment_effects(&experiment));
    return ok || experiment.voided_by;
}

static const struct tree_package *find_target(const struct measurement *measurement,
                                              const struct install *install, struct error *err)
{
    auto_free char *location = path_join("node_modules", measurement->request->name);
    const struct tree_package *target = tree_find(&install->tree, location);
    if (!target || target->identity.kind != SOURCE_REGISTRY ||
        !str_equal(target->identity.version, measurement->request->version)) {
        error_set(err, "npm did not install the registry's own package of that name and version");
        return NULL;
    }
    json_t *scripts = json_object();
    for (enum lifecycle event = 0; event < LIFECYCLE_COUNT; event++)
        if (target->identity.commands[event])
            json_object_set_new(scripts, lifecycle_name(event),
                                json_from_bytes(target->identity.commands[event]));
    json_object_update_new(measurement->record,
                           json_pack("{so so s[]}", "integrity", json_from_bytes(target->identity.checksum),
                                     "scripts", scripts, "dependencies"));
    return target;
}

static bool measure_installed(const struct measurement *measurement, const struct install *install,
                              struct error *err)
{
    const struct measure_request *request = measurement->request;
    json_t *record = measurement->record, *provenance = json_object_get(record, "provenance");
    const struct tree_package *target = find_target(measurement, install, err);
    if (!target)
        return false;
    auto_script_context struct script_context context;
    script_context_open(&context, &install->project, &install->tree, INSTALL_PLAIN, measurement->user_dirs);
    provenance_add_tools(provenance, &context.toolchain, context.user_agent);
    json_object_set(provenance, "fixtures", json_object_get(install->fixture, "names"));
    if (install->without_companions)
        json_object_set_new(provenance, "withoutCompanions", json_true());
    if (!json_object_size(json_object_get(record, "scripts"))) {
        if (!request->at_grant)
            grant_search_conclude(&(struct needs){0}, record);
        set_verdict(record, request->at_grant ? VERDICT_SUFFICIENT : VERDICT_MINIMUM,
                    json_string("it has no install scripts"));
        return true;
    }
    auto_strv struct strv settings = {0}, telemetry = {0};
    strv_add_all(&settings, &context.npmrc.settings);
    json_to_strv(json_object_get(install->fixture, "telemetry"), &telemetry);
    if (telemetry.count)
        json_object_set_new(provenance, "telemetry", json_from_strv(&telemetry));
    auto_stand_ins struct stand_ins *stand_ins = NULL;
    auto_strv struct strv origins = {0};
    shape_list_keys(json_object_get(install->fixture, "origins"), &origins);
    if (origins.count && !connectivity_reaches_any(&settings, &origins)) {
        auto_free char *own = tree_path(&install->tree, target);
        stand_ins = stand_ins_start(install->fixture, measurement->testbed, &context.toolchain, err);
        if (!stand_ins || !stand_ins_unpin(stand_ins, own, err))
            return false;
        json_object_set_new(record, "standIns", stand_ins_describe(stand_ins));
    }
    const struct cell_setup setup = {.testbed = measurement->testbed,
                                     .context = &context,
                                     .invocation = measurement->invocation,
                                     .seconds = request->seconds,
                                     .offline = stand_ins || connectivity_is_offline(&settings),
                                     .stand_ins = stand_ins};
    const struct verdict_context verdict_context = {&setup, settings, install->fixture, &telemetry, record};
    return isolate_process(measurement->testbed, &context, request, err) &&
           build_dependencies(&verdict_context, target, err) &&
           (json_object_get(record, "verdict") || run_cells(&verdict_context, request, target, err));
}

/*
 * npm refuses a package for another platform, which is a verdict. Its other failures say nothing about the
 * package.
 */
static bool explain_failed_fetch(const struct install *install, json_t *record, struct error *err)
{
    const char *log = buffer_text(&install->log);
    if (strstr(log, "code EBADPLATFORM")) {
        set_broken_verdict(record, failure_cause_from_log(log),
                           json_string("npm refuses to install it on this platform"));
        return true;
    }
    return install_add_log(install, err);
}

static bool fetch_and_measure(const struct measurement *measurement, struct error *err)
{
    const struct measure_request *request = measurement->request;
    const struct measure_hooks *hooks = &request->hooks;
    auto_install struct install install = {0};
    if (hooks->screen) {
        if (!install_fetch(&install, request, measurement->testbed, TREE_LOCKED, err))
            return explain_failed_fetch(&install, measurement->record, err);
        auto_json json_t *resolved = install_list_packages(&install);
        if (!hooks->screen(hooks->context, resolved, measurement->record, err))
            return false;
        if (json_object_get(measurement->record, "verdict"))
            return true;
    }
    if (!install_fetch(&install, request, measurement->testbed, TREE_ON_DISK, err))
        return explain_failed_fetch(&install, measurement->record, err);
    return install_commit(&install, measurement->testbed, err) &&
           measure_installed(measurement, &install, err);
}

void measurement_run(void *argument, struct buffer *answer)
{
    const struct measurement *measurement = argument;
    struct error err = {0};
    umask(S_IWGRP | S_IWOTH);
    if (!fetch_and_measure(measurement, &err))
        set_verdict(measurement->record, VERDICT_HARNESS_ERROR, json_from_bytes(err.text));
    auto_free char *text = json_dumps(measurement->record, JSON_COMPACT);
    buffer_adds(answer, text ?: "");
}
