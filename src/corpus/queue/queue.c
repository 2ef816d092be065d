#include "corpus/queue/queue.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "corpus/records/lenient_json.h"
#include "measure/record.h"
#include "os/clock.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "tree/spec.h"

#include <string.h>

static const char *const statuses[ROW_STATUS_COUNT] = {"pending", "claimed", "done", "refused-malicious"};

const char *row_status_name(enum row_status status)
{
    return statuses[status];
}

enum row_status row_status(const json_t *row)
{
    const char *name = json_text(row, "status");
    enum row_status status = 0;
    while (status < ROW_STATUS_COUNT && !str_equal(name, statuses[status]))
        status++;
    return status;
}

enum grant_os row_os(const json_t *row)
{
    enum grant_os os;
    return grant_os_parse(json_text(row, "os"), &os) ? os : GRANT_OS_COUNT;
}

json_int_t row_attempts(const json_t *row)
{
    return json_integer_value(json_object_get(row, "attempts"));
}

char *row_spec(const json_t *row)
{
    return str_format("%s@%s", json_text(row, "pkg"), json_text(row, "version"));
}

bool queue_is_package_name(const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.~!*'()/";
    const char *plain = name + (name[0] == '@');
    return spec_is_name(name) && name[0] != '.' && !plain[strspn(plain, letters)] && strlen(name) <= 214 &&
           !str_equal(name, "node_modules");
}

static char *row_key(enum grant_os os, const char *name, const char *version)
{
    return str_format("%s %s@%s", grant_os_name(os), name, version);
}

/*
 * What is wrong with a row, or NULL. Its name and version become directories, so they must be safe as such.
 */
static const char *fault_of(const json_t *row)
{
    const char *name = json_text(row, "pkg"), *version = json_text(row, "version");
    const json_t *attempts = json_object_get(row, "attempts");
    if (!name || !spec_is_name(name))
        return "\"pkg\" must be a package's name";
    if (!version || !*version || *version == '.' || strchr(version, '/'))
        return "\"version\" must be a version";
    if (row_os(row) == GRANT_OS_COUNT)
        return "\"os\" must be linux, macos or windows";
    if (row_status(row) == ROW_STATUS_COUNT)
        return "\"status\" must be pending, claimed, done or refused-malicious";
    if (attempts && !json_is_null(attempts) &&
        (!json_is_integer(attempts) || row_attempts(row) < 0 || row_attempts(row) > INT32_MAX))
        return "\"attempts\" must be a count";
    return NULL;
}

/* The rows read so far. */
struct seen_rows {
    struct strset keys;
    size_t *lines; /* one for each of `keys` */
    size_t count;
};

static void seen_rows_free(struct seen_rows *seen)
{
    strset_free(&seen->keys);
    free(seen->lines);
}

static bool take_row(const struct queue_visitor *visitor, const char *text, size_t length, size_t line,
                     struct seen_rows *seen, struct error *err)
{
    struct error cause;
    auto_json json_t *row = lenient_json_parse("row", text, length, 0, &cause);
    if (!row)
        return error_input(err, "the row is torn or is not JSON (%s). Mend the line, or remove it",
                           strchr(cause.text, ' ') + 1);
    const char *fault = fault_of(row);
    if (fault)
        return error_input(err, "%s", fault);
    auto_free char *key = row_key(row_os(row), json_text(row, "pkg"), json_text(row, "version"));
    if (!strset_add(&seen->keys, key))
        return error_input(err, "the row for %s repeats line %zu. Remove one of the two", key,
                           seen->lines[strset_find(&seen->keys, key)]);
    *MEM_APPEND(seen->lines, seen->count) = line;
    visitor->visit(visitor->context, key, row);
    return true;
}

