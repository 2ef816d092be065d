/* A temporary project to fetch in. Of the base's settings it has only those that say how to reach a registry.
 */
#pragma once

#include "managers/peek/peek.h"
#include "os/tempdir.h"

/* Makes an empty directory, where no file of the working tree's lies above it. */
bool peek_scratch_make(const struct peek_request *request, struct tempdir *dir, struct error *err);
/* Writes the settings, and adds to `manifest` what chooses the base's version of this manager. */
bool peek_scratch_configure(const struct peek_request *request, const struct manager *manager,
                            const char *dir, json_t *manifest, struct error *err);
/* Writes a file that only the user can read, and makes its directories. */
bool peek_scratch_write(const char *dir, const char *name, const char *bytes, size_t length,
                        struct error *err);
/* Whether the working tree's settings name the same registries as the base's. */
bool peek_same_registries(const struct peek_request *request);
