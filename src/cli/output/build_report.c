#include "cli/output/build_report.h"

#include "base/mem.h"
#include "base/str.h"
#include "base/text.h"
#include "cli/output/build_denials.h"
#include "cli/output/build_remedy.h"
#include "cli/output/say.h"
#include "cli/output/traffic.h"
#include "jail/limits.h"
#include "managers/mismatch/find.h"
#include "os/clock.h"
#include "stage/rescue.h"

#include <inttypes.h>
#include <string.h>

static bool is_removed(const struct job *job)
{
    return job->dropped && job->terms->context->tree->traits.drops_failed;
}

static bool ran(const struct job *job)
{
    return job->outcome.step != NULL;
}

static bool went_wrong(const struct job *job)
{
    return job->status >= JOB_BLOCKED;
}

/* How the scripts ended, where that is not well. The caller frees. */
static char *cause_of(const struct job *job)
{
    const struct outcome *outcome = &job->outcome;
    if (job->reason || !ran(job) || !went_wrong(job))
        return str_copy(job->reason);
    if (outcome->status == OUTCOME_VETOED)
        return str_format("under %s, a denial fails a package", job->terms->strict_cause);
    switch (outcome->result.end) {
    case JAIL_EXITED:
        return str_format("%s exited with %d", outcome->step, outcome->result.status);
    case JAIL_TIMED_OUT:
        return str_format("%s timed out after %" PRIu64 " s (--timeout gives it longer)", outcome->step,
                          job->terms->seconds ? job->terms->seconds : JAIL_DEFAULT_SECONDS);
    case JAIL_TOO_MUCH_OUTPUT:
        return str_format("%s printed more than %d MiB", outcome->step, JAIL_DEFAULT_OUTPUT_BYTES >> 20);
    case JAIL_TOO_MANY_FILES:
        return str_format("%s made more files than the limit of %d", outcome->step, STAGE_MOST_MADE);
    case JAIL_TOO_MANY_PROCESSES:
        return str_format("%s ran more than %d processes or %d threads at once", outcome->step,
                          JAIL_DEFAULT_PROCESSES, JAIL_DEFAULT_PROCESSES * JAIL_THREADS_A_PROCESS);
    case JAIL_OUT_OF_MEMORY:
        return str_format("%s ran out of memory (call.memory in settings.json gives it more)", outcome->step);
    case JAIL_INTERRUPTED:
    case JAIL_NEEDS_COPY:
        break;
    }
    return str_format("%s was stopped", outcome->step);
}

/* Of a flood, a little is enough to tell what it was. */
static void say_output(const struct jail_result *result)
{
    const size_t most = result->end == JAIL_TOO_MUCH_OUTPUT ? 1 << 10 : JAIL_KEPT_OUTPUT;
    const size_t length = result->output.length, shown = length < most ? length : most;
    if (shown == most)
        say(SAY_FAINT, "  (only the last %zu KiB of its output are shown)", most >> 10);
    say_quoted(buffer_text(&result->output) + length - shown, shown);
}

static json_t *entry_of(const struct job *job, const json_t *denials)
{
    const struct tree_package *package = job->package;
    const struct jail_result *result = &job->outcome.result;
    json_t *entry = json_pack(
        "{so so so ss so so ss so so sb}", "name", json_from_bytes(package->identity.name), "version",
        json_from_bytes(package->identity.version), "path", json_from_bytes(package->location), "status",
        job_status_name(job->status), "grant", permit_to_json(&job->decision.permit), "denied",
        denials ? json_deep_copy(denials) : json_array(), "source", decision_source(&job->decision),
        "notices", json_from_strv(&job->decision.notices), "connections", json_array(), "optional",
        package->optional);
    auto_free char *cause = cause_of(job);
    jail_result_describe_network(result, entry);
    if (result->denials.partial || result->denials.overflowed)
        json_object_set_new(entry, "moreDenied", json_true());
    if (package->identity.alias)
        json_object_set_new(entry, "alias", json_from_bytes(package->identity.alias));
    if (cause)
        json_object_set_new(entry, "reason", json_from_bytes(cause));
    if (ran(job))
        json_object_set_new(entry, "milliseconds", json_integer(result->milliseconds));
    if (ran(job) && went_wrong(job))
        json_object_set_new(entry, "exit", json_integer(result->status));
    json_t *cache = cache_report_to_json(&job->cache);
    if (cache)
        json_object_set_new(entry, "cache", cache);
    if (job->outcome.rescued)
        json_object_set_new(entry, "saved", json_from_bytes(job->outcome.rescued));
    if (json_array_size(job->outcome.changes))
        json_object_set(entry, "dropped", job->outcome.changes);
    if (is_removed(job))
        json_object_set_new(entry, "removed", json_true());
    return entry;
}

