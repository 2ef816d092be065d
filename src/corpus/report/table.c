#include "corpus/report/table.h"

#include "base/mem.h"
#include "base/str.h"
#include "corpus/catalog/unmet_needs.h"
#include "corpus/report/html.h"
#include "policy/catalog.h"
#include "policy/semver.h"
#include "policy/shape.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_LOG_BYTES = 600
};

/* One line of the table. Its version, result and row may be NULL. */
struct line {
    const char *name, *version;
    enum grant_os os;
    const char *verdict;
    const struct result *result;
    const json_t *row;
};

const char *report_verdict_class(const char *verdict)
{
    static const char *const classes[][2] = {
        {"MINIMUM", "done"},    {"REFUSED", "refused-malicious"}, {"NETWORK", "claimed"},
        {"claimed", "claimed"}, {"pending", "pending"},           {"override", "pending"},
    };
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (str_starts(verdict, classes[i][0]))
            return classes[i][1];
    return "failed";
}

static void add_grant(struct buffer *page, const struct grant *grant)
{
    auto_strv struct strv parts = {0};
    unmet_needs_list(grant, &(struct permit){0}, &parts);
    strv_foreach (part, &parts)
        html_add(page, "<code>%s</code> ", part);
    if (!parts.count)
        buffer_adds(page, "<span class=\"faint\">nothing</span>");
}

static void add_catalog_grant(struct buffer *page, const struct report_sources *sources,
                              const struct line *line)
{
    const json_t *entry = json_object_get(json_object_get(sources->catalog, "packages"), line->name);
    const char *band;
    auto_grant struct grant grant = {0};
    grant_resolve(catalog_band(entry, line->version, &band), line->os, &grant);
    add_grant(page, &grant);
    if (json_object_get(sources->overrides, line->name))
        html_add(page, " <mark>%s</mark>",
                 json_text(entry, "unverified") ? "override, not verified" : "override");
}

static void add_fact(struct buffer *page, const char *label, const json_t *value)
{
    auto_strv struct strv items = {0};
    json_to_strv(value, &items);
    auto_free char *text =
        json_is_string(value) ? str_copy(json_string_value(value)) : strv_join(&items, ", ");
    if (*text)
        html_add(page, "<dt>%s<dd>%s", label, text);
}

static void add_cells(struct buffer *page, const json_t *cells)
{
    size_t index;
    const json_t *cell;
    buffer_adds(page, "<ol start=\"0\">");
    json_array_foreach (cells, index, cell) {
        const bool passed = json_is_true(json_object_get(cell, "pass"));
        const char *log = json_text(cell, "log") ?: "", *state = json_text(cell, "state");
        html_add(page, "<li><b class=\"%s\">%s</b> %s%s%s, exit %.0f. %s", passed ? "done" : "failed",
                 passed ? "pass" : "fail", json_text(cell, "role"), state ? " " : "", state,
                 json_number_value(json_object_get(cell, "rc")), json_text(cell, "why"));
        if (*log)
            html_add(page, "<pre>%s</pre>",
                     log + (strlen(log) > MOST_LOG_BYTES ? strlen(log) - MOST_LOG_BYTES : 0));
    }
    buffer_adds(page, "</ol>");
}

static void add_record_facts(struct buffer *page, const struct result *result)
{
    static const char *const fields[] = {"reason", "why", "cause", "hosts", "integrity", "notKnown"};
    static const char *const origins[] = {"platform", "at",      "node",  "kernel",
                                          "tier",     "control", "lacks", "commit"};
    json_t *record = result->record, *item;
    const char *event;
    size_t index;
    json_array_foreach (json_object_get(record, "necessity"), index, item)
        html_add(page, "<dt>needs<dd>%s: cell %lld failed without it", json_text(item, "need"),
                 json_integer_value(json_object_get(item, "cell")));
    json_object_foreach (json_object_get(record, "scripts"), event, item)
        add_fact(page, event, item);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        add_fact(page, fields[i], json_object_get(record, fields[i]));
    for (size_t i = 0; i < COUNT_OF(origins); i++)
        add_fact(page, origins[i], json_object_get(json_object_get(record, "provenance"), origins[i]));
    add_fact(page, "screen", json_object_get(json_object_get(record, "screen"), "source"));
    add_fact(page, "key", json_object_get(json_object_get(record, "journal"), "key"));
    html_add(page, "<dt>record<dd>%s/" RECORD_FILE, result->dir);
}

