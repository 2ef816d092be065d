/*
 * A project's packages, whichever manager laid them out. Everything is read before any script runs, and
 * nothing here changes once the first script starts. Names, versions, commands and specs come from packages,
 * so they are hostile.
 */
#pragma once

#include "base/json.h"
#include "policy/identity.h"
#include "tree/overrides.h"

#include <time.h>

/* Where pnpm 9 and 10 have the store of their global packages: beside node_modules. */
#define TREE_OUTER_STORE ".pnpm"

enum tree_role {
    TREE_ROOT,
    TREE_WORKSPACE,
    TREE_LINKED,    /* a dependency in a directory of its own, which may lie outside the project */
    TREE_INSTALLED, /* a dependency that the manager unpacked */
};

/* In the order in which npm runs a dependency's. Only a linked directory or a workspace has `prepare`. */
enum tree_event {
    TREE_PREINSTALL,
    TREE_PREPARE,
    TREE_INSTALL,
    TREE_POSTINSTALL,
    TREE_EVENTS,
};

enum tree_edge_kind {
    TREE_EDGE_REQUIRED,
    TREE_EDGE_OPTIONAL,
    TREE_EDGE_PEER,
    TREE_EDGE_PEER_OPTIONAL,
    TREE_EDGE_DEV, /* only from the root and the workspaces */
};

/* What the lockfile says of a package's install scripts. */
enum tree_promise {
    TREE_PROMISES_UNKNOWN,
    TREE_PROMISES_NONE,
    TREE_PROMISES_SOME,
};

struct tree_edge {
    char *name;   /* as `require` would ask for it */
    char *spec;   /* as declared, before overrides */
    char *locked; /* the lockfile's spec, if it records one apart from the edge's target; else NULL */
    enum tree_edge_kind kind;
    struct tree_package *to; /* the target, with links followed; NULL if none is installed */
};

struct tree_bin {
    char *name;   /* one path component */
    char *target; /* relative to the package, and inside it; it may not exist yet */
};

struct tree_package {
    /* Relative to the root, and clean: "" is the root. No installed directory starts with "../". */
    char *location;
    /* The zip file, absolute, that holds a package with no directory. `location` is then the map's word for
     * it. */
    char *archive;
    char *alias; /* the name that it is installed under; identity has the real one */
    struct identity identity;
    char *claimed_name, *claimed_version; /* as in its package.json, if that was read; else NULL */
    /* Why a package that was asked of the registry does not count as the registry's own, or NULL. */
    const char *doubt;
    char *refusal;  /* the project's list that keeps it unbuilt, and the remedy; or NULL */
    char *bad_name; /* a dependency name that is a path and not a package's name; or NULL */
    enum tree_role role;
    struct strv links; /* the locations of the symbolic links that stand for it */

    bool optional, dev, peer, dev_optional; /* as in npm's lockfile */
    bool direct;                            /* the root or a workspace depends on it */
    bool has_scripts;   /* in TREE_LOCKED mode it comes from the lockfile, and `scripts` is empty */
    bool needs_prepare; /* a git dependency with scripts to run for that: see scripts/prepare.h */
    /* A directory that is not a package. It has no scripts, bins or edges, and no edge leads to it. */
    bool stray;

    char *scripts[TREE_EVENTS]; /* what the manager would run, `node-gyp rebuild` included; or NULL */
    json_t *manifest; /* package.json, for the root, workspaces and packages with scripts; else NULL */

    struct tree_edge *edges;
    size_t edge_count;
    struct tree_bin *bins;
    size_t bin_count;
    struct strv allowed_bins; /* the programs that its bins may shadow; see bins_allow */

    char *lock_key;   /* of its entry, in a lockfile that is not npm's; or NULL */
    json_t *mismatch; /* how its scripts differ from those announced, see mismatch/find.h; or NULL */
    enum tree_promise promise;
    bool in_bundle; /* npm's lockfile says so, which it also does of what the project itself bundles */
};

/* What differs with the package manager that laid a tree out. */
struct tree_traits {
    const char *store;    /* the directory in node_modules with an entry for each package, or NULL */
    bool outer_store;     /* it is TREE_OUTER_STORE instead */
    bool paths_from_root; /* a package's local dependency is locked as a path from the project's root */
    bool drops_failed;    /* the manager takes a failed optional package out of the tree */
};

