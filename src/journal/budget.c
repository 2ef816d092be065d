#include "journal/budget.h"

#include "base/hash.h"
#include "base/str.h"

#include <string.h>
#include <sys/param.h>

static int64_t add(int64_t a, int64_t b)
{
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? INT64_MAX : sum;
}

static int64_t count_in(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_integer(value) && json_integer_value(value) >= 0 ? json_integer_value(value)
                                                                    : BUDGET_NOT_A_COUNT;
}

/* If the provider's total disagrees with its input and output, the larger figure counts. */
static int64_t tokens_of(const struct budget_usage *usage)
{
    const int64_t sum = add(MAX(usage->input, 0), MAX(usage->output, 0));
    return MAX(sum, usage->total);
}

enum budget_effect budget_effect_of(int64_t reserved, bool dispatched, const struct budget_usage *usage)
{
    if (!usage)
        return dispatched ? BUDGET_UNCERTAIN : BUDGET_REFUNDED;
    const bool consistent = usage->input >= 0 && usage->output >= 0 && usage->total < INT64_MAX &&
                            usage->total == add(usage->input, usage->output);
    return consistent && usage->total <= reserved ? BUDGET_USED : BUDGET_VIOLATED;
}

const char *budget_effect_name(enum budget_effect effect)
{
    static const char *const names[] = {[BUDGET_USED] = "used",
                                        [BUDGET_REFUNDED] = "refunded",
                                        [BUDGET_UNCERTAIN] = "uncertain",
                                        [BUDGET_VIOLATED] = "violated"};
    return names[effect];
}

int64_t budget_available(const struct budget *budget, size_t scope)
{
    int64_t least = INT64_MAX;
    for (;; scope = budget->scopes[scope].parent) {
        const struct budget_scope *at = &budget->scopes[scope];
        const int64_t left = at->closed ? 0 : at->limit - add(add(at->used, at->reserved), at->uncertain);
        least = MIN(least, left);
        if (scope == BUDGET_ROOT)
            return MAX(least, 0);
    }
}

json_t *budget_to_json(const struct budget *budget)
{
    json_t *scopes = json_array();
    for (size_t i = 0; i < budget->scope_count; i++) {
        const struct budget_scope *at = &budget->scopes[i];
        json_array_append_new(
            scopes, json_pack("{sI so? sI sI sI sI sI sb}", "scope", (json_int_t)i, "parent",
                              i == BUDGET_ROOT ? NULL : json_integer((json_int_t)at->parent), "limit",
                              (json_int_t)at->limit, "used", (json_int_t)at->used, "reserved",
                              (json_int_t)at->reserved, "uncertain", (json_int_t)at->uncertain, "available",
                              (json_int_t)budget_available(budget, i), "closed", at->closed));
    }
    return scopes;
}

/* Adds the change's amounts to a scope and to each ancestor. */
static void charge(struct budget *budget, size_t scope, const struct budget_scope *change)
{
    for (;; scope = budget->scopes[scope].parent) {
        struct budget_scope *at = &budget->scopes[scope];
        at->reserved += change->reserved;
        at->used = add(at->used, change->used);
        at->uncertain = add(at->uncertain, change->uncertain);
        at->closed = at->closed || change->closed;
        if (scope == BUDGET_ROOT)
            return;
    }
}

static bool is_scope(const struct budget *budget, int64_t scope)
{
    return scope >= 0 && (size_t)scope < budget->scope_count;
}

static bool apply_scope(struct budget *budget, const json_t *record, struct error *err)
{
    const int64_t parent = count_in(record, "parent"), limit = count_in(record, "limit");
    if (budget->scope_count == BUDGET_MOST_SCOPES)
        return error_refuse(err, "a budget has at most %d scopes", BUDGET_MOST_SCOPES);
    if (count_in(record, "scope") != (int64_t)budget->scope_count || limit < 0 || !json_text(record, "agent"))
        return error_set(err, "the scope is out of order, or has no limit or no agent");
    if (budget->scope_count ? !is_scope(budget, parent) : parent != BUDGET_NOT_A_COUNT)
        return error_set(err, "the scope's parent is not an earlier scope");
    budget->scopes[budget->scope_count++] =
        (struct budget_scope){.parent = parent < 0 ? BUDGET_ROOT : (size_t)parent, .limit = limit};
    return true;
}

static bool apply_reserve(struct budget *budget, const json_t *record, struct error *err)
{
    const int64_t scope = count_in(record, "scope");
    const int64_t input = count_in(record, "input"), output = count_in(record, "output");
    const char *request = json_text(record, "request");
    if (budget->held_count == BUDGET_MOST_HELD)
        return error_refuse(err, "at most %d reservations are open at once", BUDGET_MOST_HELD);
    if (!is_scope(budget, scope) || count_in(record, "reservation") != budget->reservations)
        return error_set(err, "the reservation is out of order, or has no scope");
    if (input < 0 || output < 1 || !request || strlen(request) != sizeof(struct hash) - 1)
        return error_set(err, "the reservation lacks its amounts or its request's hash");
    if (output > budget_available(budget, (size_t)scope) - input)
        return error_set(err, "the reservation is more than its budget had left");
    budget->held[budget->held_count++] =
        (struct budget_hold){budget->reservations++, input + output, (size_t)scope};
    charge(budget, (size_t)scope, &(struct budget_scope){.reserved = input + output});
    return true;
}

static bool apply_settle(struct budget *budget, const json_t *record, struct error *err)
{
    struct budget_hold *hold = budget->held, *end = budget->held + budget->held_count;
    while (hold < end && hold->number != count_in(record, "reservation"))
        hold++;
    if (hold == end)
        return error_set(err, "the reservation was never made, or is already settled");
    const json_t *reported = json_object_get(record, "usage");
    const struct budget_usage usage = {count_in(reported, "input"), count_in(reported, "output"),
                                       count_in(reported, "total")};
    const enum budget_effect effect = budget_effect_of(
        hold->tokens, !json_is_false(json_object_get(record, "dispatched")), reported ? &usage : NULL);
    if (!str_equal(json_text(record, "effect"), budget_effect_name(effect)))
        return error_set(err, "the settlement's effect does not follow from its usage");
    charge(budget, hold->scope,
           &(struct budget_scope){.reserved = -hold->tokens,
                                  .used = tokens_of(&usage),
                                  .uncertain = effect == BUDGET_UNCERTAIN ? hold->tokens : 0,
                                  .closed = effect == BUDGET_VIOLATED});
    *hold = budget->held[--budget->held_count];
    return true;
}

static bool apply_balance(struct budget *budget, const json_t *record, struct error *err)
{
    auto_json json_t *replayed = budget_to_json(budget);
    return json_equal(replayed, json_object_get(record, "scopes")) ||
           error_set(err, "the balances are not those that the records give");
}

bool budget_apply(struct budget *budget, const char *type, const json_t *record, struct error *err)
{
    static const struct {
        const char *type;
        bool (*apply)(struct budget *budget, const json_t *record, struct error *err);
    } rules[] = {
        {"scope", apply_scope},
        {"reserve", apply_reserve},
        {"settle", apply_settle},
        {"balance", apply_balance},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (str_equal(rules[i].type, type))
            return rules[i].apply(budget, record, err);
    return error_set(err, "\"%s\" is not a record of a budget", type);
}
