#include "call/private_home.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/nofollow.h"
#include "os/walk.h"
#include "stage/delta.h"

#include <string.h>

enum {
    MOST_LISTED = 64
};

static const char *const scratch[] = {
#include "home_scratch.inc"
    STAGE_COPIES,
};

/* Directories in which each program has an entry of its own. */
static const char *const shared_dirs[] = {".cache",
                                          ".config",
                                          ".config/configstore",
                                          ".local",
                                          ".local/bin",
                                          ".local/lib",
                                          ".local/share",
                                          ".local/state",
                                          ".npm",
                                          "Library",
                                          "Library/Application Support",
                                          "Library/Caches",
                                          "Library/Logs",
                                          "Library/Preferences"};

static void spare(struct jail_plan *plan, const char *path)
{
    struct error unresolvable; /* the path then leads nowhere */
    if (walk_is_excluded(&plan->spared, path))
        return;
    auto_free char *real = path_resolve(path, &unresolvable);
    strv_add(&plan->spared, path);
    if (real)
        strv_add_once(&plan->spared, real);
}

/* So that a listing of the private directory has it. */
static bool show(const char *real, const char *link)
{
    auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(link);
    return symlinkat(real, parent.fd, path_name(link)) == 0;
}

/* A redirected entry needs its directory, and that may be on the way to a spared path. */
static bool redirect_entries(struct jail_plan *plan, const char *dir, const char *source, struct error *err)
{
    if (str_equal(dir, "/") || walk_is_excluded(&plan->spared, dir))
        return true;
    jail_plan_redirect(plan, dir, source, true);
    struct error blocked; /* an earlier step has put a file there, and finds that in its way */
    strv_foreach (spared, &plan->spared) {
        auto_free char *backing = path_below(spared, dir) ? path_join(source, path_below(spared, dir)) : NULL;
        if (backing && nofollow_make_parents(backing, &blocked) && path_exists(spared))
            show(spared, backing);
    }
    auto_free char *entry = path_join(source, "entry");
    return nofollow_make_parents(entry, err) || nofollow_missing(err->code);
}

bool private_home_redirect(struct jail_plan *plan, const struct call *call, const struct user_dirs *user_dirs,
                           const char *home, struct error *err)
{
    auto_free char *usual = path_join(user_dirs->home, ".cache"), *private_cache = path_join(home, ".cache");
    auto_free char *cache = path_resolve(strv_getenv(&call->env, "XDG_CACHE_HOME") ?: usual, err);
    if (!cache)
        return false;
    spare(plan, call->stage.project);
    for (size_t i = 0; i < call->stage.path_count; i++)
        spare(plan, call->stage.paths[i].path);
    for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++)
        if ((rule->access == JAIL_READ || rule->access == JAIL_WRITE) &&
            !path_below(user_dirs->home, rule->path))
            spare(plan, rule->path);
    return redirect_entries(plan, user_dirs->home, home, err) &&
           (path_below(cache, user_dirs->home) || redirect_entries(plan, cache, private_cache, err));
}

void private_home_move_npm_cache(struct strv *env, const struct call *call, const struct user_dirs *user_dirs,
                                 const char *temporary)
{
    auto_free char *usual = path_join(user_dirs->home, ".npm"), *moved = path_join(temporary, ".npm");
    bool kept = strv_getenv(env, "npm_config_cache");
    for (size_t i = 0; i < call->stage.path_count; i++)
        kept = kept || path_below(call->stage.paths[i].path, usual);
    if (!kept)
        strv_setenv(env, "npm_config_cache", moved);
}

static bool is_granted(const struct call *call, const struct user_dirs *user_dirs, const char *place)
{
    auto_free char *real = path_join(user_dirs->home, place);
    for (const struct stage_path *path = call->stage.paths; path < call->stage.paths + call->stage.path_count;
         path++)
        if (path->kind == STAGE_HOME_WRITE && (path_below(path->path, real) || path_below(real, path->path)))
            return true;
    return false;
}

