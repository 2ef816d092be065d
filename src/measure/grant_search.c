#include "measure/grant_search.h"

#include "base/str.h"
#include "measure/guesses.h"
#include "measure/need.h"
#include "measure/needless.h"

enum {
    MOST_WIDENINGS = 4,
    FEW_NEEDS = 3,
    MOST_BISECTIONS = 8,
};

/* After `failed` is set, no more cells run and no list of needs passes. */
struct search {
    struct experiment *experiment;
    struct error *err;
    bool failed;
    struct needs needs; /* the smallest list that is known to pass, if `found` */
    bool found;
    struct needs wanted;  /* all that the controls used, and all that cells were denied */
    struct needs guesses; /* in their place, where the jail does not tell of them all */
};

static const struct attempt *attempt_with(struct search *search, struct needs *needs, const char *role)
{
    needs_tidy(needs);
    const struct attempt *attempt =
        search->failed ? NULL : experiment_try(search->experiment, needs, role, search->err);
    search->failed = !attempt;
    return attempt;
}

/* Makes these needs the best answer so far, if one grant can express them and their cell passes. */
static bool accept_if_passes(struct search *search, struct needs *needs, const char *role)
{
    auto_grant struct grant grant = {0};
    needs_tidy(needs);
    const struct attempt *attempt = needs_to_grant(needs, &grant) ? attempt_with(search, needs, role) : NULL;
    if (!attempt || !attempt->pass)
        return false;
    needs_free(&search->needs);
    needs_add_all(&search->needs, needs);
    search->found = true;
    return true;
}

static void add_unless(struct needs *list, const struct needs *more,
                       bool (*unwanted)(const struct need *need))
{
    needs_foreach (need, more)
        if (!unwanted(need))
            needs_add(list, need);
}

static bool is_disk(const struct need *need)
{
    return need->scope == SCOPE_DISK;
}

static bool is_read(const struct need *need)
{
    return need->kind == NEED_READ_PATH || need->kind == NEED_READ_SCOPE;
}

static bool is_network(const struct need *need)
{
    return need->kind == NEED_NETWORK || need->kind == NEED_HOST;
}

static void add_denied(const struct search *search, const struct attempt *attempt, struct needs *needs)
{
    auto_needs struct needs denied = {0};
    if (attempt)
        derive_events(&search->experiment->derive_context, &attempt->cell.outcome.result.denials, &denied);
    add_unless(needs, &denied, is_disk);
}

static void collect_control_uses(struct search *search)
{
    const struct experiment *experiment = search->experiment;
    auto_needs struct needs seen = {0};
    auto_strv struct strv hosts = {0};
    for (const struct attempt *each = experiment->attempts; each < experiment->attempts + experiment->count;
         each++) {
        if (each->is_control) {
            derive_hosts(&each->cell.outcome.result, &hosts);
            derive_events(&experiment->derive_context, &each->cell.outcome.result.uses, &seen);
        }
    }
    add_unless(&search->wanted, &seen, is_disk);
    needs_add_hosts(&search->wanted, &hosts);
}

/*
 * Tries the needs that the stable effects call for. If those fail, adds what the controls were seen to use,
 * and then whatever each further cell is denied.
 */
static void try_observed(struct search *search)
{
    struct experiment *experiment = search->experiment;
    auto_needs struct needs needs = {0};
    derive_effects(&experiment->derive_context, &experiment->stable, &needs);
    if (needs.count && !experiment->last_control) {
        search->failed = !experiment_run_control(experiment, search->err);
        needs_free(&needs);
        derive_effects(&experiment->derive_context, &experiment->stable, &needs);
    }
    needs_coarsen(&needs);
    if (accept_if_passes(search, &needs, "observed"))
        return;
    collect_control_uses(search);
    for (int round = 0; round < MOST_WIDENINGS && !search->found; round++) {
        add_denied(search, attempt_with(search, &needs, "observed"), &search->wanted);
        needs_add_all(&needs, &search->wanted);
        needs_coarsen(&needs);
        accept_if_passes(search, &needs, "observed");
    }
    needs_add_all(&search->wanted, &needs);
    needs_coarsen(&search->wanted);
    needs_tidy(&search->wanted);
}

/* Whether a cell passes with `needs` and the first `count` of the guesses. */
static bool passes_with_first(struct search *search, const struct needs *needs, const struct needs *guesses,
                              size_t count)
{
    auto_needs struct needs all = {0};
    needs_add_all(&all, needs);
    needs_add_all(&all, &(struct needs){.items = guesses->items, .count = count});
    const struct attempt *attempt = attempt_with(search, &all, "guessed");
    return attempt && attempt->pass;
}

/*
 * Adds to `needs` the guesses that make them pass. Of the shortest start of the list that passes, the last
 * guess is needed, so each bisection finds one. False if all of them together do not help.
 */
