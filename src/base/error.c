#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void append_cause(struct error *err, const char *cause)
{
    const size_t used = strlen(err->text);
    const size_t room = sizeof err->text - used;
    if (room > sizeof ": ")
        snprintf(err->text + used, room, ": %.*s", (int)(room - sizeof ": "), cause);
}

void error_format(struct error *err, enum error_kind kind, int code, const char *format, ...)
{
    struct error made = {.kind = kind, .code = code}; /* an argument may be err->text */
    va_list args;
    va_start(args, format);
    vsnprintf(made.text, sizeof made.text, format, args);
    va_end(args);
    if (code)
        append_cause(&made, strerror(code));
    *err = made;
}

void error_prefix(struct error *err, const char *format, ...)
{
    struct error made = {.kind = err->kind, .code = err->code};
    va_list args;
    va_start(args, format);
    vsnprintf(made.text, sizeof made.text, format, args);
    va_end(args);
    append_cause(&made, err->text);
    *err = made;
}
