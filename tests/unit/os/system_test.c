#include "base/auto.h"
#include "os/byte_lock.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/system.h"
#include "os/system_dirs.h"
#include "support/unit.h"

UNIT_TEST(the_umask_is_read_and_left_as_it_was)
{
    const mode_t before = umask(027);
    assert_int_equal(system_umask(), 027);
    assert_int_equal(umask(before), 027);
}

UNIT_TEST(a_system_directory_covers_itself_and_encloses_only_what_is_below)
{
    assert_true(system_dirs_cover("/usr/sbin") && system_dirs_enclose("/usr/sbin/home"));
    assert_false(system_dirs_enclose("/usr/sbin") || system_dirs_cover("/usr/src"));
}

UNIT_TEST(a_byte_lock_belongs_to_its_open_and_not_to_the_process)
{
    unit_write("lock", "");
    auto_fd int first = open("lock", O_RDWR), second = open("lock", O_RDWR);
    assert_true(byte_lock_try(first, 1, BYTE_EXCLUSIVE) && byte_lock_try(first, 2, BYTE_SHARED));
    close(open("lock", O_RDWR));
    assert_false(byte_lock_try(second, 1, BYTE_SHARED));
    assert_int_equal(errno, EAGAIN);
    assert_int_equal(byte_lock_query(second, 2), BYTE_SHARED);
    fd_close(&first);
    assert_int_equal(byte_lock_query(second, 1), BYTE_UNLOCKED);
}

UNIT_TEST(a_placed_file_replaces_nothing)
{
    unit_write("source", "new");
    unit_write("taken", "old");
    auto_fd int first = open("source", O_RDONLY), second = open("source", O_RDONLY);
    assert_true(file_place(first, AT_FDCWD, "free", 0600));
    unit_assert_file("free", "new");
    assert_false(file_place(second, AT_FDCWD, "taken", 0600));
    assert_int_equal(errno, EEXIST);
    unit_assert_file("taken", "old");
}

UNIT_TEST(opening_without_links_refuses_one_in_the_middle)
{
    unit_write("dir/file", "");
    assert_int_equal(symlink("dir", "link"), 0);
    auto_fd int direct = path_open_nofollow("dir/file", O_RDONLY, 0666);
    assert_true(direct >= 0);
    assert_int_equal(path_open_nofollow("link/file", O_RDONLY, 0), -1);
    assert_int_equal(errno, ELOOP);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_umask_is_read_and_left_as_it_was),
        cmocka_unit_test(a_system_directory_covers_itself_and_encloses_only_what_is_below),
        unit_in_directory(a_byte_lock_belongs_to_its_open_and_not_to_the_process),
        unit_in_directory(a_placed_file_replaces_nothing),
        unit_in_directory(opening_without_links_refuses_one_in_the_middle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
