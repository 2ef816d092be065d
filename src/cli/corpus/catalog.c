/* The actions of `stockade corpus` that read the records. */
#include "cli/corpus/actions.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "cli/output/say.h"
#include "corpus/catalog/collate.h"
#include "corpus/catalog/nub_export.h"
#include "corpus/catalog/overrides.h"
#include "corpus/report/report.h"
#include "corpus/verify.h"
#include "os/file.h"
#include "policy/catalog.h"

#include <stdio.h>

/* A device or a pipe is written to, never replaced. */
static bool write_out(const char *out, const struct buffer *text, struct error *err)
{
    struct stat status;
    const bool piped = str_equal(out, "-") || str_equal(out, "/dev/stdout");
    if (!piped && (stat(out, &status) < 0 || S_ISREG(status.st_mode)))
        return file_replace(out, text->data, text->length, 0666, FILE_UNSYNCED, err);
    auto_fd int fd = piped ? dup(STDOUT_FILENO) : open(out, O_WRONLY | O_CLOEXEC);
    return (fd >= 0 && file_write_fd(fd, text->data, text->length)) || error_errno(err, "write %s", out);
}

static void warn_of_losses(const struct results *results, const json_t *overrides, json_t *catalog)
{
    auto_json json_t *losses = verify_needs(results, overrides, &(struct catalog){.root = catalog});
    size_t index;
    const json_t *loss;
    json_array_foreach (losses, index, loss)
        say(SAY_WARNING, "%s", json_text(loss, "message"));
    if (json_array_size(losses))
        say(SAY_WARNING, "`stockade corpus verify` fails until an entry in " OVERRIDES_FILE
                         " grants each of these, or says \"narrows\": true.");
}

/* The catalog itself says which records it lacks, for whoever did not see the warnings. */
static void note_unreadable(const struct results *results, json_t *catalog)
{
    auto_strv struct strv dirs = {0};
    results_foreach (result, results)
        if (result->fault)
            strv_add(&dirs, result->dir);
    if (dirs.count)
        json_object_set_new(json_object_get(catalog, "provenance"), "unreadable", json_from_strv(&dirs));
}

static json_t *make_catalog(const struct corpus_call *call, bool for_nub, struct error *err)
{
    const char *dir = call->corpus->dir;
    auto_results struct results results = {0};
    auto_json json_t *overrides = overrides_read(dir, err);
    if (!overrides || !results_read(dir, RESULTS_BRIEF, &results, err) ||
        !results_check_usable(&results, corpus_notify, err))
        return NULL;
    results_foreach (result, &results)
        if (!result->fault && !queue_is_package_name(result->name))
            say(SAY_WARNING, "%s is left out: \"%s\" is not a package", result->dir, result->name);
    auto_json json_t *catalog = collate(&results, overrides);
    if (!json_integer_value(json_object_get(json_object_get(catalog, "provenance"), "records")) &&
        !json_object_size(overrides)) {
        error_set(err, "%s has no MINIMUM record and no override, so there is no catalog to write", dir);
        return NULL;
    }
    if (!catalog_check(catalog, "the collated catalog", err))
        return NULL;
    warn_of_losses(&results, overrides, catalog);
    note_unreadable(&results, catalog);
    auto_strv struct strv wider = {0};
    if (for_nub)
        nub_export(catalog, &results, overrides, &wider);
    strv_foreach (sentence, &wider)
        say(SAY_WARNING, "%s", sentence);
    return TAKE(catalog);
}

int corpus_collate(const struct corpus_call *call, struct error *err)
{
    const char *out = arguments_value(call->args, "out"),
               *format = arguments_value(call->args, "format") ?: "stockade";
    auto_json json_t *catalog = NULL;
    if (!out)
        error_input(err, "missing --out FILE: where to write the catalog");
    else if (!str_equal(format, "stockade") && !str_equal(format, "nub"))
        error_input(err, "--format takes stockade or nub, not \"%s\"", format);
    else
        catalog = make_catalog(call, str_equal(format, "nub"), err);
    if (!catalog)
        return -1;
    auto_free char *dumped = mem_check(json_dumps(catalog, JSON_INDENT(2)));
    auto_buffer struct buffer text = {0};
    buffer_addf(&text, "%s\n", dumped);
    if (!write_out(out, &text, err))
        return -1;
    const json_t *provenance = json_object_get(catalog, "provenance");
    say(SAY_PLAIN, "Wrote %s. Packages: %zu. MINIMUM records: %lld. Overrides: %lld.", out,
        json_object_size(json_object_get(catalog, "packages")),
        json_integer_value(json_object_get(provenance, "records")),
        json_integer_value(json_object_get(provenance, "overrides")));
    return 0;
}

static json_int_t number(const json_t *report, const char *key)
{
    return json_integer_value(json_object_get(report, key));
}

int corpus_verify(const struct corpus_call *call, struct error *err)
{
    struct verify_request request = {.corpus = call->corpus->dir,
                                     .catalog = arguments_value(call->args, "catalog"),
                                     .signed_only = arguments_has(call->args, "signed"),
                                     .notify = corpus_notify};
    auto_json json_t *report = arguments_number(call->args, "expect", 0, UINT32_MAX, &request.expect, err)
                                   ? verify_corpus(&request, err)
                                   : NULL;
    if (!report)
        return -1;
    const json_t *problems = json_object_get(report, "problems"), *problem;
    if (!json_array_size(problems) && !number(report, "records") && !layout_has_queue(request.corpus)) {
        error_input(err, "%s is not a corpus: it has no queue and no record. Name one with -C DIR",
                    request.corpus);
        return -1;
    }
    if (arguments_has(call->args, "json"))
        say_json(report);
    size_t index;
    json_array_foreach (problems, index, problem)
        say(SAY_BAD, "%s: %s", json_text(problem, "check"), json_text(problem, "message"));
    if (number(report, "recovered"))
        say(SAY_WARNING, "Records with no \"grant\", whose need is read from their label: %lld.",
            number(report, "recovered"));
    say(json_array_size(problems) ? SAY_BAD : SAY_GOOD,
        "Records: %lld (%lld signed, %lld unsigned). Packages in the catalog: %lld. Problems: %zu.",
        number(report, "records"), number(report, "signed"), number(report, "unsigned"),
        number(report, "packages"), json_array_size(problems));
    return json_array_size(problems) ? ERROR_FAILED : 0;
}

int corpus_report(const struct corpus_call *call, struct error *err)
{
    auto_free char *usual = path_join(call->corpus->dir, "report.html");
    const char *out = arguments_value(call->args, "out") ?: usual;
    auto_buffer struct buffer page = {0};
    if (!report_write(call->corpus->dir, corpus_notify, &page, err) || !write_out(out, &page, err))
        return -1;
    say(SAY_PLAIN, "Wrote %s", out);
    return 0;
}
