#include "cache/key.h"
#include "support/unit.h"

#include <string.h>

UNIT_TEST(the_root_is_rewritten_only_where_a_path_starts_with_it)
{
    static const char *const rows[][2] = {
        {"/app", "/new"},
        {"a=/app/x:/app \"/app\"", "a=/new/x:/new \"/new\""},
        {"-I/app/include -L/app", "-I/new/include -L/new"},
        {"/apple /app-2 /app.old src/app/x /app\xc3\xa9", "/apple /app-2 /app.old src/app/x /app\xc3\xa9"},
        {"/app/app/x", "/new/app/x"},
        {"", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_buffer struct buffer portable = {0}, text = {0};
        cache_root_remove(&portable, rows[i][0], strlen(rows[i][0]), "/app");
        cache_root_restore(&text, buffer_text(&portable), portable.length, "/new");
        assert_string_equal(buffer_text(&text), rows[i][1]);
    }
}

UNIT_TEST(the_root_is_found_also_when_it_is_escaped)
{
    static const struct {
        const char *root, *text;
        bool found;
    } rows[] = {
        {"/app", "x/app", true},
        {"/app", "/apple /app/x", true},
        {"/app", "/apple /ap", false},
        {"/my app", "/my app", true},
        {"/my app", "file:///my%20app", true},
        {"/my app", "/my\\ app", true},
        {"/my app", "/my/other /my", false},
        {"/caf\xc3\xa9", "/caf\\u00e9", true},
        {"/srv/app", "\"\\/srv\\/app\\/x\"", true},
        {"/srv/app", "?at=%2Fsrv%2Fapp%2Fx", true},
        {"/srv/my app", "%2fsrv%2fmy%20app", true},
        {"/srv/app", "%2Fsrv%2Fapple", false},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_int_equal(cache_root_is_in(rows[i].text, strlen(rows[i].text), rows[i].root), rows[i].found);
    static const char wide[] = "/\0a\0p\0p\0/\0x";
    assert_true(cache_root_is_in(wide, sizeof wide, "/app"));
    assert_false(cache_root_is_in(wide, sizeof wide, "/ap"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_root_is_rewritten_only_where_a_path_starts_with_it),
        cmocka_unit_test(the_root_is_found_also_when_it_is_escaped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
