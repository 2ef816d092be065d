#include "call/secrets.h"

#include "base/str.h"
#include "os/disk_path.h"
#include "policy/sensitive.h"

#include <fnmatch.h>
#include <string.h>

const char *secrets_find_userinfo(const char *text, size_t *length)
{
    while ((text = strstr(text, "://"))) {
        text += strlen("://");
        const char *at = memrchr(text, '@', strcspn(text, "/ \t\n\"'"));
        if (at && at > text) {
            *length = (size_t)(at - text);
            return text;
        }
    }
    return NULL;
}

/* Some names are kept from a script and yet hold no secret, but a word such as "ubuntu" or "localhost". */
static bool holds_secret(const char *name, const char *value)
{
    static const char *const plain[] = {"*PROXY",  "XDG_SESSION_*", "DESKTOP_SESSION", "GDMSESSION",
                                        "GNOME_*", "*_REGION",      "AWS_PROFILE",     "GIT_CONFIG_KEY_*"};
    for (size_t i = 0; i < COUNT_OF(plain); i++)
        if (fnmatch(plain[i], name, FNM_CASEFOLD) == 0)
            return false;
    return sensitive_env(name) && !(value[0] == '/' && path_exists(value));
}

void secrets_gather(struct strv *secrets)
{
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals || strlen(equals + 1) < SECRETS_LEAST_LENGTH)
            continue;
        auto_free char *name = str_copy_n(*entry, (size_t)(equals - *entry));
        const char *value = equals + 1;
        size_t length;
        const char *userinfo = secrets_find_userinfo(value, &length);
        const char *colon = userinfo ? memchr(userinfo, ':', length) : NULL;
        if (colon)
            strv_take(secrets, str_copy_n(colon + 1, length - (size_t)(colon + 1 - userinfo)));
        if (holds_secret(name, value))
            strv_add_once(secrets, value);
    }
}

/* Unless it is known to be a literal, a word with no digit may be code that fetches the token. */
static bool looks_like_a_token(const char *word, bool is_literal)
{
    enum {
        LEAST_TOKEN_LENGTH = 12
    };
    return strlen(word) >= LEAST_TOKEN_LENGTH && !strpbrk(word, "$`(){}[]<>") && !strchr("/~.-", *word) &&
           (is_literal || strpbrk(word, "0123456789") || !strpbrk(word, "._"));
}

bool secrets_are_in(const char *text)
{
    static const char between[] = " \t\"'=:";
    size_t length;
    for (const char *at = text; (at = secrets_find_userinfo(at, &length)); at += length)
        if (memchr(at, ':', length) && !memchr(at, '$', length))
            return true;
    for (const char *at = text + strspn(text, between); *at;) {
        auto_free char *name = str_copy_n(at, strcspn(at, " \t\n\"'=:"));
        const char *after = at + strlen(name), *next = after + strspn(after, between);
        const bool assigns = strcspn(after, "=:") < (size_t)(next - after);
        auto_free char *value = str_copy_n(next, strcspn(next, " \t\r\n\"';,"));
        const bool in_shell = next == after + 1 && !strpbrk(name, "abcdefghijklmnopqrstuvwxyz");
        if (looks_like_a_token(value, assigns && in_shell) &&
            (assigns ? sensitive_env(name) : str_equal(name, "Bearer") || str_equal(name, "token")))
            return true;
        at = next + (*next == '\n');
    }
    return false;
}

/* Marks every byte of every secret first, so that secrets which overlap are all hidden. Case is ignored,
 * since a host name is recorded in lower case. */
static json_t *mask_text(const char *text, const struct strv *secrets)
{
    auto_free char *marked = str_copy(text);
    const size_t size = strlen(text);
    size_t length;
    for (const char *at = text; (at = secrets_find_userinfo(at, &length)); at += length)
        memset(marked + (at - text), 0, length);
    strv_foreach (secret, secrets) {
        length = strlen(secret);
        for (const char *at = text; length >= SECRETS_LEAST_LENGTH && (at = strcasestr(at, secret)); at++)
            memset(marked + (at - text), 0, length);
    }
    if (strlen(marked) == size)
        return json_string_nocheck(text);
    auto_buffer struct buffer masked = {0};
    for (size_t i = 0; i < size; i++) {
        if (marked[i])
            buffer_add(&masked, marked + i, 1);
        else if (i == 0 || marked[i - 1])
            buffer_adds(&masked, SECRETS_MASK);
    }
    return json_from_bytes(buffer_text(&masked));
}

json_t *secrets_mask(const json_t *value, const struct strv *secrets)
{
    if (json_is_string(value))
        return mask_text(json_string_value(value), secrets);
    if (!json_is_array(value) && !json_is_object(value))
        return value ? json_deep_copy(value) : json_null();
    json_t *copy = json_is_array(value) ? json_array() : json_object(), *member;
    size_t index;
    const char *key;
    json_array_foreach (value, index, member)
        json_array_append_new(copy, secrets_mask(member, secrets));
    /* jansson's iterator changes nothing, but takes no const. */
    json_object_foreach ((json_t *)value, key, member)
        json_object_set_new_nocheck(copy, key, secrets_mask(member, secrets));
    return copy;
}
