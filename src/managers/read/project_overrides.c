#include "managers/read/project_overrides.h"

#include "base/mem.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/manager.h"
#include "tree/spec.h"

#include <string.h>

/* "$NAME" stands for the root's own spec of that name. */
static const char *dereference(const json_t *manifest, const char *spec)
{
    static const char *const groups[] = {"optionalDependencies", "dependencies", "devDependencies",
                                         "peerDependencies"};
    for (size_t i = 0; spec && spec[0] == '$' && i < COUNT_OF(groups); i++) {
        const char *own = json_text(json_object_get(manifest, groups[i]), spec + 1);
        if (own)
            return own;
    }
    return spec;
}

static void add(struct overrides *overrides, const char *key, const char *parent, const char *spec,
                bool plain)
{
    if (spec && spec[0] && !str_equal(spec, "*"))
        *MEM_APPEND(overrides->items, overrides->count) =
            (struct override){str_copy(key), str_copy(parent), str_copy(spec), plain};
}

static void add_nested(struct overrides *overrides, const json_t *manifest, json_t *rules, const char *parent,
                       bool plain)
{
    const char *key, *range;
    json_t *rule;
    json_object_foreach (rules, key, rule) {
        auto_free char *name = spec_split(key, &range);
        const bool wide = plain && (!range[0] || str_equal(range, "*"));
        const char *spec = json_is_string(rule) ? json_string_value(rule) : json_text(rule, ".");
        if (spec_is_name(name))
            add(overrides, name, parent, dereference(manifest, spec), wide);
        add_nested(overrides, manifest, rule, name, wide && !parent);
    }
}

static void add_selectors(struct overrides *overrides, const json_t *manifest, json_t *rules)
{
    const char *key;
    const json_t *spec;
    json_object_foreach (rules, key, spec)
        add(overrides, key, NULL, dereference(manifest, json_string_value(spec)), false);
}

/* The settings that pnpm keeps in either of two files, and Yarn 4 in its own. */
static void add_settings(struct overrides *overrides, const json_t *manifest, const json_t *settings)
{
    add_selectors(overrides, manifest, json_object_get(settings, "overrides"));
    const char *key;
    const json_t *extension;
    json_object_foreach (json_object_get(settings, "packageExtensions"), key, extension) {
        add_selectors(overrides, manifest, json_object_get(extension, "dependencies"));
        add_selectors(overrides, manifest, json_object_get(extension, "optionalDependencies"));
    }
}

/* "catalog:" or "catalog:NAME" stands for what that catalog has for the dependency. */
static void add_from_catalog(struct overrides *overrides, struct override override, const json_t *settings)
{
    const char *which = str_after(override.spec, "catalog:"), *name;
    if (!which)
        return;
    json_t *catalog = json_object_get(json_object_get(settings, "catalogs"), which[0] ? which : "default");
    if (!catalog && (!which[0] || str_equal(which, "default")))
        catalog = json_object_get(settings, "catalog");
    const json_t *spec;
    json_object_foreach (catalog, name, spec) {
        if (override_names(&override, name))
            add(overrides, name, NULL, json_string_value(spec), false);
    }
}

bool project_overrides_read(const struct project *project, struct overrides *overrides, struct error *err)
{
    const json_t *manifest = project->manifest;
    const enum manager_id id = project->manager->id;
    if (id == MANAGER_NPM || id == MANAGER_BUN)
        add_nested(overrides, manifest, json_object_get(manifest, "overrides"), NULL, true);
    if (id != MANAGER_NPM)
        add_selectors(overrides, manifest, json_object_get(manifest, "resolutions"));
    if (id == MANAGER_PNPM)
        add_settings(overrides, manifest, json_object_get(manifest, "pnpm"));
    if (id != MANAGER_PNPM && id != MANAGER_YARN4)
        return true;
    auto_json json_t *settings =
        yaml_read_settings(project->root, id == MANAGER_PNPM ? "pnpm-workspace.yaml" : ".yarnrc.yml", err);
    add_settings(overrides, manifest, settings);
    for (size_t i = overrides->count; i-- > 0;)
        add_from_catalog(overrides, overrides->items[i], settings);
    return settings != NULL;
}

void overrides_free(struct overrides *overrides)
{
    for (size_t i = 0; i < overrides->count; i++) {
        free(overrides->items[i].key);
        free(overrides->items[i].parent);
        free(overrides->items[i].spec);
    }
    free(overrides->items);
    *overrides = (struct overrides){0};
}

bool override_names(const struct override *override, const char *name)
{
    const size_t length = strlen(name);
    for (const char *at = override->key; (at = strstr(at, name)); at++)
        if ((at == override->key || at[-1] == '/' || at[-1] == '>') && (!at[length] || at[length] == '@'))
            return true;
    return false;
}
