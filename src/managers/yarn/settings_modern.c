#include "managers/yarn/settings_modern.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/yaml.h"
#include "managers/yarn/pnp_map.h"
#include "stage/metadata.h"

#include <string.h>

#define SETTINGS_FILE ".yarnrc.yml"

/* For a setting that Plug'n'Play must have at its default, `usual` is that. */
static const struct setting {
    const char *name, *variable, *usual;
} linker = {"nodeLinker", "YARN_NODE_LINKER", NULL},
  places[] = {
      {"pnpUnpluggedFolder", "YARN_PNP_UNPLUGGED_FOLDER", UNPLUGGED_DIR},
      {"pnpDataPath", "YARN_PNP_DATA_PATH", PNP_DATA},
      {"cacheFolder", "YARN_CACHE_FOLDER", NULL},
      {"globalFolder", "YARN_GLOBAL_FOLDER", NULL},
      {"installStatePath", "YARN_INSTALL_STATE_PATH", NULL},
      {"yarnPath", "YARN_YARN_PATH", NULL},
};

static bool add_file(json_t *files, const char *dir, struct error *err)
{
    auto_json json_t *settings = yaml_read_settings(dir, SETTINGS_FILE, err);
    if (json_object_size(settings))
        json_object_set_nocheck(files, dir, settings);
    return settings != NULL;
}

/* Adds the settings of each directory, in the order in which they count: from the project upward, then HOME.
 */
static bool read_files(json_t *files, const char *dir, struct error *err)
{
    auto_free char *parent = path_parent(dir);
    const char *home = getenv("HOME");
    if (!add_file(files, dir, err))
        return false;
    return str_equal(parent, dir) ? !home || add_file(files, home, err) : read_files(files, parent, err);
}

/* The value, or NULL. `dir` is that of its file, or NULL if it is from the environment. */
static const char *find(json_t *files, const struct setting *setting, const char **dir)
{
    const char *key;
    const json_t *settings;
    *dir = NULL;
    if (getenv(setting->variable))
        return getenv(setting->variable);
    json_object_foreach (files, key, settings) {
        *dir = key;
        if (json_text(settings, setting->name))
            return json_text(settings, setting->name);
    }
    return NULL;
}

static char *absolute(const char *dir, const char *value)
{
    char *path = path_join(dir, value);
    path_clean(path);
    return path;
}

static char *source_of(const struct setting *setting, const char *dir)
{
    return dir ? str_format("%s in %s/" SETTINGS_FILE, setting->name, dir) : str_copy(setting->variable);
}

/* Yarn fills in a "${VARIABLE}". What comes of that shows when the tree is read. */
bool settings_modern_check(const char *root, bool *mapped, struct error *err)
{
    auto_json json_t *files = json_object();
    if (!read_files(files, root, err))
        return false;
    const char *dir, *value = find(files, &linker, &dir);
    *mapped = !value || str_equal(value, "pnp");
    if (!*mapped && !str_equal(value, "node-modules") && !strchr(value, '$')) {
        auto_free char *source = source_of(&linker, dir);
        return error_input(
            err,
            "Yarn would use its %s linker here, whose layout Stockade does not read. Set %s to "
            "pnp or node-modules",
            value, source);
    }
    for (const struct setting *place = places; *mapped && place < places + COUNT_OF(places); place++) {
        value = place->usual ? find(files, place, &dir) : NULL;
        auto_free char *path = value && !strchr(value, '$') ? absolute(dir ?: root, value) : NULL;
        if (path && !str_equal(path_below(path, root), place->usual)) {
            auto_free char *source = source_of(place, dir);
            return error_input(err, "Under Plug'n'Play, Stockade works only with Yarn's own %s. Remove %s",
                               place->usual, source);
        }
    }
    return true;
}

void settings_modern_list_files(const char *root, struct strv *paths)
{
    auto_json json_t *files = json_object();
    struct error unreadable; /* Yarn does not start with such a file either */
    read_files(files, root, &unreadable);
    const char *dir, *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (data && data[0] == '/')
        strv_take(paths, absolute(data, "yarn/berry"));
    if (home && home[0] == '/')
        strv_take(paths, absolute(home, ".yarn/berry"));
    for (const struct setting *place = places; place < places + COUNT_OF(places); place++) {
        const char *value = place->usual ? NULL : find(files, place, &dir);
        if (value)
            strv_take(paths, absolute(dir ?: root, value));
    }
    const json_t *settings, *plugin;
    size_t index;
    json_object_foreach (files, dir, settings) {
        json_array_foreach (json_object_get(settings, "plugins"), index, plugin) {
            const char *value = json_string_value(plugin) ?: json_text(plugin, "path");
            if (value)
                strv_take(paths, absolute(dir, value));
        }
    }
}
