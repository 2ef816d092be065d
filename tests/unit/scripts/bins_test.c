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
        unit_in_directory(a_wrapper_script_goes_if_an_impostor_may_be_behind_it),
        unit_in_directory(a_late_bin_is_linked_once_it_is_a_file_of_the_package),
        unit_in_directory(a_file_that_a_store_shares_keeps_its_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
