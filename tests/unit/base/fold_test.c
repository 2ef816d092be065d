#include "support/unit.h"

#include "base/auto.h"
#include "base/compiled_program.h"
#include "base/fold.h"

UNIT_TEST(each_spelling_of_an_ascii_name_folds_to_it)
{
    static const char *const rows[][2] = {
        {".Git/HOOKS", ".git/hooks"}, {".\u017f\u017fh", ".ssh"},
        {".\u00dfh", ".ssh"},         {".\u1e9eH", ".ssh"},
        {".\u212aube", ".kube"},      {".con\ufb01g", ".config"},
        {"\ufb06ockade", "stockade"}, {"\ufb00\ufb02\ufb03\ufb04\ufb05", "ffflffifflst"},
        {".g\u200cit\ufeff", ".git"}, {"caf\u00e9", "caf\u00e9"},
        {"\xe2\x80", "\xe2\x80"},     {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_free char *folded = fold_name(rows[i][0]);
        assert_string_equal(folded, rows[i][1]);
    }
}

UNIT_TEST(a_coarse_fold_is_the_same_in_any_case_and_normal_form)
{
    auto_free char *composed = fold_coarsely("/A/caf\u00e9//\u212a"),
                   *apart = fold_coarsely("/a/CAFE\u0301//k");
    assert_string_equal(composed, "/a/?//k");
    assert_string_equal(apart, composed);
}

UNIT_TEST(a_java_class_is_no_universal_program)
{
    assert_true(compiled_program_starts("\xca\xfe\xba\xbe\0\0\0\2"));
    assert_false(compiled_program_starts("\xca\xfe\xba\xbe\0\0\0\x41"));
    assert_false(compiled_program_starts("#!/bin/sh"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_spelling_of_an_ascii_name_folds_to_it),
        cmocka_unit_test(a_coarse_fold_is_the_same_in_any_case_and_normal_form),
        cmocka_unit_test(a_java_class_is_no_universal_program),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
