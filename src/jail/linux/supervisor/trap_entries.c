/* Making and removing one name. */
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/private_names.h"
#include "os/dir.h"

static int deny_new(const struct broker *broker, const struct place *place)
{
    return place_has_parent(broker, place) ? witness_kernel_denial(broker, place, JAIL_ACTION_WRITE)
                                           : -ENOENT;
}

/* 0 if the broker is to make something at this free name; otherwise the reply. */
static int find_free(struct place *place, struct broker *broker, const struct notice *notice, size_t first)
{
    const int failure = place_find(place, broker, notice, first, 0);
    if (failure || place->type || place->is_nameless)
        return failure ? failure : -EEXIST;
    if (!place->rights.write)
        return deny_new(broker, place);
    witness_use(broker, place, JAIL_ACTION_WRITE);
    return place->rights.kernel_writes ? REPLY_CONTINUE : 0;
}

int broker_mkdir(struct broker *broker, const struct notice *notice)
{
    struct place place;
    const int failure = place_find(&place, broker, notice, 0, 0);
    if (failure || place.is_nameless)
        return failure ? failure : -EEXIST;
    if (place.type) {
        struct rule *rule = rules_find_writable(&broker->rules, place.path);
        if (!rule || !rule->looks_removed)
            return -EEXIST;
        rule->looks_removed = false;
        return 0;
    }
    const bool permitted = place.rights.write ||
                           rules_lie_below(&broker->rules, place.path, RULES_WRITABLE) ||
                           shadow_add(broker, &place, false);
    place.type = S_IFDIR;
    if (!permitted)
        return deny_new(broker, &place);
    witness_use(broker, &place, JAIL_ACTION_WRITE);
    broker->result->names_made++;
    if (place.rights.kernel_writes)
        return REPLY_CONTINUE;
    const mode_t mode = place_new_mode(notice, notice->args[2]);
    auto_place_entry struct place_entry entry;
    const int reply =
        broker_reply(place_entry_open(&entry, broker, &place) ? mkdirat(entry.dir, entry.name, mode) : -1);
    if (!reply && !place.rights.write)
        strv_add_once(&broker->parents, place.path);
    shadow_review(broker, &place);
    return reply;
}

int broker_mknod(struct broker *broker, const struct notice *notice)
{
    const mode_t type = notice->args[2] & S_IFMT;
    if ((type && type != S_IFREG && type != S_IFIFO) || (notice->args[2] & (S_ISUID | S_ISGID)))
        return -EPERM;
    struct place place;
    const int reply = find_free(&place, broker, notice, 0);
    if (reply)
        return reply;
    const mode_t mode = type | place_new_mode(notice, notice->args[2]);
    auto_place_entry struct place_entry entry;
    return broker_reply(place_entry_open(&entry, broker, &place) ? mknodat(entry.dir, entry.name, mode, 0)
                                                                 : -1);
}

int broker_symlink(struct broker *broker, const struct notice *notice)
{
    struct place place;
    char target[PATH_MAX];
    const int reply = find_free(&place, broker, notice, 1);
    if (reply)
        return reply;
    /* Such a link would take a rule somewhere else, the next time that a jail starts. */
    if (rules_find_writable(&broker->rules, place.path) ||
        rules_lie_below(&broker->rules, place.path, RULES_ANY))
        return witness_denial(broker, &place, JAIL_ACTION_WRITE);
    if (!notice_read_string(notice, notice->args[0], target, sizeof target))
        return -errno;
    auto_place_entry struct place_entry entry;
    return broker_reply(place_entry_open(&entry, broker, &place) ? symlinkat(target, entry.dir, entry.name)
                                                                 : -1);
}

/* Landlock's rule and the mount are tied to a granted directory, so once it is empty it only seems to go. */
static int remove_granted(const struct broker *broker, struct rule *rule, int flags)
{
    if (!(flags & AT_REMOVEDIR))
        return -EISDIR;
    auto_fd int dir = rules_open(&broker->rules, rule->path, O_PATH, 0);
    auto_strv struct strv names = {0};
    struct error err;
    if (dir < 0 || !dir_list(dir, ".", &names, &err))
        return -EACCES;
    if (names.count)
        return -ENOTEMPTY;
    rule->looks_removed = true;
    return 0;
}

int broker_unlink(struct broker *broker, const struct notice *notice)
{
    const int flags = (int)notice->args[2];
    struct place place;
    const int failure = place_find(&place, broker, notice, 0, 0);
    if (failure || !place.type)
        return failure ? failure : -ENOENT;
    if (!place.rights.write)
        return witness_kernel_denial(broker, &place, JAIL_ACTION_WRITE);
    witness_use(broker, &place, JAIL_ACTION_WRITE);
    struct rule *rule = rules_find_writable(&broker->rules, place.path);
    if (rule && place.type == S_IFDIR && rule->kind == RULE_DIRECTORY)
        return remove_granted(broker, rule, flags);
    if (place.rights.kernel_writes)
        return REPLY_CONTINUE;
    auto_place_entry struct place_entry entry;
    const int reply =
        broker_reply(place_entry_open(&entry, broker, &place) ? unlinkat(entry.dir, entry.name, flags) : -1);
    shadow_review(broker, &place);
    return reply;
}
