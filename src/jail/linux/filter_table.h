/*
 * The system calls that each confined process may make. A name that an architecture lacks is passed over.
 * Only filter_main.c includes this.
 */
#pragma once

#include "jail/linux/filter.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fiemap.h>
#include <linux/fs.h>
#include <linux/netlink.h>
#include <linux/seccomp.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

/* Holds if (argument & mask) is one of the values. A mask of 0 always holds. */
struct filter_test {
    unsigned argument;
    uint64_t mask;
    const uint64_t *values;
    size_t count;
    bool differs; /* instead, it holds if the whole argument is not the one value */
};

struct filter_row {
    const char *calls; /* names, with spaces between */
    struct filter_test tests[2];
    unsigned unless; /* the row is left out of filters with this option */
};

#define VALUES(...)                                                                                          \
    (const uint64_t[])                                                                                       \
    {                                                                                                        \
        __VA_ARGS__                                                                                          \
    }
#define MASKED(argument, mask, ...)                                                                          \
    {                                                                                                        \
        argument, mask, VALUES(__VA_ARGS__), sizeof VALUES(__VA_ARGS__) / 8, false                           \
    }
/* The kernel ignores an int's upper half, so the test does too. */
#define INT_IS(argument, ...) MASKED(argument, UINT32_MAX, __VA_ARGS__)
#define IS_NULL(argument) MASKED(argument, UINT64_MAX, 0)
#define IS_SET(argument)                                                                                     \
    {                                                                                                        \
        argument, UINT64_MAX, VALUES(0), 1, true                                                             \
    }
#define LACKS(argument, bits) MASKED(argument, bits, 0)

#define NEW_NAMESPACES                                                                                       \
    (CLONE_NEWNS | CLONE_NEWCGROUP | CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID |            \
     CLONE_NEWNET)
/* Every limit but RLIMIT_LOCKS, which holds the jail's tag. */
#define OWN_LIMITS                                                                                           \
    RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_STACK, RLIMIT_CORE, RLIMIT_RSS, RLIMIT_NPROC,              \
        RLIMIT_NOFILE, RLIMIT_MEMLOCK, RLIMIT_AS, RLIMIT_SIGPENDING, RLIMIT_MSGQUEUE, RLIMIT_NICE,           \
        RLIMIT_RTPRIO, RLIMIT_RTTIME

/* glibc uses these since 2.42. The kernel's header for their argument clashes with its own. */
enum {
    TERMIOS2_BYTES = 44
};
#define FILTER_TCGETS2 _IOC(_IOC_READ, 'T', 0x2A, TERMIOS2_BYTES)
#define FILTER_TCSETS2 _IOC(_IOC_WRITE, 'T', 0x2B, TERMIOS2_BYTES)
#define FILTER_TCSETSW2 _IOC(_IOC_WRITE, 'T', 0x2C, TERMIOS2_BYTES)
#define FILTER_TCSETSF2 _IOC(_IOC_WRITE, 'T', 0x2D, TERMIOS2_BYTES)

/* ENOSYS at once: programs try these often and fall back, and a filter cannot see into their arguments. */
static const char filter_absent[] = "clone3 openat2 io_uring_setup";

/* EPERM: no process changes the limit that holds a jail's tag. */
static const struct filter_row filter_retag = {.calls = "prlimit64",
                                               .tests = {INT_IS(1, RLIMIT_LOCKS), IS_SET(2)}};

/* Trapped: see trap_child_handler. */
static const struct filter_row filter_child_handler = {.calls = "rt_sigaction",
                                                       .tests = {INT_IS(0, SIGCHLD), IS_SET(1)}};

