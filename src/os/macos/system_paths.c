/* Each path is spelled as the kernel resolves it: /etc, /tmp and /var are links into /private. */
#include "os/system_paths.h"

#include <stddef.h>

/* All but /dev give every file a second name, which no comparison of paths would know. */
const char *const system_kernel_dirs[] = {"/dev",       "/System/Volumes", "/.vol",
                                          "/.nofollow", "/.resolve",       NULL};

/* Each user's own, under /private/var/folders, is in TMPDIR. */
const char *const system_temporary_dirs[] = {"/private/tmp", "/private/var/tmp", NULL};

/* launchd keeps the ssh agent's socket in the first. */
const char *const system_temporary_secrets[] = {"com.apple.launchd.*", "krb5cc*", "ssh-*", "tmux-*", NULL};

/* xcrun_db says which program /usr/bin/cc and its kin hand over to. */
const char *const system_temporary_code[] = {"node-compile-cache", "v8-compile-cache*", "xcrun_db*", NULL};

const char *const system_homes[] = {"/private/var/root", "/Users/", NULL};

const char *const system_secrets[] = {
    "/Library/Keychains",
    "/Library/Application Support/com.apple.TCC",
    "/Library/Managed Preferences",
    "/Volumes/.timemachine",
    "/Volumes/com.apple.TimeMachine.*",
    "/cores",
    "/private/etc/kcpassword",
    "/private/etc/krb5.keytab",
    "/private/etc/letsencrypt",
    "/private/etc/master.passwd",
    "/private/etc/npmrc",
    "/private/etc/ssh/ssh_host_*",
    "/private/etc/ssl/private",
    "/private/etc/sudoers*",
    "/private/etc/wireguard",
    "/private/var/db/SystemKey",
    "/private/var/db/dslocal",
    "/private/var/run/com.apple.launchd.*",
    "/private/var/vm",
    "/opt/homebrew/etc/npmrc",
    "/opt/homebrew/etc/openssl@3/private",
    "/opt/homebrew/etc/wireguard",
    "/opt/local/etc/npmrc",
    "/usr/local/etc/npmrc",
    "/usr/local/etc/openssl@3/private",
    "/usr/local/etc/wireguard",
    NULL,
};

/* An administrator's account may write /Applications and Homebrew's directories with no password. */
const char *const system_startup_dirs[] = {
    "/private/etc",           "/private/var/at",
    "/Applications",          "/Library/LaunchAgents",
    "/Library/LaunchDaemons", "/Library/PrivilegedHelperTools",
    "/Library/Security",      "/Library/StartupItems",
    "/opt/homebrew/Library",  "/opt/homebrew/etc",
    "/opt/local/etc",         "/usr/local/Homebrew",
    "/usr/local/etc",         NULL,
};
