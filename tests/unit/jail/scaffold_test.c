#include "base/path.h"
#include "jail/macos/scaffold.h"
#include "os/disk_path.h"
#include "support/unit.h"

#include <sys/stat.h>

static void add(struct jail_plan *plan, enum jail_access access, const char *relative)
{
    auto_free char *here = getcwd(NULL, 0);
    auto_free char *path = path_join(here, relative);
    jail_plan_add(plan, access, path);
}

UNIT_TEST(absent_parents_are_made_and_only_those_that_were_used_stay)
{
    auto_jail_plan struct jail_plan plan = {0};
    add(&plan, JAIL_WRITE, "used/cache/tool");
    add(&plan, JAIL_WRITE, "unused/cache/tool");
    add(&plan, JAIL_READ, "read/only");
    add(&plan, JAIL_WRITE, "state/key/file");
    add(&plan, JAIL_FORBID, "state");
    struct scaffold scaffold = {0};
    scaffold_put_up(&scaffold, &plan);
    assert_true(path_is_directory("used/cache") && path_is_directory("unused/cache"));
    assert_false(path_exists("used/cache/tool") || path_exists("read") || path_exists("state"));
    unit_write("used/cache/tool", "made");
    scaffold_take_down(&scaffold);
    unit_assert_file("used/cache/tool", "made");
    assert_false(path_exists("unused"));
}

UNIT_TEST(above_a_protected_path_only_common_and_granted_directories_are_made)
{
    assert_int_equal(mkdir("home", 0700), 0);
    auto_jail_plan struct jail_plan plan = {0};
    add(&plan, JAIL_WRITE, "home");
    add(&plan, JAIL_HIDE, "home/.local/share/keys/key");
    add(&plan, JAIL_HIDE, "home/.tool/token");
    add(&plan, JAIL_HIDE, "home/.granted/token");
    add(&plan, JAIL_WRITE, "home/.granted");
    add(&plan, JAIL_HIDE, "unwritable/.cache/token");
    struct scaffold scaffold = {0};
    scaffold_put_up(&scaffold, &plan);
    assert_true(path_is_directory("home/.local/share") && path_is_directory("home/.granted"));
    assert_false(path_exists("home/.local/share/keys") || path_exists("home/.tool") ||
                 path_exists("unwritable"));
    scaffold_take_down(&scaffold);
    assert_int_equal(rmdir("home"), 0);
}

UNIT_TEST(no_parent_is_made_through_a_link)
{
    assert_int_equal(mkdir("elsewhere", 0700), 0);
    assert_int_equal(symlink("elsewhere", "link"), 0);
    auto_jail_plan struct jail_plan plan = {0};
    add(&plan, JAIL_WRITE, "link/cache/tool");
    struct scaffold scaffold = {0};
    scaffold_put_up(&scaffold, &plan);
    assert_false(path_exists("elsewhere/cache"));
    scaffold_take_down(&scaffold);
}

UNIT_TEST(a_granted_file_of_gits_gets_a_lock_that_is_removed_and_never_one_that_was_there)
{
    static const char *const files[] = {"HEAD", "config", "index", "app/Podfile", "out/HEAD", "out/file"};
    for (size_t i = 0; i < COUNT_OF(files); i++)
        unit_write(files[i], "");
    unit_write("index.lock", "the user's");
    auto_jail_plan struct jail_plan plan = {0};
    static const char *const granted[] = {"config", "index", "app/Podfile", "out", "out/file"};
    for (size_t i = 0; i < COUNT_OF(granted); i++)
        add(&plan, JAIL_WRITE, granted[i]);
    struct scaffold scaffold = {0};
    scaffold_put_up(&scaffold, &plan);
    assert_int_equal(plan.rule_count, COUNT_OF(granted) + 1);
    assert_string_equal(path_name(plan.rules[COUNT_OF(granted)].path), "config.lock");
    unit_write("config.lock/left", "");
    unit_write("out/file.lock", "its own");
    scaffold_take_down(&scaffold);
    assert_false(path_exists("config.lock"));
    unit_assert_file("index.lock", "the user's");
    unit_assert_file("out/file.lock", "its own");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(absent_parents_are_made_and_only_those_that_were_used_stay),
        unit_in_directory(above_a_protected_path_only_common_and_granted_directories_are_made),
        unit_in_directory(no_parent_is_made_through_a_link),
        unit_in_directory(a_granted_file_of_gits_gets_a_lock_that_is_removed_and_never_one_that_was_there),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
