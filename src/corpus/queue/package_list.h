/* What `add` is given: NAME@VERSION, a list of those, or a lockfile. Every failure is ERROR_INPUT. */
#pragma once

#include "base/buffer.h"
#include "base/strv.h"
#include "os/user_dirs.h"

bool package_list_add(struct strv *specs, const char *spec, struct error *err);
/* One NAME@VERSION a line. Blank lines, and what follows a "#", are skipped. */
bool package_list_parse(struct strv *specs, const char *name, const struct buffer *bytes, struct error *err);
/* "-" is standard input. */
bool package_list_read(struct strv *specs, const char *path, struct error *err);
/* Adds the lockfile's registry packages that have install scripts, or with `all` every registry package. */
bool package_list_read_lockfile(struct strv *specs, const char *path, bool all,
                                const struct user_dirs *user_dirs, struct error *err);
/* Whether a manager's lockfile has this file name. */
bool package_list_is_lockfile(const char *path);
