#include "call/search/found_run.h"

#include "base/mem.h"
#include "base/str.h"
#include "base/text.h"
#include "call/search/found_scripts.h"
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
        if (!reading->too_many && call->name &&
            (found_may_be(call->name, name) || found_may_be(call->alias, name)) && !lists_release(run, call))
            add_package(reading,
                        identity_of(call->name, call->version, call->alias, call->source, call->checksum));
    size_t index;
    const json_t *mismatch;
    json_array_foreach (reading->mismatches, index, mismatch) {
        auto_free char *real = str_copy(json_text(mismatch, "name")),
                       *version = str_copy(json_text(mismatch, "version")),
                       *ending = str_format("node_modules/%s", name);
        const struct activity_call release = {.kind = ACTIVITY_PACKAGE, .name = real, .version = version};
        const bool by_alias =
            !found_may_be(real, name) && str_ends(json_text(mismatch, "path") ?: "", ending);
        if (!reading->too_many && real && (by_alias || found_may_be(real, name)) &&
            !lists_release(run, &release))
            add_package(reading, identity_of(real, version, by_alias ? name : NULL, NULL, NULL));
    }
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
    found_scripts_judge(run, &(struct found_plan){reading.plan, reading.names_inventory, reading.damaged});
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
