/* Linked with macOS's facts: what a script may reach there, and the names that are one file. */
#include "support/sample_tree.h"

#include "os/disk_path.h"
#include "os/system_dirs.h"
#include "policy/unwritable.h"
#include "scripts/bins.h"
#include "scripts/file_rules.h"
#include "scripts/profile/user_files.h"
#include "scripts/script_env.h"
#include "stage/links.h"
#include "stage/path_lock.h"
#include "tree/spec.h"

static const char *const secrets[] = {
    "Library/Keychains/login.keychain-db",
    "Library/Cookies/Cookies.binarycookies",
    "Library/Messages/chat.db",
    "Library/Mail/V10",
    "Library/Group Containers/2BUA8C4S2C.com.1password",
    "Library/Application Support/Google/Chrome Beta/Default/Login Data",
    "Library/Application Support/Code - Insiders/User",
    "Library/Preferences/pnpm/rc",
    ".zsh_sessions/1.history",
    ".ssh/id_ed25519",
};
static const char *const code[] = {
    "Library/LaunchAgents/x.plist",
    "Library/Preferences/com.apple.loginwindow.plist",
    "Library/Application Support/com.apple.backgroundtaskmanagementagent/backgrounditems.btm",
    "Library/pnpm/pnpm",
    "Applications/Some.app",
    ".zshenv",
};

/* A project with the package "a", in a home. */
struct world {
    struct sample sample;
    struct user_dirs dirs;
    struct script_context context;
    struct call call;
    struct permit permit;
};

static void world_free(struct world *world)
{
    permit_free(&world->permit);
    call_free(&world->call);
    user_dirs_free(&world->dirs);
    sample_free(&world->sample);
}

static void world_open(struct world *world)
{
    auto_free char *top = getcwd(NULL, 0);
    *world = (struct world){.dirs = {.home = path_join(top, "home"), .temporary = path_join(top, "tmp")}};
    put("home/p/package.json", "{'dependencies':{'a':'1'}}");
    put("home/p/node_modules/.package-lock.json", "{'packages':{'node_modules/a':{}}}");
    put_package("home/p/node_modules/a", "a", "1.0.0", "");
    assert_int_equal(chdir("home/p"), 0);
    sample_read(&world->sample, TREE_ON_DISK);
    assert_int_equal(chdir(top), 0);
    world->context = (struct script_context){
        .project = &world->sample.project, .tree = &world->sample.tree, .user_dirs = &world->dirs};
}

static bool grant(struct world *world)
{
    return file_rules_grant(&world->context, sample_at(&world->sample, "node_modules/a"), &world->permit,
                            &world->call, &world->sample.err);
}

static bool may(const struct world *world, bool write, const char *in_home)
{
    auto_free char *path = path_join(world->dirs.home, in_home);
    return (write ? carve_leaves_writable : carve_leaves_readable)(&world->call.plan, path);
}

static void assert_home_is_carved(const struct world *world)
{
    assert_true(may(world, true, "Library/Caches/tool/x") &&
                may(world, true, "Library/Preferences/tool-nodejs"));
    for (size_t i = 0; i < COUNT_OF(secrets); i++)
        if (may(world, false, secrets[i]) || may(world, true, secrets[i]))
            fail_msg("%s is open", secrets[i]);
    for (size_t i = 0; i < COUNT_OF(code); i++)
        if (!may(world, false, code[i]) || may(world, true, code[i]))
            fail_msg("%s is not read-only", code[i]);
}

UNIT_TEST(a_grant_of_the_whole_home_leaves_out_a_macs_secrets_and_login_items)
{
    AUTO(world_free) struct world world;
    world_open(&world);
    world.permit.write = SCOPE_HOME;
    assert_true(grant(&world));
    assert_home_is_carved(&world);
}

