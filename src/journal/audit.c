#include "journal/audit.h"

#include "base/mem.h"
#include "base/str.h"
#include "journal/run_files.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_OPEN_CALLS = 65536
};

enum call_phase {
    PHASE_ASKING,
    PHASE_READY,
    PHASE_DENIED,
    PHASE_DISPATCHED,
    PHASE_SEALED,
    PHASE_FINISHED,
};

/* A set of phases is a mask of these. */
#define AFTER(phase) (1U << PHASE_##phase)

struct audit_call {
    json_int_t number; /* the "seq" of its call record */
    enum call_phase phase;
    char *label; /* may be NULL */
    struct hash fingerprint;
    json_t *outputs; /* as declared; may be NULL */
};

/* A record, and the call that it belongs to, if it belongs to one. */
struct entry {
    const json_t *record;
    struct audit_call *call;
};

static int by_number(const void *a, const void *b)
{
    const struct audit_call *left = a, *right = b;
    return (left->number > right->number) - (left->number < right->number);
}

static struct audit_call *find_call(const struct audit *audit, const json_t *number)
{
    const struct audit_call key = {.number = json_integer_value(number)};
    if (!json_is_integer(number) || !audit->tracked_count)
        return NULL;
    return bsearch(&key, audit->tracked, audit->tracked_count, sizeof key, by_number);
}

static bool is_in_phase(const struct audit_call *call, unsigned phases)
{
    return call && (phases & 1U << call->phase);
}

static size_t count_open_calls(const struct audit *audit)
{
    return audit->tracked_count - audit->finished_count;
}

/* Finished calls are dropped once they are the majority, which keeps the audit's time linear. */
static void finish_call(struct audit *audit, struct audit_call *call)
{
    free(call->label);
    json_decref(call->outputs);
    *call = (struct audit_call){.number = call->number, .phase = PHASE_FINISHED};
    if (++audit->finished_count <= audit->tracked_count / 2)
        return;
    size_t kept = 0;
    for (size_t i = 0; i < audit->tracked_count; i++)
        if (audit->tracked[i].phase != PHASE_FINISHED)
            audit->tracked[kept++] = audit->tracked[i];
    audit->tracked_count = kept;
    audit->finished_count = 0;
}

struct hash audit_fingerprint(const json_t *value)
{
    auto_free char *text = mem_check(json_dumps(value, JSON_COMPACT | JSON_SORT_KEYS));
    return hash_text(text);
}

static bool check_start(struct audit *audit, const struct entry *entry, struct error *err)
{
    if (audit->start)
        return error_set(err, "the run starts twice");
    if (json_integer_value(json_object_get(entry->record, "version")) != JOURNAL_VERSION)
        return error_set(err, "the journal has no version");
    audit->start = json_deep_copy(entry->record);
    return true;
}

static bool check_prepared(struct audit *audit, const struct entry *entry, struct error *err)
{
    const json_t *prepared = json_object_get(entry->record, "prepared");
    if (!json_is_object(prepared) ||
        !str_equal(json_text(entry->record, "fingerprint"), audit_fingerprint(prepared).hex))
        return error_set(err, "the fingerprint is not that of what was prepared");
    return str_equal(json_text(prepared, "run"), json_text(audit->start, "run")) ||
           error_set(err, "it was prepared for another run");
}

static bool check_call(struct audit *audit, const struct entry *entry, struct error *err)
{
    if (!check_prepared(audit, entry, err))
        return false;
    if (count_open_calls(audit) == MOST_OPEN_CALLS)
        return error_set(err, "more than %d calls are open at once", MOST_OPEN_CALLS);
    const json_t *prepared = json_object_get(entry->record, "prepared");
    struct audit_call *call = MEM_APPEND(audit->tracked, audit->tracked_count);
    *call = (struct audit_call){
        .number = json_integer_value(json_object_get(entry->record, "seq")),
        .phase = json_is_true(json_object_get(prepared, "ask")) ? PHASE_ASKING : PHASE_READY,
        .label = str_copy(json_text(prepared, "label")),
        .outputs = json_incref(json_object_get(prepared, "outputs")),
    };
    /* check_prepared has compared it with a hash, so it has that length. */
    memcpy(call->fingerprint.hex, json_text(entry->record, "fingerprint"), sizeof call->fingerprint.hex);
    audit->calls++;
    return true;
}

