#include "jail/linux/supervisor/dispatch.h"

#include "jail/linux/supervisor/permissive.h"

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

struct brokered_call {
    long call;
    broker_handler *handle;
    int args[5];
};

/* The most frequent first. */
static const struct brokered_call brokered[] = {
    {SYS_openat, broker_open, {A, B, C, D}},
    {SYS_newfstatat, broker_stat, {A, B, C, D}},
    {SYS_statx, broker_statx, {A, B, C, D, E}},
    {SYS_execve, broker_execute, {CWD, A}},
    {SYS_execveat, broker_execute, {A, B, C, D, E}},
    {SYS_faccessat, broker_access, {A, B, C}},
    {SYS_faccessat2, broker_access, {A, B, C, D}},
    {SYS_chdir, broker_chdir, {CWD, A}},
    {SYS_mkdirat, broker_mkdir, {A, B, C}},
    {SYS_mknodat, broker_mknod, {A, B, C}},
    {SYS_symlinkat, broker_symlink, {A, B, C}},
    {SYS_unlinkat, broker_unlink, {A, B, C}},
    {SYS_linkat, broker_link, {A, B, C, D, E}},
    {SYS_renameat, broker_rename, {A, B, C, D}},
    {SYS_renameat2, broker_rename, {A, B, C, D, E}},
    {SYS_fchmod, broker_chmod, {A, 0, B}},
    {SYS_fchmodat, broker_chmod, {A, B, C}},
    {SYS_fchown, broker_chown, {A}},
    {SYS_fchownat, broker_chown, {A, B, C, D, E}},
    {SYS_utimensat, broker_utimensat, {A, B, C, D}},
    {SYS_truncate, broker_truncate, {CWD, A, B}},
#ifdef __x86_64__
    {SYS_open, broker_open, {CWD, A, B, C}},
    {SYS_creat, broker_open, {CWD, A, O_CREAT | O_WRONLY | O_TRUNC, B}},
    {SYS_stat, broker_stat, {CWD, A, B}},
    {SYS_lstat, broker_stat, {CWD, A, B, AT_SYMLINK_NOFOLLOW}},
    {SYS_access, broker_access, {CWD, A, B}},
    {SYS_mkdir, broker_mkdir, {CWD, A, B}},
    {SYS_mknod, broker_mknod, {CWD, A, B}},
    {SYS_symlink, broker_symlink, {A, CWD, B}},
    {SYS_unlink, broker_unlink, {CWD, A}},
    {SYS_rmdir, broker_unlink, {CWD, A, AT_REMOVEDIR}},
    {SYS_link, broker_link, {CWD, A, CWD, B}},
    {SYS_rename, broker_rename, {CWD, A, CWD, B}},
    {SYS_chmod, broker_chmod, {CWD, A, B}},
    {SYS_chown, broker_chown, {CWD, A}},
    {SYS_lchown, broker_chown, {CWD, A, B, C, AT_SYMLINK_NOFOLLOW}},
    {SYS_utime, broker_utime, {CWD, A, B}},
    {SYS_utimes, broker_utimes, {CWD, A, B}},
    {SYS_futimesat, broker_utimes, {A, B, C}},
#endif
    {SYS_kill, broker_kill, {A}},
    {SYS_tkill, broker_aim, {A}},
    {SYS_tgkill, broker_aim, {A}},
    {SYS_rt_sigqueueinfo, broker_aim, {A}},
    {SYS_rt_tgsigqueueinfo, broker_aim, {A}},
    {SYS_sched_setaffinity, broker_aim, {A}},
    {SYS_sched_setparam, broker_aim, {A}},
    {SYS_sched_setscheduler, broker_aim, {A}},
    {SYS_setpriority, broker_setpriority, {A, B}},
    {SYS_prlimit64, broker_prlimit, {A, B, C}},
};

static const int socket_calls[] = {
    SYS_socket,      SYS_connect,     SYS_bind,       SYS_listen,     SYS_accept,   SYS_accept4,
    SYS_getsockname, SYS_getpeername, SYS_setsockopt, SYS_getsockopt, SYS_recvfrom, SYS_recvmsg,
    SYS_recvmmsg,    SYS_sendto,      SYS_sendmsg,    SYS_sendmmsg,
};

/* Calls with a fixed answer: the one that programs cope with best. A call in no table gets ENOSYS. */
static const struct {
    int call, error;
} answered[] = {
    {SYS_ioctl, ENOTTY},
    {SYS_fcntl, EINVAL},
    {SYS_prctl, EINVAL},
    {SYS_seccomp, EINVAL},
    {SYS_clone, EPERM},
    {SYS_unshare, EPERM},
    {SYS_setns, EPERM},
    {SYS_mount, EPERM},
    {SYS_chroot, EPERM},
    {SYS_ptrace, EPERM},
    {SYS_setrlimit, EPERM},
    {SYS_socketpair, EACCES},
    {SYS_setxattr, ENOTSUP},
    {SYS_lsetxattr, ENOTSUP},
    {SYS_fsetxattr, ENOTSUP},
    {SYS_removexattr, ENOTSUP},
    {SYS_lremovexattr, ENOTSUP},
    {SYS_fremovexattr, ENOTSUP},
    {SYS_sync, 0},
    {SYS_syncfs, 0},
};

static void run(struct broker *broker, const struct brokered_call *row, const struct notice *notice)
{
    struct notice usual = *notice;
    for (size_t i = 0; i < COUNT_OF(row->args); i++)
        usual.args[i] = row->args[i] >= A ? notice->args[row->args[i] - A] : (uint64_t)row->args[i];
    const int reply = row->handle(broker, &usual);
    if (reply == REPLY_CONTINUE)
        notice_continue(notice);
    else
        notice_answer(notice, reply);
}

void dispatch_call(struct broker *broker, struct net *net, const struct notice *notice)
{
    for (size_t i = 0; i < COUNT_OF(brokered); i++) {
        if (brokered[i].call == notice->call) {
            run(broker, &brokered[i], notice);
            return;
        }
    }
    const bool lax = lax_applies(broker->plan, broker->result);
    for (size_t i = 0; i < COUNT_OF(socket_calls); i++) {
        if (socket_calls[i] == notice->call) {
            const int reply = lax ? REPLY_NOT_OURS : broker_socket(broker, notice);
            if (reply != REPLY_NOT_OURS)
                notice_answer(notice, reply);
            else if (!lax || !lax_socket_call(net, notice))
                net_handle(net, notice);
            return;
        }
    }
    if (lax && lax_permits(broker->plan, notice->call)) {
        notice_continue(notice);
        return;
    }
    int error = ENOSYS;
    for (size_t i = 0; i < COUNT_OF(answered); i++)
        if (answered[i].call == notice->call)
            error = answered[i].error;
    notice_answer(notice, -error);
}
