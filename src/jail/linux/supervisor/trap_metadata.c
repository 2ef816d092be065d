/* Modes, owners, times and lengths, which Landlock leaves open on every file that the user owns. */
#include "base/str.h"
#include "jail/linux/supervisor/access_log.h"

#include <sys/time.h>
#include <utime.h>

/* The file behind a descriptor, if it is still the one at a writable path. */
static int pin_descriptor(struct broker *broker, const struct notice *notice, struct place *place)
{
    auto_fd int pinned = notice_pin(notice, (int)notice->args[0]);
    if (pinned < 0)
        return -EBADF;
    const int failure = place_of_descriptor(place, broker, pinned);
    if (failure || place->is_nameless)
        return failure ? failure : fd_take(&pinned);
    if (!place->rights.write)
        return witness_denial(broker, place, JAIL_ACTION_WRITE);
    auto_fd int named = rules_open(&broker->rules, place->path, O_PATH | O_NOFOLLOW, 0);
    struct stat theirs, ours;
    if (named < 0 || fstat(pinned, &theirs) < 0 || fstat(named, &ours) < 0 ||
        !file_same_identity(&theirs, &ours))
        return -EACCES;
    return fd_take(&named);
}

/* An O_PATH descriptor for the call's target, if that is writable; or a negated errno. */
static int pin(struct broker *broker, const struct notice *notice, unsigned flags, struct place *place)
{
    if (!notice->args[1])
        return pin_descriptor(broker, notice, place);
    const int failure = place_find(place, broker, notice, 0, flags);
    if (failure || place->is_nameless)
        return failure ? failure : -EACCES;
    if (!place->type)
        return -ENOENT;
    if (!place->rights.write)
        return witness_denial(broker, place, JAIL_ACTION_WRITE);
    witness_use(broker, place, JAIL_ACTION_WRITE);
    const int fd = rules_open(&broker->rules, place->path, O_PATH | O_NOFOLLOW, 0);
    return fd < 0 ? -errno : fd;
}

int broker_chmod(struct broker *broker, const struct notice *notice)
{
    struct place place;
    auto_fd int fd = pin(broker, notice, PLACE_FOLLOW, &place);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return fd < 0 ? fd : -errno;
    if (S_ISLNK(status.st_mode))
        return -EOPNOTSUPP;
    const mode_t kept = ACCESSPERMS | S_ISVTX | (S_ISDIR(status.st_mode) ? status.st_mode & S_ISGID : 0);
    auto_free char *link = str_format("/proc/self/fd/%d", fd);
    return broker_reply(chmod(link, (mode_t)notice->args[2] & kept));
}

/* It succeeds and changes nothing: tar and its kind give files away when they run as root. */
int broker_chown(struct broker *broker, const struct notice *notice)
{
    struct place place;
    auto_fd int fd = pin(broker, notice, place_flags_from(notice->args[4]), &place);
    return fd < 0 ? fd : 0;
}

static int set_times(struct broker *broker, const struct notice *notice, const struct timespec times[2],
                     unsigned flags)
{
    struct place place;
    auto_fd int fd = pin(broker, notice, flags, &place);
    return fd < 0 ? fd : broker_reply(utimensat(fd, "", notice->args[2] ? times : NULL, AT_EMPTY_PATH));
}

static bool read_times(const struct notice *notice, void *times, size_t size)
{
    return !notice->args[2] || notice_read(notice, notice->args[2], times, size);
}

int broker_utimensat(struct broker *broker, const struct notice *notice)
{
    struct timespec times[2] = {0};
    if (!read_times(notice, times, sizeof times))
        return -errno;
    return set_times(broker, notice, times, place_flags_from(notice->args[3]));
}

int broker_utimes(struct broker *broker, const struct notice *notice)
{
    struct timeval given[2] = {0};
    struct timespec times[2];
    if (!read_times(notice, given, sizeof given))
        return -errno;
    for (size_t i = 0; i < 2; i++) {
        if (given[i].tv_usec < 0 || given[i].tv_usec >= 1000000)
            return -EINVAL;
        TIMEVAL_TO_TIMESPEC(&given[i], &times[i]);
    }
    return set_times(broker, notice, times, PLACE_FOLLOW);
}

int broker_utime(struct broker *broker, const struct notice *notice)
{
    struct utimbuf given = {0};
    if (!read_times(notice, &given, sizeof given))
        return -errno;
    return set_times(broker, notice, (struct timespec[]){{given.actime, 0}, {given.modtime, 0}},
                     PLACE_FOLLOW);
}

int broker_truncate(struct broker *broker, const struct notice *notice)
{
    struct place place;
    auto_fd int fd = notice->args[1] ? pin(broker, notice, PLACE_FOLLOW, &place) : -EFAULT;
    if (fd < 0)
        return fd;
    auto_free char *link = str_format("/proc/self/fd/%d", fd);
    return broker_reply(truncate(link, (off_t)notice->args[2]));
}
