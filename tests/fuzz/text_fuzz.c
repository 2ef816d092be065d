/* Escaped text is UTF-8 with no control character, and a shell word has none either. */
#include "fuzz/fuzz.h"

#include "base/json.h"
#include "base/str.h"
#include "base/text.h"

static void check_safe(const char *text)
{
    auto_json json_t *utf8 = json_string(text);
    FUZZ_REQUIRE(utf8);
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        FUZZ_REQUIRE(*at >= ' ' && *at != 0x7f && !(at[0] == 0xc2 && at[1] < 0xa0));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *line = text_escape((const char *)data, size, TEXT_LINE);
    auto_free char *text = str_copy_n((const char *)data, size);
    auto_free char *word = text_shell_word(text);
    check_safe(line);
    check_safe(word);
    auto_json json_t *value = json_from_bytes(text);
    FUZZ_REQUIRE(value);
    return 0;
}
