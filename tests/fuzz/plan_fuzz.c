/* A supervisor's plan: what is read is written back byte for byte, and its rules can be compiled and asked.
 */
#include "fuzz/fuzz.h"
#include "jail/launch.h"
#include "jail/linux/rules.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_launch struct launch launch = {0};
    if (!launch_read((struct wire){data, size, false}, &launch))
        return 0;
    auto_buffer struct buffer again = {0};
    launch_write(&again, &launch);
    FUZZ_REQUIRE(again.length == size && memcmp(again.data, data, size) == 0);

    AUTO(rules_free) struct rules rules = {0};
    rules_compile(&rules, &launch.plan);
    for (size_t i = 0; i < launch.plan.rule_count; i++) {
        const struct jail_rule *rule = &launch.plan.rules[i];
        const struct rights rights = rules_rights(&rules, rule->path);
        FUZZ_REQUIRE(rule->access != JAIL_FORBID || (!rights.read && !rights.write));
    }
    return 0;
}
