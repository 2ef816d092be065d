/* A process's descriptors and signals, and the label that it may not shed. */
#include "os/macos/process_table.h"
#include "seatbelt/kernel.h"
#include "seatbelt/protocol.h"

#include <signal.h>
#include <sys/syscall.h>

int borrow_fd(pid_t thread, int fd)
{
    auto_fd int process = (int)syscall(SYS_pidfd_open, (pid_t)protocol_read_number(thread, "Tgid"), 0);
    return (int)syscall(SYS_pidfd_getfd, process, fd, 0);
}

static int check_signal(const struct call *call, enum model_target target)
{
    return check_request(call, &(struct model_request){"signal", .target = target}, "");
}

/* A Mac asks about each member. This one runs as root, so it never signals a process outside the sandbox. */
static int signal_many(const struct call *call, pid_t given, int number)
{
    const pid_t group = given ? -given : getpgid(call->notification.thread);
    struct process_ids all = {0};
    process_table_list(&all);
    auto_free pid_t *pids = all.items;
    int result = ESRCH;
    for (size_t i = 0; i < all.count; i++) {
        if (given != -1 && getpgid(pids[i]) != group)
            continue;
        const enum model_target target = check_target(call, pids[i]);
        if (given == -1 && target == MODEL_SELF)
            continue;
        if (!check_signal(call, target) && target != MODEL_OTHER && kill(pids[i], number) == 0)
            result = CALL_DONE;
        else if (result == ESRCH)
            result = EPERM;
    }
    return result;
}

int on_kill(const struct call *call)
{
    const pid_t pid = (pid_t)call->notification.args[0];
    if (pid <= 0)
        return signal_many(call, pid, (int)call->notification.args[call->trap->extra]);
    if (!protocol_read_number(pid, "Tgid"))
        return ESRCH;
    const enum model_target target = check_target(call, pid);
    return target == MODEL_SELF ? 0 : check_signal(call, target);
}

int on_limit(const struct call *call)
{
    const uint64_t *args = call->notification.args + call->trap->extra;
    return (int)args[0] == LABEL_RESOURCE && args[1] ? EPERM : 0;
}
