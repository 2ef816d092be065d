#include "call/search/found_run.h"

#include "base/mem.h"
#include "base/str.h"
#include "base/text.h"
#include "call/secrets.h"
#include "journal/reader.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_LINE = 16 << 20,
    MOST_LABEL_OFFSET = 256,
    MOST_INVENTORIES = 16,
    MOST_PACKAGES = 1024,
};

struct reading {
    struct found_run *run;
    const struct found_query *query;
    bool is_install, names_inventory; /* as the start record says */
    size_t inventories, inventories_read;
    bool tree_unread, too_many, damaged;
    json_t *plan, *mismatches, *last;
};

static void reading_free(struct reading *reading)
{
    json_decref(reading->plan);
    json_decref(reading->mismatches);
    json_decref(reading->last);
}

/* A call's text is masked where some variable's value was a part of it. Only its two ends are compared. */
static bool may_be(const char *recorded, const char *text)
{
    const char *mask = recorded ? strstr(recorded, SECRETS_MASK) : NULL;
    if (!mask || !text)
        return str_equal(recorded, text);
    const size_t before = (size_t)(mask - recorded);
    for (const char *next; (next = strstr(mask + 1, SECRETS_MASK));)
        mask = next;
    const char *after = mask + strlen(SECRETS_MASK);
    return strlen(text) >= before + SECRETS_LEAST_LENGTH + strlen(after) &&
           strncmp(recorded, text, before) == 0 && str_ends(text, after);
}

/* An inventory has its text escaped. */
static bool may_be_listed_as(const char *recorded, const char *listed)
{
    auto_free char *escaped = recorded ? text_escape(recorded, strlen(recorded), TEXT_LINE) : NULL;
    return may_be(recorded, listed) || may_be(escaped, listed);
}

bool found_package_has_call(const struct found_package *package, const struct activity_call *call)
{
    const json_t *identity = package->identity;
    const char *origin = json_text(identity, "origin");
    return call->kind == ACTIVITY_PACKAGE && may_be_listed_as(call->name, json_text(identity, "name")) &&
           may_be_listed_as(call->version, json_text(identity, "version")) &&
           /* An inventory cuts a long origin short. */
           (!origin || !call->source || may_be_listed_as(call->source, origin) ||
            (strchr(origin, ':') && str_starts(call->source, origin)));
}

/* The range is of the version that goes with the name: the lockfile's, or that of the package's own claim. */
static bool is_in_range(const struct package_range *named, const json_t *identity)
{
    const json_t *claims = json_object_get(identity, "claims");
    const bool claimed = str_equal(json_text(claims, "name"), named->name),
               locked = !claimed || str_equal(json_text(identity, "name"), named->name) ||
                        str_equal(json_text(identity, "alias"), named->name);
    return (claimed && package_range_covers(named->range, json_text(claims, "version"))) ||
           (locked && package_range_covers(named->range, json_text(identity, "version")));
}

/* Takes the reference. */
static void add_package(struct reading *reading, json_t *identity)
{
    auto_json json_t *owned = identity;
    struct found_run *run = reading->run;
    if (!is_in_range(reading->query->named, identity))
        return;
    for (size_t i = 0; i < run->package_count; i++)
        if (json_equal(run->packages[i].identity, identity))
            return;
    reading->too_many |= run->package_count == MOST_PACKAGES;
    if (!reading->too_many)
        *MEM_APPEND(run->packages, run->package_count) = (struct found_package){.identity = TAKE(owned)};
}

static void read_inventory(struct reading *reading, const json_t *named)
{
    const struct found_query *query = reading->query;
    struct inventory_ref ref;
    struct error err;
    if (++reading->inventories > MOST_INVENTORIES) {
        reading->too_many = true;
        return;
    }
    auto_json json_t *listed =
        inventory_ref_from_json(named, &ref, &err) ? query->look_up(query->context, &ref, &err) : NULL;
    if (!listed) {
        strv_addf(&reading->run->problems, "its inventory: %s", err.text);
        return;
    }
    reading->inventories_read++;
    size_t index;
    json_t *identity;
    json_array_foreach (listed, index, identity)
        add_package(reading, json_incref(identity));
}

static void keep(json_t **kept, json_t *value)
{
    if (!value)
        return;
    json_decref(*kept);
    *kept = json_incref(value);
}

