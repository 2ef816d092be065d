/* A denied path, spelt so that it is the same on every machine, under every manager and in every release. */
#pragma once

#include "policy/anchor.h"

/*
 * Adds the spellings of a clean, absolute path as policy/expected.h has them. The first is the most portable:
 * it has "<version>" for a version and "<random>" for a number or a random word. `version` is the package's,
 * or NULL.
 */
void portable_path_list(const struct anchors *anchors, const char *version, const char *absolute,
                        struct strv *forms);
