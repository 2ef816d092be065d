/* How work that takes a while tells the command what it is doing. */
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
