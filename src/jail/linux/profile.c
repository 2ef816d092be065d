#include "jail/linux/profile.h"

#include "base/path.h"
#include "base/str.h"
#include "os/system_dirs.h"

#include <fnmatch.h>
#include <string.h>

static const char *const devices[] = {"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom"};

/* Files that tell what system this is. */
static const char *const descriptions[] = {
    "/etc/os-release",     "/etc/lsb-release",  "/etc/debian_version",  "/etc/alpine-release",
    "/etc/redhat-release", "/etc/timezone",     "/etc/locale.alias",    "/etc/mime.types",
    "/etc/ld.so.conf",     "/etc/ld.so.conf.d", "/etc/crypto-policies",
};

/* The host's own would show its internal names, and could send lookups to daemons that the jail lacks. */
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

/* Patterns. Many programs take EACCES on these as fatal, and ENOENT as usual. */
static const char *const routine[] = {
    "/sys/*",
    "/proc/[!0-9s]*",
    "/proc/sys/*",
    "/proc/self/*",
    "/dev/tty",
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
    "/etc/npmrc",
    "/usr/etc/npmrc",
    "/usr/local/etc/npmrc",
    "/run/systemd/userdb*",
};

/* Nothing of another process, and nothing that can change this one. */
static const char *const proc_files[] = {
    "/proc/stat",
    "/proc/cpuinfo",
    "/proc/meminfo",
    "/proc/loadavg",
    "/proc/uptime",
    "/proc/version",
    "/proc/filesystems",
    "/proc/sys/kernel/osrelease",
    "/proc/sys/vm/overcommit_memory",
    "/proc/self/stat",
    "/proc/self/statm",
    "/proc/self/status",
    "/proc/self/maps",
    "/proc/self/smaps",
    "/proc/self/cgroup",
    "/proc/self/mountinfo",
    "/proc/self/mounts",
    "/proc/self/cmdline",
    "/proc/self/comm",
    "/proc/self/environ",
    "/proc/self/auxv",
    "/proc/self/limits",
    "/proc/self/fd",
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
    for (size_t i = 0; i < COUNT_OF(substitutes); i++)
        jail_plan_substitute(plan, substitutes[i].path, substitutes[i].text);
    for (size_t i = 0; i < COUNT_OF(network_files); i++)
        jail_plan_add(plan, JAIL_READ, network_files[i]);
}

bool profile_grants(const char *path)
{
    return system_dirs_cover(path) || str_among(path, descriptions, COUNT_OF(descriptions)) ||
           str_among(path, network_files, COUNT_OF(network_files));
}

bool profile_is_device(const char *path)
{
    return str_among(path, devices, COUNT_OF(devices));
}

bool profile_is_routine(const char *path)
{
    for (size_t i = 0; i < COUNT_OF(routine); i++)
        if (fnmatch(routine[i], path, 0) == 0)
            return true;
    return false;
}

bool profile_is_bytecode(const char *path)
{
    return system_dirs_cover(path) &&
           (str_equal(path_name(path), "__pycache__") || strstr(path, "/__pycache__/"));
}

bool profile_is_blank(const char *path)
{
    return strstr(path, "/etc/") && !path_below(path, "/etc/ssl") && profile_is_routine(path);
}

bool profile_serves_proc(const char *path)
{
    return str_among(path, proc_files, COUNT_OF(proc_files));
}
