#include "scripts/script_env.h"

#include "base/path.h"
#include "base/str.h"
#include "call/environment.h"
#include "os/disk_path.h"

#include <ctype.h>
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
    "target_platform", "abi", "napi_build_version", "arm_version", "nodedir", "devdir", "tarball", "disturl",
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
static const char *const other_headers[] = {"nodedir", "target", "runtime", "tarball"};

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

/* Where a manager exports all of a manifest, it also spells each name as a shell could. */
struct flattening {
    struct strv *env;
    bool plain_names;
};

static void set_flattened(const struct flattening *how, const char *name, json_t *value, int depth)
{
    if (!value || depth > MOST_FIELD_DEPTH || how->env->count > MOST_FIELD_VARIABLES || strchr(name, '='))
        return;
    const char *key;
    size_t index;
    json_t *member;
    if (json_is_object(value)) {
        json_object_foreach (value, key, member) {
            auto_free char *inner = str_format("%s_%s", name, key);
            if (!how->plain_names || key[0] != '_')
                set_flattened(how, inner, member, depth + 1);
        }
    } else if (json_is_array(value)) {
        json_array_foreach (value, index, member) {
            auto_free char *inner = str_format("%s_%zu", name, index);
            set_flattened(how, inner, member, depth + 1);
        }
    } else {
        auto_free char *text = scalar_text(value), *spelled = str_copy(name);
        for (char *at = spelled; how->plain_names && *at; at++)
            *at = isalnum((unsigned char)*at) ? *at : '_';
        if (text && strlen(name) + strlen(text) <= MOST_FIELD_BYTES)
            strv_setenv(how->env, spelled, text);
    }
}

/* The fields that scripts depend on come first, since there is a limit. */
static void set_manifest(const struct script_context *context, const struct tree_package *package,
                         struct strv *env)
{
    static const char *const fields[] = {"name", "version", "config", "engines"};
    const struct flattening how = {env, !context->lifecycle->exports.lock_fields};
    auto_json json_t *shown = json_object(), *bins = json_object();
    for (size_t i = 0; i < (context->fields ? COUNT_OF(fields) : 2); i++)
        json_object_set(shown, fields[i], json_object_get(package->manifest, fields[i]));
    for (size_t i = 0; context->fields && i < package->bin_count; i++)
        json_object_set_new(bins, package->bins[i].name, json_string(package->bins[i].target));
    json_object_set(shown, "bin",
                    how.plain_names && context->fields ? json_object_get(package->manifest, "bin") : bins);
    if (context->all_fields)
        json_object_update_missing(shown, package->manifest);
    set_flattened(&how, "npm_package", shown, 0);
}

/* Whether a package's address holds no login or token. A repository's ends in a commit, and may name the user
 * git. */
static bool is_plain_source(const struct identity *identity)
{
    const char *source = identity->source, *rest = str_after(source, "git+ssh://git@");
    auto_free char *address =
        identity->kind == SOURCE_GIT
            ? str_format("%s%.*s", rest ? "ssh://" : "", (int)strcspn(rest ?: source, "#"), rest ?: source)
            : str_copy(source);
    return environment_is_plain(address);
}

static void set_lock_fields(const struct tree_package *package, struct strv *env)
{
    const struct identity *identity = &package->identity;
    const char *resolved = package->role == TREE_INSTALLED ? identity->source : NULL;
    if (!resolved || is_plain_source(identity))
        strv_setenv(env, "npm_package_resolved", resolved ?: "null");
    strv_setenv(env, "npm_package_integrity", identity->checksum ?: "null");
    strv_setenv(env, "npm_package_optional", package->optional ? "true" : "");
    strv_setenv(env, "npm_package_dev", package->dev ? "true" : "");
    strv_setenv(env, "npm_package_peer", package->peer ? "true" : "");
    strv_setenv(env, "npm_package_dev_optional",
                package->dev_optional && !package->dev && !package->optional ? "true" : "");
}

void script_env_package(const struct script_context *context, const struct tree_package *package,
                        struct strv *env)
{
    const struct manager_exports *exports = &context->lifecycle->exports;
    auto_free char *dir = tree_path(context->tree, package);
    auto_free char *manifest = path_join(dir, "package.json");
    set_manifest(context, package, env);
    if (!context->all_fields)
        strv_setenv(env, "npm_package_json", manifest);
    if (exports->directory)
        strv_setenv(env, exports->directory, dir);
    if (exports->lock_fields && package->role != TREE_ROOT)
        set_lock_fields(package, env);
}

