#include "os/system_paths.h"

#include <stddef.h>

const char *const system_kernel_dirs[] = {"/proc", "/sys", "/dev", NULL};

const char *const system_temporary_dirs[] = {"/tmp", "/var/tmp", NULL};

const char *const system_temporary_secrets[] = {"krb5cc*", "ssh-*", "tmux-*", "xauth*", NULL};

const char *const system_temporary_code[] = {"node-compile-cache", "v8-compile-cache*", NULL};

const char *const system_homes[] = {"/root", "/home/", "/var/home/", "/mnt/c/Users/", NULL};

const char *const system_secrets[] = {
    "/etc/shadow*",
    "/etc/gshadow*",
    "/etc/sudoers*",
    "/etc/krb5.keytab",
    "/etc/ssh/ssh_host_*",
    "/etc/ssl/private",
    "/etc/pki/tls/private",
    "/etc/letsencrypt",
    "/etc/kubernetes",
    "/etc/wireguard",
    "/etc/NetworkManager/system-connections",
    "/etc/apt/auth.conf*",
    "/etc/npmrc",
    "/usr/etc/npmrc",
    "/usr/local/etc/npmrc",
    "/run/secrets",
    "/run/credentials",
    "/run/user",
    "/var/run/secrets",
    NULL,
};

const char *const system_startup_dirs[] = {"/etc", "/boot", "/var/spool/cron", "/usr/local/etc", NULL};
