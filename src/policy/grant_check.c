/* Which grants are well formed. For the fields that nub knows, these are nub's rules. */
#include "policy/grant.h"

#include "base/str.h"
#include "policy/anchor.h"
#include "policy/host.h"
#include "policy/sensitive.h"
#include "policy/shape.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define FIELDS "read, write, network, hosts, paths, writePaths, env, notes"

enum {
    MOST_ITEMS = 1000
};

typedef bool check_item(const char *text, struct error *err);

static bool check_host(const char *text, struct error *err)
{
    auto_free char *host = host_canonical(text, err);
    return host != NULL;
}

static bool check_home_cache(const char *text, struct error *err)
{
    if (!*text || strchr("/\\~$", *text) || text[1] == ':')
        return error_input(err, "\"%s\" must be relative to the home", text);
    auto_free char *path = str_format("%s%s", anchor_prefix(ANCHOR_HOME), text);
    return anchor_check(path, err);
}

bool grant_check_env(const char *name, enum grant_author author, struct error *err)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    if (strchr(name, '='))
        return error_input(err, "give only the name of the variable: %.*s", (int)strcspn(name, "="), name);
    if (!*name || name[strspn(name, letters)] || isdigit((unsigned char)*name) || *name == '-')
        return error_input(err, "\"%s\" is not the name of a variable", name);
    if (author == GRANT_BY_CATALOG && sensitive_env(name))
        return error_input(err, "%s looks like a credential, which only a project may grant", name);
    if (author == GRANT_BY_CATALOG && sensitive_env_loads_code(name))
        return error_input(err, "%s makes programs load code, so only a project may grant it", name);
    return true;
}

const char *grant_why_unpassable(const char *name)
{
    static const char by_manager[] = "the package manager sets it for each script",
                      by_shell[] = "the script's shell sets it",
                      by_stockade[] = "Stockade sets it for every script";
    static const char *const rows[][2] = {
        {"PATH", "a script's PATH is made from yours. For a program that it may not open, use --read"},
        {"PWD", by_shell},
        {"PPID", by_shell},
        {"INIT_CWD", by_manager},
        {"NODE", by_manager},
        {"NPM_CONFIG_WORKSPACE_DIR", by_stockade},
        {"PNPM_SCRIPT_SRC_DIR", by_manager},
        {"STOCKADE_PACKAGE", by_stockade},
        {"npm_command", by_manager},
        {"npm_config_local_prefix", by_manager},
        {"npm_config_node_gyp", by_manager},
        {"npm_config_npm_version", by_manager},
        {"npm_config_user_agent", by_manager},
        {"*npm_config_verify_deps_before_run", by_manager},
        {"npm_execpath", by_manager},
        {"npm_lifecycle_*", by_manager},
        {"npm_node_execpath", by_manager},
        {"npm_package_*", by_manager},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (fnmatch(rows[i][0], name, 0) == 0)
            return rows[i][1];
    return NULL;
}

bool grant_check_bin(const char *name, struct error *err)
{
    return (name[0] && !strchr(name, '/')) || error_input(err, "\"%s\" is not the name of a command", name);
}

static bool check_user_env(const char *name, struct error *err)
{
    return grant_check_env(name, GRANT_BY_USER, err);
}

static bool check_catalog_env(const char *name, struct error *err)
{
    return grant_check_env(name, GRANT_BY_CATALOG, err);
}

static bool check_list(const json_t *list, check_item *check, const char *place, struct error *err)
{
    if (!shape_is(list, JSON_ARRAY, place, err))
        return false;
    if (json_array_size(list) > MOST_ITEMS)
        return error_input(err, "%s: has more than %d items", place, MOST_ITEMS);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        auto_free char *inner = str_format("%s[%zu]", place, i);
        if (!shape_is(item, JSON_STRING, inner, err))
            return false;
        if (!check(json_string_value(item), err))
            return error_wrap(err, "%s", inner);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (json_equal(item, json_array_get(list, earlier)))
                return error_input(err, "%s: \"%s\" is repeated", inner, json_string_value(item));
    }
    return true;
}

