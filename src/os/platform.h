/* What this system is called, and the habits of its programs. */
#pragma once

#include <stdbool.h>

/* The directory that has `true` and `false`. */
#ifdef __APPLE__
#define PLATFORM_BIN "/usr/bin"
#else
#define PLATFORM_BIN "/bin"
#endif

struct platform {
    const char *name;      /* in a grant: "linux", "macos" */
    const char *node_name; /* Node's process.platform: "linux", "darwin" */
    /* Where in the home a program that follows the system's custom keeps these, if no XDG variable is set. */
    const char *cache, *config, *data;
    /* Whether its usual file system takes names that differ only in case for one. See base/fold.h. */
    bool folds_case;
};

extern const struct platform this_platform;