struct tree {
    char *root; /* absolute */
    struct tree_traits traits;
    struct tree_package *packages; /* sorted by location, so the root is first */
    size_t count;
    /* Plug'n'Play: Yarn's map says where each edge leads, and there are no links and no .bin directories. */
    bool mapped;
    bool without_bins;         /* the user has told the manager to link none */
    bool global;               /* its .bin directories are in no PATH, and are left to the manager */
    struct strv manager_files; /* absolute: Yarn's caches, program and records, wherever settings put them */
    struct overrides overrides;
    /* NAME@SPEC for each local spec that the manager followed, and that no manifest declares. */
    struct strv undeclared;
    struct strv warnings; /* lines for the caller to show */
    char *undecided;      /* why the project's list of approved packages fails the install; or NULL */
    bool halted;          /* it does so before any script runs, the project's own included */
};

#define auto_tree AUTO(tree_free)
/* NOLINTBEGIN(bugprone-macro-parentheses): `package` is a name to declare */
#define tree_foreach(package, tree)                                                                          \
    for (struct tree_package *package = (tree)->packages; package < (tree)->packages + (tree)->count;        \
         package++)
/* NOLINTEND(bugprone-macro-parentheses) */

void tree_free(struct tree *tree);
/* Leaves the package with no edges, and no `bad_name`. */
void tree_free_edges(struct tree_package *package);
void tree_free_bins(struct tree_package *package);
/* Copies the install scripts into identity.commands. */
void tree_update_commands(struct tree_package *package);
/* Records that a package does not count as the registry's own. `why` is a constant. */
void tree_doubt(struct tree_package *package, const char *why);

/* The location of a relative path below another location, which may be the root's. The caller frees. */
char *tree_location_in(const char *location, const char *path) __attribute__((returns_nonnull));
/* The name that a location has in a node_modules: "a/node_modules/@s/b" gives "@s/b". Else NULL. */
const char *tree_location_alias(const char *location);
/* The package at a location, or NULL. */
struct tree_package *tree_find(const struct tree *tree, const char *location);
/* The installed package that a location is, or lies in; the innermost. Else NULL. */
const struct tree_package *tree_installed_at(const struct tree *tree, const char *location);
/* Whether a location is directly in the node_modules of the root or a workspace. */
bool tree_is_top_level(const struct tree *tree, const char *location);
/* The location of the tree's store, or NULL. The caller frees. */
char *tree_store(const struct tree *tree);
/* Whether a location lies in a store. */
bool tree_is_in_store(const char *location);
/*
 * "node_modules/.STORE/ENTRY", as under pnpm, or ".yarn/unplugged/ENTRY", if the location lies in one; else
 * NULL. The caller frees.
 */
char *tree_store_entry(const char *location);
/* The package's directory, absolute. The caller frees. */
char *tree_path(const struct tree *tree, const struct tree_package *package);
/* The location of the node_modules that holds the package or its first link, or NULL. The caller frees. */
char *tree_modules(const struct tree_package *package);
/* The installed package whose own node_modules holds this one, or NULL. */
const struct tree_package *tree_holder(const struct tree *tree, const struct tree_package *package);
/*
 * The location of the store entry around the package, as under pnpm; else NULL. The entry holds the package
 * and links to its dependencies, and no other package. The caller frees.
 */
char *tree_private_dir(const struct tree_package *package);

/* Whether to follow an edge. It is called only for edges that have a target. */
typedef bool tree_edge_filter(const void *context, const struct tree_package *from,
                              const struct tree_edge *edge);
/*
 * A flag for each package of the tree: whether it is `package`, or is reached from it by edges that `follows`
 * accepts. A NULL `package` stands for the root and the workspaces. The caller frees.
 */
bool *tree_closure(const struct tree *tree, const struct tree_package *package, tree_edge_filter *follows,
                   const void *context) __attribute__((returns_nonnull));

/* "preinstall", and so on. */
const char *tree_event_name(enum tree_event event);

/* Whether the package's scripts are someone else's code, and so belong in a jail. */
static inline bool tree_is_dependency(const struct tree_package *package)
{
    return package->role == TREE_LINKED || package->role == TREE_INSTALLED;
}

static inline bool tree_edge_is_peer(const struct tree_edge *edge)
{
    return edge->kind == TREE_EDGE_PEER || edge->kind == TREE_EDGE_PEER_OPTIONAL;
}
/* Also flags in `flags` the dependencies that NAME or NAME@REST names, and all that they need. */
void tree_flag_named(const struct tree *tree, const char *spec, bool *flags);
