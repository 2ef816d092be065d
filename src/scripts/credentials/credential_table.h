/* The rows of catalog/credentials.txt, which says what each kind means. */
#pragma once

#include <stdbool.h>

enum credential_row {
    CREDENTIAL_TOKEN,
    CREDENTIAL_UNBROKEN,
    CREDENTIAL_BROWSER,
    CREDENTIAL_PUBLIC,
    CREDENTIAL_PLAIN,
    CREDENTIAL_LABEL,
    CREDENTIAL_ABOUT,
    CREDENTIAL_SECRET,
    CREDENTIAL_LOGIN,
    CREDENTIAL_KEYFILE,
    CREDENTIAL_SOURCE,
    CREDENTIAL_POINTER,
    CREDENTIAL_NEEDLESS,
};

/* Whether a pattern of that kind matches the name. */
bool credential_table_lists(enum credential_row kind, const char *name);
/* Whether a word of the text starts as a known kind of token does. `browser` adds the kinds that may be
 * public. */
bool credential_table_finds_token(const char *text, bool browser);
