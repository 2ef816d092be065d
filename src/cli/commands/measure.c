#include "measure/measure.h"
#include "base/str.h"
#include "cli/command.h"
#include "cli/output/say.h"
#include "measure/version_diff.h"
#include "policy/expected.h"
#include "policy/semver.h"

#include <string.h>

enum {
    MOST_SECONDS = 7 * 24 * 3600
};

static char *joined(const json_t *array, const char *if_empty)
{
    auto_strv struct strv items = {0};
    json_to_strv(array, &items);
    return items.count ? strv_join(&items, ", ") : str_copy(if_empty);
}

static void say_cell(void *context, const json_t *cell)
{
    (void)context;
    const json_t *needs = json_object_get(cell, "needs");
    auto_free char *grant = joined(needs, needs ? "nothing" : "the policy off");
    const char *why = json_text(cell, "why");
    say(SAY_FAINT, "  %-11s %5.1f s  %s with %s%s%s", json_text(cell, "role"),
        (double)json_integer_value(json_object_get(cell, "ms")) / 1000, why ? "failed" : "passed", grant,
        why ? ": " : "", why ?: "");
}

static bool is_good(const json_t *record)
{
    const char *verdict = json_text(record, "verdict");
    return str_equal(verdict, verdict_name(VERDICT_MINIMUM)) ||
           str_equal(verdict, verdict_name(VERDICT_SUFFICIENT));
}

/* Prints the output of the last run that failed, which may be a dependency's. */
static void say_failure(const json_t *record)
{
    static const char *const lists[] = {"dependencies", "cells"};
    const char *log = NULL;
    size_t index;
    const json_t *run;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        json_array_foreach (json_object_get(record, lists[i]), index, run)
            if (!json_is_true(json_object_get(run, "pass")) && json_text(run, "log"))
                log = json_text(run, "log");
    if (log && *log)
        say_quoted(log, strlen(log));
}

static void say_needless(const json_t *ignore)
{
    static const char *const verbs[EXPECTED_KINDS] = {"reading", "writing", "reaching"};
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++) {
        auto_free char *items = joined(json_object_get(ignore, expected_kind_name(kind)), NULL);
        if (items)
            say(SAY_PLAIN, "  does without %s %s", verbs[kind], items);
    }
}

static void say_origins(const json_t *record)
{
    const char *host;
    const json_t *origin;
    if (json_array_size(json_object_get(json_object_get(record, "standIns"), "requests")))
        say(SAY_PLAIN, "  its origins were stand-ins");
    json_object_foreach (json_object_get(record, "unverifiedHosts"), host, origin)
        say(SAY_PLAIN, "  not verified: that %s leads to %s", json_string_value(origin), host);
}

static void say_record(const json_t *record)
{
    const char *detail = json_text(record, "state") ?: json_text(record, "cause");
    if (!is_good(record))
        say_failure(record);
    say(is_good(record) ? SAY_GOOD : SAY_BAD, "%s@%s: %s%s%s", json_text(record, "pkg"),
        json_text(record, "version"), json_text(record, "verdict"), detail ? ", " : "", detail ?: "");
    auto_strv struct strv lines = {0};
    strv_split(&lines, json_text(record, "reason") ?: "", '\n');
    strv_foreach (line, &lines)
        say(SAY_PLAIN, "  %s", line);
    size_t index;
    const json_t *proof;
    json_array_foreach (json_object_get(record, "necessity"), index, proof) {
        const json_t *cell = json_array_get(json_object_get(record, "cells"),
                                            (size_t)json_integer_value(json_object_get(proof, "cell")));
        say(SAY_PLAIN, "  needs %s. Without that, %s", json_text(proof, "need"), json_text(cell, "why"));
    }
    say_needless(json_object_get(record, "ignore"));
    say_origins(record);
    const json_t *unknown;
    json_array_foreach (json_object_get(record, "notKnown"), index, unknown)
        say(SAY_FAINT, "  not known in this jail: %s", json_string_value(unknown));
}

static json_t *measure(const struct measure_request *request, const struct user_dirs *user_dirs,
                       struct error *err)
{
    say(SAY_FAINT, "Measuring %s@%s", request->name, request->version);
    json_t *record = measure_package(request, user_dirs, err);
    if (!record)
        return NULL;
    say_record(record);
    return record;
}

static bool is_older(const char *version, const char *other)
{
    struct semver ours, theirs;
    return semver_parse(version, &ours) && semver_parse(other, &theirs) && semver_compare(&ours, &theirs) < 0;
}

