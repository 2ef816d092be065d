/* Renames and hard links. The kernel makes those within one writable mount, and the broker all others. */
#include "base/path.h"
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/private_names.h"
#include "jail/linux/supervisor/trace.h"
#include "jail/linux/supervisor/trap.h"

#include <stdio.h>

struct move {
    struct resolved_path from, to;
};

static int find_move(struct move *move, struct supervisor *supervisor,
                     const struct notification *notification, unsigned flags)
{
    const int failure = resolve_path(&move->from, supervisor, notification, 0, flags)
                            ?: resolve_path(&move->to, supervisor, notification, 2, 0);
    if (failure || (!move->from.type && !move->from.is_nameless))
        return failure ?: -ENOENT;
    return resolved_has_parent(supervisor, &move->to) ? 0 : -errno;
}

static bool kernel_can(const struct move *move)
{
    return move->from.rights.kernel_writes &&
           move->from.rights.kernel_writes == move->to.rights.kernel_writes;
}

static bool may_receive(const struct supervisor *supervisor, const struct resolved_path *to, mode_t type)
{
    return !to->is_nameless && rules_may_receive(&supervisor->rules, to->path, type);
}

/* For a source that the script may not change: the broker copies it, if it is a readable file. */
static int copy_readable(struct supervisor *supervisor, const struct move *move,
                         struct broker_request request)
{
    const char *uncopied = supervisor->plan->uncopied;
    if (!move->from.rights.read)
        return access_log_denial(supervisor, &move->from, JAIL_ACTION_READ);
    if (supervisor->plan->exact_moves && request.operation == BROKER_LINK)
        return -EXDEV;
    if (supervisor->plan->exact_moves || move->from.type != S_IFREG || (request.flags & RENAME_EXCHANGE) ||
        (uncopied && path_below(move->from.path, uncopied)))
        return access_log_denial(supervisor, &move->from, JAIL_ACTION_WRITE);
    access_log_use(supervisor, &move->from, JAIL_ACTION_READ);
    return trap_ask_broker(supervisor, request, &move->from, &move->to, NULL);
}

int trap_link(struct supervisor *supervisor, const struct notification *notification)
{
    struct move move;
    const unsigned flags = (notification->args[4] & AT_SYMLINK_FOLLOW ? PATH_FOLLOW : 0) |
                           (notification->args[4] & AT_EMPTY_PATH ? PATH_OR_SELF : 0);
    const int failure = find_move(&move, supervisor, notification, flags);
    if (failure || move.to.type)
        return failure ?: -EEXIST;
    if (!may_receive(supervisor, &move.to, move.from.is_nameless ? S_IFREG : move.from.type))
        return access_log_denial(supervisor, &move.to, JAIL_ACTION_WRITE);
    access_log_use(supervisor, &move.to, JAIL_ACTION_WRITE);
    access_log_move(supervisor, &move.from, &move.to, false);
    if (move.from.rights.read)
        trace_note(supervisor, move.from.path, true);
    if (move.from.is_nameless || kernel_can(&move))
        return REPLY_CONTINUE;
    if (supervisor->plan->exact_moves && move.from.rights.is_private != move.to.rights.is_private)
        return -EXDEV;
    const struct broker_request request = {.operation = BROKER_LINK};
    return move.from.rights.write ? trap_ask_broker(supervisor, request, &move.from, &move.to, NULL)
                                  : copy_readable(supervisor, &move, request);
}

int trap_rename(struct supervisor *supervisor, const struct notification *notification)
{
    const struct broker_request request = {.operation = BROKER_RENAME, .flags = (int)notification->args[4]};
    if (request.flags & ~(RENAME_NOREPLACE | RENAME_EXCHANGE))
        return -EINVAL;
    struct move move;
    const int failure = find_move(&move, supervisor, notification, 0);
    if (failure || move.from.is_nameless)
        return failure ?: -ENOENT;
    struct rule *granted = rules_find_granted_directory(&supervisor->rules, move.to.path);
    /* mv tries the directory itself first. */
    if (move.to.type && (request.flags & RENAME_NOREPLACE) && !(granted && granted->looks_removed))
        return -EEXIST;
    if (!may_receive(supervisor, &move.to, move.from.type))
        return access_log_denial(supervisor, &move.to, JAIL_ACTION_WRITE);
    access_log_use(supervisor, &move.to, JAIL_ACTION_WRITE);
    access_log_move(supervisor, &move.from, &move.to, true);
    if (!rules_may_give_up(&supervisor->rules, move.from.path))
        return copy_readable(supervisor, &move, request);
    access_log_use(supervisor, &move.from, JAIL_ACTION_WRITE);

    if (rules_find_granted_directory(&supervisor->rules, move.from.path))
        return -EXDEV;
    if (!granted && kernel_can(&move))
        return REPLY_CONTINUE;
    if (request.flags & RENAME_EXCHANGE)
        return -EINVAL;
    const int reply = trap_ask_broker(supervisor, request, &move.from, &move.to, NULL);
    if (granted && !reply)
        granted->looks_removed = false;
    private_names_review(supervisor, &move.from);
    return reply;
}
