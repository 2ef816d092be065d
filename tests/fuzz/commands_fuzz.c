/* The input is a version, a newline and a command. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "policy/commands.h"

#include <string.h>

static size_t count_of(const char *text, char character)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == character;
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *text = str_copy_n((const char *)data, size);
    char *command = text;
    const char *version = strsep(&command, "\n");
    if (!command)
        return 0;
    auto_free char *normal = commands_normalize(command, version);
    /* Nothing that starts or feeds another program is taken for spelling. */
    for (const char *character = ";&$`<\n"; *character; character++)
        FUZZ_REQUIRE(count_of(normal, *character) == count_of(command, *character));
    return 0;
}
