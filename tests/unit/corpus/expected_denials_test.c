#include "../policy/quoted.h"

#include "base/str.h"
#include "corpus/catalog/expected_denials.h"

#define PROBES                                                                                               \
    "{'read':['$packages','$project/a.json','$modules/dep/x','$tmp/x'],"                                     \
    "'write':['$home/.cache/p/','$project/out/log'],'hosts':['a.example','b.example']}"

static void add_result(const char *version, const char *platform, const char *fields, struct result *result)
{
    auto_free char *text =
        str_format("{'pkg':'p','version':'%s','provenance':{'platform':'%s'},%s}", version, platform, fields);
    result_of_record(quoted(text), "made-up", result);
    assert_null(result->fault);
}

/* Beside a record that did without all of PROBES, one with these fields changes the entry's items by
 * `change`. */
static void expect_change(const char *fields, const char *change)
{
    struct result items[2];
    add_result("2.0.0", "linux-x64", "'verdict':'MINIMUM','grant':{},'ignore':" PROBES, &items[0]);
    add_result("1.0.0", "darwin-arm64", fields, &items[1]);
    auto_expected struct expected alone = {0}, both = {0};
    expected_denials_collate(&(struct results){.items = items, .count = 1}, NULL, &alone);
    expected_denials_collate(&(struct results){.items = items, .count = 2}, NULL, &both);
    auto_strv struct strv changes = {0};
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++) {
        strv_foreach (item, &alone.of[kind])
            if (!strv_has(&both.of[kind], item))
                strv_addf(&changes, "-%s", item);
        strv_foreach (item, &both.of[kind])
            if (!strv_has(&alone.of[kind], item))
                strv_addf(&changes, "+%s", item);
    }
    auto_free char *text = strv_join(&changes, " ");
    result_free(&items[0]);
    result_free(&items[1]);
    assert_int_equal(expected_count(&alone), 8);
    assert_string_equal(text, change);
}

UNIT_TEST(versions_and_systems_add_up_and_only_a_minimum_counts)
{
    expect_change("'verdict':'MINIMUM','grant':{}", "");
    expect_change("'verdict':'MINIMUM','grant':{},'ignore':{'hosts':['a.example','c.example']}",
                  "+c.example");
    expect_change("'verdict':'NO-STATE-PASSED','ignore':{'hosts':['c.example']}", "");
}

UNIT_TEST(what_any_record_needs_is_not_expected)
{
    static const char *const cases[][2] = {
        {"{'hosts':['a.example:8443']}", "-a.example"},
        {"{'network':true}", "-a.example -b.example"},
        {"{'paths':{'read':['$project/a.json','$project/out/']}}", "-$project/a.json"},
        {"{'paths':{'read':['$project/yarn.lock']}}", "-$packages"},
        {"{'paths':{'write':['$project/out/','$dep/dep/']}}", "-$modules/dep/x -$project/out/log"},
        {"{'writePaths':['.cache/p/browsers']}", "-$home/.cache/p/"},
        {"{'read':{'project':true}}", "-$packages -$project/a.json"},
        {"{'read':'disk'}", "-$modules/dep/x -$packages -$project/a.json -$tmp/x"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_free char *fields = str_format("'verdict':'MINIMUM','grant':%s", cases[i][0]);
        expect_change(fields, cases[i][1]);
    }
}

UNIT_TEST(a_host_that_was_asked_for_in_vain_is_not_expected)
{
    expect_change("'verdict':'NETWORK-UNAVAILABLE','hosts':['b.example']", "-b.example");
}

UNIT_TEST(an_entry_has_no_more_items_than_a_catalog_takes)
{
    struct result items[2];
    for (size_t i = 0; i < COUNT_OF(items); i++) {
        add_result("1.0.0", "linux-x64", "'verdict':'MINIMUM','grant':{},'ignore':{'hosts':[]}", &items[i]);
        for (int n = 0; n < EXPECTED_MOST; n++)
            json_array_append_new(json_object_get(json_object_get(items[i].record, "ignore"), "hosts"),
                                  json_sprintf("h%zu-%d.example", i, n));
    }
    auto_expected struct expected expected = {0};
    expected_denials_collate(&(struct results){.items = items, .count = COUNT_OF(items)}, NULL, &expected);
    result_free(&items[0]);
    result_free(&items[1]);
    assert_int_equal(expected_count(&expected), EXPECTED_MOST);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(versions_and_systems_add_up_and_only_a_minimum_counts),
        cmocka_unit_test(what_any_record_needs_is_not_expected),
        cmocka_unit_test(a_host_that_was_asked_for_in_vain_is_not_expected),
        cmocka_unit_test(an_entry_has_no_more_items_than_a_catalog_takes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
