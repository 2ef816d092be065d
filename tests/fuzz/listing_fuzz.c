/* Whatever tar lists, a file is crossed off only by a line that has its name. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "scripts/adopt.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *listing = str_copy_n((const char *)data, size);
    auto_free char *target = str_copy("bin/cli.js");
    struct tree_bin bin = {.target = target};
    const struct tree_package package = {.bins = &bin, .bin_count = 1};
    AUTO(adopt_files_free) struct adopt_files files = {0};
    adopt_files_add(&files, "/index.js", 12);
    adopt_files_add(&files, "/bin/cli.js", 30);
    adopt_files_add(&files, "/.npmignore", 5);
    adopt_cross_off(&files, &package, listing);
    FUZZ_REQUIRE(files.sizes[0] != ADOPT_CROSSED_OFF ||
                 (strstr(listing, "/index.js") && strstr(listing, "12")));
    FUZZ_REQUIRE(files.sizes[1] != ADOPT_CROSSED_OFF || strstr(listing, "/cli.js"));
    FUZZ_REQUIRE(files.sizes[2] != ADOPT_CROSSED_OFF || strstr(listing, "/.npmignore") ||
                 strstr(listing, "/.gitignore"));
    return 0;
}
