#include "npm/spec.h"

#include "base/str.h"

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

static bool is_archive(const char *spec)
{
    const char *dot = strrchr(spec, '.');
    return dot &&
           (strcasecmp(dot, ".tgz") == 0 || strcasecmp(dot, ".tar") == 0 || strcasecmp(dot, ".gz") == 0);
}

static enum source_kind plain_kind(const char *spec)
{
    spec += strspn(spec, " \t\r\n");
    for (size_t i = 0; i < COUNT_OF(protocols); i++)
        if (strncasecmp(spec, protocols[i].prefix, strlen(protocols[i].prefix)) == 0)
            return protocols[i].kind;
    if (strpbrk(spec, ":\\"))
        return SOURCE_UNKNOWN;
    if (is_archive(spec))
        return SOURCE_FILE;
    if (strchr(spec, '/'))
        return SOURCE_GIT; /* "owner/repository" */
    return strpbrk(spec, "@#") ? SOURCE_UNKNOWN : SOURCE_REGISTRY;
}

char *spec_split(const char *text, const char **rest)
{
    const char *at = strchrnul(text + (text[0] == '@'), '@');
    *rest = *at ? at + 1 : at;
    return str_format("%.*s", (int)(at - text), text);
}

static bool is_component(const char *text, size_t length)
{
    return length && text[0] != '.' && !memchr(text, '/', length) && !memchr(text, ':', length);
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
        return plain_kind(spec) == SOURCE_REGISTRY ? str_copy(name) : NULL;
    const char *range;
    auto_free char *real = spec_split(aliased, &range);
    return spec_is_name(real) && plain_kind(range) == SOURCE_REGISTRY ? TAKE(real) : NULL;
}

enum source_kind spec_kind(const char *spec)
{
    if (!str_starts(spec, "npm:"))
        return plain_kind(spec);
    auto_free char *real = spec_registry_name("", spec);
    return real ? SOURCE_REGISTRY : SOURCE_UNKNOWN;
}