UNIT_TEST(so_does_the_projects_profile_and_it_keeps_xcruns_cache)
{
    AUTO(world_free) struct world world;
    world_open(&world);
    const char *root = world.sample.project.root;
    struct profile_scene scene = {
        &world.sample.project, &world.dirs, &world.call,
        .carver = {&world.call.plan, root, world.dirs.home, .err = &world.sample.err}, .top = root};
    user_files_add(&scene);
    user_files_finish(&scene);
    strv_free(&scene.homes);
    assert_home_is_carved(&world);
    assert_true(may(&world, true, "Library/pnpm/store/v10") && may(&world, true, "Library/Caches/Yarn/v6"));
    auto_free char *cache = path_join(world.dirs.temporary, "xcrun_db-Ab12"),
                   *other = path_join(world.dirs.temporary, "other");
    assert_true(!carve_leaves_writable(&world.call.plan, cache) &&
                carve_leaves_writable(&world.call.plan, other));
    assert_false(carve_leaves_readable(&world.call.plan, "/Library/Keychains/System.keychain"));
    assert_true(carve_leaves_readable(&world.call.plan, "/Library/Fonts"));
}

UNIT_TEST(a_directory_that_macos_guards_is_not_searched_for_links)
{
    AUTO(world_free) struct world world;
    world_open(&world);
    put_link("home/Library/Containers/link", "../../contained");
    put_link("home/Library/Keychains/link", "../../keys");
    world.permit.read = SCOPE_HOME;
    assert_true(grant(&world));
    assert_true(may(&world, false, "contained") && !may(&world, false, "keys"));
}

UNIT_TEST(every_jail_reads_homebrews_programs_and_not_its_data)
{
    assert_true(system_dirs_cover("/opt/homebrew/Cellar/libuv/1.51.0/lib/libuv.1.dylib") &&
                system_dirs_cover("/usr/local/opt/icu4c") && system_dirs_cover("/opt/local/bin/port"));
    assert_false(
        system_dirs_cover("/opt/homebrew/var/postgresql") || system_dirs_cover("/usr/local/etc/npmrc") ||
        system_dirs_cover("/System/Volumes/Data/Users") || system_dirs_cover("/private/var/folders"));
}

UNIT_TEST(a_sensitive_path_is_known_in_any_spelling)
{
    assert_non_null(sensitive_find("$home/.\u00dfH/config", SENSITIVE_SECRET));
    assert_non_null(sensitive_find("$home/library/\u212aeychains/", SENSITIVE_SECRET));
    assert_non_null(sensitive_find("$git/HOOKS/", SENSITIVE_CODE));
    assert_non_null(sensitive_project_secret("Bunfig.TOML"));
    assert_null(sensitive_find("$home/Library/Caches/tool/", SENSITIVE_CODE));
    struct error err;
    assert_false(anchor_check("$project/\ufb06ockade.JSON", &err) ||
                 anchor_check("$project/Node_Modules/", &err));
}

UNIT_TEST(a_granted_path_meets_the_guards_of_the_file_that_it_names)
{
    AUTO(world_free) struct world world;
    world_open(&world);
    put_link("home/p/node_modules/a/out", "../../../.ssh");
    strv_add(&world.permit.read_paths, "$project/NODE_MODULES/A/out/");
    assert_false(grant(&world));
    unit_assert_contains(world.sample.err.text, "node_modules/a/out leads out of node_modules");

    const struct anchors anchors = {.project = world.sample.project.root, .user_dirs = &world.dirs};
    assert_true(unwritable_at(&anchors, "$project/.PNP.cjs") && !unwritable_at(&anchors, "$project/Other"));
    auto_free char *typed = anchor_to_remove(&anchors, ".Git/hooks", &world.sample.err);
    assert_string_equal(typed, "$git/hooks");
}

UNIT_TEST(a_link_in_a_managers_place_is_known_in_any_spelling)
{
    assert_int_equal(link_position_of("node_modules/a/Node_Module\u017f"), LINK_FOR_DIRECTORY);
    assert_int_equal(link_position_of("node_modules/a/NODE_MODULES/.BIN/node"), LINK_FOR_BIN);
    assert_int_equal(link_position_of("node_modules/a/Modules/.BIN/node"), LINK_ELSEWHERE);
    assert_true(spec_is_name("Modules") && !spec_is_name("Node_Modules"));
}

static void give_up(void *context, const char *path)
{
    (void)path;
    close(*(int *)context);
    *(int *)context = -1;
}

