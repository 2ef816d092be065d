#include "scripts/remedy/expectation.h"

#include "base/path.h"
#include "base/str.h"
#include "support/unit.h"

#include <stdlib.h>
#include <unistd.h>

/* A project in the home, with a workspace, whose package `a` lies in pnpm's store. */
struct scene {
    struct user_dirs user_dirs;
    struct project project;
    struct tree_package packages[4];
    struct tree tree;
    struct script_context context;
    struct expected expected;
    char *top;
};

static void scene_open(struct scene *scene)
{
    struct error err;
    *scene = (struct scene){.top = realpath(".", NULL)};
    unit_write("home/work/project/packages/w/package.json", "{}");
    unit_write("temp/file", "");
    auto_free char *home = path_join(scene->top, "home"), *temporary = path_join(scene->top, "temp");
    setenv("HOME", home, 1);
    setenv("TMPDIR", temporary, 1);
    assert_true(user_dirs_find(&scene->user_dirs, &err));
    scene->project.root = path_join(home, "work/project");
    scene->project.git = path_join(home, "work/.git");
    const char *const locations[] = {"", "node_modules/.pnpm/a@1.0.0/node_modules/a",
                                     "node_modules/.pnpm/b@1.0.0/node_modules/b", "packages/w"};
    for (size_t i = 0; i < COUNT_OF(locations); i++)
        scene->packages[i] =
            (struct tree_package){.location = str_copy(locations[i]), .role = TREE_INSTALLED};
    scene->packages[1].identity.version = str_copy("2.0.0-rc.1");
    scene->tree = (struct tree){.root = scene->project.root, .packages = scene->packages, .count = 4};
    scene->context = (struct script_context){
        .project = &scene->project, .tree = &scene->tree, .user_dirs = &scene->user_dirs};
    strv_take(&scene->context.workspaces, path_join(scene->project.root, "packages/w"));
}

static void scene_free(struct scene *scene)
{
    for (size_t i = 0; i < COUNT_OF(scene->packages); i++)
        free(scene->packages[i].location);
    free(scene->packages[1].identity.version);
    strv_free(&scene->context.workspaces);
    expected_free(&scene->expected);
    user_dirs_free(&scene->user_dirs);
    free(scene->project.root);
    free(scene->project.git);
    free(scene->top);
}

#define auto_scene AUTO(scene_free)

/* A path is from the project's root. */
static char *target_of(const struct scene *scene, enum jail_action action, const char *name)
{
    if (action > JAIL_ACTION_WRITE || name[0] == '/')
        return str_copy(name);
    auto_free char *path = path_join(scene->project.root, name);
    path_clean(path);
    return str_format("%s%s", path, str_ends(name, "/") ? "/" : "");
}

static bool covers(const struct scene *scene, enum jail_action action, const char *name)
{
    auto_expectation struct expectation expectation;
    expectation_open(&expectation, &scene->context, &scene->packages[1], &scene->expected);
    auto_free char *target = target_of(scene, action, name);
    return expectation_covers(&expectation, &(struct jail_event){action, target});
}

/* Leaves its item as all that is expected, and gives that; or gives the refusal. */
static const char *propose(struct scene *scene, enum jail_action action, const char *name)
{
    auto_expectation struct expectation expectation;
    expectation_open(&expectation, &scene->context, &scene->packages[1], NULL);
    auto_free char *target = target_of(scene, action, name);
    expected_free(&scene->expected);
    const char *why_not =
        expectation_propose(&expectation, &(struct jail_event){action, target}, &scene->expected);
    return why_not
               ?: scene->expected.of[action > JAIL_ACTION_WRITE ? EXPECTED_HOSTS : (enum expected_kind)action]
                      .items[0];
}

