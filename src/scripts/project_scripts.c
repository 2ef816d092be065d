#include "scripts/project_scripts.h"

#include "base/path.h"
#include "base/str.h"
#include "os/interrupt.h"
#include "os/process.h"
#include "scripts/built_marker.h"
#include "scripts/pnp_launch.h"
#include "scripts/script_env.h"

#include <string.h>

static const char *const root_events[] = {"preinstall", "install", "postinstall", "prepublish",
                                          "preprepare", "prepare", "postprepare"};

/* The package's script at an index in npm's order, or NULL. Past the last index, `event` is NULL. */
static const char *script_at(const struct tree_package *package, size_t index, const char **event)
{
    if (package->role != TREE_ROOT) {
        *event = index < TREE_EVENTS ? tree_event_name((enum tree_event)index) : NULL;
        return *event ? package->scripts[index] : NULL;
    }
    *event = index < COUNT_OF(root_events) ? root_events[index] : NULL;
    if (!*event)
        return NULL;
    if (str_equal(*event, "install") && package->scripts[TREE_INSTALL])
        return package->scripts[TREE_INSTALL];
    const char *command = json_text(json_object_get(package->manifest, "scripts"), *event);
    return command && *command ? command : NULL;
}

bool project_scripts_exist(const struct tree_package *package)
{
    const char *event = "";
    for (size_t i = 0; event && !tree_is_dependency(package); i++)
        if (script_at(package, i, &event))
            return true;
    return false;
}

bool project_scripts_are_running(const struct project *project)
{
    const char *event = getenv("npm_lifecycle_event");
    return event && str_among(event, root_events, COUNT_OF(root_events)) &&
           str_equal(getenv("npm_config_local_prefix"), project->root);
}

struct hash project_scripts_tree_digest(const struct tree *tree)
{
    auto_buffer struct buffer text = {0};
    tree_foreach (package, tree) {
        const struct identity *identity = &package->identity;
        if (package->role == TREE_INSTALLED && !package->optional)
            buffer_addf(&text, "%s %s\n", package->location, identity->version ? identity->version : "");
    }
    return hash_text(buffer_text(&text));
}

static struct hash fingerprint_of(const struct hash *digest, const struct tree_package *package)
{
    auto_buffer struct buffer text = {0};
    buffer_adds(&text, digest->hex);
    const char *event = "";
    for (size_t i = 0; event; i++) {
        const char *command = script_at(package, i, &event);
        buffer_adds(&text, command ? hash_text(command).hex : "-");
    }
    return hash_text(buffer_text(&text));
}

bool project_scripts_have_run(const struct tree *tree, const struct hash *digest,
                              const struct tree_package *package)
{
    auto_built_marker struct built_marker marker = built_marker_read(tree, package);
    return str_equal(marker.fingerprint, fingerprint_of(digest, package).hex);
}

/* npm's PATH: each node_modules/.bin from the package upward, its own node-gyp, then the user's. */
static void set_path(const struct script_context *context, const char *dir, struct strv *env)
{
    auto_strv struct strv dirs = {0};
    auto_free char *above = str_copy(dir);
    for (char *slash = above + strlen(above); slash; slash = strrchr(above, '/')) {
        *slash = '\0';
        strv_addf(&dirs, "%s/node_modules/.bin", above);
    }
    if (context->toolchain.npm) {
        char *gyp =
            path_join(context->toolchain.npm, "../../node_modules/@npmcli/run-script/lib/node-gyp-bin");
        path_clean(gyp);
        strv_take(&dirs, gyp);
    }
    if (getenv("PATH"))
        strv_add(&dirs, getenv("PATH"));
    auto_free char *path = strv_join(&dirs, ":");
    strv_setenv(env, "PATH", path);
}

static void make_environment(const struct script_context *context, const struct tree_package *package,
                             const char *dir, struct strv *env)
{
    process_environment(env);
    strv_foreach (entry, &context->npmrc.settings) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        strv_setenv(env, name, entry + strlen(name) + 1);
    }
    script_env_package(context, package, env);
    script_env_headers(context, env);
    set_path(context, dir, env);
}

static char *find_shell(const struct script_context *context)
{
    const char *chosen = strv_getenv(&context->npmrc.settings, "npm_config_script_shell");
    if (!chosen || !*chosen)
        return str_copy("/bin/sh");
    char *found = strchr(chosen, '/') ? NULL : process_find(chosen, getenv("PATH"));
    return found ? found : str_copy(chosen);
}

bool project_scripts_run(const struct script_context *context, const struct hash *digest,
                         const struct tree_package *package, project_scripts_announcer *announce,
                         struct error *err)
{
    auto_free char *dir = tree_path(context->tree, package);
    auto_strv struct strv env = {0};
    make_environment(context, package, dir, &env);
    auto_tempdir struct tempdir bins = {0};
    if (!pnp_launch_own(context, package, &env, &bins, err) ||
        !built_marker_clear(context->tree, package, err))
        return false;
    const char *event = "";
    for (size_t i = 0; event; i++) {
        const char *command = script_at(package, i, &event);
        if (!command)
            continue;
        if (interrupt_pending())
            return error_set(err, "interrupted before the %s script of %s", event, dir);
        auto_strv struct strv argv = {0};
        strv_take(&argv, find_shell(context));
        strv_add(&argv, "-c");
        strv_add(&argv, command);
        script_env_event(event, command, &env);
        announce(package, event, command);
        int status;
        if (!process_run(&(struct process){.argv = &argv, .env = &env, .cwd = dir}, &status, err))
            return false;
        if (status)
            return error_set(err, "the %s script of %s/package.json exited with %d", event, dir, status);
    }
    return built_marker_set(context->tree, package, fingerprint_of(digest, package).hex, NULL, err);
}
