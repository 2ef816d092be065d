/* What jansson takes as it is comes out unchanged. */
#include "fuzz/fuzz.h"

#include "corpus/records/lenient_json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_json json_t *lenient = lenient_json_parse("r", (const char *)data, size, 0, &err),
                     *strict = json_parse("r", (const char *)data, size, JSON_REJECT_DUPLICATES, &err);
    FUZZ_REQUIRE(!strict || json_equal(lenient, strict));
    return 0;
}
