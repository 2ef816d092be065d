#include "base/str.h"
#include "fuzz/fuzz.h"
#include "managers/npm/npmrc.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *text = str_copy_n((const char *)data, size);
    auto_npmrc struct npmrc npmrc = {0};
    npmrc_parse(text, &npmrc);
    strv_foreach (entry, &npmrc.settings) {
        const char *key = str_after(entry, "npm_config_");
        FUZZ_REQUIRE(key && key[0] != '_' && key[strcspn(key, "=:/")] == '=');
    }
    strv_foreach (name, &npmrc.derived)
        FUZZ_REQUIRE(strv_getenv(&npmrc.settings, name));
    return 0;
}
