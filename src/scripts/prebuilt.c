#include "scripts/prebuilt.h"

#include "base/str.h"
#include "policy/hints.h"
#include "policy/host.h"

#include <ctype.h>
#include <string.h>

enum {
    MOST_FIELD_BYTES = 1024
};

#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."

static bool uses(const struct tree_package *package, const char *tool)
{
    for (const struct tree_edge *edge = package->edges; edge < package->edges + package->edge_count; edge++)
        for (size_t i = 0; edge->to && i < edge->to->bin_count; i++)
            if (str_equal(edge->to->bins[i].name, tool))
                return true;
    for (enum tree_event event = 0; event < TREE_EVENTS; event++) {
        const char *command = package->scripts[event] ?: "";
        for (const char *at = command; (at = strstr(at, tool)); at++)
            if ((at == command || strchr(" (;&|/", at[-1])) && strchr(" );&|", at[strlen(tool)]))
                return true;
    }
    return false;
}

void prebuilt_list_tools(const struct tree_package *package, struct strv *tools)
{
    auto_strv struct strv known = {0};
    hints_keys(HINT_PREBUILT, &known);
    strv_foreach (tool, &known)
        if (uses(package, tool))
            strv_add(tools, tool);
}

/* `path` is keys joined by dots. */
static const char *field(const json_t *value, const char *path)
{
    auto_strv struct strv keys = {0};
    strv_split(&keys, path, '.');
    strv_foreach (key, &keys)
        value = json_object_get(value, key);
    return json_string_length(value) <= MOST_FIELD_BYTES ? json_string_value(value) : NULL;
}

/* The repository's page, from a URL, git@github.com:OWNER/NAME, github:OWNER/NAME or OWNER/NAME. Or NULL. */
static char *github_page_of(const char *url)
{
    const char *host = strstr(url, "github.com");
    const char *owner = host ? host + strlen("github.com") : str_after(url, "github:") ?: url;
    if (host && (!*owner || !strchr(":/", *owner++)))
        return NULL;
    const char *slash = owner + strspn(owner, NAME_BYTES);
    auto_free char *name = *slash == '/' ? str_copy_n(slash + 1, strspn(slash + 1, NAME_BYTES)) : NULL;
    if (slash == owner || !name || !*name)
        return NULL;
    const size_t length = strlen(name) - (str_ends(name, ".git") ? strlen(".git") : 0);
    return str_format("https://github.com/%.*s/%.*s", (int)(slash - owner), owner, (int)length, name);
}

/* prebuild-install goes by the manifest's other addresses where the repository is not on GitHub. */
static char *github_page(const json_t *manifest)
{
    static const char *const fields[] = {"repository", "repository.url", "homepage", "bugs", "bugs.url"};
    char *page = NULL;
    for (size_t i = 0; !page && i < COUNT_OF(fields); i++)
        page = github_page_of(field(manifest, fields[i]) ?: "");
    return page;
}

/* What stands for {KEY}, or NULL. The caller frees. */
typedef char *lookup(const struct tree_package *package, const char *key);

/* NULL if a key has no value. The caller frees. */
static char *expand(const struct tree_package *package, const char *pattern, lookup *value_of)
{
    auto_buffer struct buffer text = {0};
    for (const char *open, *close; (open = strchr(pattern, '{')) && (close = strchr(open, '}'));
         pattern = close + 1) {
        auto_free char *key = str_copy_n(open + 1, (size_t)(close - open - 1));
        auto_free char *value = value_of(package, key);
        if (!value)
            return NULL;
        buffer_addf(&text, "%.*s%s", (int)(open - pattern), pattern, value);
    }
    return str_format("%s%s", buffer_text(&text), pattern);
}

/* The tools fill in more than this, from the machine. That stays as the manifest has it. */
static char *known_part(const struct tree_package *package, const char *key)
{
    const char *value = str_equal(key, "version")       ? field(package->manifest, key)
                        : str_equal(key, "module_name") ? field(package->manifest, "binary.module_name")
                                                        : NULL;
    return value ? str_copy(value) : str_format("{%s}", key);
}

