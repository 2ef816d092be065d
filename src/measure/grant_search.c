#include "measure/grant_search.h"

#include "base/str.h"
#include "measure/need.h"

#include <string.h>

enum {
    MOST_WIDENINGS = 4,
    FEW_NEEDS = 3,
};

/* Once `failed` is set, nothing more is run, and nothing passes. */
struct search {
    struct experiment *experiment;
    struct error *err;
    bool failed;
    struct strv needs; /* the least that is known to pass, if `found` */
    bool found;
    struct strv wanted; /* all that the controls did, and that cells were denied */
};

static const struct attempt *attempt_with(struct search *search, struct strv *needs, const char *role)
{
    needs_tidy(needs);
    const struct attempt *attempt =
        search->failed ? NULL : experiment_try(search->experiment, needs, role, search->err);
    search->failed = !attempt;
    return attempt;
}

/* Takes these needs as the answer so far, if a grant can say them and they pass. */
static bool accept_if_passes(struct search *search, struct strv *needs, const char *role)
{
    auto_grant struct grant grant = {0};
    needs_tidy(needs);
    const struct attempt *attempt = needs_to_grant(needs, &grant) ? attempt_with(search, needs, role) : NULL;
    if (!attempt || !attempt->pass)
        return false;
    strv_free(&search->needs);
    strv_add_all(&search->needs, needs);
    search->found = true;
    return true;
}

static void add_unless(struct strv *list, const struct strv *more, bool (*unwanted)(const char *need))
{
    strv_foreach (need, more)
        if (!unwanted(need))
            strv_add(list, need);
}

static bool is_disk(const char *need)
{
    return str_ends(need, ".disk") && !needs_is_narrow(need);
}

static bool is_read(const char *need)
{
    return str_starts(need, "read");
}

static bool is_network(const char *need)
{
    return str_equal(need, "network") || str_starts(need, "host ");
}

static void add_denied(const struct search *search, const struct attempt *attempt, struct strv *needs)
{
    auto_strv struct strv denied = {0};
    if (attempt)
        derive_events(&search->experiment->derive_context, &attempt->cell.outcome.result.denials, &denied);
    add_unless(needs, &denied, is_disk);
}

static void collect_control_uses(struct search *search)
{
    const struct experiment *experiment = search->experiment;
    auto_strv struct strv seen = {0}, hosts = {0};
    for (const struct attempt *each = experiment->attempts; each < experiment->attempts + experiment->count;
         each++) {
        if (each->is_control) {
            derive_hosts(&each->cell.outcome.result, &hosts);
            derive_events(&experiment->derive_context, &each->cell.outcome.result.uses, &seen);
        }
    }
    add_unless(&search->wanted, &seen, is_disk);
    strv_foreach (host, &hosts)
        strv_addf(&search->wanted, "host %s", host);
}

/* First only what its effects call for; then also all that it was seen to use, and whatever that is denied.
 */
static void try_observed(struct search *search)
{
    struct experiment *experiment = search->experiment;
    auto_strv struct strv needs = {0};
    derive_effects(&experiment->derive_context, experiment->stable, &needs);
    if (needs.count && !experiment->last_control) {
        search->failed = !experiment_run_control(experiment, search->err);
        strv_free(&needs);
        derive_effects(&experiment->derive_context, experiment->stable, &needs);
    }
    needs_coarsen(&needs);
    if (accept_if_passes(search, &needs, "observed"))
        return;
    collect_control_uses(search);
    for (int round = 0; round < MOST_WIDENINGS && !search->found; round++) {
        add_denied(search, attempt_with(search, &needs, "observed"), &search->wanted);
        strv_add_all(&needs, &search->wanted);
        needs_coarsen(&needs);
        accept_if_passes(search, &needs, "observed");
    }
    strv_add_all(&search->wanted, &needs);
    needs_coarsen(&search->wanted);
    needs_tidy(&search->wanted);
}

/* A whole scope leaves some paths out, so those that the script wanted are named beside it. */
static void add_state(const struct search *search, const struct state *state, struct strv *needs)
{
    const struct grant grant = state_grant(state);
    needs_from_grant(&grant, needs);
    strv_foreach (need, &search->wanted) {
        const struct state part = needs_state_of(need);
        if (!is_network(need) && state_covers(state, &part))
            strv_add(needs, need);
    }
}

static bool passes_with(struct search *search, const struct state *state, const char *role)
{
    auto_strv struct strv needs = {0};
    add_state(search, state, &needs);
    const struct attempt *attempt = attempt_with(search, &needs, role);
    return attempt && attempt->pass;
}

/* Gives whether everything together passes. A state that cannot hold the control's effects is not run. */
static bool walk_states(struct search *search)
{
    struct state states[STATE_COUNT], offline;
    state_list(states);
    if (!passes_with(search, &states[STATE_COUNT - 1], "everything"))
        return false;
    state_parse("write.disk", &offline);
    const bool network = !passes_with(search, &offline, "state");
    auto_strv struct strv effects = {0};
    derive_effects(&search->experiment->derive_context, search->experiment->stable, &effects);
    const struct state least = needs_state(&effects);
    for (const struct state *state = states; state < states + STATE_COUNT && !search->found; state++) {
        if (state->network != network || !state_covers(state, &least))
            continue;
        auto_strv struct strv needs = {0}, plain = {0};
        const struct grant grant = state_grant(state);
        add_state(search, state, &needs);
        needs_from_grant(&grant, &plain);
        auto_grant struct grant combined = {0};
        needs_tidy(&needs);
        accept_if_passes(search, needs_to_grant(&needs, &combined) ? &needs : &plain, "state");
    }
    return true;
}

static void copy_without(const struct strv *needs, const char *left_out, struct strv *rest)
{
    strv_foreach (need, needs)
        if (!str_equal(need, left_out))
            strv_add(rest, need);
}

