/* The input is a tool's settings file. */
#include "fuzz/fuzz.h"

#include "base/auto.h"
#include "base/str.h"
#include "toolchain/tool_settings.h"

#include <string.h>

static bool is_plain(const char *value)
{
    return !strstr(value, "secret");
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *text = str_copy_n((const char *)data, size);
    auto_strv struct strv keys = {0}, values = {0}, none = {0};
    auto_free char *nothing = tool_settings_filter(text, &none, is_plain, &values);
    FUZZ_REQUIRE(!*nothing && !values.count);
    strv_split(&keys, "build.* target.*.linker CC", ' ');
    auto_free char *kept = tool_settings_filter(text, &keys, is_plain, &values);
    FUZZ_REQUIRE(!*kept == !values.count && is_plain(kept));
    strv_foreach (value, &values)
        FUZZ_REQUIRE(strstr(kept, value));
    return 0;
}
