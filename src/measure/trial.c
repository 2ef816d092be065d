#include "measure/trial.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "jail/limits.h"
#include "measure/need.h"
#include "measure/stable.h"

enum {
    MOST_CELLS = 400,
    MOST_LISTED = 40,
    /* A cell that was denied something may wait or compile for ever. It gets this much of the control's time.
     */
    PATIENCE_TIMES = 10,
    PATIENCE_SECONDS = 60,
};

static json_t *describe_denials(const struct trial *trial, const struct jail_events *denials)
{
    json_t *list = json_array();
    for (size_t i = 0; i < denials->count && i < MOST_LISTED; i++)
        json_array_append_new(list, json_pack("{ss so}", "access", jail_action_name(denials->items[i].action),
                                              "target", cell_text(&trial->bench, denials->items[i].target)));
    return list;
}

static json_t *describe(const struct trial *trial, const struct attempt *attempt)
{
    const struct jail_result *result = &attempt->cell.outcome.result;
    const struct state state = needs_state(&attempt->needs);
    json_t *cell = attempt->is_control
                       ? json_pack("{ss sn sn}", "role", attempt->role, "state", "cost")
                       : json_pack("{ss ss si so}", "role", attempt->role, "state", state.label, "cost",
                                   (int)state.cost, "needs", json_from_strv(&attempt->needs));
    json_object_update_new(
        cell, json_pack("{sb si so* sI so so}", "pass", attempt->pass, "rc", result->status, "why",
                        attempt->why ? cell_text(&trial->bench, attempt->why) : NULL, "ms",
                        (json_int_t)result->milliseconds, "denied", describe_denials(trial, &result->denials),
                        "log", cell_log(&trial->bench, &attempt->cell)));
    return cell;
}

/* Gives how its effects fall short, if it gets as far as that. */
static enum shortfall judge(const struct trial *trial, struct attempt *attempt)
{
    const struct outcome *outcome = &attempt->cell.outcome;
    enum shortfall shortfall = SHORTFALL_NONE;
    const char *path;
    free(TAKE(attempt->why));
    if (!attempt->is_control && attempt->cell.compiled && !trial->bench.may_compile)
        attempt->why = str_copy("it fell back to compiling");
    else if (outcome->result.end != JAIL_EXITED)
        attempt->why = str_format("%s was stopped: %s", outcome->step, jail_end_name(outcome->result.end));
    else if (outcome->status == OUTCOME_FAILED)
        attempt->why = str_format("%s exited with %d", outcome->step, outcome->result.status);
    else if (outcome->status != OUTCOME_SUCCEEDED)
        attempt->why = str_copy(outcome->reason ?: outcome_status_name(outcome->status));

    else if (!attempt->is_control &&
             (shortfall = stable_compare(trial->stable, attempt->cell.effects, &path)))
        attempt->why = str_format(shortfall == SHORTFALL_MISSING ? "it did not do to %s what the control did"
                                                                 : "it left other bytes in %s",
                                  path);
    attempt->pass = !attempt->why;
    return shortfall;
}

static void announce(const struct trial *trial, const struct attempt *attempt)
{
    auto_json json_t *cell = trial->hooks->cell ? describe(trial, attempt) : NULL;
    if (cell)
        trial->hooks->cell(trial->hooks->context, cell);
}

static bool has_log_elsewhere(const struct trial *trial)
{
    const char *path;
    json_t *effect;
    json_object_foreach (trial->stable, path, effect)
        if (stable_is_log(path) && !path_below(path, trial->deriving.own))
            return true;
    return false;
}

bool trial_control(struct trial *trial, struct error *err)
{
    /* Two runs within a second would write the same time in a log. */
    while (trial->count && time(NULL) == trial->attempts[0].cell.ended && has_log_elsewhere(trial))
        usleep(20000);
    trial->last_control = trial->count;
    struct attempt *control = MEM_APPEND(trial->attempts, trial->count);
    *control = (struct attempt){.role = "control", .is_control = true};
    if (!cell_run(&trial->bench, trial->package, NULL, &control->cell, err)) {
        cell_free(&trial->attempts[--trial->count].cell);
        return false;
    }
    judge(trial, control);
    announce(trial, control);
    if (!control->pass) {
        trial->spoiler = control;
        return false;
    }
    trial->bench.may_compile |= control->cell.compiled;
    if (trial->stable)
        stable_refine(trial->stable, trial->bench.world, control->cell.effects);
    else
        trial->stable = stable_begin(trial->bench.world, &trial->ignored, control->cell.effects);
    for (size_t i = 0; i < trial->count; i++)
        judge(trial, &trial->attempts[i]);
    return true;
}

