#include "jail/linux/supervisor/trap.h"

#include "jail/linux/supervisor/access_log.h"

int trap_ask_broker(struct supervisor *supervisor, struct broker_request request,
                    const struct resolved_path *path, const struct resolved_path *other, int *fd)
{
    char names[2][PATH_MAX];
    if (fd)
        *fd = -1;
    if (!resolve_for_broker(supervisor, path, names[0]) ||
        (other && !resolve_for_broker(supervisor, other, names[1])))
        return -errno;
    request.path = names[0];
    request.other = other ? names[1] : request.other;
    const int reply = broker_ask(supervisor->broker, &request, fd);
    if (reply < BROKER_UNLOGGED) {
        event_log_unlogged(&supervisor->log, BROKER_UNLOGGED - reply);
        return reply - BROKER_UNLOGGED;
    }
    return reply == BROKER_DENIED ? access_log_denial(supervisor, other ?: path, JAIL_ACTION_WRITE) : reply;
}
