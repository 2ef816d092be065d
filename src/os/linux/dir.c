/* The function of os/dir.h that needs Linux's own calls. */
#include "os/dir.h"

#include <sys/stat.h>

static void give_entry(int dir, const char *name, uid_t user, gid_t group, int depth)
{
    auto_fd int fd = openat(dir, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return;
    auto_strv struct strv names = {0};
    struct error ignored; /* what cannot be listed keeps its owner */
    if (S_ISDIR(status.st_mode) && depth < DIR_MOST_DEPTH)
        dir_list(fd, ".", &names, &ignored);
    strv_foreach (child, &names)
        give_entry(fd, child, user, group, depth + 1);
    if (status.st_uid == geteuid() && (S_ISDIR(status.st_mode) || status.st_nlink == 1) &&
        fchownat(fd, "", user, group, AT_EMPTY_PATH) < 0)
        return; /* the entry keeps its owner */
}

void dir_give(int dir, const char *name, uid_t user, gid_t group)
{
    give_entry(dir, name, user, group, 0);
}
