#include "support/unit.h"
#include "tree/spec.h"

UNIT_TEST(a_spec_is_local_in_any_form_that_a_manager_takes_for_a_path)
{
    static const char *const local[] = {
        "file:a",        " FILE:a",      "link:a",     "portal:a",
        "workspace:*",   "./a",          "/a",         "~/a",
        "a.tgz",         "a/b/c",        "a\\b",       "exec:a.js",
        "git+file:///a", "npm:a@file:b", "npm:a@../b", "patch:a@file%3A/b#c.patch"};
    static const char *const remote[] = {"^1.2.3",
                                         "~1.2",
                                         "latest",
                                         "",
                                         "npm:a@1",
                                         "npm:^1.0.0",
                                         "a/b",
                                         "a/b#x/y/z",
                                         "git@a.test:b/c.git",
                                         "git+ssh://git@a.test/b/c.git",
                                         "https://a.test/b.tgz",
                                         "patch:a@npm%3A1#optional!builtin<compat/a>",
                                         "catalog:",
                                         "jsr:@s/a@1"};
    for (size_t i = 0; i < COUNT_OF(local); i++)
        if (!spec_is_local(local[i]))
            fail_msg("%s is local", local[i]);
    for (size_t i = 0; i < COUNT_OF(remote); i++)
        if (spec_is_local(remote[i]))
            fail_msg("%s is not local", remote[i]);
}

UNIT_TEST(a_name_is_no_path_and_no_node_modules)
{
    static const char *const bad[] = {"../a",         ".bin",           "@s", "a/b", "@s/../a",
                                      "node_modules", "@s/node_modules"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(spec_is_name(bad[i]));
    assert_true(spec_is_name("a.js") && spec_is_name("@s/node_modules-size"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spec_is_local_in_any_form_that_a_manager_takes_for_a_path),
        cmocka_unit_test(a_name_is_no_path_and_no_node_modules),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