UNIT_TEST(a_denial_has_an_item_that_covers_it_elsewhere_and_covers_no_other)
{
    static const struct {
        enum jail_action action;
        const char *denied, *item, *same, *other;
    } rows[] = {
        {JAIL_ACTION_READ, "nx.json", "$project/nx.json", "nx.json", "nx.json.bak"},
        {JAIL_ACTION_READ, "./", "$project/.", "./", "notes.txt"},
        {JAIL_ACTION_READ, "src/", "$project/src", "src/", "src/index.js"},
        {JAIL_ACTION_READ, "/", "/.", "/", "/opt/x"},
        {JAIL_ACTION_READ, "../", "$above/.", "../../", "../notes.txt"},
        {JAIL_ACTION_READ, "../.toolrc", "$above/.toolrc", "../../.toolrc", "../x/.toolrc"},
        {JAIL_ACTION_READ, "../server/tool.json", "$above/server/tool.json", "../server/tool.json",
         "../tool.json"},
        {JAIL_ACTION_READ, "../.git/HEAD", "$git/HEAD", "../.git/HEAD", "../.git/index"},
        {JAIL_ACTION_READ, "../../", "$home/.", "../../", "../../notes.txt"},
        {JAIL_ACTION_READ, "package-lock.json", "$packages", "yarn.lock", "src/package-lock.json"},
        {JAIL_ACTION_READ, "packages/", "$packages", "packages/w/package.json", "packages/w/index.js"},
        {JAIL_ACTION_READ, "node_modules/.pnpm/b@1.0.0/node_modules/b/", "$packages", "./", "src/"},
        {JAIL_ACTION_READ, "node_modules/.pnpm/b@1.0.0/node_modules/b/x.js", "$modules/b/x.js",
         "node_modules/b/x.js", "node_modules/b/y.js"},
        {JAIL_ACTION_WRITE, "../../.cache/a/2.0.0-rc.1/", "$home/.cache/a/<version>", "../../.cache/a/3.1.4/",
         "../../.cache/a/latest/"},
        {JAIL_ACTION_WRITE, "log.4711.txt", "$project/log.<random>.txt", "log.7.txt", "log.main.txt"},
        {JAIL_ACTION_WRITE, "3f2a9c1e.js", "$project/<random>.js", "00112233.js", "index.js"},
        {JAIL_ACTION_WRITE, "sqlite3.log", "$project/sqlite3.log", "sqlite3.log", "sqlite4.log"},
        {JAIL_ACTION_WRITE, "/var/tmp/a-Xy3QzP", "$tmp/a-<random>", "../../../temp/a-qwerty",
         "/tmp/b-Xy3QzP"},
        {JAIL_ACTION_WRITE, "/tmp/123e4567-e89b-12d3-a456-426614174000.a", "$tmp/<random>.a",
         "/tmp/abcdefab-1234-abcd-12ab-abcdefabcdef.a", "/tmp/x.a"},
        {JAIL_ACTION_READ, "/proc/77/cgroup", "/proc/<random>/cgroup", "/proc/1/cgroup", "/proc/1/maps"},
        {JAIL_ACTION_CONNECT, "t.test:443", "t.test", "t.test:80", "t.test:22"},
        {JAIL_ACTION_RESOLVE, "t.test", "t.test", "t.test", "x.t.test"},
        {JAIL_ACTION_CONNECT, "127.0.0.1:8080", "127.0.0.1:8080", "127.0.0.1:8080", "127.0.0.1:80"},
        {JAIL_ACTION_CONNECT, "udp://192.0.2.1:53", "udp://192.0.2.1:53", "udp://192.0.2.1:53",
         "192.0.2.1:53"},
    };
    auto_scene struct scene scene;
    scene_open(&scene);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        assert_string_equal(propose(&scene, rows[i].action, rows[i].denied), rows[i].item);
        if (!covers(&scene, rows[i].action, rows[i].denied) ||
            !covers(&scene, rows[i].action, rows[i].same) || covers(&scene, rows[i].action, rows[i].other))
            fail_msg("%s", rows[i].item);
    }
    propose(&scene, JAIL_ACTION_READ, "nx.json");
    assert_false(covers(&scene, JAIL_ACTION_WRITE, "nx.json"));
}

/* Only the classifier sees these addresses. */
UNIT_TEST(nothing_covers_a_secret_or_a_way_out)
{
    static const struct {
        enum jail_action action;
        const char *denied, *reason;
    } rows[] = {
        {JAIL_ACTION_READ, ".npmrc", "secret"},
        {JAIL_ACTION_READ, "packages/w/bunfig.toml", "secret"},
        {JAIL_ACTION_READ, "deep/in/server.key", "secret"},
        {JAIL_ACTION_READ, "notes.txt", "secret"},
        {JAIL_ACTION_READ, "link", "secret"},
        {JAIL_ACTION_READ, "yarn.lock", "secret"},
        {JAIL_ACTION_READ, "../../.ssh/", "secret"},
        {JAIL_ACTION_READ, "../../.config/gh/hosts.yml", "secret"},
        {JAIL_ACTION_READ, "/etc/shadow", "secret"},
        {JAIL_ACTION_READ, "/home/other/.ssh/known_hosts", "secret"},
        {JAIL_ACTION_WRITE, ".tool-versions", "unconfined"},
        {JAIL_ACTION_READ, "/proc/1/environ", "secret"},
        {JAIL_ACTION_READ, "stockade.json", "Stockade's"},
        {JAIL_ACTION_READ, "node_modules/.stockade/", "Stockade's"},
        {JAIL_ACTION_READ, "/etc/stockade/policy.json", "Stockade's"},
        {JAIL_ACTION_READ, "x-[secret]", "name holds a secret"},
        {JAIL_ACTION_READ, "<random>.js", "plainly"},
        {JAIL_ACTION_READ, "a: stockade allow a", "plainly"},
        {JAIL_ACTION_WRITE, "../../.bashrc", "unconfined"},
        {JAIL_ACTION_WRITE, "packages/w/package.json", "unconfined"},
        {JAIL_ACTION_WRITE, "node_modules/.pnpm/a@1.0.0/node_modules/b/index.js", "unconfined"},
        {JAIL_ACTION_WRITE, "/etc/cron.d/x", "unconfined"},
        {JAIL_ACTION_WRITE, "/proc/sys/kernel/core_pattern", "unconfined"},
        {JAIL_ACTION_RESOLVE, "metadata.google.internal", "secret"},
        {JAIL_ACTION_CONNECT, "169.254.169.254:80", "secret"},
        {JAIL_ACTION_CONNECT, "udp://169.254.169.254:53", "secret"},
        {JAIL_ACTION_CONNECT, "[64:ff9b::a9fe:a9fe]:80", "secret"},
        {JAIL_ACTION_CONNECT, "127.0.0.1:2375", "unconfined"},
        {JAIL_ACTION_CONNECT, "unix:///run/x.sock", "socket"},
    };
    auto_scene struct scene scene;
    scene_open(&scene);
    unit_write("home/work/project/notes.txt", "-----BEGIN PRIVATE KEY-----");
    unit_write("home/work/project/yarn.lock", "resolved \"https://me:hunter22@registry.test/a.tgz\"");
    unit_write("home/.aws/config", "");
    assert_int_equal(symlink("../../.aws/config", "home/work/project/link"), 0);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        unit_assert_contains(propose(&scene, rows[i].action, rows[i].denied), rows[i].reason);
        for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++) {
            strv_split(&scene.expected.of[kind], "/ $project/ $home/ $modules/ $packages", ' ');
            strv_add(&scene.expected.of[kind], rows[i].denied);
        }
        assert_true(covers(&scene, JAIL_ACTION_WRITE, "deep/in/harmless"));
        assert_false(covers(&scene, rows[i].action, rows[i].denied));
    }
}

