#include "call/secrets.h"

#include "base/str.h"
#include "os/disk_path.h"
#include "policy/sensitive.h"

#include <fnmatch.h>
#include <string.h>

enum {
    LEAST_TOKEN_LENGTH = 12
};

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

/* What a shell or a program would take as it stands, and is no path, option or switch. */
static bool is_literal(const char *word, size_t least)
{
    return strlen(word) >= least && !strpbrk(word, "$`(){}[]<>") && !strchr("/~.-", *word);
}

/* A word with no digit may be code that fetches the token. */
static bool looks_like_a_token(const char *word)
{
    return is_literal(word, LEAST_TOKEN_LENGTH) && (strpbrk(word, "0123456789") || !strpbrk(word, "._"));
}

static bool assigns_credential(const char *text)
{
    static const char between[] = " \t\"'=:";
    for (const char *at = text + strspn(text, between); *at;) {
        auto_free char *name = str_copy_n(at, strcspn(at, " \t\n\"'=:"));
        const char *after = at + strlen(name), *next = after + strspn(after, between);
        const bool by_default = str_starts(after, ":-"); /* ${NAME:-VALUE} */
        next += by_default;
        const bool assigns = strcspn(after, "=:") < (size_t)(next - after) || str_starts(name, "--"),
                   in_shell = assigns && (by_default || next <= after + 2) && *after != ' ' &&
                              !strpbrk(name, "abcdefghijklmnopqrstuvwxyz");
        auto_free char *value = str_copy_n(next, strcspn(next, by_default ? "}\n" : " \t\r\n\"';,"));
        if ((in_shell ? is_literal(value, SECRETS_LEAST_LENGTH) : looks_like_a_token(value)) &&
            (assigns ? holds_secret(name, value) : str_equal(name, "Bearer") || str_equal(name, "token")))
            return true;
        at = next + (*next == '\n');
    }
    return false;
}

/* The usual ways to hand a login to a command: a word of the line, what comes just before the login, and a
 * character that it has. */
bool secrets_passes_login(const char *text)
{
    static const char *const ways[][3] = {
        {"curl", " -u ", ":"}, {"curl", " --user ", ":"},       {"sshpass", " -p", ""},
        {"mysql", " -p", ""},  {"Authorization", "Basic ", ""}, {"https://hooks.", "/services/", ""}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        for (const char *at = text; (at = strstr(at, ways[i][0])); at += strcspn(at, "\n")) {
            auto_free char *line = str_copy_n(at, strcspn(at, "\n"));
            const char *before = strstr(line, ways[i][1]), *start = before ? before + strlen(ways[i][1]) : "";
            start += strspn(start, " \"'");
            auto_free char *login = str_copy_n(start, strcspn(start, " \t\r\"'"));
            if (is_literal(login, SECRETS_LEAST_LENGTH) && strstr(login, ways[i][2]))
                return true;
        }
    }
    return false;
}

bool secrets_are_in(const char *text)
{
    size_t length;
    for (const char *at = text; (at = secrets_find_userinfo(at, &length)); at += length)
        if (memchr(at, ':', length) && !memchr(at, '$', length))
            return true;
    return assigns_credential(text) || secrets_passes_login(text);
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
