/* An archive gives a file that it lists, within the limit, or an error. */
#include "fuzz/fuzz.h"

#include "base/auto.h"
#include "managers/formats/zip.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct zip zip = {(const char *)data, size};
    struct error err = {0};
    size_t length;
    auto_free char *content = zip_read(&zip, "a", &length, &err);
    FUZZ_REQUIRE(content ? zip_has(&zip, "a") && length <= ZIP_MOST_BYTES : err.kind == ERROR_INPUT);
    return 0;
}
