#include "os/system_dirs.h"

#include "base/path.h"
#include "base/str.h"

bool system_dirs_cover(const char *path)
{
    for (const char *const *dir = system_dirs; *dir; dir++)
        if (path_below(path, *dir))
            return true;
    return false;
}

bool system_dirs_enclose(const char *path)
{
    for (const char *const *dir = system_dirs; *dir; dir++)
        if (str_equal(path, *dir))
            return false;
    return system_dirs_cover(path);
}
