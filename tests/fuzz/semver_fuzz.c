/* The input is a version, a newline and a range. */
#include "fuzz/fuzz.h"

#include "base/auto.h"
#include "base/str.h"
#include "policy/semver.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *text = str_copy_n((const char *)data, size);
    char *range = text;
    const char *version = strsep(&range, "\n");
    struct semver parsed;
    const bool valid = semver_parse(version, &parsed), is_range = semver_is_range(range);
    FUZZ_REQUIRE(!semver_satisfies(version, range) || (valid && is_range));
    if (valid) {
        FUZZ_REQUIRE(semver_compare(&parsed, &parsed) == 0 && !semver_below(&parsed, &parsed));
        FUZZ_REQUIRE(semver_satisfies(version, version));
        FUZZ_REQUIRE(semver_satisfies(version, "*") == !parsed.prerelease[0]);
    }
    return 0;
}