static void read_note(struct reading *reading, const json_t *note)
{
    const json_t *inventory = json_object_get(note, "inventory");
    if (json_is_null(inventory))
        reading->tree_unread = true;
    else if (inventory)
        read_inventory(reading, inventory);
    keep(&reading->plan, json_object_get(note, "scripts"));
    keep(&reading->mismatches, json_object_get(note, "mismatches"));
}

static void read_start(struct reading *reading, const json_t *start)
{
    const json_t *request = json_object_get(start, "request");
    reading->is_install =
        str_equal(json_text(start, "command"), "build") && !json_object_get(request, "pack");
    reading->names_inventory = json_is_true(json_object_get(request, "inventory"));
    json_t *commit = json_object_get(request, "commit"), *ci = json_object_get(request, "ci");
    keep(&reading->run->commit, json_is_string(commit) ? commit : NULL);
    keep(&reading->run->ci, json_is_object(ci) ? ci : NULL);
}

static bool has_whole_tree(const struct reading *reading)
{
    return reading->inventories && reading->inventories_read == reading->inventories && !reading->tree_unread;
}

/* The label is NAME@VERSION, or ALIAS (NAME@VERSION). */
static bool label_has(const char *label, size_t length, const char *name)
{
    const size_t size = strlen(name);
    const char *end = label + length;
    for (const char *at = label; size && (at = memmem(at, (size_t)(end - at), name, size)); at++)
        if ((at == label || at[-1] == '(') && (at + size == end || strchr("@ )", at[size])))
            return true;
    return false;
}

/* A label that is escaped or masked, or is not where it usually is, rules nothing out. */
static bool wants_call(const struct reading *reading, const struct reader_glance *glance)
{
    static const char opening[] = "\"prepared\":{\"label\":\"";
    const struct found_run *run = reading->run;
    if (has_whole_tree(reading) && !run->package_count)
        return false;
    const char *label =
        memmem(glance->fields, glance->length < MOST_LABEL_OFFSET ? glance->length : MOST_LABEL_OFFSET,
               opening, strlen(opening));
    if (!label)
        return true;
    label += strlen(opening);
    const char *quote = memchr(label, '"', glance->length - (size_t)(label - glance->fields));
    const size_t length = quote ? (size_t)(quote - label) : 0;
    bool wanted = !quote || memchr(label, '\\', length) || memchr(label, SECRETS_MASK[0], length) ||
                  label_has(label, length, reading->query->named->name);
    for (size_t i = 0; !wanted && i < run->package_count; i++)
        wanted = label_has(label, length, json_text(run->packages[i].identity, "name"));
    return wanted;
}

static bool starts(const struct reader_glance *glance, const char *text)
{
    return glance->length >= strlen(text) && memcmp(glance->fields, text, strlen(text)) == 0;
}

static bool wants_part_of_call(const struct activity *activity, const struct reader_glance *glance)
{
    static const char opening[] = ",\"call\":";
    char digits[20] = {0};
    if (!activity->count || !starts(glance, opening))
        return activity->count > 0;
    const size_t left = glance->length - strlen(opening);
    memcpy(digits, glance->fields + strlen(opening), left < sizeof digits ? left : sizeof digits - 1);
    return activity_find_call(activity, strtoll(digits, NULL, 10)) != NULL;
}

static bool wants(void *context, const struct reader_glance *glance)
{
    static const char *const parts[] = {"approval", "intent", "changes", "sealed", "result"};
    const struct reading *reading = context;
    if (reading->last)
        return true;
    if (str_equal(glance->type, "call"))
        return wants_call(reading, glance);
    if (str_among(glance->type, parts, COUNT_OF(parts)))
        return wants_part_of_call(&reading->run->activity, glance);
    if (starts(glance, ",\"scripts\":"))
        return reading->run->package_count > 0;
    return !starts(glance, ",\"mismatches\":") || !has_whole_tree(reading);
}

static bool read_record(struct reading *reading, const struct reader *reader, json_t *record,
                        struct error *err)
{
    const char *type = json_text(record, "type");
    if (reading->last)
        return error_set(err, "a record follows the terminal one");
    if ((reader->position.records == 1) != str_equal(type, "start"))
        return error_set(err, "the journal does not have one start record, at its beginning");
    if (str_equal(type, "start")) {
        reading->run->start = reader->position.head;
        read_start(reading, record);
    } else if (str_equal(type, "note")) {
        read_note(reading, record);
    } else if (str_equal(type, "end") || str_equal(type, "reconcile")) {
        reading->last = json_incref(record);
    }
    activity_add(&reading->run->activity, record);
    return true;
}

