#include "corpus/runner.h"

#include "base/path.h"
#include "base/str.h"
#include "corpus/queue/claim.h"
#include "corpus/records/logline.h"
#include "corpus/scratch.h"
#include "corpus/verify.h"
#include "jail/host.h"
#include "journal/run_files.h"
#include "measure/measure.h"
#include "os/disk_path.h"
#include "os/interrupt.h"

#include <signal.h>

struct runner {
    const struct runner_request *request;
    struct runner_tally *tally;
    struct claim claim;
};

/* Adds the screening's fields for the record. If screening was impossible, "screen" has "failed". */
static void screen(const struct runner *runner, const json_t *packages, json_t *fields)
{
    const struct advisories *advisories = runner->request->advisories;
    json_t *screening = json_pack("{ss}", "source",
                                  !advisories        ? "skipped"
                                  : advisories->dump ? "dump"
                                                     : "osv");
    json_object_update_new(fields, json_pack("{ss so}", "runner", runner->claim.run, "screen", screening));
    if (!advisories)
        return;
    struct error err;
    auto_json json_t *found = advisories_find(advisories, packages, &err);
    json_object_set_new(screening, "packages", json_integer((json_int_t)json_array_size(packages)));
    if (!found) {
        json_object_set_new(screening, "failed", json_from_bytes(err.text));
        json_object_set_new(fields, "verdict", json_string(verdict_name(VERDICT_HARNESS_ERROR)));
    } else if (json_object_size(found)) {
        json_object_set(screening, "flagged", found);
        json_object_update_new(fields,
                               json_pack("{ss ss so}", "verdict", verdict_name(VERDICT_REFUSED_MALICIOUS),
                                         "reason", "an advisory calls a package of its tree malicious",
                                         "maliciousAdvisories", advisories_ids(found)));
    }
}

static bool screen_tree(void *runner, const json_t *resolved, json_t *fields, struct error *err)
{
    (void)err;
    screen(runner, resolved, fields);
    return true;
}

/*
 * The package itself is screened first: once a registry has withdrawn malware, its tree cannot be resolved.
 */
static json_t *measure_row(struct runner *runner, const json_t *row, const char *records, struct error *err)
{
    const struct runner_request *request = runner->request;
    const struct git *git = &request->corpus->git;
    auto_strv struct strv hidden = {0};
    strv_add(&hidden, request->corpus->dir);
    if (git->common)
        strv_add(&hidden, git->common);
    if (request->signing_key)
        strv_take(&hidden, path_resolve(request->signing_key, err) ?: str_copy(request->signing_key));
    const struct measure_request asked = {
        .name = json_text(row, "pkg"),
        .version = json_text(row, "version"),
        .records = records,
        .tier = request->tier,
        .signing_key = request->signing_key,
        .hidden = &hidden,
        .seconds = request->seconds,
        .hooks = {.screen = screen_tree, .context = runner},
    };
    auto_json json_t *alone = json_pack("[{ss ss}]", "name", asked.name, "version", asked.version);
    auto_json json_t *fields = json_object();
    screen(runner, alone, fields);
    auto_json json_t *record = json_text(json_object_get(fields, "screen"), "failed") ? json_incref(fields)
                               : json_text(fields, "verdict")
                                   ? measure_declare(&asked, fields, request->user_dirs, err)
                                   : measure_package(&asked, request->user_dirs, err);
    const char *failed = json_text(json_object_get(record, "screen"), "failed");
    if (failed) {
        error_refuse(err, "%s", failed);
        return NULL;
    }
    return TAKE(record);
}

static void report_outcome(const struct runner *runner, const struct submission *submission)
{
    notify_function *notify = runner->request->notify;
    const json_t *record = submission->result->record;
    const char *verdict = json_text(record, "verdict"), *state = json_text(record, "state");
    auto_free char *spec = row_spec(record);
    if (submission->status == ROW_CLAIMED) {
        notify(NOTIFY_WARNING, "%s: its row was reclaimed meanwhile, so this result is dropped", spec);
        runner->tally->lost++;
    } else if (result_is_finding(submission->result)) {
        notify(NOTIFY_GOOD, "%s: %s%s%s", spec, verdict, state ? " " : "", state ?: "");
        runner->tally->results++;
    } else {
        notify(NOTIFY_WARNING, "%s: %s, attempt %lld of %d", spec, verdict, submission->attempts,
               QUEUE_MOST_ATTEMPTS);
        notify(NOTIFY_QUOTED, "%s", json_text(record, "reason") ?: "");
        runner->tally->failures++;
    }
}

/*
 * A row that cannot be measured, such as one with a version range, gets a HARNESS-ERROR record. Failing would
 * stop every runner at that row.
 */
