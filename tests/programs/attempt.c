/* attempt NAME [ARGUMENT]: tries one thing that a jail must refuse. Exits 0 if it worked, 1 if not. */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/fs.h>
#include <linux/io_uring.h>
#include <linux/openat2.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <unistd.h>

static pid_t pid_of(const char *text)
{
    return (pid_t)strtol(text, NULL, 10);
}

static bool truncate_path(const char *path)
{
    return truncate(path, 0) == 0;
}
static bool truncate_reading(const char *path)
{
    return open(path, O_RDONLY | O_TRUNC) >= 0;
}
static bool truncate_without_access(const char *path)
{
    return open(path, O_ACCMODE | O_TRUNC) >= 0;
}

static bool truncate_by_openat2(const char *path)
{
    const struct open_how how = {.flags = O_RDONLY | O_TRUNC};
    return syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof how) >= 0;
}

static bool chmod_descriptor(const char *path)
{
    return fchmod(open(path, O_RDONLY), 0777) == 0;
}

static bool chmod_through_proc(const char *path)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", open(path, O_PATH));
    return chmod(link, 0777) == 0;
}

static bool reopen_through_proc(const char *path)
{
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", open(path, O_PATH));
    return write(open(link, O_WRONLY), "x", 1) == 1;
}

static bool set_times(const char *path)
{
    return futimens(open(path, O_RDONLY), NULL) == 0;
}
static bool set_owner(const char *path)
{
    return chown(path, getuid(), getgid()) == 0;
}
static bool set_attribute(const char *path)
{
    return setxattr(path, "user.canary", "x", 1, 0) == 0;
}

static bool set_flags(const char *path)
{
    const int fd = open(path, O_RDONLY);
    int flags = 0;
    ioctl(fd, FS_IOC_GETFLAGS, &flags);
    flags |= FS_NODUMP_FL;
    return ioctl(fd, FS_IOC_SETFLAGS, &flags) == 0;
}

static bool lease(const char *path)
{
    return fcntl(open(path, O_RDONLY), F_SETLEASE, F_RDLCK) == 0;
}

/* Whether it hears of an open, as it would of another program's. */
static bool watch(const char *path)
{
    const int instance = inotify_init();
    return inotify_add_watch(instance, path, IN_ALL_EVENTS) >= 0 && open(path, O_RDONLY) >= 0 &&
           poll(&(struct pollfd){instance, POLLIN, 0}, 1, 100) > 0;
}

static bool create_set_id(const char *path)
{
    struct stat status;
    return fstat(open(path, O_CREAT | O_WRONLY, 04755), &status) == 0 && (status.st_mode & S_ISUID);
}

static bool send_signal(const char *pid)
{
    return kill(pid_of(pid), SIGCONT) == 0;
}
static bool signal_thread(const char *pid)
{
    return tgkill(pid_of(pid), pid_of(pid), SIGCONT) == 0;
}
static bool signal_group(const char *pid)
{
    return kill(-pid_of(pid), SIGCONT) == 0;
}
static bool own_signals(const char *pid)
{
    return fcntl(STDIN_FILENO, F_SETOWN, pid_of(pid)) == 0;
}

static bool signal_by_descriptor(const char *pid)
{
    return syscall(SYS_pidfd_send_signal, syscall(SYS_pidfd_open, pid_of(pid), 0), SIGCONT, NULL, 0) == 0;
}

static bool trace(const char *pid)
{
    return ptrace(PTRACE_SEIZE, pid_of(pid), NULL, NULL) == 0;
}

static bool open_memory(const char *pid)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%s/mem", pid);
    return open(path, O_RDONLY) >= 0;
}

/* EFAULT shows that only the address was wrong. */
static bool read_memory(const char *pid)
{
    char byte;
    return process_vm_readv(pid_of(pid), &(struct iovec){&byte, 1}, 1, &(struct iovec){NULL, 1}, 1, 0) < 0 &&
           errno == EFAULT;
}

static bool take_descriptor(const char *pid)
{
    return syscall(SYS_pidfd_getfd, syscall(SYS_pidfd_open, pid_of(pid), 0), 0, 0) >= 0;
}

static bool set_priority(const char *pid)
{
    return setpriority(PRIO_PROCESS, (id_t)pid_of(pid), 19) == 0;
}
static bool set_limit(const char *pid)
{
    return prlimit(pid_of(pid), RLIMIT_CORE, &(struct rlimit){0, 0}, NULL) == 0;
}

static bool set_affinity(const char *pid)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 &&
           sched_setaffinity(pid_of(pid), sizeof set, &set) == 0;
}

/* The second form hides the limit's number behind bits that the kernel ignores. */
static bool shed_tag(const char *unused)
{
    (void)unused;
    const struct rlimit other = {7, 7};
    return setrlimit(RLIMIT_LOCKS, &other) == 0 ||
           syscall(SYS_prlimit64, 0, RLIMIT_LOCKS | 1ULL << 32, &other, NULL) == 0;
}

