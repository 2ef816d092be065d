#include "measure/experiment.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "jail/limits.h"

enum {
    MOST_CELLS = 400,
    MOST_LISTED = 40,
    /*
     * A cell that was denied something may wait or compile for ever, so its time is bounded by the control's.
     */
    CONTROL_TIME_FACTOR = 10,
    EXTRA_SECONDS = 60,
};

static json_t *describe_denials(const struct experiment *experiment, const struct jail_events *denials)
{
    json_t *list = json_array();
    for (size_t i = 0; i < denials->count && i < MOST_LISTED; i++)
        json_array_append_new(
            list, json_pack("{ss so}", "access", jail_action_name(denials->items[i].action), "target",
                            cell_portable_text(&experiment->setup, denials->items[i].target)));
    return list;
}

static json_t *describe_attempt(const struct experiment *experiment, const struct attempt *attempt)
{
    const struct jail_result *result = &attempt->cell.outcome.result;
    const struct state state = needs_state(&attempt->needs);
    json_t *cell = attempt->is_control
                       ? json_pack("{ss sn sn}", "role", attempt->role, "state", "cost")
                       : json_pack("{ss ss si so}", "role", attempt->role, "state", state.label, "cost",
                                   (int)state.cost, "needs", needs_to_json(&attempt->needs));
    json_object_update_new(
        cell,
        json_pack("{sb si so* sI so so}", "pass", attempt->pass, "rc", result->status, "why",
                  attempt->why ? cell_portable_text(&experiment->setup, attempt->why) : NULL, "ms",
                  (json_int_t)result->milliseconds, "denied", describe_denials(experiment, &result->denials),
                  "log", cell_log(&experiment->setup, &attempt->cell)));
    if (result->denials.partial)
        json_object_set_new(cell, "moreDenied", json_true());
    return cell;
}

/* Sets `pass` and `why`. Gives how the effects fall short, for an attempt that passed every other test. */
static enum shortfall judge(const struct experiment *experiment, struct attempt *attempt)
{
    const struct outcome *outcome = &attempt->cell.outcome;
    enum shortfall shortfall = SHORTFALL_NONE;
    const char *path;
    free(TAKE(attempt->why));
    if (!attempt->is_control && attempt->cell.compiled && !experiment->setup.may_compile)
        attempt->why = str_copy("it fell back to compiling");
    else if (outcome->result.end != JAIL_EXITED)
        attempt->why = str_format("%s was stopped: %s", outcome->step, jail_end_name(outcome->result.end));
    else if (outcome->status == OUTCOME_FAILED)
        attempt->why = str_format("%s exited with %d", outcome->step, outcome->result.status);
    else if (outcome->status != OUTCOME_SUCCEEDED)
        attempt->why = str_copy(outcome->reason ?: outcome_status_name(outcome->status));
    else if (!attempt->is_control &&
             (shortfall = stable_effects_compare(&experiment->stable, &attempt->cell.effects, &path)))
        attempt->why = str_format(shortfall == SHORTFALL_MISSING ? "it did not do to %s what the control did"
                                                                 : "it left other bytes in %s",
                                  path);
    attempt->pass = !attempt->why;
    return shortfall;
}

static void report_cell(const struct experiment *experiment, const struct attempt *attempt)
{
    auto_json json_t *cell = experiment->hooks->cell ? describe_attempt(experiment, attempt) : NULL;
    if (cell)
        experiment->hooks->cell(experiment->hooks->context, cell);
}

static bool has_log_outside_package(const struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->stable.count; i++) {
        const char *path = experiment->stable.items[i].path;
        if (is_log_path(path) && !path_below(path, experiment->derive_context.own))
            return true;
    }
    return false;
}

bool experiment_run_control(struct experiment *experiment, struct error *err)
{
    /* Two runs within a second would write the same time in a log. */
    while (experiment->count && time(NULL) == experiment->attempts[0].cell.ended &&
           has_log_outside_package(experiment))
        usleep(20000);
    experiment->last_control = experiment->count;
    struct attempt *control = MEM_APPEND(experiment->attempts, experiment->count);
    *control = (struct attempt){.role = "control", .is_control = true};
    if (!cell_run(&experiment->setup, experiment->package, NULL, &control->cell, err)) {
        cell_free(&experiment->attempts[--experiment->count].cell);
        return false;
    }
    judge(experiment, control);
    report_cell(experiment, control);
    if (!control->pass) {
        experiment->voided_by = control;
        return false;
    }
    experiment->setup.may_compile |= control->cell.compiled;
    if (experiment->last_control)
        stable_effects_refine(&experiment->stable, experiment->setup.testbed, &control->cell.effects);
    else
        stable_effects_begin(&experiment->stable, experiment->setup.testbed, &experiment->ignored,
                             &control->cell.effects);
    for (size_t i = 0; i < experiment->count; i++)
        judge(experiment, &experiment->attempts[i]);
    return true;
}

