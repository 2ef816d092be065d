/* Each lockfile parser gives an object, or an error with a place. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "managers/bun/bun.h"
#include "managers/formats/lockfile.h"
#include "managers/formats/yaml.h"
#include "managers/yarn/yarn.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    lockfile_parser *const parsers[] = {yarn1_parse_lockfile, bun_parse_lockfile, yaml_parse};
    for (size_t i = 0; i < COUNT_OF(parsers); i++) {
        struct error err = {0};
        auto_json json_t *lock = parsers[i]("f", (const char *)data, size, &err);
        FUZZ_REQUIRE(lock ? json_is_object(lock) : err.kind == ERROR_INPUT && str_starts(err.text, "f:"));
    }
    return 0;
}
