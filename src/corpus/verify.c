#include "corpus/verify.h"

#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "corpus/catalog/collate.h"
#include "corpus/catalog/overrides.h"
#include "corpus/catalog/unmet_needs.h"
#include "policy/decide.h"

#include <string.h>

__attribute__((format(printf, 3, 4))) static void add_problem(json_t *problems, const char *check,
                                                              const char *format, ...)
{
    va_list args;
    va_start(args, format);
    auto_free char *message = str_vformat(format, args);
    va_end(args);
    json_array_append_new(problems,
                          json_pack("{ss so}", "check", check, "message", json_from_bytes(message)));
}

static void check_usable(const struct result *result, json_t *problems)
{
    if (result->fault)
        add_problem(problems, "record", "%s", result->fault);
    else if (!queue_is_package_name(result->name))
        add_problem(problems, "name", "%s: \"%s\" is not a package", result->dir, result->name);
    else if (result->source == NEED_CONTRADICTED)
        add_problem(problems, "grant", "%s: this MINIMUM needs %s, and carries no grant of that", result->dir,
                    json_text(result->record, "state"));
}

/* Asks the same code that decides for an install about the release that was measured. */
static void check_catalog_meets_need(const struct result *result, const struct catalog *catalog,
                                     json_t *problems)
{
    if (result->fault || grant_is_empty(&result->need) || !queue_is_package_name(result->name))
        return;
    const json_t *scripts = json_object_get(result->record, "scripts");
    auto_identity struct identity identity = {
        .name = str_copy(result->name),
        .version = str_copy(result->version),
        .kind = SOURCE_REGISTRY,
        .checksum = str_copy(json_text(result->record, "integrity")),
        .direct = true,
        .commands_unknown = !json_is_object(scripts),
    };
    for (enum lifecycle event = 0; event < LIFECYCLE_COUNT; event++)
        identity.commands[event] = str_copy(json_text(scripts, lifecycle_name(event)));
    auto_decision struct decision decision = {0};
    auto_strv struct strv unmet = {0};
    decide(catalog, &(struct policy){0}, &identity, result->os, &decision);
    decision_add_remark(&decision);
    unmet_needs_list(&result->need, &decision.permit, &unmet);
    auto_free char *list = strv_join(&unmet, ", ");
    if (unmet.count)
        add_problem(problems, "need", "%s@%s needs %s on %s, which the catalog does not give it. %s",
                    result->name, result->version, list, grant_os_name(result->os),
                    decision.notices.count ? decision.notices.items[0] : result->dir);
}

static bool is_narrowed(const struct result *result, const json_t *overrides)
{
    return json_object_get(json_object_get(overrides, result->name), "narrows") != NULL;
}

json_t *verify_needs(const struct results *results, const json_t *overrides, const struct catalog *catalog)
{
    json_t *problems = json_array();
    results_foreach (result, results)
        if (!result->fault && !is_narrowed(result, overrides))
            check_catalog_meets_need(result, catalog, problems);
    return problems;
}

/* A catalog that grants nothing is a problem, unless every entry was measured and no record has a need. */
static void check_capabilities(const json_t *catalog, bool needed, json_t *problems)
{
    json_t *packages = json_object_get(catalog, "packages"), *entry;
    const char *name;
    json_object_foreach (packages, name, entry) {
        if (!queue_is_package_name(name))
            add_problem(problems, "name", "the catalog has an entry for \"%s\", which is not a package",
                        name);
    }
    json_object_foreach (packages, name, entry) {
        if (collate_grants_something(entry))
            return;
        needed |= !json_object_get(entry, "measured");
    }
    if (needed && json_object_size(packages))
        add_problem(problems, "capabilities", "the catalog has %zu packages, and not one capability",
                    json_object_size(packages));
}

static void check_entry_expects(const char *name, const json_t *entry, const struct expected *backed,
                                json_t *problems)
{
    auto_expected struct expected listed = {0};
    expected_add_json(&listed, json_object_get(entry, "ignore"));
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++)
        strv_foreach (item, &listed.of[kind])
            if (!strv_has(&backed->of[kind], item))
                add_problem(
                    problems, "ignore",
                    "the catalog has \"%s\" in ignore.%s of %s, and the records do not show that it can "
                    "do without",
                    item, expected_kind_name(kind), name);
}

/* An expected denial silences an alarm, so each must be one that collation gives. A missing one silences
 * none. */
static void check_expected(const json_t *catalog, const struct results *results, const json_t *overrides,
                           json_t *problems)
{
    auto_json json_t *collated = collate(results, overrides);
    const json_t *packages = json_object_get(collated, "packages"), *entry;
    const char *name;
    json_object_foreach (json_object_get(catalog, "packages"), name, entry) {
        auto_expected struct expected backed = {0};
        expected_add_json(&backed, json_object_get(json_object_get(packages, name), "ignore"));
        check_entry_expects(name, entry, &backed, problems);
    }
}

/* What a closed row and its record must agree on. The caller frees. */
static char *outcome_key(enum grant_os os, const json_t *row_or_record)
{
    auto_free char *spec = row_spec(row_or_record);
    return str_format("%u %zu %s %s", os, strlen(spec), spec, json_text(row_or_record, "verdict"));
}

/*
 * A row that Stockade's runner closed names its key. Such a row shows when its record was dropped or
 * unsigned.
 */
