#include "jail/linux/namespaces.h"

#include "base/mem.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <linux/mount.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <sodium.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

pid_t namespaces_fork(struct namespaces *namespaces)
{
    *namespaces = (struct namespaces){.user = geteuid(), .group = getegid(), .layers = LAYER_BASIC};
    const unsigned long flags = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWIPC | SIGCHLD;
    return (pid_t)syscall(SYS_clone, flags, NULL, NULL, NULL, NULL);
}

static bool write_setting(const char *path, const char *text, struct error *err)
{
    auto_fd int fd = open(path, O_WRONLY | O_CLOEXEC);
    return (fd >= 0 && file_write_fd(fd, text, strlen(text))) || error_errno(err, "write %s", path);
}

bool namespaces_map_ids(const struct namespaces *namespaces, struct error *err)
{
    auto_free char *users = str_format("%u %u 1", namespaces->user, namespaces->user);
    auto_free char *groups = str_format("%u %u 1", namespaces->group, namespaces->group);
    return write_setting("/proc/self/setgroups", "deny", err) &&
           write_setting("/proc/self/uid_map", users, err) &&
           write_setting("/proc/self/gid_map", groups, err);
}

void namespaces_scatter_pids(void)
{
    enum {
        HIGHEST_START = 30000 /* below any pid_max */
    };
    struct error unsupported; /* they then count from 2 */
    auto_free char *last = str_format("%u", randombytes_uniform(HIGHEST_START) + 1);
    write_setting("/proc/sys/kernel/ns_last_pid", last, &unsupported);
}

static bool set_mounts(int dir, const char *path, struct mount_attr attributes)
{
    return syscall(SYS_mount_setattr, dir, path, AT_EMPTY_PATH | AT_RECURSIVE, &attributes,
                   sizeof attributes) == 0;
}

/* A brokered directory stays read-only here: the broker writes to it from outside. */
void namespaces_list_mounts(const struct rules *rules, struct jail_plan *mounts)
{
    char backing[PATH_MAX];
    for (const struct rule *rule = rules->items; rule < rules->items + rules->count; rule++)
        if (rule->kind == RULE_DIRECTORY && (rule->source || rule->kernel_writes) &&
            rules_to_backing(rules, rule->path, backing))
            jail_plan_bind(mounts, rule->kernel_writes ? JAIL_WRITE : JAIL_READ, rule->path, backing);
}

static int copy_mounts(const struct jail_rule *mount)
{
    auto_fd int source = path_open_nofollow(mount->source, O_PATH, 0);
    const unsigned flags = OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_EMPTY_PATH | AT_RECURSIVE;
    auto_fd int tree = source < 0 ? -1 : (int)syscall(SYS_open_tree, source, "", flags);
    const uint64_t set =
        MOUNT_ATTR_NOSUID | MOUNT_ATTR_NODEV | (mount->access == JAIL_WRITE ? 0 : MOUNT_ATTR_RDONLY);
    return tree >= 0 && set_mounts(tree, "", (struct mount_attr){.attr_set = set}) ? fd_take(&tree) : -1;
}

static bool attach(int tree, const char *path)
{
    auto_fd int target = path_open_nofollow(path, O_PATH, 0);
    return target >= 0 && syscall(SYS_move_mount, tree, "", target, "",
                                  MOVE_MOUNT_F_EMPTY_PATH | MOVE_MOUNT_T_EMPTY_PATH) == 0;
}

/* The sources are taken first, while they are writable and nothing covers them. A failure leaks them. */
bool namespaces_mount(struct namespaces *namespaces, const struct jail_plan *mounts, struct error *err)
{
    auto_free int *trees = mem_alloc(mounts->rule_count, sizeof *trees);
    if (!set_mounts(AT_FDCWD, "/", (struct mount_attr){.propagation = MS_PRIVATE}))
        return error_errno(err, "make the mounts private");
    for (size_t i = 0; i < mounts->rule_count; i++)
        if ((trees[i] = copy_mounts(&mounts->rules[i])) < 0)
            return error_errno(err, "bind %s", mounts->rules[i].path);
    if (!set_mounts(AT_FDCWD, "/", (struct mount_attr){.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID}))
        return error_errno(err, "make the mounts read-only");
    for (size_t i = 0; i < mounts->rule_count; i++) {
        auto_fd int tree = trees[i];
        if (!attach(tree, mounts->rules[i].path))
            return error_errno(err, "mount on %s", mounts->rules[i].path);
    }
    if (syscall(SYS_mount, "proc", "/proc", "proc", MS_RDONLY | MS_NOSUID | MS_NODEV | MS_NOEXEC, NULL) == 0)
        namespaces->layers |= LAYER_PROC;
    return true;
}

void namespaces_leave_network(struct namespaces *namespaces)
{
    if (unshare(CLONE_NEWNET) == 0)
        namespaces->layers |= LAYER_NETWORK;
}

void namespaces_raise_loopback(const struct namespaces *namespaces)
{
    struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
    auto_fd int fd = namespaces->layers & LAYER_NETWORK ? socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0) : -1;
    if (fd >= 0)
        ioctl(fd, SIOCSIFFLAGS, &loopback);
}

/* The user namespace comes first, since it gives the right to enter the others. */
static const struct {
    const char *file, *name;
    enum namespace_layer layer;
} kinds[NAMESPACE_KINDS] = {
    {"user", "user", LAYER_BASIC}, {"mnt", "mount", LAYER_BASIC},     {"pid", "pid", LAYER_BASIC},
    {"ipc", "ipc", LAYER_BASIC},   {"net", "network", LAYER_NETWORK},
};

bool namespaces_open(struct namespaces *namespaces, pid_t child, struct error *err)
{
    for (size_t i = 0; i < NAMESPACE_KINDS; i++) {
        auto_free char *path = str_format("/proc/%d/ns/%s", child, kinds[i].file);
        if ((namespaces->layers & kinds[i].layer) &&
            (namespaces->fds[i] = open(path, O_RDONLY | O_CLOEXEC)) < 0)
            return error_errno(err, "open %s", path);
    }
    return true;
}

bool namespaces_join(const struct namespaces *namespaces, struct error *err)
{
    for (size_t i = 0; i < NAMESPACE_KINDS; i++)
        if ((namespaces->layers & kinds[i].layer) && setns(namespaces->fds[i], 0) < 0)
            return error_errno(err, "enter the jail's %s namespace", kinds[i].name);
    return true;
}

void namespaces_name_layers(unsigned layers, struct strv *names)
{
    for (size_t i = 0; i < NAMESPACE_KINDS; i++)
        if (layers & kinds[i].layer)
            strv_add_once(names, kinds[i].name);
    if (layers & LAYER_PROC)
        strv_add_once(names, "proc");
}
