/* Hostile bytes made safe to show. Whatever returns `char *` returns memory that the caller frees. */
#pragma once

#include <stddef.h>

enum text_mode {
    TEXT_UTF8,  /* escape only NUL and what is not UTF-8 */
    TEXT_LINES, /* also controls, and characters that reorder or hide text; newline and tab stay */
    TEXT_LINE,  /* also newline and tab */
    TEXT_WORD,  /* also each character that shows as a blank, or as nothing */
};

/* Writes each byte that the mode forbids as \xNN. */
char *text_escape(const char *bytes, size_t length, enum text_mode mode) __attribute__((returns_nonnull));
/* One word of a shell command that the user may paste: quoted where it must be, and safe on a terminal. */
char *text_shell_word(const char *word) __attribute__((returns_nonnull));
