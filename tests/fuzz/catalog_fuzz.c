/* A catalog that passes the check can be decided on, and stays valid, and no narrower, when cut down for nub.
 */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "policy/decide.h"
#include "policy/state.h"

static struct state state_on(const struct catalog *catalog, enum grant_os os)
{
    auto_identity struct identity identity = {
        .name = str_copy("a"), .version = str_copy("1.0.0"), .kind = SOURCE_REGISTRY};
    auto_decision struct decision decision = {0};
    decide(catalog, &(struct policy){0}, &identity, os, &decision);
    if (grant_has_paths(&decision.from_catalog))
        grant_fit_scopes(&decision.from_catalog);
    return state_of_grant(&decision.from_catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    auto_catalog struct catalog catalog = {.root = json_parse("c", (const char *)data, size, 0, &err)};
    if (!catalog.root || !catalog_check(catalog.root, "c", &err))
        return 0;
    auto_catalog struct catalog stripped = {.root = json_deep_copy(catalog.root)};
    catalog_strip_for_nub(stripped.root);
    FUZZ_REQUIRE(catalog_check(stripped.root, "c", &err));
    for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
        const struct state narrow = state_on(&catalog, os), wide = state_on(&stripped, os);
        FUZZ_REQUIRE(state_covers(&wide, &narrow));
    }
    return 0;
}
