#include "policy/cache_variables.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "policy/anchor.h"

#include <ctype.h>
#include <string.h>

/* As words_of gives them. The first that fits decides. */
static const char *const endings[] = {"-config-cache-", "-cache-",      "-cache-dir-",    "-cache-directory-",
                                      "-cache-folder-", "-cache-path-", "-browsers-path-"};

static const struct {
    const char *name, *usual;
} xdg_dirs[] = {{"XDG_CACHE_HOME", ".cache"},
                {"XDG_CONFIG_HOME", ".config"},
                {"XDG_DATA_HOME", ".local/share"},
                {"XDG_STATE_HOME", ".local/state"}};

static const char *usual_of(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(xdg_dirs); i++)
        if (str_equal(name, xdg_dirs[i].name))
            return xdg_dirs[i].usual;
    return NULL;
}

/* "-some-tool-": in lower case, with a dash around each word. The caller frees. */
static char *words_of(const char *name)
{
    char *words = str_format("-%s-", name);
    for (char *at = words; *at; at++)
        *at = isalnum((unsigned char)*at) ? (char)tolower((unsigned char)*at) : '-';
    return words;
}

static char *tool_of(const char *name)
{
    auto_free char *words = words_of(name);
    const char *own = str_after(words, "-npm-config") ?: words;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (str_ends(own, endings[i]) && strlen(own) > strlen(endings[i]) + 1)
            return str_copy_n(own + 1, strlen(own) - 1 - strlen(endings[i]));
    return NULL;
}

/* SOME_CACHE often holds a server's address, with its password. */
static bool may_be_a_path(const char *name, const char *value)
{
    auto_free char *lower = words_of(name);
    return !strpbrk(value, value[0] == '/' ? ":=" : ":=@,") &&
           (strchr(value, '/') || value[0] == '.' || !str_ends(lower, "-cache-"));
}

void cache_variables_add(struct cache_variables *variables, const struct strv *env, const char *home,
                         const char *start)
{
    static const char *const switches[] = {"0", "1", "true", "false"};
    strv_foreach (entry, env) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        const char *value = entry + strlen(name) + (entry[strlen(name)] == '=');
        auto_free char *tool = tool_of(name);
        const char *usual = value[0] == '/' ? usual_of(name) : NULL;
        const bool is_switch = str_among(value, switches, COUNT_OF(switches));
        if (!usual && !(tool && *value && (is_switch || may_be_a_path(name, value))))
            continue;
        char *path = is_switch                 ? NULL
                     : str_starts(value, "~/") ? path_join(home, value + 2)
                                               : path_join(start, value);
        if (path)
            path_clean(path);
        *MEM_APPEND(variables->items, variables->count) =
            (struct cache_variable){TAKE(name), str_copy(value), TAKE(tool), usual, path};
    }
}

void cache_variables_free(struct cache_variables *variables)
{
    for (size_t i = 0; i < variables->count; i++) {
        free(variables->items[i].name);
        free(variables->items[i].value);
        free(variables->items[i].tool);
        free(variables->items[i].path);
    }
    free(variables->items);
    *variables = (struct cache_variables){0};
}

bool cache_variable_names(const struct cache_variable *variable, const char *package)
{
    auto_free char *words = words_of(package), *tool = words_of(variable->tool);
    return strstr(words, tool) != NULL;
}

bool cache_variable_is_for(const struct cache_variable *variable, const char *cache)
{
    if (!variable->tool)
        return path_below(cache, variable->usual) != NULL;
    auto_free char *words = words_of(path_name(cache)), *tool = words_of(variable->tool);
    return str_ends(words, tool);
}

char *cache_variable_move(const struct cache_variable *variable, const char *cache)
{
    if (!variable->path || !cache_variable_is_for(variable, cache))
        return NULL;
    return path_join(variable->path, variable->tool ? "" : path_below(cache, variable->usual));
}

char *cache_variables_find_grant(const struct cache_variables *variables, const char *path)
{
    const char *home = anchor_prefix(ANCHOR_HOME);
    auto_free char *usual = NULL;
    for (size_t i = 0; variables && i < variables->count; i++) {
        const struct cache_variable *variable = &variables->items[i];
        const char *below = variable->path ? path_below(path, variable->path) : NULL;
        if (variable->tool &&
            (below || (variable->path && path_below(variable->path, path) && !path_exists(path))))
            return str_format("%s.cache/%s/", home, variable->tool);
        if (!usual && below && *below)
            usual = str_format("%s%s/%s", home, variable->usual, below);
    }
    return TAKE(usual);
}
