/* What puts the shims first in a shell's PATH: a file beside their directory, and the line that loads it. */
#pragma once

#include "base/error.h"

struct shim_shell {
    const char *name;
    const char *files[4]; /* the start-up files that the line belongs in; ends with NULL */
    bool fish;            /* its syntax; otherwise POSIX */
};

/* By name, or by $SHELL if that is NULL. Only an unknown name fails. */
const struct shim_shell *shim_shell_find(const char *name, struct error *err);
/* The caller frees. */
char *shim_shell_line(const struct shim_shell *shell, const char *dir);
/* Fails for a directory that PATH or a printed line cannot hold. */
bool shim_shell_check(const char *dir, struct error *err);
bool shim_shell_write_files(const char *dir, struct error *err);
bool shim_shell_remove_files(const char *dir, struct error *err);
