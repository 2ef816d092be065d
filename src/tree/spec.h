/* What a dependency's spec asks for: "^1.2", "npm:other@1", a URL, a path, a git repository. */
#pragma once

#include "policy/identity.h"

#include <stddef.h>

/* SOURCE_REGISTRY only for a range, a tag, or an "npm:" alias of one. */
enum source_kind spec_kind(const char *spec);
/* The registry package that a dependency NAME with this spec asks for, or NULL. The caller frees. */
char *spec_registry_name(const char *name, const char *spec);
/* Splits "NAME@REST" or "@SCOPE/NAME@REST". `rest` is "" if there is none. The caller frees the name. */
char *spec_split(const char *text, const char **rest) __attribute__((returns_nonnull));
/* Whether the spec names something on this machine's disk, in any form. NULL does not. */
bool spec_is_local(const char *spec);
/* The path in a spec that is local, as it is written. The caller frees. */
char *spec_path(const char *spec) __attribute__((returns_nonnull));
/* Whether a path is a tarball's. */
bool spec_is_archive(const char *path);
/* Undoes the %XX of a URL. The caller frees. */
char *spec_decode(const char *text, size_t length) __attribute__((returns_nonnull));
/* Whether the name is "NAME" or "@SCOPE/NAME", and fit to be a directory in node_modules. */
bool spec_is_name(const char *name);
