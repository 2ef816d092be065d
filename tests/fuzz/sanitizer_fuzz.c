/* A log gets no control but newline and tab and no runner's command, and a terminal only control sequences.
 */
#include "fuzz/fuzz.h"

#include "base/sanitizer.h"
#include "base/str.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int terminal = 0; terminal < 2; terminal++) {
        struct sanitizer sanitizer = {.colour = terminal, .terminal = terminal, .columns = 20};
        auto_buffer struct buffer safe = {0};
        sanitizer_feed(&sanitizer, (const char *)data, size / 2, &safe);
        sanitizer_feed(&sanitizer, (const char *)data + size / 2, size - size / 2, &safe);
        sanitizer_finish(&sanitizer, &safe);
        const char *text = buffer_text(&safe);
        FUZZ_REQUIRE(strlen(text) == safe.length && !strstr(text, "##[") && !strstr(text, "\n::") &&
                     !str_starts(text, "::"));
        for (const char *at = text; *at; at++)
            FUZZ_REQUIRE((unsigned char)*at >= ' ' || *at == '\n' || *at == '\t' ||
                         (terminal && (*at == '\r' || str_starts(at, "\033["))));
    }
    return 0;
}
