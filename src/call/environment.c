#include "call/environment.h"

#include "base/str.h"
#include "call/secrets.h"
#include "os/disk_path.h"
#include "policy/sensitive.h"
#include "toolchain/toolchain.h"

#include <string.h>

/* A dropped variable cannot show up as a denial, so these have the harmless ones that people rely on.
 * The toolchain has its own. */
static const char *const kept[] = {"USER",
                                   "LOGNAME",
                                   "LANG",
                                   "LANGUAGE",
                                   "LC_ALL",
                                   "LC_COLLATE",
                                   "LC_CTYPE",
                                   "LC_MESSAGES",
                                   "LC_MONETARY",
                                   "LC_NUMERIC",
                                   "LC_TIME",
                                   "TZ",
                                   "TERM",
                                   "NO_COLOR",
                                   "FORCE_COLOR",
                                   "NODE_ENV",
                                   "CI",
                                   "SOURCE_DATE_EPOCH",
                                   "CYPRESS_INSTALL_BINARY"};

/* Patterns. They turn a script, a download or a banner off, and pass only with a value that does no more. */
static const char *const switches[] = {"CONTINUOUS_INTEGRATION",
                                       "GITHUB_ACTIONS",
                                       "GITLAB_CI",
                                       "HUSKY*",
                                       "LEFTHOOK",
                                       "*_SKIP_*",
                                       "SKIP_*",
                                       "*_SKIP",
                                       "DO_NOT_TRACK",
                                       "ADBLOCK",
                                       "DISABLE_OPENCOLLECTIVE",
                                       "OPEN_SOURCE_CONTRIBUTOR",
                                       "SCARF_ANALYTICS",
                                       "*_TELEMETRY_DISABLED",
                                       "*_DISABLE_TELEMETRY",
                                       "*_IGNORE_GLOBAL_LIBVIPS",
                                       "*_FORCE_GLOBAL_LIBVIPS"};

/* The shortest run of letters and digits in a URL that is taken for a token. */
enum {
    LEAST_TOKEN_LENGTH = 20,
    LEAST_MIXED_LENGTH = 16, /* with digits and letters of both cases */
};

static const char *const certificate_paths[] = {"NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE",
                                                "SSL_CERT_DIR",        "CURL_CA_BUNDLE",
                                                "REQUESTS_CA_BUNDLE",  "GIT_SSL_CAINFO"};

bool environment_is_switch(const char *value)
{
    static const char *const words[] = {"", "0", "1", "true", "false", "yes", "no", "y", "n", "on", "off"};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strcasecmp(value, words[i]) == 0)
            return true;
    return false;
}

/* Some registries take their token as a directory. */
static bool has_token(const char *url)
{
    auto_strv struct strv parts = {0};
    strv_split(&parts, url, '/');
    strv_foreach (part, &parts) {
        const bool digits = strpbrk(part, "0123456789"), upper = strpbrk(part, "ABCDEFGHIJKLMNOPQRSTUVWXYZ"),
                   lower = strpbrk(part, "abcdefghijklmnopqrstuvwxyz");
        const bool mixed = digits && upper && lower, unbroken = !strpbrk(part, "-_");
        if (!strchr(part, '.') &&
            strlen(part) >= (mixed && unbroken ? LEAST_MIXED_LENGTH : LEAST_TOKEN_LENGTH) &&
            (mixed || ((digits || (upper && lower)) && unbroken)))
            return true;
    }
    return false;
}

/* NAME=VALUE, also inside another, as in -ldflags=-X=main.token=VALUE. */
static bool assigns_credential(const char *word)
{
    for (const char *at = str_after(word, "-D") ?: word, *equals; (equals = strchr(at, '='));
         at = equals + 1) {
        auto_free char *name = str_copy_n(at, (size_t)(equals - at));
        const bool is_mapped_path = at > word && name[0] == '/'; /* -ffile-prefix-map=OLD=NEW */
        if (!is_mapped_path && sensitive_env(name) && !environment_is_switch(equals + 1))
            return true;
    }
    return false;
}

bool environment_is_plain(const char *value)
{
    size_t length;
    auto_strv struct strv words = {0};
    strv_split(&words, value, ' ');
    strv_foreach (word, &words) {
        const char *url = strstr(word, "://");
        if ((url && (strpbrk(url, "?#;") || has_token(url))) || assigns_credential(word))
            return false;
    }
    return !secrets_find_userinfo(value, &length);
}

bool environment_keeps(const char *name, const char *value)
{
    if (str_matches_any(name, switches, COUNT_OF(switches)))
        return environment_is_switch(value);
    return (str_among(name, kept, COUNT_OF(kept)) ||
            (toolchain_has_variable(name) && !sensitive_env(name))) &&
           environment_is_plain(value);
}

/* A directory is taken only where one is meant, so that a stray value cannot open a whole tree. */
static void keep_certificates(struct call *call, const char *name, const char *value)
{
    auto_free char *path = realpath(value, NULL);
    if (!path || path_is_directory(path) != str_ends(name, "_DIR"))
        return;
    strv_setenv(&call->env, name, path);
    for (size_t i = 0; i < call->plan.rule_count; i++)
        if (call->plan.rules[i].access == JAIL_READ && str_equal(call->plan.rules[i].path, path))
            return;
    jail_plan_add(&call->plan, JAIL_READ, path);
}

void environment_keep(struct call *call)
{
    for (char **entry = environ; *entry; entry++) {
        const char *equals = strchr(*entry, '=');
        if (!equals)
            continue;
        auto_free char *name = str_copy_n(*entry, (size_t)(equals - *entry));
        auto_free char *value = str_copy(equals + 1);
        /* make adds the variables of its command line to this one. */
        if (str_equal(name, "MAKEFLAGS"))
            *(str_starts(value, "-- ") ? value : strstr(value, " -- ") ?: strchr(value, '\0')) = '\0';
        auto_free char *flags = toolchain_keep_flags(name, value);
        if (flags)
            strv_setenv(&call->env, name, flags);
        else if (str_among(name, certificate_paths, COUNT_OF(certificate_paths)))
            keep_certificates(call, name, value);
        else if (environment_keeps(name, value))
            strv_setenv(&call->env, name, value);
    }
}

void environment_grant(struct call *call, const char *name)
{
    const char *value = getenv(name);
    if (!value)
        return;
    strv_setenv(&call->env, name, value);
    strv_add_once(&call->secrets, value);
}
