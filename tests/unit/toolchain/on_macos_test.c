/* Linked with macOS's facts: Apple's tools and Mach-O programs, in made-up trees. */
#include "support/unit.h"

#include "base/path.h"
#include "base/str.h"
#include "call/toolchain.h"
#include "cli/shim/shell.h"
#include "os/dir.h"
#include "os/process.h"
#include "os/walk.h"
#include "toolchain/xcode.h"

#include <string.h>
#include <sys/stat.h>

#define MACH_O "\xcf\xfa\xed\xfe"
#define DEVELOPER "Xcode.app/Contents/Developer"
#define TOOLS DEVELOPER "/Toolchains/XcodeDefault.xctoolchain/usr/bin"
#define SDK DEVELOPER "/Platforms/MacOSX.platform/Developer/SDKs/MacOSX.sdk"

static void program(const char *path, const char *text)
{
    unit_write(path, text);
    assert_int_equal(chmod(path, 0755), 0);
}

/* The working directory is the home, with the project in it. */
static void find(struct toolchain *toolchain, const char *developer_dir, const char *bin)
{
    auto_free char *home = getcwd(NULL, 0), *project = path_join(home, "project"),
                   *own = path_join(home, "own");
    auto_free char *path = str_format("%s/%s:/usr/bin", home, bin), *named = path_join(home, developer_dir);
    setenv("PATH", path, 1);
    setenv("DEVELOPER_DIR", named, 1);
    call_find_toolchain(toolchain, &(struct user_dirs){home, own, own, own, .temporary = own}, project, NULL,
                        NULL);
}

static bool reads(const struct toolchain *toolchain, const char *name)
{
    auto_free char *path = realpath(name, NULL);
    assert_non_null(path);
    return walk_is_excluded(&toolchain->readable, path);
}

static void assert_version(const struct toolchain *toolchain, const char *expected)
{
    auto_strv struct strv argv = {0};
    strv_split(&argv, "/bin/sh xcodebuild -version", ' ');
    unit_write("xcodebuild", strv_getenv(&toolchain->wrappers, "xcodebuild") ?: "exit 1");
    auto_buffer struct buffer output = {0};
    struct error err;
    int status;
    assert_true(process_run(&(struct process){.argv = &argv, .output = &output}, &status, &err));
    assert_string_equal(buffer_text(&output), expected);
}

UNIT_TEST(xcodes_own_programs_come_just_before_the_systems)
{
    program("bin/tool", MACH_O);
    program(TOOLS "/cc", MACH_O);
    program(DEVELOPER "/usr/bin/python3", MACH_O);
    unit_write(SDK "/usr/include/stdio.h", "");
    unit_write("Xcode.app/Contents/SharedFrameworks/library", "");
    unit_write("Xcode.app/Contents/version.plist",
               "<key>CFBundleShortVersionString</key>\n\t<string>16.2</string>\n"
               "<key>ProductBuildVersion</key>\n\t<string>16C5032a';id</string>");
    auto_toolchain struct toolchain toolchain;
    find(&toolchain, "Xcode.app", "bin");
    assert_true(str_ends(toolchain.path.items[1], TOOLS) &&
                str_ends(toolchain.path.items[2], DEVELOPER "/usr/bin"));
    assert_string_equal(toolchain.path.items[3], "/usr/bin");
    assert_true(str_ends(toolchain.python, DEVELOPER "/usr/bin/python3"));
    assert_true(str_ends(strv_getenv(&toolchain.env, "SDKROOT"), SDK));
    assert_true(str_ends(strv_getenv(&toolchain.env, "DEVELOPER_DIR"), DEVELOPER));
    assert_true(reads(&toolchain, "Xcode.app/Contents/SharedFrameworks/library"));
    assert_version(&toolchain, "Xcode 16.2\nBuild version 16C5032a\n");
}

