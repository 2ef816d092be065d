#include "measure/inquiry.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/local_specs.h"
#include "measure/cause.h"
#include "measure/effects.h"
#include "measure/install.h"
#include "measure/need.h"
#include "measure/outside.h"
#include "measure/provenance.h"
#include "measure/search.h"
#include "measure/seclude.h"
#include "scripts/bins.h"
#include "tree/order.h"

#include <string.h>

/* What the verdict on an open run is made from. */
struct grounds {
    const struct bench *bench;
    struct strv settings; /* the operator's for npm */
    const json_t *fixture;
    json_t *record;
};

static void conclude(json_t *record, enum verdict verdict, json_t *reason)
{
    json_object_update_new(record, json_pack("{ss so}", "verdict", verdict_name(verdict), "reason", reason));
}

static void conclude_broken(json_t *record, const char *cause, json_t *reason)
{
    conclude(record, VERDICT_BROKEN_WITHOUT_JAIL_TOO, reason);
    json_object_set_new(record, "cause", json_string(cause));
}

/* What even a control is refused, though an ordinary install would not be; or NULL. */
static const struct jail_event *find_refusal(const struct world *world, const struct jail_events *denials)
{
    for (const struct jail_event *event = denials->items; event < denials->items + denials->count; event++) {
        const bool temporary = path_below(event->target, "/tmp") || path_below(event->target, "/var/tmp");
        if ((event->action == JAIL_ACTION_WRITE && temporary) || str_starts(event->target, "udp://") ||
            (world->containment == CONTAINED_BY_LANDLOCK && str_starts(event->target, "unix://")))
            return event;
    }
    return NULL;
}

static bool could_not_listen(const struct world *world, const char *log)
{
    return world->containment == CONTAINED_BY_LANDLOCK && strstr(log, "listen EACCES");
}

static void judge_failure(const struct grounds *grounds, const struct cell *cell, const char *who,
                          bool stranded)
{
    const struct bench *bench = grounds->bench;
    const struct jail_result *result = &cell->outcome.result;
    const struct jail_event *refusal = find_refusal(bench->world, &result->denials);
    const char *log = buffer_text(&result->output);
    if (result->end != JAIL_EXITED) {
        auto_free char *reason = str_format("%s was stopped: %s", who, jail_end_name(result->end));
        conclude(grounds->record,
                 result->end == JAIL_TIMED_OUT ? VERDICT_HARNESS_TIMEOUT : VERDICT_HARNESS_ERROR,
                 cell_text(bench, reason));
    } else if (refusal || could_not_listen(bench->world, log)) {
        auto_free char *reason =
            str_format("%s failed, and was refused %s. Measure it where user namespaces work, or "
                       "with --disposable-host",
                       who, refusal ? refusal->target : "a socket to listen on");
        conclude(grounds->record, VERDICT_HARNESS_ERROR, cell_text(bench, reason));
    } else {
        const char *cause = cause_of_log(log);
        if (str_equal(cause, "unknown"))
            cause = result->status == 127 ? "missing-program" : stranded ? "dead-host" : cause;
        auto_free char *reason =
            str_format("%s exited with %d in %s", who, result->status, cell->outcome.step);
        conclude_broken(grounds->record, cause, cell_text(bench, reason));
    }
}

/* Gives whether the run settles the verdict. */
static bool judge_open_run(const struct grounds *grounds, const struct cell *cell, const char *who)
{
    const struct jail_result *result = &cell->outcome.result;
    auto_strv struct strv hosts = {0};
    derive_hosts(result, &hosts);
    json_object_set_new(grounds->record, "hosts", json_from_strv(&hosts));
    if (hosts.count && !outside_was_reached(result, result->end == JAIL_EXITED && result->status != 0) &&
        !outside_answers(&grounds->settings)) {
        auto_free char *list = strv_join(&hosts, ", ");
        auto_free char *reason =
            str_format("%s asked for %s, and this machine reaches no outside host", who, list);
        conclude(grounds->record, VERDICT_NETWORK_UNAVAILABLE, json_from_bytes(reason));
        return true;
    }
    if (!cell_succeeded(cell))
        judge_failure(grounds, cell, who, hosts.count && !outside_was_reached(result, false));
    return !cell_succeeded(cell);
}

/* With the policy off, so that none of their needs is taken for the target's. It may settle the verdict. */
static bool build_dependencies(const struct grounds *grounds, const struct tree_package *target,
                               struct error *err)
{
    const struct tree *tree = grounds->bench->context->tree;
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
        if (!cell_run_open(grounds->bench, package, false, &cell, err) ||
            !world_cut_links(grounds->bench->world, err) || !bins_link(tree, package, err))
            return false;
        json_array_append_new(json_object_get(grounds->record, "dependencies"),
                              json_pack("{so si so*}", "package", json_from_bytes(label), "rc",
                                        cell.outcome.result.status, "log",
                                        cell_succeeded(&cell) ? NULL : cell_log(grounds->bench, &cell)));
        if (!cell_succeeded(&cell) && !package->optional)
            return judge_open_run(grounds, &cell, who);
    }
    return true;
}

static bool try_grant(struct trial *trial, const json_t *value, json_t *record, struct error *err)
{
    auto_grant struct grant grant = {0};
    auto_strv struct strv needs = {0};
    grant_resolve(value, GRANT_LINUX, &grant);
    needs_from_grant(&grant, &needs);
    const struct attempt *attempt = trial_try(trial, &needs, "given", err);
    if (attempt)
        conclude(record, attempt->pass ? VERDICT_SUFFICIENT : VERDICT_INSUFFICIENT,
                 cell_text(&trial->bench, attempt->why ?: "it did all that the control did"));
    return attempt != NULL;
}

