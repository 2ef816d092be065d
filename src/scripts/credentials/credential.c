#include "scripts/credentials/credential.h"

#include "base/buffer.h"
#include "base/str.h"
#include "call/environment.h"
#include "call/secrets.h"
#include "policy/sensitive.h"
#include "scripts/credentials/credential_table.h"
#include "scripts/credentials/randomness.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" DIGITS
#define URL_END " \t\r\n\"'<>"

enum {
    LEAST_TOKEN_USER = 20,  /* a user's name this long, with no password, is taken for a token */
    LEAST_HEADER_VALUE = 8, /* after Bearer or Basic */
    MOST_NAME = 128,
    MOST_URL = 4096,
};

/* The length of the userinfo and its '@', or 0. A password may have a '/' that was not escaped. */
static size_t userinfo_length(const char *authority)
{
    const size_t length = strcspn(authority, "/"), host = strcspn(authority, ":/[");
    const char *at = memrchr(authority, '@', length);
    const char *port = authority[host] == ':' ? authority + host + 1 : NULL;
    if (!at && port && *port != '$' && port + strspn(port, DIGITS) != authority + length)
        at = strchr(port, '@');
    return at ? (size_t)(at + 1 - authority) : 0;
}

/* The password in a URL less its scheme, or the token in the user's place; or NULL. */
static char *secret_of(const char *authority)
{
    const size_t length = userinfo_length(authority);
    auto_free char *user = str_copy_n(authority, length ? length - 1 : 0);
    char *colon = strchr(user, ':');
    if (colon)
        *colon = '\0';
    const char *password = colon ? colon + 1 : "";
    const bool is_token =
        !credential_is_reference(user) && (strlen(user) >= LEAST_TOKEN_USER || (colon && !*password));
    if (is_token && (!*password || str_equal(password, "x-oauth-basic")))
        return TAKE(user);
    return *password && !credential_is_reference(password) ? str_copy(password) : NULL;
}

/* The next URL of the text, less its scheme, or NULL. */
static char *next_url(const char **text)
{
    const char *start = strstr(*text, "://");
    if (!start)
        return NULL;
    *text = start + strlen("://");
    size_t length = 0;
    while (length < MOST_URL && !strchr(URL_END, (*text)[length]) && !str_starts(*text + length, "://"))
        length++;
    return str_copy_n(*text, length);
}

void credential_list_passwords(const char *text, struct strv *passwords)
{
    for (char *url; (url = next_url(&text)); free(url)) {
        char *secret = secret_of(url);
        if (secret)
            strv_take(passwords, secret);
    }
}

static bool has_secret_url(const char *text)
{
    for (;;) {
        auto_free char *url = next_url(&text), *secret = url ? secret_of(url) : NULL;
        if (!url || secret || randomness_in_url(url))
            return url;
    }
}

bool credential_is_reference(const char *value)
{
    static const char *const endings[] = {"}", "?}", "-}", ":-}"};
    if (*value != '$')
        return false;
    const char *name = value + 1 + (value[1] == '{'), *rest = name + strspn(name, NAME_CHARACTERS);
    if (value[1] == '{')
        return rest > name && str_among(rest, endings, COUNT_OF(endings));
    /* A password can start with a dollar too. */
    return rest > name && !*rest && (!strpbrk(name, DIGITS) || !strpbrk(name, "abcdefghijklmnopqrstuvwxyz"));
}

static bool is_secret_name(const char *name)
{
    if (credential_table_lists(CREDENTIAL_SECRET, name))
        return true;
    /* A cloud's region and a proxy's address are ordinary here: their values decide. */
    auto_free char *rest = str_copy(strncasecmp(name, "AWS_", 4) == 0 ? name + 4 : name);
    for (char *proxy = rest; (proxy = strcasestr(proxy, "proxy"));)
        memset(proxy, '_', strlen("proxy"));
    /* The words of API_KEY2 and of signingKey. */
    auto_buffer struct buffer words = {0};
    for (const char *at = rest; *at; at++) {
        if (at > rest && isupper((unsigned char)*at) && islower((unsigned char)at[-1]))
            buffer_add(&words, "_", 1);
        buffer_add(&words, isdigit((unsigned char)*at) ? "_" : at, 1);
    }
    return sensitive_env(rest) || sensitive_env(buffer_text(&words));
}

/* A count or a duration, unless the name ends in the word itself, as a PIN's or a one-time password's does.
 */
static bool is_mere_number(const char *name, const char *value)
{
    const char *last = strrchr(name, '_') ?: name;
    return !value[strspn(value, DIGITS ".")] &&
           (strlen(value) < SECRETS_LEAST_LENGTH || str_ends(last, "TOKENS") || !sensitive_env(last));
}

static bool is_location(const char *value)
{
    const size_t scheme = strspn(value, "abcdefghijklmnopqrstuvwxyz+" DIGITS);
    return !strpbrk(value, URL_END) && ((scheme && str_starts(value + scheme, "://")) ||
                                        str_starts(value, "file:") || str_starts(value, "sqlite:"));
}

bool credential_by_name(const char *name, const char *value)
{
    return is_secret_name(name) && !environment_is_switch(value) && !is_mere_number(name, value) &&
           !is_location(value) && !credential_table_lists(CREDENTIAL_PLAIN, name) &&
           !credential_table_lists(CREDENTIAL_ABOUT, name);
}

