#include "managers/pnpm/pnpm.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/settings.h"

#include <unistd.h>

/* pnpm 9 and 10 keep the Node that `useNodeVersion` names among their own files. The caller frees. */
static char *chosen_by_setting(const struct project *project)
{
    const char *version = json_string_value(manager_setting(project, "use-node-version")),
               *data = getenv("XDG_DATA_HOME"), *own = getenv("PNPM_HOME");
    if (!version || manager_satisfies(project, ">=11"))
        return NULL;
    auto_free char *home = own    ? str_copy(own)
                           : data ? path_join(data, "pnpm")
                                  : path_join(getenv("HOME") ?: project->root, ".local/share/pnpm");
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
