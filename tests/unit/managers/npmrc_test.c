#include "managers/npm/npmrc.h"
#include "support/unit.h"

static void assert_parsed(const char *text, const char *expected, const char *expected_derived)
{
    auto_npmrc struct npmrc npmrc = {0};
    npmrc_parse(text, &npmrc);
    auto_free char *joined = strv_join(&npmrc.settings, "|");
    auto_free char *joined_derived = strv_join(&npmrc.derived, "|");
    assert_string_equal(joined, expected);
    assert_string_equal(joined_derived, expected_derived);
}

UNIT_TEST(a_setting_becomes_a_variable_as_under_npm)
{
    assert_parsed("Build-From-Source\na = \"x ; y\"\nb=1 ; why\n# c=1\nd=false\n",
                  "npm_config_build_from_source=true|npm_config_a=x ; y|npm_config_b=1|npm_config_d=", "");
}

UNIT_TEST(a_byte_order_mark_and_crlf_change_nothing)
{
    assert_parsed("\xef\xbb\xbfx=1\r\n\r\ny='\xc3\xa9'\r\n", "npm_config_x=1|npm_config_y=\xc3\xa9", "");
}

UNIT_TEST(a_lone_cr_ends_a_line_and_a_no_break_space_is_a_blank)
{
    assert_parsed("x\xc2\xa0=\xc2\xa0 1\ry=2", "npm_config_x=1|npm_config_y=2", "");
}

UNIT_TEST(credentials_and_sections_are_left_out)
{
    assert_parsed("_auth=s\n//host/:_authToken=s\n@a:registry=u\n[section]\nx=1\n", "", "");
}

UNIT_TEST(the_items_of_a_list_are_joined_as_npm_exports_them)
{
    assert_parsed("omit=peer\nomit[]=dev\nomit[]=optional\n", "npm_config_omit=dev\n\noptional", "");
}

UNIT_TEST(variables_are_filled_in_and_one_that_a_script_would_not_see_is_noted)
{
    setenv("CC", "p", 1);
    setenv("TOOL_LICENSE", "t", 1);
    assert_parsed("a=<${CC}${UNSET?}>\nb=${UNSET}\nc=u?${TOOL_LICENSE}\nd=${\n",
                  "npm_config_a=<p>|npm_config_c=u?t|npm_config_d=${", "npm_config_c");
}

UNIT_TEST(the_environment_beats_the_project_which_beats_the_user)
{
    unit_write("home/.npmrc", "a=user\nb=user\nc=user\n");
    unit_write("project/.npmrc", "b=project\nc=project\n");
    setenv("NPM_CONFIG_C", "environment", 1);
    unsetenv("npm_config_userconfig");
    unsetenv("NPM_CONFIG_USERCONFIG");
    auto_npmrc struct npmrc npmrc = {0};
    npmrc_read(&(struct npmrc_places){.root = "project", .home = "home"}, &npmrc);
    assert_string_equal(strv_getenv(&npmrc.settings, "npm_config_a"), "user");
    assert_string_equal(strv_getenv(&npmrc.settings, "npm_config_b"), "project");
    assert_string_equal(strv_getenv(&npmrc.settings, "npm_config_c"), "environment");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_setting_becomes_a_variable_as_under_npm),
        cmocka_unit_test(a_byte_order_mark_and_crlf_change_nothing),
        cmocka_unit_test(a_lone_cr_ends_a_line_and_a_no_break_space_is_a_blank),
        cmocka_unit_test(the_items_of_a_list_are_joined_as_npm_exports_them),
        cmocka_unit_test(credentials_and_sections_are_left_out),
        cmocka_unit_test(variables_are_filled_in_and_one_that_a_script_would_not_see_is_noted),
        unit_in_directory(the_environment_beats_the_project_which_beats_the_user),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
