/* Whatever records can be read collate to a valid catalog, in both formats. */
#include "fuzz/fuzz.h"

#include "base/mem.h"
#include "corpus/catalog/collate.h"
#include "policy/catalog.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_json json_t *records = json_parse("records", (const char *)data, size, 0, &err);
    auto_results struct results results = {0};
    size_t index;
    json_t *record;
    json_array_foreach (records, index, record) {
        struct result result;
        result_of_record(json_incref(record), "fuzz", &result);
        if (result.fault)
            result_free(&result);
        else
            *MEM_APPEND(results.items, results.count) = result;
    }
    auto_json json_t *catalog = collate(&results, NULL);
    FUZZ_REQUIRE(catalog_check(catalog, "ours", &err));
    catalog_strip_for_nub(catalog);
    FUZZ_REQUIRE(catalog_check(catalog, "nub's", &err));
    return 0;
}
