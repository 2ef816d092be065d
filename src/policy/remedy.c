#include "policy/remedy.h"

#include "base/buffer.h"
#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "policy/cache_variables.h"
#include "policy/grant.h"
#include "policy/host.h"
#include "policy/outside.h"
#include "policy/prefix.h"
#include "policy/unwritable.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *remedy_typed_path(const char *path)
{
    enum anchor anchor;
    const char *rest = anchor_split(path, &anchor);
    if (!rest || anchor == ANCHOR_MODULES || anchor == ANCHOR_DEP || anchor == ANCHOR_WORKSPACE)
        return str_copy(path);
    if (str_equal(path, "$git/hooks/") || str_equal(path, "$git/info/"))
        return str_format(".git/%.*s", (int)strlen(rest) - 1, rest);
    if (anchor == ANCHOR_PROJECT)
        return str_format("%s%s", !*rest ? "." : strchr("-~$", *rest) ? "./" : "", rest);
    return str_format("%s/%s", anchor == ANCHOR_GIT ? ".git" : "~", rest);
}

/* Skips "STORE/ENTRY/node_modules/" if a path in a node_modules leads into pnpm's or Bun's store. */
static char *past_store(char *name)
{
    if (!str_starts(name, ".pnpm/") && !str_starts(name, ".bun/"))
        return name;
    char *modules = strstr(name, "/node_modules/");
    return modules ? modules + strlen("/node_modules/") : strchr(name, '/') + 1;
}

/*
 * A script that was denied one file in such a place has more to do there, so the remedy names the
 * directory that follows the prefix. The first row that fits decides.
 */
static void widen_to_directory(char *path)
{
    static const char *const prefixes[] = {
        "$git/",
        "$project/node_modules/.cache/",
        "$project/node_modules/",
        "$modules/.cache/",
        "$modules/",
        "$dep/",
        "$home/.cache/",
        "$home/.config/",
        "$home/.local/share/",
        "$home/.local/state/",
        "$home/.npm/",
        "$home/Library/Application Support/",
        "$home/Library/Caches/",
        "$home/Library/Preferences/",
    };
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (!str_starts(path, prefixes[i]))
            continue;
        char *name = past_store(path + strlen(prefixes[i])), *end = strchr(name, '/');
        if (end && *name == '@')
            end = strchr(end + 1, '/');
        if (end && !str_starts(name, ".bin/"))
            end[1] = '\0';
        return;
    }
}

/* The form that `allow` reads back as this path. */
static char *typed_path_for(const struct anchors *anchors, const char *path)
{
    auto_free char *absolute = anchor_expand(anchors, path);
    const char *inside = absolute && !anchors->outside ? path_below(absolute, anchors->project) : NULL;
    if (anchor_scope(path) == SCOPE_DEPS && inside && str_starts(inside, "node_modules/"))
        return str_format("%s%s", inside, str_ends(path, "/") ? "/" : "");
    return remedy_typed_path(path);
}

/* Hooks are often kept elsewhere, behind a link. A grant of the link holds on every machine. */
static char *through_hooks_link(const struct anchors *anchors, const char *absolute)
{
    auto_free char *named = anchor_expand(anchors, "$git/hooks");
    auto_free char *real = named ? realpath(named, NULL) : NULL;
    const char *rest = real && !path_below(real, anchors->project) ? path_below(absolute, real) : NULL;
    return rest ? str_format("$git/hooks/%s", rest) : NULL;
}

/* The grant's form of a denied path. An absolute one stands for a place outside the anchors. */
static char *granted_form(const struct anchors *anchors, const char *absolute, bool write, bool directory)
{
    auto_free char *near = through_hooks_link(anchors, absolute) ?: anchor_from_absolute(anchors, absolute);
    if (!near && write)
        near = cache_variables_find_grant(anchors->moved, absolute);
    const char *path = near ?: absolute;
    return str_format("%s%s", path, directory && !str_ends(path, "/") ? "/" : "");
}

