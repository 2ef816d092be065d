/* Words on standard error, JSON on standard output. All of it is escaped here, so callers pass raw bytes. */
#pragma once

#include "base/json.h"

enum say_style {
    SAY_PLAIN,
    SAY_GOOD,
    SAY_WARNING,
    SAY_BAD,
    SAY_FAINT,
};

/* One line. The style is a colour, where standard error is a terminal and NO_COLOR is not set. */
void say(enum say_style style, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* A program's output, each line behind a bar, so that none can pass for ours or for a CI runner's command. */
void say_quoted(const char *bytes, size_t length);
/* "stockade: " and the error, which may have several lines. */
void say_error(const struct error *err);
/* Lines on standard output, for a command whose result is text that is meant to be piped. */
void say_data(const char *text);
/* The same for one line: a newline in what it quotes is escaped too. */
void say_data_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
void say_json(const json_t *value);
/* Whether standard error is a terminal with a person at it: not a pipe, not TERM=dumb, not CI. */
bool say_is_live(void);
