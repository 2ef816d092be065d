#include "base/auto.h"
#include "base/extglob.h"
#include "base/str.h"
#include "support/unit.h"

#include <fnmatch.h>
#include <string.h>

UNIT_TEST(groups_choose_repeat_and_negate)
{
    static const struct {
        const char *pattern, *name;
        bool matches;
    } cases[] = {
        {"@(app|lib)-*", "lib-x", true},
        {"@(app|lib)-*", "web-x", false},
        {"!(test*)", "tests", false},
        {"!(test*)", "src", true},
        {"v+([0-9])", "v12", true},
        {"v+([0-9])", "v", false},
        {"a?(b)", "a", true},
        {"*(a|@(b|c))", "abca", true},
        {"@(*)", ".git", false},
        {"@(a", "@(a", true},
        {"\\@(a)", "@(a)", true},
        {"@([|)])", ")", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (extglob_matches(cases[i].pattern, cases[i].name) != cases[i].matches)
            fail_msg("%s on %s", cases[i].pattern, cases[i].name);
}

UNIT_TEST(a_repeat_of_overlapping_choices_ends)
{
    char name[120] = "";
    memset(name, 'a', sizeof name - 1);
    assert_false(extglob_matches("+(a|aa)b", name));
}

UNIT_TEST(repeats_within_repeats_end)
{
    auto_free char *pattern = str_copy("a");
    for (int depth = 0; depth < 300; depth++) {
        auto_free char *inner = pattern;
        pattern = str_format("*(%s)", inner);
    }
    assert_true(extglob_matches(pattern, "aaaaaaaaaaaaaaaaaaaa"));
    assert_false(extglob_matches(pattern, "aaaaaaaaaaaaaaaaaaab"));
}

UNIT_TEST(pairs_of_parts_match_as_in_glibc)
{
#ifdef FNM_EXTMATCH
    static const char *const parts[] = {"",        "a",       "?",         ".",       "[ab]",
                                        "@(a|b)",  "?(a|ab)", "*(a|b)",    "+(ab|b)", "!(a)",
                                        "!(a*|b)", "@(|a)",   "+(@(a|.)b)"};
    static const char *const names[] = {"a", "b", "ab", "ba", "aab", "abab", "a.b", ".b", ".ab", "c"};
    for (size_t i = 0; i < COUNT_OF(parts) * COUNT_OF(parts); i++)
        for (size_t n = 0; n < COUNT_OF(names); n++) {
            auto_free char *pattern =
                str_format("%s%s", parts[i / COUNT_OF(parts)], parts[i % COUNT_OF(parts)]);
            if (extglob_matches(pattern, names[n]) !=
                (fnmatch(pattern, names[n], FNM_PERIOD | FNM_EXTMATCH) == 0))
                fail_msg("%s on %s", pattern, names[n]);
        }
#else
    skip();
#endif
}

UNIT_TEST(digits_compare_as_numbers)
{
    static const char *const rising[] = {"",      "1.2.3",  "1.2.3-rc.2", "1.2.3-rc.10",
                                         "1.9.0", "1.10.0", "1.20.0",     "10.0.0"};
    for (size_t i = 0; i < COUNT_OF(rising); i++)
        for (size_t j = 0; j < COUNT_OF(rising); j++) {
            const int order = str_compare_numbered(rising[i], rising[j]);
            assert_int_equal((order > 0) - (order < 0), (i > j) - (i < j));
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(groups_choose_repeat_and_negate),
        cmocka_unit_test(a_repeat_of_overlapping_choices_ends),
        cmocka_unit_test(repeats_within_repeats_end),
        cmocka_unit_test(pairs_of_parts_match_as_in_glibc),
        cmocka_unit_test(digits_compare_as_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
