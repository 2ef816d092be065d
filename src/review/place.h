/* Where a package is fetched from, less all that changes from one release to the next. */
#pragma once

#include "base/strv.h"
#include "tree/tree.h"

/* The host of every public registry, whichever name it goes by. */
#define PLACE_PUBLIC_HOST "registry.npmjs.org"

/* "registry", "git HOST/PATH", "tarball URL", "file PATH", and so on. It has no credentials. The caller
 * frees.
 */
char *place_of(const struct tree_package *package) __attribute__((returns_nonnull));
/* The same for what a dependency's spec asks for. A path is taken from the location `from`. */
char *place_of_spec(const char *spec, const char *from) __attribute__((returns_nonnull));
/* Whether a place is a registry, or the tarball of a package that holds this one. */
bool place_is_usual(const char *place);
/* "HOST" or "HOST:PORT"; NULL if `url` is NULL or no URL. The caller frees. */
char *place_host(const char *url);
/* Adds "SCOPE HOST" for each registry that the managers' files in a directory name. "*" is any other scope.
 */
void place_list_registries(const char *dir, struct strv *registries);
