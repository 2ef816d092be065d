/* No text is a record's line once it is quoted, as all of a package's text is. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "corpus/records/logline.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_free char *line = str_copy_n((const char *)data, size), *quoted = str_format("  | %s", line);
    auto_json json_t *payload = NULL, *forged = NULL;
    FUZZ_REQUIRE(logline_parse(line, &payload, &err) || !payload);
    FUZZ_REQUIRE(logline_parse(quoted, &forged, &err) && !forged);
    return 0;
}
