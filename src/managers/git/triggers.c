#include "managers/git/triggers.h"

#include "tree/manifest.h"

static bool has_any(const json_t *manifest, const char *events)
{
    auto_strv struct strv names = {0};
    strv_split(&names, events, ' ');
    strv_foreach (name, &names)
        if (manifest_script(manifest, name))
            return true;
    return false;
}

/* For `build` or `prepack` alone, npm installs in the repository, and that runs nothing of the package's. */
bool git_triggers_npm(const json_t *manifest, bool has_main)
{
    (void)has_main;
    return json_object_get(manifest, "workspaces") ||
           (has_any(manifest, "preinstall install postinstall build prepack prepare") &&
            has_any(manifest, GIT_NPM_INSTALL_EVENTS));
}

bool git_triggers_pnpm(const json_t *manifest, bool has_main)
{
    return has_any(manifest, has_main ? "prepare" : "prepare prepublish prepack publish");
}

bool git_triggers_yarn1(const json_t *manifest, bool has_main)
{
    (void)has_main;
    return has_any(manifest, "prepare");
}

bool git_triggers_bun(const json_t *manifest, bool has_main)
{
    (void)has_main;
    return has_any(manifest, GIT_BUN_EVENTS);
}
