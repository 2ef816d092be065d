/* How a long corpus action reports its progress to the command, which prints it. */
#pragma once

enum notify_kind {
    NOTIFY_PLAIN,
    NOTIFY_GOOD,
    NOTIFY_WARNING,
    NOTIFY_QUOTED, /* lines that a package or its manager may have written */
    NOTIFY_RECORD, /* a line for `salvage`, which belongs in a log and not on a terminal */
};

typedef void notify_function(enum notify_kind kind, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
