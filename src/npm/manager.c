#include "npm/manager.h"

#include "base/path.h"
#include "base/str.h"
#include "npm/read_npm.h"

#include <string.h>

static const struct manager managers[] = {
    {
        .command = "npm",
        .name = "npm",
        .lockfiles = {"npm-shrinkwrap.json", "package-lock.json"},
        .install = {"install"},
        .frozen = {"ci"},
        .add = {"install"},
        .scripts_off = {"--ignore-scripts", "--script-shell=/bin/true"},
        .restrain = npm_restrain,
        .check = npm_check,
        .read = npm_read,
    },
};

char *manager_lockfile(const struct manager *manager, const char *root)
{
    for (const char *const *name = manager->lockfiles; *name; name++) {
        auto_free char *path = path_join(root, *name);
        if (path_exists(path))
            return TAKE(path);
    }
    return NULL;
}

const struct manager *manager_choose(const char *root, const json_t *manifest, const char *name,
                                     struct error *err)
{
    (void)root, (void)manifest;
    if (!name || str_equal(name, managers[0].command))
        return &managers[0];
    error_input(err, "--pm takes npm, not \"%s\"", name);
    return NULL;
}