/* Whether a clock that all the controls saw alike, to the second, minute or day, has since moved on. */
static bool clock_has_moved(const struct trial *trial, const struct cell *cell)
{
    static const time_t units[] = {1, 60, 3600, 24 * 3600};
    const time_t first = trial->attempts[0].cell.ended,
                 last = trial->attempts[trial->last_control].cell.began;
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (last / units[i] <= first / units[i] &&
            cell->ended / units[i] > trial->attempts[0].cell.began / units[i])
            return true;
    return false;
}

static bool same_needs(const struct strv *a, const struct strv *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++)
        same = str_equal(a->items[i], b->items[i]);
    return same;
}

static bool run(struct trial *trial, struct attempt *attempt, struct error *err)
{
    auto_permit struct permit permit = {0};
    needs_to_permit(&attempt->needs, &permit);
    struct bench bench = trial->bench;
    const uint64_t most = bench.seconds ?: JAIL_DEFAULT_SECONDS;
    const uint64_t patience =
        PATIENCE_SECONDS +
        (uint64_t)trial->attempts[0].cell.outcome.result.milliseconds * PATIENCE_TIMES / 1000;
    bench.seconds = patience < most ? patience : most;
    return cell_run(&bench, trial->package, &permit, &attempt->cell, err);
}

const struct attempt *trial_try(struct trial *trial, const struct strv *needs, const char *role,
                                struct error *err)
{
    for (size_t i = 0; i < trial->count; i++)
        if (!trial->attempts[i].is_control && same_needs(&trial->attempts[i].needs, needs))
            return &trial->attempts[i];
    if (trial->count >= MOST_CELLS) {
        error_set(err, "no answer after %d runs of its scripts", MOST_CELLS);
        return NULL;
    }
    struct attempt fresh = {.role = role};
    strv_add_all(&fresh.needs, needs);
    if (!run(trial, &fresh, err)) {
        strv_free(&fresh.needs);
        cell_free(&fresh.cell);
        return NULL;
    }
    const size_t index = trial->count;
    *MEM_APPEND(trial->attempts, trial->count) = fresh;
    const enum shortfall shortfall = judge(trial, &trial->attempts[index]);
    /* A control after the cell shows whether the difference is the grant's doing, or chance and the time. */
    const bool doubtful =
        shortfall &&
        (!trial->last_control || (shortfall == SHORTFALL_CONTENT && clock_has_moved(trial, &fresh.cell)));
    if (doubtful && !trial_control(trial, err))
        return NULL;
    const struct attempt *attempt = &trial->attempts[index];
    announce(trial, attempt);
    if (fresh.cell.outcome.result.end != JAIL_TIMED_OUT || fresh.cell.outcome.result.denials.count ||
        (fresh.cell.compiled && !trial->bench.may_compile))
        return attempt;
    trial->spoiler = attempt;
    return NULL;
}

json_t *trial_cells(const struct trial *trial)
{
    json_t *cells = json_array();
    for (size_t i = 0; i < trial->count; i++)
        json_array_append_new(cells, describe(trial, &trial->attempts[i]));
    return cells;
}

json_t *trial_effects(const struct trial *trial)
{
    json_t *paths = json_array(), *effect;
    const char *path;
    int own = 0, elsewhere = 0;
    json_object_foreach (trial->stable, path, effect) {
        if (str_starts(path_below(path, trial->deriving.own) ?: "node_modules/", "node_modules/")) {
            if (elsewhere++ < MOST_LISTED)
                json_array_append_new(paths, cell_text(&trial->bench, path));
        } else {
            own++;
        }
    }
    return json_pack("{si si so}", "own", own, "elsewhere", elsewhere, "paths", paths);
}

void trial_free(struct trial *trial)
{
    for (size_t i = 0; i < trial->count; i++) {
        strv_free(&trial->attempts[i].needs);
        cell_free(&trial->attempts[i].cell);
        free(trial->attempts[i].why);
    }
    free(trial->attempts);
    strv_free(&trial->ignored);
    json_decref(trial->stable);
}
