#include "support/unit.h"

#include "base/str.h"
#include "corpus/screen/osv.h"

static bool flags(const char *advisory_fields, const char *affected_fields, const char *version)
{
    struct error err;
    auto_free char *text =
        str_format("{%s, \"affected\": [{\"package\": {\"name\": \"p\", \"ecosystem\": \"npm\"}, %s}]}",
                   advisory_fields, affected_fields);
    auto_json json_t *advisory = json_loads(text, 0, NULL), *dump = json_object(), *found = json_object();
    assert_true(osv_dump_add(dump, advisory, &err));
    osv_dump_find(dump, "p", version, found);
    return json_object_size(found) > 0;
}

static bool in_range(const char *events, const char *version)
{
    auto_free char *fields = str_format("\"ranges\": [{\"type\": \"SEMVER\", \"events\": [%s]}]", events);
    return flags("\"id\": \"MAL-1\"", fields, version);
}

#define EVENT(kind, version) "{\"" #kind "\": \"" version "\"}"

UNIT_TEST(a_range_holds_from_introduced_to_fixed_or_last_affected_in_any_order)
{
    static const struct {
        const char *events, *inside, *outside;
    } cases[] = {
        {EVENT(introduced, "0"), "0.0.0-0 0.0.1 9.0.0", ""},
        {EVENT(introduced, "1.0.0") "," EVENT(fixed, "2.0.0"), "1.0.0 1.9.9 2.0.0-rc.1", "0.9.0 2.0.0"},
        {EVENT(fixed, "2.0.0") "," EVENT(introduced, "1.0.0"), "1.0.0", "0.9.0 2.0.0"},
        {EVENT(introduced, "1.0.0") "," EVENT(last_affected, "1.0.0"), "1.0.0", "1.0.1"},
        {EVENT(last_affected, "1.0.0") "," EVENT(introduced, "1.0.0"), "1.0.0", "1.0.1"},
        {EVENT(introduced, "2.0.0") "," EVENT(fixed, "2.0.0") "," EVENT(introduced, "1.0.0"),
         "1.0.0 2.0.0 3.0.0", "0.1.0"},
        {EVENT(introduced, "1.0.0") "," EVENT(fixed, "2.0.0") "," EVENT(introduced, "3.0.0"), "1.5.0 3.0.0",
         "2.5.0"},
        {EVENT(introduced, "soon"), "1.0.0", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_strv struct strv inside = {0}, outside = {0};
        strv_split(&inside, cases[i].inside, ' ');
        strv_split(&outside, cases[i].outside, ' ');
        strv_foreach (version, &inside)
            assert_true(in_range(cases[i].events, version));
        strv_foreach (version, &outside)
            assert_false(in_range(cases[i].events, version));
    }
}

UNIT_TEST(only_a_standing_malware_advisory_counts)
{
    const char *listed = "\"versions\": [\"1.0.0\"]";
    assert_true(flags("\"id\": \"MAL-1\"", listed, "1.0.0"));
    assert_true(flags("\"id\": \"MAL-1\"", listed, NULL));
    assert_false(flags("\"id\": \"MAL-1\"", listed, "1.0.1"));
    assert_false(flags("\"id\": \"GHSA-1\"", listed, "1.0.0"));
    assert_false(flags("\"id\": \"MAL-1\", \"withdrawn\": \"2025-01-01T00:00:00Z\"", listed, "1.0.0"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_range_holds_from_introduced_to_fixed_or_last_affected_in_any_order),
        cmocka_unit_test(only_a_standing_malware_advisory_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
