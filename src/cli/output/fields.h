/* The lines of an answer, for say_data. Each is escaped here, so that no package's text can start another. */
#pragma once

#include "base/buffer.h"
#include "base/strv.h"

void fields_add_line(struct buffer *text, int indent, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
/* A line with a short name in one column, and its value in the next. */
void fields_add(struct buffer *text, int indent, const char *name, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
/* "a, b, and 3 more", with at most `most` of the items. Raw bytes. The caller frees. */
char *fields_some(const struct strv *items, size_t most);
