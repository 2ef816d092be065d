#include "base/str.h"
#include "managers/git/skeleton.h"
#include "managers/pnpm/pnpm.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/json_file.h"
#include "support/unit.h"

/* Makes `copy` from `source`, as for a project of pnpm's. */
static void make_skeleton(void)
{
    struct error err;
    auto_git_layout struct git_layout layout = {0};
    auto_free char *source = path_resolve("source", &err);
    assert_true(dir_remove(AT_FDCWD, "copy", &err));
    assert_true(git_layout_read(&layout, source, "", NULL, &err));
    assert_true(
        git_skeleton_make(&layout, git_recipe_find(&pnpm_manager, source, NULL), source, "copy", NULL, &err));
}

static bool keeps_spec(const char *spec)
{
    auto_json json_t *manifest = json_pack("{s{ss}}", "devDependencies", "a", spec);
    auto_free char *text = json_dumps(manifest, 0);
    unit_write("source/package.json", text);
    make_skeleton();
    struct error err;
    auto_json json_t *copy = json_read("copy/package.json", 0, &err);
    return json_object_size(json_object_get(copy, "devDependencies")) == 1;
}

UNIT_TEST(a_spec_is_kept_unless_it_leads_out_of_the_repository)
{
    static const char *const kept[] = {"^1.2",
                                       "~1.2",
                                       "npm:@s/b@1",
                                       "file:./tools/a",
                                       "workspace:*",
                                       "owner/name#v1",
                                       "https://example.test/a.tgz",
                                       "git+ssh://git@example.test:team/a.git#semver:^1",
                                       "patch:a@npm%3A1#~/a.patch"};
    static const char *const dropped[] = {"/etc",
                                          " /etc",
                                          "file:/etc",
                                          "file:///etc",
                                          "FILE:/etc",
                                          "~/a",
                                          "file:~/a",
                                          "../a",
                                          "link:a/../../b",
                                          "portal:..",
                                          "npm:b@file:/etc",
                                          "file:%2e%2e/a",
                                          "patch:a@file%3A%2Fetc#x",
                                          "git+file:///a",
                                          "exec:./a.js",
                                          "..\\a",
                                          "${HOME}",
                                          "npm:1.0.0::__archiveUrl=x"};
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        if (!keeps_spec(kept[i]))
            fail_msg("%s was dropped", kept[i]);
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        if (keeps_spec(dropped[i]))
            fail_msg("%s was kept", dropped[i]);
}

static bool keeps_lockfile(const char *text)
{
    unit_write("source/package.json", "{}");
    unit_write("source/pnpm-lock.yaml", text);
    make_skeleton();
    return path_exists("copy/pnpm-lock.yaml");
}

UNIT_TEST(so_is_a_lockfile)
{
    assert_true(keeps_lockfile(
        "importers: {packages/a: {dependencies: {b: {version: 'link:../b'}}}}\n"
        "packages: {b@1.0.0: {deprecated: 'Sorry: see /docs...', resolution: {integrity: sha512-/a==}}}"));
    assert_false(keeps_lockfile("importers: {a: {dependencies: {b: {version: 'link:../../b'}}}}"));
    assert_false(keeps_lockfile("importers: {../a: {}}"));
    assert_false(keeps_lockfile("packages: {b: {resolution: {directory: /etc}}}"));
    assert_false(keeps_lockfile("snapshots: {b: {dependencies: {funding: 'link:/etc'}}}"));
    assert_false(keeps_lockfile("importers: {../a: {}}\n---\nimporters: {}"));
}

UNIT_TEST(scripts_settings_and_patterns_stay_behind)
{
    unit_write("source/package.json",
               "{\"scripts\": {\"prepare\": \"x\"}, \"packageManager\": \"pnpm@https://x\", "
               "\"pnpm\": {\"configDependencies\": {\"a\": \"1\"}}}");
    unit_write("source/pnpm-lock.yaml", "");
    unit_write("source/pnpm-workspace.yaml",
               "packages: ['*', '../*']\npnpmfile: x\ncatalog: {a: '1', b: 'file:/etc'}");
    unit_write("source/a/package.json", "{}");
    unit_write("source/{..,b}/package.json", "{}");
    unit_write("source/.pnpmfile.cjs", "");
    make_skeleton();
    struct error err;
    auto_json json_t *both = json_pack("[oo]", json_read("copy/package.json", 0, &err),
                                       json_read("copy/pnpm-workspace.yaml", 0, &err));
    auto_free char *text = json_dumps(both, JSON_COMPACT);
    assert_string_equal(
        text, "[{\"private\":true,\"pnpm\":{}},{\"catalog\":{\"a\":\"1\"},\"packages\":[\"a\",\".\"]}]");
    assert_false(path_exists("copy/.pnpmfile.cjs"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_spec_is_kept_unless_it_leads_out_of_the_repository),
        unit_in_directory(so_is_a_lockfile),
        unit_in_directory(scripts_settings_and_patterns_stay_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
