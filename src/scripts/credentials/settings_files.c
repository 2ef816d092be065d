#include "scripts/credentials/settings_files.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "base/strset.h"
#include "managers/npm/npmrc.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/platform.h"
#include "os/process.h"
#include "policy/sensitive.h"
#include "scripts/credentials/git_config.h"
#include "scripts/credentials/git_filter.h"
#include "scripts/credentials/rc_filter.h"
#include "scripts/credentials/yaml_filter.h"

#include <string.h>

enum {
    MOST_FILE_BYTES = GIT_CONFIG_MOST_BYTES,
    MOST_BYTES = 8 << 20,        /* of all files */
    MOST_NPMRC_BYTES = 64 << 10, /* of one that is searched for the places of others */
    MOST_LOOKUPS = 200000,
    MOST_DEPTH = 32, /* of includes, and of directories under .git/modules */
};

struct place {
    const char *name;
    settings_filter *filter;
};

static const struct place in_directory[] = {
    {".npmrc", rc_filter_ini},       {".yarnrc", rc_filter_words},     {".yarnrc.yml", yaml_filter},
    {"bunfig.toml", rc_filter_toml}, {".bunfig.toml", rc_filter_toml}, {"pnpm-workspace.yaml", yaml_filter},
};

static const struct place in_config_home[] = {
    {"git/config", git_filter},        {"pnpm/rc", rc_filter_ini},       {"pnpm/auth.ini", rc_filter_ini},
    {"pnpm/config.yaml", yaml_filter}, {".bunfig.toml", rc_filter_toml}, {"yarn/config", rc_filter_words},
};

/* Under "/", and under the prefixes of npm, node and git. */
static const struct place in_prefix[] = {
    {"etc/npmrc", rc_filter_ini}, {"etc/yarnrc", rc_filter_words}, {"etc/gitconfig", git_filter}};

static const struct place in_variable[] = {
    {"GIT_CONFIG_GLOBAL", git_filter},          {"GIT_CONFIG_SYSTEM", git_filter},
    {"YARN_CONFIG", rc_filter_words},           {"NPM_CONFIG_USERCONFIG", rc_filter_ini},
    {"NPM_CONFIG_GLOBALCONFIG", rc_filter_ini}, {"npm_config_userconfig", rc_filter_ini},
    {"npm_config_globalconfig", rc_filter_ini},
};

struct finder {
    const struct settings_search *search;
    struct settings_files *files;
    struct strset paths; /* in the order of the files */
    struct strset read;  /* each path, with the filter that it has been through */
    struct strset dirs;
    bool untrusted; /* a script may have chosen what is found from now on */
    size_t bytes, lookups;
    char *excess; /* the path at which a limit was passed */
};

static void finder_free(struct finder *finder)
{
    strset_free(&finder->paths);
    strset_free(&finder->read);
    strset_free(&finder->dirs);
    free(finder->excess);
}

static bool may_go_on(struct finder *finder, const char *path, int depth)
{
    if (!finder->excess &&
        (++finder->lookups > MOST_LOOKUPS || finder->bytes > MOST_BYTES || depth > MOST_DEPTH))
        finder->excess = str_copy(path);
    return !finder->excess;
}

/* A path as a setting spells it. */
static char *expand(const struct finder *finder, const char *dir, const char *path)
{
    const char *in_home = str_after(path, "~/") ?: str_after(path, "$HOME/") ?: str_after(path, "${HOME}/");
    return path_join(in_home ? finder->search->user_dirs->home : dir, in_home ?: path);
}

static void hide(struct finder *finder, const char *dir, const char *name)
{
    auto_free char *named = expand(finder, dir, name);
    auto_free char *path = may_go_on(finder, named, 0) ? realpath(named, NULL) : NULL;
    struct stat status;
    if (path && stat(path, &status) == 0 && (S_ISREG(status.st_mode) || S_ISSOCK(status.st_mode)))
        strv_take(&finder->files->hidden, TAKE(path));
}

/* Whether it is below one of the project's directories. One that holds the whole home does not count. */
static bool is_inside(const struct finder *finder, const char *path, const char *dir)
{
    return dir && path_below(path, dir) && !path_below(finder->search->user_dirs->home, dir);
}

static bool is_foreign(const struct finder *finder, const char *named, const char *path)
{
    const struct project *project = finder->search->project;
    return finder->untrusted && !str_equal(named, path) && !is_inside(finder, path, project->root) &&
           !is_inside(finder, path, project->git_top) && !is_inside(finder, path, project->git);
}

/* A filter passes what it does not recognise, so a script must not get one run on a file of another kind. */
static bool is_planted_secret(const struct finder *finder, const char *path)
{
    const struct user_dirs *dirs = finder->search->user_dirs;
    const char *in_home = path_below(path, dirs->home);
    auto_free char *anchored = in_home ? path_join("$home", in_home) : NULL;
    return finder->untrusted && !is_inside(finder, path, finder->search->project->root) &&
           (path_below(path, dirs->state) || (anchored && sensitive_find(anchored, SENSITIVE_SECRET)));
}