static bool scan(const char *name, const struct buffer *bytes, const struct queue_visitor *visitor,
                 struct error *err)
{
    const char *at = buffer_text(bytes), *const end = at + bytes->length;
    if (str_starts(at, "\xff\xfe") || str_starts(at, "\xfe\xff"))
        return error_input(err, "%s:1: the file is UTF-16. Save it as UTF-8", name);
    at = str_after(at, "\xef\xbb\xbf") ?: at;
    AUTO(seen_rows_free) struct seen_rows seen = {0};
    for (size_t line = 1; at < end; line++) {
        const char *stop = memchr(at, '\n', (size_t)(end - at)) ?: end;
        if (at + strspn(at, " \t\r") < stop && !take_row(visitor, at, (size_t)(stop - at), line, &seen, err))
            return error_wrap(err, "%s:%zu", name, line);
        at = stop + 1;
    }
    return true;
}

static bool scan_file(const char *path, const struct queue_visitor *visitor, struct error *err)
{
    auto_buffer struct buffer bytes = {0};
    return file_read(AT_FDCWD, path, JSON_MOST_BYTES, &bytes, err) ? scan(path, &bytes, visitor, err)
                                                                   : error_as(err, ERROR_INPUT);
}

static void keep_row(void *rows, const char *key, json_t *row)
{
    json_object_set_nocheck(rows, key, row);
}

/* A refusal for malware stands, whichever file has it. */
static void choose_rows(struct queue *queue)
{
    queue->rows = json_object();
    for (enum layout_tree tree = 0; tree < LAYOUT_TREES; tree++) {
        const char *key;
        json_t *row;
        json_object_foreach (queue->files[tree], key, row)
            if (row_status(json_object_get(queue->rows, key)) != ROW_REFUSED)
                keep_row(queue->rows, key, row);
    }
}

bool queue_parse(const char *name, const struct buffer *bytes, struct queue *queue, struct error *err)
{
    queue->files[LAYOUT_FIRST] = json_object();
    const bool parsed = scan(name, bytes, &(struct queue_visitor){keep_row, queue->files[LAYOUT_FIRST]}, err);
    choose_rows(queue);
    return parsed;
}

bool queue_read(const char *dir, struct queue *queue, struct error *err)
{
    if (!layout_has_queue(dir)) {
        error_input(err, "there is no %s/%s. To start one: stockade corpus add --os linux NAME@VERSION", dir,
                    layouts[LAYOUT_FIRST].queue);
        err->code = ENOENT;
        return false;
    }
    for (enum layout_tree tree = 0; tree < LAYOUT_TREES; tree++) {
        auto_free char *path = path_join(dir, layouts[tree].queue);
        if (!path_exists(path))
            continue;
        queue->files[tree] = json_object();
        if (!scan_file(path, &(struct queue_visitor){keep_row, queue->files[tree]}, err))
            return false;
    }
    choose_rows(queue);
    return true;
}

bool queue_scan(const char *dir, const struct queue_visitor *visitor, struct error *err)
{
    auto_free char *first = path_join(dir, layouts[LAYOUT_FIRST].queue),
                   *v2 = path_join(dir, layouts[LAYOUT_V2].queue);
    if (path_exists(first) != path_exists(v2))
        return scan_file(path_exists(first) ? first : v2, visitor, err);
    auto_queue struct queue queue = {0};
    if (!queue_read(dir, &queue, err))
        return false;
    const char *key;
    json_t *row;
    json_object_foreach (queue.rows, key, row)
        visitor->visit(visitor->context, key, row);
    return true;
}

static int add_bytes(const char *bytes, size_t length, void *text)
{
    buffer_add(text, bytes, length);
    return 0;
}

void queue_print(const struct queue *queue, enum layout_tree tree, struct buffer *text)
{
    const char *key;
    json_t *row;
    json_object_foreach (queue->files[tree], key, row) {
        json_dump_callback(row, add_bytes, text, JSON_COMPACT);
        buffer_adds(text, "\n");
    }
}

void queue_free(struct queue *queue)
{
    for (enum layout_tree tree = 0; tree < LAYOUT_TREES; tree++)
        json_decref(queue->files[tree]);
    json_decref(queue->rows);
    *queue = (struct queue){0};
}

json_t *queue_find(const struct queue *queue, enum grant_os os, const char *name, const char *version)
{
    auto_free char *key = row_key(os, name, version);
    return json_object_get(queue->rows, key);
}

json_t *queue_find_in(const struct queue *queue, enum layout_tree tree, enum grant_os os, const char *name,
                      const char *version)
{
    auto_free char *key = row_key(os, name, version);
    return json_object_get(queue->files[tree], key);
}

