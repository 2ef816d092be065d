#include "os/cgroup.h"

#include "base/path.h"
#include "base/str.h"
#include "base/strv.h"
#include "os/file.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_BYTES = 64 << 10,
    CPU_PERIOD = 100000,
};

static void read_words(const char *dir, const char *name, char separator, struct strv *words)
{
    auto_free char *path = path_join(dir, name);
    auto_buffer struct buffer text = {0};
    struct error ignored; /* a file that cannot be read offers no controller, and counts no kill */
    if (!file_read(AT_FDCWD, path, MOST_BYTES, &text, &ignored) || !text.length)
        return;
    if (text.data[text.length - 1] == '\n')
        text.data[text.length - 1] = '\0';
    strv_split(words, text.data, separator);
}

static bool delegates(const char *dir, const struct share *share)
{
    auto_strv struct strv controllers = {0};
    auto_free char *members = path_join(dir, "cgroup.procs");
    read_words(dir, "cgroup.subtree_control", ' ', &controllers);
    return (!share->memory_bytes || strv_has(&controllers, "memory")) &&
           (!share->cpus || strv_has(&controllers, "cpu")) && access(dir, W_OK) == 0 &&
           access(members, W_OK) == 0;
}

/*
 * A cgroup with processes in it cannot hand controllers down, so a call's is made beside our own. Root could
 * do that anywhere, and would take the call out of its service's limits: it has to name a directory.
 */
char *cgroup_find(const char *configured, const struct share *share)
{
    if (!share->memory_bytes && !share->cpus)
        return NULL;
    if (configured || geteuid() == 0)
        return configured && delegates(configured, share) ? str_copy(configured) : NULL;
    auto_strv struct strv lines = {0};
    read_words("/proc/self", "cgroup", '\n', &lines);
    strv_foreach (line, &lines) {
        if (!str_starts(line, "0::/"))
            continue;
        auto_free char *own = str_format("/sys/fs/cgroup%s", line + strlen("0::"));
        auto_free char *parent = path_parent(own);
        return delegates(parent, share) ? TAKE(parent) : NULL;
    }
    return NULL;
}

static bool set(const char *dir, const char *name, const char *value, struct error *err)
{
    auto_free char *path = path_join(dir, name);
    auto_fd int fd = open(path, O_WRONLY | O_CLOEXEC);
    return (fd >= 0 && file_write_fd(fd, value, strlen(value))) || error_errno(err, "set %s", path);
}

bool cgroup_make(const char *path, const struct share *share, struct error *err)
{
    if (mkdir(path, 0755) < 0 && errno != EEXIST)
        return error_errno(err, "make the cgroup %s", path);
    auto_free char *memory = str_format("%" PRIu64, share->memory_bytes);
    auto_free char *quota = str_format("%" PRIu64 " %d", share->cpus * CPU_PERIOD, CPU_PERIOD);
    if (share->cpus && !set(path, "cpu.max", quota, err))
        return false;
    if (!share->memory_bytes)
        return true;
    /* The whole tree dies together. A kernel with no swap has no file for it. */
    return set(path, "memory.max", memory, err) && set(path, "memory.oom.group", "1", err) &&
           (set(path, "memory.swap.max", "0", err) || err->code == ENOENT);
}

bool cgroup_ran_out(const char *path)
{
    auto_strv struct strv events = {0};
    read_words(path, "memory.events", '\n', &events);
    strv_foreach (event, &events)
        if (str_starts(event, "oom_kill "))
            return !str_equal(event, "oom_kill 0");
    return false;
}
