/* The system calls of Linux that the simulated kernel sees. */
#pragma once

#include <sys/syscall.h>

/*
 * TRAP(call, handler, ...) has the fields of struct trap (kernel.h). A stat is not among them, since each of
 * Stockade's profiles permits it everywhere.
 */
#define COMMON_TRAPS                                                                                         \
    TRAP(openat, on_open, AT(0), .extra = 2)                                                                 \
    TRAP(execve, on_file, PATH(0), MODEL_EXECUTE, .follows = true)                                           \
    TRAP(execveat, on_file, AT(0), MODEL_EXECUTE, .follows = true)                                           \
    TRAP(faccessat, on_access, AT(0), .extra = 2)                                                            \
    TRAP(faccessat2, on_access, AT(0), .extra = 2)                                                           \
    TRAP(getcwd, on_file, CWD, MODEL_READ)                                                                   \
    TRAP(truncate, on_file, PATH(0), MODEL_WRITE, .follows = true)                                           \
    TRAP(mkdirat, on_create, AT(0), .extra = S_IFDIR)                                                        \
    TRAP(mknodat, on_create, AT(0), .extra = S_IFIFO)                                                        \
    TRAP(symlinkat, on_create, AT(1), .extra = S_IFLNK)                                                      \
    TRAP(unlinkat, on_file, AT(0), MODEL_REMOVE)                                                             \
    TRAP(renameat, on_move, AT(0), MODEL_RENAME, .to = AT(2))                                                \
    TRAP(renameat2, on_move, AT(0), MODEL_RENAME, .to = AT(2), .extra = 4)                                   \
    TRAP(linkat, on_move, AT(0), MODEL_LINK, .to = AT(2), .extra = 4)                                        \
    TRAP(fchmod, on_chmod, FD(0), .extra = 1)                                                                \
    TRAP(fchmodat, on_chmod, AT(0), .extra = 2)                                                              \
    TRAP(fchown, on_file, FD(0), MODEL_CHANGE_OWNER)                                                         \
    TRAP(fchownat, on_file, AT(0), MODEL_CHANGE_OWNER, .follows = true, .extra = 4)                          \
    TRAP(utimensat, on_file, AT(0), MODEL_CHANGE_TIMES, .follows = true, .extra = 3)                         \
    TRAP(setxattr, on_file, PATH(0), MODEL_CHANGE_XATTR, .follows = true)                                    \
    TRAP(lsetxattr, on_file, PATH(0), MODEL_CHANGE_XATTR)                                                    \
    TRAP(fsetxattr, on_file, FD(0), MODEL_CHANGE_XATTR)                                                      \
    TRAP(removexattr, on_file, PATH(0), MODEL_CHANGE_XATTR, .follows = true)                                 \
    TRAP(lremovexattr, on_file, PATH(0), MODEL_CHANGE_XATTR)                                                 \
    TRAP(fremovexattr, on_file, FD(0), MODEL_CHANGE_XATTR)                                                   \
    TRAP(ioctl, on_ioctl, FD(0))                                                                             \
    TRAP(bind, on_bind)                                                                                      \
    TRAP(listen, on_listen)                                                                                  \
    TRAP(connect, on_connect, .extra = 1)                                                                    \
    TRAP(sendto, on_connect, .extra = 4)                                                                     \
    TRAP(sendmsg, on_send_message)                                                                           \
    TRAP(sendmmsg, on_send_message)                                                                          \
    TRAP(kill, on_kill, .extra = 1)                                                                          \
    TRAP(tkill, on_kill, .extra = 1)                                                                         \
    TRAP(tgkill, on_kill, .extra = 2)                                                                        \
    TRAP(rt_sigqueueinfo, on_kill, .extra = 1)                                                               \
    TRAP(rt_tgsigqueueinfo, on_kill, .extra = 2)                                                             \
    TRAP(setrlimit, on_limit, .extra = 0)                                                                    \
    TRAP(prlimit64, on_limit, .extra = 1)

#ifdef SYS_open
#define OLD_TRAPS                                                                                            \
    TRAP(open, on_open, PATH(0), .extra = 1)                                                                 \
    TRAP(creat, on_open, PATH(0))                                                                            \
    TRAP(access, on_access, PATH(0), .extra = 1)                                                             \
    TRAP(mkdir, on_create, PATH(0), .extra = S_IFDIR)                                                        \
    TRAP(mknod, on_create, PATH(0), .extra = S_IFIFO)                                                        \
    TRAP(symlink, on_create, PATH(1), .extra = S_IFLNK)                                                      \
    TRAP(unlink, on_file, PATH(0), MODEL_REMOVE)                                                             \
    TRAP(rmdir, on_file, PATH(0), MODEL_REMOVE)                                                              \
    TRAP(rename, on_move, PATH(0), MODEL_RENAME, .to = PATH(1))                                              \
    TRAP(link, on_move, PATH(0), MODEL_LINK, .to = PATH(1))                                                  \
    TRAP(chmod, on_chmod, PATH(0), .extra = 1)                                                               \
    TRAP(chown, on_file, PATH(0), MODEL_CHANGE_OWNER, .follows = true)                                       \
    TRAP(lchown, on_file, PATH(0), MODEL_CHANGE_OWNER)                                                       \
    TRAP(utime, on_file, PATH(0), MODEL_CHANGE_TIMES, .follows = true)                                       \
    TRAP(utimes, on_file, PATH(0), MODEL_CHANGE_TIMES, .follows = true)
#else
#define OLD_TRAPS
#endif

#define TRAPS COMMON_TRAPS OLD_TRAPS

/* Ways round the traps, which a Mac lacks. They fail with ENOSYS, as do all calls newer than the last. */
#define ABSENT_CALLS                                                                                         \
    SYS_openat2, SYS_io_uring_setup, SYS_ptrace, SYS_process_vm_readv, SYS_process_vm_writev,                \
        SYS_pidfd_getfd, SYS_pidfd_send_signal, SYS_open_by_handle_at, SYS_mount, SYS_umount2, SYS_fsopen,   \
        SYS_open_tree, SYS_move_mount, SYS_unshare, SYS_setns, SYS_chroot, SYS_keyctl, SYS_add_key, SYS_bpf
#define NEWEST_CALL SYS_faccessat2