void script_env_event(const struct script_context *context, const char *event, const char *command,
                      struct strv *env)
{
    strv_setenv(env, "npm_lifecycle_event", event);
    if (!context->lifecycle->exports.wraps_itself)
        strv_setenv(env, "npm_lifecycle_script", command);
}

static bool is_passed(const char *setting, const char *value)
{
    if (environment_is_switch(value))
        return !str_among(setting, withheld_switches, COUNT_OF(withheld_switches)) &&
               !strstr(setting, "proxy");
    return str_matches_any(setting, passed_settings, COUNT_OF(passed_settings)) &&
           environment_is_plain(value);
}

static void pass_setting(const struct script_context *context, const char *entry, struct strv *env)
{
    auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
    const char *value = entry + strlen(name) + 1;
    const bool derived = strv_has(&context->npmrc.derived, name) && !environment_is_switch(value);
    if (!derived && is_passed(name + strlen("npm_config_"), value))
        strv_setenv(env, name, value);
}

void script_env_settings(const struct script_context *context, const struct permit *permit, struct strv *env)
{
    /* A manager that the script starts cannot read the user's files. */
    if (permit->any_public_host || permit->public_hosts.count || permit->user_hosts.count)
        strv_foreach (entry, &context->npmrc.settings)
            if (str_starts(entry, "npm_config_registry="))
                pass_setting(context, entry, env);
    strv_foreach (entry, &context->exported)
        pass_setting(context, entry, env);
    strv_foreach (name, &permit->env)
        set_unless_null(env, name, script_env_granted_setting(context, name));
}

const char *script_env_granted_setting(const struct script_context *context, const char *name)
{
    return strv_getenv(&context->exported, name) ?: strv_getenv(&context->npmrc.settings, name);
}

/* node-gyp takes its options from two kinds of variable, and from its command line. */
static bool chooses_headers(const struct tree_package *package, const struct strv *env, const char *option)
{
    static const char *const prefixes[] = {"npm_config_", "npm_package_config_node_gyp_"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        auto_free char *name = str_format("%s%s", prefixes[i], option);
        const char *value = strv_getenv(env, name);
        if (value && *value && !str_equal(value, "node"))
            return true;
    }
    auto_free char *assignment = str_format("npm_config_%s=", option);
    for (enum tree_event event = 0; event < TREE_EVENTS; event++) {
        if (strstr(package->scripts[event] ?: "", assignment))
            return true;
        for (const char *at = package->scripts[event] ?: ""; (at = strstr(at, "gyp ")); at++) {
            auto_free char *command = str_copy_n(at, strcspn(at, ";&|\n")),
                           *flag = str_format("* --%s[= ]*", option);
            if (fnmatch(flag, command, 0) == 0)
                return true;
        }
    }
    return false;
}

/*
 * A Node that shares libuv, OpenSSL and zlib has their headers beside its own directory, as conda's does, or
 * in the prefix that holds its Cellar, as Homebrew's does.
 */
static void add_shared_headers(const char *node_dir, struct strv *env)
{
    const char *cellar = strstr(node_dir, "/Cellar/");
    auto_free char *prefix = str_copy_n(node_dir, cellar ? (size_t)(cellar - node_dir) : strlen(node_dir));
    auto_free char *own = path_join(node_dir, "include/node/uv.h"),
                   *shared = path_join(prefix, "include/uv.h");
    /* make and a shell would both read a quotation. */
    if (path_exists(own) || !path_exists(shared) || strpbrk(node_dir, "'$#\n"))
        return;
    const char *given = strv_getenv(env, "CPPFLAGS");
    auto_free char *flags = str_format("%s%s-idirafter '%s/include'", given ?: "", given ? " " : "", prefix);
    strv_setenv(env, "CPPFLAGS", flags);
}

void script_env_headers(const struct script_context *context, const struct tree_package *package,
                        struct strv *env)
{
    for (size_t i = 0; i < COUNT_OF(other_headers); i++)
        if (chooses_headers(package, env, other_headers[i]))
            return;
    if (!context->toolchain.node_dir)
        return;
    strv_setenv(env, "npm_config_nodedir", context->toolchain.node_dir);
    add_shared_headers(context->toolchain.node_dir, env);
}
