/* NUL-terminated strings. Whatever returns `char *` returns memory that the caller frees. */
#pragma once

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* NULL gives NULL. */
char *str_copy(const char *text);
char *str_copy_n(const char *text, size_t length);
char *str_format(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));
char *str_vformat(const char *format, va_list args) __attribute__((format(printf, 1, 0), returns_nonnull));

/* NULL equals only NULL. */
bool str_equal(const char *a, const char *b);
bool str_starts(const char *text, const char *prefix);
bool str_ends(const char *text, const char *suffix);
/* What follows the prefix, or NULL if the text does not start with it. */
const char *str_after(const char *text, const char *prefix);
/* As strcmp, but runs of digits compare as numbers. */
int str_compare_numbered(const char *a, const char *b);
/* Whether a table of `count` strings holds the text. */
bool str_among(const char *text, const char *const *table, size_t count);

/* Whether one of `count` shell patterns matches the text. A '*' matches a slash too. */
bool str_matches_any(const char *text, const char *const *patterns, size_t count);

/* Decimal digits only, and at most `most`. */
bool str_to_number(const char *text, uint64_t most, uint64_t *number);