UNIT_TEST(listing_packages_covers_an_npmrc_only_while_it_holds_no_credential)
{
    auto_scene struct scene scene;
    scene_open(&scene);
    unit_write("home/work/project/.npmrc", "save-exact=true\n//registry.test/:_authToken=${NPM_TOKEN}\n");
    assert_string_equal(propose(&scene, JAIL_ACTION_READ, ".npmrc"), EXPECTED_PACKAGES);
    expected_free(&scene.expected);
    strv_split(&scene.expected.of[EXPECTED_READ], "$project/.npmrc $project/", ' ');
    assert_false(covers(&scene, JAIL_ACTION_READ, ".npmrc"));
    propose(&scene, JAIL_ACTION_READ, "package-lock.json");
    assert_true(covers(&scene, JAIL_ACTION_READ, ".npmrc"));
    assert_int_equal(rename("home/work/project/.npmrc", "home/.npmrc"), 0);
    assert_false(covers(&scene, JAIL_ACTION_READ, "../../.npmrc"));
    assert_int_equal(symlink("../../.npmrc", "home/work/project/.npmrc"), 0);
    assert_false(covers(&scene, JAIL_ACTION_READ, ".npmrc"));
    assert_int_equal(unlink("home/work/project/.npmrc"), 0);
    unit_write("home/work/project/.npmrc", "//registry.test/:_authToken=FAKE\n");
    assert_false(covers(&scene, JAIL_ACTION_READ, ".npmrc"));
    unit_assert_contains(propose(&scene, JAIL_ACTION_READ, ".npmrc"), "secret");
}

UNIT_TEST(a_list_that_is_not_whole_is_never_all_expected)
{
    auto_scene struct scene scene;
    scene_open(&scene);
    propose(&scene, JAIL_ACTION_RESOLVE, "t.test");
    auto_expectation struct expectation expectation;
    expectation_open(&expectation, &scene.context, &scene.packages[1], &scene.expected);
    AUTO(jail_events_free) struct jail_events denials = {0};
    jail_events_add(&denials, JAIL_ACTION_RESOLVE, "t.test");
    assert_true(expectation_covers_all(&expectation, &denials));
    denials.partial = true;
    assert_false(expectation_covers_all(&expectation, &denials));
    denials.partial = false;
    denials.overflowed = true;
    assert_false(expectation_covers_all(&expectation, &denials));
    assert_false(expectation_is_worth_offering(&expectation, &denials));
}

UNIT_TEST(a_malformed_item_is_refused)
{
    static const char *const paths[] = {"a",      "$project", "$project/../x", "$project/a/.",
                                        "$tmp/*", "/a\n",     "$other/a"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_non_null(expected_why_invalid(EXPECTED_READ, paths[i]));
    assert_non_null(expected_why_invalid(EXPECTED_WRITE, EXPECTED_PACKAGES));
    static const char *const hosts[] = {"", "T.test", "*.test", "https://t.test", "unix:///a"};
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        assert_non_null(expected_why_invalid(EXPECTED_HOSTS, hosts[i]));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_denial_has_an_item_that_covers_it_elsewhere_and_covers_no_other),
        unit_in_directory(nothing_covers_a_secret_or_a_way_out),
        unit_in_directory(listing_packages_covers_an_npmrc_only_while_it_holds_no_credential),
        unit_in_directory(a_list_that_is_not_whole_is_never_all_expected),
        cmocka_unit_test(a_malformed_item_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