static bool add_right_guesses(struct search *search, struct needs *needs, const struct needs *guesses)
{
    size_t enough = guesses->count;
    if (!passes_with_first(search, needs, guesses, enough))
        return false;
    for (int round = 0; enough && !passes_with_first(search, needs, guesses, 0); round++) {
        if (round == MOST_BISECTIONS) {
            needs_add_all(needs, &(struct needs){.items = guesses->items, .count = enough});
            needs_coarsen(needs);
            break;
        }
        for (size_t too_few = 0; too_few + 1 < enough;) {
            const size_t middle = (too_few + enough) / 2;
            if (passes_with_first(search, needs, guesses, middle))
                enough = middle;
            else
                too_few = middle;
        }
        needs_add(needs, &guesses->items[--enough]);
    }
    return true;
}

static void try_guessed(struct search *search)
{
    if (search->failed ||
        !(search->experiment->setup.testbed->lacks & (JAIL_CAN_TRACE | JAIL_CAN_SEE_DENIALS)))
        return;
    guesses_list(search->experiment, &search->guesses);
    if (!search->found && add_right_guesses(search, &search->wanted, &search->guesses))
        accept_if_passes(search, &search->wanted, "guessed");
}

/* A whole scope leaves out sensitive paths, so those that the script wanted are added by name. */
static void add_state(const struct search *search, const struct state *state, struct needs *needs)
{
    const struct grant grant = state_grant(state);
    needs_from_grant(&grant, needs);
    needs_foreach (need, &search->wanted) {
        const struct state part = need_state(need);
        if (!is_network(need) && state_covers(state, &part))
            needs_add(needs, need);
    }
}

static bool passes_with(struct search *search, const struct state *state, const char *role)
{
    auto_needs struct needs needs = {0};
    add_state(search, state, &needs);
    needs_add_all(&needs, &search->guesses);
    const struct attempt *attempt = attempt_with(search, &needs, role);
    return attempt && attempt->pass;
}

/*
 * Tries the states from the cheapest up, skipping those that cannot hold the control's effects. False if even
 * the widest state fails.
 */
static bool walk_states(struct search *search)
{
    struct state states[STATE_COUNT];
    state_list(states);
    if (!passes_with(search, &states[STATE_COUNT - 1], "everything"))
        return false;
    const struct state offline = need_state(&(struct need){NEED_WRITE_SCOPE, .scope = SCOPE_DISK});
    const bool network = !passes_with(search, &offline, "state");
    auto_needs struct needs effects = {0};
    derive_effects(&search->experiment->derive_context, &search->experiment->stable, &effects);
    const struct state least = needs_state(&effects);
    for (const struct state *state = states; state < states + STATE_COUNT && !search->found; state++) {
        if (state->network != network || !state_covers(state, &least))
            continue;
        auto_needs struct needs needs = {0}, plain = {0};
        const struct grant grant = state_grant(state);
        add_state(search, state, &needs);
        needs_from_grant(&grant, &plain);
        auto_grant struct grant combined = {0};
        needs_tidy(&needs);
        accept_if_passes(search, needs_to_grant(&needs, &combined) ? &needs : &plain, "state");
    }
    return true;
}

static void copy_without(const struct needs *needs, const struct need *left_out, struct needs *rest)
{
    needs_foreach (need, needs)
        if (need_compare(need, left_out) != 0)
            needs_add(rest, need);
}

/* Replaces a whole scope, or "any host", by the paths or hosts in it that the script wanted. */
static bool try_narrower(struct search *search, const struct need *need)
{
    if (need->name)
        return false;
    auto_needs struct needs narrowed = {0};
    copy_without(&search->needs, need, &narrowed);
    needs_foreach (wanted, &search->wanted)
        if (wanted->name && need_covers(need, wanted))
            needs_add(&narrowed, wanted);
    return narrowed.count <= NEEDS_MOST_NARROW && accept_if_passes(search, &narrowed, "narrowed");
}

/* When one need is denied, a script may fall back on something cheaper. Tries to grant that in its place. */
static bool try_alternative(struct search *search, const struct need *need)
{
    auto_needs struct needs other = {0};
    copy_without(&search->needs, need, &other);
    const unsigned cost = needs_state(&search->needs).cost;
    for (int round = 0; round < MOST_WIDENINGS; round++) {
        auto_needs struct needs denied = {0};
        add_denied(search, attempt_with(search, &other, "without"), &denied);
        needs_foreach (each, &denied)
            if (!needs_cover(&search->needs, each))
                needs_add(&other, each);
        if (needs_state(&other).cost >= cost)
            return false;
        if (accept_if_passes(search, &other, "alternative"))
            return true;
    }
    return false;
}

