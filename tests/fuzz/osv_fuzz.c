/* As an answer or as an advisory, any JSON is refused or flags only what was asked about. */
#include "fuzz/fuzz.h"

#include "corpus/screen/osv.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_json json_t *value = json_parse("osv", (const char *)data, size, 0, &err);
    auto_json json_t *queries = json_pack("[o]", osv_query("p", "1.2.3")), *found = json_object(),
                     *dump = json_object();
    auto_json json_t *further = osv_take_answer(queries, value, found, &err);
    FUZZ_REQUIRE(json_array_size(further) <= 1);
    if (osv_dump_add(dump, value, &err))
        osv_dump_find(dump, "p", "1.2.3", found);
    FUZZ_REQUIRE(json_object_size(found) == (json_object_get(found, "p@1.2.3") != NULL));
    return 0;
}
