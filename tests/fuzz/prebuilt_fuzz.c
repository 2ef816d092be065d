/* Whatever a manifest says, a place starts with a host, and a mirror's variable is a plain name. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "policy/hints.h"
#include "policy/host.h"
#include "scripts/prebuilt.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_json json_t *manifest = json_loadb((const char *)data, size, 0, NULL);
    char name[] = "addon";
    const struct tree_package package = {.identity.name = name, .manifest = manifest};
    auto_strv struct strv tools = {0}, places = {0}, variables = {0};
    hints_keys(HINT_PREBUILT, &tools);
    strv_foreach (tool, &tools) {
        prebuilt_list_places(&package, tool, &places);
        prebuilt_list_mirrors(&package, tool, PREBUILT_OWN_NAME, &variables);
    }
    strv_foreach (place, &places) {
        struct error err;
        auto_free char *host = str_copy_n(place, strcspn(place, "/")), *again = host_canonical(host, &err);
        FUZZ_REQUIRE(str_equal(host, again) && !strpbrk(place, "?#"));
    }
    strv_foreach (variable, &variables)
        FUZZ_REQUIRE(strcasestr(variable, name) && !strpbrk(variable, "= \n*$"));
    return 0;
}
