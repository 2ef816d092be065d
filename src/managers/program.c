#include "managers/program.h"

#include "base/str.h"
#include "managers/manager.h"
#include "os/process.h"
#include "policy/semver.h"

#include <string.h>

const char *manager_version(const struct project *project)
{
    if (json_object_get(project->looked_up, "version"))
        return json_text(project->looked_up, "version");
    auto_free char *path = manager_search_path();
    auto_free char *program = process_find(project->manager->command, path);
    auto_strv struct strv argv = {0};
    strv_add(&argv, program ?: "/bin/false");
    strv_add(&argv, "--version");
    auto_buffer struct buffer output = {0};
    const struct process process = {.argv = &argv, .cwd = project->root, .output = &output, .quiet = true};
    struct error failed;
    int status;
    const bool ran = process_run(&process, &status, &failed) && status == 0;
    json_object_set_new(project->looked_up, "version",
                        ran ? json_stringn(buffer_text(&output), strcspn(buffer_text(&output), "\n"))
                            : json_null());
    return json_text(project->looked_up, "version");
}

bool manager_is_at_least(const struct project *project, const char *version)
{
    const char *own = manager_version(project);
    struct semver left, right;
    return own && semver_parse(own, &left) && semver_parse(version, &right) &&
           semver_compare(&left, &right) >= 0;
}
