/* What a script needs to find its dependencies under Plug'n'Play, where there is no node_modules to look in.
 */
#pragma once

#include "call/call.h"
#include "scripts/script_context.h"

/* Why the scripts of a package that has an `archive` cannot run. */
#define PNP_STILL_ZIPPED                                                                                     \
    "Yarn has left it in its archive, where no script can run. Run: stockade install. If it stays there, "   \
    "give it "                                                                                               \
    "\"unplugged\": true in dependenciesMeta"

struct pnp_launch_terms {
    const char *node; /* the program that runs the bins; NULL for the one in PATH */
    /* The PATH of a jailed script, none of whose programs a bin may shadow. NULL for the project's own. */
    const char *jail_path;
};

/*
 * For any package's scripts; it does nothing unless the tree is `mapped`. Puts Yarn's loaders in front of the
 * NODE_OPTIONS in `env`. Adds NAME=TEXT to `wrappers` for each bin of the package and
 * of its direct dependencies: TEXT is a shell script, which belongs first in PATH under that name.
 */
void pnp_launch(const struct tree *tree, const struct tree_package *package,
                const struct pnp_launch_terms *terms, struct strv *env, struct strv *wrappers);
/* The same for a dependency's call, which has its toolchain already. */
void pnp_launch_jailed(const struct script_context *context, const struct tree_package *package,
                       struct call *call);
void pnp_launch_wrap_node_gyp(const struct toolchain *toolchain, struct strv *wrappers);
