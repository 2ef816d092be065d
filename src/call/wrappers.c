#include "call/wrappers.h"

#include "base/str.h"
#include "os/file.h"
#include "os/spawn.h"

#include <string.h>

bool wrappers_write(const struct strv *wrappers, const char *dir, struct error *err)
{
    strv_foreach (entry, wrappers) {
        const size_t length = strcspn(entry, "=/");
        if (entry[length] != '=')
            return error_set(err, "\"%.*s\" does not name a program", (int)length, entry);
        const char *text = entry + length + 1;
        auto_free char *path = str_format("%s/%.*s", dir, (int)length, entry);
        auto_fd int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
        if (fd < 0 ? errno != EEXIST && errno != ENAMETOOLONG : !file_write_fd(fd, text, strlen(text)))
            return error_errno(err, "write %s", path);
    }
    /* A child that another thread is starting may still hold one open, and it could then not be run. */
    spawn_wait_for_others();
    return true;
}