/* Where no denial shows it: a file that the script reads if it cannot download. */
static bool try_guessed_alternative(struct search *search, const struct need *need)
{
    auto_needs struct needs other = {0}, reads = {0};
    copy_without(&search->needs, need, &other);
    needs_foreach (guess, &search->guesses)
        if (is_read(guess))
            needs_add(&reads, guess);
    return reads.count && is_network(need) && !needs_state(&other).network &&
           add_right_guesses(search, &other, &reads) && accept_if_passes(search, &other, "alternative");
}

static bool try_without(struct search *search, const struct need *need)
{
    auto_needs struct needs rest = {0};
    copy_without(&search->needs, need, &rest);
    return accept_if_passes(search, &rest, "without");
}

static int by_falling_cost(const void *a, const void *b)
{
    return (int)need_state(b).cost - (int)need_state(a).cost ?: need_compare(a, b);
}

/* Tries a change on each need, the costliest first. True if any change was accepted. */
static bool try_on_each_need(struct search *search,
                             bool (*change)(struct search *search, const struct need *need))
{
    auto_needs struct needs order = {0};
    needs_add_all(&order, &search->needs);
    if (order.count)
        qsort(order.items, order.count, sizeof *order.items, by_falling_cost);
    bool improved = false;
    needs_foreach (need, &order)
        improved |= needs_has(&search->needs, need) && change(search, need);
    return improved;
}

static bool writes_optional_dependency(const struct tree_package *package, const struct need *need)
{
    for (size_t i = 0; need->kind == NEED_WRITE_PATH && i < package->edge_count; i++) {
        auto_free char *path = str_format("%s%s/", anchor_prefix(ANCHOR_DEP), package->edges[i].name);
        if (package->edges[i].kind == TREE_EDGE_OPTIONAL && str_equal(path, need->name))
            return true;
    }
    return false;
}

/* Which optional dependency is installed varies by machine, so the grant names none. */
static void widen_optional_dependencies(struct search *search)
{
    auto_needs struct needs needs = {0};
    const struct need all = {NEED_WRITE_SCOPE, .scope = SCOPE_DEPS};
    needs_foreach (need, &search->needs)
        needs_add(&needs, writes_optional_dependency(search->experiment->package, need) ? &all : need);
    accept_if_passes(search, &needs, "general");
}

static void reduce(struct search *search)
{
    bool (*const kinds[])(const struct need *need) = {is_network, is_read};
    try_on_each_need(search, try_narrower);
    for (size_t i = 0; i < COUNT_OF(kinds) && search->needs.count > FEW_NEEDS; i++) {
        auto_needs struct needs rest = {0};
        add_unless(&rest, &search->needs, kinds[i]);
        accept_if_passes(search, &rest, "without");
    }
    /* The last round changes nothing, so each remaining need has a failed cell that lacks only that need. */
    while (try_on_each_need(search, try_without) || try_on_each_need(search, try_alternative) ||
           try_on_each_need(search, try_guessed_alternative))
        continue;
    widen_optional_dependencies(search);
    while (try_on_each_need(search, try_without))
        continue;
}

void grant_search_conclude(const struct needs *needs, json_t *record)
{
    auto_grant struct grant grant = {0};
    needs_to_grant(needs, &grant); /* cannot fail: the search accepts only what a grant can express */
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
    needs_foreach (need, &search->needs) {
        auto_needs struct needs rest = {0};
        copy_without(&search->needs, need, &rest);
        const struct attempt *attempt = attempt_with(search, &rest, "without");
        if (attempt)
            json_array_append_new(json_object_get(record, "necessity"),
                                  json_pack("{so sI}", "need", need_to_json(need), "cell",
                                            (json_int_t)(attempt - search->experiment->attempts)));
    }
}

static void record_needless(struct search *search, json_t *record)
{
    const struct attempt *least = attempt_with(search, &search->needs, "observed");
    json_t *denials = least && least->pass ? needless_denials(search->experiment, least) : NULL;
    if (denials)
        json_object_set_new(record, "ignore", denials);
}

bool grant_search(struct experiment *experiment, json_t *record, struct error *err)
{
    struct search search = {.experiment = experiment, .err = err};
    try_observed(&search);
    try_guessed(&search);
    const bool possible = search.found || walk_states(&search);
    if (search.found)
        reduce(&search);
    if (search.found && !search.failed) {
        record_necessity(&search, record);
        record_needless(&search, record);
    } else if (!search.failed) {
        json_object_update_new(
            record,
            json_pack(
                "{ss ss}", "verdict",
                verdict_name(possible ? VERDICT_NO_STATE_PASSED : VERDICT_BROKEN_EVEN_WITH_EVERYTHING),
                "reason",
                possible ? "it works in the jail, but no single grant can say all that it needs"
                : search.guesses.count
                    ? "it works with the jail's policy off, and under no grant that was tried. This jail "
                      "cannot tell what it lacked"
                    : "it works with the jail's policy off, and under no grant. That is Stockade's defect"));
    }
    needs_free(&search.needs);
    needs_free(&search.wanted);
    needs_free(&search.guesses);
    return !search.failed;
}
