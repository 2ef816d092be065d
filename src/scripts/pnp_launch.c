#include "scripts/pnp_launch.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "managers/yarn/pnp_map.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/process.h"
#include "scripts/bin_names.h"

#include <ctype.h>
#include <string.h>

/* Node splits NODE_OPTIONS at blanks, except between double quotes. */
static void add_word(struct buffer *options, const char *word)
{
    const char *quote = strpbrk(word, " \t\n\"") ? "\"" : "";
    buffer_adds(options, quote);
    for (; *word; word++)
        buffer_addf(options, "%s%c", *quote && strchr("\"\\", *word) ? "\\" : "", *word);
    buffer_adds(options, quote);
}

static void add_file_url(struct buffer *options, const char *path)
{
    buffer_adds(options, "file://");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++) {
        if (*at < 0x80 && (isalnum(*at) || strchr("/-._@+,=:", *at)))
            buffer_addf(options, "%c", *at);
        else
            buffer_addf(options, "%%%02X", *at);
    }
}

/* Stockade may itself have been started by Yarn, in this project or in another. */
static void add_other_options(struct buffer *options, const char *before)
{
    auto_strv struct strv words = {0};
    strv_split(&words, before, ' ');
    for (size_t i = 0; i < words.count; i++) {
        const char *next = words.items[i + 1] ?: "";
        if (str_starts(words.items[i], "--") &&
            (str_ends(next, PNP_RUNTIME) || str_ends(next, PNP_ESM_LOADER)))
            i++;
        else
            buffer_addf(options, " %s", words.items[i]);
    }
}

static void set_variables(const struct tree *tree, struct strv *env)
{
    auto_free char *runtime = path_join(tree->root, PNP_RUNTIME),
                   *loader = path_join(tree->root, PNP_ESM_LOADER);
    auto_buffer struct buffer options = {0};
    buffer_adds(&options, "--require ");
    add_word(&options, runtime);
    if (path_exists(loader)) {
        buffer_adds(&options, " --experimental-loader ");
        add_file_url(&options, loader);
    }
    add_other_options(&options, strv_getenv(env, "NODE_OPTIONS") ?: "");
    strv_setenv(env, "NODE_OPTIONS", options.data);
}

/* Yarn gives Node whatever is not a compiled program, whatever its first line says. */
static bool is_compiled(const char *file)
{
    static const char magic[] = {0x7f, 'E', 'L', 'F'};
    char start[sizeof magic];
    auto_fd int fd = open(file, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    return str_ends(file, ".exe") || str_ends(file, ".bin") ||
           (fd >= 0 && read(fd, start, sizeof start) == sizeof start &&
            memcmp(start, magic, sizeof magic) == 0);
}

static bool may_have_name(const struct tree *tree, const struct tree_package *owner, const char *name,
                          const char *jail_path)
{
    if (strchr(name, '='))
        return false;
    if (!jail_path)
        return !bin_names_program(tree, owner, name);
    auto_free char *tool = process_find(name, jail_path);
    return !(tool && bin_yields_to(owner, true, tool)) && !bin_names_tool(owner, name);
}

static void add_wrappers(const struct tree *tree, const struct tree_package *owner,
                         const struct pnp_launch_terms *terms, struct strv *wrappers)
{
    auto_free char *dir = tree_path(tree, owner), *node = text_shell_word(terms->node ?: "node");
    for (const struct tree_bin *bin = owner->bins; bin && bin < owner->bins + owner->bin_count; bin++) {
        if (!may_have_name(tree, owner, bin->name, terms->jail_path))
            continue;
        auto_free char *file = path_join(dir, bin->target), *word = text_shell_word(file);
        auto_free char *text =
            str_format("#!/bin/sh\nexec %s %s \"$@\"\n", is_compiled(file) ? "" : node, word);
        strv_setenv(wrappers, bin->name, text);
    }
}

/* As under Yarn, of two bins with one name the later stands. */
void pnp_launch(const struct tree *tree, const struct tree_package *package,
                const struct pnp_launch_terms *terms, struct strv *env, struct strv *wrappers)
{
    if (!tree->mapped)
        return;
    set_variables(tree, env);
    add_wrappers(tree, package, terms, wrappers);
    for (size_t i = 0; i < package->edge_count; i++) {
        const struct tree_package *to = package->edges[i].to;
        if (to && (tree_is_dependency(to) || !tree_is_dependency(package)))
            add_wrappers(tree, to, terms, wrappers);
    }
}

/*
 * The toolchain's node-gyp needs no map, and fails under Yarn 3's changes to `fs`. What it starts does need
 * the map, so it gets NODE_OPTIONS back once it is running.
 */
void pnp_launch_wrap_node_gyp(const struct toolchain *toolchain, struct strv *wrappers)
{
    if (!toolchain->node || !toolchain->node_gyp)
        return;
    auto_free char *node = text_shell_word(toolchain->node), *gyp = text_shell_word(toolchain->node_gyp);
    auto_free char *text =
        str_format("#!/bin/sh\nNODE_OPTIONS= exec %s -e 'process.env.NODE_OPTIONS = process.argv.pop(); "
                   "require(process.argv[1])' -- %s \"$@\" \"$NODE_OPTIONS\"\n",
                   node, gyp);
    strv_setenv(wrappers, "node-gyp", text);
}

void pnp_launch_jailed(const struct script_context *context, const struct tree_package *package,
                       struct call *call)
{
    const struct toolchain *toolchain = &context->toolchain;
    auto_free char *path = str_copy(strv_getenv(&call->env, "PATH") ?: "");
    pnp_launch(context->tree, package, &(struct pnp_launch_terms){toolchain->node, path}, &call->env,
               &call->wrappers);
    pnp_launch_wrap_node_gyp(toolchain, &call->wrappers);
}
