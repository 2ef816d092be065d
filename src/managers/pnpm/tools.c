#include "managers/pnpm/pnpm.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/read/reading.h"
#include "managers/settings.h"
#include "os/platform.h"
#include "tree/spec.h"

#include <unistd.h>

static const char *const groups[] = {"dependencies", "optionalDependencies", "devDependencies"};

/* Whether pnpm takes it from elsewhere than npm's packages, so that it has no scripts. */
static bool is_foreign(const char *spec)
{
    static const char *const protocols[] = {"runtime:", "crate:", "aqua:", "gh-release:"};
    for (size_t i = 0; spec && i < COUNT_OF(protocols); i++)
        if (str_starts(spec, protocols[i]))
            return true;
    return false;
}

static bool refuse_tool(const char *name, struct error *err)
{
    return error_input(
        err,
        "pnpm installs %s, as a tool, in a store that other projects share, where no script may run. "
        "Make it a plain devDependency, with no \"tool\" in dependenciesMeta, or set nodeLinker to hoisted",
        name);
}

bool pnpm_check_tools(const struct project *project, struct error *err)
{
    const json_t *linker = manager_setting(project, "node-linker"), *meta;
    const char *name;
    if (str_equal(json_string_value(linker) ?: json_text(linker, "type"), "hoisted") ||
        !manager_satisfies(project, ">=12.30"))
        return true;
    strv_foreach (spec, &project->specs)
        if (manager_option(project, "save-tool") && !is_foreign(spec))
            return refuse_tool(spec, err);
    json_object_foreach (json_object_get(project->manifest, "dependenciesMeta"), name, meta)
        if (json_is_true(json_object_get(meta, "tool")) &&
            !is_foreign(json_text(json_object_get(project->manifest, "devDependencies"), name)))
            return refuse_tool(name, err);
    return true;
}

/* pnpm 12 links a tool in a directory of its own, and not where Node would look. */
static bool add_tool(struct reading *reading, struct tree_package *owner, const char *group, const char *name,
                     const char *spec, struct error *err)
{
    auto_free char *modules = tree_location_in(owner->location, "node_modules"),
                   *place = path_join(modules, name);
    auto_free char *link = str_format("%s/%s/.pnpm-tools/%s", reading->tree->root, modules, name);
    auto_free char *real = realpath(link, NULL);
    if (real && !is_foreign(spec))
        return refuse_tool(name, err);
    auto_free char *target = real ? path_relative(reading->tree->root, real) : NULL;
    if (target)
        reading_add_link(reading, place, target);
    /* A runtime that `devEngines` or `engines` asks for is a dependency only in the lockfile. */
    if (is_foreign(spec) && !json_object_get(json_object_get(owner->manifest, group), name))
        *MEM_APPEND(owner->edges, owner->edge_count) =
            (struct tree_edge){.name = str_copy(name), .spec = str_copy(spec), .kind = TREE_EDGE_OPTIONAL};
    return true;
}

bool pnpm_add_tools(struct reading *reading, const json_t *lock, struct error *err)
{
    tree_foreach (owner, reading->tree) {
        const json_t *importer =
            json_object_get(json_object_get(lock, "importers"), owner->location[0] ? owner->location : ".");
        for (size_t i = 0; i < COUNT_OF(groups); i++) {
            const char *name;
            const json_t *entry;
            json_object_foreach (json_object_get(importer, groups[i]), name, entry)
                if (spec_is_name(name) &&
                    !add_tool(reading, owner, groups[i], name, json_text(entry, "specifier"), err))
                    return false;
        }
    }
    return true;
}

/* pnpm 9 and 10 keep the Node that `useNodeVersion` names among their own files. The caller frees. */
static char *chosen_by_setting(const struct project *project)
{
    const char *version = json_string_value(manager_setting(project, "use-node-version")),
               *data = getenv("XDG_DATA_HOME"), *own = getenv("PNPM_HOME");
    if (!version || manager_satisfies(project, ">=11"))
        return NULL;
    auto_free char *home =
        own    ? str_copy(own)
        : data ? path_join(data, "pnpm")
               : str_format("%s/%s/pnpm", getenv("HOME") ?: project->root, this_platform.data);
    return str_format("%s/nodejs/%s/bin/node", home, version);
}

/* Only the root's own dependency counts: no package chooses the Node of another. */
static char *chosen_by_engines(const struct tree *tree)
{
    const struct tree_package *root = tree->packages;
    for (size_t i = 0; i < root->edge_count; i++) {
        const struct tree_edge *edge = &root->edges[i];
        if (edge->to && str_equal(edge->name, "node") && str_starts(edge->spec, "runtime:"))
            return str_format("%s/%s/bin/node", tree->root, edge->to->location);
    }
    return NULL;
}

char *pnpm_find_runtime(const struct project *project, const struct tree *tree)
{
    auto_free char *node = chosen_by_engines(tree) ?: chosen_by_setting(project);
    return node && access(node, X_OK) == 0 ? realpath(node, NULL) : NULL;
}
