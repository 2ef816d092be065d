/* os/macos/process_table.h, from Linux's /proc. Its ids ascend, so a listing that misses a parent has its
 * child. */
#include "os/macos/process_table.h"

#include "base/mem.h"
#include "base/str.h"
#include "seatbelt/protocol.h"

#include <dirent.h>
#include <signal.h>

bool process_table_list(struct process_ids *ids)
{
    DIR *dir = opendir("/proc");
    if (!dir)
        return false;
    free(TAKE(ids->items));
    ids->count = 0;
    uint64_t pid;
    for (const struct dirent *entry; (entry = readdir(dir));)
        if (str_to_number(entry->d_name, INT32_MAX, &pid))
            *MEM_APPEND(ids->items, ids->count) = (pid_t)pid;
    closedir(dir);
    return true;
}

/* Linux shows a process as a zombie once its first thread has ended. */
bool process_table_is_alive(pid_t pid)
{
    auto_free char *state = protocol_read_status(pid, "State");
    return state && ((*state != 'Z' && *state != 'X') || protocol_read_number(pid, "Threads") > 1);
}

struct process_use process_table_use(pid_t pid)
{
    return (struct process_use){protocol_read_number(pid, "Threads"), protocol_read_number(pid, "RssAnon")
                                                                          << 10};
}

bool process_table_signal(pid_t pid, int number)
{
    return pid > 0 && kill(pid, number) == 0;
}
