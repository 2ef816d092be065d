#include "os/user_dirs.h"

#include "base/path.h"
#include "base/str.h"

#include <pwd.h>
#include <stdio.h>

/* The XDG specification has a relative value ignored. */
static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

static char *own_directory(const char *variable, const char *home, const char *usual, struct error *err)
{
    const char *base = absolute_variable(variable);
    auto_free char *path = base ? path_join(base, "stockade") : str_format("%s/%s/stockade", home, usual);
    return path_resolve(path, err);
}

/* Not getpwuid, which would load libraries into a static program. The caller frees. */
static char *account_home(void)
{
    FILE *accounts = fopen("/etc/passwd", "re");
    char *home = NULL;
    for (const struct passwd *account; accounts && !home && (account = fgetpwent(accounts));)
        if (account->pw_uid == geteuid() && account->pw_dir && account->pw_dir[0] == '/')
            home = str_copy(account->pw_dir);
    if (accounts)
        fclose(accounts);
    return home;
}

bool places_find(struct places *places, struct error *err)
{
    const char *named = absolute_variable("HOME"), *temporary = absolute_variable("TMPDIR");
    auto_free char *home = named ? str_copy(named) : account_home();
    *places = (struct places){0};
    if (!home)
        return error_input(
            err, "HOME is not set to an absolute path, and /etc/passwd names no home for this user");
    return (places->home = path_resolve(home, err)) &&
           (places->state = own_directory("XDG_STATE_HOME", home, ".local/state", err)) &&
           (places->cache = own_directory("XDG_CACHE_HOME", home, ".cache", err)) &&
           (places->config = own_directory("XDG_CONFIG_HOME", home, ".config", err)) &&
           (places->temporary = path_resolve(temporary ? temporary : "/tmp", err));
}

void places_free(struct places *places)
{
    free(places->home);
    free(places->state);
    free(places->cache);
    free(places->config);
    free(places->temporary);
    *places = (struct places){0};
}
