#include "policy/anchor.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "os/disk_path.h"
#include "os/file_names.h"
#include "os/system_paths.h"
#include "os/walk.h"
#include "policy/grant.h"
#include "policy/policy.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

static const struct {
    const char *prefix;
    enum scope scope;
} table[ANCHOR_COUNT] = {
    [ANCHOR_PROJECT] = {"$project/", SCOPE_PROJECT}, [ANCHOR_GIT] = {"$git/", SCOPE_PROJECT},
    [ANCHOR_MODULES] = {"$modules/", SCOPE_DEPS},    [ANCHOR_DEP] = {"$dep/", SCOPE_DEPS},
    [ANCHOR_HOME] = {"$home/", SCOPE_HOME},          [ANCHOR_WORKSPACE] = {"$workspace/", SCOPE_PROJECT},
};

const char *anchor_split(const char *path, enum anchor *anchor)
{
    for (*anchor = 0; *anchor < ANCHOR_COUNT; ++*anchor)
        if (str_starts(path, table[*anchor].prefix))
            return path + strlen(table[*anchor].prefix);
    return NULL;
}

const char *anchor_prefix(enum anchor anchor)
{
    return table[anchor].prefix;
}

unsigned anchor_scope(const char *path)
{
    enum anchor anchor;
    return anchor_split(path, &anchor) ? table[anchor].scope : SCOPE_DISK;
}

bool anchor_covers(const char *outer, const char *path)
{
    const size_t length = strlen(outer) - str_ends(outer, "/");
    return strncmp(outer, path, length) == 0 && (path[length] == '/' || !path[length]);
}

/*
 * The length of the package name that starts the text: two components for "@scope/name". 0 if there is none.
 */
static size_t name_length(const char *text)
{
    const size_t first = strcspn(text, "/");
    if (text[0] != '@')
        return first;
    const size_t second = text[first] ? strcspn(text + first + 1, "/") : 0;
    return second ? first + 1 + second : 0;
}

const char *anchor_why_malformed(const char *path)
{
    auto_free char *shown = text_escape(path, strlen(path), TEXT_LINE);
    auto_free char *closed = str_format("%s%s", path, str_ends(path, "/") ? "" : "/");
    if (strlen(path) >= PATH_MAX)
        return "it is too long";
    if (!str_equal(shown, path))
        return "it has a control character, or is not UTF-8";
    if (strstr(closed, "/../") || strstr(closed, "/./") || strstr(closed, "//"))
        return "it has a component that is empty, \".\" or \"..\"";
    return NULL;
}

static const char *why_ungrantable(const char *path, bool may_be_absolute)
{
    enum anchor anchor;
    const char *rest = anchor_split(path, &anchor);
    if (!rest && may_be_absolute && path[0] != '/')
        return "a path starts with $project/, $workspace/, $git/, $modules/, $dep/NAME/, $home/ or /";
    if (!rest && !may_be_absolute)
        return "a path starts with $project/, $workspace/, $git/, $modules/, $dep/NAME/ or $home/";
    const char *fault = anchor_why_malformed(path);
    if (fault)
        return fault;
    auto_free char *folded = file_names_key(path),
                   *closed = str_format("%s%s", folded, str_ends(folded, "/") ? "" : "/");
    if (strchr(path, '*'))
        return "there are no wildcards, so name the directory";
    if (rest && anchor == ANCHOR_DEP && *rest && !name_length(rest))
        return "the name of a dependency must follow $dep/";
    if (rest && anchor == ANCHOR_WORKSPACE && !*rest)
        return "a name must follow $workspace/";
    if (str_equal(closed, "$modules/") || str_equal(closed, "$project/node_modules/"))
        return "a script may read the packages of node_modules, and none may write all of it";
    if (anchor_covers("$project/" POLICY_FILE, folded) || anchor_covers("$workspace/" POLICY_FILE, folded) ||
        anchor_covers("$modules/.stockade", folded) ||
        anchor_covers("$project/node_modules/.stockade", folded))
        return "no grant reaches Stockade's own files";
    return NULL;
}

