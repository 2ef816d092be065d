#include "managers/scripts_off.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/rcfile.h"
#include "managers/manager.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "tree/spec.h"

#include <string.h>

enum {
    MOST_BYTES = 16 << 20,
    PNPM_WITHOUT_NPMRC = 11, /* from this version on, pnpm takes no such setting from .npmrc */
};

static const struct rcfile_setting npmrc = {".npmrc", RCFILE_INI, NULL, "ignore-scripts", "true"};

static const struct {
    struct rcfile_setting setting;
    const char *bypass;
} switches[] = {
    [MANAGER_NPM] = {.bypass = "npm install --ignore-scripts=false"},
    [MANAGER_PNPM] = {{"pnpm-workspace.yaml", RCFILE_YAML, NULL, "ignoreScripts", "true"},
                      "pnpm install --config.ignore-scripts=false"},
    [MANAGER_YARN1] = {{".yarnrc", RCFILE_WORDS, NULL, "ignore-scripts", "true"},
                       "yarn install, then npm rebuild"},
    [MANAGER_YARN4] = {{".yarnrc.yml", RCFILE_YAML, NULL, "enableScripts", "false"},
                       "yarn install, with YARN_ENABLE_SCRIPTS=true in the environment"},
    [MANAGER_BUN] = {{"bunfig.toml", RCFILE_TOML, "install", "ignoreScripts", "true"},
                     "bun install --config=empty.toml, with an empty file of that name"},
};

const char *scripts_off_bypass(const struct project *project)
{
    return switches[project->manager->id].bypass;
}

struct edit {
    const struct rcfile_setting *setting;
    char *path; /* past any link */
    struct buffer before, after;
    struct stat status;
    bool existed;
};

static void edit_free(struct edit *edit)
{
    free(edit->path);
    buffer_free(&edit->before);
    buffer_free(&edit->after);
}

static bool edit_plan(struct edit *edit, const char *root, struct error *err)
{
    if (!edit->setting)
        return true;
    auto_free char *path = path_join(root, edit->setting->file);
    edit->path = path_resolve(path, err);
    if (!edit->path)
        return false;
    edit->existed = stat(edit->path, &edit->status) == 0;
    if (edit->existed && !file_read(AT_FDCWD, edit->path, MOST_BYTES, &edit->before, err))
        return error_as(err, ERROR_INPUT);
    return rcfile_set(edit->setting, buffer_text(&edit->before), edit->before.length, &edit->after, err);
}

static bool edit_apply(const struct edit *edit, struct strv *report, bool *changed, struct error *err)
{
    if (!edit->setting)
        return true;
    auto_free char *line = rcfile_line(edit->setting);
    if (str_equal(buffer_text(&edit->before), buffer_text(&edit->after))) {
        strv_addf(report, "%s already has %s", edit->setting->file, line);
        return true;
    }
    /* The file may hold a token, so the new one is never more open than the old. */
    const mode_t mode = edit->existed ? edit->status.st_mode & 0777 : 0666;
    if (!file_replace(edit->path, buffer_text(&edit->after), edit->after.length, mode, FILE_SYNCED, err))
        return false;
    if (edit->existed && chmod(edit->path, mode) < 0)
        return error_errno(err, "%s", edit->path);
    strv_addf(report, "%s %s: %s", edit->existed ? "changed" : "created", edit->setting->file, line);
    *changed = true;
    return true;
}

/* pnpm 9 fails on a pnpm-workspace.yaml that lists no packages, so one is made only for a pnpm that needs it.
 */
static bool pnpm_needs_yaml(const struct project *project)
{
    auto_free char *path = path_join(project->root, switches[MANAGER_PNPM].setting.file);
    const char *declared = json_text(project->manifest, "packageManager"), *version = "";
    if (declared)
        free(spec_split(declared, &version));
    const long major = version[0] ? strtol(version, NULL, 10) : manager_major("pnpm", project->root);
    return path_exists(path) || !major || major >= PNPM_WITHOUT_NPMRC;
}

bool scripts_off_write(const struct project *project, struct strv *report, bool *changed, struct error *err)
{
    const enum manager_id id = project->manager->id;
    AUTO(edit_free) struct edit shared = {0};
    AUTO(edit_free) struct edit own = {0};
    if (id == MANAGER_NPM || id == MANAGER_PNPM)
        shared.setting = &npmrc;
    if (id != MANAGER_NPM && (id != MANAGER_PNPM || pnpm_needs_yaml(project)))
        own.setting = &switches[id].setting;
    return edit_plan(&shared, project->root, err) && edit_plan(&own, project->root, err) &&
           edit_apply(&shared, report, changed, err) && edit_apply(&own, report, changed, err);
}

void scripts_off_exceptions(const struct project *project, struct strv *warnings)
{
    json_t *meta =
        project->manager->id == MANAGER_YARN4 ? json_object_get(project->manifest, "dependenciesMeta") : NULL;
    const char *name;
    const json_t *entry;
    json_object_foreach (meta, name, entry)
        if (json_is_true(json_object_get(entry, "built")))
            strv_addf(
                warnings,
                "a plain `yarn install` runs the scripts of %s unconfined, whatever enableScripts says. "
                "Remove its \"built\": true from dependenciesMeta in package.json",
                name);
}
