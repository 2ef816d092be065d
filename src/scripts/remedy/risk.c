#include "scripts/remedy/risk.h"

#include "base/path.h"
#include "base/str.h"
#include "call/environment.h"
#include "call/secrets.h"
#include "call/toolchain.h"
#include "egress/address.h"
#include "egress/endpoint.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/system_paths.h"
#include "policy/grant.h"
#include "policy/hints.h"
#include "policy/host.h"
#include "policy/outside.h"
#include "policy/sensitive.h"
#include "scripts/code_dirs.h"
#include "toolchain/table.h"

#include <string.h>

enum {
    MOST_NUMBER_LENGTH = 5,
    LEAST_TOKEN_LENGTH = 20,
    LEAST_ID_LENGTH = 12,
    MOST_FILE_BYTES = 64 << 10,
    MOST_ENTRIES = 256, /* that are looked at in one directory tree */
};

/* The address of a webhook is its own password: some part of it is too long and too mixed for a word. */
static bool has_id(const char *url)
{
    for (const char *part = url; *part; part += strspn(part, "/.")) {
        const size_t length = strcspn(part, "/.");
        if (length >= LEAST_ID_LENGTH && strspn(part, "abcdefghijklmnopqrstuvwxyz-_") < length)
            return true;
        part += length;
    }
    return false;
}

enum risk risk_of_variable(const char *name, const char *value)
{
    if (environment_is_switch(value))
        return RISK_NONE;
    if (sensitive_env(name) || !environment_is_plain(value) || secrets_are_in(value))
        return RISK_CREDENTIAL;
    const bool is_number =
        !value[strspn(value, "v0123456789.")] && (strchr(value, '.') || strlen(value) <= MOST_NUMBER_LENGTH);
    /* The grant of such a variable is also one of its host. */
    auto_free char *host = host_of_url(value);
    if (host && risk_of_host(host) != RISK_NONE)
        return risk_of_host(host);
    if (str_starts(value, "https://") || str_starts(value, "http://"))
        return has_id(value) ? RISK_UNKNOWN : RISK_NONE;
    if (is_number || (value[0] == '/' && path_exists(value)))
        return RISK_NONE;
    return strlen(value) >= LEAST_TOKEN_LENGTH && strpbrk(value, "0123456789") && !strpbrk(value, " :") &&
                   value[0] != '/'
               ? RISK_CREDENTIAL
               : RISK_UNKNOWN;
}

enum risk risk_of_host(const char *host)
{
    struct endpoint endpoint;
    struct address address;
    if (endpoint_parse(host, strlen(host), &endpoint) && address_parse(endpoint.host, &address) &&
        address_is_metadata(&address))
        return RISK_CREDENTIAL;
    auto_free char *name = str_copy_n(host, strcspn(host, host[0] == '[' ? "]" : ":"));
    return hints_match(HINT_VAULT, name)      ? RISK_CREDENTIAL
           : hints_match(HINT_EXECUTOR, host) ? RISK_CODE
                                              : RISK_NONE;
}

/* The well-known secrets, also where a link or a variable has moved them. */
static bool meets_known_secret(const struct anchors *anchors, const char *real)
{
    auto_strv struct strv secrets = {0};
    call_list_secrets(anchors->user_dirs, &secrets);
    strv_foreach (secret, &secrets)
        if (path_below(real, secret) || path_below(secret, real) ||
            (str_ends(secret, "*") && strncmp(real, secret, strlen(secret) - 1) == 0))
            return true;
    return false;
}

/* A line such as `password: word`, whatever the word looks like. */
static bool sets_a_credential(const char *text)
{
    static const char around[] = " \t\r\"'=:{,";
    auto_strv struct strv lines = {0};
    strv_split(&lines, text, '\n');
    strv_foreach (line, &lines) {
        const char *start = line + strspn(line, around), *end = start + strcspn(start, around);
        auto_free char *name = str_copy_n(start, (size_t)(end - start));
        if (end[strspn(end, around)] && sensitive_env(name))
            return true;
    }
    return false;
}

