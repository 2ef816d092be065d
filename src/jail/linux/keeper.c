#include "jail/linux/keeper.h"

#include "jail/linux/namespaces.h"
#include "jail/linux/tag.h"
#include "os/clock.h"
#include "os/process.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum {
    STATUS_KILLED = 128 + SIGKILL
};

/* The one message to the supervisor. The listener comes with it, unless the start failed. */
struct greeting {
    struct namespaces namespaces;
    struct error err;
};

union descriptor_space {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
};

static bool send_fd(int control, struct greeting *greeting, int listener)
{
    union descriptor_space space = {.bytes = {0}};
    struct iovec body = {greeting, sizeof *greeting};
    struct msghdr message = {.msg_iov = &body, .msg_iovlen = 1};
    if (listener >= 0) {
        space.header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(sizeof listener), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&space.header), &listener, sizeof listener);
        message.msg_control = &space;
        message.msg_controllen = sizeof space;
    }
    return sendmsg(control, &message, MSG_NOSIGNAL) >= 0 && listener >= 0;
}

static int receive_fd(int control, struct greeting *greeting)
{
    union descriptor_space space = {.bytes = {0}};
    struct iovec body = {greeting, sizeof *greeting};
    struct msghdr message = {
        .msg_iov = &body, .msg_iovlen = 1, .msg_control = &space, .msg_controllen = sizeof space};
    int listener = -1;
    if (TEMP_FAILURE_RETRY(recvmsg(control, &message, MSG_CMSG_CLOEXEC)) != sizeof *greeting ||
        (message.msg_flags & MSG_CTRUNC))
        error_set(&greeting->err, "the jail's first process ended early");
    else if (message.msg_controllen)
        memcpy(&listener, CMSG_DATA(&space.header), sizeof listener);
    return listener;
}

/* Reaps orphans until the command has ended, or the supervisor has closed its end. */
static int attend(pid_t command, int control, int children)
{
    struct pollfd watched[] = {{control, POLLIN, 0}, {children, POLLIN, 0}};
    while (TEMP_FAILURE_RETRY(poll(watched, COUNT_OF(watched), -1)) > 0 && !watched[0].revents) {
        struct signalfd_siginfo signal_info;
        if (read(children, &signal_info, sizeof signal_info) < 0)
            break;
        /* The command is left unreaped, so that its group's id cannot pass to another. */
        for (siginfo_t child = {0};
             waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0 && child.si_pid; child.si_pid = 0) {
            if (child.si_pid == command)
                return child.si_code == CLD_EXITED ? child.si_status : 128 + child.si_status;
            waitpid(child.si_pid, NULL, 0);
        }
    }
    return STATUS_KILLED;
}

static void end_tree(const struct confinement *confinement, pid_t command)
{
    if (confinement->command->tier == JAIL_FULL && getpid() == 1) {
        kill(-1, SIGKILL);
        while (waitpid(-1, NULL, __WALL) > 0)
            continue;
        return;
    }
    kill(-command, SIGKILL);
    kill(command, SIGKILL);
    waitpid(command, NULL, WNOHANG);
    tag_reap(confinement->command->tag, 0);
}

static bool prepare(const struct confinement *confinement, struct greeting *greeting)
{
    /* A signal to Stockade's process group must not take both of the tree's guards at once. */
    if (setsid() < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0)
        return error_errno(&greeting->err, "start the keeper");
    if (confinement->command->tier != JAIL_FULL)
        return true;
    if (!namespaces_set_up(&greeting->namespaces, confinement->rules, &greeting->err))
        return false;
    namespaces_leave_network(&greeting->namespaces);
    if (confinement->landlock->permits_tcp)
        namespaces_raise_loopback(&greeting->namespaces);
    return true;
}

/* The keeper's whole life. Its exit code is the command's status. */
static int keep(const struct confinement *confinement, struct greeting *greeting, int control)
{
    sigset_t set;
    sigfillset(&set);
    sigprocmask(SIG_SETMASK, &set, NULL);
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    const int children = signalfd(-1, &set, SFD_CLOEXEC);

    const bool prepared = prepare(confinement, greeting);
    const pid_t command = prepared && children >= 0 ? fork() : -1;
    if (command == 0) {
        if (send_fd(control, greeting, confine_self(confinement, &greeting->err)))
            confine_execute(confinement->command);
        return STATUS_KILLED;
    }
    if (command < 0) {
        if (prepared)
            error_errno(&greeting->err, "start the command");
        send_fd(control, greeting, -1);
        return STATUS_KILLED;
    }
    /* Held here, a pipe would never end, and a spare could not be executed. */
    streams_close(confinement->streams);
    landlock_free(confinement->landlock);
    const int status = attend(command, control, children);
    end_tree(confinement, command);
    return status;
}

static void name_layers(const struct namespaces *namespaces, struct strv *layers)
{
    static const char *const always[] = {"user", "mount", "pid", "ipc"};
    for (size_t i = 0; i < COUNT_OF(always); i++)
        strv_add_once(layers, always[i]);
    if (namespaces->has_network)
        strv_add_once(layers, "network");
    if (namespaces->has_proc)
        strv_add_once(layers, "proc");
}

int keeper_start(struct keeper *keeper, const struct confinement *confinement, struct strv *layers,
                 struct error *err)
{
    const bool full = confinement->command->tier == JAIL_FULL;
    struct greeting greeting = {0};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0) {
        error_errno(err, "start the keeper");
        return -1;
    }
    /* If SIGCHLD were ignored, children would be reaped unseen. */
    signal(SIGCHLD, SIG_DFL);
    keeper->pid = full ? namespaces_fork(&greeting.namespaces) : fork();
    if (keeper->pid == 0) {
        close(ends[0]);
        _exit(keep(confinement, &greeting, ends[1]));
    }
    keeper->control = ends[0];
    fd_close(&ends[1]);
    if (keeper->pid < 0) {
        error_errno(err, "%s", full ? "make namespaces" : "start the keeper");
        return -1;
    }
    const int listener = receive_fd(keeper->control, &greeting);
    if (listener < 0)
        *err = greeting.err;
    else if (full)
        name_layers(&greeting.namespaces, layers);
    return listener;
}

int keeper_finish(struct keeper *keeper, int64_t deadline_ms)
{
    auto_fd int control = fd_take(&keeper->control);
    if (keeper->pid <= 0)
        return STATUS_KILLED;
    shutdown(control, SHUT_WR);
    struct pollfd closed = {control, POLLRDHUP, 0};
    const int64_t left = deadline_ms - clock_ms();
    int status;
    if (TEMP_FAILURE_RETRY(poll(&closed, 1, left > 0 ? (int)left : 0)) <= 0 ||
        TEMP_FAILURE_RETRY(waitpid(keeper->pid, &status, 0)) < 0)
        return STATUS_KILLED;
    return process_status(status);
}