UNIT_TEST(the_command_line_tools_have_their_version_from_the_installer_and_the_users_sdk_stays)
{
    program("bin/pkgutil",
            "#!/bin/sh\necho package-id: x; echo version: 16.4.0.0.1.1747106510; echo volume: /\n");
    program("Tools/usr/bin/cc", MACH_O);
    unit_write("Tools/SDKs/MacOSX.sdk/usr/include/stdio.h", "");
    setenv("SDKROOT", "/another.sdk", 1);
    auto_toolchain struct toolchain toolchain;
    find(&toolchain, "Tools", "bin");
    unsetenv("SDKROOT");
    assert_true(str_ends(toolchain.path.items[1], "/Tools/usr/bin") && reads(&toolchain, "Tools/SDKs"));
    assert_null(strv_getenv(&toolchain.env, "SDKROOT"));
    assert_version(&toolchain, "Xcode 16.4.0.0.1.1747106510\nBuild version 0\n");
}

UNIT_TEST(a_developer_dir_opens_neither_the_home_nor_the_project_nor_what_has_no_sdk)
{
    static const char *const dirs[] = {".", "project/Tools", "notes"};
    unit_write("SDKs/MacOSX.sdk/x", "");
    unit_write("project/Tools/SDKs/MacOSX.sdk/x", "");
    unit_write("notes/x", "");
    for (size_t i = 0; i < COUNT_OF(dirs); i++) {
        auto_toolchain struct toolchain toolchain;
        find(&toolchain, dirs[i], "bin");
        assert_false(reads(&toolchain, dirs[i]) || strv_getenv(&toolchain.env, "DEVELOPER_DIR"));
    }
}

UNIT_TEST(a_mach_o_program_leads_to_its_framework_or_its_cellar)
{
    program("Python.framework/Versions/3.13/bin/python3.13", MACH_O);
    unit_write("Python.framework/Versions/3.13/Python", "");
    unit_write("Python.framework/Versions/3.13/Resources/Python.app/Contents/MacOS/Python", "");
    program("brew/Cellar/tool/1/bin/tool", MACH_O);
    unit_write("brew/Cellar/library/1/lib/library.dylib", "");
    unit_write("brew/var/database", "");
    program("brew/bin/notes", "some text");
    assert_int_equal(symlink("../Cellar/tool/1/bin/tool", "brew/bin/tool"), 0);
    assert_int_equal(symlink("../../Python.framework/Versions/3.13/bin/python3.13", "brew/bin/python3.13"),
                     0);
    auto_toolchain struct toolchain toolchain;
    find(&toolchain, "absent", "brew/bin");
    assert_true(reads(&toolchain, "Python.framework/Versions/3.13/Python") &&
                reads(&toolchain, "Python.framework/Versions/3.13/Resources"));
    assert_true(reads(&toolchain, "brew/Cellar/library/1/lib") && !reads(&toolchain, "brew/var"));
}

UNIT_TEST(a_command_gets_a_copy_of_xcruns_cache)
{
    unit_write("users/xcrun_db", "cached");
    unit_write("private/other", "");
    auto_strv struct strv env = {0};
    xcode_copy_cache(&(struct user_dirs){.temporary = (char[]){"users"}}, "private", &env);
    assert_string_equal(strv_getenv(&env, "xcrun_db"), "private/xcrun_db");
    unit_assert_file("private/xcrun_db", "cached");
}

UNIT_TEST(zsh_loads_the_shims_again_after_the_systems_profile)
{
    struct error err;
    assert_string_equal(shim_shell_find("zsh", &err)->files[2], "~/.zlogin");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(xcodes_own_programs_come_just_before_the_systems),
        unit_in_directory(
            the_command_line_tools_have_their_version_from_the_installer_and_the_users_sdk_stays),
        unit_in_directory(a_developer_dir_opens_neither_the_home_nor_the_project_nor_what_has_no_sdk),
        unit_in_directory(a_mach_o_program_leads_to_its_framework_or_its_cellar),
        unit_in_directory(a_command_gets_a_copy_of_xcruns_cache),
        cmocka_unit_test(zsh_loads_the_shims_again_after_the_systems_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
