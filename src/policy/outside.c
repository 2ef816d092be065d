#include "policy/outside.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/system_paths.h"
#include "os/walk.h"

#include <string.h>
#include <unistd.h>

enum {
    MOST_SHOWN = 5
};

bool outside_is_named(const char *granted)
{
    return granted[0] == '/' && granted[1];
}

const char *outside_why_void(const struct anchors *anchors, const char *real)
{
    auto_free char *anchored = anchor_from_absolute(anchors, real);
    return anchor_why_unreachable(anchors, real)
               ?: anchored ? "it leads into the project or the home, where a grant starts from those"
                           : NULL;
}

bool outside_user_may_write(const char *real)
{
    if (faccessat(AT_FDCWD, real, W_OK, AT_EACCESS) == 0)
        return true;
    if (path_is_directory(real) || (errno != ENOENT && !path_exists(real)))
        return false;
    auto_free char *parent = path_parent(real);
    return outside_user_may_write(parent);
}

bool outside_is_common(const struct anchors *anchors, const char *real)
{
    const struct user_dirs *dirs = anchors->user_dirs;
    const char *const held[] = {anchors->project, anchors->git, dirs->home,     dirs->state,
                                dirs->cache,      dirs->config, dirs->temporary};
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(held); i++)
        found = found || (held[i] && path_below(held[i], real));
    for (const char *const *dir = system_temporary_dirs; *dir; dir++)
        found = found || path_below(*dir, real);
    return found;
}

/* Adds where a row leads from a directory, if it is there: a row that ends in '*' may be several. */
static void add_present(const char *dir, const char *row, struct strv *places)
{
    struct error unreachable; /* for a script too */
    auto_free char *path = path_join(dir, row), *parent = path_parent(path);
    auto_strv struct strv names = {0};
    if (str_ends(row, "*"))
        dir_list(AT_FDCWD, parent, &names, &unreachable);
    else
        strv_add(&names, path_name(path));
    strv_foreach (name, &names) {
        auto_free char *entry = path_join(parent, name);
        const bool fits = strncmp(entry, path, strlen(path) - 1) == 0;
        char *real = fits && path_exists(entry) ? path_resolve(entry, &unreachable) : NULL;
        if (real)
            strv_take(places, real);
    }
}

/* The rows that start with `prefix`, as if that stood for `dir`. */
static void add_rows(const char *dir, const char *prefix, enum sensitivity kind, struct strv *places)
{
    sensitive_foreach (row, sensitive_paths)
        if (row->kind == kind && str_starts(row->path, prefix))
            add_present(dir, row->path + strlen(prefix), places);
}

/* The places that do not depend on what is granted. A dotfile may be a link, or a variable have moved it. */
static void list_known(const struct anchors *anchors, enum sensitivity kind, struct strv *places)
{
    add_rows(anchors->user_dirs->home, anchor_prefix(ANCHOR_HOME), kind, places);
    add_rows(anchors->project, anchor_prefix(ANCHOR_PROJECT), kind, places);
    for (const char *const *secret = system_secrets; kind == SENSITIVE_SECRET && *secret; secret++)
        add_present("/", *secret, places);
    for (const struct sensitive_variable *moved = sensitive_variables; moved->name; moved++) {
        auto_strv struct strv values = {0};
        strv_split(&values, getenv(moved->name) ?: "", ':');
        strv_foreach (value, &values) {
            if (value[0] == '/' && moved->usual)
                add_rows(value, moved->usual, kind, places);
            else if (value[0] == '/' && moved->kind == kind)
                add_present("/", value, places);
        }
    }
}

/* Any directory may be somebody's home, project or prefix, and keep its secrets under the same names. */
static void list_by_name(const char *dir, struct strv *places)
{
    add_present(dir, "etc/npmrc", places);
    struct error unlisted; /* for a script too */
    auto_strv struct strv names = {0};
    dir_list(AT_FDCWD, dir, &names, &unlisted);
    if (strv_has(&names, ".git"))
        add_present(dir, ".git/config*", places);
    sensitive_foreach (row, sensitive_paths) {
        enum anchor anchor;
        const char *rest = anchor_split(row->path, &anchor);
        if (!rest || row->kind != SENSITIVE_SECRET || anchor == ANCHOR_GIT)
            continue;
        bool started = false;
        strv_foreach (name, &names)
            started = started || strncmp(name, rest, strcspn(rest, "/*")) == 0;
        if (started)
            add_present(dir, rest, places);
    }
}

