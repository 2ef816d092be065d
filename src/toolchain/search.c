#include "toolchain/search.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/nofollow.h"
#include "os/system_dirs.h"
#include "os/walk.h"
#include "toolchain/table.h"

#include <fnmatch.h>
#include <string.h>

enum {
    MOST_LINKS = 40
};

static const struct {
    const char *usual, *variable;
} moved_dirs[] = {
    {"~/.cache/", "XDG_CACHE_HOME"}, {"~/.config/", "XDG_CONFIG_HOME"}, {"~/.local/share/", "XDG_DATA_HOME"}};

char *search_find_repository(const char *home, const char *path)
{
    for (auto_free char *dir = str_copy(path); *dir && !path_below(home, dir); *strrchr(dir, '/') = '\0') {
        auto_free char *git = path_join(dir, ".git");
        if (path_exists(git))
            return TAKE(dir);
    }
    return NULL;
}

void search_begin(struct search *search, struct toolchain *toolchain, const struct toolchain_request *request)
{
    const struct user_dirs *dirs = request->user_dirs;
    *search = (struct search){.toolchain = toolchain, .request = request, .home = dirs->home};
    if (!path_below(dirs->home, request->project))
        search->project = search_find_repository(dirs->home, request->project) ?: str_copy(request->project);
    const char *const own[] = {dirs->home,  request->project, dirs->temporary,
                               dirs->state, dirs->cache,      dirs->config};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        strv_add(&search->closed, own[i]);
    table_foreach (closed, NULL, ROW_CLOSED)
        strv_take(&search->closed, search_expand(search, "/", closed));
    strv_add_all(&search->closed, request->secrets);
}

void search_free(struct search *search)
{
    for (size_t i = 0; i < search->lead_count; i++)
        free(search->leads[i].path);
    free(search->leads);
    free(search->project);
    strv_free(&search->closed);
    strv_free(&search->trusted);
    strv_free(&search->user_path);
    strset_free(&search->seen);
    for (size_t i = 0; i < search->listed.list.count; i++)
        strv_free(&search->listings[i]);
    free(search->listings);
    strset_free(&search->listed);
}

static bool is_foreign(const struct search *search, const char *path)
{
    return (search->project && path_below(path, search->project)) || strstr(path, "/node_modules/");
}

static bool is_secret(const struct search *search, const char *path)
{
    strv_foreach (secret, search->request->secrets)
        if (str_ends(secret, "*") ? strncmp(path, secret, strlen(secret) - 1) == 0
                                  : path_below(path, secret) != NULL)
            return true;
    return table_is_secret(path_name(path));
}

static char *cleaned(const char *path)
{
    char *clean = str_copy(path);
    path_clean(clean);
    return clean;
}

/* As realpath, but it takes no link that lies in the project or a package. */
static char *resolve(const struct search *search, const char *path, int *links)
{
    if (nofollow_reaches(path))
        return cleaned(path);
    if (errno != ELOOP)
        return NULL;
    auto_free char *trimmed = str_copy(path);
    while (str_ends(trimmed, "/"))
        trimmed[strlen(trimmed) - 1] = '\0';
    auto_free char *parent = path_parent(trimmed), *above = resolve(search, parent, links);
    auto_free char *entry = above ? path_join(above, path_name(trimmed)) : NULL;
    auto_free char *target = entry ? nofollow_read_link(AT_FDCWD, entry) : NULL;
    if (!target)
        return entry && path_exists(entry) ? cleaned(entry) : NULL;
    if (is_foreign(search, entry) || ++*links > MOST_LINKS)
        return NULL;
    auto_free char *next = path_join(above, target);
    return resolve(search, next, links);
}

char *search_resolve(const struct search *search, const char *path)
{
    int links = 0;
    auto_free char *real = path[0] == '/' ? resolve(search, path, &links) : NULL;
    if (!real || (is_foreign(search, real) && !walk_is_excluded(&search->trusted, real)) ||
        is_secret(search, real))
        return NULL;
    return TAKE(real);
}

bool search_is_new(struct search *search, const char *what, const char *path)
{
    auto_free char *key = str_format("%s %s", what, path);
    return strset_add(&search->seen, key);
}