static bool advance(struct audit_call *call, enum call_phase phase)
{
    call->phase = phase;
    return true;
}

static bool check_fingerprint(const struct entry *entry, struct error *err)
{
    return str_equal(json_text(entry->record, "fingerprint"), entry->call->fingerprint.hex) ||
           error_set(err, "the %s's fingerprint is not its call's", json_text(entry->record, "type"));
}

static bool check_approval(struct audit *audit, const struct entry *entry, struct error *err)
{
    (void)audit;
    const bool approved = str_equal(json_text(entry->record, "decision"), "approved");
    return check_fingerprint(entry, err) && advance(entry->call, approved ? PHASE_READY : PHASE_DENIED);
}

static bool check_intent(struct audit *audit, const struct entry *entry, struct error *err)
{
    (void)audit;
    return check_fingerprint(entry, err) && advance(entry->call, PHASE_DISPATCHED);
}

static bool check_sealed(struct audit *audit, const struct entry *entry, struct error *err)
{
    (void)audit;
    const json_t *declared = entry->call->outputs;
    const json_t *outputs = json_object_get(entry->record, "outputs"), *output;
    bool same = json_array_size(declared) == json_array_size(outputs);
    size_t index;
    json_array_foreach (outputs, index, output)
        same = same && json_text(output, "sha256") &&
               json_equal(json_object_get(output, "path"), json_array_get(declared, index));
    return same ? advance(entry->call, PHASE_SEALED)
                : error_set(err, "the outputs are not those of the call");
}

static bool check_result(struct audit *audit, const struct entry *entry, struct error *err)
{
    static const struct {
        const char *status;
        unsigned after;
    } statuses[] = {
        {"succeeded", AFTER(SEALED)},
        {"failed", AFTER(DISPATCHED)},
        {"vetoed", AFTER(DISPATCHED)},
        {"rejected", AFTER(DISPATCHED) | AFTER(SEALED)},
        {"skipped", AFTER(READY)},
        {"refused", AFTER(ASKING) | AFTER(READY) | AFTER(DENIED) | AFTER(DISPATCHED)},
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (str_equal(json_text(entry->record, "status"), statuses[i].status) &&
            is_in_phase(entry->call, statuses[i].after)) {
            finish_call(audit, entry->call);
            return true;
        }
    }
    return error_set(err, "the result does not follow from its call's records");
}

static bool check_budget(struct audit *audit, const struct entry *entry, struct error *err)
{
    if (!audit->budget)
        audit->budget = mem_alloc(1, sizeof *audit->budget);
    return budget_apply(audit->budget, json_text(entry->record, "type"), entry->record, err);
}

static bool check_delegate(struct audit *audit, const struct entry *entry, struct error *err)
{
    const char *child = json_text(entry->record, "child");
    if (!child || !run_files_check_id(child, err))
        return error_set(err, "the delegation names no run");
    strv_add(&audit->children, child);
    return true;
}

static bool check_end(struct audit *audit, const struct entry *entry, struct error *err)
{
    if (count_open_calls(audit))
        return error_set(err, "the run ends while a call has no result");
    if (audit->budget && audit->budget->held_count)
        return error_set(err, "the run ends while a reservation is not settled");
    if (!json_is_integer(json_object_get(entry->record, "exit")))
        return error_set(err, "the run ends with no exit code");
    audit->state = RUN_COMPLETE;
    audit->last = json_deep_copy(entry->record);
    return true;
}

static bool check_reconcile(struct audit *audit, const struct entry *entry, struct error *err)
{
    if (!json_text(entry->record, "statement"))
        return error_set(err, "the run is reconciled with no statement");
    audit->state = RUN_RECONCILED;
    audit->last = json_deep_copy(entry->record);
    return true;
}

