#include "cli/build_own.h"

#include "cli/output/say.h"
#include "scripts/bins.h"
#include "scripts/phase.h"
#include "scripts/project_scripts.h"
#include "tree/order.h"

static void announce(const struct tree_package *package, const char *event, const char *command)
{
    say(SAY_PLAIN, "%s %s (the project's own, unconfined): %s",
        package->role == TREE_ROOT ? "package.json" : package->location, event, command);
}

static bool own_is_wanted(const struct build_own_terms *terms, const struct tree_package *package)
{
    if (!project_scripts_exist(package) || (terms->own == BUILD_OWN_WORKSPACES && package->role == TREE_ROOT))
        return false;
    bool named = !terms->only;
    for (size_t i = 0; !named && i < terms->only->count; i++)
        named = phase_names(terms->only->items[i], package);
    return named;
}

static bool run_own_package(const struct build_own_terms *terms, const struct hash *digest,
                            const struct tree_package *package, struct error *err)
{
    const bool always = terms->own != BUILD_OWN_IF_DUE || terms->again;
    if (!own_is_wanted(terms, package) || (!always && project_scripts_have_run(terms->tree, digest, package)))
        return true;
    if (!project_scripts_run(terms->open_context(terms->session), digest, package, announce, err))
        return false;
    return package->role == TREE_ROOT || bins_link(terms->tree, package, err);
}

bool build_own_run(const struct build_own_terms *terms, struct error *err)
{
    const struct tree *tree = terms->tree;
    bool any = false;
    tree_foreach (package, tree)
        any = any || own_is_wanted(terms, package);
    if (!any || project_scripts_are_running(terms->project))
        return true;
    project_unlock(terms->project);
    const struct hash digest = project_scripts_tree_digest(tree);
    auto_order struct order *order = order_new(tree);
    for (const struct tree_package *package; (package = order_next(order)); order_done(order, package))
        if (package->role == TREE_WORKSPACE && !run_own_package(terms, &digest, package, err))
            return false;
    return run_own_package(terms, &digest, &tree->packages[0], err);
}
