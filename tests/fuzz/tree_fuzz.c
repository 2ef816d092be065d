/*
 * The input is a lockfile's name, a package.json and the lockfile, with a form feed between them. Whatever
 * tree they give is sorted, and has no installed package outside the project.
 */
#include "fuzz/fuzz.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/block/chain.h"
#include "managers/block/edges.h"
#include "managers/tree_read.h"
#include "os/dir.h"
#include "os/file.h"
#include "tree/tree.h"

#include <string.h>

static void put(const char *dir, const char *name, const char *text)
{
    struct error err;
    auto_free char *path = path_join(dir, name);
    FUZZ_REQUIRE(file_replace(path, text, strlen(text), 0600, FILE_UNSYNCED, &err));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const names[] = {"package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"};
    auto_free char *text = str_copy_n((const char *)data, size);
    auto_strv struct strv parts = {0};
    strv_split(&parts, text, '\f');
    /* A Yarn lockfile that does not say its version would have Yarn asked. */
    if (parts.count != 3 || !str_among(parts.items[0], names, COUNT_OF(names)) ||
        (str_equal(parts.items[0], "yarn.lock") && !strstr(parts.items[2], "lockfile v1") &&
         !strstr(parts.items[2], "__metadata:")))
        return 0;
    struct error err;
    auto_free char *dir = dir_make_temporary("/tmp", "stockade-fuzz.", &err);
    FUZZ_REQUIRE(dir);
    put(dir, "package.json", parts.items[1]);
    put(dir, parts.items[0], parts.items[2]);
    auto_project struct project project = {0};
    auto_tree struct tree tree = {0};
    if (project_find(dir, NULL, &project, &err) &&
        tree_read(&project, &(struct tree_options){.mode = TREE_LOCKED}, &tree, &err)) {
        block_edges_connect(&project, &tree);
        AUTO(block_chains_free) struct block_chains chains = {0};
        block_chains_add(&chains, &tree, &tree.packages[tree.count - 1], NULL);
        tree_foreach (package, &tree) {
            FUZZ_REQUIRE(package->identity.name && package->alias &&
                         tree_find(&tree, package->location) == package);
            FUZZ_REQUIRE(package->role != TREE_INSTALLED || path_stays_inside(package->location));
        }
    }
    FUZZ_REQUIRE(dir_remove(AT_FDCWD, dir, &err));
    return 0;
}
