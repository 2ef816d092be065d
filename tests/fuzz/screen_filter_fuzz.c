/* A terminal gets UTF-8, the controls that move its cursor, and only whole sequences that draw. */
#include "fuzz/fuzz.h"

#include "base/screen_filter.h"
#include "base/str.h"
#include "base/text.h"

#include <string.h>

/* `rest` follows an ESC. */
static bool draws(const char *rest)
{
    if (*rest == ']') {
        const char *end = strchr(rest, '\033');
        return end && end[1] == '\\' && (str_starts(rest, "]8;;http") || str_starts(rest, "]8;;\033"));
    }
    if (*rest != '[')
        return *rest && strchr("78DEMc=>()\\", *rest);
    const char *command = rest + 1 + strspn(rest + 1, "?0123456789;:");
    return str_starts(command, " q") || (*command && strchr("@ABCDEFGHIJKLMPSTXZ`abdefhlmrsu", *command));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct screen_filter filter = {0};
    auto_buffer struct buffer safe = {0};
    screen_filter_feed(&filter, (const char *)data, size / 2, &safe);
    screen_filter_feed(&filter, (const char *)data + size / 2, size - size / 2, &safe);
    screen_filter_finish(&filter, &safe);
    const char *text = buffer_text(&safe);
    auto_free char *escaped = text_escape(text, safe.length, TEXT_UTF8);
    FUZZ_REQUIRE(str_equal(escaped, text));
    for (const char *at = text; *at; at++) {
        const unsigned char byte = (unsigned char)at[0], next = (unsigned char)at[1];
        FUZZ_REQUIRE(byte == '\033' ? draws(at + 1) : byte >= ' ' || (byte >= '\a' && byte <= '\017'));
        FUZZ_REQUIRE(byte != 0xc2 || next >= 0xa0);
    }
    return 0;
}