static bool is_faultless(const char *path, const char *fault, struct error *err)
{
    return !fault || error_input(err, "cannot grant \"%.300s\": %s", path, fault);
}

bool anchor_check(const char *path, struct error *err)
{
    return is_faultless(path, why_ungrantable(path, false), err);
}

bool anchor_check_in_policy(const char *path, struct error *err)
{
    return is_faultless(path, why_ungrantable(path, true), err);
}

bool anchor_check_writable(const char *path, struct error *err)
{
    const bool shared = str_starts(path, table[ANCHOR_WORKSPACE].prefix);
    return is_faultless(path, shared ? "a path in $workspace/ can only be read" : NULL, err);
}

static const char *base_of(const struct anchors *anchors, enum anchor anchor)
{
    const char *const bases[ANCHOR_COUNT] = {
        [ANCHOR_PROJECT] = anchors->outside ? NULL : anchors->project,
        [ANCHOR_GIT] = anchors->git,
        [ANCHOR_MODULES] = anchors->modules,
        [ANCHOR_HOME] = anchors->user_dirs ? anchors->user_dirs->home : NULL,
    };
    return bases[anchor];
}

char *anchor_expand(const struct anchors *anchors, const char *path)
{
    enum anchor anchor;
    const char *rest = anchor_split(path, &anchor);
    const char *base = rest ? base_of(anchors, anchor) : path[0] == '/' ? path : NULL;
    if (rest && anchor == ANCHOR_DEP && anchors->deps) {
        auto_free char *name = str_copy_n(rest, name_length(rest));
        base = strv_getenv(anchors->deps, name);
        if (!base && anchors->peers)
            base = strv_getenv(anchors->peers, name);
        rest += strlen(name);
    }
    if (!base)
        return NULL;
    char *absolute = rest ? file_names_join(base, rest) : file_names_join("/", base + 1);
    path_clean(absolute);
    return absolute;
}

/* Replaces `best` if the path lies below this base, and the base is the longest so far. */
static void prefer_nearer(const char *absolute, const char *base, const char *prefix, char **best,
                          size_t *longest)
{
    const char *rest = base ? path_below(absolute, base) : NULL;
    if (!rest || strlen(base) <= *longest)
        return;
    free(*best);
    *best = str_format("%s%s", prefix, rest);
    *longest = strlen(base);
}

char *anchor_from_absolute(const struct anchors *anchors, const char *absolute)
{
    char *best = NULL;
    size_t longest = 0;
    for (enum anchor anchor = 0; anchor < ANCHOR_COUNT; anchor++)
        prefer_nearer(absolute, base_of(anchors, anchor), table[anchor].prefix, &best, &longest);
    if (!anchors->deps)
        return best;
    strv_foreach (dep, anchors->deps) {
        const char *equals = strchr(dep, '=');
        if (!equals)
            continue;
        auto_free char *prefix = str_format("$dep/%.*s/", (int)(equals - dep), dep);
        prefer_nearer(absolute, equals + 1, prefix, &best, &longest);
    }
    return best;
}

static void list_reserved(const struct anchors *anchors, struct strv *paths)
{
    const struct user_dirs *user_dirs = anchors->user_dirs;
    const char *own[] = {user_dirs->state, user_dirs->cache, user_dirs->config};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (own[i])
            strv_add(paths, own[i]);
    strv_add_all(paths, &user_dirs->linked);
    strv_add_all(paths, &user_dirs->data);
    strv_take(paths, path_join(anchors->project, "node_modules/.stockade"));
    auto_free char *policy = path_join(anchors->project, POLICY_FILE);
    strv_add(paths, policy);
    path_list_spellings(policy, paths);
}

bool anchor_is_reserved(const struct anchors *anchors, const char *absolute)
{
    auto_strv struct strv paths = {0};
    list_reserved(anchors, &paths);
    const char *dir = anchors->user_dirs->temporary, *temporary = dir ? path_below(absolute, dir) : NULL;
    return walk_is_excluded(&paths, absolute) ||
           (temporary && str_starts(temporary, USER_DIRS_SCRATCH_PREFIX));
}

