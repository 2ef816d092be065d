#include "jail/linux/supervisor/dispatch.h"

#include "jail/linux/supervisor/permissive.h"
#include "jail/linux/supervisor/trap.h"

#include <sys/syscall.h>

/* In a row's arguments: the call's own first, second and so on. Any other value is a constant. */
enum {
    A = 0x100000,
    B,
    C,
    D,
    E,
    CWD = AT_FDCWD,
};

struct trapped_call {
    long call;
    trap_handler *handle;
    int args[5];
};

/* The most frequent first. filter_table.h traps each. */
static const struct trapped_call trapped[] = {
    {SYS_openat, trap_open, {A, B, C, D}},
    {SYS_newfstatat, trap_stat, {A, B, C, D}},
    {SYS_statx, trap_statx, {A, B, C, D, E}},
    {SYS_execve, trap_execute, {CWD, A, B}},
    {SYS_execveat, trap_execute, {A, B, C, D, E}},
    {SYS_faccessat, trap_access, {A, B, C}},
    {SYS_faccessat2, trap_access, {A, B, C, D}},
    {SYS_readlinkat, trap_readlink, {A, B, C, D}},
    {SYS_chdir, trap_chdir, {CWD, A}},
    {SYS_mkdirat, trap_mkdir, {A, B, C}},
    {SYS_mknodat, trap_mknod, {A, B, C}},
    {SYS_symlinkat, trap_symlink, {A, B, C}},
    {SYS_unlinkat, trap_unlink, {A, B, C}},
    {SYS_linkat, trap_link, {A, B, C, D, E}},
    {SYS_renameat, trap_rename, {A, B, C, D}},
    {SYS_renameat2, trap_rename, {A, B, C, D, E}},
    {SYS_fchmod, trap_chmod, {A, 0, B}},
    {SYS_fchmodat, trap_chmod, {A, B, C}},
    {SYS_fchown, trap_chown, {A}},
    {SYS_fchownat, trap_chown, {A, B, C, D, E}},
    {SYS_utimensat, trap_utimensat, {A, B, C, D}},
    {SYS_truncate, trap_truncate, {CWD, A, B}},
    {SYS_inotify_init1, trap_inotify_init, {A}},
    {SYS_inotify_add_watch, trap_add_watch, {CWD, B, C, A}},
    {SYS_inotify_rm_watch, trap_remove_watch, {A, B}},
#ifdef __x86_64__
    {SYS_inotify_init, trap_inotify_init, {0}},
    {SYS_open, trap_open, {CWD, A, B, C}},
    {SYS_creat, trap_open, {CWD, A, O_CREAT | O_WRONLY | O_TRUNC, B}},
    {SYS_stat, trap_stat, {CWD, A, B}},
    {SYS_readlink, trap_readlink, {CWD, A, B, C}},
    {SYS_lstat, trap_stat, {CWD, A, B, AT_SYMLINK_NOFOLLOW}},
    {SYS_access, trap_access, {CWD, A, B}},
    {SYS_mkdir, trap_mkdir, {CWD, A, B}},
    {SYS_mknod, trap_mknod, {CWD, A, B}},
    {SYS_symlink, trap_symlink, {A, CWD, B}},
    {SYS_unlink, trap_unlink, {CWD, A}},
    {SYS_rmdir, trap_unlink, {CWD, A, AT_REMOVEDIR}},
    {SYS_link, trap_link, {CWD, A, CWD, B}},
    {SYS_rename, trap_rename, {CWD, A, CWD, B}},
    {SYS_chmod, trap_chmod, {CWD, A, B}},
    {SYS_chown, trap_chown, {CWD, A}},
    {SYS_lchown, trap_chown, {CWD, A, B, C, AT_SYMLINK_NOFOLLOW}},
    {SYS_utime, trap_utime, {CWD, A, B}},
    {SYS_utimes, trap_utimes, {CWD, A, B}},
    {SYS_futimesat, trap_utimes, {A, B, C}},
#endif
    {SYS_rt_sigaction, trap_child_handler, {A, B}},
    {SYS_kill, trap_kill, {A}},
    {SYS_tkill, trap_process, {A}},
    {SYS_tgkill, trap_process, {A}},
    {SYS_rt_sigqueueinfo, trap_process, {A}},
    {SYS_rt_tgsigqueueinfo, trap_process, {A}},
    {SYS_sched_setaffinity, trap_process, {A}},
    {SYS_sched_setparam, trap_process, {A}},
    {SYS_sched_setscheduler, trap_process, {A}},
    {SYS_setpriority, trap_setpriority, {A, B}},
    {SYS_prlimit64, trap_prlimit, {A, B, C}},
};

static const int socket_calls[] = {
    SYS_socket,      SYS_connect,     SYS_bind,       SYS_listen,     SYS_accept,   SYS_accept4,
    SYS_getsockname, SYS_getpeername, SYS_setsockopt, SYS_getsockopt, SYS_recvfrom, SYS_recvmsg,
    SYS_recvmmsg,    SYS_sendto,      SYS_sendmsg,    SYS_sendmmsg,   SYS_ioctl,    SYS_socketpair,
};

static void run(struct supervisor *supervisor, const struct trapped_call *row,
                const struct notification *notification)
{
    struct notification usual = *notification;
    for (size_t i = 0; i < COUNT_OF(row->args); i++)
        usual.args[i] = row->args[i] >= A ? notification->args[row->args[i] - A] : (uint64_t)row->args[i];
    const int reply = row->handle(supervisor, &usual);
    if (supervisor->log.stopped)
        return;
    if (reply == REPLY_CONTINUE)
        notification_continue(notification);
    else
        notification_answer(notification, reply);
}

void dispatch_call(struct supervisor *supervisor, struct net *net, const struct notification *notification)
{
    for (size_t i = 0; i < COUNT_OF(trapped); i++) {
        if (trapped[i].call == notification->call) {
            run(supervisor, &trapped[i], notification);
            return;
        }
    }
    const bool permissive = supervisor->is_permissive;
    for (size_t i = 0; i < COUNT_OF(socket_calls); i++) {
        if (socket_calls[i] == notification->call) {
            const int reply = permissive ? REPLY_NOT_OURS : trap_socket(supervisor, net, notification);
            if (reply == REPLY_ANSWERED || supervisor->log.stopped)
                return;
            if (reply != REPLY_NOT_OURS)
                notification_answer(notification, reply);
            else if (!permissive || !permissive_socket_call(net, notification))
                net_handle(net, notification);
            return;
        }
    }
    notification_answer(notification, -ENOSYS);
}
