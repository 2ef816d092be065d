#include "review/place.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/settings_text.h"
#include "managers/formats/yaml.h"
#include "policy/host.h"
#include "tree/spec.h"

#include <string.h>

#define ARCHIVE_HOST "codeload.github.com/"

char *place_host(const char *url)
{
    auto_free char *host = url ? host_of_url(url) : NULL;
    if (str_equal(host, "registry.yarnpkg.com"))
        return str_copy(PLACE_PUBLIC_HOST);
    if (host || !url || !strstr(url, "://"))
        return TAKE(host);
    /* The managers take more for a host than a grant does. */
    const char *start = strstr(url, "://") + strlen("://"), *end = start + strcspn(start, "/\\?#");
    const char *login_end = memrchr(start, '@', (size_t)(end - start));
    start = login_end ? login_end + 1 : start;
    return str_copy_n(start, (size_t)(end - start));
}

/* "HOST/PATH" from any spelling of a repository's address. */
static char *repository_of(const char *source)
{
    static const char *const hosts[][2] = {{"github:", "github.com/"},
                                           {"gitlab:", "gitlab.com/"},
                                           {"bitbucket:", "bitbucket.org/"},
                                           {"sourcehut:", "git.sr.ht/"},
                                           {"gist:", "gist.github.com/"}};
    auto_free char *address = str_copy_n(source, strcspn(source, "?#"));
    const char *scheme_end = strstr(address, "://"), *host = strchr(address, ':') ? "" : hosts[0][1];
    const char *rest = scheme_end ? scheme_end + strlen("://") : address;
    for (size_t i = 0; i < COUNT_OF(hosts); i++) {
        if (str_starts(address, hosts[i][0])) {
            host = hosts[i][1];
            rest = address + strlen(hosts[i][0]);
        }
    }
    const char *login_end = memrchr(rest, '@', strcspn(rest, "/\\"));
    rest = login_end ? login_end + 1 : rest;
    const char *archived = str_after(rest, ARCHIVE_HOST);
    char *whole = str_format("%s%s", archived ? hosts[0][1] : host, archived ?: rest);
    char *colon = memchr(whole, ':', strcspn(whole, "/"));
    if (colon && colon[1 + strspn(colon + 1, "0123456789")] != '/')
        *colon = '/';
    path_clean(whole);
    char *archive = archived ? strstr(whole, "/tar.gz/") : NULL;
    if (archive)
        *archive = '\0';
    if (str_ends(whole, ".git"))
        whole[strlen(whole) - strlen(".git")] = '\0';
    return whole;
}

static char *describe(enum source_kind kind, const char *source)
{
    if (kind == SOURCE_REGISTRY || kind == SOURCE_BUNDLED || !source)
        return str_format("%s", source_kind_name(kind));
    if (kind == SOURCE_GIT || (kind == SOURCE_TARBALL && str_starts(source, "https://" ARCHIVE_HOST))) {
        auto_free char *repository = repository_of(source);
        return str_format("git %s", repository);
    }
    /* The managers disagree on whether a directory is linked or copied. */
    if (kind == SOURCE_FILE || kind == SOURCE_LINK) {
        auto_free char *path = spec_path(source);
        path_clean(path);
        return str_format("file %s", path);
    }
    auto_free char *url = str_copy_n(source, strcspn(source, "#"));
    char *origin = identity_origin(&(struct identity){.kind = kind, .source = url});
    origin[strcspn(origin, ":")] = ' ';
    return origin;
}

char *place_of(const struct tree_package *package)
{
    const char *source = package->identity.source;
    const char *file = package->doubt && source ? strstr(source, "/-/") : NULL;
    auto_free char *shortened = file ? str_copy_n(source, (size_t)(file - source)) : NULL;
    return describe(package->identity.kind, shortened ?: source);
}

char *place_of_spec(const char *spec, const char *from)
{
    const enum source_kind kind = spec_kind(spec);
    if (kind != SOURCE_FILE && kind != SOURCE_LINK)
        return describe(kind, spec);
    auto_free char *written = spec_path(spec), *path = path_join(from[0] ? from : ".", written);
    return describe(kind, path);
}

bool place_is_usual(const char *place)
{
    return str_equal(place, source_kind_name(SOURCE_REGISTRY)) ||
           str_equal(place, source_kind_name(SOURCE_BUNDLED));
}

/* The address may be a variable, which is left as it is written. */
static void add_registry(struct strv *registries, const char *scope, const char *url)
{
    auto_free char *host = place_host(url) ?: str_copy(url);
    const bool scoped = scope && !str_equal(scope, "default");
    if (host && (scoped || !str_equal(host, PLACE_PUBLIC_HOST)))
        strv_addf(registries, "%s%s %s", scoped && scope[0] != '@' ? "@" : "", scoped ? scope : "*", host);
}

static void add_from_yaml(struct strv *registries, const char *dir, const char *name, const char *usual,
                          const char *scopes)
{
    struct error unreadable; /* reading the project reports it */
    auto_json json_t *settings = yaml_read_settings(dir, name, &unreadable);
    add_registry(registries, NULL, json_text(settings, usual));
    const char *key;
    const json_t *value;
    json_object_foreach (json_object_get(settings, scopes), key, value)
        add_registry(registries, key, json_string_value(value) ?: json_text(value, usual));
    json_object_foreach (settings, key, value) {
        auto_free char *scope = str_copy_n(key, strcspn(key, ":"));
        if (str_ends(key, ":registry"))
            add_registry(registries, scope, json_string_value(value));
    }
}

/* A line has a key and a value. In Bun's file, every address is a registry's. */
static void add_from_lines(struct strv *registries, const char *dir, const char *name, bool any_address)
{
    static const char marks[] = " \t\r=\"'";
    auto_strv struct strv lines = {0};
    settings_text_read_lines(dir, name, &lines);
    strv_foreach (line, &lines) {
        const char *start = line + strspn(line, marks), *rest = start + strcspn(start, marks);
        auto_free char *key = str_copy_n(start, (size_t)(rest - start)),
                       *scope = str_copy_n(key, strcspn(key, ":"));
        const bool is_usual = str_equal(key, "registry") || str_ends(key, ".registry") ||
                              str_equal(key, "--registry") || str_equal(key, "url");
        const char *value =
            any_address ? strstr(rest, "https://") ?: strstr(rest, "http://") : rest + strspn(rest, marks);
        if (!value || strchr("#;", key[0]) || !(any_address || is_usual || str_ends(key, ":registry")))
            continue;
        auto_free char *url = str_copy_n(value, strcspn(value, " \t\"'"));
        add_registry(registries, is_usual ? NULL : scope, url);
    }
}

void place_list_registries(const char *dir, struct strv *registries)
{
    add_from_lines(registries, dir, ".npmrc", false);
    add_from_lines(registries, dir, ".yarnrc", false);
    add_from_lines(registries, dir, "bunfig.toml", true);
    add_from_yaml(registries, dir, ".yarnrc.yml", "npmRegistryServer", "npmScopes");
    add_from_yaml(registries, dir, "pnpm-workspace.yaml", "registry", "registries");
    strv_sort_unique(registries);
}
