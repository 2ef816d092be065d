#include "base/screen_filter.h"
#include "support/unit.h"

#include <string.h>

/* However the text is cut into pieces. */
static void assert_filtered(bool may_ask, const char *text, const char *expected)
{
    for (size_t piece = 1; piece <= strlen(text); piece++) {
        struct screen_filter filter = {.may_ask = may_ask};
        auto_buffer struct buffer safe = {0};
        for (const char *at = text; *at; at += strnlen(at, piece))
            screen_filter_feed(&filter, at, strnlen(at, piece), &safe);
        screen_filter_finish(&filter, &safe);
        assert_string_equal(buffer_text(&safe), expected);
    }
}

UNIT_TEST(drawing_passes_as_it_is)
{
    static const char *const texts[] = {
        "é 👩‍💻\t\b\a\r\n",
        "\033[1;38;2;1;2;3ma\033[4:3mb\033[m",
        "\033c\033[2J\033[3J\033[H\033[5;7H\033[2K\033[1A\0337\0338\033[s\033[u\033[2T",
        "\033[?1049h\033[?25l\033[?25h\033[?1049l",
        "\033]8;;https://a.test/\033\\a\033]8;;\033\\",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_filtered(false, texts[i], texts[i]);
}

UNIT_TEST(what_makes_a_terminal_act_or_answer_is_dropped)
{
    static const char *const texts[] = {
        "\033]52;c;aGk=\a",
        "\033]2;title\033\\",
        "\033]1337;File=:aGk=\a",
        "\033]11;?\a",
        "\033P$qm\033\\",
        "\033_Ga=T\033\\",
        "\033ktitle\033\\",
        "\033[21t",
        "\033[5i",
        "\033[>c",
        "\033[?6n",
        "\033[?u",
        "\033[>1u",
        "\033[>4;2m",
        "\033[?2026$p",
        "\033[?1004h",
        "\033[1;2;3;4;5T",
        "\033[12l",
        "\033Z\005",
        "\033%@",
        "\033]8;;file:///a\a",
        "\033[\033[21t",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        auto_buffer struct buffer text = {0};
        buffer_addf(&text, "a%sb", texts[i]);
        assert_filtered(true, text.data, "ab");
    }
    assert_filtered(true, "\xc2\x9b!\x9d!", "\\xc2\\x9b!\\x9d!");
    assert_filtered(true, "\033]0;left open\nshown\033[", "\nshown");
}

UNIT_TEST(a_few_questions_pass_while_their_answers_are_read)
{
    assert_filtered(false, "\033[6n\033[c", "");
    assert_filtered(true, "\033[6n\033[c\033[0c\033[6n\033[6n", "\033[6n\033[c\033[0c\033[6n");
}

UNIT_TEST(settings_are_put_back_at_the_end)
{
    assert_filtered(false, "\033[?1049;1004;1000h\033[8m",
                    "\033[?1049h\033[?1000h\033[8m\033[?1049l\033[?1000l\033[0m");
    assert_filtered(false, "\033[2;5r\033(0", "\033[2;5r\033(0\0337\033[r\0338\033(B\017");
    assert_filtered(false, "\033]8;id=1;http://a.test\a", "\033]8;;http://a.test\033\\\033]8;;\033\\");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drawing_passes_as_it_is),
        cmocka_unit_test(what_makes_a_terminal_act_or_answer_is_dropped),
        cmocka_unit_test(a_few_questions_pass_while_their_answers_are_read),
        cmocka_unit_test(settings_are_put_back_at_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
