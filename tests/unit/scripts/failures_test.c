/* A failure while a script's call is put together must not give the script more, or a wrong setting. */
#include "support/sample_tree.h"

#include "scripts/file_rules.h"
#include "scripts/project/project_marker.h"
#include "scripts/registries.h"
#include "scripts/repository.h"

#include <sys/resource.h>
#include <sys/stat.h>

/* Lets no file be opened, and returns the limit to restore. */
static struct rlimit forbid_descriptors(void)
{
    struct rlimit before;
    assert_int_equal(getrlimit(RLIMIT_NOFILE, &before), 0);
    assert_int_equal(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, before.rlim_max}), 0);
    return before;
}

static struct script_context read_project(struct sample *sample, struct user_dirs *user_dirs)
{
    put("package.json", "{'dependencies':{'a':'1'},'scripts':{'install':'touch ran'}}");
    put("node_modules/.package-lock.json", "{'packages':{'node_modules/a':{}}}");
    put_package("node_modules/a", "a", "1.0.0", "");
    sample_read(sample, TREE_ON_DISK);
    assert_true(user_dirs_find(user_dirs, &sample->err));
    return (struct script_context){
        .project = &sample->project, .tree = &sample->tree, .user_dirs = user_dirs};
}

UNIT_TEST(a_scope_is_refused_if_its_sensitive_directories_cannot_be_listed)
{
    auto_sample struct sample sample = {0};
    auto_user_dirs struct user_dirs user_dirs = {0};
    const struct script_context context = read_project(&sample, &user_dirs);
    const struct tree_package *package = sample_at(&sample, "node_modules/a");
    const struct permit permit = {.read = SCOPE_PROJECT};
    auto_call struct call control = {0}, call = {0};
    assert_true(file_rules_grant(&context, package, &permit, &control, &sample.err));
    const struct rlimit limit = forbid_descriptors();
    const bool granted = file_rules_grant(&context, package, &permit, &call, &sample.err);
    setrlimit(RLIMIT_NOFILE, &limit);
    assert_false(granted);
    assert_int_equal(sample.err.kind, ERROR_REFUSED);
}

UNIT_TEST(a_plan_for_the_whole_disk_hides_the_systems_secrets)
{
    auto_sample struct sample sample = {0};
    auto_user_dirs struct user_dirs user_dirs = {0};
    const struct script_context context = read_project(&sample, &user_dirs);
    auto_call struct call call = {0};
    assert_true(file_rules_grant(&context, sample_at(&sample, "node_modules/a"),
                                 &(struct permit){.read = SCOPE_DISK}, &call, &sample.err));
    auto_strv struct strv hidden = {0};
    for (size_t i = 0; i < call.plan.rule_count; i++)
        if (call.plan.rules[i].access == JAIL_HIDE)
            strv_add(&hidden, call.plan.rules[i].path);
    assert_true(strv_has(&hidden, "/etc/shadow*") && strv_has(&hidden, "/run/secrets"));
}

UNIT_TEST(the_repository_is_not_shown_if_git_cannot_be_asked_for_its_hooks_path)
{
    auto_sample struct sample sample = {0};
    auto_user_dirs struct user_dirs user_dirs = {0};
    auto_call struct call call = {0};
    put(".git/HEAD", "");
    put("git", "#!/bin/sh\necho hooks\n");
    assert_int_equal(chmod("git", 0700), 0);
    read_project(&sample, &user_dirs);
    strv_setenv(&call.env, "PATH", sample.project.root);
    assert_true(repository_show(&sample.project, false, &call, &sample.err));
    assert_string_equal(strv_getenv(&call.env, "GIT_CONFIG_VALUE_0"), "hooks");
    const struct rlimit limit = forbid_descriptors();
    const bool shown = repository_show(&sample.project, false, &call, &sample.err);
    setrlimit(RLIMIT_NOFILE, &limit);
    assert_false(shown);
    unit_assert_contains(sample.err.text, "core.hooksPath");
}

static bool may_read_other_scope(struct sample *sample)
{
    const struct script_context context = {.project = &sample->project, .user_dirs = &(struct user_dirs){0}};
    char own[] = "a", other[] = "@corp/b";
    AUTO(registries_free) struct registries registries = {0};
    registries_find(&registries, &context);
    return registries_agree(&registries, &(struct identity){.name = own}, &(struct identity){.name = other});
}

UNIT_TEST(every_scope_counts_as_private_if_the_registry_settings_cannot_be_read)
{
    auto_sample struct sample sample = {0};
    put("package.json", "{}");
    assert_true(project_find(".", "pnpm", &sample.project, &sample.err));
    assert_true(may_read_other_scope(&sample));
    put("node_modules/.modules.yaml", "registries: [");
    assert_false(may_read_other_scope(&sample));
}

UNIT_TEST(the_projects_scripts_cannot_be_noted_as_owed_while_their_old_marker_stays)
{
    auto_sample struct sample sample = {0};
    auto_user_dirs struct user_dirs user_dirs = {0};
    read_project(&sample, &user_dirs);
    auto_free char *blocker = str_format("node_modules/.stockade/ran/%s.json/file", hash_text("").hex);
    put(blocker, "");
    assert_false(project_marker_set_owed(&sample.tree, sample.tree.packages, &sample.err));
    unit_assert_contains(sample.err.text, "node_modules/.stockade/ran/");
}

UNIT_TEST(node_is_asked_for_its_version_if_its_headers_do_not_say)
{
    auto_sample struct sample sample = {0};
    auto_user_dirs struct user_dirs user_dirs = {0};
    auto_free char *top = mem_check(realpath(".", NULL)), *path = str_copy(getenv("PATH"));
    auto_free char *bin = path_join(top, "node/bin");
    put("node/include/node/node.h", "");
    put("node/bin/node", "#!/bin/sh\n[ $1 = --version ] && echo v22.1.0 || echo $0\n");
    put("project/package.json", "{}");
    assert_true(chmod("node/bin/node", 0700) == 0 && chdir("project") == 0);
    read_project(&sample, &user_dirs);
    auto_script_context struct script_context context = {0};
    setenv("PATH", bin, 1);
    script_context_open(&context, &sample.project, &sample.tree, INSTALL_PLAIN, &user_dirs);
    setenv("PATH", path, 1);
    assert_int_equal(chdir(top), 0);
    assert_non_null(context.toolchain.node_dir);
    assert_string_equal(context.node_abi, "v22");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_scope_is_refused_if_its_sensitive_directories_cannot_be_listed),
        unit_in_directory(a_plan_for_the_whole_disk_hides_the_systems_secrets),
        unit_in_directory(the_repository_is_not_shown_if_git_cannot_be_asked_for_its_hooks_path),
        unit_in_directory(every_scope_counts_as_private_if_the_registry_settings_cannot_be_read),
        unit_in_directory(the_projects_scripts_cannot_be_noted_as_owed_while_their_old_marker_stays),
        unit_in_directory(node_is_asked_for_its_version_if_its_headers_do_not_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
