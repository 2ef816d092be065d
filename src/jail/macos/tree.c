/*
 * A listing is of one instant, but to ask about each process in it takes time. One that forks and exits
 * meanwhile is gone when it is asked about, and its child is in no listing yet. So finding no member proves
 * nothing. A scan is conclusive only if each process that was gone had been in the scan before, and was not a
 * member then.
 */
#include "jail/macos/tree.h"

#include "base/auto.h"
#include "base/mem.h"
#include "jail/macos/profile.h"
#include "os/clock.h"

#include <signal.h>

enum {
    /* After one, the id of an outsider that has just ended could still have passed to a member. */
    CONCLUSIVE_SCANS = 2,
    EAGER_SCANS = 16, /* then it kills those that it has stopped, and may pause between scans */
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
    const bool is_member = seatbelt_has_tag(pid, tag->text);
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

struct scan {
    struct process_ids members, others; /* sorted */
    bool has_new_member, is_conclusive;
};

static void scan_free(struct scan *scan)
{
    free(scan->members.items);
    free(scan->others.items);
}

static void sort_ids(struct process_ids *ids)
{
    if (ids->count)
        qsort(ids->items, ids->count, sizeof *ids->items, compare_ids);
}

/* The member may have ended since it was asked about, and left its id to an outsider. */
static void stop(const struct profile_tag *tag, pid_t pid)
{
    if (process_table_signal(pid, SIGSTOP) && ask(tag, pid) == STANDING_OUTSIDE)
        process_table_signal(pid, SIGCONT);
}

static void examine(const struct profile_tag *tag, pid_t pid, const struct scan *last, struct scan *scan)
{
    const enum standing standing = ask(tag, pid);
    if (standing == STANDING_MEMBER) {
        stop(tag, pid);
        *MEM_APPEND(scan->members.items, scan->members.count) = pid;
        scan->has_new_member |= !is_among(&last->members, pid);
    } else {
        *MEM_APPEND(scan->others.items, scan->others.count) = pid;
    }
    scan->is_conclusive &=
        standing == STANDING_OUTSIDE || (standing == STANDING_GONE && is_among(&last->others, pid));
}

/* Stops each member, and replaces the last scan with this one. New processes come first: they may not last.
 */
static void scan_again(const struct profile_tag *tag, struct scan *scan)
{
    AUTO(scan_free) struct scan last = *scan;
    AUTO(ids_free) struct process_ids ids = {0};
    *scan = (struct scan){.is_conclusive = process_table_list(&ids)};
    for (int known = false; known <= true; known++)
        for (size_t i = 0; i < ids.count; i++)
            if (is_among(&last.others, ids.items[i]) == known)
                examine(tag, ids.items[i], &last, scan);
    sort_ids(&scan->members);
    sort_ids(&scan->others);
}

static void kill_members(const struct profile_tag *tag, const struct process_ids *members)
{
    for (size_t i = 0; i < members->count; i++)
        if (ask(tag, members->items[i]) == STANDING_MEMBER)
            process_table_signal(members->items[i], SIGKILL);
}

bool tree_end(uint64_t id, int64_t most_ms, struct error *err)
{
    const struct profile_tag tag = profile_tag(id);
    AUTO(scan_free) struct scan scan = {0};
    struct stopwatch waited = {0};
    for (size_t scans = 1, conclusive = 0; conclusive < CONCLUSIVE_SCANS; scans++) {
        if (scans > EAGER_SCANS && !scan.has_new_member)
            usleep(PAUSE_MICROSECONDS);
        scan_again(&tag, &scan);
        conclusive = scan.is_conclusive ? conclusive + 1 : 0;
        const bool is_late = stopwatch_read(&waited) > most_ms;
        /* To kill some while others still fork would only make room for more. */
        if (!scan.has_new_member || scans % EAGER_SCANS == 0 || is_late)
            kill_members(&tag, &scan.members);
        if (is_late && conclusive < CONCLUSIVE_SCANS)
            return error_of(err, ERROR_UNRESOLVED, 0, "a process of the jail would not die");
    }
    return true;
}
