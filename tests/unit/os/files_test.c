#include "base/json.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/dir_copy.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "os/tempdir.h"
#include "support/unit.h"

#include <sys/file.h>

UNIT_TEST(cleaning_a_path_drops_dots_and_slashes)
{
    static const char *const cases[][2] = {
        {"/a//b/./c/../", "/a/b"}, {"/../a", "/a"}, {"a/../../b", "../b"}, {"a/..", "."}, {"/", "/"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_free char *path = str_copy(cases[i][0]);
        path_clean(path);
        assert_string_equal(path, cases[i][1]);
    }
}

UNIT_TEST(a_longer_name_is_not_below_a_shorter_one)
{
    assert_null(path_below("/ab", "/a"));
    assert_string_equal(path_below("/a/b", "/a"), "b");
    assert_string_equal(path_below("/a", "/"), "a");
    assert_false(path_stays_inside("a/../../b"));
}

UNIT_TEST(opening_beneath_follows_no_link_and_never_leaves)
{
    unit_write("top/file", "");
    unit_write("outside", "");
    assert_int_equal(symlink("file", "top/link"), 0);
    auto_fd int top = dir_open(AT_FDCWD, "top"), file = path_open_beneath(top, "file", O_RDONLY, 0);
    assert_true(file >= 0);
    assert_int_equal(path_open_beneath(top, "link", O_RDONLY, 0), -1);
    assert_int_equal(path_open_beneath(top, "../outside", O_RDONLY, 0), -1);
}

UNIT_TEST(replacing_a_file_clears_a_dead_writers_temporary_and_leaves_a_live_ones)
{
    struct error err;
    unit_write("f.stockade.tmp", "half");
    auto_fd int writer = open("f.stockade.tmp", O_RDONLY);
    assert_int_equal(flock(writer, LOCK_EX), 0);
    assert_true(file_replace("f", "one", 3, 0600, FILE_UNSYNCED, &err));
    unit_assert_file("f", "one");
    unit_assert_file("f.stockade.tmp", "half");
    fd_close(&writer);
    assert_true(file_replace("f", "two", 3, 0600, FILE_UNSYNCED, &err));
    unit_assert_file("f", "two");
    assert_false(path_exists("f.stockade.tmp"));
}

UNIT_TEST(a_new_temporary_directory_clears_dead_ones_of_its_kind_only)
{
    struct error err;
    unit_write("kind.123456/file", "");
    unit_write("else.123456/file", "");
    auto_tempdir struct tempdir first = {0}, second = {0};
    assert_true(tempdir_make(&first, ".", "kind.", &err) && tempdir_make(&second, ".", "kind.", &err));
    assert_false(path_exists("kind.123456"));
    assert_true(path_exists("else.123456/file") && path_exists(first.path) && path_exists(second.path));
}

UNIT_TEST(removal_takes_any_depth_and_mode_and_follows_no_link)
{
    struct error err;
    unit_write("kept/file", "text");
    unit_write("tree/locked/file", "");
    assert_int_equal(symlink("../kept", "tree/link"), 0);
    assert_int_equal(chmod("tree/locked", 0), 0);
    auto_fd int dir = dir_open(AT_FDCWD, "tree");
    for (int depth = 0; depth < 3000; depth++) {
        auto_fd int parent = dir;
        assert_int_equal(mkdirat(parent, "d", 0700), 0);
        dir = dir_open(parent, "d");
    }
    assert_true(dir_remove(AT_FDCWD, "tree", &err));
    assert_false(path_exists("tree"));
    unit_assert_file("kept/file", "text");
}

UNIT_TEST(a_copy_keeps_links_drops_set_id_bits_and_refuses_a_pipe)
{
    struct error err;
    struct stat status;
    unit_write("tree/program", "text");
    assert_int_equal(chmod("tree/program", 04755) | symlink("program", "tree/link"), 0);
    assert_true(dir_copy(AT_FDCWD, "tree", AT_FDCWD, "copy", &err));
    assert_true(lstat("copy/link", &status) == 0 && S_ISLNK(status.st_mode));
    assert_true(stat("copy/link", &status) == 0 && (status.st_mode & ALLPERMS) == 0755);
    assert_int_equal(mkfifo("tree/pipe", 0600), 0);
    assert_false(dir_copy(AT_FDCWD, "tree", AT_FDCWD, "other", &err));
    assert_string_equal(err.text, "copy pipe: not a file, a directory or a link");
    assert_false(dir_copy(AT_FDCWD, "tree", AT_FDCWD, "copy", &err));
    assert_int_equal(err.code, EEXIST);
}

UNIT_TEST(a_file_past_its_limit_is_refused)
{
    struct error err;
    auto_buffer struct buffer content = {0};
    unit_write("file", "12345");
    assert_false(file_read(AT_FDCWD, "file", 4, &content, &err));
    unit_assert_contains(err.text, "file");
}

UNIT_TEST(json_may_have_a_byte_order_mark_and_a_fault_has_its_place)
{
    struct error err;
    unit_write("good.json", "\xef\xbb\xbf{\r\n\"a\": \"b\"}\r\n");
    unit_write("bad.json", "{\n\"a\": }");
    auto_json json_t *good = json_read("good.json", 0, &err);
    assert_string_equal(json_text(good, "a"), "b");
    assert_null(json_read("bad.json", 0, &err));
    assert_int_equal(err.kind, ERROR_INPUT);
    unit_assert_contains(err.text, "bad.json:2:");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cleaning_a_path_drops_dots_and_slashes),
        cmocka_unit_test(a_longer_name_is_not_below_a_shorter_one),
        unit_in_directory(opening_beneath_follows_no_link_and_never_leaves),
        unit_in_directory(replacing_a_file_clears_a_dead_writers_temporary_and_leaves_a_live_ones),
        unit_in_directory(a_new_temporary_directory_clears_dead_ones_of_its_kind_only),
        unit_in_directory(removal_takes_any_depth_and_mode_and_follows_no_link),
        unit_in_directory(a_copy_keeps_links_drops_set_id_bits_and_refuses_a_pipe),
        unit_in_directory(a_file_past_its_limit_is_refused),
        unit_in_directory(json_may_have_a_byte_order_mark_and_a_fault_has_its_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
