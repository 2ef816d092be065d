#include "call/shadows.h"

#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <errno.h>
#include <string.h>

enum {
    MOST_BYTES = 4 << 20
};

static char *copy_path(const char *dir, size_t index)
{
    return str_format("%s/%zu", dir, index);
}

bool shadows_make(const struct call *call, const char *dir, struct jail_plan *plan, struct error *err)
{
    for (size_t i = 0; i < call->shadow_count; i++) {
        const struct call_shadow *shadow = &call->shadows[i];
        auto_free char *copy = copy_path(dir, i);
        if (!file_replace(copy, shadow->text, strlen(shadow->text), 0600, FILE_UNSYNCED, err))
            return false;
        jail_plan_shadow(plan, shadow->path, copy);
    }
    return true;
}

/* A link in its place would have this process read a file for the script. */
static bool read_copy(const char *copy, struct buffer *text, struct error *err)
{
    auto_fd int fd = path_open_nofollow(copy, O_RDONLY | O_NONBLOCK, 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0 || !S_ISREG(status.st_mode))
        return error_set(err, "the command removed it, or put something else in its place");
    return file_read_fd(fd, MOST_BYTES, text) || error_errno(err, "read what the command wrote");
}

bool shadows_merge(const struct call *call, const char *dir, struct error *err)
{
    bool merged = true;
    for (size_t i = 0; i < call->shadow_count; i++) {
        const struct call_shadow *shadow = &call->shadows[i];
        auto_free char *copy = copy_path(dir, i);
        auto_buffer struct buffer edited = {0};
        if (!read_copy(copy, &edited, err) || !shadow->merge(shadow->path, shadow->text, &edited, err))
            merged = error_wrap(err, "%s is left as it was", shadow->path);
    }
    return merged;
}
