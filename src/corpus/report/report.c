#include "corpus/report/report.h"

#include "base/base64.h"
#include "base/str.h"
#include "corpus/catalog/collate.h"
#include "corpus/catalog/overrides.h"
#include "corpus/queue/coverage.h"
#include "corpus/queue/queue.h"
#include "corpus/report/html.h"
#include "corpus/report/table.h"

#include <sodium.h>
#include <string.h>

static const char page_style[] = {
#include "corpus/report/report.css.inc"
};

static const char page_script[] = {
#include "corpus/report/report.js.inc"
};

static const enum row_status bar_order[] = {ROW_DONE, ROW_REFUSED, ROW_CLAIMED, ROW_PENDING};

static json_int_t count_of(const json_t *counts, const char *key)
{
    return json_integer_value(json_object_get(counts, key));
}

static char *csp_hash(const char *text)
{
    unsigned char digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256(digest, (const unsigned char *)text, strlen(text));
    return base64_encode(digest, sizeof digest);
}

/*
 * The Content-Security-Policy is a second defence: if some text did become markup, it could neither run nor
 * load.
 */
static void add_head(struct buffer *page)
{
    auto_free char *style = csp_hash(page_style), *script = csp_hash(page_script);
    buffer_addf(page,
                "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
                "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; base-uri 'none'; "
                "form-action 'none'; style-src 'sha256-%s'; script-src 'sha256-%s'\">\n"
                "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                "<title>Stockade corpus</title>\n<style>%s</style>\n<h1>Stockade corpus</h1>\n",
                style, script, page_style);
}

static void open_bar(struct buffer *page, const char *label, json_int_t whole)
{
    html_add(page, "<dt>%s<dd><svg viewBox=\"0 0 %lld 1\" preserveAspectRatio=\"none\" aria-hidden=\"true\">",
             label, whole ?: 1);
}

static void add_segment(struct buffer *page, const char *kind, const char *title, json_int_t start,
                        json_int_t size)
{
    html_add(page, "<rect class=\"%s\" x=\"%lld\" width=\"%lld\" height=\"1\"><title>%s: %lld</title></rect>",
             kind, start, size, title, size);
}

static void add_coverage(struct buffer *page, const json_t *coverage)
{
    buffer_adds(page, "<section id=\"coverage\"><h2>Coverage</h2><dl class=\"chart\">\n");
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
        const json_t *counts = json_object_get(json_object_get(coverage, "os"), grant_os_name(os));
        json_int_t start = 0;
        open_bar(page, grant_os_name(os), count_of(counts, "rows"));
        for (size_t i = 0; i < COUNT_OF(bar_order); i++) {
            const char *status = row_status_name(bar_order[i]);
            add_segment(page, status, status, start, count_of(counts, status));
            start += count_of(counts, status);
        }
        html_add(page, "</svg><dd>%lld of %lld\n",
                 count_of(counts, row_status_name(ROW_DONE)) + count_of(counts, row_status_name(ROW_REFUSED)),
                 start);
    }
    buffer_adds(page, "</dl><p class=\"legend\">");
    for (size_t i = 0; i < COUNT_OF(bar_order); i++)
        html_add(page, "<span class=\"%s\">%s</span> ", row_status_name(bar_order[i]),
                 row_status_name(bar_order[i]));
    buffer_adds(page, "</section>\n");
}

/* Counts the records, and the closed rows that have no record. */
static void add_verdicts(struct buffer *page, const struct verdict_counts *verdicts)
{
    auto_strv struct strv names = {0};
    strv_add_all(&names, &verdicts->names.list);
    strv_sort_unique(&names);
    json_int_t most = 0;
    for (size_t i = 0; i < names.count; i++)
        most = verdicts->counts[i] > most ? verdicts->counts[i] : most;
    buffer_adds(page, "<section id=\"verdicts\"><h2>Verdicts</h2><dl class=\"chart\">\n");
    strv_foreach (verdict, &names) {
        const json_int_t count = verdicts->counts[strset_find(&verdicts->names, verdict)];
        open_bar(page, verdict, most);
        add_segment(page, report_verdict_class(verdict), verdict, 0, count);
        html_add(page, "</svg><dd>%lld\n", count);
    }
    html_add(page, "</dl>%s</section>\n", names.count ? "" : "Nothing has been measured yet.");
}

static void add_unreadable(struct buffer *page, const struct results *results)
{
    results_foreach (result, results)
        if (result->fault)
            html_add(page, "<p><span class=\"failed\">left out</span> %s/" RECORD_FILE " cannot be read\n",
                     result->dir);
}

bool report_write(const char *corpus, notify_function *notify, struct buffer *page, struct error *err)
{
    auto_queue struct queue queue = {0};
    auto_results struct results results = {0};
    auto_json json_t *overrides = overrides_read(corpus, err);
    if (!overrides || !results_read(corpus, RESULTS_WHOLE, &results, err) ||
        !results_check_usable(&results, notify, err) ||
        (!queue_read(corpus, &queue, err) && !(err->code == ENOENT && results.count)))
        return false;
    auto_json json_t *coverage = coverage_of(&queue), *catalog = collate(&results, overrides);
    auto_verdict_counts struct verdict_counts verdicts = {0};
    auto_buffer struct buffer table = {0};
    report_table(&(struct report_sources){&queue, &results, overrides, catalog}, &table, &verdicts);
    add_head(page);
    html_add(page,
             "<p class=\"totals\"><b>%lld</b> rows in the queue · <b>%lld</b> records · <b>%lld</b> packages "
             "in the "
             "catalog · <b>%lld</b> overrides\n<div class=\"charts\">\n",
             count_of(json_object_get(coverage, "total"), "rows"), (json_int_t)results.count,
             (json_int_t)json_object_size(json_object_get(catalog, "packages")),
             (json_int_t)json_object_size(overrides));
    add_coverage(page, coverage);
    add_verdicts(page, &verdicts);
    buffer_adds(page, "</div>\n");
    add_unreadable(page, &results);
    buffer_adds(page,
                "<h2>Packages</h2>\n<p class=\"tools\"><input id=\"search\" type=\"search\" "
                "aria-label=\"Search the packages\" placeholder=\"Search by name, verdict, path or host\"> "
                "<output id=\"shown\"></output>\n");
    buffer_add(page, buffer_text(&table), table.length);
    buffer_addf(page, "<script>%s</script>\n</html>\n", page_script);
    return true;
}