static bool read_records(struct reading *reading, int fd, struct error *err)
{
    auto_reader struct reader reader = {
        .fd = fd, .run = reading->run->id, .wants = wants, .context = reading, .most_line = MOST_LINE};
    for (;;) {
        auto_json json_t *record = NULL;
        if (!reader_next(&reader, &record, err))
            return error_wrap(err, "line %" PRIu64, reader.position.records + 1);
        reading->run->end = reader.position;
        if (!record)
            return !(reader.torn && reading->last) || error_set(err, "bytes follow the terminal record");
        if (!read_record(reading, &reader, record, err))
            return error_wrap(err, "line %" PRIu64, reader.position.records);
    }
}

static json_t *identity_of(const char *name, const char *version, const char *alias, const char *origin,
                           const char *checksum)
{
    return json_pack("{ss ss? ss? ss? ss? sb}", "name", name, "version", version, "alias", alias, "origin",
                     origin, "checksum", checksum, "hasScripts", true);
}

static bool lists_release(const struct found_run *run, const struct activity_call *call)
{
    for (size_t i = 0; i < run->package_count; i++)
        if (found_package_has_call(&run->packages[i], call))
            return true;
    return false;
}

/* With no inventory, the calls and the note of mismatches are all that names a package. */
static void add_unlisted(struct reading *reading)
{
    const char *name = reading->query->named->name;
    struct found_run *run = reading->run;
    activity_foreach (call, &run->activity)
        if (!reading->too_many && call->name && (may_be(call->name, name) || may_be(call->alias, name)) &&
            !lists_release(run, call))
            add_package(reading,
                        identity_of(call->name, call->version, call->alias, call->source, call->checksum));
    size_t index;
    const json_t *mismatch;
    json_array_foreach (reading->mismatches, index, mismatch) {
        auto_free char *real = str_copy(json_text(mismatch, "name")),
                       *version = str_copy(json_text(mismatch, "version")),
                       *ending = str_format("node_modules/%s", name);
        const struct activity_call release = {.kind = ACTIVITY_PACKAGE, .name = real, .version = version};
        const bool by_alias = !may_be(real, name) && str_ends(json_text(mismatch, "path") ?: "", ending);
        if (!reading->too_many && real && (by_alias || may_be(real, name)) && !lists_release(run, &release))
            add_package(reading, identity_of(real, version, by_alias ? name : NULL, NULL, NULL));
    }
}

/* The groups of a plan by the labels in them, and under "" the one that stands for the rest. */
static json_t *index_plan(const json_t *plan)
{
    json_t *groups = json_object(), *group, *label;
    size_t index, at;
    json_array_foreach (plan, index, group) {
        if (!json_object_get(group, "packages"))
            json_object_set(groups, "", group);
        json_array_foreach (json_object_get(group, "packages"), at, label)
            json_object_set(groups, json_string_value(label), group);
    }
    return groups;
}

/* For a package that has scripts and no call. */
static void follow_plan(const struct reading *reading, const json_t *groups, struct found_package *package)
{
    static const struct {
        const char *status;
        enum found_scripts scripts;
        const char *reason;
    } statuses[] = {
        {"up-to-date", FOUND_UP_TO_DATE, NULL},
        {"skipped", FOUND_SKIPPED, NULL},
        {"failed", FOUND_NOT_RUN, NULL},
        {"not-selected", FOUND_NOT_RUN, "the command was for other packages"},
        {"due", FOUND_NOT_RUN, "they were due, and the run did not get to them"},
    };
    auto_free char *label = str_format("%s@%s", json_text(package->identity, "name"),
                                       json_text(package->identity, "version") ?: "");
    const json_t *group = json_object_get(groups, label) ?: json_object_get(groups, "");
    const char *reason = reading->names_inventory && !reading->plan ? "the run did not get to them" : NULL;
    package->scripts = FOUND_NOT_RUN;
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (str_equal(json_text(group, "status"), statuses[i].status)) {
            package->scripts = statuses[i].scripts;
            reason = json_text(group, "reason") ?: statuses[i].reason;
        }
    }
    if (reading->damaged)
        package->scripts = FOUND_UNKNOWN;
    else
        package->reason = str_copy(reason);
}

