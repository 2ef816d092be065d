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
    auto_json json_t *files = json_pack("{si si si}", "/index.js", 12, "/bin/cli.js", 30, "/.npmignore", 5);
    adopt_cross_off(files, &package, listing);
    FUZZ_REQUIRE(json_object_get(files, "/index.js") ||
                 (strstr(listing, "/index.js") && strstr(listing, "12")));
    FUZZ_REQUIRE(json_object_get(files, "/bin/cli.js") || strstr(listing, "/cli.js"));
    FUZZ_REQUIRE(json_object_get(files, "/.npmignore") || strstr(listing, "/.npmignore") ||
                 strstr(listing, "/.gitignore"));
    return 0;
}
