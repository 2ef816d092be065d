#include "managers/manager.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/readers.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "os/process.h"
#include "tree/spec.h"

#include <string.h>

static const struct manager managers[] = {
    {
        .id = MANAGER_NPM,
        .command = "npm",
        .name = "npm",
        .lockfiles = {"npm-shrinkwrap.json", "package-lock.json"},
        .install = {"install"},
        .frozen = {"ci"},
        .add = {"install"},
        .scripts_off = {"--ignore-scripts", "--script-shell=/bin/true"},
        .drops_failed = true,
        .restrained = true,
        .check = npm_check,
        .read = npm_read,
    },
    {
        .id = MANAGER_PNPM,
        .command = "pnpm",
        .name = "pnpm",
        .lockfiles = {"pnpm-lock.yaml"},
        .store = ".pnpm",
        .install = {"install"},
        .frozen = {"install", "--frozen-lockfile"},
        .add = {"add"},
        .scripts_off = {"--ignore-scripts", "--config.enable-global-virtual-store=false"},
        .scripts_off_too = "--config.ignore-scripts=true",
        .refuses_local = "ERR_PNPM_LOCAL_SUBDEP_NOT_ALLOWED",
        .paths_from_root = true,
        .restrained = true,
        .check = pnpm_check,
        .remember = pnpm_remember,
        .read = pnpm_read,
    },
    {
        .id = MANAGER_YARN1,
        .command = "yarn",
        .name = "Yarn 1",
        .lockfiles = {"yarn.lock"},
        .install = {"install"},
        .frozen = {"install", "--frozen-lockfile"},
        .add = {"add"},
        .scripts_off = {"--ignore-scripts"},
        .environment = {"YARN_IGNORE_SCRIPTS=true"},
        .paths_from_root = true,
        .restrained = true,
        .check = yarn1_check,
        .remember = yarn1_remember,
        .read = yarn1_read,
    },
    {
        .id = MANAGER_YARN4,
        .command = "yarn",
        .name = "Yarn 4",
        .lockfiles = {"yarn.lock"},
        .install = {"install"},
        .frozen = {"install", "--immutable"},
        .add = {"add"},
        .scripts_off = {"--mode=skip-build"},
        .environment = {"YARN_ENABLE_SCRIPTS=false"},
        .restrained = true,
        .check = yarn4_check,
        .read = yarn4_read,
    },
    {
        .id = MANAGER_BUN,
        .command = "bun",
        .name = "Bun",
        .lockfiles = {"bun.lock", "bun.lockb"},
        .store = ".bun",
        .install = {"install"},
        .frozen = {"install", "--frozen-lockfile"},
        .add = {"add"},
        .scripts_off = {"--ignore-scripts"},
        .environment = {"BUN_INSTALL_GLOBAL_STORE=0"},
        .refuses_local = "error: refusing to resolve",
        .check = bun_check,
        .read = bun_read,
    },
};

/* What tells of a manager where there is no lockfile yet, or none is kept. */
static const char *const traces[][2] = {
    {"pnpm-workspace.yaml", "pnpm"},          {".yarnrc.yml", "yarn"}, {"node_modules/.modules.yaml", "pnpm"},
    {"node_modules/.yarn-integrity", "yarn"}, {"bunfig.toml", "bun"},
};

static bool has_file(const char *root, const char *name)
{
    auto_free char *path = path_join(root, name);
    return path_exists(path);
}

char *manager_lockfile(const struct manager *manager, const char *root)
{
    for (const char *const *name = manager->lockfiles; *name; name++)
        if (has_file(root, *name))
            return path_join(root, *name);
    return NULL;
}

static bool lockfile_holds(const struct manager *manager, const char *root, const char *text)
{
    struct error unreadable;
    auto_free char *path = manager_lockfile(manager, root);
    auto_buffer struct buffer content = {0};
    return path && file_read(AT_FDCWD, path, JSON_MOST_BYTES, &content, &unreadable) &&
           strstr(buffer_text(&content), text);
}