/* What a command may do by itself. */
static const struct filter_row command_rows[] = {
    /* Open descriptors. */
    {.calls =
         "read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range "
         "dup dup2 dup3 pipe pipe2 sendfile splice tee vmsplice copy_file_range fsync fdatasync "
         "sync_file_range "
         "ftruncate fallocate fadvise64 readahead flock fstat fstatfs getdents getdents64 memfd_create"},
    /* No F_SETOWN, which aims a signal, and no lease, which stalls other programs. */
    {.calls = "fcntl",
     .tests = {INT_IS(1, F_DUPFD, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL, F_GETLK, F_SETLK,
                      F_SETLKW, F_OFD_GETLK, F_OFD_SETLK, F_OFD_SETLKW, F_GETOWN, F_GETPIPE_SZ, F_SETPIPE_SZ,
                      F_ADD_SEALS, F_GET_SEALS)}},
    {.calls = "ioctl",
     .tests = {INT_IS(1, FIONREAD, FIONBIO, FIOCLEX, FIONCLEX, TCGETS, FILTER_TCGETS2, TIOCGWINSZ, TIOCGPGRP,
                      TIOCOUTQ, FICLONE, FS_IOC_FIEMAP, FS_IOC_GETFLAGS)}},

    /* Looking at names, which Landlock does not govern either. */
    {.calls = "getcwd fchdir umask statfs getxattr lgetxattr fgetxattr listxattr "
              "llistxattr flistxattr"},
    {.calls = "readlink readlinkat", .unless = FILTER_TRAP_READLINK},
    {.calls = "stat lstat newfstatat statx chdir", .unless = FILTER_TRAP_LOOKUPS},
    {.calls = "access", .tests = {LACKS(1, W_OK)}, .unless = FILTER_TRAP_LOOKUPS},
    {.calls = "faccessat faccessat2", .tests = {LACKS(2, W_OK)}, .unless = FILTER_TRAP_LOOKUPS},

    /* Memory. */
    {.calls =
         "brk mmap munmap mremap mprotect madvise msync mincore mlock mlock2 munlock mlockall munlockall "
         "membarrier pkey_alloc pkey_free pkey_mprotect get_mempolicy set_mempolicy mbind"},

    /* Waiting, and the time. */
    {.calls = "futex futex_waitv poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait "
              "epoll_pwait epoll_pwait2 eventfd eventfd2 signalfd signalfd4 timerfd_create timerfd_settime "
              "timerfd_gettime timer_create timer_settime timer_gettime timer_getoverrun timer_delete alarm "
              "getitimer "
              "setitimer nanosleep clock_nanosleep pause sched_yield clock_gettime clock_getres gettimeofday "
              "time times "
              "restart_syscall"},

    /* Processes. With no capability, the calls that set ids can change nothing. */
    {.calls =
         "fork vfork exit exit_group wait4 waitid pidfd_open set_tid_address set_robust_list rseq arch_prctl "
         "getpid getppid gettid getpgid getpgrp getsid setpgid setsid getuid geteuid getgid getegid "
         "getgroups "
         "getresuid getresgid setuid setgid setreuid setregid setresuid setresgid setfsuid setfsgid "
         "setgroups capget "
         "capset getrlimit getrusage getpriority getcpu sched_getaffinity sched_getparam sched_getscheduler "
         "sched_getattr sched_get_priority_max sched_get_priority_min sched_rr_get_interval uname sysinfo "
         "getrandom "
         "landlock_create_ruleset landlock_add_rule landlock_restrict_self"},
    {.calls = "clone", .tests = {LACKS(0, NEW_NAMESPACES)}},
    /* No PR_SET_DUMPABLE, which would hide a process's arguments from the supervisor. */
    {.calls = "prctl",
     .tests = {INT_IS(0, PR_SET_NAME, PR_GET_NAME, PR_SET_PDEATHSIG, PR_GET_PDEATHSIG, PR_GET_DUMPABLE,
                      PR_SET_NO_NEW_PRIVS, PR_GET_NO_NEW_PRIVS, PR_GET_SECCOMP, PR_SET_SECCOMP,
                      PR_CAPBSET_READ, PR_SET_CHILD_SUBREAPER, PR_SET_TIMERSLACK, PR_SET_THP_DISABLE,
                      PR_SET_VMA)}},
    /* With a listener of its own, an orphan could answer its own trapped calls. */
    {.calls = "seccomp", .tests = {LACKS(1, SECCOMP_FILTER_FLAG_NEW_LISTENER)}},
    {.calls = "setrlimit", .tests = {INT_IS(0, OWN_LIMITS)}},
    {.calls = "prlimit64", .tests = {INT_IS(0, 0), INT_IS(1, OWN_LIMITS)}},

    /* Signals. No pidfd_send_signal: programs give it a directory of /proc, and the jail's are stand-ins. */
    {.calls =
         "rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack"},
    {.calls = "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo", .unless = FILTER_TRAP_SIGNALS},

    /* Sockets: the supervisor makes them. A datagram pair could send to any unix socket by its address. */
    {.calls = "socketpair", .tests = {INT_IS(0, AF_UNIX), MASKED(1, 0xf, SOCK_STREAM, SOCK_SEQPACKET)}},
    {.calls = "recvmmsg shutdown"},
    {.calls = "recvfrom", .tests = {IS_NULL(4)}},
    {.calls = "sendto", .tests = {IS_NULL(4), LACKS(3, MSG_FASTOPEN)}},
    /* The command sends its listener so, when nobody can answer yet. The others may name its own loopback. */
    {.calls = "sendmmsg", .tests = {MASKED(3, MSG_FASTOPEN | MSG_NOSIGNAL, MSG_NOSIGNAL)}},
    {.calls = "sendmsg", .tests = {MASKED(2, MSG_FASTOPEN | MSG_NOSIGNAL, MSG_NOSIGNAL)}},
    {.calls = "getsockopt setsockopt",
     .tests = {INT_IS(1, SOL_SOCKET), INT_IS(2, SO_SNDBUF, SO_RCVBUF, SO_TYPE)}},
};

