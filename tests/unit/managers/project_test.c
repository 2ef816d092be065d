#include "support/sample_tree.h"

#include "managers/manager.h"
#include "managers/workspaces.h"

#include <sys/file.h>

static void assert_members(const char *patterns, const char *expected)
{
    auto_free char *manifest = str_format("{'workspaces':%s}", patterns);
    put("package.json", manifest);
    struct error err;
    auto_project struct project project = {0};
    assert_true(project_find(".", NULL, &project, &err));
    auto_strv struct strv members = {0};
    workspaces_list(project.root, &project.workspaces, &members);
    auto_free char *actual = strv_join(&members, " ");
    assert_string_equal(actual, expected);
}

UNIT_TEST(workspace_patterns_are_globs)
{
    static const char *const dirs[] = {"p/a", "p/b", "p/b/deep", "p/.hidden", "p/a/node_modules/x", "tool"};
    for (size_t i = 0; i < COUNT_OF(dirs); i++)
        put_package(dirs[i], "any", "1.0.0", "");
    put("p/empty/README", "");
    assert_members("['./p/*/']", "p/a p/b");
    assert_members("{'packages':['p/**','!p/b']}", "p/a p/b/deep");
    assert_members("['{tool,p/{a,c}}','.']", "p/a tool");
    assert_members("['**/deep','p/a/node_modules/*']", "p/b/deep");
    put("pnpm-workspace.yaml", "packages:\n  - tool # only\n");
    assert_members("['p/*']", "tool");
}

UNIT_TEST(patterns_past_the_limit_are_refused)
{
    put("package.json",
        "{'workspaces':['{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}']}");
    assert_bad_input("limit of 4096 patterns");
    put("package.json", "{'workspaces':'p/*'}");
    assert_bad_input("must be a list");
}

UNIT_TEST(a_member_belongs_to_the_root_that_lists_it)
{
    put("package.json", "{'workspaces':['p/*']}");
    put("p/a/package.json", "{}");
    put("p/a/stockade.json", "{}");
    put("p/a/src/x", "");
    put("other/package.json", "{}");
    struct error err;
    auto_project struct project member = {0}, other = {0};
    assert_true(project_find("p/a/src", NULL, &member, &err) && project_find("other", NULL, &other, &err));
    assert_string_equal(path_below(member.member, member.root), "p/a");
    assert_string_equal(path_below(member.start, member.root), "p/a/src");
    unit_assert_contains(member.warnings.items[0], "p/a/stockade.json is ignored");
    assert_string_equal(path_name(other.root), "other");
    assert_null(other.member);
}

UNIT_TEST(a_linked_worktree_has_the_main_git_directory)
{
    put("main/.git/worktrees/w/commondir", "../..\n");
    put("w/.git", "gitdir: ../main/.git/worktrees/w\r\n");
    put("w/app/package.json", "{}");
    struct error err;
    auto_project struct project project = {0};
    assert_true(project_find("w/app", NULL, &project, &err));
    assert_true(str_ends(project.git, "/main/.git") && str_ends(project.git_worktree, "/worktrees/w"));
    assert_string_equal(path_name(project.git_top), "w");
}

UNIT_TEST(the_lock_keeps_others_out_until_it_is_dropped)
{
    put("package.json", "{}");
    struct error err;
    auto_project struct project project = {0};
    assert_true(project_find(".", NULL, &project, &err) && project_lock(&project, NULL, &err) &&
                project_lock(&project, NULL, &err));
    auto_fd int other = dir_open(AT_FDCWD, ".");
    assert_int_equal(flock(other, LOCK_EX | LOCK_NB), -1);
    project_unlock(&project);
    assert_int_equal(flock(other, LOCK_EX | LOCK_NB), 0);
}

/* `expected` is the manager's name, or a part of the error. */
static void assert_manager(const char *manifest, const char *flag, const char *expected)
{
    put("package.json", manifest);
    struct error err;
    auto_project struct project project = {0};
    if (project_find(".", flag, &project, &err))
        assert_string_equal(project.manager->name, expected);
    else
        unit_assert_contains(strlen(expected) > strlen("Yarn 1") ? err.text : "", expected);
}

UNIT_TEST(the_manager_is_told_by_the_flag_the_field_or_the_lockfile)
{
    assert_manager("{}", NULL, "npm");
    assert_manager("{}", "bun", "Bun");
    assert_manager("{}", "pip", "--pm takes");
    assert_manager("{'packageManager':'yarn@4.1.0+sha512.ab'}", NULL, "Yarn 4");
    assert_manager("{'packageManager':'deno@2'}", NULL, "Stockade works under");
    assert_manager("{'packageManager':'pnpm@9'}", "npm", "Change one of them");
    assert_manager("{'devEngines':{'packageManager':{'name':'pnpm'}}}", NULL, "pnpm");
    put("yarn.lock", "# yarn lockfile v1\n");
    assert_manager("{}", NULL, "Yarn 1");
    assert_manager("{'packageManager':'pnpm@9'}", NULL, "but the lockfile is");
    assert_manager("{'packageManager':'pnpm@9'}", "pnpm", "pnpm");
    put("yarn.lock", "__metadata:\n");
    assert_manager("{}", NULL, "Yarn 4");
    put("pnpm-lock.yaml", "");
    assert_manager("{}", NULL, "both pnpm-lock.yaml and yarn.lock");
    assert_manager("{'packageManager':'pnpm@9'}", NULL, "pnpm");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(workspace_patterns_are_globs),
        unit_in_directory(patterns_past_the_limit_are_refused),
        unit_in_directory(a_member_belongs_to_the_root_that_lists_it),
        unit_in_directory(a_linked_worktree_has_the_main_git_directory),
        unit_in_directory(the_lock_keeps_others_out_until_it_is_dropped),
        unit_in_directory(the_manager_is_told_by_the_flag_the_field_or_the_lockfile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
