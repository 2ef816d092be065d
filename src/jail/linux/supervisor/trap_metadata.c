/* Modes, owners, times and lengths, which Landlock leaves open on every file that the user owns. */
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/trap.h"
#include "os/file.h"

#include <sys/time.h>
#include <utime.h>

/* A call's target. A file that has no name is held by a descriptor. */
struct target {
    struct resolved_path resolved;
    int nameless;
};

static void close_target(struct target *target)
{
    fd_close(&target->nameless);
}

/* The file behind the thread's descriptor must still be the one at a writable path. */
static int find_by_descriptor(struct supervisor *supervisor, const struct notification *notification,
                              struct target *target)
{
    struct resolved_path *resolved = &target->resolved;
    auto_fd int pinned = notification_pin(notification, (int)notification->args[0]);
    const int failure = pinned < 0 ? -EBADF : resolve_descriptor(resolved, supervisor, pinned);
    if (failure)
        return failure;
    if (resolved->is_nameless) {
        target->nameless = fd_take(&pinned);
        return 0;
    }
    if (!resolved->rights.write)
        return access_log_denial(supervisor, resolved, JAIL_ACTION_WRITE);
    access_log_use(supervisor, resolved, JAIL_ACTION_WRITE);
    auto_fd int named = rules_open(&supervisor->rules, resolved->path, O_PATH | O_NOFOLLOW, 0);
    struct stat theirs, ours;
    return named >= 0 && fstat(pinned, &theirs) == 0 && fstat(named, &ours) == 0 &&
                   file_same_identity(&theirs, &ours)
               ? 0
               : -EACCES;
}

/* Returns 0 if the call's target is writable, or the reply. */
static int find_target(struct supervisor *supervisor, const struct notification *notification, unsigned flags,
                       struct target *target)
{
    struct resolved_path *resolved = &target->resolved;
    target->nameless = -1;
    if (!notification->args[1])
        return find_by_descriptor(supervisor, notification, target);
    const int failure = resolve_path(resolved, supervisor, notification, 0, flags);
    if (failure || resolved->is_nameless)
        return failure ?: -EACCES;
    if (!resolved->type)
        return -ENOENT;
    if (!resolved->rights.write)
        return access_log_denial(supervisor, resolved, JAIL_ACTION_WRITE);
    access_log_use(supervisor, resolved, JAIL_ACTION_WRITE);
    return 0;
}

static int change(struct supervisor *supervisor, const struct notification *notification, unsigned flags,
                  struct broker_request request)
{
    AUTO(close_target) struct target target;
    const int failure = find_target(supervisor, notification, flags, &target);
    if (failure || target.nameless < 0)
        return failure ?: trap_ask_broker(supervisor, request, &target.resolved, NULL, NULL);
    request.has_fd = true;
    request.fd = target.nameless;
    const int reply = broker_ask(supervisor->broker, &request, NULL);
    return reply == BROKER_DENIED ? -EACCES : reply;
}

int trap_chmod(struct supervisor *supervisor, const struct notification *notification)
{
    return change(supervisor, notification, PATH_FOLLOW,
                  (struct broker_request){.operation = BROKER_CHMOD, .mode = (mode_t)notification->args[2]});
}

/* It succeeds and changes nothing: tar and its kind give files away when they run as root. */
int trap_chown(struct supervisor *supervisor, const struct notification *notification)
{
    AUTO(close_target) struct target target;
    return find_target(supervisor, notification, resolve_flags_from(notification->args[4]), &target);
}

static int set_times(struct supervisor *supervisor, const struct notification *notification,
                     const struct timespec times[2], unsigned flags)
{
    struct broker_request request = {.operation = BROKER_SET_TIMES};
    for (size_t i = 0; i < 2; i++)
        request.times[i] = notification->args[2] ? times[i] : (struct timespec){.tv_nsec = UTIME_NOW};
    return change(supervisor, notification, flags, request);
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
    const struct broker_request request = {.operation = BROKER_TRUNCATE,
                                           .length = (off_t)notification->args[2]};
    return notification->args[1] ? change(supervisor, notification, PATH_FOLLOW, request) : -EFAULT;
}
