/* The actions of `stockade corpus` that show and mend the queue. */
#include "cli/corpus/actions.h"

#include "base/str.h"
#include "cli/output/say.h"
#include "corpus/queue/claim.h"
#include "corpus/queue/coverage.h"
#include "corpus/queue/package_list.h"
#include "corpus/queue/reconcile.h"
#include "corpus/records/purge.h"
#include "corpus/records/salvage.h"
#include "measure/measure.h"
#include "os/disk_path.h"
#include "policy/shape.h"
#include "tree/spec.h"

#include <string.h>

enum {
    MOST_MINUTES = 100 * 366 * 24 * 60
};

static const char *verb_for_mode(const struct corpus_call *call, const char *done, const char *would)
{
    return call->corpus->mode == CORPUS_DRY_RUN ? would : done;
}

static bool gather_specs(const struct corpus_call *call, struct strv *specs, struct error *err)
{
    const struct arguments *args = call->args;
    auto_strv struct strv lists = {0}, lockfiles = {0};
    arguments_values(args, "list", &lists);
    arguments_values(args, "lockfile", &lockfiles);
    if (!call->systems)
        return error_input(err, "missing --os: linux, macos, windows or all");
    if (args->operands.count == 1 && !lists.count && !lockfiles.count)
        return error_input(err, "missing what to add: NAME@VERSION, --list FILE or --lockfile FILE");
    for (size_t i = 1; i < args->operands.count; i++) {
        const char *word = args->operands.items[i];
        if (package_list_add(specs, word, err))
            continue;
        if (!path_exists(word) || path_is_directory(word))
            return false;
        strv_add(package_list_is_lockfile(word) ? &lockfiles : &lists, word);
    }
    strv_foreach (list, &lists)
        if (!package_list_read(specs, list, err))
            return false;
    strv_foreach (lockfile, &lockfiles)
        if (!package_list_read_lockfile(specs, lockfile, arguments_has(args, "all"), call->user_dirs, err))
            return false;
    return true;
}

struct adding {
    const struct strv *specs;
    unsigned systems;
    size_t added, repeated;
};

static bool add_rows(struct changeset *changeset, void *context, struct error *err)
{
    struct adding *adding = context;
    (void)err;
    adding->added = adding->repeated = 0;
    strv_foreach (spec, adding->specs) {
        const char *version;
        auto_free char *name = spec_split(spec, &version);
        for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++)
            if (adding->systems & 1U << os)
                ++*(queue_add(&changeset->queue, os, name, version) ? &adding->added : &adding->repeated);
    }
    if (adding->added)
        changeset_set_message(changeset, "Add %zu rows", adding->added);
    return true;
}

int corpus_add(const struct corpus_call *call, struct error *err)
{
    auto_strv struct strv specs = {0};
    struct adding adding = {.specs = &specs, .systems = call->systems};
    if (!gather_specs(call, &specs, err) || !corpus_update(call->corpus, add_rows, &adding, err))
        return -1;
    say(specs.count ? SAY_PLAIN : SAY_WARNING, "Added %zu row%s; %zu already in the queue.", adding.added,
        adding.added == 1 ? "" : "s", adding.repeated);
    return 0;
}

/* A line of the table: the count under `key` for each system, then for all. `group` may be NULL. */
static void say_counts(const json_t *coverage, const char *group, const char *key)
{
    auto_buffer struct buffer line = {0};
    buffer_addf(&line, "%s%-*s", group ? "  " : "", group ? 30 : 32, key);
    for (enum grant_os os = 0; os <= GRANT_OS_COUNT; os++) {
        const json_t *counts = os < GRANT_OS_COUNT
                                   ? json_object_get(json_object_get(coverage, "os"), grant_os_name(os))
                                   : json_object_get(coverage, "total");
        buffer_addf(
            &line, " %8lld",
            json_integer_value(json_object_get(group ? json_object_get(counts, group) : counts, key)));
    }
    say_data(line.data);
}

int corpus_status(const struct corpus_call *call, struct error *err)
{
    auto_json json_t *coverage = coverage_read(call->corpus->dir, err);
    if (!coverage)
        return -1;
    if (arguments_has(call->args, "json")) {
        say_json(coverage);
        return 0;
    }
    auto_free char *head = str_format("%32s %8s %8s %8s %8s", "", "linux", "macos", "windows", "all");
    say_data(head);
    say_counts(coverage, NULL, "rows");
    for (enum row_status status = 0; status < ROW_STATUS_COUNT; status++)
        say_counts(coverage, NULL, row_status_name(status));
    auto_strv struct strv verdicts = {0};
    shape_list_keys(json_object_get(json_object_get(coverage, "total"), "verdicts"), &verdicts);
    strv_sort_unique(&verdicts);
    if (verdicts.count)
        say_data("verdicts");
    strv_foreach (verdict, &verdicts)
        say_counts(coverage, "verdicts", verdict);
    const char *run;
    json_t *rows;
    json_object_foreach (json_object_get(coverage, "claims"), run, rows) {
        auto_free char *line = str_format("%s holds %lld", run, json_integer_value(rows));
        say_data(line);
    }
    return 0;
}

