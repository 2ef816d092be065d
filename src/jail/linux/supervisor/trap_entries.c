/* Making and removing one name. */
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/private_names.h"
#include "jail/linux/supervisor/trap.h"

static int deny_new(struct supervisor *supervisor, const struct resolved_path *resolved)
{
    return resolved_has_parent(supervisor, resolved)
               ? access_log_kernel_denial(supervisor, resolved, JAIL_ACTION_WRITE)
               : -ENOENT;
}

/* 0 if the broker is to make something at this free name; otherwise the reply. */
static int find_free(struct resolved_path *resolved, struct supervisor *supervisor,
                     const struct notification *notification, size_t first)
{
    const int failure = resolve_path(resolved, supervisor, notification, first, 0);
    if (failure || resolved->type || resolved->is_nameless)
        return failure ? failure : -EEXIST;
    if (!resolved->rights.write)
        return deny_new(supervisor, resolved);
    access_log_use(supervisor, resolved, JAIL_ACTION_WRITE);
    return resolved->rights.kernel_writes ? REPLY_CONTINUE : 0;
}

int trap_mkdir(struct supervisor *supervisor, const struct notification *notification)
{
    struct resolved_path resolved;
    const int failure = resolve_path(&resolved, supervisor, notification, 0, 0);
    if (failure || resolved.is_nameless)
        return failure ? failure : -EEXIST;
    if (resolved.type) {
        struct rule *rule = rules_find_writable(&supervisor->rules, resolved.path);
        if (!rule || !rule->looks_removed)
            return -EEXIST;
        rule->looks_removed = false;
        return 0;
    }
    const bool permitted = resolved.rights.write ||
                           rules_lie_below(&supervisor->rules, resolved.path, RULES_WRITABLE) ||
                           private_names_add(supervisor, &resolved, false);
    resolved.type = S_IFDIR;
    if (!permitted)
        return deny_new(supervisor, &resolved);
    access_log_use(supervisor, &resolved, JAIL_ACTION_WRITE);
    event_log_new_name(&supervisor->log);
    if (resolved.rights.kernel_writes)
        return REPLY_CONTINUE;
    const mode_t mode = notification_new_mode(notification, notification->args[2]);
    const struct broker_request request = {.operation = BROKER_MKDIR, .mode = mode};
    const int reply = trap_ask_broker(supervisor, request, &resolved, NULL, NULL);
    if (!reply && !resolved.rights.write)
        strv_add_once(&supervisor->parents, resolved.path);
    private_names_review(supervisor, &resolved);
    return reply;
}

int trap_mknod(struct supervisor *supervisor, const struct notification *notification)
{
    const mode_t type = notification->args[2] & S_IFMT;
    if ((type && type != S_IFREG && type != S_IFIFO) || (notification->args[2] & (S_ISUID | S_ISGID)))
        return -EPERM;
    struct resolved_path resolved;
    const int reply = find_free(&resolved, supervisor, notification, 0);
    if (reply)
        return reply;
    const mode_t mode = type | notification_new_mode(notification, notification->args[2]);
    return trap_ask_broker(supervisor, (struct broker_request){.operation = BROKER_MKNOD, .mode = mode},
                           &resolved, NULL, NULL);
}

int trap_symlink(struct supervisor *supervisor, const struct notification *notification)
{
    struct resolved_path resolved;
    char target[PATH_MAX];
    const int reply = find_free(&resolved, supervisor, notification, 1);
    if (reply)
        return reply;
    if (!notification_read_string(notification, notification->args[0], target, sizeof target))
        return -errno;
    return trap_ask_broker(supervisor, (struct broker_request){.operation = BROKER_SYMLINK, .other = target},
                           &resolved, NULL, NULL);
}

int trap_unlink(struct supervisor *supervisor, const struct notification *notification)
{
    const int flags = (int)notification->args[2];
    struct resolved_path resolved;
    const int failure = resolve_path(&resolved, supervisor, notification, 0, 0);
    if (failure || !resolved.type)
        return failure ? failure : -ENOENT;
    if (!resolved.rights.remove)
        return access_log_kernel_denial(supervisor, &resolved, JAIL_ACTION_WRITE);
    access_log_use(supervisor, &resolved, JAIL_ACTION_WRITE);
    /* A granted directory has to stay, so once it is empty it only seems to go. */
    struct rule *granted = rules_find_granted_directory(&supervisor->rules, resolved.path);
    if (!granted && resolved.rights.kernel_writes)
        return REPLY_CONTINUE;
    const struct broker_request request = {.operation = BROKER_UNLINK, .flags = flags};
    const int reply = trap_ask_broker(supervisor, request, &resolved, NULL, NULL);
    if (granted && !reply)
        granted->looks_removed = true;
    private_names_review(supervisor, &resolved);
    return reply;
}
