/* Reads single files from a zip archive in memory, of under 4 GiB and with no comment, as Yarn writes them.
 */
#pragma once

#include "base/error.h"

#include <stddef.h>

enum {
    ZIP_MOST_BYTES = 16 << 20 /* of a file that is read */
};

struct zip {
    const char *bytes;
    size_t length;
};

bool zip_has(const struct zip *zip, const char *name);
/*
 * The file's content, which the caller frees. Every failure is ERROR_INPUT, and err->code is ENOENT if a
 * sound archive has no such file.
 */
char *zip_read(const struct zip *zip, const char *name, size_t *size, struct error *err);