static void judge(const struct reading *reading, const json_t *groups, struct found_package *package)
{
    static const enum found_scripts by_execution[] = {[ACTIVITY_NOT_RUN] = FOUND_NOT_RUN,
                                                      [ACTIVITY_STARTED] = FOUND_STARTED,
                                                      [ACTIVITY_RAN] = FOUND_RAN,
                                                      [ACTIVITY_REPLAYED] = FOUND_REPLAYED};
    package->scripts = FOUND_NO_SCRIPTS;
    activity_foreach (call, &reading->run->activity)
        if (found_package_has_call(package, call) && by_execution[call->execution] < package->scripts)
            package->scripts = by_execution[call->execution];
    if (package->scripts == FOUND_NOT_RUN && reading->damaged)
        package->scripts = FOUND_UNKNOWN;
    if (package->scripts == FOUND_NO_SCRIPTS &&
        json_is_true(json_object_get(package->identity, "hasScripts")))
        follow_plan(reading, groups, package);
}

static enum found_coverage coverage_of(const struct reading *reading)
{
    if (reading->damaged)
        return FOUND_UNKNOWN_TREE;
    if (has_whole_tree(reading))
        return FOUND_WHOLE_TREE;
    /* A run with no start record may have been an install. */
    if (!reading->is_install)
        return reading->run->activity.command || reading->last ? FOUND_NO_TREE : FOUND_UNKNOWN_TREE;
    if (reading->inventories || reading->tree_unread)
        return FOUND_UNKNOWN_TREE;
    if (!reading->names_inventory)
        return FOUND_ONLY_SCRIPTS;
    return reading->run->exit >= 0 ? FOUND_NO_TREE : FOUND_UNKNOWN_TREE;
}

static const char *outcome_of(const struct reading *reading, bool running)
{
    const int64_t code = reading->run->exit;
    if (reading->damaged)
        return "damaged";
    if (!reading->last)
        return running ? "running" : "unresolved";
    if (str_equal(json_text(reading->last, "type"), "reconcile"))
        return "reconciled";
    return code == 0 ? "succeeded" : code == ERROR_REFUSED ? "refused" : "failed";
}

void found_run_read(struct found_run *run, int fd, const char *id, bool running,
                    const struct found_query *query)
{
    *run = (struct found_run){.id = str_copy(id), .exit = -1};
    AUTO(reading_free) struct reading reading = {.run = run, .query = query};
    struct error err;
    reading.damaged = !read_records(&reading, fd, &err);
    if (reading.damaged)
        strv_addf(&run->problems, "its journal: %s", err.text);
    if (json_is_integer(json_object_get(reading.last, "exit")))
        run->exit = json_integer_value(json_object_get(reading.last, "exit"));
    add_unlisted(&reading);
    if (reading.too_many)
        strv_add(&run->problems, "it names too many inventories, or too many releases of the package");
    auto_json json_t *groups = run->package_count ? index_plan(reading.plan) : NULL;
    for (size_t i = 0; i < run->package_count; i++)
        judge(&reading, groups, &run->packages[i]);
    run->outcome = outcome_of(&reading, running);
    run->coverage = coverage_of(&reading);
}

void found_run_free(struct found_run *run)
{
    for (size_t i = 0; i < run->package_count; i++) {
        json_decref(run->packages[i].identity);
        free(run->packages[i].reason);
    }
    free(run->packages);
    free(run->id);
    json_decref(run->commit);
    json_decref(run->ci);
    activity_free(&run->activity);
    strv_free(&run->problems);
    *run = (struct found_run){0};
}

const char *found_scripts_name(enum found_scripts scripts)
{
    static const char *const names[FOUND_SCRIPTS_COUNT] = {
        [FOUND_RAN] = "ran",         [FOUND_STARTED] = "started",       [FOUND_REPLAYED] = "replayed",
        [FOUND_SKIPPED] = "skipped", [FOUND_UP_TO_DATE] = "up-to-date", [FOUND_NOT_RUN] = "not-run",
        [FOUND_UNKNOWN] = "unknown", [FOUND_NO_SCRIPTS] = "none"};
    return names[scripts];
}
