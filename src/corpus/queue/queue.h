/* The queue: a row for each package, version and system. docs/corpus.md describes the format. */
#pragma once

#include "base/json.h"
#include "corpus/storage/layout.h"
#include "policy/grant.h"

#include <stdint.h>
#include <time.h>

enum {
    QUEUE_MOST_ATTEMPTS = 3,
    QUEUE_KEY_ID_LENGTH = 16, /* a key is known by the start of the SHA-256 of its text */
};

enum row_status {
    ROW_PENDING,
    ROW_CLAIMED,
    ROW_DONE,
    ROW_REFUSED,
    ROW_STATUS_COUNT,
};

/* {0} is an empty queue. A row is its JSON object, so fields that we do not know are kept. */
struct queue {
    json_t *files[LAYOUT_TREES]; /* each file's rows by "OS NAME@VERSION", in its order. NULL for no file */
    json_t *rows; /* those that count. Of two, that is the v2 file's, unless the other is refused */
};

#define auto_queue AUTO(queue_free)
/* NOLINTBEGIN(bugprone-macro-parentheses): `row` is a name to declare */
#define queue_foreach(row, queue)                                                                            \
    for (void *row##_at = json_object_iter((queue)->rows); row##_at;                                         \
         row##_at = json_object_iter_next((queue)->rows, row##_at))                                          \
        for (json_t *row = json_object_iter_value(row##_at); row; row = NULL)
/* NOLINTEND(bugprone-macro-parentheses) */

/* A torn, unfit or repeated row is ERROR_INPUT, as "NAME:LINE: cause". */
bool queue_parse(const char *name, const struct buffer *bytes, struct queue *queue, struct error *err);
/* Reads the queue of each tree. err->code is ENOENT if neither has one. */
bool queue_read(const char *dir, struct queue *queue, struct error *err);
void queue_print(const struct queue *queue, enum layout_tree tree, struct buffer *text);
void queue_free(struct queue *queue);

json_t *queue_find(const struct queue *queue, enum grant_os os, const char *name, const char *version);
/* The row in one file, whether or not it is the one that counts. */
json_t *queue_find_in(const struct queue *queue, enum layout_tree tree, enum grant_os os, const char *name,
                      const char *version);
/* Checks the files as queue_read does, and shows each row that counts to `visit`, keeping few. */
struct queue_visitor {
    void (*visit)(void *context, const char *key, json_t *row);
    void *context;
};
bool queue_scan(const char *dir, const struct queue_visitor *visitor, struct error *err);
/* Adds a pending row to the first file that there is. False if there is one for these already. */
bool queue_add(struct queue *queue, enum grant_os os, const char *name, const char *version);
/* Whether the name can be a registry's package, and is not a manager's own directory such as ".store". */
bool queue_is_package_name(const char *name);

const char *row_status_name(enum row_status status);
enum row_status row_status(const json_t *row);
enum grant_os row_os(const json_t *row);
json_int_t row_attempts(const json_t *row);
/* "NAME@VERSION", of a row or a record. The caller frees. */
char *row_spec(const json_t *row) __attribute__((returns_nonnull));
bool row_is_held_by(const json_t *row, const char *run);
/*
 * Whether the row is claimed, and its runner has been silent that long. A claim with no readable time is
 * stale.
 */
bool row_is_stale(const json_t *row, time_t now, uint64_t minutes);

/* For a row that the run holds already, this only renews the time. */
void row_claim(json_t *row, const char *run);
/* Makes the row pending, and keeps its count of attempts. */
void row_release(json_t *row);
/* Makes the row pending, as if it were new. */
void row_reopen(json_t *row);
/* Marks the row as done or refused, as the record says. */
void row_close(json_t *row, const json_t *record);
void row_refuse(json_t *row, const json_t *advisories);
