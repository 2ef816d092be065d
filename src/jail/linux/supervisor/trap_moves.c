/* Renames and hard links. Between two writable directories they work, whatever mounts lie between. */
#include "base/hash.h"
#include "base/path.h"
#include "base/str.h"
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/private_names.h"
#include "jail/linux/supervisor/trace.h"
#include "os/dir.h"

#include <stdio.h>

struct move {
    struct place from, to;
    struct place_entry source, target;
};

#define auto_move AUTO(close_move)

static void close_move(struct move *move)
{
    place_entry_close(&move->source);
    place_entry_close(&move->target);
}

static int find_move(struct move *move, struct broker *broker, const struct notice *notice, unsigned flags)
{
    move->source.dir = move->target.dir = -1;
    int failure = place_find(&move->from, broker, notice, 0, flags);
    if (!failure)
        failure = place_find(&move->to, broker, notice, 2, 0);
    if (failure || (!move->from.type && !move->from.is_nameless))
        return failure ? failure : -ENOENT;
    return place_entry_open(&move->target, broker, &move->to) &&
                   (move->from.is_nameless || place_entry_open(&move->source, broker, &move->from))
               ? 0
               : -errno;
}

static bool kernel_can(const struct move *move)
{
    return move->from.rights.kernel_writes &&
           move->from.rights.kernel_writes == move->to.rights.kernel_writes;
}

/* A link, or a directory that may hold one, must not land where it would change what a rule means. */
static bool may_land(const struct broker *broker, const struct place *place, mode_t type)
{
    if (!place->rights.write || (type != S_IFREG && rules_lie_below(&broker->rules, place->path, RULES_ANY)))
        return false;
    return type != S_IFLNK || !rules_find_writable(&broker->rules, place->path);
}

static bool may_leave(const struct broker *broker, const struct place *place)
{
    return place->rights.write && !rules_lie_below(&broker->rules, place->path, RULES_UNWRITABLE);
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
        reply = broker_reply(renameat2(dir, name, dir, move->target.name, flags));
    if (reply)
        dir_remove(dir, name, &err);
    return reply;
}

/*
 * Packages link or rename a sibling's binary into their own directory. A copy gives them what they want,
 * and leaves the sibling's file out of their reach.
 */
static int copy_readable(struct broker *broker, const struct move *move, unsigned flags)
{
    if (!move->from.rights.read)
        return witness_denial(broker, &move->from, JAIL_ACTION_READ);
    const char *tripwire = broker->command->tripwire;
    if (move->from.type != S_IFREG || (flags & RENAME_EXCHANGE) ||
        (tripwire && path_below(move->from.path, tripwire)))
        return witness_denial(broker, &move->from, JAIL_ACTION_WRITE);
    witness_use(broker, &move->from, JAIL_ACTION_READ);
    /* The source lies where the script cannot write, so it is still the file that was looked at. */
    return copy(move, flags);
}

int broker_link(struct broker *broker, const struct notice *notice)
{
    auto_move struct move move;
    const unsigned flags = (notice->args[4] & AT_SYMLINK_FOLLOW ? PLACE_FOLLOW : 0) |
                           (notice->args[4] & AT_EMPTY_PATH ? PLACE_OR_SELF : 0);
    const int failure = find_move(&move, broker, notice, flags);
    if (failure || move.to.type)
        return failure ? failure : -EEXIST;
    if (!may_land(broker, &move.to, move.from.is_nameless ? S_IFREG : move.from.type))
        return witness_denial(broker, &move.to, JAIL_ACTION_WRITE);
    witness_use(broker, &move.to, JAIL_ACTION_WRITE);
    if (move.from.rights.read)
        trace_note(broker, move.from.path, true);
    if (move.from.is_nameless || kernel_can(&move))
        return REPLY_CONTINUE;
    if (!move.from.rights.write)
        return copy_readable(broker, &move, RENAME_NOREPLACE);
    /* A real link out of a staged directory would be a way to change the file after a rollback. */
    if (move.from.rights.rule != move.to.rights.rule)
        return move.from.type == S_IFDIR ? -EPERM : copy(&move, RENAME_NOREPLACE);
    return broker_reply(linkat(move.source.dir, move.source.name, move.target.dir, move.target.name, 0));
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
    return broker_reply(unlinkat(move->source.dir, move->source.name, AT_REMOVEDIR));
}

static struct rule *granted_directory(const struct broker *broker, const struct place *place)
{
    struct rule *rule = rules_find_writable(&broker->rules, place->path);
    return rule && rule->kind == RULE_DIRECTORY ? rule : NULL;
}

/* The script may have swapped the source since it was looked at. No rule's own name is left as a link. */
static int undo_link(const struct broker *broker, const struct move *move)
{
    struct stat status;
    const int dir = move->target.dir;
    if (fstatat(dir, move->target.name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
        may_land(broker, &move->to, status.st_mode & S_IFMT))
        return 0;
    struct error err;
    dir_remove(dir, move->target.name, &err);
    return witness_denial(broker, &move->to, JAIL_ACTION_WRITE);
}

int broker_rename(struct broker *broker, const struct notice *notice)
{
    const unsigned flags = (unsigned)notice->args[4];
    if (flags & ~(unsigned)(RENAME_NOREPLACE | RENAME_EXCHANGE))
        return -EINVAL;
    auto_move struct move move;
    const int failure = find_move(&move, broker, notice, 0);
    if (failure || move.from.is_nameless)
        return failure ? failure : -ENOENT;
    if (!may_land(broker, &move.to, move.from.type))
        return witness_denial(broker, &move.to, JAIL_ACTION_WRITE);
    witness_use(broker, &move.to, JAIL_ACTION_WRITE);
    if (!may_leave(broker, &move.from))
        return copy_readable(broker, &move, flags);
    witness_use(broker, &move.from, JAIL_ACTION_WRITE);

    struct rule *granted = granted_directory(broker, &move.to);
    if (granted_directory(broker, &move.from))
        return -EXDEV;
    if (!granted && kernel_can(&move))
        return REPLY_CONTINUE;
    if (flags & RENAME_EXCHANGE)
        return -EINVAL;
    if (granted && (flags & RENAME_NOREPLACE) && !granted->looks_removed)
        return -EEXIST;
    int reply = granted ? pour(&move, granted) : rename_or_copy(&move, flags);
    if (!reply && !granted)
        reply = undo_link(broker, &move);
    shadow_review(broker, &move.from);
    return reply;
}
