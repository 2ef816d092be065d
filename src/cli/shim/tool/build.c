#include "cli/shim/tool/build.h"

#include "base/path.h"
#include "base/str.h"
#include "cli/build/session.h"
#include "cli/shim/options.h"
#include "managers/npm/npm.h"

#include <sys/stat.h>

/*
 * npm trusts its record only if that is newer than the packages, and without it asks to fetch the tool again.
 * So it writes the record after the scripts.
 */
static void renew_npm_record(const struct project *project)
{
    auto_free char *path = path_join(project->root, NPM_INSTALLED_LOCKFILE);
    if (project->manager == &npm_manager)
        utimensat(AT_FDCWD, path, NULL, AT_SYMLINK_NOFOLLOW);
}

int tool_build(const struct handover *handover, const char *dir, struct error *err)
{
    AUTO(arguments_free) struct arguments options = {0};
    auto_project struct project project = {0};
    if (!shim_read_options(&options, err) || !project_open_outside(dir, handover->manager, &project, err))
        return -1;
    auto_build_session struct build_session *session = build_session_prepare(&options, &project, err);
    if (!session)
        return -1;
    /* For a directory that the plain manager has left, whose packages are unpacked again. */
    session->request = (struct fetch_request){.specs = &project.specs, .flags = &project.flags};
    session->fetch.began = handover->began;
    session->terms.scripts_off = handover->scripts_off;
    session->block.disposable = true;
    const int code = build_session_run(session, NULL, err);
    renew_npm_record(&project);
    return code;
}
