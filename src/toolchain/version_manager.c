#include "toolchain/version_manager.h"

#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/process.h"

#include <limits.h>
#include <string.h>

/* What chooses a version: in a directory or above it, in the home, and in the environment. */
static const char *const local_files[] = {".python-version", ".node-version",     ".nvmrc",
                                          ".tool-versions",  "mise.toml",         ".mise.toml",
                                          "mise.local.toml", ".config/mise.toml", ".config/mise/config.toml"};
static const char *const home_files[] = {".tool-versions", ".config/mise/config.toml"};
static const char *const manager_files[] = {"version", "versions", "installs", "tools/user/platform.json"};
static const char *const variables[] = {"PATH=", "PYENV_", "NODENV_", "VOLTA_", "MISE_", "ASDF_"};

bool version_manager_is_shim(const char *real, const char *stem)
{
    auto_fd int fd = open(real, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    char start[2];
    return !str_starts(path_name(real), stem) ||
           (fd >= 0 && read(fd, start, sizeof start) == sizeof start && memcmp(start, "#!", 2) == 0);
}

static void add_file_versions(struct buffer *key, const char *dir, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        auto_free char *path = path_join(dir, names[i]);
        struct stat status;
        if (stat(path, &status) == 0)
            buffer_addf(key, "%s %ju %jd.%ld\n", path, (uintmax_t)status.st_ino,
                        (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
    }
}

struct hash version_manager_key(const char *found, const char *real, const char *home, const char *dir)
{
    auto_buffer struct buffer key = {0};
    auto_free char *shims = path_parent(found);
    auto_free char *manager = path_parent(shims);
    add_file_versions(&key, "/", &found, 1);
    add_file_versions(&key, manager, manager_files, COUNT_OF(manager_files));
    add_file_versions(&key, home, home_files, COUNT_OF(home_files));
    auto_free char *above = str_copy(dir);
    for (char *slash = strchr(above, '\0'); slash; slash = strrchr(above, '/')) {
        *slash = '\0';
        add_file_versions(&key, above, local_files, COUNT_OF(local_files));
        if (str_starts(path_name(real), "volta"))
            add_file_versions(&key, above, (const char *[]){"package.json"}, 1);
    }
    for (char **entry = environ; *entry; entry++)
        for (size_t i = 0; i < COUNT_OF(variables); i++)
            if (str_starts(*entry, variables[i]))
                buffer_addf(&key, "%s\n", *entry);
    return hash_text(buffer_text(&key));
}

static char *real_program(const char *answer)
{
    return answer[0] == '/' && access(answer, X_OK) == 0 && !path_is_directory(answer)
               ? realpath(answer, NULL)
               : NULL;
}

static char *ask_shim(const char *found, const struct version_manager_tool *tool, const char *dir)
{
    auto_strv struct strv argv = {0};
    strv_add(&argv, found);
    for (const char *const *word = tool->path_arguments; *word; word++)
        strv_add(&argv, *word);
    /* NODE_OPTIONS can load a dependency's code, and this runs unconfined. */
    auto_strv struct strv env = {0};
    process_environment(&env);
    strv_setenv(&env, "NODE_OPTIONS", "");
    auto_buffer struct buffer output = {0};
    const struct process process = {.argv = &argv, .env = &env, .cwd = dir, .output = &output, .quiet = true};
    struct error ignored; /* the search goes on to the next directory of PATH */
    int status;
    if (!process_run(&process, &status, &ignored) || status != 0)
        return NULL;
    auto_strv struct strv lines = {0};
    strv_split(&lines, buffer_text(&output), '\n');
    return lines.count ? real_program(lines.items[lines.count - 1]) : NULL;
}

char *version_manager_resolve(const char *found, const struct version_manager_tool *tool,
                              const struct user_dirs *user_dirs, const char *dir)
{
    auto_free char *real = realpath(found, NULL);
    if (!real || !version_manager_is_shim(real, tool->stem))
        return TAKE(real);
    auto_free char *cache = path_join(user_dirs->cache, "shims");
    auto_free char *entry = path_join(cache, version_manager_key(found, real, user_dirs->home, dir).hex);
    auto_buffer struct buffer cached = {0};
    struct error ignored; /* without the cache, the shim is only asked more often */
    char *answer =
        file_read(AT_FDCWD, entry, PATH_MAX, &cached, &ignored) ? real_program(buffer_text(&cached)) : NULL;
    if (!answer && (answer = ask_shim(found, tool, dir)) && dir_make_all(cache, 0700, &ignored))
        file_replace(entry, answer, strlen(answer), 0600, FILE_UNSYNCED, &ignored);
    return answer;
}
