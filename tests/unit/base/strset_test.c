#include "base/str.h"
#include "base/strset.h"
#include "support/unit.h"

UNIT_TEST(an_empty_set_has_nothing)
{
    auto_strset struct strset set = {0};
    assert_false(strset_has(&set, ""));
    assert_true(strset_find(&set, "a") == STRSET_ABSENT);
}

UNIT_TEST(a_string_keeps_the_index_of_its_first_adding)
{
    auto_strset struct strset set = {0};
    assert_true(strset_add(&set, "b") && strset_add(&set, "") && strset_add(&set, "\xff"));
    assert_false(strset_add(&set, "b"));
    assert_int_equal(set.list.count, 3);
    assert_int_equal(strset_find(&set, "b"), 0);
    assert_int_equal(strset_find(&set, ""), 1);
    assert_int_equal(strset_find(&set, "\xff"), 2);
    assert_false(strset_has(&set, "bb"));
}

UNIT_TEST(a_set_owns_its_strings_as_it_grows_and_can_be_used_again_once_freed)
{
    enum {
        MANY = 5000
    };
    auto_strset struct strset set = {0};
    for (size_t i = 0; i < MANY; i++) {
        auto_free char *text = str_format("%05zu", i);
        assert_true(strset_add(&set, text));
    }
    for (size_t i = 0; i < MANY; i++) {
        auto_free char *text = str_format("%05zu", i);
        assert_int_equal(strset_find(&set, text), i);
        assert_string_equal(set.list.items[i], text);
    }
    strset_free(&set);
    assert_true(strset_add(&set, "00007"));
    assert_int_equal(strset_find(&set, "00007"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_set_has_nothing),
        cmocka_unit_test(a_string_keeps_the_index_of_its_first_adding),
        cmocka_unit_test(a_set_owns_its_strings_as_it_grows_and_can_be_used_again_once_freed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
