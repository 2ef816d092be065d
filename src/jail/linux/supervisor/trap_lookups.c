/* Looking at names, and entering directories. The kernel answers, unless the name is private. */
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/clues.h"
#include "jail/linux/supervisor/private_names.h"
#include "jail/linux/supervisor/proc_view.h"
#include "jail/linux/supervisor/trap.h"

#include <limits.h>

static bool watches_lookups(const struct supervisor *supervisor)
{
    return supervisor->plan->traced || supervisor->plan->places[JAIL_PLACE_HOME];
}

int trap_pass_on(struct supervisor *supervisor, const struct notification *notification, uint64_t at_flags)
{
    struct resolved_path resolved;
    if (watches_lookups(supervisor) &&
        !resolve_path(&resolved, supervisor, notification, 0, resolve_flags_from(at_flags) & PATH_FOLLOW))
        clues_note_lookup(supervisor, &resolved);
    return REPLY_CONTINUE;
}

/* Landlock leaves access(2) alone and a read-only mount does not, so one answer is given for both tiers. */
int trap_access(struct supervisor *supervisor, const struct notification *notification)
{
    const int mode = (int)notification->args[2];
    if (!(mode & W_OK) && !private_names_are_live(supervisor))
        return trap_pass_on(supervisor, notification, notification->args[3]);
    struct resolved_path resolved;
    const int failure =
        resolve_path(&resolved, supervisor, notification, 0, resolve_flags_from(notification->args[3]));
    if (!failure)
        clues_note_lookup(supervisor, &resolved);
    if (failure || resolved.is_nameless || resolved.rights.is_device ||
        !((mode & W_OK) || resolved.rights.is_private))
        return failure ? failure : REPLY_CONTINUE;
    if (!resolved.type)
        return -ENOENT;
    /* A program that asks this of a directory is about to make something in it. */
    if (!resolved.rights.write && !rules_lie_below(&supervisor->rules, resolved.path, RULES_WRITABLE))
        return access_log_denial(supervisor, &resolved, JAIL_ACTION_WRITE);
    auto_fd int fd = rules_open(&supervisor->rules, resolved.path, O_PATH | O_NOFOLLOW, 0);
    return trap_reply(fd < 0 ? -1 : faccessat(fd, "", mode, AT_EMPTY_PATH | AT_EACCESS));
}

/*
 * Only the kernel can change a process's directory, and it does not know a redirected one. `mkdir -p` enters
 * each directory on its way, but starts no program and makes only trapped calls there, so it is let believe
 * that it has.
 */
int trap_chdir(struct supervisor *supervisor, const struct notification *notification)
{
    struct resolved_path resolved;
    if (!supervisor->plan->redirect_count)
        return trap_pass_on(supervisor, notification, 0);
    const bool redirected = !resolve_path(&resolved, supervisor, notification, 0, PATH_FOLLOW) &&
                            private_names_is_redirected(supervisor, &resolved);
    if (redirected && resolved.type != S_IFDIR)
        return resolved.type ? -ENOTDIR : -ENOENT;
    if (redirected && !notification_is_from(notification, "mkdir"))
        return access_log_denial(supervisor, &resolved, JAIL_ACTION_WRITE);
    resolve_pretend_cwd(supervisor, notification, redirected ? resolved.path : NULL);
    return redirected ? 0 : REPLY_CONTINUE;
}

/* Opens the private name that a call looks at. Else returns the reply. */
static int open_private(struct supervisor *supervisor, const struct notification *notification,
                        uint64_t flags, int *fd)
{
    struct resolved_path resolved;
    if ((*fd = proc_view_pin(supervisor, notification)) >= 0)
        return 0;
    if (!(private_names_are_live(supervisor) || watches_lookups(supervisor)) ||
        resolve_path(&resolved, supervisor, notification, 0, resolve_flags_from(flags) & PATH_FOLLOW))
        return REPLY_CONTINUE;
    clues_note_lookup(supervisor, &resolved);
    if (!private_names_may_be_missed(supervisor, &resolved))
        return REPLY_CONTINUE;
    return trap_reply(*fd = rules_open(&supervisor->rules, resolved.path, O_PATH | O_NOFOLLOW, 0));
}

int trap_stat(struct supervisor *supervisor, const struct notification *notification)
{
    auto_fd int fd = -1;
    struct stat status;
    const int reply = open_private(supervisor, notification, notification->args[3], &fd);
    if (reply)
        return reply;
    return fstat(fd, &status) == 0 &&
                   notification_write(notification, notification->args[2], &status, sizeof status)
               ? 0
               : -errno;
}

int trap_statx(struct supervisor *supervisor, const struct notification *notification)
{
    auto_fd int fd = -1;
    struct statx status;
    const int reply = open_private(supervisor, notification, notification->args[2], &fd);
    if (reply)
        return reply;
    return statx(fd, "", AT_EMPTY_PATH, (unsigned)notification->args[3], &status) == 0 &&
                   notification_write(notification, notification->args[4], &status, sizeof status)
               ? 0
               : -errno;
}

int trap_readlink(struct supervisor *supervisor, const struct notification *notification)
{
    auto_fd int fd = -1;
    char target[PATH_MAX];
    const int room = (int)notification->args[3];
    const int reply = open_private(supervisor, notification, AT_SYMLINK_NOFOLLOW, &fd);
    if (reply)
        return reply;
    const ssize_t length = readlinkat(fd, "", target, sizeof target);
    if (length < 0 || room <= 0)
        return -EINVAL;
    const int given = length < room ? (int)length : room;
    return notification_write(notification, notification->args[2], target, (size_t)given) ? given : -errno;
}
