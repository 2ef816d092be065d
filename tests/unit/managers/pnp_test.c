#include "managers/formats/inflate.h"
#include "managers/yarn/pnp_map.h"
#include "scripts/pnp_launch.h"
#include "support/sample_tree.h"

#define A ".yarn/unplugged/a-npm-1/node_modules/a"
#define B ".yarn/unplugged/b-npm-1/node_modules/b"
#define ZIPPED "cache/b.zip/node_modules/b"

#define assert_inflates(packed, expected) assert_inflates_to(packed, sizeof(packed) - 1, expected)

/* It must also refuse the stream if that is cut short, or gives another size than it is said to. */
static void assert_inflates_to(const char *packed, size_t length, const char *expected)
{
    const size_t size = strlen(expected);
    auto_free char *out = mem_alloc(size + 2, 1);
    assert_true(inflate_exactly(packed, length, out, size));
    assert_string_equal(out, expected);
    assert_false(inflate_exactly(packed, length - 1, out, size));
    assert_false(inflate_exactly(packed, length, out, size - 1));
    assert_false(inflate_exactly(packed, length, out, size + 1));
}

UNIT_TEST(each_kind_of_block_inflates)
{
    char repeated[306] = "";
    memset(repeated, 'a', 300);
    memcpy(repeated + 300, "bcabc", 6);
    assert_inflates("\x01\x03\x00\xfc\xff\x61\x62\x63", "abc");
    assert_inflates("\x4b\x4c\x1c\x05\xc4\x82\xa4\x64\x20\x02\x00", repeated);
    assert_inflates(
        "\x1d\xc6\x49\x01\x00\x00\x10\x40\xc0\xac\xa3\x7f\x88\x3d\x3c\x20\x2a\x97\x9d\x37\x5e\x1d\x0c",
        "abaabbbabaababbaababaaaabaaabbbbbaa");
    /* A match that starts before the first byte. */
    assert_false(inflate_exactly("\x03\x02\x00", 3, repeated, 3));
}

UNIT_TEST(a_virtual_location_stands_for_a_real_one)
{
    static const char *const cases[][2] = {
        {".yarn/__virtual__/a-virtual-1/0/cache/a.zip", ".yarn/cache/a.zip"},
        {".yarn/__virtual__/a-virtual-1/3/home/a.zip", "../../home/a.zip"},
        {".yarn/__virtual__/a-virtual-1/1", ""},
        {"packages/a", "packages/a"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_free char *real = pnp_map_real_location(cases[i][0]);
        assert_string_equal(real, cases[i][1]);
    }
}

/* The project needs a, which needs b. The map has b at `location`, and the lockfile resolves it to `locked`.
 */
static void put_project(const char *location, const char *locked)
{
    auto_free char *map = str_format(
        "{'dependencyTreeRoots':[{'name':'p','reference':'workspace:.'}],'packageRegistryData':["
        "['p',[['workspace:.',{'packageLocation':'./','packageDependencies':[['a','npm:1.0.0']]}]]],"
        "['a',[['npm:1.0.0',{'packageLocation':'./" A "/','linkType':'HARD',"
        "'packageDependencies':[['a','npm:1.0.0'],['b','npm:1.0.0']]}]]],"
        "['b',[['npm:1.0.0',{'packageLocation':'./%s/','linkType':'HARD'}]]]]}",
        location);
    auto_free char *lock =
        str_format("__metadata: {}\na@npm:1: {resolution: a@npm:1.0.0, dependencies: {b: npm:1}}\n"
                   "b@npm:1: {resolution: %s, bin: {tool: \"it's.js\", sh: a.js}}\n",
                   locked);
    put("package.json", "{'dependencies':{'a':'1'}}");
    put(PNP_RUNTIME, "");
    put(PNP_DATA, map);
    unit_write("yarn.lock", lock);
    put_package(A, "a", "1.0.0", ",'dependencies':{'c':'1'},'bin':{'claimed':'a.js'}");
    put_package(B, "b", "1.0.0", "");
}

UNIT_TEST(identity_and_edges_are_not_a_packages_own_word)
{
    auto_sample struct sample sample = {0};
    put_project(B, "b@npm:1.0.0");
    sample_read(&sample, TREE_ON_DISK);
    sample_is(&sample, B, "b@1.0.0 registry");
    const struct tree_package *a = sample_at(&sample, A);
    assert_true(a->direct && a->edge_count == 1 && a->edges[0].to == sample_at(&sample, B) && !a->bin_count);

    put_package(B, "other", "1.0.0", "");
    sample_read(&sample, TREE_ON_DISK);
    sample_doubts(&sample, B, "another name");
    assert_non_null(sample_at(&sample, A)->identity.doubted_dependency);

    put_project(B, "b@npm:2.0.0");
    sample_read(&sample, TREE_ON_DISK);
    sample_doubts(&sample, B, "no entry");
}

UNIT_TEST(a_broken_map_or_archive_is_bad_input)
{
    put_project(ZIPPED, "b@npm:1.0.0");
    assert_bad_input("lists b@npm:1.0.0, which Yarn has not put on this disk");
    put("cache/b.zip", "This is long enough to be an archive.");
    assert_bad_input("cache/b.zip: the archive is damaged. Remove it");
    put(PNP_DATA, "{}");
    assert_bad_input("has no map of packages as Yarn 3.8 and 4 write it");
}

UNIT_TEST(a_script_gets_the_loaders_once_and_its_dependencies_bins)
{
    auto_sample struct sample sample = {0};
    auto_strv struct strv env = {0}, wrappers = {0};
    put_project(B, "b@npm:1.0.0");
    put(PNP_ESM_LOADER, "");
    sample_read(&sample, TREE_ON_DISK);
    strv_add(&env, "NODE_OPTIONS=--require /other/.pnp.cjs --no-warnings");
    pnp_launch(&sample.tree, sample_at(&sample, A), &(struct pnp_launch_terms){"/n", "/absent"}, &env,
               &wrappers);
    const char *root = sample.tree.root;
    auto_free char *options = str_format(
        "--require %s/.pnp.cjs --experimental-loader file://%s/.pnp.loader.mjs --no-warnings", root, root);
    auto_free char *wrapper = str_format("tool=#!/bin/sh\nexec /n '%s/" B "/it'\\''s.js' \"$@\"\n", root);
    assert_string_equal(strv_getenv(&env, "NODE_OPTIONS"), options);
    assert_int_equal(wrappers.count, 1);
    assert_true(strv_has(&wrappers, wrapper));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kind_of_block_inflates),
        cmocka_unit_test(a_virtual_location_stands_for_a_real_one),
        unit_in_directory(identity_and_edges_are_not_a_packages_own_word),
        unit_in_directory(a_broken_map_or_archive_is_bad_input),
        unit_in_directory(a_script_gets_the_loaders_once_and_its_dependencies_bins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
