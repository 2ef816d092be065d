/* Reads a package manager's file with the parser for its format. Every failure is ERROR_INPUT. */
#pragma once

#include "base/json.h"
#include "os/file.h"

typedef json_t *lockfile_parser(const char *name, const char *bytes, size_t length, struct error *err);
/* err->code is ENOENT if there is no such file. */
json_t *lockfile_read(const char *dir, const char *name, lockfile_parser *parse, struct error *err);
/* Whether an entry's member lists its dependencies. A locked tree has no use for those. */
bool lockfile_is_group(const char *key);
