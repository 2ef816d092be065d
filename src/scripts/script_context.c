#include "scripts/script_context.h"

#include "base/path.h"
#include "base/str.h"
#include "call/toolchain.h"
#include "managers/manager.h"
#include "managers/settings.h"
#include "os/file.h"
#include "os/platform.h"
#include "os/process.h"
#include "tree/clutter.h"

#include <string.h>

#if defined(__aarch64__)
#define NODE_ARCH "arm64"
#else
#define NODE_ARCH "x64"
#endif

enum {
    MOST_HEADER_BYTES = 1 << 20
};

/* The first number that a header gives a macro. The caller frees. */
static char *defined_number(const char *header, const char *macro)
{
    auto_free char *start = str_format("#define %s ", macro);
    for (const char *at = header; (at = strstr(at, start));) {
        at += strlen(start);
        if (strspn(at, "0123456789"))
            return str_copy_n(at, strspn(at, "0123456789"));
    }
    return NULL;
}

/* Also sets node_abi. It reads Node's headers if there are any, which saves starting Node. */
static void add_node_version(struct buffer *agent, struct script_context *context)
{
    static const char *const parts[] = {"NODE_MAJOR_VERSION", "NODE_MINOR_VERSION", "NODE_PATCH_VERSION"};
    const struct toolchain *toolchain = &context->toolchain;
    auto_buffer struct buffer text = {0};
    auto_free char *header =
        toolchain->node_dir ? path_join(toolchain->node_dir, "include/node/node_version.h") : NULL;
    struct error ignored; /* a Node that does not even start runs no script that needs its version */
    if (header && file_read(AT_FDCWD, header, MOST_HEADER_BYTES, &text, &ignored)) {
        for (size_t i = 0; i < COUNT_OF(parts); i++) {
            auto_free char *digits = defined_number(buffer_text(&text), parts[i]);
            buffer_addf(agent, "%c%s", i ? '.' : 'v', digits ? digits : "0");
        }
        context->node_abi = defined_number(buffer_text(&text), "NODE_MODULE_VERSION");
    } else if (toolchain->node) {
        auto_strv struct strv argv = {0};
        strv_add(&argv, toolchain->node);
        strv_add(&argv, "--version");
        int status;
        process_run(&(struct process){.argv = &argv, .output = &text, .quiet = true}, &status, &ignored);
        buffer_add(agent, buffer_text(&text), strcspn(buffer_text(&text), "\n"));
        context->node_abi = text.length ? str_copy_n(text.data, strcspn(text.data, ".\n")) : NULL;
    }
}

static char *user_agent(struct script_context *context)
{
    const struct manager_program *program = &context->program;
    const char *command = context->project->manager->command;
    auto_buffer struct buffer node = {0};
    add_node_version(&node, context);
    return str_copy(program->user_agent)
               ?: str_format("%s/%s%s node/%s %s " NODE_ARCH, command, program->version ?: "?",
                             str_equal(command, "npm") ? "" : " npm/?",
                             program->node_version ?: buffer_text(&node), this_platform.node_name);
}

static void find_toolchain(struct script_context *context)
{
    const struct manager_lifecycle *lifecycle = context->lifecycle;
    const struct manager_program *program = &context->program;
    auto_free char *runtime =
        lifecycle->find_runtime ? lifecycle->find_runtime(context->project, context->tree) : NULL;
    const struct toolchain_manager manager = {program->entry, program->node, lifecycle->exports.node_gyp,
                                              lifecycle->exports.own_node ? program->node : runtime};
    context->has_runtime = runtime != NULL;
    /* Global packages lie among the user's tools, which a project's repository around them would close. */
    const char *project = context->tree->global ? context->user_dirs->home : context->project->root;
    call_find_toolchain(&context->toolchain, context->user_dirs, project, &context->exported, &manager);
}

/* npm, with its node-gyp, and the manager may be among the global packages. */
static void find_clutter(struct script_context *context)
{
    const struct tree *tree = context->tree;
    const char *const tools[] = {context->toolchain.npm, context->toolchain.node_gyp, context->program.entry};
    auto_strv struct strv found = {0};
    clutter_find(tree, &found);
    strv_foreach (location, &found) {
        auto_free char *dir = path_join(tree->root, location);
        bool is_tool = false;
        for (size_t i = 0; tree->global && i < COUNT_OF(tools); i++)
            is_tool |= tools[i] && path_below(tools[i], dir);
        if (!is_tool)
            strv_add(&context->clutter, location);
    }
}

