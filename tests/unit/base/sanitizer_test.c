#include "base/sanitizer.h"
#include "support/unit.h"

#include <string.h>

/* However the text is cut into pieces. */
static void assert_sanitized(bool terminal, const char *text, const char *expected)
{
    for (size_t piece = 1; piece <= strlen(text); piece++) {
        struct sanitizer sanitizer = {.colour = terminal, .terminal = terminal, .columns = 10};
        auto_buffer struct buffer safe = {0};
        for (const char *at = text; *at; at += strnlen(at, piece))
            sanitizer_feed(&sanitizer, at, strnlen(at, piece), &safe);
        sanitizer_finish(&sanitizer, &safe);
        assert_string_equal(buffer_text(&safe), expected);
    }
}

UNIT_TEST(a_log_gets_no_control_and_no_command)
{
    assert_sanitized(false, "\033[31mé\033[0m\033[2K\r\n", "é\n");
    assert_sanitized(false, "a\r::b\033]0;t\a\xc2\x9b\033", "a\\x0d::b\\x1b]0;t\\x07\\xc2\\x9b\\x1b");
    assert_sanitized(false, "::a\n \xc2\xa0:\033[1m:b\nc::d", ":\\x3aa\n \xc2\xa0:\\x3ab\nc::d");
    assert_sanitized(false, "a ##[b ##vso[c #\033[m#[d", "a ##\\x5bb ##vso\\x5bc ##\\x5bd");
}

UNIT_TEST(a_terminal_keeps_colour_and_progress_and_is_left_as_it_was)
{
    assert_sanitized(true, "\033[?25l\033[38;5;8ma\r\033[Kb",
                     "\033[?25l\033[38;5;8ma\r\033[Kb\033[0m\033[?25h");
    assert_sanitized(true, "\033]8;;https://a.test\033\\a\033]8;;\a\033[1;8mb", "ab");
    assert_sanitized(true, "\033[2J\033[H\033[6n\033c", "\\x1b[H\\x1b[6n\\x1bc");
}

UNIT_TEST(the_cursor_stays_in_the_streams_own_lines)
{
    assert_sanitized(true, "\033[Aa\n\033[2A\033[1A\033[2B", "a\n\033[1A\033[1B");
    assert_sanitized(true, "0123456789wrapped\n\033[2A\033[A\033[J\033[2B",
                     "0123456789wrapped\n\033[2A\033[J\033[2B");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_gets_no_control_and_no_command),
        cmocka_unit_test(a_terminal_keeps_colour_and_progress_and_is_left_as_it_was),
        cmocka_unit_test(the_cursor_stays_in_the_streams_own_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