/* A whole scope, or any host, gives way to what the script wanted of it. */
static bool try_narrower(struct search *search, const char *need)
{
    auto_strv struct strv narrowed = {0}, wide = {0};
    copy_without(&search->needs, need, &narrowed);
    strv_add(&wide, need);
    strv_foreach (wanted, &search->wanted)
        if (needs_is_narrow(wanted) && needs_cover(&wide, wanted))
            strv_add(&narrowed, wanted);
    return !needs_is_narrow(need) && narrowed.count <= NEEDS_MOST_NARROW &&
           accept_if_passes(search, &narrowed, "narrowed");
}

/* Denied one thing, a script may turn to another that costs less. */
static bool try_alternative(struct search *search, const char *need)
{
    auto_strv struct strv other = {0};
    copy_without(&search->needs, need, &other);
    const unsigned cost = needs_state(&search->needs).cost;
    for (int round = 0; round < MOST_WIDENINGS; round++) {
        auto_strv struct strv denied = {0};
        add_denied(search, attempt_with(search, &other, "without"), &denied);
        strv_foreach (each, &denied)
            if (!needs_cover(&search->needs, each))
                strv_add(&other, each);
        if (needs_state(&other).cost >= cost)
            return false;
        if (accept_if_passes(search, &other, "alternative"))
            return true;
    }
    return false;
}

static bool try_without(struct search *search, const char *need)
{
    auto_strv struct strv rest = {0};
    copy_without(&search->needs, need, &rest);
    return accept_if_passes(search, &rest, "without");
}

static int compare_costs(const void *a, const void *b)
{
    const char *const *left = a, *const *right = b;
    const int order = (int)needs_state_of(*right).cost - (int)needs_state_of(*left).cost;
    return order ?: strcmp(*left, *right);
}

/* Tries a change on each need, the dearest first. Gives whether any was taken. */
static bool try_on_each_need(struct search *search, bool (*change)(struct search *search, const char *need))
{
    auto_strv struct strv order = {0};
    strv_add_all(&order, &search->needs);
    if (order.count)
        qsort(order.items, order.count, sizeof *order.items, compare_costs);
    bool improved = false;
    strv_foreach (need, &order)
        improved |= strv_has(&search->needs, need) && change(search, need);
    return improved;
}

static bool is_optional_dependency(const struct tree_package *package, const char *need)
{
    for (size_t i = 0; i < package->edge_count; i++) {
        auto_free char *named = str_format("write $dep/%s/", package->edges[i].name);
        if (package->edges[i].kind == TREE_EDGE_OPTIONAL && str_equal(named, need))
            return true;
    }
    return false;
}

/* Which optional dependency is installed varies by machine, so the grant names none. */
static void widen_optional_dependencies(struct search *search)
{
    auto_strv struct strv needs = {0};
    strv_foreach (need, &search->needs)
        strv_add(&needs, is_optional_dependency(search->experiment->package, need) ? "write.deps" : need);
    accept_if_passes(search, &needs, "general");
}

static void reduce(struct search *search)
{
    bool (*const kinds[])(const char *need) = {is_network, is_read};
    try_on_each_need(search, try_narrower);
    for (size_t i = 0; i < COUNT_OF(kinds) && search->needs.count > FEW_NEEDS; i++) {
        auto_strv struct strv rest = {0};
        add_unless(&rest, &search->needs, kinds[i]);
        accept_if_passes(search, &rest, "without");
    }
    /* It ends with a pass that changes nothing, so each need has a cell that lacks just that one. */
    while (try_on_each_need(search, try_without) || try_on_each_need(search, try_alternative))
        continue;
    widen_optional_dependencies(search);
    while (try_on_each_need(search, try_without))
        continue;
}

void grant_search_conclude(const struct strv *needs, json_t *record)
{
    auto_grant struct grant grant = {0};
    needs_to_grant(needs, &grant);
    const struct state state = needs_state(needs);
    json_object_update_new(
        record, json_pack("{ss ss si so so*}", "verdict", verdict_name(VERDICT_MINIMUM), "state", state.label,
                          "cost", (int)state.cost, "grant", grant_to_json(&grant), "writePaths",
                          grant.home_caches.count ? json_from_strv(&grant.home_caches) : NULL));
    json_object_set_new(record, "necessity", json_array());
}

static void record_necessity(struct search *search, json_t *record)
{
    grant_search_conclude(&search->needs, record);
    strv_foreach (need, &search->needs) {
        auto_strv struct strv rest = {0};
        copy_without(&search->needs, need, &rest);
        const struct attempt *attempt = attempt_with(search, &rest, "without");
        if (attempt)
            json_array_append_new(json_object_get(record, "necessity"),
                                  json_pack("{ss sI}", "need", need, "cell",
                                            (json_int_t)(attempt - search->experiment->attempts)));
    }
}

bool grant_search(struct experiment *experiment, json_t *record, struct error *err)
{
    struct search search = {.experiment = experiment, .err = err};
    try_observed(&search);
    const bool possible = search.found || walk_states(&search);
    if (search.found)
        reduce(&search);
    if (search.found && !search.failed)
        record_necessity(&search, record);
    else if (!search.failed)
        json_object_update_new(
            record,
            json_pack(
                "{ss ss}", "verdict",
                verdict_name(possible ? VERDICT_NO_STATE_PASSED : VERDICT_BROKEN_EVEN_WITH_EVERYTHING),
                "reason",
                possible
                    ? "it works in the jail, but no single grant can say all that it needs"
                    : "it works with the jail's policy off, and under no grant. That is Stockade's defect"));
    strv_free(&search.needs);
    strv_free(&search.wanted);
    return !search.failed;
}
