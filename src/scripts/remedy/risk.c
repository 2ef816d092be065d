#include "scripts/remedy/risk.h"

#include "base/path.h"
#include "base/str.h"
#include "call/environment.h"
#include "call/secrets.h"
#include "call/toolchain.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/system_paths.h"
#include "policy/grant.h"
#include "policy/hints.h"
#include "policy/outside.h"
#include "policy/sensitive.h"
#include "toolchain/table.h"

#include <string.h>

enum {
    MOST_NUMBER_LENGTH = 5,
    LEAST_TOKEN_LENGTH = 20,
    MOST_FILE_BYTES = 64 << 10,
    MOST_ENTRIES = 256, /* that are looked at in one directory tree */
};

enum risk risk_of_variable(const char *name, const char *value)
{
    if (environment_is_switch(value))
        return RISK_NONE;
    if (sensitive_env(name) || !environment_is_plain(value) || secrets_are_in(value))
        return RISK_CREDENTIAL;
    const bool is_number =
        !value[strspn(value, "v0123456789.")] && (strchr(value, '.') || strlen(value) <= MOST_NUMBER_LENGTH);
    if (is_number || str_starts(value, "https://") || str_starts(value, "http://") ||
        (value[0] == '/' && path_exists(value)))
        return RISK_NONE;
    return strlen(value) >= LEAST_TOKEN_LENGTH && strpbrk(value, "0123456789") && !strpbrk(value, " :") &&
                   value[0] != '/'
               ? RISK_CREDENTIAL
               : RISK_UNKNOWN;
}

enum risk risk_of_host(const char *host)
{
    auto_free char *name = str_copy_n(host, strcspn(host, host[0] == '[' ? "]" : ":"));
    return hints_match(HINT_VAULT, name) ? RISK_CREDENTIAL : RISK_NONE;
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

/* With no `reading`, it goes by names alone. */
static bool looks_secret(const char *path, bool reading, size_t *entries)
{
    struct stat status;
    struct error unread; /* a script could not read it either */
    if (lstat(path, &status) < 0)
        return false;
    if (table_is_secret(path_name(path)))
        return true;
    auto_buffer struct buffer text = {0};
    if (reading && S_ISREG(status.st_mode) && file_read(AT_FDCWD, path, MOST_FILE_BYTES, &text, &unread))
        return secrets_are_in(buffer_text(&text)) || strstr(buffer_text(&text), "PRIVATE KEY-----");
    auto_strv struct strv names = {0};
    if (S_ISDIR(status.st_mode))
        dir_list(AT_FDCWD, path, &names, &unread);
    for (size_t i = 0; i < names.count && ++*entries < MOST_ENTRIES; i++) {
        auto_free char *entry = path_join(path, names.items[i]);
        if (looks_secret(entry, reading, entries))
            return true;
    }
    return false;
}

/* The system's programs and settings, and a prefix that has programs in the user's PATH. */
static bool holds_programs(const char *real)
{
    auto_strv struct strv dirs = {0};
    toolchain_search_path(&dirs);
    for (size_t i = 0; i < dirs.count; i++)
        if (str_ends(dirs.items[i], "/bin") && strrchr(dirs.items[i], '/') > dirs.items[i])
            *strrchr(dirs.items[i], '/') = '\0';
    for (const char *const *dir = system_startup_dirs; *dir; dir++)
        strv_add(&dirs, *dir);
    strv_foreach (dir, &dirs)
        if (path_below(real, dir) || path_below(dir, real))
            return true;
    return false;
}

enum risk risk_of_path(const struct anchors *anchors, const char *granted, bool write)
{
    /* A whole scope leaves the well-known paths out. */
    if (anchor_whole_scope(granted))
        return anchor_whole_scope(granted) == SCOPE_PROJECT ? RISK_NONE : RISK_UNKNOWN;
    struct error unresolvable; /* it then leads nowhere */
    auto_free char *absolute = anchor_expand(anchors, granted);
    auto_free char *real = absolute ? path_resolve(absolute, &unresolvable) : NULL;
    auto_free char *reached = (real ? anchor_from_absolute(anchors, real) : NULL) ?: str_copy(granted);
    /* Packages and toolchains are full of examples and test keys. */
    const bool is_package = real && strstr(real, "/node_modules/"),
               is_prefix = granted[0] == '/' && str_ends(granted, "/");
    const bool is_outside = real && reached[0] == '/';
    size_t entries = 0;
    if (sensitive_find(granted, SENSITIVE_SECRET) || sensitive_find(reached, SENSITIVE_SECRET) ||
        (is_outside && outside_is_sensitive(anchors, real, SENSITIVE_SECRET)) ||
        (real && meets_known_secret(anchors, real)) ||
        (real && !is_package && looks_secret(real, !is_prefix, &entries)))
        return RISK_CREDENTIAL;
    return write && (sensitive_find(granted, SENSITIVE_CODE) || sensitive_find(reached, SENSITIVE_CODE) ||
                     (is_outside &&
                      (outside_is_sensitive(anchors, real, SENSITIVE_CODE) || holds_programs(real))))
               ? RISK_CODE
               : RISK_NONE;
}
