#include "scripts/registries.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/manager.h"
#include "tree/spec.h"

#include <string.h>

static const char *const public_registries[] = {"registry.npmjs.org", "registry.yarnpkg.com"};

/* "HOST/PATH", with no final slash. The caller frees. */
static char *address_of(const char *url)
{
    const char *scheme_end = strstr(url, "://"), *host = scheme_end ? scheme_end + strlen("://") : url;
    const char *login_end = memrchr(host, '@', strcspn(host, "/"));
    char *address = spec_decode(login_end ? login_end + 1 : host, strlen(login_end ? login_end + 1 : host));
    path_clean(address);
    return address;
}

/*
 * What precedes "/NAME/-/" in the tarball's URL, or the host if the URL has another form. NULL with no URL.
 */
static char *registry_of(const struct identity *identity)
{
    if (!identity->source || !strstr(identity->source, "://"))
        return NULL;
    char *address = address_of(identity->source);
    auto_free char *mark = str_format("/%s/-/", identity->name);
    *(strstr(address, mark) ?: strchrnul(address, '/')) = '\0';
    return address;
}

static bool is_common(const struct registries *registries, const char *address)
{
    return str_equal(address, registries->usual) ||
           str_among(address, public_registries, COUNT_OF(public_registries));
}

static void add_scope(struct registries *registries, const char *scope, const char *url)
{
    auto_free char *address = url ? address_of(url) : NULL;
    if (!address || !is_common(registries, address))
        strv_addf(&registries->scopes, "@%s", scope + (scope[0] == '@'));
}

static void add_from_yaml(struct registries *registries, const char *path, const char *field)
{
    struct error unreadable;
    auto_json json_t *settings = yaml_read_settings("/", path, &unreadable);
    registries->incomplete |= !settings;
    const char *scope;
    const json_t *value;
    json_object_foreach (json_object_get(settings, field), scope, value)
        if (!str_equal(scope, "default"))
            add_scope(registries, scope, json_string_value(value) ?: json_text(value, "npmRegistryServer"));
}

void registries_find(struct registries *registries, const struct script_context *context)
{
    const char *root = context->project->root,
               *usual = strv_getenv(&context->npmrc.settings, "npm_config_registry");
    const struct manager *manager = context->project->manager;
    registries->usual = usual ? address_of(usual) : NULL;
    strv_foreach (entry, &context->npmrc.scopes) {
        auto_free char *scope = str_copy_n(entry, strcspn(entry, "="));
        add_scope(registries, scope, entry + strlen(scope) + 1);
    }
    auto_strv struct strv files = {0};
    if (manager->scopes_field)
        manager->list_scope_files(root, context->user_dirs->home, &files);
    strv_foreach (file, &files)
        add_from_yaml(registries, file, manager->scopes_field);
}

void registries_free(struct registries *registries)
{
    free(TAKE(registries->usual));
    strv_free(&registries->scopes);
}

bool registries_agree(const struct registries *registries, const struct identity *own,
                      const struct identity *other)
{
    auto_free char *scope = str_copy_n(other->name, strcspn(other->name, "/"));
    const bool elsewhere =
        strv_has(&registries->scopes, scope) || (registries->incomplete && scope[0] == '@');
    if (elsewhere && !path_below(own->name, scope))
        return false;
    auto_free char *ours = registry_of(own), *theirs = registry_of(other);
    return !theirs || str_equal(ours, theirs) || is_common(registries, theirs);
}
