/* Renames and hard links. Between two writable directories they work, whatever mounts lie between. */
#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/private_names.h"
#include "jail/linux/supervisor/trace.h"
#include "os/dir.h"
#include "os/dir_copy.h"

#include <stdio.h>

struct move {
    struct resolved_path from, to;
    struct place_entry source, target;
};

#define auto_move AUTO(close_move)

static void close_move(struct move *move)
{
    place_entry_close(&move->source);
    place_entry_close(&move->target);
}

static int find_move(struct move *move, struct supervisor *supervisor,
                     const struct notification *notification, unsigned flags)
{
    move->source.dir = move->target.dir = -1;
    int failure = resolve_path(&move->from, supervisor, notification, 0, flags);
    if (!failure)
        failure = resolve_path(&move->to, supervisor, notification, 2, 0);
    if (failure || (!move->from.type && !move->from.is_nameless))
        return failure ? failure : -ENOENT;
    return place_entry_open(&move->target, supervisor, &move->to) &&
                   (move->from.is_nameless || place_entry_open(&move->source, supervisor, &move->from))
               ? 0
               : -errno;
}

static bool kernel_can(const struct move *move)
{
    return move->from.rights.kernel_writes &&
           move->from.rights.kernel_writes == move->to.rights.kernel_writes;
}

/* A link, or a directory that may hold one, must not land where it would change what a rule means. */
static bool may_land(const struct supervisor *supervisor, const struct resolved_path *resolved, mode_t type)
{
    if (!resolved->rights.write ||
        (type != S_IFREG && rules_lie_below(&supervisor->rules, resolved->path, RULES_ANY)))
        return false;
    return type != S_IFLNK || !rules_find_writable(&supervisor->rules, resolved->path);
}

static bool may_leave(const struct supervisor *supervisor, const struct resolved_path *resolved)
{
    return resolved->rights.write && !rules_lie_below(&supervisor->rules, resolved->path, RULES_UNWRITABLE);
}

/* The copy takes the target's name only when it is whole. */
static int copy(const struct move *move, unsigned flags)
{
    auto_free char *random = hash_random_hex(8), *name = str_format(".stockade-%s", random);
    const int dir = move->target.dir;
    struct error err = {0};
    int reply =
        dir_copy(move->source.dir, move->source.name, dir, name, &err) ? 0 : -(err.code ? err.code : EXDEV);
    if (!reply)
        reply = trap_reply(renameat2(dir, name, dir, move->target.name, flags));
    if (reply)
        dir_remove(dir, name, &err);
    return reply;
}

/*
 * Packages link or rename a sibling's binary into their own directory. A copy gives them what they want,
 * and leaves the sibling's file out of their reach.
 */
static int copy_readable(struct supervisor *supervisor, const struct move *move, unsigned flags)
{
    if (!move->from.rights.read)
        return access_log_denial(supervisor, &move->from, JAIL_ACTION_READ);
    const char *tripwire = supervisor->command->tripwire;
    if (move->from.type != S_IFREG || (flags & RENAME_EXCHANGE) ||
        (tripwire && path_below(move->from.path, tripwire)))
        return access_log_denial(supervisor, &move->from, JAIL_ACTION_WRITE);
    access_log_use(supervisor, &move->from, JAIL_ACTION_READ);
    /* The source lies where the script cannot write, so it is still the file that was looked at. */
    return copy(move, flags);
}

int trap_link(struct supervisor *supervisor, const struct notification *notification)
{
    auto_move struct move move;
    const unsigned flags = (notification->args[4] & AT_SYMLINK_FOLLOW ? PATH_FOLLOW : 0) |
                           (notification->args[4] & AT_EMPTY_PATH ? PATH_OR_SELF : 0);
    const int failure = find_move(&move, supervisor, notification, flags);
    if (failure || move.to.type)
        return failure ? failure : -EEXIST;
    if (!may_land(supervisor, &move.to, move.from.is_nameless ? S_IFREG : move.from.type))
        return access_log_denial(supervisor, &move.to, JAIL_ACTION_WRITE);
    access_log_use(supervisor, &move.to, JAIL_ACTION_WRITE);
    if (move.from.rights.read)
        trace_note(supervisor, move.from.path, true);
    if (move.from.is_nameless || kernel_can(&move))
        return REPLY_CONTINUE;
    if (!move.from.rights.write)
        return copy_readable(supervisor, &move, RENAME_NOREPLACE);
    /* A real link out of a staged directory would be a way to change the file after a rollback. */
    if (move.from.rights.rule != move.to.rights.rule)
        return move.from.type == S_IFDIR ? -EPERM : copy(&move, RENAME_NOREPLACE);
    return trap_reply(linkat(move.source.dir, move.source.name, move.target.dir, move.target.name, 0));
}

