/* Where each manager keeps the registry's manifests. Stockade only reads them, and asks no registry itself.
 */
#pragma once

#include "managers/project.h"
#include "policy/identity.h"

struct manifest_cache {
    /* Adds the directories to look in. */
    void (*list_dirs)(const struct project *project, struct strv *dirs);
    /* Adds the files in one of those that may be the package's packument. */
    void (*list_files)(const struct project *project, const char *dir, const struct identity *identity,
                       struct strv *files);
    bool is_whole;   /* no manifest in it is of the short kind, which has no commands */
    bool drops_flag; /* it keeps "scripts", and not "hasInstallScript" */
};

extern const struct manifest_cache npm_manifest_cache, pnpm_manifest_cache, yarn4_manifest_cache;
