#include "scripts/workspace_reads.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/file.h"
#include "os/file_names.h"
#include "policy/sensitive.h"
#include "scripts/credentials/masked.h"
#include "toolchain/table.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_DOTENV_BYTES = 1 << 20,
    MOST_DEPTH = 16,
};

struct reads {
    const struct script_context *context;
    const struct permit *permit;
    struct jail_plan *plan;
};

static bool is_dotenv(const char *path)
{
    return str_equal(path_name(path), ".env") || str_starts(path_name(path), ".env.");
}

/* Beside secrets, a directory of schemas often holds the developer's own database, and the key to another. */
static bool is_private(const char *name)
{
    static const char *const patterns[] = {".git", "node_modules", "*.env",    "*.pem",
                                           "*.db", "*.db-*",       "*.sqlite*"};
    auto_free char *anchored = str_format("%s%s", anchor_prefix(ANCHOR_PROJECT), name),
                   *key = file_names_key(name);
    return str_matches_any(key, patterns, COUNT_OF(patterns)) || sensitive_find(anchored, SENSITIVE_SECRET) ||
           table_is_secret(name);
}

static const char *location_of(const struct reads *reads, const char *path)
{
    return path_below(path, reads->context->project->root);
}

/* Whether another path of the permit gives it as it is. */
static bool is_granted(const struct reads *reads, const char *path)
{
    return location_of(reads, path) && permit_names_in_project(reads->permit, location_of(reads, path));
}

/* The copy also stands for what a link leads to. A pipe, as a password manager serves it, is not opened. */
static void mask_dotenv(const struct reads *reads, const char *path)
{
    auto_free char *real = realpath(path, NULL);
    struct stat status;
    if (!real || stat(real, &status) < 0 || S_ISDIR(status.st_mode) || is_granted(reads, real))
        return;
    if (location_of(reads, real))
        jail_plan_add(reads->plan, JAIL_HIDE, real);
    struct error unread; /* it then reads as empty */
    auto_buffer struct buffer text = {0};
    if (S_ISREG(status.st_mode))
        file_read(AT_FDCWD, real, MOST_DOTENV_BYTES, &text, &unread);
    auto_free char *masked = masked_dotenv(buffer_text(&text), &reads->permit->env);
    jail_plan_substitute(reads->plan, real, masked);
}

/* Hides what is private below the path, and returns whether the path itself may be shown. */
static bool screen(const struct reads *reads, const char *path, unsigned depth)
{
    auto_strv struct strv names = {0};
    struct stat status;
    struct error unlisted; /* it is then hidden */
    if (is_dotenv(path))
        mask_dotenv(reads, path);
    if (lstat(path, &status) < 0)
        return false;
    /* A link gives nothing by itself, and a rule for it would hold for its target. */
    if (S_ISLNK(status.st_mode))
        return true;
    if (is_private(path_name(path)) || depth > MOST_DEPTH ||
        (S_ISDIR(status.st_mode) && !dir_list(AT_FDCWD, path, &names, &unlisted)))
        return false;
    strv_foreach (name, &names) {
        auto_free char *inner = path_join(path, name);
        if (!is_granted(reads, inner) && !screen(reads, inner, depth + 1))
            jail_plan_add(reads->plan, JAIL_HIDE, inner);
    }
    return true;
}

/* A package that the project did not choose could lie under that name, and would run with the grant. */
static bool is_chosen_package(const struct reads *reads, const char *real)
{
    const struct tree_package *package = tree_find(reads->context->tree, location_of(reads, real));
    return package && package->role == TREE_INSTALLED && package->direct;
}

/* A link may lead to another place in the project, but to none that is private. */
static bool is_open(const struct reads *reads, const char *real)
{
    auto_strv struct strv parts = {0};
    strv_split(&parts, location_of(reads, real), '/');
    strv_foreach (part, &parts)
        if (is_private(part))
            return false;
    return parts.count > 0;
}

static void grant(const struct reads *reads, const char *dir, const char *rest)
{
    auto_free char *path = path_join(dir, rest);
    path_clean(path);
    if (is_dotenv(path)) {
        mask_dotenv(reads, path);
        return;
    }
    auto_free char *real = realpath(path, NULL);
    if (!real || !location_of(reads, real) || is_granted(reads, real))
        return;
    if (str_starts(rest, "node_modules/") ? is_chosen_package(reads, real)
                                          : is_open(reads, real) && screen(reads, real, 0))
        jail_plan_add(reads->plan, JAIL_READ, real);
}

void workspace_reads_grant(const struct script_context *context, const struct permit *permit,
                           struct call *call)
{
    const struct reads reads = {context, permit, &call->plan};
    bool masks = false;
    strv_foreach (granted, &permit->read_paths) {
        const char *rest = str_after(granted, anchor_prefix(ANCHOR_WORKSPACE));
        if (!rest)
            continue;
        masks |= is_dotenv(rest);
        grant(&reads, context->project->root, rest);
        strv_foreach (workspace, &context->workspaces)
            grant(&reads, workspace, rest);
    }
    for (char **entry = environ; masks && *entry; entry++) {
        auto_free char *name = str_copy_n(*entry, strcspn(*entry, "="));
        auto_free char *value = masked_address(name, getenv(name) ?: "");
        if (value && !strv_getenv(&call->env, name))
            strv_setenv(&call->env, name, value);
    }
}
