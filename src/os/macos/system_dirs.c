#include "os/system_dirs.h"

#include <stddef.h>

/* clang-format off */

/* Not the prefix's var, which holds databases, nor its etc, which holds an npmrc and servers' keys. */
#define PROGRAMS(prefix) \
    prefix "/bin", prefix "/sbin", prefix "/lib", prefix "/libexec", prefix "/include", prefix "/share"

/* Its Node and its curl read OpenSSL's settings and authorities as they start. */
#define HOMEBREW(prefix) \
    PROGRAMS(prefix), prefix "/Cellar", prefix "/opt", prefix "/Frameworks", prefix "/etc/ca-certificates", \
    prefix "/etc/openssl@3/openssl.cnf", prefix "/etc/openssl@3/cert.pem"

/*
 * Each is spelled as the kernel resolves it: /etc and /var are links into /private. Not all of /System, since
 * /System/Volumes holds the users' files.
 */
const char *const system_dirs[] = {
    "/bin", "/sbin", "/usr/bin", "/usr/sbin", "/usr/lib", "/usr/libexec", "/usr/share",
    "/System/Library", "/Library/Apple", "/Library/Developer/CommandLineTools",
    HOMEBREW("/opt/homebrew"),
    HOMEBREW("/usr/local"),
    PROGRAMS("/opt/local"), "/opt/local/Library/Frameworks",
    "/nix/store",
    "/private/etc/passwd", "/private/etc/group", "/private/etc/services",
    "/private/etc/protocols", "/private/etc/localtime",
    "/private/etc/ssl/openssl.cnf", "/private/etc/ssl/cert.pem",
    "/private/var/db/timezone", "/private/var/select",
    NULL,
};
/* clang-format on */
