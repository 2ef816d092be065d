/* The input is a manager's cached packument. What is found in it is an object. */
#include "fuzz/fuzz.h"

#include "managers/formats/packument.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_buffer struct buffer document = {0};
    buffer_add(&document, data, size);
    auto_json json_t *release = packument_release(&document, "1.0.0");
    FUZZ_REQUIRE(!release || json_is_object(release));
    return 0;
}
