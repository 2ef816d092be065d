#include "os/user_dirs.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/jailed.h"
#include "os/system_dirs.h"

#include <sys/stat.h>
#include <unistd.h>

/* The XDG specification says to ignore a relative value. */
const char *const user_dirs_temporary_prefixes[] = {USER_DIRS_SCRATCH_PREFIX, USER_DIRS_WORK_PREFIX, NULL};

static const char *absolute_variable(const char *name)
{
    const char *value = getenv(name);
    return value && value[0] == '/' ? value : NULL;
}

/* Every script needs /dev/null. A read-only store of the system's has nothing to hide, and is slow to carve.
 */
static bool is_public(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           (S_ISCHR(status.st_mode) ||
            (system_dirs_cover(path) && (status.st_mode & S_IROTH) && access(path, W_OK) < 0));
}

static void add_linked(const char *path, struct strv *linked)
{
    auto_strv struct strv spellings = {0};
    path_list_spellings(path, &spellings);
    if (spellings.count && !is_public(spellings.items[spellings.count - 1]))
        strv_add_all(linked, &spellings);
}

static char *own_directory(const char *variable, const char *home, const char *usual, struct strv *linked,
                           struct error *err)
{
    /* In a jail they are closed, and a look at one would be reported as a denial. */
    if (jailed_here())
        return str_copy("/dev/null/stockade");
    const char *base = absolute_variable(variable);
    auto_free char *path = base ? path_join(base, "stockade") : str_format("%s/%s/stockade", home, usual);
    char *real = path_resolve(path, err);
    auto_strv struct strv links = {0};
    add_linked(path, linked);
    if (real)
        dir_list_types(real, &(struct dir_types){.links = &links});
    strv_foreach (name, &links) {
        auto_free char *entry = path_join(real, name);
        add_linked(entry, linked);
    }
    return real;
}

static char *find_home(struct error *err)
{
    char *home = str_copy(absolute_variable("HOME")) ?: user_dirs_account_home();
    if (!home)
        error_input(err, "HOME is not set to an absolute path, and /etc/passwd names no home for this user");
    return home;
}

char *user_dirs_data(struct error *err)
{
    const char *base = absolute_variable("XDG_DATA_HOME");
    if (base)
        return path_join(base, "stockade");
    auto_free char *home = find_home(err);
    return home ? path_join(home, ".local/share/stockade") : NULL;
}

static bool list_data(struct strv *spellings, struct error *err)
{
    auto_free char *data = user_dirs_data(err), *shims = data ? path_join(data, USER_DIRS_SHIMS) : NULL;
    if (!data)
        return false;
    path_clean(data);
    strv_add(spellings, data);
    path_list_spellings(data, spellings);
    path_list_spellings(shims, spellings);
    if (path_exists(USER_DIRS_MACHINE)) {
        strv_add(spellings, USER_DIRS_MACHINE);
        path_list_spellings(USER_DIRS_MACHINE_POLICY, spellings);
        path_list_spellings(USER_DIRS_MACHINE, spellings);
    }
    return true;
}

bool user_dirs_find(struct user_dirs *user_dirs, struct error *err)
{
    const char *temporary = absolute_variable("TMPDIR");
    auto_free char *home = find_home(err);
    *user_dirs = (struct user_dirs){0};
    return home && (user_dirs->home = path_resolve(home, err)) &&
           (user_dirs->state =
                own_directory("XDG_STATE_HOME", home, ".local/state", &user_dirs->linked, err)) &&
           (user_dirs->cache = own_directory("XDG_CACHE_HOME", home, ".cache", &user_dirs->linked, err)) &&
           (user_dirs->config = own_directory("XDG_CONFIG_HOME", home, ".config", &user_dirs->linked, err)) &&
           (user_dirs->temporary = path_resolve(temporary ? temporary : "/tmp", err)) &&
           (jailed_here() || list_data(&user_dirs->data, err));
}

void user_dirs_free(struct user_dirs *user_dirs)
{
    free(user_dirs->home);
    free(user_dirs->state);
    free(user_dirs->cache);
    free(user_dirs->config);
    free(user_dirs->temporary);
    strv_free(&user_dirs->linked);
    strv_free(&user_dirs->data);
    *user_dirs = (struct user_dirs){0};
}
