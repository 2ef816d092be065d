/* The calls of inotify. The kernel runs none of them for the script: see watches.h. */
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/trap.h"

#include <sys/inotify.h>

int trap_inotify_init(struct supervisor *supervisor, const struct notification *notification)
{
    const int flags = (int)notification->args[0];
    if (flags & ~(IN_NONBLOCK | IN_CLOEXEC))
        return -EINVAL;
    auto_fd int fd = watches_open(&supervisor->watches, &supervisor->rules);
    if (fd < 0 || fcntl(fd, F_SETFL, flags & IN_NONBLOCK ? O_NONBLOCK : 0) < 0)
        return -errno;
    const int number = notification_add_fd(notification, fd, -1, flags & IN_CLOEXEC);
    return number < 0 ? -errno : number;
}

static struct watch_instance *find_instance(const struct supervisor *supervisor,
                                            const struct notification *notification, uint64_t fd)
{
    auto_fd int pinned = (int)fd < 0 ? -1 : notification_pin(notification, (int)fd);
    return pinned < 0 ? NULL : watches_find(&supervisor->watches, pinned);
}

int trap_add_watch(struct supervisor *supervisor, const struct notification *notification)
{
    const uint32_t mask = (uint32_t)notification->args[2];
    struct watch_instance *instance = find_instance(supervisor, notification, notification->args[3]);
    if (!instance || !mask)
        return -EINVAL;
    struct resolved_path resolved;
    const int failure =
        resolve_path(&resolved, supervisor, notification, 0, mask & IN_DONT_FOLLOW ? 0 : PATH_FOLLOW);
    if (failure || !resolved.type || resolved.is_nameless)
        return failure ?: -ENOENT;
    /* A development server watches each file of a project. A substitute never changes, so it has no events.
     */
    const bool is_mute = !resolved.rights.read && resolved.substitute;
    if (!resolved.rights.read && !is_mute)
        return access_log_denial(supervisor, &resolved, JAIL_ACTION_READ);
    if (!watches_have_room(&supervisor->watches, resolved.path))
        return -ENOSPC;
    if (!is_mute)
        access_log_use(supervisor, &resolved, JAIL_ACTION_READ);
    const struct broker_request request = {.operation = BROKER_WATCH,
                                           .flags = is_mute ? IN_MASK_ADD : (int)mask,
                                           .has_fd = true,
                                           .fd = instance->inotify};
    const int reply = trap_ask_broker(supervisor, request, &resolved, NULL, NULL);
    if (reply > 0)
        watches_add(instance, reply, resolved.path);
    return reply;
}

int trap_remove_watch(struct supervisor *supervisor, const struct notification *notification)
{
    const int number = (int)notification->args[1];
    struct watch_instance *instance = find_instance(supervisor, notification, notification->args[0]);
    if (!instance)
        return -EINVAL;
    const int reply = trap_reply(inotify_rm_watch(instance->inotify, number));
    if (reply == 0)
        watches_remove(instance, number);
    return reply;
}