static void list_secrets_near(const struct anchors *anchors, const char *real, struct strv *places)
{
    const char *const private[] = {anchors->project, anchors->git, anchors->user_dirs->home};
    for (size_t i = 0; i < COUNT_OF(private); i++)
        if (private[i])
            strv_add(places, private[i]);
    auto_free char *repository = anchors->git ? path_parent(anchors->git) : NULL;
    if (repository)
        list_by_name(repository, places);
    list_by_name(real, places);
    struct error unlisted; /* for a script too */
    auto_strv struct strv names = {0};
    dir_list(AT_FDCWD, real, &names, &unlisted);
    strv_foreach (name, &names) {
        auto_free char *child = path_join(real, name);
        if (path_is_directory(child))
            list_by_name(child, places);
    }
}

void outside_list_withheld(const struct anchors *anchors, const char *real, enum sensitivity kind,
                           struct strv *paths)
{
    if (!path_is_directory(real))
        return;
    auto_strv struct strv places = {0};
    list_known(anchors, kind, &places);
    if (kind == SENSITIVE_SECRET)
        list_secrets_near(anchors, real, &places);
    strv_sort_unique(&places);
    strv_foreach (place, &places) {
        const bool in_project = path_below(place, anchors->project),
                   in_home = path_below(place, anchors->user_dirs->home);
        /* What lies in those two goes by their own grants. */
        const bool covered =
            kind == SENSITIVE_SECRET ? walk_is_excluded(paths, place) : in_project || in_home;
        if (path_below(place, real) && !str_equal(place, real) && !covered)
            strv_add(paths, place);
    }
}

bool outside_is_sensitive(const struct anchors *anchors, const char *real, enum sensitivity kind)
{
    auto_strv struct strv places = {0};
    list_known(anchors, kind, &places);
    auto_free char *dir = str_copy(real);
    for (char *slash; kind == SENSITIVE_SECRET && (slash = strrchr(dir, '/')) && slash > dir;) {
        *slash = '\0';
        list_by_name(dir, &places);
    }
    return walk_is_excluded(&places, real);
}

static void describe_withheld(const struct anchors *anchors, const char *granted, const char *real,
                              enum sensitivity kind, const char *label, struct strv *notices)
{
    auto_strv struct strv withheld = {0}, shown = {0};
    outside_list_withheld(anchors, real, kind, &withheld);
    for (size_t i = 0; i < withheld.count && i < MOST_SHOWN; i++)
        strv_add(&shown, str_equal(withheld.items[i], anchors->user_dirs->home) ? "the home"
                         : str_equal(withheld.items[i], anchors->project)       ? "the project"
                                                                                : withheld.items[i]);
    if (withheld.count > MOST_SHOWN)
        strv_addf(&shown, "%zu more", withheld.count - MOST_SHOWN);
    auto_free char *list = strv_join(&shown, ", ");
    if (withheld.count)
        strv_addf(notices, "%s holds what %s still may not %s: %s.", granted, label,
                  kind == SENSITIVE_SECRET ? "read" : "write", list);
}

void outside_describe(const struct anchors *anchors, const char *granted, bool write, const char *label,
                      struct strv *notices)
{
    struct error unresolvable;
    auto_free char *real = path_resolve(granted, &unresolvable);
    const char *why_void = real ? outside_why_void(anchors, real) : unresolvable.text;
    if (why_void) {
        strv_addf(notices, "%s gives %s nothing: %s.", granted, label, why_void);
        return;
    }
    if (outside_is_sensitive(anchors, real, SENSITIVE_SECRET))
        strv_addf(notices, "%s holds secrets, and %s may read them.", granted, label);
    describe_withheld(anchors, granted, real, SENSITIVE_SECRET, label, notices);
    if (!write)
        return;
    describe_withheld(anchors, granted, real, SENSITIVE_CODE, label, notices);
    if (!outside_user_may_write(real))
        strv_addf(notices, "You may not write %s yourself, so %s may only read it.", granted, label);
    else if (outside_is_common(anchors, real))
        strv_addf(notices, "%s is too wide to stage: what %s writes there is never rolled back.", granted,
                  label);
    else if (outside_is_sensitive(anchors, real, SENSITIVE_CODE))
        strv_addf(notices, "What %s writes to %s can run later, unconfined.", label, granted);
}
