/*
 * The kernel asks about a file that exists by the disk's name for it, and about a new one as the command
 * spelled it. So a protected path that is absent could be made under a name that only the file system takes
 * for the same.
 */
#pragma once

#include "jail/macos/sbpl.h"

/* Denies making a name that is ASCII but for a letter which is taken for ASCII. The sharp s alone is let be.
 */
void spellings_deny_lookalikes(struct sbpl *sbpl);

struct spellings_paths {
    struct strv whole;
    struct strv starts; /* each ends in '*', for any ending */
    struct strv writable;
};

/* Denies making each path, but those that are writable, with its last name in any case. */
void spellings_deny_any_case(struct sbpl *sbpl, const struct spellings_paths *paths);
void spellings_paths_free(struct spellings_paths *paths);

/* The rest add to a regular expression. */
void spellings_match_byte(struct buffer *pattern, char byte);
/* The name in any case, and with a sharp s for "ss". */
void spellings_match_name(struct buffer *pattern, const char *name, size_t length);
/* The start of a path that has as many names as this one. Beside (subpath DIR), that is DIR. */
void spellings_match_depth(struct buffer *pattern, const char *dir);
