/* The two lockfile formats that are neither JSON nor YAML. Every failure is ERROR_INPUT, with its place. */
#pragma once

#include "base/json.h"
#include "os/file.h"

/*
 * Yarn 1's yarn.lock, as an object with a member for each pattern, "NAME@SPEC". The patterns of one entry
 * share one object, which has the entry's plain fields and "patterns", the list of them all.
 */
json_t *yarn1_parse_lockfile(const char *name, const char *bytes, size_t length, struct error *err);
/* Bun's bun.lock: JSON with comments and trailing commas. */
json_t *bun_parse_lockfile(const char *name, const char *bytes, size_t length, struct error *err);

typedef json_t *lockfile_parser(const char *name, const char *bytes, size_t length, struct error *err);
/* err->code is ENOENT if there is no such file. */
json_t *lockfile_read(const char *dir, const char *name, lockfile_parser *parse, struct error *err);