static void say_headline(const struct job *job, const char *label)
{
    auto_free char *cause = cause_of(job);
    const char *status = job_status_name(job->status);
    const char *source = decision_source(&job->decision);
    if (job->status == JOB_BUILT) {
        auto_free char *grant = str_equal(source, "none") ? str_copy("") : str_format(" (grant: %s)", source);
        if (job->cache.use == CACHE_REPLAYED)
            say(SAY_GOOD, "%s %s from the cache%s", status, label, grant);
        else
            say(SAY_GOOD, "%s %s in %.1f s%s", status, label, (double)job->outcome.result.milliseconds / 1000,
                grant);
    } else {
        const enum say_style style = job->dropped ? SAY_WARNING : went_wrong(job) ? SAY_BAD : SAY_FAINT;
        say(style, "%s %s%s%s%s", status, label, job->dropped ? " (optional)" : "", cause ? ": " : "",
            cause ? cause : "");
    }
}

static void say_advice(const struct job *job, bool has_wants)
{
    auto_free char *name = text_shell_word(job->package->identity.name);
    if (ran(job) && went_wrong(job) && job->decision.permit.write & ~SCOPE_DEPS)
        say(SAY_WARNING, "  It may write a whole scope, in place: what it wrote there is not rolled back.");
    if (job->package->identity.release[0]) {
        if (has_wants)
            say(SAY_PLAIN, "  After that, repeat your command.");
        return;
    }
    if (job->status == JOB_FAILED && ran(job) && job_has_pristine(job) && !is_removed(job))
        say(SAY_PLAIN,
            "  It started from its tarball, and is left as it was. To run its scripts on that: stockade "
            "build %s",
            name);
    else if (job->status == JOB_FAILED && ran(job) && job->start == START_UNKNOWN && !job->restarts)
        say(SAY_PLAIN, "  Its scripts may have run before, outside Stockade. To start from its tarball: "
                       "stockade install");
    if (is_removed(job) && has_wants)
        say(SAY_PLAIN, "  After that, `stockade install` fetches it again.");
}

static void say_dropped(const json_t *dropped)
{
    enum kind {
        IN_CACHE,
        BIN,
        LINK,
        KINDS,
    };
    static const char *const words[KINDS][2] = {
        [IN_CACHE] = {"It may add to a cache, not change what is there", "stays as it was"},
        [BIN] = {"Only the package manager links bins", "is left out"},
        [LINK] = {"A link into the toolchain may lead only to a program", "is left out"},
    };
    const char *first[KINDS] = {0};
    size_t counts[KINDS] = {0}, index;
    const json_t *change;
    json_array_foreach (dropped, index, change) {
        const char *path = json_text(change, "path");
        const enum kind kind = !json_text(change, "target") ? IN_CACHE : strstr(path, "/.bin/") ? BIN : LINK;
        if (!counts[kind]++)
            first[kind] = path;
    }
    for (enum kind kind = 0; kind < KINDS; kind++)
        if (counts[kind])
            say(SAY_WARNING, "  %s: %s%s %s.", words[kind][0], first[kind],
                counts[kind] > 1 ? ", with others," : "", words[kind][1]);
}

static void say_start(const struct job *job)
{
    if (job->status == JOB_BUILT && job->restarts && !job_has_pristine(job))
        say(SAY_WARNING,
            "  The manager did not unpack it again, so its scripts ran on the files that were there.");
    if (!job->outcome.rescued)
        return;
    say(SAY_WARNING, "  Files that were replaced or removed, and may be your work, are saved in %s",
        job->outcome.rescued);
    rescue_mark_told(job->outcome.rescued);
}

static void tell(void *context, const struct job *job)
{
    struct build_report *report = context;
    const struct jail_result *result = &job->outcome.result;
    auto_free char *label = identity_label(&job->package->identity);
    auto_build_denials struct build_denials denials = {0};
    auto_wants struct wants wants;
    wants_find(&wants, trouble_of_job(job));
    build_denials_read(&denials, &wants);
    if (report->entries)
        build_remedy_describe(&wants,
                              report->entries[job - report->phase->jobs] = entry_of(job, denials.list));
    const struct jail_events *told = job_denials(job);
    report->is_partial |= job->outcome.result.denials.partial;
    report->denied += told->count || told->overflowed;

    progress_clear(&report->progress);
    say_headline(job, label);
    strv_foreach (notice, &job->decision.notices)
        say(notice == job->decision.info_notice ? SAY_PLAIN : SAY_WARNING, "  %s", notice);
    if (job->cache.damaged)
        say(SAY_WARNING, "  A damaged entry of the cache was removed: %s.", job->cache.damaged);
    if (went_wrong(job))
        say_output(result);
    say_start(job);
    say_dropped(job->outcome.changes);
    traffic_say_all(result, "  ");
    build_denials_say(&denials, label);
    build_remedy_say(&wants);
    say_advice(job, wants.count > 0);
}

