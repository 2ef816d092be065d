/*
 * Denials, as the kernel reports them to the system log. It drops records and is late with others, and only
 * an administrator may read it, so these are never all. A script chooses the paths and its own name in each
 * record.
 */
#pragma once

#include "base/buffer.h"
#include "jail/result.h"

enum {
    SYSTEM_LOG_MOST_LINE = 64 << 10, /* a longer one is passed over */
};

/* Takes a denial. Its target is as jail/result.h describes, but that a directory's does not end in '/'. */
typedef void system_log_handler(void *context, enum jail_action action, const char *target);

/* Set the first three fields. Free `line`. */
struct system_log_reader {
    uint64_t id; /* the call's */
    system_log_handler *handle;
    void *context;
    struct buffer line;
    bool skips; /* the rest of a line that is too long */
};

/* The command that prints the records of a call's last milliseconds. */
void system_log_command(uint64_t id, int64_t milliseconds, struct strv *argv);
/* Takes that command's output, divided anyhow. */
void system_log_read(struct system_log_reader *reader, const char *bytes, size_t length);
