/* What the scripts of one tree have in common, looked up once. */
#pragma once

#include "managers/lifecycle.h"
#include "managers/npm/npmrc.h"
#include "managers/program.h"
#include "managers/project.h"
#include "policy/anchor.h"
#include "policy/cache_variables.h"
#include "policy/policy.h"
#include "toolchain/toolchain.h"
#include "tree/tree.h"

/* `project`, `tree` and `user_dirs` must outlive it. Once it is open it is only read, from any thread. */
struct script_context {
    const struct project *project;
    const struct tree *tree;
    const struct policy *policy; /* the caller sets it, where a git dependency may be prepared */
    const struct user_dirs *user_dirs;
    enum install_kind kind;
    const struct manager_lifecycle *lifecycle;
    struct manager_program program;
    struct toolchain toolchain;
    bool has_runtime;        /* its Node is one that the manager has fetched */
    bool fields, all_fields; /* as in struct manager_exports, for this version */
    struct strv exported;    /* the settings, as the manager exports them */
    struct strv variables;   /* what else the manager tells every dependency's script */
    char *shell; /* the name or the path of the one that runs scripts, if that is not sh; else NULL */
    char *user_agent;
    char *node_abi;     /* "115"; for a Node with no headers, its major version, "v20"; NULL with no Node */
    struct npmrc npmrc; /* for registries and proxies, whatever the manager exports */
    struct cache_variables cache_variables;
    struct strv clutter;    /* see tree/clutter.h */
    struct strv workspaces; /* their directories, absolute */
    bool has_links;         /* some dependency is TREE_LINKED */
};

#define auto_script_context AUTO(script_context_free)

void script_context_open(struct script_context *context, const struct project *project,
                         const struct tree *tree, enum install_kind kind, const struct user_dirs *user_dirs);
/* Sets what the manager tells every script, or with `own` one of the project's. Only in the main thread. */
void script_context_set_variables(const struct script_context *context, bool own, struct strv *env);
void script_context_free(struct script_context *context);

/* Where the paths of a grant lead for one package. Do not copy the struct: `anchors` points into it. */
struct script_anchors {
    struct anchors anchors;
    char *modules;
    struct strv deps, peers;
};

#define auto_script_anchors AUTO(script_anchors_free)

void script_anchors_find(struct script_anchors *found, const struct script_context *context,
                         const struct tree_package *package);
void script_anchors_free(struct script_anchors *found);
