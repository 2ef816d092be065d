#include "jail/linux/supervisor/net/open_sockets.h"

#include "base/str.h"
#include "jail/linux/tag.h"
#include "os/dir.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

struct search {
    open_sockets_visitor *visit;
    void *context;
};

ino_t open_sockets_at(pid_t process, int fd)
{
    char path[64];
    struct stat status;
    snprintf(path, sizeof path, "/proc/%d/fd/%d", process, fd);
    return stat(path, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

static bool search_process(void *argument, pid_t process)
{
    const struct search *search = argument;
    auto_free char *path = str_format("/proc/%d/fd", process);
    auto_strv struct strv names = {0};
    struct error ignored; /* it has ended */
    dir_list(AT_FDCWD, path, &names, &ignored);
    strv_foreach (name, &names) {
        uint64_t fd;
        const ino_t inode = str_to_number(name, INT_MAX, &fd) ? open_sockets_at(process, (int)fd) : 0;
        if (inode)
            search->visit(search->context, inode, process, (int)fd);
    }
    return true;
}

void open_sockets_each(uint64_t tag, open_sockets_visitor *visit, void *context)
{
    tag_each(tag, search_process, &(struct search){visit, context});
}