static char *part_of_place(const struct tree_package *package, const char *key)
{
    if (str_equal(key, "github"))
        return github_page(package->manifest);
    const char *value = field(package->manifest, key);
    return value ? expand(package, value, known_part) : NULL;
}

/* With no login, query or empty part. NULL for what is no URL. The caller frees. */
static char *place_of_url(const char *url)
{
    auto_free char *host = host_of_url(url);
    if (!host)
        return NULL;
    const char *authority = strstr(url, "://") + strlen("://"),
               *rest = authority + strcspn(authority, "/\\?#");
    auto_free char *path = str_copy_n(rest, strcspn(rest, "?#"));
    auto_strv struct strv parts = {0}, kept = {0};
    strv_split(&parts, path, '/');
    strv_add(&kept, host);
    strv_foreach (part, &parts)
        if (!str_equal(part, "."))
            strv_add(&kept, part);
    return strv_join(&kept, "/");
}

void prebuilt_list_places(const struct tree_package *package, const char *tool, struct strv *places)
{
    auto_strv struct strv patterns = {0};
    hints_about(HINT_PREBUILT, tool, &patterns);
    strv_foreach (pattern, &patterns) {
        auto_free char *url = expand(package, pattern, part_of_place);
        auto_free char *place = url ? place_of_url(url) : NULL;
        if (place)
            strv_add_once(places, place);
    }
}

/* As the tools spell a name in a variable. The caller frees. */
static char *spelled(const char *name, bool capitals)
{
    char *word = str_copy(name + (name[0] == '@'));
    for (char *at = word; *at; at++)
        *at = (char)(!isalnum((unsigned char)*at) ? '_' : capitals ? toupper((unsigned char)*at) : *at);
    return word;
}

static char *any_word(const struct tree_package *package, const char *key)
{
    const char *value = strcasecmp(key, "name") == 0 ? package->identity.name : field(package->manifest, key);
    return value ? spelled(value, str_equal(key, "NAME")) : NULL;
}

static char *akin_word(const struct tree_package *package, const char *key)
{
    const char *name = package->identity.name, *slash = strchr(name, '/');
    auto_free char *word = any_word(package, key), *bare = spelled(slash ? slash + 1 : name, false);
    auto_free char *whole = str_format("_%s_", word ?: ""), *part = str_format("_%s_", bare);
    return strcasestr(whole, part) ? TAKE(word) : NULL;
}

static char *own_word(const struct tree_package *package, const char *key)
{
    auto_free char *word = any_word(package, key);
    auto_strv struct strv patterns = {0};
    hints_list(HINT_MODULE, &patterns);
    strv_foreach (pattern, &patterns) {
        auto_free char *own = expand(package, pattern, any_word);
        if (word && own && strcasecmp(word, own) == 0)
            return TAKE(word);
    }
    return NULL;
}

void prebuilt_list_mirrors(const struct tree_package *package, const char *tool, enum prebuilt_names which,
                           struct strv *variables)
{
    static lookup *const words[] = {
        [PREBUILT_ANY_NAME] = any_word, [PREBUILT_AKIN_NAME] = akin_word, [PREBUILT_OWN_NAME] = own_word};
    auto_strv struct strv patterns = {0};
    hints_about(HINT_MIRROR, tool, &patterns);
    strv_foreach (pattern, &patterns) {
        auto_free char *name = expand(package, pattern, words[which]);
        if (name)
            strv_add_once(variables, name);
    }
}

void prebuilt_permit_mirrors(const struct tree_package *package, struct permit *permit)
{
    auto_strv struct strv tools = {0};
    if (permit->catalog_hosts)
        prebuilt_list_tools(package, &tools);
    strv_foreach (tool, &tools)
        prebuilt_list_mirrors(package, tool, PREBUILT_OWN_NAME, &permit->env);
    strv_sort_unique(&permit->env);
}
