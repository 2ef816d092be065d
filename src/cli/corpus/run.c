/* The actions of `stockade corpus` that screen and measure. */
#include "cli/corpus/actions.h"

#include "base/str.h"
#include "cli/output/say.h"
#include "corpus/runner.h"
#include "corpus/screen/prescreen.h"
#include "journal/run_files.h"

#include <string.h>

enum {
    USUAL_SLICE = 20,
    MOST_SLICE = 1000000,
    USUAL_STALE_MINUTES = 180,
    MOST_STALE_MINUTES = 366 * 24 * 60,
    MOST_SECONDS = 24 * 60 * 60,
};

__attribute__((format(printf, 2, 3))) void corpus_notify(enum notify_kind kind, const char *format, ...)
{
    static const enum say_style styles[NOTIFY_RECORD + 1] = {
        [NOTIFY_GOOD] = SAY_GOOD, [NOTIFY_WARNING] = SAY_WARNING};
    va_list args;
    va_start(args, format);
    auto_free char *text = str_vformat(format, args);
    va_end(args);
    if (kind == NOTIFY_QUOTED)
        say_quoted(text, strlen(text));
    else if (kind != NOTIFY_RECORD || !say_is_live())
        say(styles[kind], "%s", text);
}

static bool read_request(const struct arguments *args, struct runner_request *request,
                         struct advisories *advisories, struct error *err)
{
    const char *dump = arguments_value(args, "osv-dump");
    if (arguments_has(args, "disposable-host"))
        return error_refuse(
            err, "a runner holds a signing key and the right to push, so it never gives a script a "
                 "bare control. Leave out --disposable-host");
    if (dump && arguments_has(args, "no-screen"))
        return error_input(err, "give --osv-dump or --no-screen, not both");
    request->advisories = arguments_has(args, "no-screen") ? NULL : advisories;
    return (!request->name || run_files_check_id(request->name, err)) &&
           arguments_number(args, "slice", 1, MOST_SLICE, &request->slice, err) &&
           arguments_number(args, "stale", 1, MOST_STALE_MINUTES, &request->stale_minutes, err) &&
           arguments_number(args, "timeout", 1, MOST_SECONDS, &request->seconds, err) &&
           advisories_open(advisories, dump, err);
}

int corpus_run(const struct corpus_call *call, struct error *err)
{
    const struct arguments *args = call->args;
    auto_advisories struct advisories advisories = {0};
    struct runner_tally tally = {0};
    struct runner_request request = {
        .corpus = call->corpus,
        .user_dirs = call->user_dirs,
        .name = arguments_value(args, "name"),
        .tier = arguments_value(args, "tier"),
        .signing_key = arguments_value(args, "signing-key"),
        .slice = USUAL_SLICE,
        .stale_minutes = USUAL_STALE_MINUTES,
        .chain = arguments_has(args, "chain"),
        .notify = corpus_notify,
    };
    if (!read_request(args, &request, &advisories, err) || !runner_run(&request, &tally, err))
        return -1;
    auto_json json_t *summary =
        json_pack("{sI sI sI sI sI}", "claimed", (json_int_t)tally.claimed, "resumed",
                  (json_int_t)tally.resumed, "results", (json_int_t)tally.results, "failures",
                  (json_int_t)tally.failures, "lost", (json_int_t)tally.lost);
    if (arguments_has(args, "json"))
        say_json(summary);
    if (!tally.claimed && !tally.resumed)
        say(SAY_PLAIN, "There is no row for this system to claim.");
    else
        say(SAY_PLAIN, "Results: %zu new, %zu from existing records. Instrument failures: %zu.",
            tally.results, tally.resumed, tally.failures);
    if (!tally.claimed || tally.results)
        return 0;
    error_set(err, "this run claimed rows and produced no result");
    return -1;
}

int corpus_prescreen(const struct corpus_call *call, struct error *err)
{
    auto_advisories struct advisories advisories = {0};
    struct prescreen_tally tally = {0};
    if (!advisories_open(&advisories, arguments_value(call->args, "osv-dump"), err))
        return -1;
    if (arguments_has(call->args, "self-test"))
        return prescreen_self_test(&advisories, corpus_notify, err) ? 0 : -1;
    if (!prescreen(call->corpus, &advisories, call->os, call->user_dirs, corpus_notify, &tally, err))
        return -1;
    say(SAY_PLAIN, "Releases screened: %zu. Rows %s: %zu.", tally.screened,
        call->corpus->mode == CORPUS_DRY_RUN ? "that would be refused" : "refused", tally.refused);
    if (!tally.unresolved)
        return 0;
    error_set(err,
              "releases not screened: %zu. Their rows stay pending, and a runner screens each before it runs",
              tally.unresolved);
    return -1;
}