static void check_rows(json_t *rows, const struct results *results, json_t *problems)
{
    auto_strset struct strset signed_outcomes = {0};
    results_foreach (result, results) {
        if (result->fault || !json_object_get(result->record, "journal"))
            continue;
        auto_free char *key = outcome_key(result->os, result->record);
        strset_add(&signed_outcomes, key);
    }
    const char *row_key;
    json_t *row;
    json_object_foreach (rows, row_key, row) {
        auto_free char *spec = row_spec(row),
                       *key = json_text(row, "verdict") ? outcome_key(row_os(row), row) : NULL;
        if (!queue_is_package_name(json_text(row, "pkg")))
            add_problem(problems, "name", "the queue has a row for \"%s\", which is not a package", spec);
        else if (json_text(row, "key") && row_status(row) >= ROW_DONE &&
                 !(key && strset_has(&signed_outcomes, key)))
            add_problem(problems, "row", "the row of %s on %s was closed as %s, and no signed record says so",
                        spec, json_text(row, "os"), json_text(row, "verdict") ?: "done");
    }
}

struct tally {
    json_int_t findings, signed_records, unsigned_records, recovered;
    bool needed;
};

static void check_signature(const struct verify_request *request, const struct keyring *keyring,
                            const struct result *result, struct tally *tally, json_t *problems)
{
    auto_free char *directory = path_join(request->corpus, result->dir);
    struct error err;
    if (!keyring_requires_signature(result) && !(request->signed_only && result_is_finding(result)))
        tally->unsigned_records++;
    else if (keyring_verify(keyring, directory, &err))
        tally->signed_records++;
    else
        add_problem(problems, "journal", "%s: %s", result->dir, err.text);
}

static bool make_catalog(const char *file, const struct results *results, const json_t *overrides,
                         struct catalog *catalog, json_t *problems, struct error *err)
{
    if (file)
        return catalog_load(catalog, file, err);
    catalog->root = collate(results, overrides);
    struct error fault;
    if (!catalog_check(catalog->root, "the collated catalog", &fault))
        add_problem(problems, "catalog", "%s", fault.text);
    return true;
}

static json_t *verify_results(const struct verify_request *request, const struct results *results,
                              struct error *err)
{
    auto_queue struct queue queue = {0};
    auto_keyring struct keyring keyring = {0};
    auto_catalog struct catalog catalog = {0};
    auto_json json_t *problems = json_array(), *overrides = overrides_read(request->corpus, err);
    if (!overrides || (!queue_read(request->corpus, &queue, err) && err->code != ENOENT) ||
        !keyring_read(request->corpus, &keyring, err) ||
        !make_catalog(request->catalog, results, overrides, &catalog, problems, err))
        return NULL;
    struct tally tally = {0};
    results_foreach (result, results) {
        check_usable(result, problems);
        if (result->fault)
            continue;
        if (!is_narrowed(result, overrides)) {
            check_catalog_meets_need(result, &catalog, problems);
            tally.needed |= !grant_is_empty(&result->need);
        }
        if (!request->skip_journals)
            check_signature(request, &keyring, result, &tally, problems);
        tally.findings += result_is_finding(result);
        tally.recovered += result->source == NEED_LABEL;
    }
    check_capabilities(catalog.root, tally.needed, problems);
    if (request->catalog)
        check_expected(catalog.root, results, overrides, problems);
    for (enum layout_tree tree = 0; tree < LAYOUT_TREES && !request->skip_journals; tree++)
        check_rows(queue.files[tree], results, problems);
    if ((uint64_t)tally.findings < request->expect)
        add_problem(problems, "expect", "expected at least %ju results, and the corpus has %lld",
                    (uintmax_t)request->expect, tally.findings);
    return json_pack(
        "{sI sI sI sI sI sI sO}", "records", (json_int_t)results->count, "findings", tally.findings, "signed",
        tally.signed_records, "unsigned", tally.unsigned_records, "recovered", tally.recovered, "packages",
        (json_int_t)json_object_size(json_object_get(catalog.root, "packages")), "problems", problems);
}

json_t *verify_corpus(const struct verify_request *request, struct error *err)
{
    auto_results struct results results = {0};
    if (!results_read(request->corpus, RESULTS_BRIEF, &results, err))
        return NULL;
    if (request->notify)
        strv_foreach (sentence, &results.unread)
            request->notify(NOTIFY_WARNING, "%s", sentence);
    return verify_results(request, &results, err);
}

static bool fail_with_first(const json_t *problems, struct error *err)
{
    return !json_array_size(problems) ||
           error_set(err, "%s", json_text(json_array_get(problems, 0), "message"));
}

bool verify_before_commit(const struct verify_request *request, struct error *err)
{
    auto_results struct results results = {0};
    if (!results_read(request->corpus, RESULTS_BRIEF, &results, err))
        return false;
    if (request->notify)
        results_warn_of_copied(&results, request->notify);
    results_keep_own(&results);
    auto_json json_t *report = verify_results(request, &results, err);
    return report &&
           (fail_with_first(json_object_get(report, "problems"), err) ||
            error_wrap(err, "nothing is committed to a corpus that fails `stockade corpus verify`"));
}

bool verify_record(const struct result *result, const char *directory, const struct keyring *keyring,
                   struct error *err)
{
    struct result copy = *result;
    auto_json json_t *problems = json_array();
    auto_catalog struct catalog catalog = {0};
    check_usable(result, problems);
    make_catalog(NULL, &(struct results){.items = &copy, .count = 1}, NULL, &catalog, problems, err);
    check_catalog_meets_need(result, &catalog, problems);
    return fail_with_first(problems, err) &&
           (!keyring_requires_signature(result) || keyring_verify(keyring, directory, err));
}
