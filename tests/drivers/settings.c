/*
 *   settings list                    the settings files of the project here, as JSON
 *   settings merge REAL SHOWN EDITED carries the edits of a copy over to a git config
 */
#include "base/str.h"
#include "os/file.h"
#include "scripts/credentials/git_merge.h"
#include "scripts/credentials/settings_files.h"
#include "scripts/credentials/variables.h"

#include <stdio.h>

enum {
    MOST_BYTES = 1 << 20
};

static bool list(struct error *err)
{
    auto_project struct project project = {0};
    auto_user_dirs struct user_dirs dirs = {0};
    if (!project_find(".", "npm", &project, err) || !user_dirs_find(&dirs, err))
        return false;
    auto_strv struct strv env = {0}, none = {0};
    for (char **entry = environ; *entry; entry++)
        strv_add(&env, *entry);
    auto_withheld_variables struct withheld_variables withheld = {0};
    variables_withhold(&env, &none, project.start, &withheld);
    const struct settings_search search = {&project, project.start, &none, &dirs, &env};
    auto_settings_files struct settings_files files = {0};
    if (!settings_files_find(&search, &files, err))
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const struct settings_file *file = &files.items[i];
        auto_json json_t *line = json_pack("{ss ss sb sb}", "path", file->path, "text", file->text,
                                           "withholds", file->withholds, "editable", file->editable);
        json_dumpf(line, stdout, 0);
    }
    return true;
}

static bool merge(char **paths, struct error *err)
{
    auto_buffer struct buffer shown = {0}, edited = {0};
    return file_read(AT_FDCWD, paths[1], MOST_BYTES, &shown, err) &&
           file_read(AT_FDCWD, paths[2], MOST_BYTES, &edited, err) &&
           git_merge_file(paths[0], buffer_text(&shown), &edited, err);
}

int main(int argc, char **argv)
{
    struct error err;
    if (argc == 5 && str_equal(argv[1], "merge") ? merge(argv + 2, &err) : list(&err))
        return 0;
    fprintf(stderr, "%s\n", err.text);
    return (int)err.kind;
}