/*
 * Whether all the controls ran within one second, minute, hour or day, and the cell ran after it. A date in a
 * file could then differ for that reason alone.
 */
static bool clock_has_moved(const struct experiment *experiment, const struct cell *cell)
{
    static const time_t units[] = {1, 60, 3600, 24 * 3600};
    const time_t first = experiment->attempts[0].cell.ended,
                 last = experiment->attempts[experiment->last_control].cell.began;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (last / units[i] <= first / units[i] &&
            cell->ended / units[i] > experiment->attempts[0].cell.began / units[i])
            return true;
    return false;
}

static uint64_t allowance(const struct experiment *experiment)
{
    return EXTRA_SECONDS +
           (uint64_t)experiment->attempts[0].cell.outcome.result.milliseconds * CONTROL_TIME_FACTOR / 1000;
}

static uint64_t most_seconds(const struct experiment *experiment)
{
    return experiment->setup.seconds ?: JAIL_DEFAULT_SECONDS;
}

/*
 * Whether a cell that ran out of time may have waited for what its grant withheld. If denials go unseen, it
 * must have lacked something, and have had all of its allowance.
 */
static bool timeout_is_failure(const struct experiment *experiment, const struct attempt *attempt)
{
    const struct jail_events *denials = &attempt->cell.outcome.result.denials;
    if (attempt->cell.compiled && !experiment->setup.may_compile)
        return true;
    if (!denials->partial)
        return denials->count > 0;
    const struct state state = needs_state(&attempt->needs);
    return !(state.network && state.write & SCOPE_DISK) && allowance(experiment) <= most_seconds(experiment);
}

static bool run_attempt(struct experiment *experiment, struct attempt *attempt, struct error *err)
{
    auto_permit struct permit permit = {0};
    needs_to_permit(&attempt->needs, &permit);
    struct cell_setup setup = experiment->setup;
    setup.seconds =
        allowance(experiment) < most_seconds(experiment) ? allowance(experiment) : most_seconds(experiment);
    return cell_run(&setup, experiment->package, &permit, &attempt->cell, err);
}

const struct attempt *experiment_try(struct experiment *experiment, const struct needs *needs,
                                     const char *role, struct error *err)
{
    for (size_t i = 0; i < experiment->count; i++)
        if (!experiment->attempts[i].is_control && needs_equal(&experiment->attempts[i].needs, needs))
            return &experiment->attempts[i];
    if (experiment->count >= MOST_CELLS) {
        error_set(err, "no answer after %d runs of its scripts", MOST_CELLS);
        return NULL;
    }
    struct attempt fresh = {.role = role};
    needs_add_all(&fresh.needs, needs);
    if (!run_attempt(experiment, &fresh, err)) {
        needs_free(&fresh.needs);
        cell_free(&fresh.cell);
        return NULL;
    }
    const size_t index = experiment->count;
    *MEM_APPEND(experiment->attempts, experiment->count) = fresh;
    const enum shortfall shortfall = judge(experiment, &experiment->attempts[index]);
    /* Another control shows whether the grant caused the difference, or chance or the clock did. */
    const bool doubtful =
        shortfall && (!experiment->last_control ||
                      (shortfall == SHORTFALL_CONTENT && clock_has_moved(experiment, &fresh.cell)));
    if (doubtful && !experiment_run_control(experiment, err))
        return NULL;
    const struct attempt *attempt = &experiment->attempts[index];
    report_cell(experiment, attempt);
    if (fresh.cell.outcome.result.end != JAIL_TIMED_OUT || timeout_is_failure(experiment, attempt))
        return attempt;
    experiment->voided_by = attempt;
    return NULL;
}

json_t *experiment_cells(const struct experiment *experiment)
{
    json_t *cells = json_array();
    for (size_t i = 0; i < experiment->count; i++)
        json_array_append_new(cells, describe_attempt(experiment, &experiment->attempts[i]));
    return cells;
}

json_t *experiment_effects(const struct experiment *experiment)
{
    json_t *paths = json_array();
    int own = 0, elsewhere = 0;
    for (size_t i = 0; i < experiment->stable.count; i++) {
        const char *path = experiment->stable.items[i].path;
        if (str_starts(path_below(path, experiment->derive_context.own) ?: "node_modules/",
                       "node_modules/")) {
            if (elsewhere++ < MOST_LISTED)
                json_array_append_new(paths, cell_portable_text(&experiment->setup, path));
        } else {
            own++;
        }
    }
    return json_pack("{si si so}", "own", own, "elsewhere", elsewhere, "paths", paths);
}

void experiment_free(struct experiment *experiment)
{
    for (size_t i = 0; i < experiment->count; i++) {
        needs_free(&experiment->attempts[i].needs);
        cell_free(&experiment->attempts[i].cell);
        free(experiment->attempts[i].why);
    }
    free(experiment->attempts);
    strv_free(&experiment->ignored);
    stable_effects_free(&experiment->stable);
}
