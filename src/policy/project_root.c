#include "policy/project_root.h"

#include "base/path.h"
#include "base/str.h"
#include "os/system_dirs.h"
#include "policy/outside.h"

bool project_root_is_common(const char *dir, const struct user_dirs *user_dirs)
{
    const struct user_dirs shared = {.home = user_dirs->home, .temporary = user_dirs->temporary};
    return outside_is_common(&(struct anchors){.user_dirs = &shared}, dir);
}

static bool is_of_system(const char *dir)
{
    static const char *const settings[] = {
        "/etc", "/boot", "/var/spool", "/private/etc", "/Library/LaunchAgents", "/Library/LaunchDaemons",
        NULL};
    const char *const *const lists[] = {system_dirs, settings};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const char *const *each = lists[i]; *each; each++)
            if (path_below(dir, *each) || path_below(*each, dir))
                return true;
    return false;
}

const char *project_root_why_unfit(const char *dir, const struct user_dirs *user_dirs)
{
    /* With the directory as the project, it would always be reachable. */
    const struct anchors anchors = {.project = user_dirs->home, .user_dirs = user_dirs};
    const char *in_home = path_below(dir, user_dirs->home);
    auto_free char *anchored = in_home ? path_join("$home", in_home) : NULL;
    if (path_below(user_dirs->home, dir))
        return in_home ? "it is your home" : "it holds your home";
    if (project_root_is_common(dir, user_dirs))
        return "it holds every program's temporary files";
    if (anchor_is_reserved(&anchors, dir) || anchor_holds_reserved(&anchors, dir))
        return "it holds Stockade's own files";
    if (anchor_why_unreachable(&anchors, dir) || (!in_home && is_of_system(dir)))
        return "it belongs to the system";
    if ((anchored && sensitive_find(anchored, SENSITIVE_SECRET)) ||
        outside_is_sensitive(&anchors, dir, SENSITIVE_SECRET))
        return "it may hold secrets";
    if (anchored ? sensitive_find(anchored, SENSITIVE_CODE) != NULL
                 : outside_is_sensitive(&anchors, dir, SENSITIVE_CODE))
        return "what is written there runs later, unconfined";
    return NULL;
}