/* Adds the file with its own text, or with none if that cannot be shown. NULL if it is no regular file. */
static struct settings_file *read_file(struct finder *finder, const char *path, bool foreign)
{
    struct stat status;
    if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
        return NULL;
    auto_buffer struct buffer text = {0};
    auto_fd int fd = path_open_nofollow(path, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    if (fd < 0 && errno == EACCES && status.st_uid != geteuid())
        return NULL; /* nor can a script read it, or change its mode */
    const bool whole = fd >= 0 && status.st_size <= MOST_FILE_BYTES && !is_planted_secret(finder, path) &&
                       file_read_fd(fd, MOST_FILE_BYTES, &text) && strlen(buffer_text(&text)) == text.length;
    strset_add(&finder->paths, path);
    struct settings_file *file = MEM_APPEND(finder->files->items, finder->files->count);
    *file = (struct settings_file){.path = str_copy(path),
                                   .text = whole ? buffer_take(&text) : str_copy(""),
                                   .withholds = !whole,
                                   .foreign = foreign};
    return file;
}

/* npm takes the place of its other files from those that it has read. */
static void note_npm_places(const char *text, struct filtered *filtered)
{
    auto_npmrc struct npmrc npmrc = {0};
    if (strlen(text) > MOST_NPMRC_BYTES || (!strstr(text, "prefix") && !strstr(text, "globalconfig")))
        return;
    npmrc_parse(text, &npmrc);
    const char *prefix = strv_getenv(&npmrc.settings, "npm_config_prefix");
    const char *global = strv_getenv(&npmrc.settings, "npm_config_globalconfig");
    if (prefix)
        strv_take(&filtered->includes, path_join(prefix, "etc/npmrc"));
    if (global)
        strv_add(&filtered->includes, global);
}

/* A file that links give two names goes through the filters of both, so that neither can be avoided. */
static void add_file(struct finder *finder, const char *named, settings_filter *filter, int depth)
{
    auto_free char *path =
        may_go_on(finder, named, depth) && path_exists(named) ? realpath(named, NULL) : NULL;
    auto_free char *pass = path ? str_format("%jx %s", (uintmax_t)(uintptr_t)filter, path) : NULL;
    if (!path || !strset_add(&finder->read, pass))
        return;
    const size_t known = strset_find(&finder->paths, path);
    struct settings_file *file =
        known != STRSET_ABSENT ? &finder->files->items[known]
                               : read_file(finder, path, is_foreign(finder, depth ? NULL : named, path));
    if (!file)
        return;
    auto_filtered struct filtered filtered = {0};
    finder->bytes += strlen(file->text);
    filter(file->text, &filtered);
    if (filter == rc_filter_ini)
        note_npm_places(file->text, &filtered);
    if (filtered.withholds) {
        free(file->text);
        file->text = buffer_take(&filtered.text);
        file->withholds = true;
    }
    const struct project *project = finder->search->project;
    auto_free char *dir = path_parent(named);
    if (filter == git_filter)
        file->git_base = str_copy(dir);
    strv_foreach (private, &filtered.private)
        hide(finder, filter == git_filter ? project->git_top ?: project->root : dir, private);
    strv_foreach (include, &filtered.includes) {
        auto_free char *included = expand(finder, dir, include);
        add_file(finder, included, filter, depth + 1);
    }
}

static void add_places(struct finder *finder, const char *dir, const struct place *places, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        auto_free char *path = path_join(dir, places[i].name);
        add_file(finder, path, places[i].filter, 0);
    }
}

/* A git directory's configs and those of its submodules and worktrees. A submodule's name can have slashes.
 */
static void add_git_directory(struct finder *finder, const char *dir, int depth)
{
    static const struct place configs[] = {{"config", git_filter}, {"config.worktree", git_filter}};
    static const char *const bulky[] = {"objects", "refs", "lfs", "rr-cache"};
    struct stat status;
    if (!may_go_on(finder, dir, depth) || lstat(dir, &status) < 0 || !S_ISDIR(status.st_mode))
        return;
    auto_strv struct strv names = {0};
    struct error unlisted;
    /* A script can take away a directory's permissions, and give them back in its next run. */
    if (status.st_uid == geteuid() && (status.st_mode & (S_IRUSR | S_IXUSR)) != (S_IRUSR | S_IXUSR))
        finder->excess = str_copy(dir);
    add_places(finder, dir, configs, COUNT_OF(configs));
    if (!depth)
        strv_split(&names, "modules worktrees", ' ');
    else if (!dir_list(AT_FDCWD, dir, &names, &unlisted))
        return;
    strv_foreach (name, &names) {
        auto_free char *inner = path_join(dir, name), *config = path_join(inner, "config");
        if (!str_among(name, bulky, COUNT_OF(bulky)) || path_exists(config))
            add_git_directory(finder, inner, depth + 1);
    }
}