static const struct record_type {
    const char *name;
    bool (*check)(struct audit *audit, const struct entry *entry, struct error *err); /* may be NULL */
    unsigned after; /* for a record of a call: the phases that it may follow */
    bool callers;   /* a command may append it with invocation_record */
} types[] = {
    {"start", check_start, 0, false},
    {"call", check_call, 0, false},
    {"approval", check_approval, AFTER(ASKING), false},
    {"intent", check_intent, AFTER(READY), false},
    {"changes", NULL, AFTER(DISPATCHED), false},
    {"sealed", check_sealed, AFTER(DISPATCHED), false},
    {"result", check_result, ~AFTER(FINISHED), false},
    {"consent", check_prepared, 0, false},
    {"end", check_end, 0, false},
    {"reconcile", check_reconcile, 0, false},
    {"note", NULL, 0, true},
    {"scope", check_budget, 0, false},
    {"reserve", check_budget, 0, false},
    {"settle", check_budget, 0, false},
    {"balance", check_budget, 0, false},
    {"reply", NULL, 0, true},
    {"refusal", NULL, 0, true},
    {"delegate", check_delegate, 0, true},
};

static const struct record_type *find_type(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (str_equal(types[i].name, name))
            return &types[i];
    return NULL;
}

bool audit_is_callers_type(const char *type)
{
    const struct record_type *found = find_type(type);
    return found && found->callers;
}

static bool check_record(struct audit *audit, const json_t *record, struct error *err)
{
    const char *name = json_text(record, "type");
    const struct record_type *type = find_type(name);
    if (!type)
        return error_set(err, "unknown type of record \"%s\"", name);
    if (!audit->start && type->check != check_start)
        return error_set(err, "the journal does not begin with a start record");
    if (audit->last)
        return error_set(err, "a record follows the terminal one");
    const struct entry entry = {record, find_call(audit, json_object_get(record, "call"))};
    if (type->after && !is_in_phase(entry.call, type->after))
        return error_set(err, "the %s record is out of order for its call", name);
    return (!type->check || type->check(audit, &entry, err)) &&
           (!audit->visit || audit->visit(record, audit->context, err));
}

bool audit_journal(struct audit *audit, int fd, const char *run, const struct public_key *key,
                   struct error *err)
{
    auto_reader struct reader reader = {.fd = fd, .run = run, .key = key};
    audit->state = RUN_UNRESOLVED;
    for (;;) {
        auto_json json_t *record = NULL;
        if (!reader_next(&reader, &record, err) || (record && !check_record(audit, record, err)))
            return error_wrap(err, "line %" PRIu64, audit->end.records + 1);
        audit->end = reader.position;
        audit->torn = reader.torn;
        if (!record)
            return !(audit->torn && audit->last) || error_set(err, "bytes follow the terminal record");
    }
}

void audit_free(struct audit *audit)
{
    json_decref(audit->start);
    json_decref(audit->last);
    for (size_t i = 0; i < audit->tracked_count; i++) {
        free(audit->tracked[i].label);
        json_decref(audit->tracked[i].outputs);
    }
    free(audit->tracked);
    free(audit->budget);
    strv_free(&audit->children);
    *audit = (struct audit){0};
}

size_t audit_open_calls(const struct audit *audit)
{
    return audit->tracked_count - audit->finished_count;
}

void audit_unresolved_calls(const struct audit *audit, struct strv *labels)
{
    for (size_t i = 0; i < audit->tracked_count; i++) {
        const struct audit_call *call = &audit->tracked[i];
        if (is_in_phase(call, AFTER(DISPATCHED) | AFTER(SEALED)))
            strv_take(labels, str_copy(call->label) ?: str_format("%lld", call->number));
    }
}

const char *run_state_name(enum run_state state)
{
    static const char *const names[] = {
        [RUN_COMPLETE] = "complete", [RUN_UNRESOLVED] = "unresolved", [RUN_RECONCILED] = "reconciled"};
    return names[state];
}