struct reclaiming {
    enum grant_os os;
    uint64_t minutes;
    size_t count;
};

static bool reclaim_rows(struct changeset *changeset, void *context, struct error *err)
{
    struct reclaiming *reclaiming = context;
    (void)err;
    reclaiming->count = claim_reclaim(changeset, reclaiming->os, reclaiming->minutes);
    return true;
}

int corpus_reclaim(const struct corpus_call *call, struct error *err)
{
    struct reclaiming reclaiming = {.os = call->os};
    const char *minutes = call->args->operands.items[1];
    if (!str_to_number(minutes, MOST_MINUTES, &reclaiming.minutes)) {
        error_input(err, "reclaim takes a whole number of minutes, not \"%s\"", minutes);
        return -1;
    }
    if (!corpus_update(call->corpus, reclaim_rows, &reclaiming, err))
        return -1;
    say(SAY_PLAIN, "%s %zu row%s.", verb_for_mode(call, "Reclaimed", "Would reclaim"), reclaiming.count,
        reclaiming.count == 1 ? "" : "s");
    return 0;
}

struct reconciling {
    const char *corpus;
    size_t count;
};

static bool close_rows(struct changeset *changeset, void *context, struct error *err)
{
    struct reconciling *reconciling = context;
    auto_keyring struct keyring keyring = {0};
    return keyring_read(reconciling->corpus, &keyring, err) &&
           reconcile_rows(changeset, reconciling->corpus, &keyring, &reconciling->count, err);
}

int corpus_reconcile(const struct corpus_call *call, struct error *err)
{
    struct reconciling reconciling = {.corpus = call->corpus->dir};
    auto_results struct results results = {0};
    if (!corpus_update(call->corpus, close_rows, &reconciling, err) ||
        !results_read(reconciling.corpus, RESULTS_BRIEF, &results, err))
        return -1;
    results_warn_of_copied(&results, corpus_notify);
    say(SAY_PLAIN, "%s %zu row%s.", verb_for_mode(call, "Closed", "Would close"), reconciling.count,
        reconciling.count == 1 ? "" : "s");
    return 0;
}

static bool choose_purge(const struct arguments *args, struct purge *purge, struct hash *binary,
                         struct error *err)
{
    const char *file = arguments_value(args, "binary");
    auto_fd int fd = file ? open(file, O_RDONLY | O_CLOEXEC) : -1;
    if (file && (fd < 0 || !hash_fd(fd, binary)))
        return error_of(err, ERROR_INPUT, errno, "%s", file);
    purge->binary = file ? binary->hex : NULL;
    purge->harness = arguments_has(args, "stale-harness") ? measure_harness_hash() : NULL;
    return purge->binary || purge->harness ||
           error_input(err, "say what to purge: --binary FILE or --stale-harness");
}

int corpus_purge(const struct corpus_call *call, struct error *err)
{
    struct hash binary;
    struct purge purge = {.os = call->os, .notify = corpus_notify};
    const bool done =
        choose_purge(call->args, &purge, &binary, err) && purge_records(call->corpus, &purge, err);
    auto_json json_t *purged = purge.purged;
    if (!done)
        return -1;
    size_t index;
    const json_t *item;
    json_array_foreach (purged, index, item)
        say(SAY_PLAIN, "%s@%s on %s: %s", json_text(item, "pkg"), json_text(item, "version"),
            json_text(item, "os"), json_text(item, "verdict"));
    say(SAY_PLAIN, "%s %zu record%s.", verb_for_mode(call, "Purged", "Would purge"), json_array_size(purged),
        json_array_size(purged) == 1 ? "" : "s");
    auto_json json_t *whole = json_pack("{sO}", "purged", purged);
    if (arguments_has(call->args, "json"))
        say_json(whole);
    return 0;
}

int corpus_salvage(const struct corpus_call *call, struct error *err)
{
    const char *log = arguments_value(call->args, "log");
    if (!log)
        error_input(err, "missing --log FILE: the log of a `corpus run`");
    auto_json json_t *outcomes = log ? salvage(call->corpus, log, call->user_dirs, err) : NULL;
    if (!outcomes)
        return -1;
    size_t index, recovered = 0, rejected = 0;
    const json_t *item;
    json_array_foreach (outcomes, index, item) {
        const char *package = json_text(item, "package"), *why = json_text(item, "why");
        recovered += !why;
        rejected += !package;
        say(package ? SAY_PLAIN : SAY_WARNING, "%s:%lld: %s%s%s", log,
            json_integer_value(json_object_get(item, "line")), package ?: "rejected",
            !why      ? ""
            : package ? " is left out: "
                      : ": ",
            why ?: "");
    }
    say(json_array_size(outcomes) ? SAY_PLAIN : SAY_WARNING, "%s %zu of the %zu records in the log.",
        verb_for_mode(call, "Recovered", "Would recover"), recovered, json_array_size(outcomes));
    auto_json json_t *whole = json_pack("{sO}", "records", outcomes);
    if (arguments_has(call->args, "json"))
        say_json(whole);
    return rejected && rejected == json_array_size(outcomes) ? ERROR_FAILED : 0;
}
