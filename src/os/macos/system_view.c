#include "os/system_view.h"

#include <stddef.h>

/*
 * Not all of /System, since /System/Volumes holds the users' files. Of a package manager's prefix outside
 * /usr, a script has what every jail has.
 */
const struct system_view system_view = {
    .shown = (const char *const[]){"/bin", "/sbin", "/usr", "/System/Library", "/Library/Apple",
                                   "/private/etc", "/nix/store", NULL},
    .personal = (const char *const[]){"/private/etc/gitconfig", "/private/etc/npmrc", "/private/etc/pip.conf",
                                      "/usr/local/etc", "/usr/local/src", "/usr/local/var", NULL},
    .settings = "/private/etc",
    .home = (const char *const[]){"Library/Application Support", "Library/Caches", "Library/Logs",
                                  "Library/Preferences", NULL},
    .locale = "en_US.UTF-8",
};
