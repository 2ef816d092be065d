/* Keeping the values of secrets out of what is recorded. */
#pragma once

#include "base/json.h"

#define SECRETS_MASK "[secret]"

/* A shorter value would match by chance, so it is masked only where it is a variable's whole value. */
enum {
    SECRETS_LEAST_LENGTH = 6
};

/* Adds the values of this process's variables that look like credentials, and the passwords in its URLs. */
void secrets_gather(struct strv *secrets);
/* The first "user:password" of a URL in the text, or NULL. */
const char *secrets_find_userinfo(const char *text, size_t *length);
/* Whether a program's text spells out a URL's password, or what looks like a token after a credential's name.
 */
bool secrets_are_in(const char *text);
/* Whether a command in the text is handed a login, as with `curl -u`. */
bool secrets_passes_login(const char *text);
/* A copy in whose strings each secret, and each URL's user and password, is masked. NULL gives null. */
json_t *secrets_mask(const json_t *value, const struct strv *secrets);
