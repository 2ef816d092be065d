#include "os/macos/process_table.h"

#include "base/mem.h"

#include <errno.h>
#include <libproc.h>
#include <signal.h>
#include <sys/proc.h>

enum {
    LAUNCHD = 1,
    MOST_TRIES = 64,
};

/*
 * The kernel lists the newest first, and leaves out the oldest if more than 20 are born while it makes room.
 * So a list is whole if it has the oldest of all. Those that have ended come after that.
 */
bool process_table_list(struct process_ids *ids)
{
    for (int tries = 0; tries < MOST_TRIES; tries++) {
        const int room = proc_listallpids(NULL, 0);
        if (room <= 0)
            return false;
        ids->items = mem_resize(ids->items, (size_t)room, sizeof *ids->items);
        const int count = proc_listallpids(ids->items, room * (int)sizeof *ids->items);
        ids->count = count > 0 ? (size_t)count : 0;
        for (size_t i = ids->count; i-- > 0;)
            if (ids->items[i] == LAUNCHD)
                return true;
    }
    ids->count = 0;
    errno = EAGAIN;
    return false;
}

/* This kind of information is given about any user's process. */
bool process_table_is_alive(pid_t pid)
{
    struct proc_bsdshortinfo info;
    return proc_pidinfo(pid, PROC_PIDT_SHORTBSDINFO, 0, &info, sizeof info) == sizeof info &&
           info.pbsi_status != SZOMB && !(info.pbsi_flags & PROC_FLAG_INEXIT);
}

struct process_use process_table_use(pid_t pid)
{
    struct proc_taskinfo task;
    if (proc_pidinfo(pid, PROC_PIDTASKINFO, 0, &task, sizeof task) != sizeof task)
        return (struct process_use){0};
    /* The footprint counts compressed memory, and not the libraries that all share. */
    struct rusage_info_v0 usage = {0};
    proc_pid_rusage(pid, RUSAGE_INFO_V0, (rusage_info_t *)&usage);
    return (struct process_use){(uint64_t)task.pti_threadnum, usage.ri_phys_footprint};
}

bool process_table_signal(pid_t pid, int number)
{
    return pid > LAUNCHD && kill(pid, number) == 0;
}
