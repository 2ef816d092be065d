/*
 * inject FAULT POINT LOG COMMAND...
 *
 * Runs a command under ptrace. Each call by which a Stockade process changes a file is a point, and gets a
 * line in LOG. At number POINT, counted from 1, the fault happens:
 *
 *   kill-first   SIGKILL for the process that the user started
 *   kill-caller  SIGKILL for the one that makes the call
 *   kill-all     SIGKILL for every Stockade process
 *   EIO          that call fails
 *   ENOSPC       that call fails, and all later ones. Removals are no points here, and go on working
 *
 * It exits as the command did, once every descendant has ended; or with 124 if some never do.
 */
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    MOST_SECONDS = 120,
    MOST_PROCESSES = 4096,
    FIRST_CALL_STEP = 6, /* of the filter */
};

enum kind {
    ON_DESCRIPTOR,
    ON_PATH,
    ON_NEW_PATH, /* only with O_CREAT in the next argument */
    REMOVAL,
};

#define CALL(name, kind, argument)                                                                           \
    {                                                                                                        \
#name, SYS_##name, kind, argument                                                                    \
    }

/* clang-format off */
static const struct call {
    const char *name;
    unsigned number;
    enum kind kind;
    int argument; /* which one names the file */
} calls[] = {
    CALL(write, ON_DESCRIPTOR, 0), CALL(writev, ON_DESCRIPTOR, 0), CALL(pwrite64, ON_DESCRIPTOR, 0),
    CALL(sendfile, ON_DESCRIPTOR, 0), CALL(copy_file_range, ON_DESCRIPTOR, 2),
    CALL(ftruncate, ON_DESCRIPTOR, 0), CALL(fchmod, ON_DESCRIPTOR, 0), CALL(fsync, ON_DESCRIPTOR, 0),
    CALL(fdatasync, ON_DESCRIPTOR, 0), CALL(renameat, ON_PATH, 3), CALL(renameat2, ON_PATH, 3),
    CALL(linkat, ON_PATH, 3), CALL(symlinkat, ON_PATH, 2), CALL(mkdirat, ON_PATH, 1),
    CALL(openat, ON_NEW_PATH, 1), CALL(unlinkat, REMOVAL, 1),
#ifdef SYS_rename
    CALL(rename, ON_PATH, 1), CALL(link, ON_PATH, 1), CALL(symlink, ON_PATH, 1), CALL(mkdir, ON_PATH, 0),
    CALL(unlink, REMOVAL, 0), CALL(rmdir, REMOVAL, 0),
#endif
};
/* clang-format on */

enum {
    CALLS = sizeof calls / sizeof calls[0]
};

struct run {
    const char *fault;
    long point, passed;
    FILE *log;
    pid_t first;
    pid_t traced[MOST_PROCESSES];
    size_t count;
};

/* `traced` gives a byte once the tracer is there. */
static _Noreturn void start(char **command, int traced)
{
    /* No process gets to be undumpable: that would hide its calls' arguments from this program. */
    struct sock_filter steps[FIRST_CALL_STEP + 2 * CALLS + 1] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_prctl, 0, 4),
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, PR_SET_DUMPABLE, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_filter *step = steps + FIRST_CALL_STEP;
    for (unsigned i = 0; i < CALLS; i++) {
        *step++ = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, calls[i].number, 0, 1);
        *step++ = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRACE | i);
    }
    *step = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    const struct sock_fprog filter = {sizeof steps / sizeof steps[0], steps};
    if (read(traced, &(char){0}, 1) == 1 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
        execvp(command[0], command);
    _exit(127);
}

static bool is_stockade(pid_t pid)
{
    char path[64], program[PATH_MAX] = {0};
    snprintf(path, sizeof path, "/proc/%d/exe", pid);
    return readlink(path, program, sizeof program - 1) > 0 &&
           strncmp(basename(program), "stockade", strlen("stockade")) == 0;
}