/*
 * What the rows above leave of these calls goes to the supervisor: see dispatch.c. A supervisor can let any
 * trapped call through, so nothing is trapped that could as well be refused here.
 */
static const char filter_trapped[] =
    "open openat creat stat lstat newfstatat statx execve execveat access faccessat faccessat2 chdir "
    "readlink readlinkat "
    "mkdir mkdirat mknod mknodat symlink symlinkat unlink unlinkat rmdir link linkat rename renameat "
    "renameat2 "
    "chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat utimensat truncate "
    "kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo sched_setaffinity sched_setparam sched_setscheduler "
    "setpriority prlimit64 "
    "socket connect bind listen getsockname getpeername setsockopt getsockopt recvfrom recvmsg sendto "
    "sendmsg sendmmsg accept accept4 "
    "inotify_init inotify_init1 inotify_add_watch inotify_rm_watch";

/* So do the questions about network interfaces, which the kernel would answer of the machine's. */
#define INTERFACE_QUESTIONS                                                                                  \
    SIOCGIFCONF, SIOCGIFNAME, SIOCGIFINDEX, SIOCGIFFLAGS, SIOCGIFADDR, SIOCGIFNETMASK, SIOCGIFMTU,           \
        SIOCGIFHWADDR
static const struct filter_row filter_interfaces = {.calls = "ioctl",
                                                    .tests = {INT_IS(1, INTERFACE_QUESTIONS)}};

/*
 * With FILTER_SHARE_NETWORK, these three tables come before all the others, in this order. First the options
 * that would send to another address than the one that was checked: source routes, a connect that is put off
 * until the first send, and another protocol in TCP's place. They get ENOPROTOOPT.
 */
static const struct filter_row shared_refused_rows[] = {
    {.calls = "setsockopt", .tests = {INT_IS(1, IPPROTO_IP), INT_IS(2, IP_OPTIONS)}},
    {.calls = "setsockopt",
     .tests = {INT_IS(1, IPPROTO_IPV6), INT_IS(2, IPV6_RTHDR, IPV6_2292RTHDR, IPV6_2292PKTOPTIONS)}},
    {.calls = "setsockopt", .tests = {INT_IS(1, IPPROTO_TCP), INT_IS(2, TCP_FASTOPEN_CONNECT, TCP_ULP)}},
};