static bool check_scopes(const json_t *value, const char *keys, const char *place, struct error *err)
{
    if (str_equal(json_string_value(value), "disk"))
        return true;
    if (!json_is_object(value))
        return error_input(err, "%s: must be \"disk\", or an object with some of: %s", place, keys);
    if (!shape_keys(value, keys, place, err))
        return false;
    for (const struct scope_name *scope = scope_names; scope->name; scope++)
        if (!shape_optional(value, scope->name, JSON_TRUE, place, err))
            return false;
    return true;
}

static bool check_paths(const json_t *value, enum grant_author author, const char *place, struct error *err)
{
    static const char *const axes[] = {"read", "write"};
    if (!shape_keys(value, "read, write", place, err))
        return false;
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        const json_t *list = json_object_get(value, axes[i]);
        auto_free char *inner = shape_place(place, axes[i]);
        if (list &&
            !check_list(list, author == GRANT_BY_USER ? anchor_check_in_policy : anchor_check, inner, err))
            return false;
        count += json_array_size(list);
    }
    const json_t *written = json_object_get(value, "write");
    auto_free char *at_write = shape_place(place, "write");
    if (written && !check_list(written, anchor_check_writable, at_write, err))
        return false;
    return count || error_input(err, "%s: is empty. Name a path, or leave it out", place);
}

static bool check_field(const char *key, const json_t *value, enum grant_author author, const char *place,
                        struct error *err)
{
    if ((json_is_object(value) && !json_object_size(value)) ||
        (json_is_array(value) && !json_array_size(value)))
        return error_input(err, "%s: is empty. Leave it out", place);
    if (str_equal(key, "read"))
        return check_scopes(value, "project, userHome", place, err);
    if (str_equal(key, "write"))
        return check_scopes(value, "deps, project, userHome", place, err);
    if (str_equal(key, "network"))
        return json_is_true(value) ||
               error_input(err, "%s: must be true. For no network, leave it out", place);
    if (str_equal(key, "hosts"))
        return check_list(value, check_host, place, err);
    if (str_equal(key, "paths"))
        return check_paths(value, author, place, err);
    if (str_equal(key, "writePaths"))
        return check_list(value, check_home_cache, place, err);
    if (str_equal(key, "env"))
        return check_list(value, author == GRANT_BY_USER ? check_user_env : check_catalog_env, place, err);
    if (str_equal(key, "bins"))
        return check_list(value, grant_check_bin, place, err);
    return shape_is(value, str_equal(key, "notes") ? JSON_STRING : JSON_OBJECT, place, err);
}

/* `outer` is the grant that an overlay lies on, or NULL. */
static bool check_level(const json_t *value, const json_t *outer, enum grant_author author, const char *place,
                        struct error *err)
{
    auto_free char *fields = str_format(FIELDS "%s%s", author == GRANT_BY_USER ? ", bins" : "",
                                        outer ? "" : ", linux, macos, win");
    if (!shape_keys(value, fields, place, err))
        return false;
    auto_strv struct strv keys = {0};
    shape_list_keys(value, &keys);
    strv_foreach (key, &keys) {
        const json_t *member = json_object_get(value, key);
        auto_free char *inner = shape_place(place, key);
        if (!json_is_null(member) && !check_field(key, member, author, inner, err))
            return false;
    }
    const unsigned read = scope_from_json(json_object_get(value, "read") ?: json_object_get(outer, "read"));
    unsigned write = scope_from_json(json_object_get(value, "write") ?: json_object_get(outer, "write"));
    unsigned needed = read;
    scope_tidy(&needed, &write);
    return needed == read ||
           error_input(err, "%s: \"read\" names a scope that \"write\" already covers. Leave it out", place);
}

bool grant_check(const json_t *value, enum grant_author author, const char *place, struct error *err)
{
    if (!check_level(value, NULL, author, place, err))
        return false;
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
        const json_t *overlay = json_object_get(value, grant_os_key(os));
        auto_free char *inner = shape_place(place, grant_os_key(os));
        if (overlay && !check_level(overlay, value, author, inner, err))
            return false;
    }
    return true;
}
