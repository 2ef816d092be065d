/* JSON files. `flags` are jansson's. */
#pragma once

#include "base/json.h"
#include "os/file.h"

enum {
    JSON_MOST_BYTES = 256 << 20
};

/* Fails as json_parse does. err->code is ENOENT if there is no such file. */
json_t *json_read(const char *path, size_t flags, struct error *err);
/* Replaces the file with the value and a newline. */
bool json_write(const char *path, const json_t *value, size_t flags, enum file_sync sync, struct error *err);
