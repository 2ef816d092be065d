/*
 * Anybody can ship a stage's intent. With no hash in the state directory, an accepted intent names nothing
 * outside the project.
 */
#include "fuzz/fuzz.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/file.h"
#include "stage/transaction.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_free char *project = dir_make_temporary("/tmp", "stockade-fuzz.", &err);
    auto_metadata struct metadata metadata = {0};
    FUZZ_REQUIRE(project && metadata_find(&metadata, project, &err));
    auto_txn struct txn txn = {0};
    txn_init(&txn, &metadata, &(struct user_dirs){.state = project}, 1);
    auto_free char *file = path_join(txn.dir, "intent");
    FUZZ_REQUIRE(dir_make_all(txn.dir, 0700, &err) &&
                 file_replace(file, data, size, 0600, FILE_UNSYNCED, &err));
    const bool accepted = txn_read_intent(&txn, &err);
    FUZZ_REQUIRE(dir_remove(AT_FDCWD, project, &err));
    for (size_t i = 0; accepted && i < txn.area_count; i++) {
        const struct area *area = &txn.areas[i];
        FUZZ_REQUIRE(path_below(area->path, project) && (!area->absent || path_below(area->absent, project)));
    }
    return 0;
}