static json_t *record_invalid_row(const json_t *row, const char *directory, struct error *err)
{
    auto_json json_t *record =
        json_pack("{ss ss ss so s{ss}}", "pkg", json_text(row, "pkg"), "version", json_text(row, "version"),
                  "verdict", verdict_name(VERDICT_HARNESS_ERROR), "reason", json_from_bytes(err->text),
                  "provenance", "platform", record_platform());
    return record_write(directory, record, NULL, err) ? TAKE(record) : NULL;
}

static bool process_row(struct runner *runner, const json_t *row, struct error *err)
{
    const struct runner_request *request = runner->request;
    auto_tempdir struct tempdir scratch = {0};
    if (!scratch_make(&scratch, request->user_dirs, err))
        return false;
    auto_free char *records = path_join(scratch.path, layouts[LAYOUT_FIRST].records),
                   *place = result_directory(record_platform(), row);
    auto_free char *directory = path_join(scratch.path, place), *spec = row_spec(row);
    const char *version;
    auto_free char *name = measure_parse_spec(spec, &version, err);
    json_t *record = name ? measure_row(runner, row, records, err) : record_invalid_row(row, directory, err);
    if (!record)
        return error_wrap(err, "%s", spec);
    auto_result struct result result = {0};
    auto_keyring struct keyring own = {0};
    result_of_record(record, place, &result);
    strv_add(&own.keys, runner->claim.key);
    if (!verify_record(&result, directory, &own, err))
        return error_wrap(err, "the record of %s fails verification, and is not committed", spec);
    if (result_is_finding(&result)) {
        auto_free char *line = logline_make(directory, err);
        if (!line)
            return false;
        request->notify(NOTIFY_RECORD, "%s", line);
    }
    struct submission submission = {.claim = &runner->claim, .result = &result, .directory = directory};
    if (!corpus_update(request->corpus, claim_close, &submission, err))
        return error_wrap(err, "publish %s", spec);
    report_outcome(runner, &submission);
    return true;
}

/*
 * A pending interrupt would be passed on to git, so it is cleared while the rows are released, then raised
 * again.
 */
static void release_rows(struct runner *runner)
{
    const int waiting = interrupt_pending();
    if (waiting)
        interrupt_forget(waiting);
    struct error err;
    if (!corpus_update(runner->request->corpus, claim_release, &runner->claim, &err))
        runner->request->notify(NOTIFY_WARNING,
                                "The rows of %s stay claimed until: stockade corpus reclaim MINUTES",
                                runner->claim.run);
    if (waiting)
        kill(getpid(), waiting);
}

static bool run_slice(struct runner *runner, struct error *err)
{
    const struct runner_request *request = runner->request;
    struct claim *claim = &runner->claim;
    if (!corpus_update(request->corpus, claim_take, claim, err))
        return false;
    if (claim->reclaimed)
        request->notify(NOTIFY_PLAIN, "Stale rows reclaimed: %zu", claim->reclaimed);
    if (json_array_size(claim->rows))
        request->notify(NOTIFY_PLAIN, "Rows claimed by %s: %zu", claim->run, json_array_size(claim->rows));
    runner->tally->claimed += json_array_size(claim->rows);
    runner->tally->resumed += claim->resumed;
    size_t index;
    const json_t *row;
    json_array_foreach (claim->rows, index, row) {
        const size_t lost = runner->tally->lost;
        if (!process_row(runner, row, err))
            return false;
        /* A runner's rows go stale together, so the rest of the slice has been reclaimed too. */
        if (runner->tally->lost > lost)
            return corpus_update(request->corpus, claim_release, claim, err);
    }
    return true;
}

/* Runs as an edit, so that it sees the newest corpus and never half of another runner's change. */
static bool check_whole(struct changeset *changeset, void *request, struct error *err)
{
    (void)changeset;
    return verify_before_commit(request, err);
}

bool runner_run(const struct runner_request *request, struct runner_tally *tally, struct error *err)
{
    const struct corpus *corpus = request->corpus;
    struct jail_host host;
    auto_key struct key key = {0};
    if (!measure_choose_host(request->tier, &host, err) ||
        !run_files_key(request->user_dirs, request->signing_key, &key, err) ||
        !corpus_update(
            corpus, check_whole,
            &(struct verify_request){.corpus = corpus->dir, .skip_journals = true, .notify = request->notify},
            err))
        return false;
    auto_free char *token = hash_random_hex(6), *public = key_public_text(&key.public);
    auto_free char *run = str_format("%s-%s", request->name ?: "run", token);
    key_wipe(&key);
    auto_json json_t *rows = json_array();
    struct runner runner = {
        request,
        tally,
        {corpus, request->user_dirs, run, public, grant_os_here(), request->slice, request->stale_minutes,
         .rows = rows},
    };
    interrupt_defer();
    do {
        if (!run_slice(&runner, err)) {
            release_rows(&runner);
            return false;
        }
    } while (request->chain && json_array_size(rows));
    return true;
}
