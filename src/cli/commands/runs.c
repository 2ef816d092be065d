#include "call/runs.h"
#include "base/str.h"
#include "cli/command.h"
#include "cli/output/say.h"
#include "cli/runs/find.h"
#include "cli/runs/show.h"
#include "cli/suggest.h"
#include "journal/export.h"
#include "journal/run_files.h"

#include <stdint.h>

enum {
    USUAL_DAYS = 90,
    MOST_DAYS = 36500,
};

struct action {
    const char *name;
    size_t least, most; /* operands, after the name */
    const char *options[4];
    bool (*run)(const struct arguments *args, const struct user_dirs *user_dirs, struct error *err);
    /* In place of `run`, for an action whose answer is its exit code. */
    int (*answer)(const struct arguments *args, const struct user_dirs *user_dirs, struct error *err);
};

static bool reconcile(const struct arguments *args, const struct user_dirs *user_dirs, struct error *err)
{
    const struct strv words = {args->operands.items + 2, args->operands.count - 2};
    auto_free char *statement = strv_join(&words, " ");
    const char *id = args->operands.items[1];
    auto_key struct key key;
    if (!*statement)
        return error_input(
            err, "missing your statement. Write: stockade runs reconcile %s \"WHAT YOU FOUND\"", id);
    if (!run_files_key(user_dirs, arguments_value(args, "signing-key"), &key, err) ||
        !runs_reconcile(user_dirs, id, statement, &key, err))
        return false;
    say(SAY_GOOD, "Run %s is reconciled. Its id never runs again.", id);
    return true;
}

static void request_free(struct export_request *request)
{
    strv_free(&request->ids);
    strv_free(&request->attachments);
}

static bool export_runs(const struct arguments *args, const struct user_dirs *user_dirs, struct error *err)
{
    auto_key struct key key;
    AUTO(request_free) struct export_request request = {.out = arguments_value(args, "out"), .key = &key};
    for (size_t i = 1; i < args->operands.count; i++)
        strv_add(&request.ids, args->operands.items[i]);
    strv_sort_unique(&request.ids);
    arguments_values(args, "attach", &request.attachments);
    if (!request.out)
        return error_input(err, "missing --out DIR: where to write the bundle");
    if (!run_files_key(user_dirs, arguments_value(args, "signing-key"), &key, err))
        return false;
    auto_json json_t *report = export_write(user_dirs, &request, err);
    if (!report)
        return false;
    if (!json_is_true(json_object_get(report, "complete")))
        say(SAY_WARNING, "A run has no recorded end, so the bundle will verify as incomplete.");
    say(SAY_PLAIN, "Wrote %s. Keep its manifest's SHA-256 apart from it, for `stockade verify --manifest`.",
        request.out);
    if (arguments_has(args, "json"))
        say_json(report);
    else
        say_data(json_text(report, "manifest"));
    return true;
}

static bool prune(const struct arguments *args, const struct user_dirs *user_dirs, struct error *err)
{
    uint64_t days = USUAL_DAYS;
    auto_strv struct strv pruned = {0};
    if (!arguments_number(args, "older-than", 0, MOST_DAYS, &days, err) ||
        !runs_prune(user_dirs, days, &pruned, err))
        return false;
    say(SAY_PLAIN, "Pruned %zu run%s.", pruned.count, pruned.count == 1 ? "" : "s");
    auto_json json_t *result = json_pack("{so}", "pruned", json_from_strv(&pruned));
    if (arguments_has(args, "json"))
        say_json(result);
    return true;
}

static const struct action actions[] = {
    {"list", 0, 0, {"json"}, .run = runs_say_list},
    {"show", 1, 1, {"json", "records"}, .run = runs_say_one},
    {"find", 1, 1, {"in", "key", "json"}, .answer = runs_find},
    {"reconcile", 1, SIZE_MAX - 1, {"signing-key"}, .run = reconcile},
    {"export", 1, SIZE_MAX - 1, {"out", "attach", "signing-key", "json"}, .run = export_runs},
    {"prune", 0, 0, {"older-than", "json"}, .run = prune},
};

static bool check_arguments(const struct action *action, const struct arguments *args, struct error *err)
{
    strv_foreach (name, &args->names)
        if (!str_among(name, action->options, COUNT_OF(action->options)))
            return error_input(err, "`runs %s` takes no --%s", action->name, name);
    return arguments_expect(
        args, action->least + 1, action->most + 1,
        action->answer ? "a package: NAME or NAME@RANGE" : "a run's id. See: stockade runs list", err);
}

static int perform(const struct action *action, const struct arguments *args, struct error *err)
{
    auto_user_dirs struct user_dirs user_dirs = {0};
    if (!check_arguments(action, args, err) || !user_dirs_find(&user_dirs, err))
        return -1;
    if (action->answer)
        return action->answer(args, &user_dirs, err);
    return action->run(args, &user_dirs, err) ? 0 : -1;
}

static int run(const struct arguments *args, struct error *err)
{
    const char *name = args->operands.count ? args->operands.items[0] : "";
    auto_strv struct strv known = {0};
    for (size_t i = 0; i < COUNT_OF(actions); i++) {
        if (str_equal(name, actions[i].name))
            return perform(&actions[i], args, err);
        strv_add(&known, actions[i].name);
    }
    const char *near = suggest_nearest(name, &known);
    if (near)
        error_input(err, "unknown action \"%s\". Did you mean: stockade runs %s", name, near);
    else
        error_input(
            err, "say what to do: list, show, find, reconcile, export or prune. See: stockade runs --help");
    return -1;
}

const struct command command_runs = {
    .name = "runs",
    .usage = "list [--json]\n"
             "show ID [--records] [--json]\n"
             "find NAME[@RANGE] [--in DIR]... [--key FILE]... [--json]\n"
             "reconcile ID STATEMENT... [--signing-key FILE]\n"
             "export ID... --out DIR [--attach PATH] [--signing-key FILE] [--json]\n"
             "prune [--older-than DAYS] [--json]",
    .summary = "read, search, settle, export and prune the signed records of past runs",
    .examples = "stockade runs show nightly-42\n"
                "stockade runs find 'some-package@<2.1.4' --in artifacts\n"
                "stockade runs reconcile nightly-42 \"The disk was full. No output was written.\"\n"
                "stockade runs export nightly-42 --out evidence",
    .options =
        (const struct option_spec[]){
            {"in", "DIR", "search the bundles below this directory too"},
            {"key", "FILE", "verify those bundles with this public key"},
            {"out", "DIR", "write the bundle to this new directory"},
            {"attach", "PATH", "put this file or directory in the bundle too"},
            {"signing-key", "FILE", "the private key that the runs were signed with, if not your own"},
            {"older-than", "DAYS", "remove the runs that ended this long ago (default: 90)"},
            {"records", NULL, "show every record of the run, after its summary"},
            {"json", NULL, "print the result as JSON"},
            {0},
        },
    .run = run,
};
