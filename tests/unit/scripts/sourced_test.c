#include "scripts/profile/sourced.h"

#include "support/unit.h"

static void check(const char *text, const char *expected)
{
    auto_strv struct strv variables = {0}, patterns = {0};
    strv_add(&variables, "HOME=/h");
    sourced_list(text, &variables, &patterns);
    auto_free char *found = strv_join(&patterns, " ");
    assert_string_equal(found, expected);
}

UNIT_TEST(a_sourced_path_is_found_in_each_spelling)
{
    check("source ~/a\r\n[ -s \"$HOME/b\" ] && \\. \"${HOME}/b\"\nif true; then . /etc/c; fi",
          "/h/a /h/b /etc/c");
    check(". \"${XDG_CONFIG_HOME:-$HOME/.config}/env\"", "/h/.config/env");
    check("export D=~/dot\nsource $D/$NAME.sh", "/h/dot/*.sh");
    check("for f in ~/.{a,b} ~/d/*; do . $f; done", "/h/.a /h/.b /h/d/*");
}

UNIT_TEST(a_comment_a_relative_path_and_an_unknown_start_name_nothing)
{
    check("# source ~/a\n. ./b\nsource $UNKNOWN/c\necho ~/d\nHOME=/other\n. ${", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sourced_path_is_found_in_each_spelling),
        cmocka_unit_test(a_comment_a_relative_path_and_an_unknown_start_name_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