/* What the command line says of registries and proxies counts as if a file did. */
static void read_settings(struct script_context *context)
{
    static const char *const shared[] = {"registry", "proxy", "https-proxy", "noproxy"};
    manager_read_npmrc(context->project, &context->npmrc);
    for (size_t i = 0; i < COUNT_OF(shared); i++) {
        auto_free char *name = npmrc_variable(shared[i]);
        if (json_is_string(manager_option(context->project, shared[i])))
            strv_setenv(&context->npmrc.settings, name,
                        json_string_value(manager_option(context->project, shared[i])));
    }
    manager_export_settings(context->project, &context->exported);
}

void script_context_set_variables(const struct script_context *context, bool own, struct strv *env)
{
    const struct toolchain *toolchain = &context->toolchain;
    const char *node = context->program.node ?: toolchain->node;
    strv_setenv(env, "INIT_CWD", context->project->start);
    strv_setenv(env, "npm_config_user_agent", context->user_agent);
    if (node && !context->lifecycle->exports.wraps_itself) {
        strv_setenv(env, "NODE", node);
        strv_setenv(env, "npm_node_execpath", node);
    }
    if (context->program.entry)
        strv_setenv(env, "npm_execpath", context->program.entry);
    if (toolchain->gyp_is_managers)
        strv_setenv(env, "npm_config_node_gyp", toolchain->node_gyp);
    if (context->lifecycle->set_variables)
        context->lifecycle->set_variables(context->project, context->kind, own, env);
}

void script_context_open(struct script_context *context, const struct project *project,
                         const struct tree *tree, enum install_kind kind, const struct user_dirs *user_dirs)
{
    const struct manager_lifecycle *lifecycle = project->manager->lifecycle;
    const struct manager_exports *exports = &lifecycle->exports;
    *context = (struct script_context){
        .project = project,
        .tree = tree,
        .user_dirs = user_dirs,
        .kind = kind,
        .lifecycle = lifecycle,
        .program = manager_program(project),
        .fields = exports->fields && manager_satisfies(project, exports->fields),
        .all_fields = exports->all_fields && manager_satisfies(project, exports->all_fields)};
    tree_foreach (package, tree) {
        if (package->role == TREE_WORKSPACE)
            strv_take(&context->workspaces, tree_path(tree, package));
        context->has_links |= package->role == TREE_LINKED;
    }
    read_settings(context);
    find_toolchain(context);
    context->user_agent = user_agent(context);
    context->shell =
        str_copy(json_string_value(manager_setting(project, "script-shell")) ?: lifecycle->shell);
    script_context_set_variables(context, false, &context->variables);
    auto_strv struct strv env = {0};
    process_environment(&env);
    strv_add_all(&env, &context->exported);
    cache_variables_add(&context->cache_variables, &env, user_dirs->home, project->start);
    find_clutter(context);
}

void script_context_free(struct script_context *context)
{
    toolchain_free(&context->toolchain);
    free(context->shell);
    free(context->user_agent);
    free(context->node_abi);
    strv_free(&context->exported);
    strv_free(&context->variables);
    npmrc_free(&context->npmrc);
    cache_variables_free(&context->cache_variables);
    strv_free(&context->clutter);
    strv_free(&context->workspaces);
    *context = (struct script_context){0};
}

void script_anchors_find(struct script_anchors *found, const struct script_context *context,
                         const struct tree_package *package)
{
    auto_free char *modules = tree_modules(package);
    *found = (struct script_anchors){
        .anchors = {.project = context->project->root,
                    .git = context->project->git,
                    .user_dirs = context->user_dirs,
                    .moved = &context->cache_variables,
                    .manager_files = &context->tree->manager_files,
                    .outside = context->project->outside},
        .modules = path_join(context->project->root, modules ? modules : "node_modules"),
    };
    path_clean(found->modules);
    for (size_t i = 0; i < package->edge_count; i++) {
        const struct tree_edge *edge = &package->edges[i];
        const bool own = edge->kind == TREE_EDGE_REQUIRED || edge->kind == TREE_EDGE_OPTIONAL;
        if ((own || tree_edge_is_peer(edge)) && edge->to && edge->to->role == TREE_INSTALLED &&
            !edge->to->archive) {
            auto_free char *dir = tree_path(context->tree, edge->to);
            strv_addf(own ? &found->deps : &found->peers, "%s=%s", edge->name, dir);
        }
    }
    found->anchors.modules = found->modules;
    found->anchors.deps = &found->deps;
    found->anchors.peers = &found->peers;
}

void script_anchors_free(struct script_anchors *found)
{
    free(found->modules);
    strv_free(&found->deps);
    strv_free(&found->peers);
    *found = (struct script_anchors){0};
}
