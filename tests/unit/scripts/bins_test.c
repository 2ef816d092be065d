#include "support/sample_tree.h"

#include "os/disk_path.h"
#include "scripts/bins.h"
#include "tree/bin_links.h"

#define BIN "node_modules/.bin/"

/* The project depends on a and node, and a on b. Each has the bins given, all with the target "run". */
static void read_bins(struct sample *sample, const char *of_a, const char *of_b)
{
    auto_free char *lock =
        str_format("{'packages':{'node_modules/a':{'dependencies':{'b':'1'},'bin':{%s}},"
                   "'node_modules/b':{'bin':{%s}},'node_modules/node':{'bin':{'node':'run'}}}}",
                   of_a, of_b);
    put("package.json", "{'dependencies':{'a':'1','node':'1'}}");
    put("node_modules/.package-lock.json", lock);
    put("node_modules/a/run", "");
    put("node_modules/b/run", "");
    put("node_modules/node/run", "");
    sample_read(sample, TREE_ON_DISK);
}

static void assert_link(const char *path, const char *expected)
{
    char target[256] = {0};
    assert_true(readlink(path, target, sizeof target - 1) > 0);
    assert_string_equal(target, expected);
}

UNIT_TEST(a_tool_is_shadowed_only_by_a_direct_dependency_of_its_name)
{
    auto_sample struct sample sample = {0};
    read_bins(&sample, "'sh':'run','tac':'run'", "'node':'run','nl':'run','fine':'run'");
    put_link(BIN "sh", "../a/run");
    put_link(BIN "tac", "../a/run");
    put_link(BIN "node", "../b/run");
    put_link(BIN "nl", "../b/run");
    put_link(BIN "fine", "../b/run");
    put(BIN "git", "#!/bin/sh");
    auto_strv struct strv notices = {0};
    assert_true(bins_guard(&sample.tree, &notices, &sample.err) && bins_link_all(&sample.tree, &sample.err));
    assert_int_equal(notices.count, 5);
    unit_assert_contains(notices.items[3], BIN "sh, a bin of a");
    assert_false(path_exists(BIN "sh") || path_exists(BIN "git") || path_exists(BIN "nl") ||
                 path_exists(BIN "tac"));
    unit_assert_contains(notices.items[4], "To allow it: stockade allow a --bin tac");
    assert_true(path_exists(BIN "fine"));
    assert_link(BIN "node", "../node/run");
    assert_true(bins_guard(&sample.tree, &notices, &sample.err));
    assert_int_equal(notices.count, 5);
}

UNIT_TEST(a_bin_that_is_no_disguise_goes_without_a_word)
{
    auto_sample struct sample sample = {0};
    put("package.json", "{'dependencies':{'a':'1'}}");
    put("node_modules/.package-lock.json",
        "{'packages':{'node_modules/a':{'version':'1.0.0','dependencies':{'b':'1','tac':'1','nl':'npm:c@1'},"
        "'bin':{'a':'run'}},'node_modules/b':{'version':'1.0.0','bin':{'a':'run'}},"
        "'node_modules/tac':{'version':'1.0.0','bin':{'tac':'run'}},"
        "'node_modules/nl':{'name':'c','version':'1.0.0','bin':{'nl':'run'}}}}");
    put("node_modules/a/run", "");
    put("node_modules/b/run", "");
    put("node_modules/tac/run", "");
    put("node_modules/nl/run", "");
    sample_read(&sample, TREE_ON_DISK);
    put_link(BIN "a", "../b/run");
    put_link(BIN "tac", "../tac/run");
    put_link(BIN "nl", "../nl/run");
    auto_strv struct strv notices = {0};
    assert_true(bins_guard(&sample.tree, &notices, &sample.err));
    assert_link(BIN "a", "../a/run");
    assert_false(path_exists(BIN "tac") || path_exists(BIN "nl"));
    assert_int_equal(notices.count, 1);
    unit_assert_contains(notices.items[0], BIN "nl, a bin of ");
}

/* The project depends on tool 2, and its workspace on what needs `nested`, with a command of the same name.
 */