/* The supervisor still stands in for unix sockets. */
static const struct filter_row shared_trapped_rows[] = {
    {.calls = "setsockopt", .tests = {INT_IS(1, SOL_SOCKET), INT_IS(2, SO_RCVTIMEO)}},
    {.calls = "getsockopt", .tests = {INT_IS(1, SOL_SOCKET), INT_IS(2, SO_ACCEPTCONN)}},
    {.calls = "socketpair", .tests = {INT_IS(0, AF_UNIX), MASKED(1, 0xf, SOCK_DGRAM)}},
};

static const struct filter_row shared_rows[] = {
    {.calls = "recvfrom recvmsg getpeername getsockopt"},
    {.calls = "setsockopt",
     .tests = {INT_IS(1, SOL_SOCKET, IPPROTO_IP, IPPROTO_IPV6, IPPROTO_TCP, IPPROTO_UDP, SOL_NETLINK)}},
    {.calls = "ioctl",
     .tests = {INT_IS(1, INTERFACE_QUESTIONS, SIOCGIFBRDADDR, SIOCGIFDSTADDR, SIOCATMARK, SIOCOUTQNSD)}},
    /*
     * Only the project's profile shares the network. No grant gives it anything in /dev, so the terminals
     * that it can open are its own. No TIOCSTI, and no change of line discipline.
     */
    {.calls = "ioctl",
     .tests = {INT_IS(1, FILTER_TCSETS2, FILTER_TCSETSW2, FILTER_TCSETSF2, TCSETS, TCSETSW, TCSETSF, TCFLSH,
                      TCSBRK, TCXONC, TIOCSWINSZ, TIOCSPGRP, TIOCGSID, TIOCSCTTY, TIOCNOTTY, TIOCGPTN,
                      TIOCSPTLCK, TIOCGPTPEER, TIOCPKT)}},
};

/* Calls with a fixed answer: the one that programs cope with best. A call in no table gets ENOSYS. */
static const struct filter_answer {
    const char *calls;
    int error;
    unsigned unless; /* the call is permitted in a filter with one of these options */
} filter_answers[] = {
    {"ioctl", ENOTTY, FILTER_PERMIT_CONTAINED | FILTER_PERMIT_MOST},
    {"fcntl", EINVAL, FILTER_PERMIT_CONTAINED | FILTER_PERMIT_MOST},
    {"ptrace", EPERM, FILTER_PERMIT_CONTAINED | FILTER_PERMIT_MOST},
    {"socketpair", EACCES, FILTER_PERMIT_CONTAINED | FILTER_PERMIT_MOST},
    {"setxattr lsetxattr fsetxattr removexattr", ENOTSUP, FILTER_PERMIT_CONTAINED | FILTER_PERMIT_MOST},
    /* These, and those above, reach nothing outside the jail's namespaces and its Landlock domain. */
    {"process_vm_readv personality shmget shmat shmdt shmctl semget semop semctl semtimedop msgget msgsnd "
     "msgrcv msgctl",
     ENOSYS, FILTER_PERMIT_CONTAINED | FILTER_PERMIT_MOST},
    {"prctl", EINVAL, FILTER_PERMIT_MOST},
    {"clone unshare setns mount chroot", EPERM, FILTER_PERMIT_MOST},
    {"lremovexattr fremovexattr", ENOTSUP, FILTER_PERMIT_MOST},
    {"sync syncfs", 0, FILTER_PERMIT_MOST},
    /* The jail finds its processes by one of their limits, and a second listener could answer for it. */
    {"setrlimit", EPERM, 0},
    {"seccomp", EINVAL, 0},
};