void search_follow(struct search *search, enum lead_kind kind, const char *path)
{
    auto_free char *real = search_resolve(search, path);
    const char name[] = {(char)('0' + kind), '\0'};
    if (real && search_is_new(search, name, real))
        *MEM_APPEND(search->leads, search->lead_count) = (struct lead){kind, TAKE(real)};
}

bool search_holds_too_much(const struct search *search, const char *dir)
{
    strv_foreach (closed, &search->closed)
        if (path_below(closed, dir))
            return true;
    return false;
}

bool search_covers(const struct search *search, const char *real)
{
    return system_dirs_cover(real) || walk_is_excluded(&search->toolchain->readable, real);
}

/* A link's target is hidden unless it is opened for its own sake. */
void search_hide(struct search *search, const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && !S_ISLNK(status.st_mode))
        strv_add_once(&search->toolchain->hidden, path);
}

bool search_hide_secrets_in(struct search *search, const char *dir)
{
    auto_strv struct strv names = {0};
    struct error unlisted; /* the caller knows the directory */
    if (!dir_list(AT_FDCWD, dir, &names, &unlisted))
        return false;
    strv_foreach (name, &names) {
        auto_free char *secret = table_is_secret(name) ? path_join(dir, name) : NULL;
        if (secret)
            search_hide(search, secret);
    }
    return true;
}

bool search_open(struct search *search, const char *path)
{
    auto_free char *real = search_resolve(search, path);
    if (real && search_covers(search, real))
        return true;
    struct stat status;
    if (!real || stat(real, &status) < 0 || search_holds_too_much(search, real) ||
        !(S_ISDIR(status.st_mode) ? search_hide_secrets_in(search, real) : S_ISREG(status.st_mode)))
        return false;
    strv_take(&search->toolchain->readable, TAKE(real));
    return true;
}

/* The directory that a path of the table starts at. `path` is left with the rest. */
static const char *start_of(const struct search *search, const char *dir, const char **path)
{
    for (size_t i = 0; **path == '~' && i < COUNT_OF(moved_dirs); i++) {
        const char *rest = str_after(*path, moved_dirs[i].usual);
        const char *moved = rest ? strv_getenv(search->request->env, moved_dirs[i].variable) : NULL;
        if (moved && moved[0] == '/') {
            *path = rest;
            return moved;
        }
    }
    const char *start = **path == '~' ? search->home : **path == '/' ? "/" : dir;
    *path += **path == '~' ? strlen("~/") : **path == '/';
    return start;
}

char *search_expand(const struct search *search, const char *dir, const char *path)
{
    const char *start = start_of(search, dir, &path);
    char *whole = path_join(start, path);
    path_clean(whole);
    return whole;
}

/* The result is valid until the next call. Its items stay where they are. */
static const struct strv *listing_of(struct search *search, const char *dir)
{
    size_t count = search->listed.list.count;
    struct error absent; /* it is then empty */
    if (strset_add(&search->listed, dir))
        dir_list(AT_FDCWD, dir, MEM_APPEND(search->listings, count), &absent);
    return &search->listings[strset_find(&search->listed, dir)];
}

/* Not glob(3): the directory's own name is no pattern. */
static void match(struct search *search, const char *dir, const char *pattern, struct strv *paths)
{
    const char *special = strpbrk(pattern, "*?[");
    if (!special) {
        auto_free char *path = path_join(dir, pattern);
        if (path_exists(path))
            strv_take(paths, TAKE(path));
        return;
    }
    const char *start = special, *end = special + strcspn(special, "/");
    while (start > pattern && start[-1] != '/')
        start--;
    auto_free char *before = str_copy_n(pattern, (size_t)(start - pattern - (start > pattern))),
                   *component = str_copy_n(start, (size_t)(end - start)), *listed = path_join(dir, before);
    const struct strv names = *listing_of(search, listed);
    strv_foreach (name, &names) {
        auto_free char *inner = fnmatch(component, name, FNM_PERIOD) == 0 ? path_join(listed, name) : NULL;
        if (inner)
            match(search, inner, *end ? end + 1 : "", paths);
    }
}

void search_glob(struct search *search, const char *dir, const char *pattern, struct strv *paths)
{
    const char *start = start_of(search, dir, &pattern);
    if (start)
        match(search, start, pattern, paths);
}