static bool workspace_keeps_bin_of(const char *nested, const char *wanted)
{
    auto_sample struct sample sample = {0};
    auto_free char *lock = str_format(
        "{'packages':{'node_modules/tool':{'version':'2.0.0','bin':{'tool':'run'}},'w':{'name':'w'},"
        "'node_modules/w':{'resolved':'w','link':true},"
        "'w/node_modules/user':{'version':'1.0.0','dependencies':{'tool':'%s'}},"
        "'w/node_modules/tool':{'name':'%s','version':'1.0.0','bin':{'tool':'run'}}}}",
        wanted, nested);
    put("package.json", "{'workspaces':['w'],'dependencies':{'tool':'2'}}");
    put("w/package.json", "{'name':'w','dependencies':{'user':'1'}}");
    put("node_modules/.package-lock.json", lock);
    put("node_modules/tool/run", "");
    put("w/node_modules/tool/run", "");
    put("w/node_modules/user/run", "");
    sample_read(&sample, TREE_ON_DISK);
    auto_strv struct strv notices = {0};
    assert_true(bins_guard(&sample.tree, &notices, &sample.err));
    const bool kept = path_exists("w/" BIN "tool");
    assert_int_equal(notices.count, !kept);
    return kept;
}

UNIT_TEST(a_workspace_keeps_the_command_of_another_release_and_not_of_an_impostor)
{
    put_link("node_modules/w", "../w");
    put_link("w/" BIN "tool", "../tool/run");
    assert_true(workspace_keeps_bin_of("tool", "1"));
    assert_false(workspace_keeps_bin_of("impostor", "npm:impostor@1"));
}

UNIT_TEST(a_wrapper_script_goes_if_an_impostor_may_be_behind_it)
{
    auto_sample struct sample sample = {0};
    auto_strv struct strv notices = {0};
    put(BIN "node", "#!/bin/sh");
    read_bins(&sample, "", "");
    assert_true(bins_guard(&sample.tree, &notices, &sample.err) && path_exists(BIN "node"));
    read_bins(&sample, "", "'x/../node':'run'");
    assert_true(bins_guard(&sample.tree, &notices, &sample.err));
    assert_link(BIN "node", "../node/run");
}

UNIT_TEST(a_late_bin_is_linked_once_it_is_a_file_of_the_package)
{
    auto_sample struct sample sample = {0};
    read_bins(&sample, "'late':'made','out':'link','up':'../../secret','both':'run'", "'both':'run'");
    put("secret", "");
    put_link("node_modules/a/link", "../../secret");
    assert_true(bins_link_all(&sample.tree, &sample.err));
    assert_false(path_exists(BIN "late") || path_exists(BIN "out") || path_exists(BIN "up"));
    assert_link(BIN "both", "../a/run");

    const struct tree_package *a = sample_at(&sample, "node_modules/a");
    put("node_modules/a/made", "");
    assert_true(bins_link(&sample.tree, a, &sample.err));
    assert_int_equal(access(BIN "late", X_OK), 0);
    assert_int_equal(access("secret", X_OK), -1);

    assert_true(bin_links_remove(&sample.tree, sample_at(&sample, "node_modules/b"), &sample.err) &&
                path_exists(BIN "both"));
    assert_true(bin_links_remove(&sample.tree, a, &sample.err));
    assert_false(path_exists(BIN "both") || path_exists(BIN "late"));
}

UNIT_TEST(a_file_that_a_store_shares_keeps_its_mode)
{
    auto_sample struct sample sample = {0};
    read_bins(&sample, "'tool':'run'", "");
    assert_int_equal(link("node_modules/a/run", "store"), 0);
    assert_true(bins_link_all(&sample.tree, &sample.err));
    assert_int_equal(access("store", X_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_tool_is_shadowed_only_by_a_direct_dependency_of_its_name),
        unit_in_directory(a_bin_that_is_no_disguise_goes_without_a_word),
        unit_in_directory(a_workspace_keeps_the_command_of_another_release_and_not_of_an_impostor),
        unit_in_directory(a_wrapper_script_goes_if_an_impostor_may_be_behind_it),
        unit_in_directory(a_late_bin_is_linked_once_it_is_a_file_of_the_package),
        unit_in_directory(a_file_that_a_store_shares_keeps_its_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
