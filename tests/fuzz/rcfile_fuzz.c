/* Setting a key a second time changes nothing. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "managers/formats/rcfile.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_buffer struct buffer text = {0};
    buffer_add(&text, data, size);
    for (enum rcfile_syntax syntax = RCFILE_INI; syntax <= RCFILE_TOML; syntax++) {
        const struct rcfile_setting setting = {"f", syntax, syntax == RCFILE_TOML ? "t" : NULL, "k", "true"};
        struct error err;
        auto_buffer struct buffer once = {0}, twice = {0};
        if (!rcfile_set(&setting, buffer_text(&text), size, &once, &err))
            continue;
        FUZZ_REQUIRE(rcfile_set(&setting, buffer_text(&once), once.length, &twice, &err));
        FUZZ_REQUIRE(str_equal(buffer_text(&once), buffer_text(&twice)));
    }
    return 0;
}
