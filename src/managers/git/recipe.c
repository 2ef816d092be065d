#include "managers/git/recipe.h"

#include "base/str.h"
#include "managers/bun/bun.h"
#include "managers/formats/yaml.h"
#include "managers/git/triggers.h"
#include "managers/npm/npm.h"
#include "managers/pnpm/pnpm.h"
#include "managers/yarn/yarn.h"

#define PNPM_INSTALL_EVENTS "preinstall install postinstall preprepare prepare postprepare"
#define PNPM_EVENTS "+prepublish +prepack +publish"

static json_t *parse_json(const char *name, const char *bytes, size_t length, struct error *err)
{
    return json_parse(name, bytes, length, 0, err);
}

static const struct git_events npm_install = {"", "preinstall prepare install postinstall",
                                              GIT_NPM_INSTALL_EVENTS, true},
                               pnpm_install = {"", PNPM_INSTALL_EVENTS, PNPM_INSTALL_EVENTS, true},
                               yarn1_install = {"preinstall", "preinstall install postinstall",
                                                "install postinstall prepublish prepare", false},
                               yarn1_inner_install = {"preinstall", "preinstall install postinstall",
                                                      "install postinstall prepare", false};

#define BY_NPM(flags) &npm_manager, flags, "package-lock.json", parse_json, &npm_install
/* The project need not have Yarn 1, and npm reads its lockfile. */
#define BY_NPM_FOR_YARN1 &npm_manager, "--legacy-peer-deps", "yarn.lock", yarn1_parse_lockfile, &yarn1_install

/* The first that fits is taken. */
static const struct git_recipe recipes[] = {
    {&npm_manager, NULL, BY_NPM("--force"), "prepare", GIT_PACK_AS_NPM},
    {&pnpm_manager, "package-lock.json", BY_NPM("--force"), PNPM_EVENTS, GIT_PACK_AS_PNPM},
    {&pnpm_manager, "yarn.lock", BY_NPM_FOR_YARN1, PNPM_EVENTS, GIT_PACK_AS_PNPM},
    {&pnpm_manager, "pnpm-lock.yaml", &pnpm_manager, "", "pnpm-lock.yaml", yaml_parse, &pnpm_install,
     "prepublish prepack publish", GIT_PACK_AS_PNPM},
    {&pnpm_manager, NULL, BY_NPM("--force"), PNPM_EVENTS, GIT_PACK_AS_PNPM},
    {&yarn1_manager, NULL, &yarn1_manager, "", "yarn.lock", yarn1_parse_lockfile, &yarn1_inner_install, "",
     GIT_PACK_AS_YARN1},
};

static const struct git_recipe with_npm = {&yarn4_manager, NULL, BY_NPM("--legacy-peer-deps"), "",
                                           GIT_PACK_WITH_NPM},
                               with_yarn1 = {&yarn4_manager, NULL, BY_NPM_FOR_YARN1, "", GIT_PACK_WITH_YARN1},
                               with_yarn4 = {&yarn4_manager,     NULL,       &yarn4_manager, "",
                                             "yarn.lock",        yaml_parse, NULL,           "",
                                             GIT_PACK_WITH_YARN4};

static const struct git_recipe *yarn4_recipe(const char *dir, const json_t *manifest)
{
    const char *declared = json_text(manifest, "packageManager") ?: "";
    if (str_starts(declared, "yarn@"))
        return str_starts(declared, "yarn@1.") ? &with_yarn1 : &with_yarn4;
    if (str_starts(declared, "npm@") || str_starts(declared, "pnpm@"))
        return declared[0] == 'n' ? &with_npm : NULL;
    if (manager_has_file(dir, "yarn.lock"))
        return manager_lockfile_has(&yarn4_manager, dir, "__metadata:") ? &with_yarn4 : &with_yarn1;
    if (manager_has_file(dir, "package-lock.json"))
        return &with_npm;
    return manager_has_file(dir, "pnpm-lock.yaml") ? NULL : &with_yarn4;
}

const struct git_recipe *git_recipe_find(const struct manager *manager, const char *dir,
                                         const json_t *manifest)
{
    for (const struct git_recipe *recipe = recipes; recipe < recipes + COUNT_OF(recipes); recipe++)
        if (recipe->manager == manager && (!recipe->sign || manager_has_file(dir, recipe->sign)))
            return recipe;
    return yarn4_recipe(dir, manifest);
}

const char *git_recipe_in_place(const struct manager *manager)
{
    return manager == &bun_manager ? GIT_BUN_EVENTS : NULL;
}

const char *git_packer_name(enum git_packer packer)
{
    static const char *const names[] = {
        [GIT_PACK_AS_NPM] = "asNpm",         [GIT_PACK_AS_PNPM] = "asPnpm",
        [GIT_PACK_AS_YARN1] = "asYarn1",     [GIT_PACK_WITH_NPM] = "withNpm",
        [GIT_PACK_WITH_YARN1] = "withYarn1", [GIT_PACK_WITH_YARN4] = "withYarn4",
    };
    return names[packer];
}