static void say_change(const json_t *change)
{
    const json_t *old = json_object_get(change, "old"), *new = json_object_get(change, "new");
    auto_free char *added = joined(json_object_get(change, "added"), NULL);
    auto_free char *scripts = joined(json_object_get(change, "changedScripts"), NULL);
    if (scripts)
        say(SAY_WARNING, "Their commands differ: %s", scripts);
    if (added)
        say(SAY_BAD, "%s wants what %s did not: %s", json_text(new, "version"), json_text(old, "version"),
            added);
    if (!json_is_true(json_object_get(change, "complete")))
        say(SAY_BAD, "The comparison is incomplete: it takes two MINIMUM verdicts");
    else if (!added)
        say(SAY_GOOD, "%s wants nothing that %s did not", json_text(new, "version"),
            json_text(old, "version"));
}

static int compare(const struct measure_request *request, const char *spec, const struct user_dirs *user_dirs,
                   bool json, struct error *err)
{
    struct measure_request other = *request;
    auto_free char *name = measure_parse_spec(spec, &other.version, err);
    if (!name)
        return -1;
    other.name = name;
    const bool swapped = str_equal(name, request->name) && is_older(other.version, request->version);
    auto_json json_t *old = measure(swapped ? &other : request, user_dirs, err);
    auto_json json_t *new = old ? measure(swapped ? request : &other, user_dirs, err) : NULL;
    if (!new)
        return -1;
    auto_json json_t *change = version_diff(old, new);
    say_change(change);
    if (json)
        say_json(change);
    return json_array_size(json_object_get(change, "added")) ||
           !json_is_true(json_object_get(change, "complete"));
}

static int run(const struct arguments *args, struct error *err)
{
    struct measure_request request = {.records = arguments_value(args, "records"),
                                      .lockfile = arguments_value(args, "lockfile"),
                                      .fixture = arguments_value(args, "fixture"),
                                      .tier = arguments_value(args, "tier"),
                                      .signing_key = arguments_value(args, "signing-key"),
                                      .disposable_host = arguments_has(args, "disposable-host"),
                                      .hooks.cell = say_cell};
    const char *against = arguments_value(args, "against"), *given = arguments_value(args, "at-grant");
    auto_user_dirs struct user_dirs user_dirs = {0};
    if (!arguments_expect(args, 1, 1, "PACKAGE@VERSION", err) ||
        !arguments_number(args, "timeout", 1, MOST_SECONDS, &request.seconds, err) ||
        !user_dirs_find(&user_dirs, err))
        return -1;
    if (against && given) {
        error_input(err, "--against compares least grants, so it does not go with --at-grant");
        return -1;
    }
    auto_free char *name = measure_parse_spec(args->operands.items[0], &request.version, err);
    auto_json json_t *grant =
        name && given ? json_parse("--at-grant", given, strlen(given), JSON_REJECT_DUPLICATES, err) : NULL;
    if (!name || (given && !grant))
        return -1;
    request.name = name;
    request.at_grant = grant;
    if (against)
        return compare(&request, against, &user_dirs, arguments_has(args, "json"), err);
    auto_json json_t *record = measure(&request, &user_dirs, err);
    if (record && arguments_has(args, "json"))
        say_json(record);
    return record ? !is_good(record) : -1;
}

const struct command command_measure = {
    .name = "measure",
    .usage = "PACKAGE@VERSION [OPTION...]",
    .summary = "Find the least grant under which a package's install scripts do their work",
    .examples = "stockade measure some-addon@1.2.3 --records records\n"
                "stockade measure some-addon@1.2.3 --against some-addon@1.2.4\n"
                "stockade measure some-addon@1.2.3 --at-grant '{\"hosts\": [\"cdn.example.com\"]}'",
    .options =
        (const struct option_spec[]){
            {"records", "DIR", "write the record and its journal below DIR/runs/"},
            {"against", "PACKAGE@VERSION", "measure that too, and fail if the newer one wants more"},
            {"at-grant", "JSON", "only tell whether this grant suffices"},
            {"fixture", "FILE", "add these files and settings to the throw-away project"},
            {"lockfile", "FILE", "take the versions of its dependencies from this package-lock.json"},
            {"disposable-host", NULL, "run the controls bare: they may read and change this machine"},
            OPTION_TIER,
            {"timeout", "SECONDS", "stop a script after this long (default: 1800)"},
            {"signing-key", "FILE", "sign with this key in place of your own"},
            {"json", NULL, "print the record as JSON"},
            {0}},
    .run = run,
};
