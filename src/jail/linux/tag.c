#include "jail/linux/tag.h"

#include "base/auto.h"
#include "base/str.h"

#include <dirent.h>
#include <limits.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#define auto_listing AUTO(close_listing)

static void close_listing(DIR **listing)
{
    if (*listing)
        closedir(*listing);
}

bool tag_take(uint64_t tag)
{
    return setrlimit(RLIMIT_LOCKS, &(struct rlimit){tag, tag}) == 0;
}

bool tag_is_on(uint64_t tag, pid_t pid)
{
    struct rlimit limit;
    /* A tag may come from a damaged file: one that ordinary processes have is on nobody. */
    return pid > 0 && tag > UINT32_MAX && tag < INT64_MAX && prlimit(pid, RLIMIT_LOCKS, NULL, &limit) == 0 &&
           limit.rlim_max == tag;
}

/* The next process that has the tag, or 0. */
static pid_t next_tagged(DIR *listing, uint64_t tag)
{
    uint64_t pid;
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (str_to_number(entry->d_name, INT_MAX, &pid) && tag_is_on(tag, (pid_t)pid))
            return (pid_t)pid;
    return 0;
}

bool tag_is_in_group(uint64_t tag, pid_t group)
{
    auto_listing DIR *listing = opendir("/proc");
    for (pid_t pid; (pid = next_tagged(listing, tag));)
        if (getpgid(pid) == group)
            return true;
    return false;
}

bool tag_each(uint64_t tag, bool (*visit)(void *context, pid_t pid), void *context)
{
    auto_listing DIR *listing = opendir("/proc");
    for (pid_t pid; (pid = next_tagged(listing, tag));)
        if (!visit(context, pid))
            return false;
    return true;
}

struct tag_census tag_count(uint64_t tag)
{
    struct tag_census census = {0};
    auto_listing DIR *listing = opendir("/proc");
    for (pid_t pid; (pid = next_tagged(listing, tag));) {
        char path[32];
        struct stat threads;
        snprintf(path, sizeof path, "/proc/%d/task", pid);
        census.processes++;
        census.threads += stat(path, &threads) == 0 ? threads.st_nlink - 2 : 0;
    }
    return census;
}

size_t tag_kill(uint64_t tag, int signal_number)
{
    size_t alive = 0;
    auto_listing DIR *listing = opendir("/proc");
    for (pid_t pid; (pid = next_tagged(listing, tag));) {
        /* The tag is read again once the descriptor holds the process, in case the id has passed on. */
        auto_fd int process = (int)syscall(SYS_pidfd_open, pid, 0);
        if (process < 0 || !tag_is_on(tag, pid) || poll(&(struct pollfd){process, POLLIN, 0}, 1, 0) > 0)
            continue;
        syscall(SYS_pidfd_send_signal, process, signal_number, NULL, 0);
        alive++;
    }
    return alive;
}

void tag_reap(uint64_t tag)
{
    for (;;) {
        pid_t reaped;
        while ((reaped = waitpid(-1, NULL, WNOHANG | __WALL)) > 0)
            continue;
        if (reaped < 0)
            return;
        tag_kill(tag, SIGKILL);
        usleep(500);
    }
}