bool anchor_holds_reserved(const struct anchors *anchors, const char *absolute)
{
    auto_strv struct strv paths = {0};
    list_reserved(anchors, &paths);
    strv_foreach (path, &paths)
        if (path_below(path, absolute))
            return true;
    return false;
}

/* A project or a home may lie in one all the same, as in shared memory. */
static bool is_in_kernel_dir(const struct anchors *anchors, const char *absolute)
{
    const char *const own[] = {anchors->project, anchors->user_dirs->home};
    for (const char *const *dir = system_kernel_dirs; *dir; dir++) {
        bool found = path_below(absolute, *dir);
        for (size_t i = 0; i < COUNT_OF(own); i++)
            found = found && !(path_below(own[i], *dir) && path_below(absolute, own[i]));
        if (found)
            return true;
    }
    return false;
}

const char *anchor_why_unreachable(const struct anchors *anchors, const char *absolute)
{
    if (anchor_is_reserved(anchors, absolute))
        return "no grant reaches Stockade's own files";
    if (is_in_kernel_dir(anchors, absolute))
        return "no grant reaches the kernel's files: its processes, devices and settings";
    struct stat status;
    if (stat(absolute, &status) < 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
        return NULL;
    if (S_ISSOCK(status.st_mode))
        return anchors->of_profile ? NULL : "no grant reaches a socket";
    return "no grant reaches a device or a pipe";
}

static char *from_absolute_or_real(const struct anchors *anchors, const char *absolute)
{
    struct error unresolvable; /* it then stays as it is */
    char *path = anchor_from_absolute(anchors, absolute);
    auto_free char *real = path ? NULL : path_resolve(absolute, &unresolvable);
    return (real ? anchor_from_absolute(anchors, real) : path) ?: str_copy(absolute);
}

static char *from_typed(const struct anchors *anchors, const char *typed)
{
    enum anchor anchor;
    auto_free char *closed = str_format("%s/", typed);
    if (anchor_split(closed, &anchor))
        return strchr(typed, '/') ? str_copy(typed) : TAKE(closed);
    auto_free char *absolute = str_starts(closed, "~/")
                                   ? str_format("%s/%s", anchors->user_dirs->home, typed + 1)
                                   : path_join(anchors->project, typed);
    path_clean(absolute);
    /* ".git" means the repository's git directory, even where that is a file or lies further up. */
    const char *inside = path_below(absolute, anchors->project);
    auto_free char *first = inside ? str_copy_n(inside, strcspn(inside, "/")) : NULL;
    const char *in_git = first && file_names_equal(first, ".git") ? path_below(inside, first) : NULL;
    return in_git ? str_format("$git/%s", in_git) : from_absolute_or_real(anchors, absolute);
}

char *anchor_to_remove(const struct anchors *anchors, const char *typed, struct error *err)
{
    auto_free char *path = from_typed(anchors, typed);
    return anchor_check_in_policy(path, err) ? TAKE(path) : NULL;
}

char *anchor_from_user(const struct anchors *anchors, const char *typed, struct error *err)
{
    auto_free char *path = anchor_to_remove(anchors, typed, err);
    if (!path)
        return NULL;
    auto_free char *absolute = anchor_expand(anchors, path);
    auto_free char *real = absolute ? path_resolve(absolute, err) : NULL;
    if ((absolute && !is_faultless(typed, anchor_why_unreachable(anchors, absolute), err)) ||
        (real && !is_faultless(typed, anchor_why_unreachable(anchors, real), err)))
        return NULL;
    const bool directory = str_ends(typed, "/") || (real && path_is_directory(real));
    return str_format("%s%s", path, directory && !str_ends(path, "/") ? "/" : "");
}

unsigned anchor_whole_scope(const char *path)
{
    const bool whole = str_equal(path, table[ANCHOR_PROJECT].prefix) ||
                       str_equal(path, table[ANCHOR_DEP].prefix) ||
                       str_equal(path, table[ANCHOR_HOME].prefix) || str_equal(path, "/");
    return whole ? anchor_scope(path) : 0;
}

bool anchor_is_in_caches(const char *path)
{
    return anchor_covers("$home/.cache", path) || anchor_covers("$home/Library/Caches", path);
}
