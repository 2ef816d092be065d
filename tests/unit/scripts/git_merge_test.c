#include "support/unit.h"

#include "os/disk_path.h"
#include "os/file.h"
#include "scripts/credentials/git_filter.h"
#include "scripts/credentials/git_merge.h"

#define REMOTE "[remote \"o\"]\n\turl = https://a:hunter2@h.test/r\n"
#define SHOWN_REMOTE "[remote \"o\"]\n\turl = https://h.test/r\n"

static bool merge(const char *shown, const char *edited, struct error *err)
{
    auto_buffer struct buffer copy = {0};
    buffer_adds(&copy, edited);
    return git_merge_file("config", shown, &copy, err);
}

static void check(const char *real, const char *shown, const char *edited, const char *expected)
{
    struct error err;
    unit_write("config", real);
    if (!merge(shown, edited, &err))
        fail_msg("%s", err.text);
    unit_assert_file("config", expected);
    assert_false(path_exists("config.lock"));
}

static void check_fails(const char *real, const char *shown, const char *edited, enum error_kind kind,
                        const char *cause)
{
    struct error err;
    unit_write("config", real);
    assert_false(merge(shown, edited, &err));
    assert_int_equal(err.kind, kind);
    unit_assert_contains(err.text, cause);
    unit_assert_file("config", real);
    assert_false(path_exists("config.lock"));
}

UNIT_TEST(untouched_bytes_stay)
{
    check("\xef\xbb\xbf# mine\r\n[Core]\r\n  a=1 ; why\r\n  b = 2 # old\r\n  c\r\n\r\n" REMOTE "[x]\r\ny=1",
          "[core]\na=1\nb=2\nc\n" SHOWN_REMOTE "[x]\ny=1\n",
          "[core]\na=1\nb=3\nhooksPath=\" #\\n\"\n" SHOWN_REMOTE "[x]\ny=1\n[n \"a\\\"\"]\nk\n",
          "\xef\xbb\xbf# mine\r\n[Core]\r\n  a=1 ; why\r\n  b = 3 # old\r\n\thooksPath = \" "
          "#\\n\"\r\n\r\n" REMOTE "[x]\r\ny=1\r\n[n \"a\\\"\"]\r\n\tk\r\n");
}

UNIT_TEST(the_users_own_edits_stay)
{
    check("[a]\n\tmine = 1\n\tb = user\n\tsame = 1\n", "[a]\ngone = 1\nb = old\n",
          "[a]\ngone = 1\nb = script\nsame = 1\n", "[a]\n\tmine = 1\n\tb = script\n\tsame = 1\n");
}

UNIT_TEST(a_removed_section_leaves_its_credentials)
{
    check("[a]\n\tb = 1\n[c]\n\td = 1\n\ttoken = abc\n" REMOTE, "[a]\nb = 1\n[c]\nd = 1\n" SHOWN_REMOTE, "",
          "[c]\n\ttoken = abc\n\t" GIT_FILTER_RETIRED "url = https://a:hunter2@h.test/r\n");
}

UNIT_TEST(a_new_url_does_not_inherit_the_password)
{
    check(REMOTE, SHOWN_REMOTE, "[remote \"o\"]\nurl = https://other.test/r\n",
          "[remote \"o\"]\n\turl = https://other.test/r\n\t" GIT_FILTER_RETIRED
          "url = https://a:hunter2@h.test/r\n");
}

UNIT_TEST(a_change_that_could_expose_a_credential_is_refused)
{
    check_fails("", "", "[http]\nproxy = other.test\n", ERROR_REFUSED, "http.proxy");
    check_fails("", "", "[credential]\nhelper = store --file x\n", ERROR_REFUSED, "credential.helper");
    check_fails(REMOTE, SHOWN_REMOTE, SHOWN_REMOTE "[url \"x\"]\ninsteadOf = https\n", ERROR_REFUSED,
                "url.x.insteadof");
    check_fails("[include]\npath = x\n", "[include]\npath = x\n", "", ERROR_REFUSED, "include.path");
    check_fails("[include]\npath = x\n", "[include]\npath = /copies/x\n", "", ERROR_REFUSED, "include.path");
    check_fails("[http]\nextraHeader = A: b\n", "[http]\n", SHOWN_REMOTE, ERROR_REFUSED, "remote.o.url");
    check_fails("[url \"https://a:b@h.test\"]\ninsteadOf = h:\n", "", "[remote \"o\"]\nurl = h:.other.test\n",
                ERROR_REFUSED, "remote.o.url");
    check("", "", "[include]\npath = ../.gitconfig\n", "[include]\n\tpath = ../.gitconfig\n");
    check("[include]\npath = x\n", "[include]\npath = /copies/x\n", "[include]\npath = x\n[a]\nb = 1\n",
          "[include]\npath = x\n[a]\n\tb = 1\n");
}

UNIT_TEST(bad_syntax_is_named_and_changes_nothing)
{
    check_fails(REMOTE, SHOWN_REMOTE, "[a]\nb = \"open\n", ERROR_INPUT,
                "copy of config:2: a quote is not closed");
    check_fails(REMOTE, SHOWN_REMOTE, "[a\n", ERROR_INPUT, "header is not closed");
    check_fails("[a]\nb = \\x\n", "", "[a]\nc\n", ERROR_INPUT, "config:2: a backslash");
    check_fails("[a]\ntoken = abc\\", "[a]\n", "[a]\nb = 1\n", ERROR_INPUT, "backslash at its end");
    check("[a]\ntoken = abc\n", "[a]\n", "[a]\nb = 1\\", "[a]\ntoken = abc\n\tb = 1\n");
}

UNIT_TEST(gits_lock_is_respected_and_not_needed_with_no_change)
{
    struct error err;
    unit_write("config", "[a]\nb = 1\n");
    unit_write("config.lock", "theirs");
    assert_true(merge("[a]\nb = 1\n", "# new\n[A]\n\tb=\"1\"\n", &err));
    assert_false(merge("[a]\nb = 1\n", "", &err));
    unit_assert_contains(err.text, "config.lock");
    unit_assert_file("config.lock", "theirs");
    unit_assert_file("config", "[a]\nb = 1\n");
}

UNIT_TEST(a_link_its_mode_and_its_owner_stay)
{
    struct error err;
    struct stat before, after;
    unit_write("real", "[a]\n");
    assert_int_equal(
        symlink("real", "config") | chmod("real", 0640) | (geteuid() ? 0 : chown("real", 1234, 1234)), 0);
    assert_int_equal(stat("real", &before), 0);
    assert_true(merge("[a]\n", "[a]\nb = 1\n", &err));
    unit_assert_file("real", "[a]\n\tb = 1\n");
    assert_int_equal(stat("real", &after), 0);
    assert_true(before.st_mode == after.st_mode && before.st_uid == after.st_uid &&
                before.st_gid == after.st_gid);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(untouched_bytes_stay),
        unit_in_directory(the_users_own_edits_stay),
        unit_in_directory(a_removed_section_leaves_its_credentials),
        unit_in_directory(a_new_url_does_not_inherit_the_password),
        unit_in_directory(a_change_that_could_expose_a_credential_is_refused),
        unit_in_directory(bad_syntax_is_named_and_changes_nothing),
        unit_in_directory(gits_lock_is_respected_and_not_needed_with_no_change),
        unit_in_directory(a_link_its_mode_and_its_owner_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
