#include "jail/linux/supervisor/trap_terminals.h"

#include "base/str.h"
#include "jail/linux/supervisor/trap.h"
#include "jail/linux/terminals.h"

#include <string.h>
#include <sys/sysmacros.h>

enum {
    SLAVE_MAJOR = 136,
    FIELDS_TO_TERMINAL = 5, /* in a `stat` file, after the name */
    MOST_STAT_BYTES = 4096,
};

/* The number in /dev/pts of the caller's controlling terminal. */
static bool find_controlling(const struct notification *notification, uint64_t *number)
{
    auto_free char *path = str_format("/proc/%d/stat", notification->thread);
    auto_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
    auto_buffer struct buffer text = {0};
    const char *field = file_read_fd(fd, MOST_STAT_BYTES, &text) ? strrchr(buffer_text(&text), ')') : NULL;
    for (int i = 0; field && i < FIELDS_TO_TERMINAL; i++)
        field = strchr(field + 1, ' ');
    const dev_t device = field ? (uint32_t)strtol(field, NULL, 10) : 0;
    *number = minor(device);
    return major(device) == SLAVE_MAJOR;
}

static int open_terminal(const struct supervisor *supervisor, const struct notification *notification,
                         const char *path, int flags)
{
    const char *name = str_after(path, "/dev/pts/");
    uint64_t number = TERMINALS_NEW_MASTER;
    if (str_equal(path, "/dev/tty")) {
        if (!find_controlling(notification, &number))
            return -ENXIO;
    } else if (!str_equal(path, "/dev/ptmx") && !str_equal(name, "ptmx") &&
               !(name && str_to_number(name, TERMINALS_NEW_MASTER - 1, &number))) {
        return REPLY_NOT_OURS;
    }
    const int fd = terminals_ask(supervisor->launch->fds[LAUNCH_TERMINALS], (uint32_t)number, flags);
    return fd == -EACCES ? REPLY_NOT_OURS : fd;
}

/* As /dev/stdout does on BSD, this gives the stream itself, and only for what it was opened for. */
static int open_stream(const struct supervisor *supervisor, const struct notification *notification,
                       const struct resolved_path *resolved, int flags)
{
    const char *own = str_after(resolved->path, "/proc/self/");
    auto_free char *path =
        own ? str_format("/proc/%d/%s", notification->thread, own) : str_copy(resolved->path);
    struct stat sought, stream;
    /* The kernel opens a pipe that has no name, with flags of its own. */
    if (stat(path, &sought) < 0 || (resolved->is_nameless && S_ISFIFO(sought.st_mode)))
        return REPLY_NOT_OURS;
    for (size_t i = LAUNCH_STDIN; i <= LAUNCH_STDERR; i++) {
        const int fd = supervisor->launch->fds[i], access = fcntl(fd, F_GETFL) & O_ACCMODE;
        if (fstat(fd, &stream) == 0 && file_same_identity(&sought, &stream) &&
            (access == O_RDWR || access == (flags & O_ACCMODE)))
            return fcntl(fd, F_DUPFD_CLOEXEC, 0);
    }
    return REPLY_NOT_OURS;
}

int trap_terminals_open(const struct supervisor *supervisor, const struct notification *notification,
                        const struct resolved_path *resolved, int flags)
{
    if (!supervisor->launch->in_foreground || resolved->substitute || (flags & (O_DIRECTORY | O_EXCL)))
        return REPLY_NOT_OURS;
    if (resolved->is_nameless)
        return open_stream(supervisor, notification, resolved, flags);
    if (resolved->type == S_IFCHR)
        return open_terminal(supervisor, notification, resolved->path, flags);
    const bool is_granted = flags & O_ACCMODE ? resolved->rights.write : resolved->rights.read;
    return !is_granted && (resolved->type == S_IFREG || resolved->type == S_IFIFO)
               ? open_stream(supervisor, notification, resolved, flags)
               : REPLY_NOT_OURS;
}
