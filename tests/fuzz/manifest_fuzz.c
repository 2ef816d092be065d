/*
 * The input is a package.json: its scripts, bins, specs, workspaces and lists of refused packages. No bin
 * leads out of its package, and no dependency's name out of node_modules.
 */
#include "fuzz/fuzz.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/approvals/apply.h"
#include "managers/npm/npm.h"
#include "managers/pnpm/pnpm.h"
#include "managers/workspaces.h"
#include "tree/manifest.h"
#include "tree/spec.h"

#include <string.h>

static void check_specs(json_t *dependencies)
{
    const char *name, *rest;
    const json_t *spec;
    json_object_foreach (dependencies, name, spec) {
        const char *text = json_is_string(spec) ? json_string_value(spec) : "";
        auto_free char *asked = spec_registry_name(name, text);
        auto_free char *first = spec_split(text, &rest);
        FUZZ_REQUIRE(!asked || spec_kind(text) == SOURCE_REGISTRY);
        FUZZ_REQUIRE(str_starts(text, first) && str_ends(text, rest));
        FUZZ_REQUIRE(!spec_is_name(name) || path_stays_inside(name));
    }
}

static void check_package(const struct project *project)
{
    auto_tree struct tree tree = {.root = str_copy(project->root)};
    struct tree_package *package = MEM_APPEND(tree.packages, tree.count);
    *package =
        (struct tree_package){.location = str_copy("node_modules/a"),
                              .alias = str_copy("a"),
                              .role = TREE_INSTALLED,
                              .identity = {.name = str_copy("a"),
                                           .version = str_copy("1.0.0"),
                                           .kind = SOURCE_GIT,
                                           .source = str_copy("git+ssh://git@example.test/o/a.git#0123")}};
    manifest_add_edges(package, project->manifest);
    manifest_add_bins(package, project->manifest);
    manifest_add_scripts(package, project->manifest, true);
    for (size_t i = 0; i < package->bin_count; i++)
        FUZZ_REQUIRE(path_stays_inside(package->bins[i].name) && !strchr(package->bins[i].name, '/') &&
                     path_stays_inside(package->bins[i].target));
    struct error err;
    approvals_mark(project, &tree, NULL, &err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_json json_t *manifest = json_parse("package.json", (const char *)data, size, 0, &err);
    if (!json_is_object(manifest))
        return 0;
    auto_free char *root = str_copy("/nonexistent");

    auto_json json_t *pnpm = json_pack("{s{ss}}", "program", "version", "10.34.2"),
                     *npm = json_pack("{s{ss}}", "program", "version", "12.0.0");
    check_package(
        &(struct project){.root = root, .manifest = manifest, .manager = &pnpm_manager, .looked_up = pnpm});
    check_package(
        &(struct project){.root = root, .manifest = manifest, .manager = &npm_manager, .looked_up = npm});
    check_specs(json_object_get(manifest, "dependencies"));
    auto_strv struct strv patterns = {0};
    if (workspaces_patterns(root, manifest, &patterns, &err)) {
        workspaces_match(&patterns, "packages/a/b");
        FUZZ_REQUIRE(!workspaces_match(&patterns, "packages/node_modules/a"));
    }
    return 0;
}