static int rename_or_copy(const struct move *move, unsigned flags)
{
    if (renameat2(move->source.dir, move->source.name, move->target.dir, move->target.name, flags) == 0)
        return 0;
    if (errno != EXDEV || (flags & RENAME_EXCHANGE))
        return -errno;
    const int reply = copy(move, flags);
    struct error err;
    return reply || dir_remove(move->source.dir, move->source.name, &err) ? reply : -EACCES;
}

/* A granted directory must stay, so a directory that is renamed over it gives up its entries instead. */
static int pour(const struct move *move, struct rule *granted)
{
    auto_move struct move each;
    each.source.dir = dir_open(move->source.dir, move->source.name);
    each.target.dir = dir_open(move->target.dir, move->target.name);
    auto_strv struct strv present = {0}, names = {0};
    struct error err;
    if (each.source.dir < 0 || each.target.dir < 0)
        return move->from.type == S_IFDIR ? -errno : -EISDIR;
    if (!dir_list(each.target.dir, ".", &present, &err) || !dir_list(each.source.dir, ".", &names, &err))
        return -EACCES;
    if (present.count)
        return -ENOTEMPTY;
    granted->looks_removed = false;
    strv_foreach (name, &names) {
        each.source.name = each.target.name = name;
        const int reply = rename_or_copy(&each, 0);
        if (reply)
            return reply;
    }
    return trap_reply(unlinkat(move->source.dir, move->source.name, AT_REMOVEDIR));
}

static struct rule *granted_directory(const struct supervisor *supervisor,
                                      const struct resolved_path *resolved)
{
    struct rule *rule = rules_find_writable(&supervisor->rules, resolved->path);
    return rule && rule->kind == RULE_DIRECTORY ? rule : NULL;
}

/* The script may have swapped the source since it was looked at. No rule's own name is left as a link. */
static int undo_link(const struct supervisor *supervisor, const struct move *move)
{
    struct stat status;
    const int dir = move->target.dir;
    if (fstatat(dir, move->target.name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
        may_land(supervisor, &move->to, status.st_mode & S_IFMT))
        return 0;
    struct error err;
    dir_remove(dir, move->target.name, &err);
    return access_log_denial(supervisor, &move->to, JAIL_ACTION_WRITE);
}

int trap_rename(struct supervisor *supervisor, const struct notification *notification)
{
    const unsigned flags = (unsigned)notification->args[4];
    if (flags & ~(unsigned)(RENAME_NOREPLACE | RENAME_EXCHANGE))
        return -EINVAL;
    auto_move struct move move;
    const int failure = find_move(&move, supervisor, notification, 0);
    if (failure || move.from.is_nameless)
        return failure ? failure : -ENOENT;
    if (!may_land(supervisor, &move.to, move.from.type))
        return access_log_denial(supervisor, &move.to, JAIL_ACTION_WRITE);
    access_log_use(supervisor, &move.to, JAIL_ACTION_WRITE);
    if (!may_leave(supervisor, &move.from))
        return copy_readable(supervisor, &move, flags);
    access_log_use(supervisor, &move.from, JAIL_ACTION_WRITE);

    struct rule *granted = granted_directory(supervisor, &move.to);
    if (granted_directory(supervisor, &move.from))
        return -EXDEV;
    if (!granted && kernel_can(&move))
        return REPLY_CONTINUE;
    if (flags & RENAME_EXCHANGE)
        return -EINVAL;
    if (granted && (flags & RENAME_NOREPLACE) && !granted->looks_removed)
        return -EEXIST;
    int reply = granted ? pour(&move, granted) : rename_or_copy(&move, flags);
    if (!reply && !granted)
        reply = undo_link(supervisor, &move);
    private_names_review(supervisor, &move.from);
    return reply;
}
