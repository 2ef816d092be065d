/* Modes, owners, times and lengths, which Landlock leaves open on every file that the user owns. */
#include "base/str.h"
#include "jail/linux/supervisor/access_log.h"
#include "os/file.h"

#include <sys/time.h>
#include <utime.h>

/* The file behind a descriptor, if it is still the one at a writable path. */
static int pin_descriptor(struct supervisor *supervisor, const struct notification *notification,
                          struct resolved_path *resolved)
{
    auto_fd int pinned = notification_pin(notification, (int)notification->args[0]);
    if (pinned < 0)
        return -EBADF;
    const int failure = resolve_descriptor(resolved, supervisor, pinned);
    if (failure || resolved->is_nameless)
        return failure ? failure : fd_take(&pinned);
    if (!resolved->rights.write)
        return access_log_denial(supervisor, resolved, JAIL_ACTION_WRITE);
    auto_fd int named = rules_open(&supervisor->rules, resolved->path, O_PATH | O_NOFOLLOW, 0);
    struct stat theirs, ours;
    if (named < 0 || fstat(pinned, &theirs) < 0 || fstat(named, &ours) < 0 ||
        !file_same_identity(&theirs, &ours))
        return -EACCES;
    return fd_take(&named);
}

/* An O_PATH descriptor for the call's target, if that is writable; or a negated errno. */
static int pin(struct supervisor *supervisor, const struct notification *notification, unsigned flags,
               struct resolved_path *resolved)
{
    if (!notification->args[1])
        return pin_descriptor(supervisor, notification, resolved);
    const int failure = resolve_path(resolved, supervisor, notification, 0, flags);
    if (failure || resolved->is_nameless)
        return failure ? failure : -EACCES;
    if (!resolved->type)
        return -ENOENT;
    if (!resolved->rights.write)
        return access_log_denial(supervisor, resolved, JAIL_ACTION_WRITE);
    access_log_use(supervisor, resolved, JAIL_ACTION_WRITE);
    const int fd = rules_open(&supervisor->rules, resolved->path, O_PATH | O_NOFOLLOW, 0);
    return fd < 0 ? -errno : fd;
}

int trap_chmod(struct supervisor *supervisor, const struct notification *notification)
{
    struct resolved_path resolved;
    auto_fd int fd = pin(supervisor, notification, PATH_FOLLOW, &resolved);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return fd < 0 ? fd : -errno;
    if (S_ISLNK(status.st_mode))
        return -EOPNOTSUPP;
    const mode_t kept = ACCESSPERMS | S_ISVTX | (S_ISDIR(status.st_mode) ? status.st_mode & S_ISGID : 0);
    auto_free char *link = str_format("/proc/self/fd/%d", fd);
    return trap_reply(chmod(link, (mode_t)notification->args[2] & kept));
}

/* It succeeds and changes nothing: tar and its kind give files away when they run as root. */
int trap_chown(struct supervisor *supervisor, const struct notification *notification)
{
    struct resolved_path resolved;
    auto_fd int fd = pin(supervisor, notification, resolve_flags_from(notification->args[4]), &resolved);
    return fd < 0 ? fd : 0;
}

static int set_times(struct supervisor *supervisor, const struct notification *notification,
                     const struct timespec times[2], unsigned flags)
{
    struct resolved_path resolved;
    auto_fd int fd = pin(supervisor, notification, flags, &resolved);
    return fd < 0 ? fd : trap_reply(utimensat(fd, "", notification->args[2] ? times : NULL, AT_EMPTY_PATH));
}

static bool read_times(const struct notification *notification, void *times, size_t size)
{
    return !notification->args[2] || notification_read(notification, notification->args[2], times, size);
}

int trap_utimensat(struct supervisor *supervisor, const struct notification *notification)
{
    struct timespec times[2] = {0};
    if (!read_times(notification, times, sizeof times))
        return -errno;
    return set_times(supervisor, notification, times, resolve_flags_from(notification->args[3]));
}

int trap_utimes(struct supervisor *supervisor, const struct notification *notification)
{
    struct timeval given[2] = {0};
    struct timespec times[2];
    if (!read_times(notification, given, sizeof given))
        return -errno;
    for (size_t i = 0; i < 2; i++) {
        if (given[i].tv_usec < 0 || given[i].tv_usec >= 1000000)
            return -EINVAL;
        TIMEVAL_TO_TIMESPEC(&given[i], &times[i]);
    }
    return set_times(supervisor, notification, times, PATH_FOLLOW);
}

int trap_utime(struct supervisor *supervisor, const struct notification *notification)
{
    struct utimbuf given = {0};
    if (!read_times(notification, &given, sizeof given))
        return -errno;
    return set_times(supervisor, notification, (struct timespec[]){{given.actime, 0}, {given.modtime, 0}},
                     PATH_FOLLOW);
}

int trap_truncate(struct supervisor *supervisor, const struct notification *notification)
{
    struct resolved_path resolved;
    auto_fd int fd = notification->args[1] ? pin(supervisor, notification, PATH_FOLLOW, &resolved) : -EFAULT;
    if (fd < 0)
        return fd;
    auto_free char *link = str_format("/proc/self/fd/%d", fd);
    return trap_reply(truncate(link, (off_t)notification->args[2]));
}