static bool run_cells(const struct grounds *grounds, const struct measure_request *request,
                      const struct tree_package *target, struct error *err)
{
    const struct script_context *context = grounds->bench->context;
    auto_script_anchors struct script_anchors anchors;
    script_anchors_find(&anchors, context, target);
    auto_free char *own = tree_path(context->tree, target);
    auto_trial struct trial trial = {.bench = *grounds->bench,
                                     .package = target,
                                     .deriving = {&anchors.anchors, own, request->version},
                                     .hooks = &request->hooks};
    json_to_strv(json_object_get(grounds->fixture, "ignore"), &trial.ignored);
    json_t *record = grounds->record;
    bool sound = effects_begin(trial.bench.world, err) && trial_control(&trial, err);
    if (sound && !judge_open_run(grounds, &trial.attempts[0].cell, "the control"))
        sound = request->at_grant ? try_grant(&trial, request->at_grant, record, err)
                                  : search_least(&trial, record, err);
    if (trial.spoiler && trial.spoiler->is_control)
        judge_open_run(grounds, &trial.spoiler->cell, trial.last_control ? "a later control" : "the control");
    else if (trial.spoiler)
        conclude(record, VERDICT_HARNESS_TIMEOUT,
                 json_string("a cell that was denied nothing ran out of time"));
    json_object_set_new(record, "cells", trial_cells(&trial));
    if (trial.stable)
        json_object_set_new(record, "effects", trial_effects(&trial));
    return sound || trial.spoiler;
}

static const struct tree_package *find_target(const struct inquiry *inquiry, const struct install *install,
                                              struct error *err)
{
    auto_free char *location = path_join("node_modules", inquiry->request->name);
    const struct tree_package *target = tree_find(&install->tree, location);
    if (!target || target->identity.kind != SOURCE_REGISTRY ||
        !str_equal(target->identity.version, inquiry->request->version)) {
        error_set(err, "npm did not install the registry's own package of that name and version");
        return NULL;
    }
    json_t *scripts = json_object();
    for (enum lifecycle event = 0; event < LIFECYCLE_COUNT; event++)
        if (target->identity.commands[event])
            json_object_set_new(scripts, lifecycle_name(event),
                                json_from_bytes(target->identity.commands[event]));
    json_object_update_new(inquiry->record,
                           json_pack("{so so s[]}", "integrity", json_from_bytes(target->identity.checksum),
                                     "scripts", scripts, "dependencies"));
    return target;
}

static bool examine(const struct inquiry *inquiry, const struct install *install, struct error *err)
{
    const struct measure_request *request = inquiry->request;
    json_t *record = inquiry->record, *provenance = json_object_get(record, "provenance");
    const struct tree_package *target = find_target(inquiry, install, err);
    if (!target)
        return false;
    auto_script_context struct script_context context;
    script_context_open(&context, &install->project, &install->tree, inquiry->user_dirs);
    provenance_add_tools(provenance, &context.toolchain, context.user_agent);
    json_object_set(provenance, "fixtures", json_object_get(install->fixture, "names"));
    if (install->without_companions)
        json_object_set_new(provenance, "withoutCompanions", json_true());
    if (!json_object_size(json_object_get(record, "scripts"))) {
        if (!request->at_grant)
            search_conclude(&(struct strv){0}, record);
        conclude(record, request->at_grant ? VERDICT_SUFFICIENT : VERDICT_MINIMUM,
                 json_string("it has no install scripts"));
        return true;
    }
    auto_strv struct strv settings = {0};
    strv_add_all(&settings, &context.npmrc.settings);
    const struct bench bench = {.world = inquiry->world,
                                .context = &context,
                                .invocation = inquiry->invocation,
                                .seconds = request->seconds,
                                .offline = outside_is_ruled_out(&settings)};
    const struct grounds grounds = {&bench, settings, install->fixture, record};
    return seclude_process(inquiry->world, &context, request, err) &&
           build_dependencies(&grounds, target, err) &&
           (json_object_get(record, "verdict") || run_cells(&grounds, request, target, err));
}

/* npm itself turns some packages away. Its other failures say nothing of the package. */
static bool explain_fetch(const struct install *install, json_t *record, struct error *err)
{
    const char *log = buffer_text(&install->log);
    if (strstr(log, "code EBADPLATFORM")) {
        conclude_broken(record, cause_of_log(log), json_string("npm refuses to install it on this platform"));
        return true;
    }
    return install_add_log(install, err);
}

static bool inquire(const struct inquiry *inquiry, struct error *err)
{
    const struct measure_request *request = inquiry->request;
    const struct measure_hooks *hooks = &request->hooks;
    auto_install struct install install = {0};
    if (hooks->screen) {
        if (!install_fetch(&install, request, inquiry->world, TREE_LOCKED, err))
            return explain_fetch(&install, inquiry->record, err);
        auto_json json_t *resolved = install_list(&install);
        if (!hooks->screen(hooks->context, resolved, inquiry->record, err))
            return false;
        if (json_object_get(inquiry->record, "verdict"))
            return true;
    }
    if (!install_fetch(&install, request, inquiry->world, TREE_ON_DISK, err))
        return explain_fetch(&install, inquiry->record, err);
    return install_commit(&install, inquiry->world, err) && examine(inquiry, &install, err);
}

json_t *inquiry_run(void *argument)
{
    const struct inquiry *inquiry = argument;
    struct error err = {0};
    umask(S_IWGRP | S_IWOTH);
    if (!inquire(inquiry, &err))
        conclude(inquiry->record, VERDICT_HARNESS_ERROR, json_from_bytes(err.text));
    return json_incref(inquiry->record);
}
