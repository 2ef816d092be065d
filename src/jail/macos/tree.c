/*
 * A listing is of one instant, but to ask about each process in it takes time. One that forks and exits
 * meanwhile is gone when it is asked about, and its child is in no listing yet. So finding no member proves
 * nothing. A scan is conclusive only if each process that was gone had been in the scan before, and was not a
 * member then.
 */
#include "jail/macos/tree.h"

#include "base/auto.h"
#include "jail/macos/profile.h"
#include "os/clock.h"

#include <signal.h>

enum {
    /* After one, the id of an outsider that has just ended could still have passed to a member. */
    CONCLUSIVE_SCANS = 2,
    EAGER_SCANS = 16, /* then it pauses between them */
    PAUSE_MICROSECONDS = 1000,
};

enum standing {
    STANDING_OUTSIDE,
    STANDING_MEMBER,
    STANDING_GONE,
};

static void ids_free(struct process_ids *ids)
{
    free(ids->items);
}

static enum standing ask(const struct profile_tag *tag, pid_t pid)
{
    /* Another program's profile may permit every service, but then it permits the decoy too. */
    const bool is_member = seatbelt_confines(pid) && seatbelt_permits_service(pid, tag->text) &&
                           !seatbelt_permits_service(pid, SEATBELT_DECOY_SERVICE);
    return !process_table_is_alive(pid) ? STANDING_GONE : is_member ? STANDING_MEMBER : STANDING_OUTSIDE;
}

bool tree_holds(uint64_t id, pid_t pid)
{
    const struct profile_tag tag = profile_tag(id);
    return ask(&tag, pid) == STANDING_MEMBER;
}

void tree_signal(uint64_t id, int number)
{
    AUTO(ids_free) struct process_ids ids = {0};
    if (!process_table_list(&ids))
        return;
    for (size_t i = 0; i < ids.count; i++)
        if (tree_holds(id, ids.items[i]))
            process_table_signal(ids.items[i], number);
}

struct tree_census tree_count(uint64_t id)
{
    struct tree_census census = {0};
    AUTO(ids_free) struct process_ids ids = {0};
    if (!process_table_list(&ids))
        return census;
    for (size_t i = 0; i < ids.count; i++) {
        if (!tree_holds(id, ids.items[i]))
            continue;
        const struct process_use use = process_table_use(ids.items[i]);
        census.processes++;
        census.threads += use.threads;
        census.memory_bytes += use.memory_bytes;
    }
    return census;
}

static int compare_ids(const void *a, const void *b)
{
    const pid_t *left = a, *right = b;
    return (*left > *right) - (*left < *right);
}

static bool is_among(const struct process_ids *sorted, pid_t pid)
{
    return sorted->count && bsearch(&pid, sorted->items, sorted->count, sizeof pid, compare_ids);
}

/* A stopped process cannot end and leave its id to an outsider, so the one that is killed is the one asked
 * about. */
static void kill_member(const struct profile_tag *tag, pid_t pid)
{
    process_table_signal(pid, SIGSTOP);
    process_table_signal(pid, ask(tag, pid) == STANDING_OUTSIDE ? SIGCONT : SIGKILL);
}

/*
 * Kills the members, and says whether the scan is conclusive. `cleared` has the processes of the last scan
 * that were not members, and then has this one's. New ones are asked about first, since they may be
 * short-lived.
 */
static bool sweep(const struct profile_tag *tag, struct process_ids *cleared)
{
    AUTO(ids_free) struct process_ids ids = {0};
    if (!process_table_list(&ids))
        return false;
    bool is_conclusive = true;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < ids.count; i++) {
            const bool was_cleared = is_among(cleared, ids.items[i]);
            if (ids.items[i] < 0 || was_cleared != (pass == 1))
                continue;
            const enum standing standing = ask(tag, ids.items[i]);
            is_conclusive &= standing == STANDING_OUTSIDE || (standing == STANDING_GONE && was_cleared);
            if (standing == STANDING_MEMBER) {
                kill_member(tag, ids.items[i]);
                ids.items[i] = -1;
            }
        }
    }
    if (ids.count)
        qsort(ids.items, ids.count, sizeof *ids.items, compare_ids);
    const struct process_ids before = *cleared;
    *cleared = ids;
    ids = before;
    return is_conclusive;
}

bool tree_end(uint64_t id, int64_t most_ms, struct error *err)
{
    const struct profile_tag tag = profile_tag(id);
    AUTO(ids_free) struct process_ids cleared = {0};
    struct stopwatch waited = {0};
    for (size_t scans = 0, conclusive = 0; conclusive < CONCLUSIVE_SCANS; scans++) {
        if (stopwatch_read(&waited) > most_ms)
            return error_of(err, ERROR_UNRESOLVED, 0, "a process of the jail would not die");
        if (scans > EAGER_SCANS)
            usleep(PAUSE_MICROSECONDS);
        conclusive = sweep(&tag, &cleared) ? conclusive + 1 : 0;
    }
    return true;
}
