#include "journal/audit.h"

#include "base/mem.h"
#include "base/str.h"
#include "journal/run_files.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    MOST_OPEN_CALLS = 65536
};

/* How far a call has come. Bits. */
enum phase {
    PHASE_ASKING = 1,
    PHASE_READY = 2,
    PHASE_DENIED = 4,
    PHASE_DISPATCHED = 8,
    PHASE_SEALED = 16,
};

/* A record, and the open call that it belongs to, if its type has one. */
struct entry {
    const json_t *record;
    json_t *call;
};

struct call_key {
    char text[24];
};

static struct call_key call_key(const json_t *record, const char *field)
{
    const json_t *number = json_object_get(record, field);
    struct call_key key = {""};
    if (json_is_integer(number))
        snprintf(key.text, sizeof key.text, "%lld", json_integer_value(number));
    return key;
}

static unsigned phase_of(const json_t *call)
{
    return (unsigned)json_integer_value(json_object_get(call, "phase"));
}

static bool advance(json_t *call, enum phase phase)
{
    json_object_set_new(call, "phase", json_integer(phase));
    return true;
}

struct hash audit_fingerprint(const json_t *prepared)
{
    auto_free char *text = mem_check(json_dumps(prepared, JSON_COMPACT | JSON_SORT_KEYS));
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
    if (json_object_size(audit->open) == MOST_OPEN_CALLS)
        return error_set(err, "more than %d calls are open at once", MOST_OPEN_CALLS);
    const json_t *prepared = json_object_get(entry->record, "prepared");
    json_object_set_new(audit->open, call_key(entry->record, "seq").text,
                        json_pack("{ss? ss si sO?}", "label", json_text(prepared, "label"), "fingerprint",
                                  json_text(entry->record, "fingerprint"), "phase",
                                  json_is_true(json_object_get(prepared, "ask")) ? PHASE_ASKING : PHASE_READY,
                                  "outputs", json_object_get(prepared, "outputs")));
    audit->calls++;
    return true;
}

static bool check_fingerprint(const struct entry *entry, struct error *err)
{
    return str_equal(json_text(entry->record, "fingerprint"), json_text(entry->call, "fingerprint")) ||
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
    const json_t *declared = json_object_get(entry->call, "outputs");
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
        {"succeeded", PHASE_SEALED},
        {"failed", PHASE_DISPATCHED},
        {"vetoed", PHASE_DISPATCHED},
        {"rejected", PHASE_DISPATCHED | PHASE_SEALED},
        {"skipped", PHASE_READY},
        {"refused", PHASE_ASKING | PHASE_READY | PHASE_DENIED | PHASE_DISPATCHED},
    };
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (str_equal(json_text(entry->record, "status"), statuses[i].status) &&
            (phase_of(entry->call) & statuses[i].after))
            return json_object_del(audit->open, call_key(entry->record, "call").text) == 0;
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
    if (json_object_size(audit->open))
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
    bool callers;   /* it comes from invocation_record */
} types[] = {
    {"start", check_start, 0, false},
    {"call", check_call, 0, false},
    {"approval", check_approval, PHASE_ASKING, false},
    {"intent", check_intent, PHASE_READY, false},
    {"changes", NULL, PHASE_DISPATCHED, false},
    {"sealed", check_sealed, PHASE_DISPATCHED, false},
    {"result", check_result, ~0U, false},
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
    const struct entry entry = {record, json_object_get(audit->open, call_key(record, "call").text)};
    if (type->after && !(phase_of(entry.call) & type->after))
        return error_set(err, "the %s record is out of order for its call", name);
    return (!type->check || type->check(audit, &entry, err)) &&
           (!audit->visit || audit->visit(record, audit->context, err));
}

bool audit_journal(struct audit *audit, int fd, const char *run, const struct public_key *key,
                   struct error *err)
{
    auto_reader struct reader reader = {.fd = fd, .run = run, .key = key};
    audit->state = RUN_UNRESOLVED;
    audit->open = json_object();
    audit->kept = json_object();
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
    json_decref(audit->open);
    json_decref(audit->kept);
    free(audit->budget);
    strv_free(&audit->children);
    *audit = (struct audit){0};
}

void audit_unresolved_calls(const struct audit *audit, struct strv *labels)
{
    const char *number;
    json_t *call;
    json_object_foreach (audit->open, number, call)
        if (phase_of(call) & (PHASE_DISPATCHED | PHASE_SEALED))
            strv_add(labels, json_text(call, "label") ? json_text(call, "label") : number);
}

const char *run_state_name(enum run_state state)
{
    static const char *const names[] = {
        [RUN_COMPLETE] = "complete", [RUN_UNRESOLVED] = "unresolved", [RUN_RECONCILED] = "reconciled"};
    return names[state];
}
