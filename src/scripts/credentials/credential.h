/* Whether a name, a value or a piece of text is or holds a credential. All of it may be hostile. */
#pragma once

#include "base/strv.h"

/* A token of a kind that is never public, or a private key. */
bool credential_is_private(const char *text);
/* That, or a URL's password or token, an Authorization header, or a literal assigned to a credential's name.
 */
bool credential_in_text(const char *text);
/* Whether the name is a credential's, and the value is more than a switch, a number or a plain URL. */
bool credential_by_name(const char *name, const char *value);
/* credential_in_text, or a value that looks generated under a name that does not explain it. */
bool credential_by_value(const char *name, const char *value);
/* Whether a value only names a variable: $NAME, ${NAME}, or that with an empty default. */
bool credential_is_reference(const char *value);

/*
 * For a value that is one URL, or a proxy's USER:PASSWORD@HOST: the same without its userinfo, and only its
 * host if the rest holds a token too. NULL for any other value. The caller frees.
 */
char *credential_clean_url(const char *name, const char *value);
/* Adds the passwords and tokens in the userinfo of the text's URLs. */
void credential_list_passwords(const char *text, struct strv *passwords);
/* Adds the words of a command line that hold a credential, or follow an option with a credential's name. */
void credential_list_arguments(const struct strv *argv, struct strv *words);
