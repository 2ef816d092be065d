#include "policy/state.h"

#include "base/str.h"

#include <stdio.h>
#include <string.h>

static void add_to_label(struct state *state, const char *axis, const char *name, unsigned cost)
{
    const size_t used = strlen(state->label);
    snprintf(state->label + used, sizeof state->label - used, "%s%s%s", used ? " + " : "", axis, name);
    state->cost += cost;
}

static struct state make_state(unsigned read, unsigned write, bool network)
{
    static const unsigned read_costs[] = {[SCOPE_PROJECT] = 1, [SCOPE_HOME] = 1, [SCOPE_DISK] = 4};
    static const unsigned write_costs[] = {
        [SCOPE_DEPS] = 3, [SCOPE_PROJECT] = 5, [SCOPE_HOME] = 7, [SCOPE_DISK] = 20};
    scope_tidy(&read, &write);
    struct state state = {.read = read, .write = write, .network = network};
    for (const struct scope_name *scope = scope_names; scope->name; scope++)
        if (write & scope->bit)
            add_to_label(&state, "write.", scope->name, write_costs[scope->bit]);
    for (const struct scope_name *scope = scope_names; scope->name; scope++)
        if (read & scope->bit)
            add_to_label(&state, "read.", scope->name, read_costs[scope->bit]);
    if (network)
        add_to_label(&state, "", "network", 3);
    if (!state.cost)
        add_to_label(&state, "", "(nothing)", 0);
    return state;
}

static int by_cost(const void *a, const void *b)
{
    const struct state *left = a, *right = b;
    return (int)left->cost - (int)right->cost ?: strcmp(left->label, right->label);
}

void state_list(struct state states[STATE_COUNT])
{
    size_t count = 0;
    for (unsigned write = 0; write <= SCOPE_DISK; write++) {
        for (unsigned read = 0; read <= SCOPE_DISK; read++) {
            const struct state offline = make_state(read, write, false);
            if (offline.read != read)
                continue;
            states[count++] = offline;
            states[count++] = make_state(read, write, true);
        }
    }
    qsort(states, count, sizeof *states, by_cost);
}

struct state state_of_grant(const struct grant *grant)
{
    unsigned read, write;
    grant_coarse_scopes(grant, &read, &write);
    return make_state(read, write, grant->network || grant->hosts.count);
}

bool state_parse(const char *label, struct state *state)
{
    struct state states[STATE_COUNT];
    state_list(states);
    for (size_t i = 0; i < STATE_COUNT; i++) {
        if (str_equal(states[i].label, label)) {
            *state = states[i];
            return true;
        }
    }
    return false;
}

struct grant state_grant(const struct state *state)
{
    return (struct grant){.read = state->read, .write = state->write, .network = state->network};
}

bool state_covers(const struct state *wide, const struct state *narrow)
{
    const struct state both =
        make_state(wide->read | narrow->read, wide->write | narrow->write, wide->network || narrow->network);
    return str_equal(both.label, wide->label);
}
