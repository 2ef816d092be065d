#include "managers/read/project_overrides.h"

#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/manager.h"
#include "tree/spec.h"

#include <string.h>

/* "$NAME" stands for the root's own spec of that name. */
static const char *expand_reference(const json_t *manifest, const char *spec)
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
            overrides_add(overrides, name, parent, expand_reference(manifest, spec), wide);
        add_nested(overrides, manifest, rule, name, wide && !parent);
    }
}

static void add_selectors(struct overrides *overrides, const json_t *manifest, json_t *rules)
{
    const char *key;
    const json_t *spec;
    json_object_foreach (rules, key, spec)
        overrides_add(overrides, key, NULL, expand_reference(manifest, json_string_value(spec)), false);
}

/* Adds the settings that pnpm keeps in either of two files, and Yarn 4 in .yarnrc.yml. */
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
            overrides_add(overrides, name, NULL, json_string_value(spec), false);
    }
}

bool project_overrides_read(const struct project *project, struct overrides *overrides, struct error *err)
{
    const json_t *manifest = project->manifest;
    const struct manager *manager = project->manager;
    if (manager->overrides.nested)
        add_nested(overrides, manifest, json_object_get(manifest, "overrides"), NULL, true);
    if (manager->overrides.resolutions)
        add_selectors(overrides, manifest, json_object_get(manifest, "resolutions"));
    if (manager->overrides.section)
        add_settings(overrides, manifest, json_object_get(manifest, manager->overrides.section));
    if (!manager->overrides.file)
        return true;
    auto_json json_t *settings = yaml_read_settings(project->root, manager->overrides.file, err);
    add_settings(overrides, manifest, settings);
    for (size_t i = overrides->count; i-- > 0;)
        add_from_catalog(overrides, overrides->items[i], settings);
    return settings != NULL;
}
