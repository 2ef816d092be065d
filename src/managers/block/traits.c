#include "managers/block/traits.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/bun/bun.h"
#include "managers/npm/npm.h"
#include "managers/pnpm/pnpm.h"
#include "managers/yarn/yarn.h"
#include "os/json_file.h"
#include "os/nofollow.h"

static bool remove_record(const struct project *project, const char *name, struct error *err)
{
    auto_free char *path = path_join(project->root, name);
    return nofollow_remove(path, err);
}

static bool remove_records(const struct project *project, struct error *err)
{
    for (const char *const *name = project->manager->unpack_again.records; *name; name++)
        if (!remove_record(project, *name, err))
            return false;
    return true;
}

/* pnpm links the dependencies only of those packages that its copy of the lockfile lacks. */
static bool forget_pnpm(const struct project *project, struct error *err)
{
    return remove_records(project, err) && remove_record(project, pnpm_installed_lockfile(project), err);
}

/* The record stays, since it also lists the files that builds have made, which Yarn would else remove. */
static bool forget_yarn1(const struct project *project, struct error *err)
{
    auto_free char *path = path_join(project->root, YARN1_INTEGRITY_FILE);
    auto_json json_t *record = json_read(path, 0, err);
    return json_array_append_new(json_object_get(record, "topLevelPatterns"), json_string("")) < 0 ||
           json_write(path, record, JSON_INDENT(2), FILE_UNSYNCED, err);
}

static const struct block_traits table[] = {
    {&npm_manager, "install,install-test,uninstall,update,dedupe,prune,audit fix", "--package-lock-only",
     "npm install", "npm uninstall", "npm uninstall --global", "npm update", .overrides = "overrides"},
    {&pnpm_manager, "install,install-test,add,remove,update,dedupe", "--lockfile-only", "pnpm add",
     "pnpm remove", "pnpm remove --global", "pnpm update", .forget = forget_pnpm},
    {&yarn1_manager, "install,add,remove,upgrade", NULL, "yarn add", "yarn remove", "yarn global remove",
     "yarn upgrade", .updates_direct_only = true, .overrides = "resolutions", .forget = forget_yarn1},
    {&yarn4_manager, "install,add,remove,up,dedupe,set resolution,link,unlink", NULL, "yarn add",
     "yarn remove", NULL, "yarn up --recursive", .overrides = "resolutions"},
    {&bun_manager, "install,add,remove,update,dedupe,audit fix", "--lockfile-only", "bun add", "bun remove",
     "bun remove --global", "bun update", .overrides = "overrides"},
};

const struct block_traits *block_traits_of(const struct manager *manager)
{
    const struct block_traits *traits = table;
    while (traits + 1 < table + COUNT_OF(table) && traits->manager != manager)
        traits++;
    return traits;
}

char *block_traits_override(const struct project *project, const char *name)
{
    const char *field = block_traits_of(project->manager)->overrides;
    if (field)
        return str_format("in package.json: \"%s\": {\"%s\": \"VERSION\"}", field, name);
    return manager_satisfies(project, ">=10.5")
               ? str_format("in " PNPM_SETTINGS_FILE ": overrides: {\"%s\": \"VERSION\"}", name)
               : str_format("in package.json: \"pnpm\": {\"overrides\": {\"%s\": \"VERSION\"}}", name);
}

bool block_traits_forget(const struct project *project, struct error *err)
{
    return (block_traits_of(project->manager)->forget ?: remove_records)(project, err);
}
