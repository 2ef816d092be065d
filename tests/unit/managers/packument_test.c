#include "support/unit.h"

#include "managers/formats/packument.h"

/* The "name" of release 1.0.0, or "none". In the text, ' stands for ". */
static void assert_finds(const char *text, const char *expected)
{
    auto_buffer struct buffer document = {0};
    for (const char *at = text; *at; at++)
        buffer_addf(&document, "%c", *at == '\'' ? '"' : *at);
    auto_json json_t *release = packument_release(&document, "1.0.0");
    assert_string_equal(json_text(release, "name") ?: "none", expected);
}

UNIT_TEST(a_release_is_found_in_each_managers_form)
{
    assert_finds("{ 'versions' : { '1.0.0' : {'name':'plain'} } }", "plain");
    assert_finds("{'metadata':{'versions':{'1.0.0':{'name':'yarn'}}}}", "yarn");
    assert_finds("{'etag':'e'}\n{'versions':{'1.0.0':{'name':'lines'}}}", "lines");
    assert_finds("pnpm-meta-v1 2 29\n{}{'versions':[['1.0.0',2,12]]}{}{'name':'at'}", "at");
}

UNIT_TEST(another_release_cannot_stand_in_for_it)
{
    assert_finds("{'d':'\\'versions\\':{','x':{'versions':{'1.0.0':{'name':'false'}}},'l':['versions'],"
                 "'versions':{'0.1.0':{'s':'}\\\\','1.0.0':{'name':'false'}},'1.0.0':{'name':'true'}}}",
                 "true");
    assert_finds("{'versions':{'1.0.0-a':{'name':'false'}},'time':{'1.0.0':{'name':'false'}}}", "none");
}

UNIT_TEST(a_damaged_document_has_no_release)
{
    static const char *const texts[] = {"",
                                        "{'versions':{'1.0.0",
                                        "{'versions':{'a\\",
                                        "pnpm-meta-v1 ",
                                        "pnpm-meta-v1 -1 -1\n{}",
                                        "pnpm-meta-v1 0 29\n{'versions':[['1.0.0',-9,1]]}{}"};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_finds(texts[i], "none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_release_is_found_in_each_managers_form),
        cmocka_unit_test(another_release_cannot_stand_in_for_it),
        cmocka_unit_test(a_damaged_document_has_no_release),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
