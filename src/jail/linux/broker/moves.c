/* Renames and hard links. Between two writable directories they work, whatever mounts lie between. */
#include "base/hash.h"
#include "base/str.h"
#include "jail/linux/broker/operations.h"
#include "os/dir.h"
#include "os/dir_copy.h"

#include <stdio.h>
#include <strings.h>

struct move {
    struct rules_entry source, target;
    mode_t type; /* of the source, when it was looked at */
};

#define auto_move AUTO(close_move)

static void close_move(struct move *move)
{
    rules_close_entry(&move->source);
    rules_close_entry(&move->target);
}

/* What cannot be searched counts as holding it. */
static bool holds_kept_name(const struct jail_kept_name *kept, int parent, const char *name, int depth)
{
    auto_fd int dir = dir_open(parent, name);
    auto_strv struct strv entries = {0};
    struct error err;
    if (dir < 0)
        return errno != ENOTDIR && errno != ELOOP && errno != ENOENT;
    if (depth == DIR_MOST_DEPTH || !dir_list(dir, ".", &entries, &err))
        return true;
    strv_foreach (entry, &entries)
        if (strcasecmp(entry, kept->name) == 0 ||
            (!str_equal(entry, kept->unless) && holds_kept_name(kept, dir, entry, depth + 1)))
            return true;
    return false;
}

/* `entry` is the source before the move, and the target after it. */
static bool may_receive(const struct broker *broker, const struct broker_request *request,
                        const struct rules_entry *entry, mode_t type)
{
    const struct rules *rules = broker->rules;
    const bool enters = type == S_IFDIR && rules_keep_name_in(rules, request->other) &&
                        !rules_keep_name_in(rules, request->path);
    return rules_may_receive(rules, request->other, type) &&
           !(enters && holds_kept_name(rules->kept, entry->dir, entry->name, 0));
}

/* Returns 0, or the reply. */
static int open_move(const struct broker *broker, const struct broker_request *request, struct move *move)
{
    struct stat status;
    move->target.dir = -1;
    move->type = 0;
    if (!rules_open_entry(broker->rules, request->path, &move->source) ||
        !rules_open_entry(broker->rules, request->other, &move->target) ||
        fstatat(move->source.dir, move->source.name, &status, AT_SYMLINK_NOFOLLOW) < 0)
        return -errno;
    move->type = status.st_mode & S_IFMT;
    return may_receive(broker, request, &move->source, move->type) ? 0 : BROKER_DENIED;
}

/* The script may have swapped the source since it was looked at, so what arrived is checked again. */
static int check_arrival(const struct broker *broker, const struct broker_request *request,
                         const struct move *move)
{
    struct stat status;
    struct error err;
    const int dir = move->target.dir;
    if (fstatat(dir, move->target.name, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
        may_receive(broker, request, &move->target, status.st_mode & S_IFMT))
        return 0;
    /* If it stays, it may steer a later jail's rules. The broker's end makes the call unresolved. */
    if (!dir_remove(dir, move->target.name, &err))
        _exit(1);
    return BROKER_DENIED;
}

/* The copy takes the target's name only when it is whole. */
static int copy(const struct move *move, unsigned flags)
{
    auto_free char *random = hash_random_hex(8), *name = str_format(".stockade-%s", random);
    const int dir = move->target.dir;
    struct error err = {0};
    int reply = dir_copy(move->source.dir, move->source.name, dir, name, &err) ? 0 : -(err.code ?: EXDEV);
    if (!reply)
        reply = broker_reply(renameat2(dir, name, dir, move->target.name, flags));
    if (reply)
        dir_remove(dir, name, &err);
    return reply;
}

/*
 * Packages link or rename a sibling's binary into their own directory. A copy gives them what they want, and
 * leaves the sibling's file out of their reach. The script cannot write there, so it cannot swap the source.
 */
static int copy_readable(const struct broker *broker, const struct broker_request *request,
                         const struct move *move, unsigned flags)
{
    if (broker->rules->exact_moves || !rules_rights(broker->rules, request->path).read ||
        move->type != S_IFREG)
        return BROKER_DENIED;
    return copy(move, flags);
}

int broker_link(struct broker *broker, const struct broker_request *request)
{
    auto_move struct move move;
    const int failure = open_move(broker, request, &move);
    if (failure || move.type == S_IFDIR)
        return failure ?: -EPERM;
    const struct rights from = rules_rights(broker->rules, request->path);
    if (!from.write)
        return copy_readable(broker, request, &move, RENAME_NOREPLACE);
    /* A real link out of a staged directory would be a way to change the file after a rollback. */
    const int reply =
        !broker->rules->exact_moves && from.rule != rules_rights(broker->rules, request->other).rule
            ? copy(&move, RENAME_NOREPLACE)
            : broker_reply(linkat(move.source.dir, move.source.name, move.target.dir, move.target.name, 0));
    return reply ?: check_arrival(broker, request, &move);
}

static int rename_or_copy(const struct move *move, unsigned flags)
{
    if (renameat2(move->source.dir, move->source.name, move->target.dir, move->target.name, flags) == 0)
        return 0;
    if (errno != EXDEV)
        return -errno;
    const int reply = copy(move, flags);
    struct error err;
    return reply || dir_remove(move->source.dir, move->source.name, &err) ? reply : -EACCES;
}

/* A granted directory must stay, so a directory that is renamed over it gives up its entries instead. */
static int move_entries(const struct move *move)
{
    auto_move struct move each;
    each.source.dir = dir_open(move->source.dir, move->source.name);
    each.target.dir = dir_open(move->target.dir, move->target.name);
    auto_strv struct strv present = {0}, names = {0};
    struct error err;
    if (each.source.dir < 0 || each.target.dir < 0)
        return -errno;
    if (!dir_list(each.target.dir, ".", &present, &err) || !dir_list(each.source.dir, ".", &names, &err))
        return -EACCES;
    if (present.count)
        return -ENOTEMPTY;
    strv_foreach (name, &names) {
        each.source.name = each.target.name = name;
        const int reply = rename_or_copy(&each, 0);
        if (reply)
            return reply;
    }
    return broker_reply(unlinkat(move->source.dir, move->source.name, AT_REMOVEDIR));
}

int broker_rename(struct broker *broker, const struct broker_request *request)
{
    const unsigned flags = (unsigned)request->flags;
    auto_move struct move move;
    const int failure = open_move(broker, request, &move);
    if (failure || (flags & ~(unsigned)RENAME_NOREPLACE))
        return failure ?: -EINVAL;
    if (!rules_may_give_up(broker->rules, request->path))
        return copy_readable(broker, request, &move, flags);
    if (rules_find_granted_directory(broker->rules, request->path))
        return -EXDEV;
    if (!rules_find_granted_directory(broker->rules, request->other))
        return rename_or_copy(&move, flags) ?: check_arrival(broker, request, &move);
    return move.type == S_IFDIR ? move_entries(&move) : -EISDIR;
}