static void finished(void *context, const struct job *job)
{
    struct build_report *report = context;
    report->done++;
    if (report->consent)
        build_consent_note(report->consent, job);
    tell(report, job);
}

static void held_up(void *context, const struct job *job, const char *by)
{
    struct build_report *report = context;
    auto_free char *label = identity_label(&job->package->identity);
    progress_clear(&report->progress);
    say(SAY_PLAIN, "Waiting to build %s, for %s", label, by);
}

static void denied(void *context, const struct job *job, const struct jail_event *denial)
{
    struct build_report *report = context;
    auto_free char *label = identity_label(&job->package->identity);
    auto_free char *clause =
        build_denials_clause(jail_action_name(denial->action), denial->target, job->terms->context);
    progress_clear(&report->progress);
    say(SAY_WARNING, "Still building %s, which %s", label, clause);
    if (!report->told_early)
        say(SAY_FAINT, "  The remedy follows when it ends, or when you interrupt it.");
    report->told_early = true;
}

static void waiting(void *context)
{
    struct build_report *report = context;
    if (!say_is_live())
        return;
    auto_buffer struct buffer line = {0};
    buffer_addf(&line, "[%zu/%zu] %" PRId64 " s, building", report->done, report->due,
                (clock_ms() - report->began) / 1000);
    for (size_t i = 0; i < report->phase->count; i++)
        if (report->phase->jobs[i].status == JOB_RUNNING)
            buffer_addf(&line, " %s", report->phase->jobs[i].package->identity.name);
    progress_show(&report->progress, buffer_text(&line));
}

void build_report_begin(struct build_report *report, const struct phase *phase, bool json)
{
    *report = (struct build_report){.phase = phase, .began = clock_ms(), .due = phase_count(phase, JOB_DUE)};
    if (json)
        report->entries = mem_alloc(phase->count, sizeof(json_t *));
    for (size_t i = 0; i < phase->count; i++)
        if (phase->jobs[i].status != JOB_DUE && phase->jobs[i].status != JOB_UP_TO_DATE)
            tell(report, &phase->jobs[i]);
}

bool build_report_needs_run(const struct build_report *report)
{
    auto_json json_t *mismatches = mismatches_list(report->phase->tree);
    return report->due || json_array_size(mismatches);
}

bool build_report_record(const struct build_report *report, struct invocation *invocation, struct error *err)
{
    auto_json json_t *note = json_pack("{so}", "mismatches", mismatches_list(report->phase->tree));
    return !json_array_size(json_object_get(note, "mismatches")) ||
           invocation_record(invocation, "note", note, FILE_SYNCED, err);
}

struct phase_observer build_report_observer(struct build_report *report)
{
    return (struct phase_observer){
        .finished = finished, .held_up = held_up, .denied = denied, .waiting = waiting, .context = report};
}

void build_report_summary(struct build_report *report)
{
    progress_clear(&report->progress);
    strv_foreach (label, &report->phase->removed)
        say(SAY_WARNING, "removed %s: it is optional, and could not be built", label);
    auto_strv struct strv counts = {0};
    for (enum job_status status = 0; status < JOB_STATUSES; status++)
        if (phase_count(report->phase, status))
            strv_addf(&counts, "%zu %s", phase_count(report->phase, status), job_status_name(status));
    if (report->denied)
        strv_addf(&counts, "%zu with denials", report->denied);
    auto_free char *text = strv_join(&counts, ", ");
    if (!report->phase->count)
        say(SAY_PLAIN, "Nothing to build: no dependency has install scripts.");
    else if (!report->due)
        say(SAY_PLAIN, "Nothing to build: %s.", text);
    else
        say(SAY_PLAIN, "Dependencies with scripts: %s, in %.1f s.%s", text,
            (double)(clock_ms() - report->began) / 1000,
            report->is_partial ? " Not every denial is seen here." : "");
}

json_t *build_report_packages(struct build_report *report)
{
    json_t *packages = json_array();
    for (size_t i = 0; i < report->phase->count; i++)
        json_array_append_new(packages, report->entries[i] ? TAKE(report->entries[i])
                                                           : entry_of(&report->phase->jobs[i], NULL));
    return packages;
}

void build_report_free(struct build_report *report)
{
    progress_clear(&report->progress);
    for (size_t i = 0; report->entries && i < report->phase->count; i++)
        json_decref(report->entries[i]);
    free(report->entries);
    *report = (struct build_report){0};
}
