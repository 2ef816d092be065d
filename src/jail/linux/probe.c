#include "jail/linux/probe.h"

#include "base/str.h"
#include "jail/backend.h"
#include "jail/linux/filter.h"
#include "jail/linux/landlock.h"
#include "jail/linux/namespaces.h"
#include "os/file.h"
#include "os/process.h"

#include <sched.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/utsname.h>
#include <sys/wait.h>

/* Kernel settings that withhold something, each with the values at which it does. */
struct obstacle {
    const char *setting, *values, *remedy;
};

static const struct obstacle namespace_obstacles[] = {
    {"/proc/sys/kernel/apparmor_restrict_unprivileged_userns", "1",
     "AppArmor restricts user namespaces. Install Stockade's .deb, whose profile permits them for it alone"},
    {"/proc/sys/kernel/unprivileged_userns_clone", "0", "as root: sysctl kernel.unprivileged_userns_clone=1"},
    {"/proc/sys/user/max_user_namespaces", "0", "as root: sysctl user.max_user_namespaces=15000"},
    {0},
};

static const struct obstacle jail_obstacles[] = {
    {"/proc/sys/kernel/yama/ptrace_scope", "23",
     "Yama hides a script's arguments from its supervisor. As root: sysctl kernel.yama.ptrace_scope=1"},
    {0},
};

static const char listener_cause[] =
    "another program already holds a seccomp listener over this process, and Linux permits only one. WSL2 "
    "does that when its networking is mirrored (microsoft/WSL#9548), and so do some sandboxes and container "
    "runtimes";
static const char listener_remedy[] =
    "on WSL2, set networkingMode=nat under [wsl2] in %UserProfile%\\.wslconfig, run `wsl --shutdown` in "
    "Windows, and open the distribution again. Elsewhere, start Stockade outside that sandbox";

static const char *find_remedy(const struct obstacle *obstacles, const char *otherwise)
{
    for (; obstacles->setting; obstacles++) {
        auto_buffer struct buffer value = {0};
        auto_fd int fd = open(obstacles->setting, O_RDONLY | O_CLOEXEC);
        if (fd >= 0 && file_read_fd(fd, 32, &value) && value.length == 2 &&
            strchr(obstacles->values, value.data[0]))
            return obstacles->remedy;
    }
    return otherwise;
}

bool probe_landlock(struct error *err)
{
    const int abi = landlock_abi();
    if (abi == 0)
        return error_refuse(err,
                            "cannot confine: this kernel has no Landlock, or it is turned off or blocked. "
                            "`stockade doctor` says how to get it");
    if (abi < LANDLOCK_LEAST_ABI)
        return error_refuse(err,
                            "cannot confine: this kernel has Landlock ABI %d, and Stockade needs ABI %d "
                            "(Linux 5.19) or later",
                            abi, LANDLOCK_LEAST_ABI);
    return true;
}

/* Only a filter can have a listener, so most hosts are spared the trial. */
static bool listener_is_taken(void)
{
    const pid_t child = prctl(PR_GET_SECCOMP, 0, 0, 0, 0) > 0 ? fork() : -1;
    if (child == 0)
        _exit(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && filter_listener_is_taken() ? EBUSY : 0);
    int status;
    return child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && WIFEXITED(status) &&
           WEXITSTATUS(status) == EBUSY;
}

static bool try_setns(struct error *err)
{
    auto_fd int own = open("/proc/self/ns/ipc", O_RDONLY | O_CLOEXEC);
    return (own >= 0 && setns(own, 0) == 0) || error_errno(err, "enter a namespace");
}

/* Some hosts let a user namespace be made, and then refuse its id map or its mounts. */
static bool probe_namespaces(struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(err, "make a pipe");
    auto_fd int reader = ends[0];
    struct namespaces namespaces;
    const pid_t child = namespaces_fork(&namespaces);
    if (child == 0) {
        struct jail_plan sample = {0};
        jail_plan_bind(&sample, JAIL_WRITE, "/dev", "/dev");
        if (namespaces_map_ids(&namespaces, err) && namespaces_mount(&namespaces, &sample, err) &&
            try_setns(err))
            err->text[0] = '\0';
        _exit(!file_write_fd(ends[1], err, sizeof *err));
    }
    fd_close(&ends[1]);
    if (child < 0)
        return error_errno(err, "make namespaces");
    const ssize_t got = TEMP_FAILURE_RETRY(read(reader, err, sizeof *err));
    /* Taking its mounts down costs as much as all the rest of the probe. */
    process_reap_later(child);
    return got == sizeof *err ? !err->text[0] : error_set(err, "the probe was killed");
}

static bool probe_full_tier(struct error *err)
{
    if (probe_namespaces(err))
        return true;
    error_wrap(err, "the full tier does not work here");
    return error_as(err, ERROR_REFUSED);
}

bool backend_probe(const char *tier, const char *source, struct jail_host *host, struct error *err)
{
    if (tier && !str_equal(tier, TIER_FULL) && !str_equal(tier, TIER_LANDLOCK))
        return error_input(err, "%s: \"%s\" is not a tier: use full or landlock", source, tier);
    if (!probe_landlock(err))
        return false;
    if (listener_is_taken())
        return error_refuse(err, "cannot confine: %s. To mend it: %s", listener_cause, listener_remedy);
    const bool is_full = !str_equal(tier, TIER_LANDLOCK) && probe_full_tier(err);
    host->tier = is_full ? TIER_FULL : TIER_LANDLOCK;
    host->abilities = JAIL_CAN_SEE_DENIALS | JAIL_CAN_TRACE | JAIL_CAN_SUBSTITUTE | JAIL_CAN_CARVE_OUT |
                      JAIL_CAN_INTERCEPT | JAIL_CAN_PROXY | (is_full ? JAIL_CAN_BIND : 0);
    return !tier || str_equal(tier, host->tier);
}

struct jail_host jail_host_unused(void)
{
    return (struct jail_host){.tier = TIER_LANDLOCK};
}

int jail_host_examine(jail_finding *found, void *context)
{
    struct utsname system = {0};
    uname(&system);
    struct error err;
    const bool has_landlock = probe_landlock(&err);
    auto_free char *detail = has_landlock
                                 ? str_format("ABI %d, on Linux %s", landlock_abi(), system.release)
                                 : str_format("too old, off or blocked, on Linux %s", system.release);
    found(context, "landlock", has_landlock, detail,
          "use Linux 5.19 or later, with \"landlock\" in the kernel's lsm= list. In a container, its "
          "seccomp profile must permit the landlock_* calls (Docker 23 and later do)");
    if (listener_is_taken())
        found(context, "seccomp", false, listener_cause, listener_remedy);
    if (has_landlock) {
        const bool has_namespaces = probe_full_tier(&err);
        found(context, "namespaces", has_namespaces, has_namespaces ? "user, mount, pid and ipc" : err.text,
              find_remedy(namespace_obstacles, "a container must permit user namespaces and mounts in them. "
                                               "The landlock tier enforces the same grants without"));
    }
    return landlock_abi();
}

const char *jail_host_remedy(void)
{
    return find_remedy(jail_obstacles, "mend what is named above");
}