bool manager_has_conflict(const struct project *project)
{
    return lockfile_holds(project->manager, project->root, "\n<<<<<<< ");
}

char *manager_search_path(void)
{
    auto_strv struct strv all = {0}, kept = {0};
    const char *path = getenv("PATH");
    strv_split(&all, path ? path : "/usr/local/bin:/usr/bin:/bin", ':');
    strv_foreach (dir, &all)
        if (dir[0] == '/' && !strstr(dir, "/node_modules/.bin"))
            strv_add(&kept, dir);
    return strv_join(&kept, ":");
}

int manager_major(const char *command, const char *root)
{
    auto_free char *path = manager_search_path();
    auto_free char *program = process_find(command, path);
    if (!program)
        return 0;
    auto_strv struct strv argv = {0}, env = {0};
    strv_add(&argv, program);
    strv_add(&argv, "--version");
    process_environment(&env);
    strv_setenv(&env, "PATH", path);
    auto_buffer struct buffer output = {0};
    const struct process process = {
        .argv = &argv, .env = &env, .cwd = root, .output = &output, .quiet = true};
    struct error failed;
    int status;
    return process_run(&process, &status, &failed) && status == 0
               ? (int)strtol(buffer_text(&output), NULL, 10)
               : 0;
}

static const struct manager *by_command(const char *command)
{
    for (size_t i = 0; i < COUNT_OF(managers); i++)
        if (str_equal(managers[i].command, command))
            return &managers[i];
    return NULL;
}

/* `version` is from "packageManager", or "". */
static const struct manager *which_yarn(const char *root, const char *version)
{
    const struct manager *old = &managers[MANAGER_YARN1], *new = &managers[MANAGER_YARN4];
    if (version[0])
        return str_starts(version, "1.") ? old : new;
    if (has_file(root, ".yarnrc.yml") || lockfile_holds(new, root, "__metadata:"))
        return new;
    return lockfile_holds(old, root, "yarn lockfile v1") || manager_major("yarn", root) < 2 ? old : new;
}

/* The manager whose lockfile is there. `wanted` may be NULL; it settles the matter if its own is there. */
static bool by_lockfile(const char *root, const struct manager *wanted, const struct manager **found,
                        struct error *err)
{
    auto_free char *first = wanted ? manager_lockfile(wanted, root) : NULL;
    *found = first ? wanted : NULL;
    for (size_t i = 0; !(wanted && *found) && i < COUNT_OF(managers); i++) {
        auto_free char *path = manager_lockfile(&managers[i], root);
        if (!path || str_equal(path, first))
            continue;
        if (first)
            return error_input(err,
                               "%s has both %s and %s. Delete the one that is not in use, or name the "
                               "manager in \"packageManager\" or with --pm",
                               root, path_name(first), path_name(path));
        first = TAKE(path);
        *found = &managers[i];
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

static bool choose(const char *root, const char *declared, const char *name, const struct manager **chosen,
                   struct error *err)
{
    const struct manager *wanted = by_command(name ? name : declared), *locked;
    if (name && !wanted)
        return error_input(err, "--pm takes npm, pnpm, yarn or bun, not \"%s\"", name);
    if (declared && !by_command(declared))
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
    for (size_t i = 0; !*chosen && i < COUNT_OF(traces); i++)
        if (has_file(root, traces[i][0]))
            *chosen = by_command(traces[i][1]);
    return true;
}

const struct manager *manager_choose(const char *root, const json_t *manifest, const char *name,
                                     struct error *err)
{
    const char *version;
    auto_free char *declared = declared_command(manifest, &version);
    const struct manager *chosen;
    if (!choose(root, declared, name, &chosen, err))
        return NULL;
    if (!chosen)
        return &managers[MANAGER_NPM];
    return chosen->id == MANAGER_YARN1 ? which_yarn(root, version) : chosen;
}
