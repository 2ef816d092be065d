/* The zip files in which Yarn 3 and 4 keep packages. */
#pragma once

#include "managers/project.h"

/* An array: the package.json of the package of that name, then those of the packages that it says it bundles.
 * It is empty if the archive cannot be read, or is another package's. */
json_t *block_archive_manifests(const char *archive, const char *name);

/* `archive` is absolute. */
typedef void block_archive_visitor(void *context, const char *archive, const json_t *manifests);
/* Visits the archives of packages with these names, in the caches that lie in the project. */
void block_archives_visit(const struct project *project, const struct strv *names,
                          block_archive_visitor *visit, void *context);
/* Visits those that Plug'n'Play's map would load, for when the tree as a whole cannot be read. */
void block_archives_visit_mapped(const struct project *project, block_archive_visitor *visit, void *context);
