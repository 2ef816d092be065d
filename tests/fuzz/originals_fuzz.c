/* Anybody can ship a build's list of changes. One that is accepted names nothing outside the project. */
#include "fuzz/fuzz.h"

#include "base/path.h"
#include "base/str.h"
#include "os/file.h"
#include "os/tempdir.h"
#include "stage/built/originals.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_tempdir struct tempdir dir = {0};
    FUZZ_REQUIRE(tempdir_make(&dir, "/tmp", "stockade-fuzz.", &err));
    auto_free char *file = path_join(dir.path, "changes");
    auto_originals struct originals originals = {.dir = str_copy(dir.path), .base = str_copy("")};
    FUZZ_REQUIRE(file_replace(file, data, size, 0600, FILE_UNSYNCED, &err));
    const bool accepted = originals_load(&originals, &err);
    for (size_t i = 0; accepted && i < originals.count; i++) {
        auto_free char *kept = originals_path(&originals, originals.items[i].path);
        path_clean(kept);
        FUZZ_REQUIRE(path_below(kept, dir.path));
    }
    return 0;
}