static void add_evidence(struct buffer *page, const struct line *line, const json_t *override)
{
    const json_t *record = line->result ? line->result->record : NULL,
                 *cells = json_object_get(record, "cells");
    const json_t *advisories = json_object_get(record ?: line->row, "maliciousAdvisories");
    if (!record && !override && !advisories)
        return;
    if (json_array_size(cells))
        html_add(page, "<details><summary>%lld %s</summary><dl>", (json_int_t)json_array_size(cells),
                 json_array_size(cells) == 1 ? "cell" : "cells");
    else
        buffer_adds(page, "<details><summary>details</summary><dl>");
    add_fact(page, "override", json_object_get(override, "reason"));
    add_fact(page, "its evidence", json_object_get(override, "evidence"));
    add_fact(page, "advisories", advisories);
    if (record)
        add_record_facts(page, line->result);
    buffer_adds(page, "</dl>");
    add_cells(page, cells);
    buffer_adds(page, "</details>");
}

/* A sort key that orders versions, each release after its prereleases. The caller frees. */
static char *version_rank(const char *text)
{
    struct semver version;
    if (!semver_parse(text, &version))
        return str_copy(text ?: "");
    return str_format("%020" PRIu64 "%020" PRIu64 "%020" PRIu64 "%d%s", version.major, version.minor,
                      version.patch, !*version.prerelease, text);
}

struct table {
    const struct report_sources *sources;
    struct verdict_counts *verdicts;
    struct strset names; /* the packages that have a line */
    struct strset keys;  /* a key sorts its lines, and is the same for a row and its record */
    struct buffer *html; /* one for each of `keys` */
    size_t count;
};

void verdict_counts_free(struct verdict_counts *verdicts)
{
    strset_free(&verdicts->names);
    free(verdicts->counts);
}

static void count_verdict(struct verdict_counts *verdicts, const char *verdict)
{
    size_t count = verdicts->names.list.count;
    if (strset_add(&verdicts->names, verdict))
        *MEM_APPEND(verdicts->counts, count) = 0;
    verdicts->counts[strset_find(&verdicts->names, verdict)]++;
}

/* Every record gets a line. A row gets one only if it has no record, so records must be added first. */
static void add_line(struct table *table, const struct line *line)
{
    const char *os = line->os < GRANT_OS_COUNT ? grant_os_name(line->os) : "";
    auto_free char *rank = version_rank(line->version), *key = str_format("%s\t%s\t%s", line->name, rank, os);
    strset_add(&table->names, line->name);
    if (strset_add(&table->keys, key))
        *MEM_APPEND(table->html, table->count) = (struct buffer){0};
    else if (!line->result)
        return;
    struct buffer *html = &table->html[strset_find(&table->keys, key)];
    html_add(html, "<tr><th scope=\"row\">%s<td>%s<td>%s<td><span class=\"%s\">%s</span><td>", line->name,
             line->version, os, report_verdict_class(line->verdict), line->verdict);
    if (line->result && line->result->source != NEED_NONE)
        add_grant(html, &line->result->need);
    buffer_adds(html, "<td>");
    add_catalog_grant(html, table->sources, line);
    buffer_adds(html, "<td>");
    add_evidence(html, line, json_object_get(table->sources->overrides, line->name));
    buffer_adds(html, "\n");
    if (line->result || (line->row && row_status(line->row) >= ROW_DONE))
        count_verdict(table->verdicts, line->verdict);
}

static const char *verdict_of_row(const json_t *row)
{
    const enum row_status status = row_status(row);
    if (status == ROW_REFUSED)
        return verdict_name(VERDICT_REFUSED_MALICIOUS);
    return (status == ROW_DONE ? json_text(row, "verdict") : NULL) ?: row_status_name(status);
}

void report_table(const struct report_sources *sources, struct buffer *page, struct verdict_counts *verdicts)
{
    struct table table = {.sources = sources, .verdicts = verdicts};
    results_foreach (result, sources->results)
        if (!result->fault)
            add_line(&table, &(struct line){result->name, result->version, result->os,
                                            json_text(result->record, "verdict"), result, NULL});
    queue_foreach (row, sources->queue)
        add_line(&table, &(struct line){json_text(row, "pkg"), json_text(row, "version"), row_os(row),
                                        verdict_of_row(row), NULL, row});
    auto_strv struct strv overridden = {0}, keys = {0};
    shape_list_keys(sources->overrides, &overridden);
    strv_foreach (name, &overridden)
        if (!strset_has(&table.names, name))
            add_line(&table, &(struct line){.name = name, .os = GRANT_OS_COUNT, .verdict = "override"});
    strv_add_all(&keys, &table.keys.list);
    strv_sort_unique(&keys);
    buffer_adds(page, "<table><thead><tr><th>Package<th>Version<th>System<th>Verdict<th>Measured need"
                      "<th>The catalog grants<th>Evidence<tbody>\n");
    for (size_t i = 0; i < table.count; i++) {
        auto_buffer struct buffer html = table.html[strset_find(&table.keys, keys.items[i])];
        buffer_adds(page, buffer_text(&html));
    }
    buffer_adds(page, "</table>\n");
    free(table.html);
    strset_free(&table.keys);
    strset_free(&table.names);
}
