#include "managers/settings.h"

#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/manager.h"
#include "managers/npm/npmrc.h"

#include <ctype.h>
#include <string.h>

static json_t *typed(const char *text)
{
    return str_equal(text, "true")                ? json_true()
           : str_equal(text, "false") || !text[0] ? json_false()
                                                  : json_from_bytes(text);
}

static json_t *find(const struct project *project, const char *name)
{
    strv_foreach (flag, &project->flags) {
        const char *rest = str_after(flag, "--config.") ?: str_after(flag, "--no-") ?: str_after(flag, "--");
        if (rest && (rest = str_after(rest, name)) && (!*rest || *rest == '='))
            return *rest ? typed(rest + 1) : json_boolean(!str_starts(flag, "--no-"));
    }
    auto_buffer struct buffer camel = {0};
    auto_free char *variable = str_format("npm_config_%s", name);
    for (const char *at = name; *at; at++)
        buffer_addf(&camel, "%c", *at == '-' ? toupper(*++at) : *at);
    for (char *at = variable; (at = strchr(at, '-'));)
        *at = '_';
    struct error ignored;
    const char *file = project->manager->overrides.file;
    auto_json json_t *own = file ? yaml_read_settings(project->root, file, &ignored) : NULL;
    if (json_object_get(own, buffer_text(&camel)))
        return json_incref(json_object_get(own, buffer_text(&camel)));
    auto_npmrc struct npmrc npmrc = {0};
    npmrc_read(project->root, getenv("HOME") ?: project->root, &npmrc);
    const char *text = strv_getenv(&npmrc.settings, variable);
    return text ? typed(text) : NULL;
}

const json_t *manager_setting(const struct project *project, const char *name)
{
    auto_free char *key = str_format("setting %s", name);
    json_object_set_new(project->looked_up, key, find(project, name) ?: json_null());
    const json_t *value = json_object_get(project->looked_up, key);
    return json_is_null(value) ? NULL : value;
}
