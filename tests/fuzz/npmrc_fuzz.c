#include "base/str.h"
#include "fuzz/fuzz.h"
#include "npm/npmrc.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *text = str_copy_n((const char *)data, size);
    auto_strv struct strv settings = {0};
    auto_strv struct strv derived = {0};
    npmrc_parse(text, &settings, &derived);
    strv_foreach (entry, &settings) {
        const char *key = str_after(entry, "npm_config_");
        FUZZ_REQUIRE(key && key[0] != '_' && key[strcspn(key, "=:/")] == '=');
    }
    strv_foreach (name, &derived)
        FUZZ_REQUIRE(strv_getenv(&settings, name));
    return 0;
}