bool queue_add(struct queue *queue, enum grant_os os, const char *name, const char *version)
{
    if (queue_find(queue, os, name, version))
        return false;
    auto_free char *key = row_key(os, name, version);
    const enum layout_tree tree =
        queue->files[LAYOUT_V2] && !queue->files[LAYOUT_FIRST] ? LAYOUT_V2 : LAYOUT_FIRST;
    auto_json json_t *row = json_pack("{ss ss ss ss}", "pkg", name, "version", version, "os",
                                      grant_os_name(os), "status", statuses[ROW_PENDING]);
    queue->rows = queue->rows ?: json_object();
    queue->files[tree] = queue->files[tree] ?: json_object();
    keep_row(queue->rows, key, row);
    keep_row(queue->files[tree], key, row);
    return true;
}

bool row_is_held_by(const json_t *row, const char *run)
{
    return row_status(row) == ROW_CLAIMED && str_equal(json_text(row, "run"), run);
}

/* The seconds east of UTC in "+HH:MM", "-HHMM" or "+HH"; else 0. macOS's strptime gives the local zone for
 * %z. */
static time_t zone_offset(const char *zone)
{
    struct tm offset = {0};
    const char *minutes = *zone == '+' || *zone == '-' ? strptime(zone + 1, "%H", &offset) : NULL;
    if (!minutes)
        return 0;
    (void)strptime(minutes + (*minutes == ':'), "%M", &offset);
    return (time_t)(*zone == '-' ? -60 : 60) * (offset.tm_hour * 60 + offset.tm_min);
}

bool row_is_stale(const json_t *row, time_t now, uint64_t minutes)
{
    if (row_status(row) != ROW_CLAIMED)
        return false;
    struct tm moment = {0};
    const char *rest = strptime(json_text(row, "at") ?: "", "%Y-%m-%dT%H:%M:%S", &moment);
    if (!rest || !minutes)
        return true;
    return now - (timegm(&moment) - zone_offset(rest + strspn(rest, ".0123456789"))) >= (time_t)minutes * 60;
}

static void set_status(json_t *row, enum row_status status)
{
    static const char *const outcome[] = {"verdict", "key", "screen", "maliciousAdvisories", "reconciled"};
    for (size_t i = 0; i < COUNT_OF(outcome); i++)
        json_object_del(row, outcome[i]);
    json_object_set_new(row, "status", json_string(statuses[status]));
    json_object_set_new(row, "at", json_string(clock_timestamp().text));
}

void row_claim(json_t *row, const char *run)
{
    set_status(row, ROW_CLAIMED);
    json_object_set_new(row, "run", json_string(run));
}

void row_release(json_t *row)
{
    set_status(row, ROW_PENDING);
    json_object_del(row, "run");
    json_object_del(row, "at");
}

void row_reopen(json_t *row)
{
    row_release(row);
    json_object_del(row, "attempts");
    json_object_del(row, "lastInstrumentFailure");
}

void row_refuse(json_t *row, const json_t *advisories)
{
    set_status(row, ROW_REFUSED);
    json_object_set_new(row, "verdict", json_string(verdict_name(VERDICT_REFUSED_MALICIOUS)));
    json_object_set_new(row, "maliciousAdvisories", json_deep_copy(advisories));
}

void row_close(json_t *row, const json_t *record)
{
    const char *verdict = json_text(record, "verdict");
    const char *key = json_text(json_object_get(record, "journal"), "key");
    if (str_equal(verdict, verdict_name(VERDICT_REFUSED_MALICIOUS))) {
        row_refuse(row, json_object_get(record, "maliciousAdvisories"));
    } else {
        set_status(row, ROW_DONE);
        json_object_set_new(row, "verdict", json_string(verdict));
    }
    if (key)
        json_object_set_new(row, "key", json_stringn(hash_text(key).hex, QUEUE_KEY_ID_LENGTH));
    if (str_equal(json_text(json_object_get(record, "screen"), "source"), "skipped"))
        json_object_set_new(row, "screen", json_string("skipped"));
}