void private_home_set_variables(struct strv *env, const struct call *call, const struct user_dirs *user_dirs,
                                const char *home)
{
    strv_foreach (entry, &call->home.variables) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        const char *place = entry + strlen(name) + 1;
        if (!strv_getenv(env, name) && !is_granted(call, user_dirs, place))
            strv_addf(env, "%s=%s/%s", name, home, place);
    }
}

/* What a grant has put there first stays, and so does a link on the way. */
static bool place(const char *home, const char *entry, bool is_link, struct error *err)
{
    const size_t length = strcspn(entry, "=");
    auto_free char *path = str_format("%s/%.*s", home, (int)length, entry);
    const char *value = entry + length + 1;
    struct stat status;
    if (nofollow_stat(path, &status) || errno == ELOOP)
        return true;
    if (!nofollow_make_parents(path, err))
        return false;
    return is_link ? symlink(value, path) == 0 || error_errno(err, "make %s", path)
                   : file_replace(path, value, strlen(value), 0600, FILE_UNSYNCED, err);
}

bool private_home_furnish(const char *home, const struct call *call, struct error *err)
{
    strv_foreach (entry, &call->home.links)
        if (!place(home, entry, true, err))
            return false;
    strv_foreach (entry, &call->home.files)
        if (!place(home, entry, false, err))
            return false;
    return true;
}

static bool is_scratch(const struct call *call, const char *path)
{
    if (strv_getenv(&call->home.links, path) || strv_getenv(&call->home.files, path))
        return true;
    return str_matches_any(path, scratch, COUNT_OF(scratch));
}

bool private_home_is_scratch(const struct call *call, const char *path)
{
    auto_free char *dir = str_copy(path);
    while (!is_scratch(call, dir) && strchr(dir, '/'))
        *strrchr(dir, '/') = '\0';
    return is_scratch(call, dir);
}

struct search {
    struct walk walk;
    const struct call *call;
    const char *real_home;
    struct strv *paths;
};

/* Returns whether there is output at the walk's entry. What is past a limit, or unreadable, counts as some.
 */
static bool search_entry(struct search *search, int parent, const char *name, bool listed)
{
    auto_free char *path = str_copy(buffer_text(&search->walk.path)),
                   *real = path_join(search->real_home, path);
    struct stat status;
    if (is_scratch(search->call, path) || fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return false;
    auto_free char *target = S_ISLNK(status.st_mode) ? nofollow_read_link(parent, name) : NULL;
    /* A link to the real entry is a readable path's mirror. */
    bool found = S_ISREG(status.st_mode) || (target && !str_equal(target, real));
    const bool shared = !*path || (listed && str_among(path, shared_dirs, COUNT_OF(shared_dirs)));
    auto_fd int dir = S_ISDIR(status.st_mode) ? dir_open(parent, name) : -1;
    auto_strv struct strv names = {0};
    struct error cause;
    found |= S_ISDIR(status.st_mode) && (dir < 0 || !dir_list(dir, ".", &names, &cause));
    for (size_t i = 0; i < names.count && !found && search->paths->count < MOST_LISTED; i++) {
        found = !walk_enter(&search->walk, names.items[i], &cause) ||
                (search_entry(search, dir, names.items[i], shared) && !shared);
        walk_leave(&search->walk);
    }
    if (found && listed)
        strv_addf(search->paths, "%s%s", real, S_ISDIR(status.st_mode) ? "/" : "");
    return found;
}

void private_home_list_output(const char *home, const struct call *call, const struct user_dirs *user_dirs,
                              struct strv *paths)
{
    struct search search = {{.root = home, .limits = &stage_rollback_limits}, call, user_dirs->home, paths};
    search_entry(&search, AT_FDCWD, home, true);
    walk_free(&search.walk);
}
