#include "os/user_dirs.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"

#include <pwd.h>
#include <stdio.h>

/* The XDG specification says to ignore a relative value. */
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

bool user_dirs_find(struct user_dirs *user_dirs, struct error *err)
{
    const char *named = absolute_variable("HOME"), *temporary = absolute_variable("TMPDIR");
    auto_free char *home = named ? str_copy(named) : account_home();
    *user_dirs = (struct user_dirs){0};
    if (!home)
        return error_input(
            err, "HOME is not set to an absolute path, and /etc/passwd names no home for this user");
    return (user_dirs->home = path_resolve(home, err)) &&
           (user_dirs->state = own_directory("XDG_STATE_HOME", home, ".local/state", err)) &&
           (user_dirs->cache = own_directory("XDG_CACHE_HOME", home, ".cache", err)) &&
           (user_dirs->config = own_directory("XDG_CONFIG_HOME", home, ".config", err)) &&
           (user_dirs->temporary = path_resolve(temporary ? temporary : "/tmp", err));
}

void user_dirs_free(struct user_dirs *user_dirs)
{
    free(user_dirs->home);
    free(user_dirs->state);
    free(user_dirs->cache);
    free(user_dirs->config);
    free(user_dirs->temporary);
    *user_dirs = (struct user_dirs){0};
}
