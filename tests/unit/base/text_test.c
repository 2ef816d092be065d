#include "base/auto.h"
#include "base/text.h"
#include "support/unit.h"

#include <string.h>

static void assert_escaped(const char *bytes, enum text_mode mode, const char *expected)
{
    auto_free char *text = text_escape(bytes, strlen(bytes), mode);
    assert_string_equal(text, expected);
}

UNIT_TEST(controls_cannot_reach_a_terminal)
{
    assert_escaped("a\033[2J\r\a\177", TEXT_LINES, "a\\x1b[2J\\x0d\\x07\\x7f");
    assert_escaped("\xc2\x9b", TEXT_LINES, "\\xc2\\x9b");
    assert_escaped("a\n\tb", TEXT_LINES, "a\n\tb");
    assert_escaped("a\n\tb", TEXT_LINE, "a\\x0a\\x09b");
}

UNIT_TEST(text_cannot_be_reordered)
{
    const char override[] = {'\xe2', '\x80', '\xae', '\0'};
    assert_escaped(override, TEXT_LINE, "\\xe2\\x80\\xae");
}

UNIT_TEST(accents_stay_and_broken_characters_are_spelled_out)
{
    assert_escaped("café 日本", TEXT_LINE, "café 日本");
    assert_escaped("\xff\xc0\xaf\xed\xa0\x80\xe2\x82", TEXT_UTF8, "\\xff\\xc0\\xaf\\xed\\xa0\\x80\\xe2\\x82");
}

UNIT_TEST(a_shell_word_is_quoted_only_where_it_must_be)
{
    auto_free char *plain = text_shell_word("@scope/a-b.c"), *spaced = text_shell_word("a $(b)");
    auto_free char *control = text_shell_word("a\033b");
    assert_string_equal(plain, "@scope/a-b.c");
    assert_string_equal(spaced, "'a $(b)'");
    assert_null(strchr(control, '\033'));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(controls_cannot_reach_a_terminal),
        cmocka_unit_test(text_cannot_be_reordered),
        cmocka_unit_test(accents_stay_and_broken_characters_are_spelled_out),
        cmocka_unit_test(a_shell_word_is_quoted_only_where_it_must_be),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