/* The name before a '=' or a ':'. `in_query` is whether it is a URL's parameter. */
static char *name_before(const char *text, const char *sign, bool *in_query)
{
    const char *end = sign;
    while (end > text && sign - end < MOST_NAME && strchr(" \t\"'", end[-1]))
        end--;
    const char *start = end;
    while (start > text && end - start < MOST_NAME && strchr(NAME_CHARACTERS "-.", start[-1]))
        start--;
    *in_query = start > text && end == sign && strchr("?&", start[-1]);
    /* Prose has colons too, so those count only after a quote, a header's name, or in ${NAME:-VALUE}. */
    const bool counts = *sign == '=' || end < sign || sign[1] == '-' || strncasecmp(start, "x-", 2) == 0;
    return str_copy_n(start, counts ? (size_t)(end - start) : 0);
}

/* The value after the sign, or "" if a shell would work it out, or it is a path or an option. */
static char *literal_after(const char *sign)
{
    const char *start = sign + 1 + (*sign == ':' && sign[1] == '-');
    start += sign[-1] == ' ' || *sign == ':' ? strspn(start, " \t") : 0;
    const int quote = *start == '"' || *start == '\'' ? *start++ : 0;
    const char *ends = quote == '"' ? "\"" : quote ? "'" : " \t\r\n\"';&,})";
    size_t length = 0;
    while (length < MOST_NAME && !strchr(ends, start[length]))
        length++;
    char *value = str_copy_n(start, length);
    const bool is_path = strchr("/~.", *value) && !strpbrk(value, "+=");
    if (is_path || strchr("-=<({[%\\", *value) ||
        (quote == '\'' ? *value == '$' : strpbrk(value, "$`") != NULL))
        *value = '\0';
    return value;
}

static bool assigns_credential(const char *text)
{
    for (const char *sign = text; *sign && (sign = strpbrk(sign + 1, "=:"));) {
        bool in_query;
        auto_free char *name = name_before(text, sign, &in_query), *value = literal_after(sign);
        const bool signs = in_query && (strcasecmp(name, "sig") == 0 || strcasestr(name, "signature"));
        const bool is_password = strcasecmp(name, "password") == 0 || str_equal(name, "Pwd");
        if (!*name || strlen(value) < (in_query || is_password ? 1 : SECRETS_LEAST_LENGTH))
            continue;
        if (signs || (in_query && randomness_in_text(value)) ||
            (credential_by_name(is_password ? "password" : name, value) &&
             !credential_table_lists(CREDENTIAL_PUBLIC, name)))
            return true;
    }
    return false;
}

static bool has_header(const char *text)
{
    static const char *const schemes[] = {"Bearer ", "Basic ", "Authorization: token ", "PRIVATE-TOKEN: "};
    for (size_t i = 0; i < COUNT_OF(schemes); i++) {
        for (const char *at = text; (at = strcasestr(at, schemes[i]));) {
            const bool announced = i > 1 || (at - text >= 4 && strncasecmp(at - 4, "on: ", 4) == 0);
            at += strlen(schemes[i]);
            auto_free char *word = str_copy_n(at, strspn(at, NAME_CHARACTERS "+/=.-"));
            if (strlen(word) >= LEAST_HEADER_VALUE && (announced || strpbrk(word, DIGITS "=")))
                return true;
        }
    }
    return false;
}

bool credential_is_private(const char *text)
{
    return strstr(text, "PRIVATE KEY-----") || strstr(text, "PRIVATE KEY BLOCK-----") ||
           credential_table_finds_token(text, false);
}

bool credential_in_text(const char *text)
{
    return credential_is_private(text) || credential_table_finds_token(text, true) || has_secret_url(text) ||
           has_header(text) || assigns_credential(text) || secrets_passes_login(text);
}

/* USER:PASSWORD@HOST with no scheme, as a proxy and some databases take it. */
static bool is_bare_login(const char *name, const char *value)
{
    const char *at = strrchr(value, '@');
    return at && !strstr(value, "://") && memchr(value, ':', (size_t)(at - value)) &&
           (strcasestr(name, "proxy") || str_starts(at, "@tcp("));
}

bool credential_by_value(const char *name, const char *value)
{
    return credential_in_text(value) || is_bare_login(name, value) ||
           (randomness_in_text(value) && !credential_table_lists(CREDENTIAL_PLAIN, name) &&
            !credential_table_lists(CREDENTIAL_LABEL, name));
}

char *credential_clean_url(const char *name, const char *value)
{
    if (is_bare_login(name, value))
        return credential_in_text(strrchr(value, '@')) ? NULL : str_copy(strrchr(value, '@') + 1);
    const char *scheme_end = is_location(value) ? strstr(value, "://") : NULL;
    if (!scheme_end)
        return NULL;
    const char *authority = scheme_end + strlen("://"), *host = authority + userinfo_length(authority);
    auto_free char *whole = str_format("%.*s%s", (int)(authority - value), value, host);
    if (!credential_in_text(whole))
        return TAKE(whole);
    auto_free char *origin =
        str_format("%.*s%.*s/", (int)(authority - value), value, (int)strcspn(host, "/?#;,"), host);
    return credential_in_text(origin) ? NULL : TAKE(origin);
}

void credential_list_arguments(const struct strv *argv, struct strv *words)
{
    for (size_t i = 0; i < argv->count; i++) {
        const char *word = argv->items[i], *option = i ? str_after(argv->items[i - 1], "--") : NULL;
        if (credential_in_text(word) ||
            (option && !strchr(option, '=') && *word != '-' && credential_by_name(option, word)))
            strv_add(words, word);
    }
}
