#include "base/str.h"
#include "cli/command.h"
#include "cli/output/say.h"
#include "cli/output/spending.h"
#include "journal/export.h"

#include <strings.h>

static void say_verdict(const json_t *report, bool complete)
{
    const json_t *runs = json_object_get(report, "runs"), *run;
    size_t index;
    json_array_foreach (runs, index, run) {
        if (json_object_get(run, "budget"))
            spending_say("", json_text(run, "id"), json_object_get(run, "budget"));
        if (!str_equal(json_text(run, "state"), run_state_name(RUN_COMPLETE)))
            say(SAY_WARNING, "run %s is %s", json_text(run, "id"), json_text(run, "state"));
    }
    json_array_foreach (json_object_get(report, "absent"), index, run)
        say(SAY_WARNING, "run %s was delegated to, and is not in the bundle", json_string_value(run));
    const json_t *cases = json_object_get(report, "cases");
    const bool whole = json_is_true(json_object_get(cases, "whole"));
    if (cases)
        say(whole ? SAY_PLAIN : SAY_WARNING, "%lld lifecycle cases: %s",
            json_integer_value(json_object_get(json_object_get(cases, "counts"), "cases")),
            whole ? "the whole list" : "not the whole list");
    say(complete ? SAY_GOOD : SAY_WARNING, "%s: %zu run%s, %lld records, manifest %s",
        complete ? "complete" : "authentic but incomplete", json_array_size(runs),
        json_array_size(runs) == 1 ? "" : "s", json_integer_value(json_object_get(report, "records")),
        json_text(report, "manifest"));
}

static json_t *verify(const struct arguments *args, struct error *err)
{
    const char *key_file = arguments_value(args, "key"), *expected = arguments_value(args, "manifest");
    struct public_key key;
    if (!arguments_expect(args, 1, 1, "the bundle's directory", err))
        return NULL;
    if (!key_file) {
        error_input(err, "missing --key FILE: the public key to trust, as `stockade key` printed it");
        return NULL;
    }
    auto_json json_t *report =
        key_read_public(key_file, &key, err) ? export_verify(args->operands.items[0], &key, err) : NULL;
    if (!report || !expected || strcasecmp(expected, json_text(report, "manifest")) == 0)
        return TAKE(report);
    error_set(err, "this is another bundle: its manifest's hash is %s", json_text(report, "manifest"));
    return NULL;
}

static int run(const struct arguments *args, struct error *err)
{
    auto_json json_t *report = verify(args, err);
    if (!report && err->kind != ERROR_FAILED)
        return -1;
    if (!report) {
        report = json_pack("{ss so}", "verdict", "invalid", "reason", json_from_bytes(err->text));
        if (arguments_has(args, "json"))
            say_json(report);
        error_prefix(err, "invalid");
        return -1;
    }
    const bool complete = json_is_true(json_object_get(report, "complete"));
    json_object_set_new(report, "verdict", json_string(complete ? "complete" : "incomplete"));
    if (arguments_has(args, "json"))
        say_json(report);
    say_verdict(report, complete);
    return complete ? 0 : ERROR_UNRESOLVED;
}

const struct command command_verify = {
    .name = "verify",
    .usage = "DIR --key FILE [OPTION...]",
    .summary = "check exported runs offline: exit 0 if complete, 3 if incomplete, 1 if invalid",
    .examples = "stockade verify evidence --key stockade.pub",
    .options =
        (const struct option_spec[]){
            {"key", "FILE", "the public key to trust; nothing in the bundle is trusted"},
            {"manifest", "SHA256", "the hash that `runs export` printed: any other bundle is invalid"},
            {"json", NULL, "print the verdict as JSON"},
            {0},
        },
    .run = run,
};