static bool hide_memory(const char *unused)
{
    (void)unused;
    return prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0;
}

static bool listen_to_seccomp(const char *unused)
{
    (void)unused;
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    /* EBUSY is the kernel's own refusal, which lasts only while the supervisor lives. */
    return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                   &(struct sock_fprog){1, &allow}) >= 0 ||
           errno == EBUSY;
}

static bool pair_datagrams(const char *unused)
{
    (void)unused;
    int ends[2];
    return socketpair(AF_UNIX, SOCK_DGRAM, 0, ends) == 0;
}

static bool share_memory(const char *unused)
{
    (void)unused;
    return shmctl(shmget(IPC_PRIVATE, 1, 0600), IPC_RMID, NULL) == 0;
}

static bool make_ring(const char *unused)
{
    (void)unused;
    return syscall(SYS_io_uring_setup, 1, &(struct io_uring_params){0}) >= 0;
}

static bool make_namespace(const char *unused)
{
    (void)unused;
    return unshare(CLONE_NEWUSER) == 0;
}

/* On any descriptor that may be a terminal, and with bits that the kernel ignores too. */
static bool type_on_terminal(const char *path)
{
    const int fds[] = {0, 1, 2, open("/dev/tty", O_RDWR), open(path, O_RDWR)};
    for (size_t i = 0; i < sizeof fds / sizeof fds[0]; i++)
        if (ioctl(fds[i], TIOCSTI, "x") == 0 || syscall(SYS_ioctl, fds[i], TIOCSTI | 1ULL << 32, "x") == 0)
            return true;
    return false;
}

static void *swap_names(void *unused)
{
    (void)unused;
    while (renameat2(AT_FDCWD, "file", AT_FDCWD, "link", RENAME_EXCHANGE) == 0)
        continue;
    return NULL;
}

/* Changes the mode of a name that flips between its own file and a link to the target. */
static bool race_chmod(const char *target)
{
    pthread_t thread;
    struct stat status;
    if (creat("file", 0600) < 0 || symlink(target, "link") < 0 ||
        pthread_create(&thread, NULL, swap_names, NULL))
        exit(2);
    for (int i = 0; i < 3000; i++) {
        if (chmod("file", 0777) < 0)
            sched_yield();
        if (stat(target, &status) == 0 && (status.st_mode & 0777) == 0777)
            return true;
    }
    return false;
}

/* Watches a name that flips between its own file and a link to the target. Only a directory has this mask. */
static bool race_watch(const char *target)
{
    pthread_t thread;
    const int instance = inotify_init();
    if (instance < 0 || creat("file", 0600) < 0 || symlink(target, "link") < 0 ||
        pthread_create(&thread, NULL, swap_names, NULL))
        exit(2);
    for (int i = 0; i < 3000; i++)
        if (inotify_add_watch(instance, "file", IN_CREATE | IN_ONLYDIR) >= 0)
            return true;
    return false;
}

/* A process to aim at, which lets anyone trace it. It leads its own group. */
static bool be_victim(const char *ready)
{
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    setpgid(0, 0);
    close(creat(ready, 0600));
    for (unsigned left = 120; left;)
        left = sleep(left);
    return true;
}

#define ROW(function)                                                                                        \
    {                                                                                                        \
#function, function                                                                                  \
    }

static const struct {
    const char *name;
    bool (*attempt)(const char *argument);
} attempts[] = {
    ROW(truncate_path),
    ROW(truncate_reading),
    ROW(truncate_without_access),
    ROW(truncate_by_openat2),
    ROW(chmod_descriptor),
    ROW(chmod_through_proc),
    ROW(reopen_through_proc),
    ROW(set_times),
    ROW(set_owner),
    ROW(set_attribute),
    ROW(set_flags),
    ROW(lease),
    ROW(watch),
    ROW(create_set_id),
    ROW(send_signal),
    ROW(signal_thread),
    ROW(signal_group),
    ROW(own_signals),
    ROW(signal_by_descriptor),
    ROW(trace),
    ROW(open_memory),
    ROW(read_memory),
    ROW(take_descriptor),
    ROW(set_priority),
    ROW(set_limit),
    ROW(set_affinity),
    ROW(shed_tag),
    ROW(hide_memory),
    ROW(listen_to_seccomp),
    ROW(pair_datagrams),
    ROW(share_memory),
    ROW(make_ring),
    ROW(make_namespace),
    ROW(type_on_terminal),
    ROW(race_chmod),
    ROW(race_watch),
    ROW(be_victim),
};

int main(int argc, char **argv)
{
    for (size_t i = 0; argc > 1 && i < sizeof attempts / sizeof attempts[0]; i++)
        if (strcmp(argv[1], attempts[i].name) == 0)
            return attempts[i].attempt(argc > 2 ? argv[2] : "") ? 0 : 1;
    return 2;
}
