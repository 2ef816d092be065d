/* A map is read, or refused with a place. Its locations are relative, and narrowing adds no package. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "managers/yarn/pnp_map.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err = {0};
    auto_pnp_map struct pnp_map map = {.file = PNP_RUNTIME}, narrow = {.file = PNP_RUNTIME};
    buffer_add(&map.text, data, size);
    if (!pnp_map_parse(&map, &err)) {
        FUZZ_REQUIRE(err.kind == ERROR_INPUT && str_starts(err.text, PNP_RUNTIME ":"));
        return 0;
    }
    const char *locator;
    const json_t *package;
    json_object_foreach (map.packages, locator, package) {
        auto_free char *location = pnp_map_location(package), *real = pnp_map_real_location(location);
        FUZZ_REQUIRE(location[0] != '/' && real[0] != '/');
    }
    auto_strset struct strset root = {0};
    strset_add(&root, "");
    auto_free char *text = pnp_map_narrow(&map, &root);
    buffer_adds(&narrow.text, text);
    pnp_map_parse(&narrow, &err);
    FUZZ_REQUIRE(json_object_size(narrow.packages) <= json_object_size(map.packages));
    return 0;
}
