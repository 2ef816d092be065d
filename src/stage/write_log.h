/*
 * Which paths a call has written, and with which programs. It tells the call's writes from those that other
 * programs make in the same directories meanwhile. The jail appends to it before each write, so it is whole
 * after a kill.
 *
 * It is two files, so that the supervisor, which may be hostile, can claim more writes than there were but
 * hide none that the broker makes. A record is a NUL, its kind, a path, a NUL, a detail and a NUL.
 */
#pragma once

#include "base/error.h"
#include "base/strset.h"

enum write_log_part {
    WRITE_LOG_SURE, /* the stage's and the broker's */
    WRITE_LOG_SEEN, /* the supervisor's */
    WRITE_LOG_PARTS,
};

enum write_kind {
    WRITE_HEADER = 'h',   /* the path is the project's, and the detail the boot id */
    WRITE_ENTRY = 'e',    /* the entry was made, changed or removed */
    WRITE_TREE = 't',     /* and so may all be that is below it */
    WRITE_BYTES = 'b',    /* it was opened for writing. The detail is the program's file */
    WRITE_MOVED = 'm',    /* it was linked or renamed. The detail is the earlier path */
    WRITE_SCRATCH = 's',  /* the path is a program's, which wrote a file in its HOME or TMPDIR */
    WRITE_OVERFLOW = 'x', /* the writer has stopped logging */
};

/* A process's end of the log. Free `seen`. */
struct write_logger {
    int fd;
    const struct strv *paths; /* what is at or below none of them is not logged */
    struct strset seen;
    size_t bytes;
};

/* `detail` may be NULL. Sets errno. */
bool write_logger_add(struct write_logger *logger, enum write_kind kind, const char *path,
                      const char *detail);

/* Makes a part's file in `dir`, and returns a descriptor that appends to it. */
int write_log_create(const char *dir, enum write_log_part part, const char *project, struct error *err);

/* A WRITE_BYTES or WRITE_MOVED record. */
struct write_source {
    enum write_kind kind;
    char *path, *detail;
};

/* {0} is empty. */
struct write_log {
    /* Else it is absent, damaged, too long, or from before a restart or a move, and any write may be the
     * call's. */
    bool complete;
    struct strset entries, trees;
    struct strset scratch_writers;
    struct write_source *sources;
    size_t source_count;
};

#define auto_write_log AUTO(write_log_free)

void write_log_read(struct write_log *log, const char *dir, const char *project);
void write_log_free(struct write_log *log);
/* Whether the call may have written the entry; and all that is below it. */
bool write_log_has(const struct write_log *log, const char *path);
bool write_log_has_tree(const struct write_log *log, const char *path);
