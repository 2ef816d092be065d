#include "managers/scripts_off.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/formats/rcfile.h"
#include "managers/manager.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <string.h>

enum {
    MOST_BYTES = 16 << 20
};

static const struct rcfile_setting npmrc = {".npmrc", RCFILE_INI, NULL, "ignore-scripts", "true"};

struct edit {
    const struct rcfile_setting *setting;
    char *path; /* with links followed */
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

bool scripts_off_write(const struct project *project, struct strv *report, bool *changed, struct error *err)
{
    const struct manager_init *init = &project->manager->init;
    AUTO(edit_free) struct edit common = {0};
    AUTO(edit_free) struct edit own = {0};
    if (init->npmrc)
        common.setting = &npmrc;
    if (init->setting.file && (!init->needs_setting || init->needs_setting(project)))
        own.setting = &init->setting;
    return edit_plan(&common, project->root, err) && edit_plan(&own, project->root, err) &&
           edit_apply(&common, report, changed, err) && edit_apply(&own, report, changed, err);
}
