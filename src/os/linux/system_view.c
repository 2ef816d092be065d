#include "os/system_view.h"

#include <stddef.h>

const struct system_view system_view = {
    .shown = (const char *const[]){"/bin", "/etc", "/lib", "/lib32", "/lib64", "/sbin", "/usr", "/gnu/store",
                                   "/nix/store", "/etc/resolv.conf", NULL},
    .personal = (const char *const[]){"/etc/environment", "/etc/gitconfig", "/etc/npmrc", "/etc/pip.conf",
                                      "/etc/profile.d", "/usr/etc", "/usr/local/etc", "/usr/local/src",
                                      "/usr/local/var", "/usr/src", NULL},
    .settings = "/etc",
    .home = (const char *const[]){NULL},
    .locale = "C.UTF-8",
};
