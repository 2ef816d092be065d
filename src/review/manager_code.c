#include "review/manager_code.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "managers/formats/settings_text.h"
#include "managers/formats/yaml.h"
#include "review/named_files.h"
#include "tree/manifest.h"

#include <string.h>

#define MARKS " \t\"'=:,{}[]"

/* Each names code, or turns it on or off, or names more settings. */
static const char keys[] =
    " scriptshell nodeoptions git extensionfile ignoreextension userconfig globalconfig pnpmfile "
    "globalpnpmfile "
    "ignorepnpmfile configdependencies yarnpath ignorepath plugins injectenvironmentfiles ";
static const char *const usual_files[] = {".npm-extension.cjs", ".npm-extension.mjs", ".pnpmfile.cjs",
                                          ".pnpmfile.mjs",      ".env.yarn",          ".corepack.env"};

/* One file of settings. */
struct source {
    const char *top, *dir, *name;
    struct manager_code *code;
};

static void add_file(const struct source *source, const char *name)
{
    auto_free char *path = path_join(source->dir, str_after(name, "/${PWD}/") ?: name);
    path_clean(path);
    if (path_stays_inside(path))
        strv_take(&source->code->files, TAKE(path));
}

/* The text may be a path with blanks in it, or have one among its words. */
static void add_files(const struct source *source, const char *text)
{
    const char *start = text + strspn(text, MARKS);
    auto_free char *whole = str_copy_n(start, strcspn(start, "\"'"));
    add_file(source, whole);
    for (const char *at = start; *at; at += strspn(at, MARKS)) {
        auto_free char *word = str_copy_n(at, strcspn(at, MARKS));
        add_file(source, word);
        at += strlen(word);
    }
}

static json_t *member_of(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new_nocheck(object, key, json_object());
    return json_object_get(object, key);
}

static void add_setting(const struct source *source, const char *key, const char *value)
{
    auto_free char *path = path_join(source->dir, source->name);
    path_clean(path);
    json_t *values = member_of(member_of(source->code->settings, path), key);
    json_object_set_new_nocheck(values, value, json_true());
}

/* An escape or a variable may spell any key. */
static bool may_be_about_code(const char *key)
{
    return settings_text_key_among(key, keys) || (!str_starts(key, "//") && strpbrk(key, "\\$"));
}

/* The files of Yarn 1 and Bun can have a key anywhere in a line. A value is noted with its table and its
 * turn. */
static void add_lines(const struct source *source)
{
    auto_free char *dir = path_join(source->top, source->dir);
    auto_strv struct strv lines = {0};
    settings_text_read_lines(dir, source->name, &lines);
    const bool is_ini = str_equal(source->name, ".npmrc");
    const char *table = "";
    size_t turn = 0;
    strv_foreach (line, &lines) {
        const char *start = line + strspn(line, " \t\"'"),
                   *rest = start + strcspn(start, is_ini ? "=;#" : MARKS);
        auto_free char *key = str_copy_n(start, (size_t)(rest - start));
        if (start[0] == '[')
            table = start;
        if (strchr("#;", start[0]) ||
            !(may_be_about_code(key) ||
              (!is_ini && (strstr(line, "yarn-path") || strstr(line, "scanner") || strstr(line, "\\u")))))
            continue;
        auto_free char *value = str_format("%zu %s %s", turn++, table, line);
        add_setting(source, key, value);
        add_files(source, rest);
    }
}

static void add_members(const struct source *source, json_t *object)
{
    const char *key;
    const json_t *value;
    json_object_foreach (object, key, value) {
        for (size_t i = 0; may_be_about_code(key) && i < (json_array_size(value) ?: 1); i++) {
            const json_t *item = json_array_get(value, i) ?: value;
            auto_free char *text = mem_check(json_dumps(item, JSON_ENCODE_ANY | JSON_SORT_KEYS));
            add_setting(source, key, text);
            add_files(source, json_string_value(item) ?: json_text(item, "path") ?: "");
        }
    }
}

/* A manager may read what this parser cannot. Such a file is compared whole. */
static void add_yaml(const struct source *source)
{
    struct error broken;
    auto_free char *dir = path_join(source->top, source->dir);
    auto_json json_t *settings = yaml_read_settings(dir, source->name, &broken);
    add_members(source, settings);
    if (settings)
        return;
    auto_strv struct strv lines = {0};
    settings_text_read_lines(dir, source->name, &lines);
    auto_free char *text = strv_join(&lines, "\n");
    add_setting(source, "(what cannot be parsed)", text);
}

static void add_manifest(const struct source *source)
{
    struct error broken; /* reading the project reports it */
    auto_free char *dir = path_join(source->top, source->dir);
    auto_json json_t *manifest = manifest_read_own(dir, &broken);
    const char *program = json_text(manifest, "packageManager");
    add_members(source, json_object_get(manifest, "pnpm"));
    if (program && strchr(program, ':'))
        add_setting(source, "packageManager", program);
}

void manager_code_find(const char *top, const char *root, struct manager_code *code)
{
    static const struct {
        const char *name;
        void (*add)(const struct source *source);
    } readers[] = {{".npmrc", add_lines},
                   {".yarnrc", add_lines},
                   {"bunfig.toml", add_lines},
                   {".yarnrc.yml", add_yaml},
                   {"pnpm-workspace.yaml", add_yaml}};
    auto_strv struct strv dirs = {0};
    named_files_list_dirs(root, &dirs);
    const struct source manifest = {top, dirs.items[0], "package.json", code};
    code->settings = json_object();
    add_manifest(&manifest);
    for (size_t i = 0; i < COUNT_OF(usual_files); i++)
        add_file(&manifest, usual_files[i]);
    strv_foreach (dir, &dirs)
        for (size_t i = 0; i < COUNT_OF(readers); i++)
            readers[i].add(&(struct source){top, dir, readers[i].name, code});
    strv_sort_unique(&code->files);
}

void manager_code_free(struct manager_code *code)
{
    json_decref(code->settings);
    strv_free(&code->files);
}
