#include "managers/yarn/git_plugin.h"

#include "base/path.h"
#include "base/str.h"
#include "os/file.h"

#include <string.h>

static const char plugin[] =
#include "yarn_git_plugin.inc"
    ;

bool yarn_git_plugin_add(struct strv *env, const char *dir, struct error *err)
{
    auto_free char *path = path_join(dir, "git_plugin.cjs"),
                   *all = str_format("%s;%s", strv_getenv(env, "YARN_PLUGINS"), path);
    strv_setenv(env, "YARN_PLUGINS", all);
    return file_replace(path, plugin, strlen(plugin), 0600, FILE_UNSYNCED, err);
}