/* False if the call is no point. `file` has PATH_MAX zeros. */
static bool name_file(pid_t pid, const struct call *call, const uint64_t *arguments, char *file)
{
    const uint64_t argument = arguments[call->argument];
    char path[64];
    if (call->kind == ON_DESCRIPTOR) {
        struct stat status;
        snprintf(path, sizeof path, "/proc/%d/fd/%d", pid, (int)argument);
        return argument > STDERR_FILENO && stat(path, &status) == 0 &&
               (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) &&
               readlink(path, file, PATH_MAX - 1) > 0 && strncmp(file, "/proc/", strlen("/proc/")) != 0;
    }
    if (call->kind == ON_NEW_PATH && !(arguments[call->argument + 1] & O_CREAT))
        return false;
    snprintf(path, sizeof path, "/proc/%d/mem", pid);
    const int memory = open(path, O_RDONLY);
    const bool named = pread(memory, file, PATH_MAX - 1, (off_t)argument) > 0;
    close(memory);
    return named;
}

static void fail_call(pid_t pid, int error)
{
    struct user_regs_struct registers;
    struct iovec whole = {&registers, sizeof registers};
    ptrace(PTRACE_GETREGSET, pid, NT_PRSTATUS, &whole);
#ifdef __x86_64__
    registers.orig_rax = ULLONG_MAX;
    registers.rax = (unsigned long long)-error;
#else
    ptrace(PTRACE_SETREGSET, pid, NT_ARM_SYSTEM_CALL, &(struct iovec){&(int){-1}, sizeof(int)});
    registers.regs[0] = (unsigned long long)-error;
#endif
    ptrace(PTRACE_SETREGSET, pid, NT_PRSTATUS, &whole);
}

static void strike(const struct run *run, pid_t caller)
{
    if (run->fault[0] == 'E')
        fail_call(caller, strcmp(run->fault, "EIO") == 0 ? EIO : ENOSPC);
    else if (strcmp(run->fault, "kill-all") != 0)
        kill(strcmp(run->fault, "kill-first") == 0 ? run->first : caller, SIGKILL);
    else
        for (size_t i = 0; i < run->count; i++)
            if (is_stockade(run->traced[i]))
                kill(run->traced[i], SIGKILL);
}

static void meet_call(struct run *run, pid_t pid)
{
    struct __ptrace_syscall_info info;
    char file[PATH_MAX] = {0};
    if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof info, &info) <= 0 ||
        info.op != PTRACE_SYSCALL_INFO_SECCOMP)
        return;
    const struct call *call = &calls[info.seccomp.ret_data];
    const bool lasts = strcmp(run->fault, "ENOSPC") == 0;
    if ((lasts && call->kind == REMOVAL) || !name_file(pid, call, info.seccomp.args, file) ||
        !is_stockade(pid))
        return;
    fprintf(run->log, "%s %s\n", call->name, file);
    if (++run->passed == run->point || (lasts && run->point && run->passed > run->point))
        strike(run, pid);
}

/* A tracee's id is not given out again until its end has been seen here. */
static void keep_track(struct run *run, pid_t pid, bool alive)
{
    size_t at = 0;
    while (at < run->count && run->traced[at] != pid)
        at++;
    if (alive && at == run->count && at < MOST_PROCESSES)
        run->traced[run->count++] = pid;
    else if (!alive && at < run->count)
        run->traced[at] = run->traced[--run->count];
}

static void give_up(int signal_number)
{
    (void)signal_number;
    _exit(124);
}

int main(int argc, char **argv)
{
    if (argc < 5)
        return 127;
    struct run run = {.fault = argv[1], .point = strtol(argv[2], NULL, 10), .log = fopen(argv[3], "we")};
    int status, result = 127, traced[2];
    run.first = run.log && pipe2(traced, O_CLOEXEC) == 0 ? fork() : -1;
    if (run.first == 0) {
        close(traced[1]);
        start(argv + 4, traced[0]);
    }
    const long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                         PTRACE_O_TRACECLONE | PTRACE_O_EXITKILL;
    if (run.first < 0 || ptrace(PTRACE_SEIZE, run.first, 0, options) < 0 || write(traced[1], "", 1) != 1) {
        perror("inject");
        return result;
    }
    setlinebuf(run.log);
    signal(SIGALRM, give_up);
    alarm(MOST_SECONDS);
    for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
        const int event = status >> 16;
        keep_track(&run, pid, WIFSTOPPED(status));
        if (event == PTRACE_EVENT_SECCOMP)
            meet_call(&run, pid);
        if (WIFSTOPPED(status))
            ptrace(PTRACE_CONT, pid, 0, event ? 0 : WSTOPSIG(status));
        else if (pid == run.first)
            result = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    return result;
}
