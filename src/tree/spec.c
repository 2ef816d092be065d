#include "tree/spec.h"

#include "base/str.h"
#include "os/file_names.h"

#include <ctype.h>
#include <string.h>

static const struct {
    const char *prefix;
    enum source_kind kind;
} protocols[] = {
    {"git+", SOURCE_GIT},       {"git:", SOURCE_GIT},        {"git@", SOURCE_GIT},
    {"ssh:", SOURCE_GIT},       {"github:", SOURCE_GIT},     {"gitlab:", SOURCE_GIT},
    {"bitbucket:", SOURCE_GIT}, {"gist:", SOURCE_GIT},       {"sourcehut:", SOURCE_GIT},
    {"http:", SOURCE_TARBALL},  {"https:", SOURCE_TARBALL},  {"file:", SOURCE_FILE},
    {".", SOURCE_FILE},         {"/", SOURCE_FILE},          {"~/", SOURCE_FILE},
    {"link:", SOURCE_LINK},     {"workspace:", SOURCE_LINK}, {"portal:", SOURCE_LINK},
};

bool spec_is_archive(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot &&
           (strcasecmp(dot, ".tgz") == 0 || strcasecmp(dot, ".tar") == 0 || strcasecmp(dot, ".gz") == 0);
}

static enum source_kind unaliased_kind(const char *spec)
{
    spec += strspn(spec, " \t\r\n");
    for (size_t i = 0; i < COUNT_OF(protocols); i++)
        if (tolower((unsigned char)spec[0]) == protocols[i].prefix[0] &&
            strncasecmp(spec, protocols[i].prefix, strlen(protocols[i].prefix)) == 0)
            return protocols[i].kind;
    if (strpbrk(spec, ":\\"))
        return SOURCE_UNKNOWN;
    if (spec_is_archive(spec))
        return SOURCE_FILE;
    const char *slash = memchr(spec, '/', strcspn(spec, "#"));
    if (slash) /* "owner/repository", or else a path */
        return slash[1 + strcspn(slash + 1, "/#")] == '/' ? SOURCE_FILE : SOURCE_GIT;
    return strpbrk(spec, "@#") ? SOURCE_UNKNOWN : SOURCE_REGISTRY;
}

char *spec_split(const char *text, const char **rest)
{
    const char *at = strchrnul(text + (text[0] == '@'), '@');
    *rest = *at ? at + 1 : at;
    return str_copy_n(text, (size_t)(at - text));
}

static bool is_component(const char *text, size_t length)
{
    auto_free char *name = str_copy_n(text, length), *key = file_names_key(name);
    return key[0] && key[0] != '.' && !str_equal(key, "node_modules") && !memchr(text, '/', length) &&
           !memchr(text, ':', length);
}

bool spec_is_name(const char *name)
{
    if (name[0] != '@')
        return is_component(name, strlen(name));
    const char *slash = strchr(name, '/');
    return slash && is_component(name + 1, (size_t)(slash - name - 1)) &&
           is_component(slash + 1, strlen(slash + 1));
}

char *spec_registry_name(const char *name, const char *spec)
{
    const char *aliased = str_after(spec, "npm:");
    if (!aliased)
        return unaliased_kind(spec) == SOURCE_REGISTRY ? str_copy(name) : NULL;
    const char *range;
    auto_free char *real = spec_split(aliased, &range);
    return spec_is_name(real) && unaliased_kind(range) == SOURCE_REGISTRY ? TAKE(real) : NULL;
}

enum source_kind spec_kind(const char *spec)
{
    if (!str_starts(spec, "npm:"))
        return unaliased_kind(spec);
    auto_free char *real = spec_registry_name("", spec);
    return real ? SOURCE_REGISTRY : SOURCE_UNKNOWN;
}

char *spec_decode(const char *text, size_t length)
{
    char *decoded = str_copy_n(text, length), *out = decoded;
    for (const char *in = decoded; *in; out++) {
        const bool escape = in[0] == '%' && strspn(in + 1, "0123456789ABCDEFabcdef") >= 2;
        *out = (char)(escape ? strtol((char[]){in[1], in[2], '\0'}, NULL, 16) : *in);
        in += escape ? 3 : 1;
    }
    *out = '\0';
    return decoded;
}

/* The spec inside an alias or inside Yarn's "patch:NAME@SPEC#FILE"; else NULL. */
static char *unwrap(const char *spec)
{
    const char *patched = str_after(spec, "patch:"), *rest = NULL;
    auto_free char *whole =
        patched ? spec_decode(patched, strcspn(patched, "#")) : str_copy(str_after(spec, "npm:"));
    auto_free char *name = whole ? spec_split(whole, &rest) : NULL;
    return str_copy(rest);
}

static bool is_local_when_unwrapped(const char *spec, int depth)
{
    enum {
        MOST_DEPTH = 8
    };
    spec += strspn(spec, " \t\r\n");
    const enum source_kind kind = unaliased_kind(spec);
    if (kind == SOURCE_GIT)
        return strncasecmp(spec, "git+file:", strlen("git+file:")) == 0 || str_starts(spec, "git+/");
    if (kind == SOURCE_FILE || kind == SOURCE_LINK || str_starts(spec, "exec:") || depth == MOST_DEPTH)
        return true;
    auto_free char *inner = kind == SOURCE_UNKNOWN ? unwrap(spec) : NULL;
    return inner ? is_local_when_unwrapped(inner, depth + 1) : kind == SOURCE_UNKNOWN && strchr(spec, '\\');
}

bool spec_is_local(const char *spec)
{
    return spec && is_local_when_unwrapped(spec, 0);
}

char *spec_path(const char *spec)
{
    static const char *const prefixes[] = {"file://", "git+file://", "file:", "link:", "portal:"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (str_starts(spec, prefixes[i]) &&
            (!str_ends(prefixes[i], "/") || spec[strlen(prefixes[i])] == '/'))
            return str_format("%s", spec + strlen(prefixes[i]));
    return str_format("%s", spec);
}
