/* lacking FEATURE COMMAND...: runs a command as on a host that refuses that feature. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The call fails; with `flag`, only if its first argument has that bit. */
static const struct {
    const char *feature;
    uint32_t call, flag, error;
} refusals[] = {
    {"landlock", SYS_landlock_create_ruleset, 0, ENOSYS},
    {"enforcement", SYS_landlock_restrict_self, 0, EPERM},
    {"seccomp", SYS_seccomp, 0, EINVAL},
    {"namespaces", SYS_clone, CLONE_NEWUSER, EPERM}, /* Docker */
    {"mounts", SYS_mount_setattr, 0, EACCES},        /* Ubuntu 24.04 */
    {"proc", SYS_mount, 0, EPERM},                   /* a container that masks /proc */
    {"network", SYS_unshare, CLONE_NEWNET, EPERM},
};

/* As WSL2 with mirrored networking: a filter that traps no call, with a listener that the command keeps open.
 */
static bool hold_listener(void)
{
    struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
        return false;
    const long listener = syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER,
                                  &(struct sock_fprog){1, &allow});
    return listener >= 0 && dup((int)listener) >= 0;
}

int main(int argc, char **argv)
{
    if (argc > 2 && strcmp(argv[1], "listener") == 0 && hold_listener())
        execvp(argv[2], argv + 2);
    for (size_t i = 0; argc > 2 && i < sizeof refusals / sizeof refusals[0]; i++) {
        if (strcmp(argv[1], refusals[i].feature) != 0)
            continue;
        struct sock_filter steps[] = {
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, refusals[i].call, 0, 4),
            BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args)),
            BPF_STMT(BPF_ALU | BPF_AND | BPF_K, refusals[i].flag),
            BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, refusals[i].flag, 0, 1),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | refusals[i].error),
            BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        };
        const struct sock_fprog filter = {sizeof steps / sizeof steps[0], steps};
        if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
            prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0)
            execvp(argv[2], argv + 2);
    }
    return 127;
}