/* What the supervisor and the broker both need. */
static const struct filter_row own_rows[] = {
    {.calls = "sendmsg", .tests = {LACKS(2, MSG_FASTOPEN)}},
    {.calls = "read write pread64 lseek close close_range recvmsg open openat openat2 getdents64"},
    {.calls = "stat lstat fstat newfstatat statx readlink readlinkat"},
    {.calls = "brk munmap mremap madvise futex getrandom clock_gettime restart_syscall exit_group"},
    /* The sanitizers ask for these. */
    {.calls = "getpid gettid sigaltstack"},
    {.calls = "mmap mprotect", .tests = {LACKS(2, PROT_EXEC)}},
    {.calls = "fcntl", .tests = {INT_IS(1, F_DUPFD_CLOEXEC, F_GETFD, F_SETFD, F_GETFL, F_SETFL)}},
};

/* No socket, no new process, no signal, and no change to a file's name or mode. */
static const struct filter_row supervisor_rows[] = {
    {.calls =
         "poll ppoll epoll_create1 epoll_ctl epoll_wait epoll_pwait timerfd_create timerfd_settime wait4"},
    {.calls = "process_vm_readv process_vm_writev faccessat2 memfd_create getpgid uname recvfrom shutdown"},
    {.calls = "inotify_init1 inotify_rm_watch rt_sigtimedwait"},
    {.calls = "ioctl",
     .tests = {INT_IS(1, SECCOMP_IOCTL_NOTIF_RECV, SECCOMP_IOCTL_NOTIF_SEND, SECCOMP_IOCTL_NOTIF_ID_VALID,
                      SECCOMP_IOCTL_NOTIF_ADDFD, FILTER_NOTIF_SET_FLAGS)}},
    {.calls = "socketpair", .tests = {INT_IS(0, AF_UNIX), MASKED(1, 0xf, SOCK_STREAM, SOCK_SEQPACKET)}},
    {.calls = "setsockopt", .tests = {INT_IS(1, SOL_SOCKET), INT_IS(2, SO_SNDBUF)}},
    {.calls = "sendto", .tests = {IS_NULL(4), LACKS(3, MSG_FASTOPEN)}},
    {.calls = "prlimit64", .tests = {IS_NULL(2)}},
};

/* What it needs besides, to make and connect the sockets of a jail that shares the network. */
static const struct filter_row sharing_supervisor_rows[] = {
    {.calls = "socket", .tests = {INT_IS(0, AF_UNIX, AF_INET, AF_INET6), INT_IS(2, 0)}},
    {.calls = "socket", .tests = {INT_IS(0, AF_NETLINK), INT_IS(2, NETLINK_ROUTE)}},
    {.calls = "connect getsockname"},
    {.calls = "getsockopt", .tests = {INT_IS(1, SOL_SOCKET), INT_IS(2, SO_SNDTIMEO)}},
};

static const struct filter_row broker_rows[] = {
    {.calls = "mkdirat mknodat symlinkat unlinkat linkat renameat renameat2 fstatfs"},
    {.calls = "chmod fchmod fchmodat utimensat truncate copy_file_range sendfile geteuid inotify_add_watch"},
};

/* A server has threads, and no other process. These get EPERM, before any other row is tried. */
static const struct filter_row server_refused_rows[] = {
    {.calls = "fork vfork"},
    {.calls = "clone", .tests = {LACKS(0, CLONE_THREAD)}},
    {.calls = "prctl", .tests = {INT_IS(0, PR_SET_PDEATHSIG)}},
};

/* What it may do beside a command's own calls, less the signals. It makes no socket, and changes no file. */
static const struct filter_row server_rows[] = {
    {.calls = "execve listen accept4 getsockname getpeername recvmsg"},
    {.calls = "open", .tests = {LACKS(1, O_ACCMODE | O_CREAT | O_TRUNC)}},
    {.calls = "openat", .tests = {LACKS(2, O_ACCMODE | O_CREAT | O_TRUNC)}},
    {.calls = "setsockopt", .tests = {INT_IS(1, IPPROTO_TCP), INT_IS(2, TCP_NODELAY)}},
};
