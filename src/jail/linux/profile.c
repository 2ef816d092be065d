#include "jail/linux/profile.h"

#include "base/path.h"
#include "base/str.h"
#include "os/system_dirs.h"

#include <string.h>

static const char *const devices[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"};

/* Files that tell what system this is. */
static const char *const descriptions[] = {
    "/etc/os-release",     "/etc/lsb-release",  "/etc/debian_version",  "/etc/alpine-release",
    "/etc/redhat-release", "/etc/timezone",     "/etc/locale.alias",    "/etc/mime.types",
    "/etc/ld.so.conf",     "/etc/ld.so.conf.d", "/etc/crypto-policies",
};

/*
 * Unless the network is shared. The host's own would show its internal names, and could send lookups to
 * daemons that the jail lacks.
 */
static const struct {
    const char *path, *text;
} substitutes[] = {
    {"/etc/hosts", "127.0.0.1 localhost\n"},
    {"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"},
    {"/etc/resolv.conf", "nameserver " PROFILE_RESOLVER "\nsearch .\n"},
};

/* What resolvers and TLS clients read. */
static const char *const network_files[] = {
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/protocols",
    "/etc/services",
    /* Debian and Alpine */
    "/etc/gnutls/config",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs",
    /* Fedora */
    "/etc/crypto-policies",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/cert.pem",
    "/etc/pki/tls/certs",
    /* Arch and SUSE */
    "/etc/ca-certificates",
    "/var/lib/ca-certificates",
};

/* Patterns. The C library asks these daemons about hosts and users. */
static const char *const name_services[] = {
    "/run/nscd/socket",      "/var/run/nscd/socket",   "/run/systemd/resolve/io.systemd.Resolve",
    "/run/systemd/userdb/*", "/var/lib/sss/pipes/nss", "/run/avahi-daemon/socket",
};

/* Patterns. Many programs take EACCES on these as fatal, and ENOENT as usual. */
static const char *const routine[] = {
    "/sys/*",
    "/proc/[!0-9s]*",
    "/proc/s[!e]*",
    "/proc/self/*",
    "/opt", /* clang lists it, for GPU toolkits */
    "/tmp", /* Maven does, for what its earlier runs left */
    "*/openssl.cnf",
    "/etc/gitconfig",
    "/etc/gitattributes",
    "/etc/python*",
    "/etc", /* pip lists it, to name the distribution */
    "/etc/pip.conf",
    "/etc/xdg/pip/*",
    "/etc/perl/*",
    "/etc/ld.so.preload",
    "/etc/ld-musl-*",
    "/etc/bash.bashrc",
    "/etc/profile",
    "/etc/selinux/*",
    "/etc/gnutls/*",
    "/etc/gcrypt/*",
    "/etc/host.conf",
    "/etc/gai.conf",
    "/etc/resolv.conf",
    "/etc/services",
    "/etc/protocols",
    "/etc/netsvc.conf",
    "/etc/svc.conf",
    "/etc/wgetrc",
    "/etc/magic",
    "/etc/terminfo/*",
    "/etc/ssl/certs",
    "/etc/ssl/certs/*",
    "*/etc/npmrc",
    "/run/systemd/userdb*",
};

/* Patterns. Programs try to write these too, and do without. */
static const char *const routine_writes[] = {
    "/dev/tty", "/proc/self/coredump_filter", "/proc/self/oom_score_adj",
    "/tmp/hsperfdata_*", /* the counters of each Java machine, for monitors */
};

/* What tools read to fit themselves to the machine. Nothing in them is about a process. */
static const char *const hardware_dirs[] = {
    "/sys/devices/system/cpu",
    "/sys/devices/system/node",
    "/sys/kernel/mm/hugepages",
    "/sys/kernel/mm/transparent_hugepage",
};

/* Patterns, for files of the same kind that lie among others. */
static const char *const kernel_files[] = {
    "/proc/stat",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/vmstat",
    "/proc/swaps",
    "/proc/loadavg",
    "/proc/uptime",
    "/proc/version",
    "/proc/filesystems",
    "/proc/cgroups",
    "/proc/tty/drivers",
    "/proc/sys/crypto/fips_enabled",
    "/proc/sys/fs/file-max",
    "/proc/sys/fs/nr_open",
    "/proc/sys/fs/pipe-max-size",
    "/proc/sys/fs/inotify/max_*",
    "/proc/sys/fs/overflow[ug]id",
    "/proc/sys/kernel/overflow[ug]id",
    "/proc/sys/kernel/cap_last_cap",
    "/proc/sys/kernel/ngroups_max",
    "/proc/sys/kernel/osrelease",
    "/proc/sys/kernel/ostype",
    "/proc/sys/kernel/version",
    "/proc/sys/kernel/pid_max",
    "/proc/sys/kernel/threads-max",
    "/proc/sys/kernel/random/uuid",
    "/proc/sys/kernel/random/entropy_avail",
    "/proc/sys/net/core/somaxconn",
    "/proc/sys/vm/max_map_count",
    "/proc/sys/vm/min_free_kbytes",
    "/proc/sys/vm/mmap_min_addr",
    "/proc/sys/vm/overcommit_*",
    /* A container's limits, in both versions of cgroups. */
    PROFILE_CGROUPS "*/cpu.max",
    PROFILE_CGROUPS "*/cpu.weight",
    PROFILE_CGROUPS "*/cpu.shares",
    PROFILE_CGROUPS "*/cpu.cfs_*_us",
    PROFILE_CGROUPS "*/cpuset.cpus",
    PROFILE_CGROUPS "*/cpuset.cpus.effective",
    PROFILE_CGROUPS "*/cgroup.controllers",
    PROFILE_CGROUPS "*/memory.max",
    PROFILE_CGROUPS "*/memory.high",
    PROFILE_CGROUPS "*/memory.limit_in_bytes",
    PROFILE_CGROUPS "*/memory.soft_limit_in_bytes",
    PROFILE_CGROUPS "*/pids.max",
};

/* In a process's directory: what a listing asks, "" being the directory itself. */
static const char *const listing_files[] = {"",       "task", "stat",   "statm",
                                            "status", "comm", "cgroup", "children"};

/* The rest that the jail's processes may read of each other. None of them can change a process. */
static const char *const process_files[] = {
    "cmdline", "environ", "auxv",      "limits",    "maps",      "smaps",  "smaps_rollup", "fd",
    "io",      "wchan",   "cpuset",    "schedstat", "mountinfo", "mounts", "oom_score",    "oom_score_adj",
    "uid_map", "gid_map", "setgroups",
};

void profile_add_rules(struct jail_plan *plan)
{
    for (const char *const *dir = system_dirs; *dir; dir++)
        jail_plan_add(plan, JAIL_READ, *dir);
    for (size_t i = 0; i < COUNT_OF(descriptions); i++)
        jail_plan_add(plan, JAIL_READ, descriptions[i]);
    for (size_t i = 0; i < COUNT_OF(devices); i++)
        jail_plan_add(plan, JAIL_READ, devices[i]);
    /* Even a grant of the whole disk gives no other process, disk device or kernel setting. */
    jail_plan_add(plan, JAIL_FORBID, "/proc");
    jail_plan_add(plan, JAIL_HIDE, "/dev");
    jail_plan_add(plan, JAIL_HIDE, "/sys");
    for (size_t i = 0; i < COUNT_OF(hardware_dirs); i++)
        jail_plan_add(plan, JAIL_READ, hardware_dirs[i]);
    for (size_t i = 0; i < COUNT_OF(substitutes); i++) {
        if (plan->network.shared)
            jail_plan_add(plan, JAIL_READ, substitutes[i].path);
        else
            jail_plan_substitute(plan, substitutes[i].path, substitutes[i].text);
    }
    for (size_t i = 0; i < COUNT_OF(network_files); i++)
        jail_plan_add(plan, JAIL_READ, network_files[i]);
}

bool profile_grants(const char *path)
{
    return system_dirs_cover(path) || str_among(path, descriptions, COUNT_OF(descriptions)) ||
           str_among(path, network_files, COUNT_OF(network_files)) ||
           str_among(path, hardware_dirs, COUNT_OF(hardware_dirs));
}

bool profile_is_device(const char *path)
{
    return str_among(path, devices, COUNT_OF(devices));
}

bool profile_is_routine(const char *path, enum jail_action action)
{
    return str_matches_any(path, routine_writes, COUNT_OF(routine_writes)) ||
           (action == JAIL_ACTION_READ && str_matches_any(path, routine, COUNT_OF(routine)));
}

bool profile_is_name_service(const char *path)
{
    return str_matches_any(path, name_services, COUNT_OF(name_services));
}

bool profile_is_bytecode(const char *path)
{
    return (system_dirs_cover(path) || strstr(path, "/lib/python")) &&
           (str_equal(path_name(path), "__pycache__") || strstr(path, "/__pycache__/"));
}

bool profile_is_blank(const char *path)
{
    return strstr(path, "/etc/") && !path_below(path, "/etc/ssl") &&
           profile_is_routine(path, JAIL_ACTION_READ);
}

bool profile_serves_of_kernel(const char *path)
{
    return (path_below(path, "/proc") || path_below(path, PROFILE_CGROUPS)) &&
           str_matches_any(path, kernel_files, COUNT_OF(kernel_files));
}

bool profile_lists_process_by(const char *name)
{
    return str_among(name, listing_files, COUNT_OF(listing_files));
}

bool profile_serves_of_process(const char *name)
{
    return profile_lists_process_by(name) || str_among(name, process_files, COUNT_OF(process_files));
}
