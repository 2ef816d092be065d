#include "scripts/remedy/harm.h"

#include "base/path.h"
#include "base/str.h"
#include "os/file_names.h"
#include "os/system_paths.h"
#include "policy/outside.h"
#include "policy/sensitive.h"
#include "scripts/remedy/risk.h"
#include "toolchain/table.h"

#include <string.h>

static const char *const reasons[RISKS] = {
    [RISK_CODE] = "it leads to code that runs unconfined",
    [RISK_CREDENTIAL] = "it may hold or hand out a secret",
};

const char *harm_of_host(const char *target)
{
    if (str_starts(target, "unix://"))
        return "whoever listens on a socket acts outside the jail";
    const char *scheme = strstr(target, "://"), *host = scheme ? scheme + strlen("://") : target;
    return reasons[risk_of_host(host)];
}

/* Not a directory that merely holds a sensitive path. */
static bool lies_in(const char *anchored, enum sensitivity kind)
{
    const struct sensitive_path *const tables[] = {sensitive_paths, sensitive_parts};
    auto_free char *path = file_names_key(anchored);
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        sensitive_foreach (row, tables[i]) {
            auto_free char *named = file_names_key(row->path);
            if (row->kind == kind && (str_ends(named, "*") ? strncmp(path, named, strlen(named) - 1) == 0
                                                           : anchor_covers(named, path)))
                return true;
        }
    return false;
}

/* By its name alone, so that it holds for a path that is not there. A workspace has the root's rows. */
static bool is_sensitive(const struct script_context *context, const struct anchors *anchors,
                         const char *absolute, enum sensitivity kind)
{
    auto_free char *anchored = anchor_from_absolute(anchors, absolute);
    auto_strv struct strv roots = {0};
    strv_add(&roots, anchors->project);
    strv_add_all(&roots, &context->workspaces);
    bool found = anchored ? lies_in(anchored, kind) : outside_is_sensitive(anchors, absolute, kind);
    /* A home's dotfiles are as secret in another user's, or in a copy. */
    for (const char *at = path_below(absolute, anchors->project) ? absolute + strlen(anchors->project)
                                                                 : absolute;
         kind == SENSITIVE_SECRET && (at = strstr(at, "/.")); at++) {
        auto_free char *path = str_format("%s%s", anchor_prefix(ANCHOR_HOME), at + 1);
        found = found || lies_in(path, kind);
    }
    strv_foreach (root, &roots) {
        const char *rest = path_below(absolute, root);
        auto_free char *path = rest ? str_format("%s%s", anchor_prefix(ANCHOR_PROJECT), rest) : NULL;
        found = found || (path && lies_in(path, kind));
    }
    return found;
}

/* What shows a process's variables, arguments, memory or files. */
static bool opens_a_process(const char *absolute)
{
    static const char *const names[] = {"environ", "cmdline", "mem", "kcore", "keys", "fd", "root", "cwd"};
    auto_strv struct strv parts = {0};
    strv_split(&parts, absolute, '/');
    strv_foreach (part, &parts)
        if (str_among(part, names, COUNT_OF(names)))
            return true;
    return false;
}

static bool is_stockades(const struct anchors *anchors, const char *absolute)
{
    return anchor_is_reserved(anchors, absolute) || path_below(absolute, USER_DIRS_MACHINE);
}

const char *harm_of_path(const struct script_context *context, const struct anchors *anchors,
                         const struct jail_event *denial, bool of_packages)
{
    auto_free char *absolute = str_copy(denial->target);
    path_clean(absolute);
    const bool write = denial->action == JAIL_ACTION_WRITE;
    if (is_stockades(anchors, absolute))
        return "it is one of Stockade's own files";
    if (is_sensitive(context, anchors, absolute, SENSITIVE_SECRET) || table_is_secret(path_name(absolute)))
        return reasons[RISK_CREDENTIAL];
    if (write && is_sensitive(context, anchors, absolute, SENSITIVE_CODE))
        return reasons[RISK_CODE];
    /* The kernel's files and devices are not read to find out. */
    if (anchor_why_unreachable(anchors, absolute))
        return write ? reasons[RISK_CODE] : opens_a_process(absolute) ? reasons[RISK_CREDENTIAL] : NULL;
    /* A search upward, or for packages, lists these whatever they hold. */
    if (!write && str_ends(denial->target, "/") && (of_packages || path_below(anchors->project, absolute)))
        return NULL;
    auto_free char *anchored = anchor_from_absolute(anchors, absolute);
    return reasons[risk_of_path(context, anchors, anchored ?: absolute, write)];
}
