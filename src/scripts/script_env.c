#include "scripts/script_env.h"

#include "base/path.h"
#include "base/str.h"
#include "call/environment.h"

#include <fnmatch.h>
#include <string.h>

/* A manifest is hostile, and the kernel limits an environment: what is past these is left out. */
enum {
    MOST_FIELD_VARIABLES = 1024,
    MOST_FIELD_BYTES = 32 << 10,
    MOST_FIELD_DEPTH = 16,
};

/* Patterns: the settings that a dependency's script sees. */
static const char *const passed_settings[] = {
    /* What to build for, and with. */
    "arch", "cpu", "libc", "os", "platform", "runtime", "target", "target_arch", "target_libc",
    "target_platform", "abi", "napi_build_version", "arm_version", "nodedir", "tarball", "disturl",
    "dist_url", "python", "make", "jobs", "msvs_version", "openssl_fips", "build_from_source",
    "*_build_from_source",
    /* Where to download from. */
    "registry", "*_mirror", "*_binary_host", "*_binary_site", "*_binaries_url", "*_cdnurl",
    "*_cdnbinariesurl", "*_download_host", "*_download_base_url", "*_dist_base_url", "*_custom_dir",
    /* How npm itself is to behave. */
    "loglevel", "color", "omit", "include", "only", "fetch_retries", "fetch_timeout", "fetch_retry_*",
    "maxsockets"};

/*
 * Any other setting passes only if its value is a switch. These switches are about the fetch, and would
 * mislead a script.
 */
static const char *const withheld_switches[] = {"ignore_scripts", "git"};

/* With any of these, the addon is for another runtime or version than the running Node. */
static const char *const other_headers[] = {"npm_config_nodedir", "npm_config_target", "npm_config_runtime",
                                            "npm_config_tarball"};

static void set_unless_null(struct strv *env, const char *name, const char *value)
{
    if (value)
        strv_setenv(env, name, value);
}

static char *scalar_text(const json_t *value)
{
    if (json_is_string(value))
        return str_copy(json_string_value(value));
    if (json_is_null(value) || json_is_false(value))
        return str_copy("");
    return json_dumps(value, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
}

static void set_flattened(const char *name, json_t *value, int depth, struct strv *env)
{
    if (!value || depth > MOST_FIELD_DEPTH || env->count > MOST_FIELD_VARIABLES || strchr(name, '='))
        return;
    const char *key;
    size_t index;
    json_t *member;
    if (json_is_object(value)) {
        json_object_foreach (value, key, member) {
            auto_free char *inner = str_format("%s_%s", name, key);
            set_flattened(inner, member, depth + 1, env);
        }
    } else if (json_is_array(value)) {
        json_array_foreach (value, index, member) {
            auto_free char *inner = str_format("%s_%zu", name, index);
            set_flattened(inner, member, depth + 1, env);
        }
    } else {
        auto_free char *text = scalar_text(value);
        if (text && strlen(name) + strlen(text) <= MOST_FIELD_BYTES)
            strv_setenv(env, name, text);
    }
}

static void set_manifest(const struct tree_package *package, struct strv *env)
{
    static const char *const fields[] = {"name", "version", "config", "engines"};
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        auto_free char *name = str_format("npm_package_%s", fields[i]);
        set_flattened(name, json_object_get(package->manifest, fields[i]), 0, env);
    }
    auto_json json_t *bins = json_object();
    for (size_t i = 0; i < package->bin_count; i++)
        json_object_set_new(bins, package->bins[i].name, json_string(package->bins[i].target));
    set_flattened("npm_package_bin", bins, 0, env);
}

void script_env_package(const struct script_context *context, const struct tree_package *package,
                        struct strv *env)
{
    auto_free char *dir = tree_path(context->tree, package);
    auto_free char *manifest = path_join(dir, "package.json");
    strv_setenv(env, "INIT_CWD", context->project->start);
    strv_setenv(env, "npm_command", "install");
    strv_setenv(env, "npm_config_local_prefix", context->project->root);
    strv_setenv(env, "npm_config_user_agent", context->user_agent);
    strv_setenv(env, "npm_package_json", manifest);
    set_unless_null(env, "NODE", context->toolchain.node);
    set_unless_null(env, "npm_node_execpath", context->toolchain.node);
    set_unless_null(env, "npm_execpath", context->toolchain.npm);
    set_unless_null(env, "npm_config_node_gyp", context->toolchain.node_gyp);
    if (package->role != TREE_ROOT) {
        set_unless_null(env, "npm_package_integrity", package->identity.checksum);
        strv_setenv(env, "npm_package_optional", package->optional ? "true" : "");
        strv_setenv(env, "npm_package_dev", package->dev ? "true" : "");
        strv_setenv(env, "npm_package_peer", package->peer ? "true" : "");
        strv_setenv(env, "npm_package_dev_optional",
                    package->dev_optional && !package->dev && !package->optional ? "true" : "");
    }
    set_manifest(package, env);
}

void script_env_event(const char *event, const char *command, struct strv *env)
{
    strv_setenv(env, "npm_lifecycle_event", event);
    strv_setenv(env, "npm_lifecycle_script", command);
}

static bool is_passed(const char *setting, const char *value)
{
    if (environment_is_switch(value))
        return !str_among(setting, withheld_switches, COUNT_OF(withheld_switches)) &&
               !strstr(setting, "proxy");
    for (size_t i = 0; i < COUNT_OF(passed_settings); i++)
        if (fnmatch(passed_settings[i], setting, 0) == 0)
            return environment_is_plain(value);
    return false;
}

void script_env_settings(const struct script_context *context, const struct strv *granted, struct strv *env)
{
    strv_foreach (entry, &context->npmrc.settings) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        const char *value = entry + strlen(name) + 1;
        const bool derived = strv_has(&context->npmrc.derived, name) && !environment_is_switch(value);
        if ((!derived && is_passed(name + strlen("npm_config_"), value)) || strv_has(granted, name))
            strv_setenv(env, name, value);
    }
}

void script_env_headers(const struct script_context *context, struct strv *env)
{
    for (size_t i = 0; i < COUNT_OF(other_headers); i++) {
        const char *value = strv_getenv(env, other_headers[i]);
        if (value && *value && !str_equal(value, "node"))
            return;
    }
    set_unless_null(env, "npm_config_nodedir", context->toolchain.node_dir);
}
