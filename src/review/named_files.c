#include "review/named_files.h"

#include "base/path.h"
#include "managers/formats/rcfile.h"
#include "managers/formats/yaml.h"
#include "os/json_file.h"
#include "tree/manifest.h"

#include <string.h>

#define PNPM_SETTINGS "pnpm-workspace.yaml"

/* A setting is a path, or a list of paths or of objects that have one. */
static void add_paths(const json_t *value, struct strv *paths)
{
    for (size_t i = 0; i == 0 || i < json_array_size(value); i++) {
        const json_t *item = json_array_get(value, i) ?: value;
        const char *path = json_string_value(item) ?: json_text(item, "path");
        if (path)
            strv_add(paths, path);
    }
}

/* Reading the project reports a file that is broken. */
static void add_from_yaml(const char *root, const char *file, const char *key, struct strv *paths)
{
    struct error broken;
    auto_json json_t *settings = yaml_read_settings(root, file, &broken);
    add_paths(json_object_get(settings, key), paths);
}

static void add_from_rcfile(const char *root, const struct rcfile_setting *setting, struct strv *paths)
{
    struct error absent;
    auto_free char *file = path_join(root, setting->file);
    auto_buffer struct buffer text = {0};
    char *path = file_read(AT_FDCWD, file, JSON_MOST_BYTES, &text, &absent)
                     ? rcfile_get(setting, buffer_text(&text))
                     : NULL;
    if (path)
        strv_take(paths, path);
}

void named_files_list_code(const char *root, struct strv *paths)
{
    strv_split(paths, ".pnpmfile.cjs .pnpmfile.mjs", ' ');
    add_from_yaml(root, PNPM_SETTINGS, "pnpmfile", paths);
    add_from_yaml(root, ".yarnrc.yml", "yarnPath", paths);
    add_from_yaml(root, ".yarnrc.yml", "plugins", paths);
    add_from_rcfile(root, &(struct rcfile_setting){.file = ".npmrc", .syntax = RCFILE_INI, .key = "pnpmfile"},
                    paths);
    add_from_rcfile(
        root, &(struct rcfile_setting){.file = ".yarnrc", .syntax = RCFILE_WORDS, .key = "yarn-path"}, paths);
    strv_sort_unique(paths);
}

void named_files_list_approvals(const char *root, struct strv *paths)
{
    static const char key[] = "onlyBuiltDependenciesFile";
    struct error broken;
    auto_json json_t *manifest = manifest_read_own(root, &broken);
    add_paths(json_object_get(json_object_get(manifest, "pnpm"), key), paths);
    add_from_yaml(root, PNPM_SETTINGS, key, paths);
}

void named_files_list_patches(const char *root, struct strv *paths, struct strv *keys)
{
    struct error broken;
    auto_json json_t *manifest = manifest_read_own(root, &broken);
    auto_json json_t *settings = yaml_read_settings(root, PNPM_SETTINGS, &broken);
    const json_t *const holders[] = {manifest, json_object_get(manifest, "pnpm"), settings}, *path;
    const char *key;
    for (size_t i = 0; i < COUNT_OF(holders); i++) {
        json_object_foreach (json_object_get(holders[i], "patchedDependencies"), key, path) {
            strv_add(paths, json_string_value(path) ?: "");
            if (keys)
                strv_add(keys, key);
        }
    }
}

bool named_files_equal(const char *a, const char *b, const char *path)
{
    struct error absent;
    auto_free char *one = a ? path_join(a, path) : NULL, *other = path_join(b, path);
    auto_buffer struct buffer first = {0}, second = {0};
    return one && file_read(AT_FDCWD, one, JSON_MOST_BYTES, &first, &absent) &&
           file_read(AT_FDCWD, other, JSON_MOST_BYTES, &second, &absent) && first.length == second.length &&
           memcmp(buffer_text(&first), buffer_text(&second), first.length) == 0;
}