/* Yarn reads its files in every directory above, and git finds its repository there. */
static void add_upward(struct finder *finder, const char *start)
{
    auto_free char *dir = path_join(finder->search->project->root, start);
    path_clean(dir);
    while (strset_add(&finder->dirs, dir)) {
        const struct place renamed = {strv_getenv(finder->search->env, "YARN_RC_FILENAME"), yaml_filter};
        auto_free char *git = path_join(dir, ".git"), *inner = TAKE(dir);
        add_places(finder, inner, in_directory, COUNT_OF(in_directory));
        add_places(finder, inner, &renamed, renamed.name != NULL);
        add_git_directory(finder, git, 0);
        dir = path_parent(inner);
    }
}

static void add_prefixes(struct finder *finder)
{
    static const char *const variables[] = {"npm_config_prefix", "NPM_CONFIG_PREFIX",
                                            "npm_config_global_prefix", "PREFIX"};
    static const char *const programs[] = {"node", "git"};
    const struct strv *env = finder->search->env;
    auto_strv struct strv prefixes = {0};
    strv_split(&prefixes, "/ /usr/local", ' ');
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (strv_getenv(env, variables[i]))
            strv_take(&prefixes, expand(finder, finder->search->cwd, strv_getenv(env, variables[i])));
    for (size_t i = 0; i < COUNT_OF(programs); i++) {
        auto_free char *found = process_find(programs[i], strv_getenv(env, "PATH"));
        auto_free char *real = found ? realpath(found, NULL) : NULL, *bin = real ? path_parent(real) : NULL;
        if (bin)
            strv_take(&prefixes, path_parent(bin));
    }
    strv_foreach (prefix, &prefixes)
        add_places(finder, prefix, in_prefix, COUNT_OF(in_prefix));
}

static void add_user_files(struct finder *finder)
{
    const struct settings_search *search = finder->search;
    const char *home = search->user_dirs->home, *moved = strv_getenv(search->env, "XDG_CONFIG_HOME");
    auto_free char *usual = path_join(home, ".config"), *git = path_join(home, ".gitconfig");
    auto_free char *native = path_join(home, this_platform.config);
    const char *const config_homes[] = {usual, str_equal(native, usual) ? NULL : native,
                                        moved && *moved == '/' ? moved : NULL};
    add_file(finder, git, git_filter, 0);
    add_places(finder, home, in_directory, COUNT_OF(in_directory));
    hide(finder, home, ".git-credentials");
    for (size_t i = 0; i < COUNT_OF(config_homes); i++) {
        if (!config_homes[i])
            continue;
        add_places(finder, config_homes[i], in_config_home, COUNT_OF(in_config_home));
        hide(finder, config_homes[i], "git/credentials");
    }
    for (size_t i = 0; i < COUNT_OF(in_variable); i++) {
        const char *value = strv_getenv(search->env, in_variable[i].name);
        auto_free char *path = value ? expand(finder, search->cwd, value) : NULL;
        /* npm sets these from the project's own .npmrc. */
        finder->untrusted = str_starts(in_variable[i].name, "npm_");
        if (path)
            add_file(finder, path, in_variable[i].filter, 0);
    }
}

/* A link that a script has made must not make another kind of file editable. */
static void mark_editable(struct finder *finder, const char *dir, const char *name, size_t first)
{
    auto_free char *named = path_join(dir, name), *path = realpath(named, NULL),
                   *head = path_join(dir, "HEAD");
    const size_t index = path ? strset_find(&finder->paths, path) : STRSET_ABSENT;
    if (index == STRSET_ABSENT || index < first)
        return;
    struct settings_file *file = &finder->files->items[index];
    file->editable |=
        (str_equal(named, path) && path_exists(head)) || strcasestr(file->text, "repositoryformatversion");
}

bool settings_files_find(const struct settings_search *search, struct settings_files *files,
                         struct error *err)
{
    AUTO(finder_free) struct finder finder = {.search = search, .files = files};
    const struct project *project = search->project;
    add_user_files(&finder);
    finder.untrusted = true;
    add_prefixes(&finder);
    if (project->git) {
        const size_t first = files->count;
        add_git_directory(&finder, project->git, 0);
        add_git_directory(&finder, project->git_worktree, 0);
        mark_editable(&finder, project->git, "config", first);
        mark_editable(&finder, project->git_worktree, "config.worktree", first);
    }
    add_upward(&finder, project->root);
    add_upward(&finder, search->cwd);
    strv_foreach (dir, search->dirs)
        add_upward(&finder, dir);
    strv_sort_unique(&files->hidden);
    return !finder.excess || error_refuse(err,
                                          "cannot look for credentials in %s: it cannot be listed, or the "
                                          "settings files are too many or nested too deeply",
                                          finder.excess);
}

const struct settings_file *settings_files_at(const struct settings_files *files, const char *path)
{
    auto_free char *real = path ? realpath(path, NULL) : NULL;
    for (size_t i = 0; real && i < files->count; i++)
        if (str_equal(files->items[i].path, real))
            return &files->items[i];
    return NULL;
}

void settings_files_free(struct settings_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        free(files->items[i].path);
        free(files->items[i].text);
        free(files->items[i].git_base);
    }
    free(files->items);
    strv_free(&files->hidden);
    *files = (struct settings_files){0};
}
