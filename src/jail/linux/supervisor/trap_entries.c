/* Making and removing one name. */
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/private_names.h"
#include "os/dir.h"

static int deny_new(const struct supervisor *supervisor, const struct resolved_path *resolved)
{
    return place_has_parent(supervisor, resolved)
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
    supervisor->result->names_made++;
    if (resolved.rights.kernel_writes)
        return REPLY_CONTINUE;
    const mode_t mode = place_new_mode(notification, notification->args[2]);
    auto_place_entry struct place_entry entry;
    const int reply = trap_reply(
        place_entry_open(&entry, supervisor, &resolved) ? mkdirat(entry.dir, entry.name, mode) : -1);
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
    const mode_t mode = type | place_new_mode(notification, notification->args[2]);
    auto_place_entry struct place_entry entry;
    return trap_reply(
        place_entry_open(&entry, supervisor, &resolved) ? mknodat(entry.dir, entry.name, mode, 0) : -1);
}

int trap_symlink(struct supervisor *supervisor, const struct notification *notification)
{
    struct resolved_path resolved;
    char target[PATH_MAX];
    const int reply = find_free(&resolved, supervisor, notification, 1);
    if (reply)
        return reply;
    /* Such a link would take a rule somewhere else, the next time that a jail starts. */
    if (rules_find_writable(&supervisor->rules, resolved.path) ||
        rules_lie_below(&supervisor->rules, resolved.path, RULES_ANY))
        return access_log_denial(supervisor, &resolved, JAIL_ACTION_WRITE);
    if (!notification_read_string(notification, notification->args[0], target, sizeof target))
        return -errno;
    auto_place_entry struct place_entry entry;
    return trap_reply(
        place_entry_open(&entry, supervisor, &resolved) ? symlinkat(target, entry.dir, entry.name) : -1);
}

/* Landlock's rule and the mount are tied to a granted directory, so once it is empty it only seems to go. */
static int remove_granted(const struct supervisor *supervisor, struct rule *rule, int flags)
{
    if (!(flags & AT_REMOVEDIR))
        return -EISDIR;
    auto_fd int dir = rules_open(&supervisor->rules, rule->path, O_PATH, 0);
    auto_strv struct strv names = {0};
    struct error err;
    if (dir < 0 || !dir_list(dir, ".", &names, &err))
        return -EACCES;
    if (names.count)
        return -ENOTEMPTY;
    rule->looks_removed = true;
    return 0;
}

int trap_unlink(struct supervisor *supervisor, const struct notification *notification)
{
    const int flags = (int)notification->args[2];
    struct resolved_path resolved;
    const int failure = resolve_path(&resolved, supervisor, notification, 0, 0);
    if (failure || !resolved.type)
        return failure ? failure : -ENOENT;
    if (!resolved.rights.write)
        return access_log_kernel_denial(supervisor, &resolved, JAIL_ACTION_WRITE);
    access_log_use(supervisor, &resolved, JAIL_ACTION_WRITE);
    struct rule *rule = rules_find_writable(&supervisor->rules, resolved.path);
    if (rule && resolved.type == S_IFDIR && rule->kind == RULE_DIRECTORY)
        return remove_granted(supervisor, rule, flags);
    if (resolved.rights.kernel_writes)
        return REPLY_CONTINUE;
    auto_place_entry struct place_entry entry;
    const int reply = trap_reply(
        place_entry_open(&entry, supervisor, &resolved) ? unlinkat(entry.dir, entry.name, flags) : -1);
    private_names_review(supervisor, &resolved);
    return reply;
}