/* Whether the second has to wait for the first. */
static bool conflict(const char *first, const char *second)
{
    struct error err;
    auto_fd int holder = path_lock_open("lock", &err), other = path_lock_open("lock", &err);
    auto_strv struct strv held = {0}, wanted = {0};
    strv_add(&held, first);
    strv_add(&wanted, second);
    assert_true(path_lock_take(holder, &held, NULL, &err));
    assert_true(path_lock_take(other, &wanted, &(struct path_lock_waiter){give_up, &holder}, &err));
    return holder < 0;
}

UNIT_TEST(two_spellings_of_a_path_take_one_lock)
{
    assert_true(conflict("Public/caf\u00e9", "public/CAFE\u0301/x"));
    assert_false(conflict("public/a", "public/b"));
}

UNIT_TEST(a_bin_shadows_a_command_in_any_spelling)
{
    auto_sample struct sample sample = {0};
    put("package.json", "{'dependencies':{'a':'1'}}");
    put("node_modules/.package-lock.json",
        "{'packages':{'node_modules/a':{'dependencies':{'b':'1'},'bin':{'lint':'run'}},"
        "'node_modules/b':{'bin':{'LINT':'run','\u017fudo':'run','Fine':'run'}}}}");
    put("node_modules/a/run", "");
    put("node_modules/b/run", "");
    put_link("node_modules/.bin/LINT", "../b/run");
    put_link("node_modules/.bin/\u017fudo", "../b/run");
    put_link("node_modules/.bin/Fine", "../b/run");
    sample_read(&sample, TREE_ON_DISK);
    auto_strv struct strv notices = {0};
    assert_true(bins_guard(&sample.tree, &notices, &sample.err));
    assert_false(path_exists("node_modules/.bin/LINT") || path_exists("node_modules/.bin/\u017fudo"));
    assert_true(path_exists("node_modules/.bin/lint") && path_exists("node_modules/.bin/Fine"));
}

UNIT_TEST(two_packages_in_one_directory_are_both_doubted)
{
    auto_sample struct sample sample = {0};
    put("package.json", "{'dependencies':{'a':'1','A':'1','b':'1'}}");
    put("node_modules/.package-lock.json",
        "{'packages':{'node_modules/a':{},'node_modules/A':{},'node_modules/b':{}}}");
    put("node_modules/a/x", "");
    put("node_modules/A/x", "");
    put("node_modules/b/x", "");
    sample_read(&sample, TREE_ON_DISK);
    sample_doubts(&sample, "node_modules/a", "but for case");
    sample_doubts(&sample, "node_modules/A", "but for case");
    assert_null(strstr(sample_at(&sample, "node_modules/b")->doubt ?: "", "but for case"));
}

UNIT_TEST(homebrews_node_compiles_with_the_headers_of_the_libraries_that_it_shares)
{
    put("brew/include/uv.h", "");
    const struct script_context context = {.toolchain.node_dir = (char[]){"brew/Cellar/node/24.1.0"}};
    auto_strv struct strv env = {0};
    script_env_headers(&context, &(struct tree_package){0}, &env);
    assert_string_equal(strv_getenv(&env, "CPPFLAGS"), "-idirafter 'brew/include'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_grant_of_the_whole_home_leaves_out_a_macs_secrets_and_login_items),
        unit_in_directory(so_does_the_projects_profile_and_it_keeps_xcruns_cache),
        unit_in_directory(a_directory_that_macos_guards_is_not_searched_for_links),
        unit_in_directory(every_jail_reads_homebrews_programs_and_not_its_data),
        unit_in_directory(a_sensitive_path_is_known_in_any_spelling),
        unit_in_directory(a_granted_path_meets_the_guards_of_the_file_that_it_names),
        unit_in_directory(a_link_in_a_managers_place_is_known_in_any_spelling),
        unit_in_directory(two_spellings_of_a_path_take_one_lock),
        unit_in_directory(a_bin_shadows_a_command_in_any_spelling),
        unit_in_directory(two_packages_in_one_directory_are_both_doubted),
        unit_in_directory(homebrews_node_compiles_with_the_headers_of_the_libraries_that_it_shares),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