/* Adds the paths to grant for one that was denied. */
static void widen(const struct anchors *anchors, const char *absolute, char *path, bool write,
                  struct strv *paths)
{
    auto_strv struct strv dirs = {0};
    if (path[0] == '/' || (!write && anchor_scope(path) == SCOPE_HOME))
        prefix_widen(anchors, absolute, write, &dirs);
    else if (write || anchor_scope(path) == SCOPE_DEPS || anchor_covers("$project/node_modules", path))
        widen_to_directory(path);
    strv_foreach (dir, &dirs) {
        auto_free char *clean = str_copy_n(dir, strlen(dir) - 1);
        strv_take(paths, granted_form(anchors, clean, false, true));
    }
    if (!dirs.count)
        strv_add(paths, path);
}

/* Adds the values for the flag; or returns why there are none. */
static const char *path_remedy(const struct anchors *anchors, const char *target, bool write,
                               struct strv *values)
{
    struct error err; /* the remedy says it in its own words */
    auto_free char *absolute = str_copy(target);
    path_clean(absolute);
    const char *unreachable =
        absolute[0] == '/' ? anchor_why_unreachable(anchors, absolute) : "no grant can name that path";
    if (unreachable)
        return unreachable;
    auto_free char *path = granted_form(anchors, absolute, write, str_ends(target, "/"));
    if (anchors->outside && path_below(absolute, anchors->project) && anchor_scope(path) != SCOPE_DEPS)
        return "that directory is the package manager's, and no project";
    if (path[0] == '/' && write && !outside_user_may_write(absolute))
        return "you may not write there yourself";
    if (path[0] == '/' && !write && faccessat(AT_FDCWD, absolute, R_OK, AT_EACCESS) < 0 && errno == EACCES)
        return "you may not read that yourself";
    auto_strv struct strv paths = {0};
    struct stat status;
    if (stat(absolute, &status) == 0 && S_ISSOCK(status.st_mode))
        strv_add(&paths, path);
    else
        widen(anchors, absolute, path, write, &paths);
    strv_foreach (each, &paths) {
        if (write && unwritable_at(anchors, each))
            return UNWRITABLE_REASON;
        if (!anchor_check_in_policy(each, &err))
            return "no grant can name that path";
        strv_take(values, typed_path_for(anchors, each));
    }
    return NULL;
}

static const char *host_remedy(const char *target, struct strv *values)
{
    struct error err; /* the remedy says it in its own words */
    char *host = host_canonical(target, &err);
    if (!host)
        return "a grant names only hosts that are reached over TCP";
    if (str_ends(host, ":443") || str_ends(host, ":80"))
        *strrchr(host, ':') = '\0';
    strv_take(values, host);
    return NULL;
}

void remedy_add_flag(struct strv *words, const char *flag, const char *value)
{
    for (size_t i = 0; i + 1 < words->count; i++)
        if (str_equal(words->items[i], flag) && str_equal(words->items[i + 1], value))
            return;
    strv_add(words, flag);
    strv_add(words, value);
}

bool remedy_flag(const struct anchors *anchors, const char *access, const char *target, struct strv *words,
                 const char **why_not)
{
    const bool write = str_equal(access, "write"), file = write || str_equal(access, "read");
    auto_strv struct strv values = {0};
    const char *why = file ? path_remedy(anchors, target, write, &values) : host_remedy(target, &values);
    if (why) {
        *why_not = why;
        return false;
    }
    strv_sort_unique(&values);
    strv_foreach (value, &values)
        remedy_add_flag(words, write ? "--write" : file ? "--read" : "--host", value);
    return true;
}

static char *command_line(const char *command, const struct identity *identity, const struct strv *words)
{
    const char *name = identity_trusted_name(identity); /* it may be made to look like a flag */
    auto_free char *package = text_shell_word(name);
    struct buffer line = {0};
    buffer_addf(&line, "stockade %s", command);
    if (name[0] != '-')
        buffer_addf(&line, " %s", package);
    if (identity->release[0])
        buffer_addf(&line, " --release %s", identity->release);
    strv_foreach (word, words) {
        auto_free char *quoted = text_shell_word(word);
        buffer_addf(&line, " %s", quoted);
    }
    if (name[0] == '-')
        buffer_addf(&line, " -- %s", package);
    return buffer_take(&line);
}

char *remedy_command(const struct identity *identity, const struct strv *words)
{
    return command_line("allow", identity, words);
}

char *remedy_bare_command(const char *command, const struct identity *identity)
{
    return command_line(command, identity, &(struct strv){0});
}
