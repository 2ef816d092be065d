#include "scripts/script_call.h"

#include "base/path.h"
#include "base/str.h"
#include "call/environment.h"
#include "managers/manager.h"
#include "os/disk_path.h"
#include "os/process.h"
#include "os/system.h"
#include "policy/hints.h"
#include "policy/host.h"
#include "scripts/file_rules.h"
#include "scripts/script_env.h"
#include "scripts/script_path.h"

#include <string.h>

/* Packages compile side by side, so each one's share of the machine is bounded. */
enum {
    MOST_COMPILERS = 4
};

void script_call_add_step(const struct script_context *context, const char *event, const char *script,
                          struct call *call)
{
    const struct manager_in_jail *jail = &context->lifecycle->jail;
    if (!script)
        return;
    /* A shell of the user's that the jail does not have gives way to the system's of that name, or to sh. */
    auto_free char *shell =
        context->shell ? process_find(path_name(context->shell), strv_getenv(&call->env, "PATH")) : NULL;
    auto_free char *command = lifecycle_command(context->project, script) ?: str_copy(":");
    struct call_step *step = call_add_step(call, event);
    strv_add(&step->argv, shell ?: "/bin/sh");
    strv_add(&step->argv, "-c");
    strv_add(&step->argv, command);
    script_env_event(context, event, script, &step->env);
    if (jail->root)
        strv_setenv(&step->env, jail->root, call->cwd);
    /* Unless the script plainly starts the manager, a listing above its directory is a denial to report. */
    call->lists_parents |= jail->lists_parents && (!context->toolchain.node || strstr(command, "npm_") ||
                                                   strstr(command, context->project->manager->command));
}

/* Two settings name files of the user's that a script has to read. */
static void grant_files_in_settings(const struct script_context *context, struct call *call)
{
    const char *node_dir = strv_getenv(&call->env, "npm_config_nodedir");
    if (node_dir && node_dir[0] == '/') {
        auto_free char *headers = path_join(node_dir, "include/node");
        jail_plan_add(&call->plan, JAIL_READ, headers);
    }
    const char *certificates = strv_getenv(&context->exported, "npm_config_cafile");
    if (certificates && certificates[0] == '/' && !path_is_directory(certificates)) {
        strv_setenv(&call->env, "npm_config_cafile", certificates);
        jail_plan_add(&call->plan, JAIL_READ, certificates);
    }
}

/* A variable that is granted stays the user's to set. */
static void add_hinted(enum hint kind, const struct permit *permit, struct call *call)
{
    auto_strv struct strv settings = {0};
    hints_list(kind, &settings);
    strv_foreach (setting, &settings) {
        auto_free char *name = str_copy_n(setting, strcspn(setting, "="));
        if (!strv_has(&permit->env, name))
            strv_putenv(&call->env, setting);
    }
}

static void add_environment(const struct script_context *context, const struct tree_package *package,
                            const struct permit *permit, struct call *call)
{
    environment_keep(call);
    strv_foreach (entry, &permit->baseline_env)
        strv_putenv(&call->env, entry);
    script_env_settings(context, permit, &call->env);
    strv_foreach (name, &permit->env) {
        environment_grant(call, name);
        if (script_env_granted_setting(context, name))
            strv_add_once(&call->secrets, script_env_granted_setting(context, name));
    }
    strv_foreach (entry, &context->variables)
        strv_putenv(&call->env, entry);
    script_env_package(context, package, &call->env);
    grant_files_in_settings(context, call);
    /* The tools' own housekeeping would show up as the package's denials. */
    add_hinted(HINT_QUIET, permit, call);
    script_env_headers(context, package, &call->env);
    if (!strv_getenv(&call->env, "JOBS")) {
        const size_t processors = system_processors();
        strv_addf(&call->env, "JOBS=%zu", processors < MOST_COMPILERS ? processors : MOST_COMPILERS);
    }
}

/* Only a value from the user grants its host. A value from the catalog or the package does not. */
static void add_mirrors(const struct script_context *context, const struct permit *permit, struct call *call)
{
    auto_strv struct strv values = {0};
    script_env_settings(context, permit, &values);
    strv_foreach (name, &permit->env) {
        const char *value = getenv(name);
        if (value)
            strv_setenv(&values, name, value);
    }
    host_add_mirrors(&permit->env, &values, &call->plan.network.user_hosts);
}

static json_t *subject_of(const struct tree_package *package, const struct permit *permit)
{
    const struct identity *identity = &package->identity;
    auto_free char *origin = identity_origin(identity);
    return json_pack("{so so so so so so}", "name", json_from_bytes(identity->name), "version",
                     json_from_bytes(identity->version), "path", json_from_bytes(package->location), "source",
                     json_from_bytes(origin), "checksum", json_from_bytes(identity->checksum), "grant",
                     permit_to_json(permit));
}

bool script_call(const struct script_context *context, const struct tree_package *package,
                 const struct permit *permit, struct call *call, struct error *err)
{
    call->label = identity_label(&package->identity);
    call->subject = subject_of(package, permit);
    call->cwd = tree_path(context->tree, package);
    add_environment(context, package, permit, call);
    script_path_add(context, package, permit, call);
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        script_call_add_step(context, tree_event_name(event), package->scripts[event], call);
    call->plan.network.any_public_host = permit->any_public_host;
    strv_add_all(&call->plan.network.public_hosts, &permit->public_hosts);
    strv_add_all(&call->plan.network.user_hosts, &permit->user_hosts);
    strv_foreach (setting, &context->npmrc.settings)
        if (strstr(setting, "proxy="))
            strv_add(&call->plan.network.proxy_settings, setting);
    add_mirrors(context, permit, call);
    /* With no network every attempt is denied, and some tools would go on trying for minutes. */
    if (!jail_network_is_open(&call->plan.network))
        add_hinted(HINT_OFFLINE, permit, call);
    return file_rules_grant(context, package, permit, call, err);
}
