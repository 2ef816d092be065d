/* A stockade.json that can be read is written as one that reads back the same. */
#include "fuzz/fuzz.h"

#include "policy/policy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_json json_t *root = json_parse("p", (const char *)data, size, 0, &err);
    auto_policy struct policy policy = {0}, again = {0};
    if (!root || !policy_from_json(&policy, root, &err))
        return 0;
    auto_json json_t *written = policy_to_json(&policy);
    FUZZ_REQUIRE(policy_from_json(&again, written, &err));
    auto_json json_t *rewritten = policy_to_json(&again);
    FUZZ_REQUIRE(json_equal(written, rewritten));
    return 0;
}
