#include "review/compare.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/manager.h"
#include "os/disk_path.h"
#include "review/manager_code.h"
#include "review/named_files.h"
#include "review/revision.h"

#include <string.h>

/* How the name of each of `init`'s hooks starts. */
#define HOOK ".stockade-"

/* Whether `values` has one that `others` lacks, with `part` in it. */
static bool has_more(json_t *values, const json_t *others, const char *part)
{
    const char *value;
    const json_t *unused;
    json_object_foreach (values, value, unused)
        if (!json_object_get(others, value) && strstr(value, part))
            return true;
    return false;
}

/* A value is not told, since a line may hold a login. */
static void compare_settings(struct changes *changes, const char *file, json_t *was, json_t *now)
{
    auto_json json_t *keys = json_object();
    json_object_update(keys, was);
    json_object_update(keys, now);
    struct change *change = NULL;
    const char *key;
    const json_t *unused;
    json_object_foreach (keys, key, unused) {
        json_t *old = json_object_get(was, key), *values = json_object_get(now, key);
        /* Less code is calm, unless it is the hook, or what kept other code off. */
        if (!has_more(values, old, "") && !has_more(old, values, strstr(key, "ignore") ? "" : HOOK))
            continue;
        change = change
                     ?: changes_add(changes, CHANGE_CODE, (struct change_subject){.name = file},
                                    "changes what the manager runs with no jail");
        change_add_detail(change, values ? "sets" : "no longer sets", key);
    }
}

static void compare_file(const struct comparison *comparison, const char *path)
{
    const char *top = comparison->work->project.git_top;
    const struct change_subject subject = {.name = path};
    auto_free char *file = path_join(top, path);
    if (!path_exists(file)) {
        if (str_starts(path_name(path), HOOK) && manager_has_file(comparison->base_top, path))
            changes_add(comparison->changes, CHANGE_CODE, subject, "is gone, so a plain install has no hook");
    } else if (!path_is_directory(file) && !named_files_equal(comparison->base_top, top, path) &&
               !revision_ignores(top, path)) {
        changes_add(comparison->changes, CHANGE_CODE, subject,
                    "is new or changed, and the manager loads it with no jail");
    }
}

void compare_manager_code(const struct comparison *comparison)
{
    const struct project *project = &comparison->work->project;
    const char *root = path_below(project->root, project->git_top), *file;
    auto_manager_code struct manager_code was = {0}, now = {0};
    manager_code_find(comparison->base_top, root, &was);
    manager_code_find(project->git_top, root, &now);
    auto_json json_t *files = json_copy(was.settings);
    json_object_update(files, now.settings);
    const json_t *unused;
    json_object_foreach (files, file, unused)
        compare_settings(comparison->changes, file, json_object_get(was.settings, file),
                         json_object_get(now.settings, file));
    /* A file that only the change names has been told with its setting. */
    strv_foreach (path, &now.files)
        if (strv_has_sorted(&was.files, path))
            compare_file(comparison, path);
}
