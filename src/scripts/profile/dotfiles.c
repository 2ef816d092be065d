#include "scripts/profile/dotfiles.h"

#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/process.h"
#include "scripts/credentials/startup_filter.h"
#include "scripts/profile/sourced.h"

#include <glob.h>
#include <string.h>

enum {
    MOST_BYTES = 128 << 10,
    MOST_FILES = 1024,
};

struct dotfiles {
    struct profile_scene *scene;
    struct strset queue;
    struct strv variables;
};

static void dotfiles_free(struct dotfiles *dotfiles)
{
    strset_free(&dotfiles->queue);
    strv_free(&dotfiles->variables);
}

static void queue_files(struct dotfiles *dotfiles, const char *dir, const char *prefix)
{
    auto_strv struct strv names = {0};
    dir_list_types(dir, &(struct dir_types){.links = &names, .files = &names});
    strv_foreach (name, &names) {
        auto_free char *path = str_starts(name, prefix) ? path_join(dir, name) : NULL;
        if (path)
            strset_add(&dotfiles->queue, path);
    }
}

/* Where every program keeps its files. */
static bool is_common(const struct profile_scene *scene, const char *real)
{
    static const char *const names[] = {".cache",
                                        ".config",
                                        ".local",
                                        ".local/share",
                                        ".local/state",
                                        "Library",
                                        "Library/Application Support",
                                        "Library/Caches"};
    const char *in_home = path_below(real, scene->user_dirs->home);
    return path_below(scene->user_dirs->home, real) || path_below(scene->top, real) ||
           path_below(scene->user_dirs->temporary, real) ||
           (in_home && str_among(in_home, names, COUNT_OF(names)));
}

/* The system's own start-up files are left to it. */
static void keep_sourced(struct dotfiles *dotfiles, const char *path)
{
    struct profile_scene *scene = dotfiles->scene;
    struct error unresolvable; /* a shell loads nothing from there */
    auto_free char *real = path_resolve(path, &unresolvable), *clean = str_copy(path);
    if (!real || is_common(scene, real) ||
        !(path_below(real, scene->user_dirs->home) || carve_leaves_writable(&scene->call->plan, real)))
        return;
    path_clean(clean);
    carve_out_path(&scene->carver, SENSITIVE_CODE, clean);
    carve_out_path(&scene->carver, SENSITIVE_CODE, real);
    strset_add(&dotfiles->queue, real);
}

/* A file may come to be there later, so the directory that a wildcard searches is kept too. */
static void keep_pattern(struct dotfiles *dotfiles, const char *pattern)
{
    const char *wildcard = strpbrk(pattern, "*?[");
    if (!wildcard) {
        if (!path_is_directory(pattern))
            keep_sourced(dotfiles, pattern);
        return;
    }
    auto_free char *dir = str_copy_n(pattern, (size_t)(wildcard - pattern));
    *strrchr(dir, '/') = '\0';
    if (dir[0])
        keep_sourced(dotfiles, dir);
    glob_t matches;
    /* A wildcard in a directory's name could search the whole disk. */
    if (strchr(wildcard, '/') || glob(pattern, 0, NULL, &matches) != 0)
        return;
    for (size_t i = 0; i < matches.gl_pathc && i < MOST_FILES; i++)
        if (!path_is_directory(matches.gl_pathv[i]))
            keep_sourced(dotfiles, matches.gl_pathv[i]);
    globfree(&matches);
}

/* Only a file that no script can write is believed on what it sources. */
static void show_dotfile(struct dotfiles *dotfiles, const char *path)
{
    struct profile_scene *scene = dotfiles->scene;
    struct jail_plan *plan = &scene->call->plan;
    auto_free char *real = realpath(path, NULL);
    auto_buffer struct buffer text = {0}, shown = {0};
    struct error unreadable; /* to a script too, or too long for a file that people write */
    if (!real || !carve_leaves_readable(plan, real) || path_below(real, scene->top) ||
        !file_read(AT_FDCWD, real, MOST_BYTES, &text, &unreadable))
        return;
    auto_strv struct strv patterns = {0};
    if (!carve_leaves_writable(plan, real))
        sourced_list(buffer_text(&text), &dotfiles->variables, &patterns);
    strv_foreach (pattern, &patterns)
        keep_pattern(dotfiles, pattern);
    if (!startup_filter(buffer_text(&text), &shown))
        return;
    carve_out_path(&scene->carver, SENSITIVE_SECRET, real);
    /* No shell would find a copy elsewhere. */
    if (scene->has_substitutes && !carve_leaves_readable(plan, real))
        jail_plan_substitute(plan, real, buffer_text(&shown));
}

void dotfiles_add(struct profile_scene *scene)
{
    static const char *const in_home[] = {".bashrc.d", ".zshrc.d", ".oh-my-zsh/custom"};
    static const char *const in_config[] = {"zsh", "fish", "fish/conf.d", "environment.d", "mise"};
    const char *home = scene->user_dirs->home, *zsh = getenv("ZDOTDIR");
    AUTO(dotfiles_free) struct dotfiles dotfiles = {.scene = scene};
    process_environment(&dotfiles.variables);
    strv_setenv(&dotfiles.variables, "HOME", home);
    auto_free char *config = path_join(home, getenv("XDG_CONFIG_HOME") ?: ".config");
    queue_files(&dotfiles, home, ".");
    if (zsh && zsh[0] == '/')
        queue_files(&dotfiles, zsh, ".");
    for (size_t i = 0; i < COUNT_OF(in_home) + COUNT_OF(in_config); i++) {
        auto_free char *dir = i < COUNT_OF(in_home) ? path_join(home, in_home[i])
                                                    : path_join(config, in_config[i - COUNT_OF(in_home)]);
        queue_files(&dotfiles, dir, "");
    }
    for (size_t i = 0; i < dotfiles.queue.list.count && i < MOST_FILES; i++)
        show_dotfile(&dotfiles, dotfiles.queue.list.items[i]);
}
