#include "unit/policy/quoted.h"

#include "base/str.h"
#include "corpus/records/lenient_json.h"

#include <string.h>

UNIT_TEST(a_nul_and_half_a_pair_are_replaced_and_the_rest_is_kept)
{
    static const char *const rows[][2] = {
        {"[\"a\\u0000b\"]", "['a\\ufffdb']"},
        {"[\"\\ud83d\"]", "['\\ufffd']"},
        {"[\"\\uDE00\\ud83d\\ud83d\\ude00\\\\u0000\\u00e9\"]",
         "['\\ufffd\\ufffd\\ud83d\\ude00\\\\u0000\\u00e9']"},
        {"{\"k\\u0000\":3}", "{'k\\ufffd':3}"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;
        assert_json(lenient_json_parse("r", rows[i][0], strlen(rows[i][0]), 0, &err), rows[i][1]);
    }
}

UNIT_TEST(what_is_torn_or_has_a_key_twice_is_refused)
{
    static const char *const rows[] = {"{\"grant\":1,\"gr\\u0061nt\":2}", "[\"\\", "[\"\\ud83d\\ud", ""};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;
        assert_null(lenient_json_parse("r", rows[i], strlen(rows[i]), 0, &err));
        assert_true(str_starts(err.text, "r:1:"));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_nul_and_half_a_pair_are_replaced_and_the_rest_is_kept),
        cmocka_unit_test(what_is_torn_or_has_a_key_twice_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
