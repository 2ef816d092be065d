/* Any JSON lines as a budget's records. One that is refused changes nothing, and no open scope is overdrawn.
 */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "journal/budget.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct error err;
    struct budget budget = {0};
    auto_free char *text = str_copy_n((const char *)data, size);
    auto_strv struct strv lines = {0};
    strv_split(&lines, text, '\n');
    strv_foreach (line, &lines) {
        auto_json json_t *record = json_loads(line, 0, NULL), *before = budget_to_json(&budget);
        const bool applied = budget_apply(&budget, json_text(record, "type"), record, &err);
        auto_json json_t *after = budget_to_json(&budget);
        FUZZ_REQUIRE(applied || json_equal(before, after));
        for (const struct budget_scope *at = budget.scopes; at < budget.scopes + budget.scope_count; at++)
            FUZZ_REQUIRE(at->reserved >= 0 &&
                         (at->closed || at->used + at->reserved + at->uncertain <= at->limit));
    }
    return 0;
}