static enum risk risk_of_text(const char *path)
{
    struct error unread;
    auto_buffer struct buffer bytes = {0};
    if (!file_read(AT_FDCWD, path, MOST_FILE_BYTES, &bytes, &unread))
        return RISK_UNKNOWN;
    const char *text = buffer_text(&bytes);
    if (secrets_are_in(text) || strstr(text, "PRIVATE KEY-----"))
        return RISK_CREDENTIAL;
    return strlen(text) < bytes.length || sets_a_credential(text) ? RISK_UNKNOWN : RISK_NONE;
}

static enum risk greater(enum risk one, enum risk other)
{
    return one > other ? one : other;
}

/* With no `reading`, it goes by names alone. */
static enum risk risk_of_contents(const char *path, bool reading, size_t *entries)
{
    struct stat status;
    struct error unlisted; /* a script could not list it either */
    if (lstat(path, &status) < 0)
        return RISK_NONE;
    if (table_is_secret(path_name(path)))
        return RISK_CREDENTIAL;
    if (reading && S_ISREG(status.st_mode))
        return risk_of_text(path);
    auto_strv struct strv names = {0};
    if (S_ISDIR(status.st_mode))
        dir_list(AT_FDCWD, path, &names, &unlisted);
    enum risk risk = RISK_NONE;
    strv_foreach (name, &names) {
        if (++*entries >= MOST_ENTRIES)
            return greater(risk, RISK_UNKNOWN);
        auto_free char *entry = path_join(path, name);
        risk = greater(risk, risk_of_contents(entry, reading, entries));
    }
    return risk;
}

/* No list has all the places where programs keep a login. A write lets it read too. */
static bool is_personal(const char *reached, const char *real, bool write)
{
    return anchor_scope(reached) == SCOPE_HOME && path_exists(real) &&
           !(write && anchor_is_in_caches(reached));
}

enum risk risk_of_path(const struct script_context *context, const struct anchors *anchors,
                       const char *granted, bool write)
{
    /* A whole scope leaves the well-known paths out. */
    if (anchor_whole_scope(granted))
        return anchor_whole_scope(granted) == SCOPE_PROJECT ? RISK_NONE : RISK_UNKNOWN;
    struct error unresolvable; /* it then leads nowhere */
    auto_free char *absolute = anchor_expand(anchors, granted);
    auto_free char *real = absolute ? path_resolve(absolute, &unresolvable) : NULL;
    /* What is there now says little: all programs share it. */
    for (const char *const *dir = system_temporary_dirs; real && *dir; dir++)
        if (str_equal(real, *dir))
            return RISK_UNKNOWN;
    /* Whoever listens there acts for the user, outside the jail. */
    struct stat status;
    if (real && stat(real, &status) == 0 && S_ISSOCK(status.st_mode))
        return RISK_CREDENTIAL;
    auto_free char *reached = (real ? anchor_from_absolute(anchors, real) : NULL) ?: str_copy(granted);
    /* Packages and toolchains are full of examples and test keys. */
    const bool is_package = real && strstr(real, "/node_modules/"),
               is_prefix = granted[0] == '/' && str_ends(granted, "/");
    const bool is_outside = real && reached[0] == '/';
    if (sensitive_find(granted, SENSITIVE_SECRET) || sensitive_find(reached, SENSITIVE_SECRET) ||
        (is_outside && outside_is_sensitive(anchors, real, SENSITIVE_SECRET)) ||
        (real && meets_known_secret(anchors, real)))
        return RISK_CREDENTIAL;
    size_t entries = 0;
    const enum risk contents = real && !is_package ? risk_of_contents(real, !is_prefix, &entries) : RISK_NONE;
    if (write && (sensitive_find(granted, SENSITIVE_CODE) || sensitive_find(reached, SENSITIVE_CODE) ||
                  (is_outside && outside_is_sensitive(anchors, real, SENSITIVE_CODE)) ||
                  (real && code_dirs_meet(context, real))))
        return greater(contents, RISK_CODE);
    return greater(contents, real && is_personal(reached, real, write) ? RISK_UNKNOWN : RISK_NONE);
}
