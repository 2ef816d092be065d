/* The input is a command line, a word a line. Parsing it invents no word, and a number stays in its range. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "cli/command.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct option_spec options[] = {
        {"read", "PATH", ""}, {"timeout", "SECONDS", ""}, {"json", NULL, ""}, {0}};
    const struct command command = {.name = "fuzz", .options = options, .takes_rest = true};
    auto_free char *text = str_copy_n((const char *)data, size);
    auto_strv struct strv words = {0};
    strv_split(&words, text, '\n');
    AUTO(arguments_free) struct arguments args = {0};
    struct error err;
    if (!words.count || !arguments_parse(&command, words.items, &args, &err))
        return 0;
    FUZZ_REQUIRE(args.names.count + args.operands.count + args.rest.count <= words.count);
    uint64_t seconds = 1;
    FUZZ_REQUIRE(!arguments_number(&args, "timeout", 1, 60, &seconds, &err) ||
                 (seconds >= 1 && seconds <= 60));
    return 0;
}
