#include "managers/choose.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/bun/bun.h"
#include "managers/npm/npm.h"
#include "managers/pnpm/pnpm.h"
#include "managers/yarn/yarn.h"
#include "tree/spec.h"

/* One for each command. Yarn 1 stands for both Yarns, until yarn_choose tells them apart. */
static const struct manager *const managers[] = {&npm_manager, &pnpm_manager, &yarn1_manager, &bun_manager};

/* Files that reveal the manager when the project has no lockfile. */
static const char *const telltale_files[][2] = {
    {"pnpm-workspace.yaml", "pnpm"},          {".yarnrc.yml", "yarn"}, {"node_modules/.modules.yaml", "pnpm"},
    {"node_modules/.yarn-integrity", "yarn"}, {"bunfig.toml", "bun"},
};

const struct manager *manager_by_command(const char *command)
{
    for (size_t i = 0; i < COUNT_OF(managers); i++)
        if (str_equal(managers[i]->command, command))
            return managers[i];
    return NULL;
}

bool manager_is_lockfile(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(managers); i++)
        if (str_among(name, managers[i]->lockfiles, COUNT_OF(managers[i]->lockfiles)))
            return true;
    return false;
}

/* Finds the manager whose lockfile exists. `wanted` may be NULL; it wins if its own lockfile exists. */
static bool by_lockfile(const char *root, const struct manager *wanted, const struct manager **found,
                        struct error *err)
{
    auto_free char *first = wanted ? manager_lockfile(wanted, root) : NULL;
    *found = first ? wanted : NULL;
    for (size_t i = 0; !(wanted && *found) && i < COUNT_OF(managers); i++) {
        auto_free char *path = manager_lockfile(managers[i], root);
        if (!path || str_equal(path, first))
            continue;
        if (first)
            return error_input(err,
                               "%s has both %s and %s. Delete the one that is not in use, or name the "
                               "manager in \"packageManager\" or with --pm",
                               root, path_name(first), path_name(path));
        first = TAKE(path);
        *found = managers[i];
    }
    return true;
}

/* "packageManager", or the newer "devEngines". `version` is "" if there is none. */
static char *declared_command(const json_t *manifest, const char **version)
{
    const char *declared = json_text(manifest, "packageManager");
    *version = "";
    if (declared && declared[0])
        return spec_split(declared, version);
    return str_copy(
        json_text(json_object_get(json_object_get(manifest, "devEngines"), "packageManager"), "name"));
}

static bool find_named_or_locked(const char *root, const char *declared, const char *name,
                                 const struct manager **chosen, struct error *err)
{
    const struct manager *wanted = manager_by_command(name ? name : declared), *locked;
    if (name && !wanted)
        return error_input(err, "--pm takes npm, pnpm, yarn or bun, not \"%s\"", name);
    if (declared && !manager_by_command(declared))
        return error_input(
            err, "%s/package.json: \"packageManager\" is %s. Stockade works under npm, pnpm, yarn and bun",
            root, declared);
    if (name && declared && !str_equal(name, declared))
        return error_input(
            err, "--pm says %s, but \"packageManager\" in %s/package.json says %s. Change one of them", name,
            root, declared);
    if (!by_lockfile(root, wanted, &locked, err))
        return false;
    if (!name && wanted && locked && locked != wanted) {
        auto_free char *path = manager_lockfile(locked, root);
        return error_input(
            err,
            "\"packageManager\" says %s, but the lockfile is %s. Change the one, delete the other, "
            "or move to %s with: stockade install --pm %s",
            declared, path, declared, declared);
    }
    *chosen = wanted ? wanted : locked;
    for (size_t i = 0; !*chosen && i < COUNT_OF(telltale_files); i++)
        if (manager_has_file(root, telltale_files[i][0]))
            *chosen = manager_by_command(telltale_files[i][1]);
    return true;
}

const struct manager *manager_choose(const struct project *project, const json_t *manifest, const char *name,
                                     struct error *err)
{
    const char *version;
    auto_free char *declared = declared_command(manifest, &version);
    const struct manager *chosen;
    if (!find_named_or_locked(project->root, declared, name, &chosen, err))
        return NULL;
    if (!chosen)
        return &npm_manager;
    return chosen == &yarn1_manager ? yarn_choose(project, version) : chosen;
}

void manager_choose_installed(struct project *project, const struct manager *manager)
{
    project->manager = manager;
    if (manager == &yarn1_manager && manager_satisfies(project, ">=2"))
        project->manager = &yarn4_manager;
}
