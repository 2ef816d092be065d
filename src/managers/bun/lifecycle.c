#include "managers/bun/bun.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/formats/dotenv.h"
#include "managers/settings.h"

#include <fnmatch.h>
#include <string.h>

static const char *const workspace_events[] = {"preinstall", "install", "postinstall", "prepare", NULL};
static const char *const root_events[] = {"preinstall", "install",     "postinstall", "preprepare",
                                          "prepare",    "postprepare", NULL};

/* Where a word starts with the first, Bun puts the second. The first that fits decides. */
static const char *const replacements[][2] = {
    {"npm run ", "bun run "},   {"pnpm run ", "bun run "}, {"yarn run ", "bun run "},
    {"npx ", "bun x "},         {"pnpx ", "bun x "},       {"pnpm dlx ", "bun x "},
    {"yarn npm ", "yarn npm "}, {"yarn -", "yarn -"},      {"yarn ", "bun run "},
};

/* A filter is a pattern for the name, or for the directory if it starts with a dot. */
static bool fits(const struct install_facts *facts, const char *filter, const struct tree_package *package)
{
    auto_free char *pattern = path_join(facts->project->start, filter),
                   *dir = tree_path(facts->tree, package);
    path_clean(pattern);
    return filter[0] == '.' ? fnmatch(pattern, dir, strstr(filter, "**") ? 0 : FNM_PATHNAME) == 0
                            : fnmatch(filter, package->identity.name, 0) == 0;
}

static bool is_chosen(const struct install_facts *facts, const struct strv *filters,
                      const struct tree_package *package)
{
    bool wanted = false, any_wanted = false;
    strv_foreach (filter, filters) {
        const char *unwanted = str_after(filter, "!");
        if (unwanted && fits(facts, unwanted, package))
            return false;
        any_wanted |= !unwanted;
        wanted |= !unwanted && fits(facts, filter, package);
    }
    return wanted || !any_wanted;
}

/* Bun starts all the workspaces at once, so any order is one of its own. */
static void list(const struct install_facts *facts, struct lifecycle_steps *steps)
{
    const struct tree *tree = facts->tree;
    if (lifecycle_leaves_tree(facts->project))
        return;
    auto_free bool *chosen = mem_alloc(tree->count, sizeof *chosen);
    auto_strv struct strv filters = {0};
    manager_setting_list(facts->project, "filter", &filters);
    tree_foreach (package, tree)
        chosen[package - tree->packages] =
            !tree_is_dependency(package) && is_chosen(facts, &filters, package);
    lifecycle_choose_needed(tree, chosen, !manager_setting_is_on(facts->project, "production"));
    if (facts->kind == INSTALL_FETCHED)
        lifecycle_choose_installed(tree, chosen, steps);
    const bool root = chosen[0];
    chosen[0] = false;
    lifecycle_add_in_order(steps, tree, chosen, workspace_events);
    if (root)
        lifecycle_add(steps, tree->packages, root_events);
}

static char *rewrite(const char *command)
{
    struct buffer text = {0};
    for (const char *at = command; *at;) {
        size_t i = at == command || strchr(" \"'", at[-1]) ? 0 : COUNT_OF(replacements);
        while (i < COUNT_OF(replacements) && !str_starts(at, replacements[i][0]))
            i++;
        const bool found = i < COUNT_OF(replacements);
        buffer_add(&text, found ? replacements[i][1] : at, found ? strlen(replacements[i][1]) : 1);
        at += found ? strlen(replacements[i][0]) : 1;
    }
    return buffer_take(&text);
}

static void set_variables(const struct project *project, enum install_kind kind, bool own, struct strv *env)
{
    static const char *const files[] = {".env", ".env.production", ".env.local", ".env.production.local"};
    (void)kind;
    for (size_t i = 0; own && i < COUNT_OF(files); i++)
        dotenv_read(project->root, files[i], &(struct dotenv_rules){.bare_names = true}, env);
    strv_setenv(env, "npm_config_local_prefix", project->root);
}

const struct manager_lifecycle bun_lifecycle = {
    .no_tree = {"dry-run", "lockfile-only"},
    .list = list,
    .exports = {.bins_above = true, .stands_in_for_node = true},
    .set_variables = set_variables,
    .rewrite = rewrite,
    .jail.lists_parents = true,
    .shell = "bash",
    .aliases = (const char *const[]){"bunx=x", NULL},
};
