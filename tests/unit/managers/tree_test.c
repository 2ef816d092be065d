#include "os/json_file.h"
#include "support/sample_tree.h"

#define URL(name) "'resolved':'https://mirror.test/" name "/-/" name "-1.0.0.tgz'"

/* Writes both manifests' members, and makes a directory for each entry. */
static void put_npm(const char *root, const char *entries)
{
    auto_free char *manifest = str_format("{%s}", root);
    auto_free char *lock = str_format("{'lockfileVersion':3,'packages':{%s}}", entries);
    put("package.json", manifest);
    put("node_modules/.package-lock.json", lock);
    struct error err;
    auto_json json_t *parsed = json_read("node_modules/.package-lock.json", 0, &err);
    const char *location;
    const json_t *entry;
    json_object_foreach (json_object_get(parsed, "packages"), location, entry)
        if (path_stays_inside(location) && !json_object_get(entry, "link"))
            assert_true(dir_make_all(location, 0777, &err));
}

/* What the package at node_modules/x is, when the project asks for it so. */
static void assert_x(const char *root, const char *entries, const char *expected)
{
    put_npm(root, entries);
    auto_sample struct sample sample = {0};
    sample_read(&sample, TREE_ON_DISK);
    sample_is(&sample, "node_modules/x", expected);
}

#define X(fields) "'node_modules/x':{'version':'1.0.0'" fields "}"
#define VIA_A(spec) "'node_modules/a':{'version':'1.0.0','dependencies':{'x':'" spec "'}},"

UNIT_TEST(a_range_a_tag_or_an_alias_is_the_registrys_at_any_address)
{
    assert_x("'dependencies':{'x':'^1'}", X("," URL("x")), "x@1.0.0 registry");
    assert_x("'dependencies':{'x':'latest'}", X(), "x@1.0.0 registry");
    assert_x("'devDependencies':{'x':''}", X(",'resolved':'https://mirror.test/-/blob/91f'"),
             "x@1.0.0 registry");
    assert_x("'dependencies':{'x':'npm:@s/y@1'}", X(",'name':'@s/y'"), "x (@s/y@1.0.0) registry");
}

UNIT_TEST(no_other_spec_is_whatever_its_address_looks_like)
{
    put("node_modules/x/package.json", "{}");
    assert_x("'dependencies':{'x':'https://mirror.test/x/-/x-1.0.0.tgz'}", X("," URL("x")),
             "x@1.0.0 tarball:https://mirror.test/x/-/x-1.0.0.tgz");
    assert_x("'dependencies':{'x':'x.tgz'}", X(",'resolved':'file:x.tgz'"), "x@1.0.0 file:x.tgz");
    assert_x("'dependencies':{'x':'o/r'}", X(",'resolved':'git+ssh://git.test/r.git#1'"),
             "x@1.0.0 git:git+ssh://git.test/r.git#1");
    assert_x("'dependencies':{'x':'1'}", X(",'resolved':'file:x.tgz'"), "x@1.0.0 file:x.tgz");
    assert_x("'dependencies':{'a':'1','x':'1'}",
             VIA_A("https://t.test/x") X(",'resolved':'https://t.test/x'"),
             "x@1.0.0 tarball:https://t.test/x");
}

UNIT_TEST(overrides_replace_the_spec)
{
    assert_x("'dependencies':{'a':'1'},'overrides':{'x':'npm:y@1'}", VIA_A("1") X(",'name':'y'"),
             "x (y@1.0.0) registry");
    assert_x("'dependencies':{'a':'1'},'overrides':{'a':{'x':'1'}}", VIA_A("https://t.test/x") X(),
             "x@1.0.0 registry");
    assert_x("'dependencies':{'a':'1','x':'1'},'overrides':{'x':'$x'}", VIA_A("o/r") X(), "x@1.0.0 registry");
    assert_x("'dependencies':{'a':'1'},'overrides':{'x@<2':{'.':'npm:y'}}", VIA_A("1") X(",'name':'y'"),
             "x (y@1.0.0) registry");
    assert_x("'dependencies':{'a':'1'},'overrides':{'b':{'x':'https://t.test/x'}}",
             VIA_A("1") X(",'resolved':'https://t.test/x'"), "x@1.0.0 tarball:https://t.test/x");
}

UNIT_TEST(an_override_that_may_not_apply_excuses_no_url)
{
    assert_x("'dependencies':{'a':'1'},'overrides':{'b':{'x':'1'}}",
             VIA_A("https://t.test/x") X(",'resolved':'https://t.test/x'"),
             "x@1.0.0 tarball:https://t.test/x");
}

UNIT_TEST(an_entry_that_was_repointed_or_that_lies_is_doubted)
{
    auto_sample struct sample sample = {0};
    put_npm("'dependencies':{'a':'1','b':'1','c':'1','d':'1','e':'npm:other'}",
            "'node_modules/a':{'name':'other'},'node_modules/b':{" URL(
                "other") "},'node_modules/e':{},"
                         "'node_modules/c':{'hasInstallScript':true},'node_modules/"
                         "d':{'version':'1.0.0','hasInstallScript':true}," X());
    put_package("node_modules/c", "other", "1.0.0", "");
    put_package("node_modules/d", "d", "2.0.0", "");
    sample_read(&sample, TREE_ON_DISK);
    sample_doubts(&sample, "node_modules/a", "another package than");
    sample_doubts(&sample, "node_modules/b", "another package's address");
    sample_doubts(&sample, "node_modules/c", "another name");
    sample_doubts(&sample, "node_modules/d", "another version");
    sample_doubts(&sample, "node_modules/e", "another package than");
    sample_doubts(&sample, "node_modules/x", "nothing in the project");
}

UNIT_TEST(a_dependency_cannot_supply_the_registrys_package)
{
    auto_sample struct sample sample = {0};
    put_npm("'dependencies':{'a':'1'}",
            "'node_modules/a':{'version':'1.0.0'," URL(
                "a") ",'hasShrinkwrap':true,'dependencies':{'x':'1','y':'1','z':'1'}},"
                     "'node_modules/a/node_modules/x':{'version':'1.0.0','inBundle':true},"
                     "'node_modules/a/node_modules/y':{'version':'1.0.0','resolved':'https://t.test/y/-/"
                     "y-1.0.0.tgz'},"
                     "'node_modules/a/node_modules/z':{'version':'1.0.0'," URL("z") "}");
    sample_read(&sample, TREE_ON_DISK);
    sample_is(&sample, "node_modules/a/node_modules/x", "x@1.0.0 bundled:a@1.0.0");
    sample_doubts(&sample, "node_modules/a/node_modules/y", "shrinkwrap");
    sample_is(&sample, "node_modules/a/node_modules/z", "z@1.0.0 registry");
}

UNIT_TEST(edges_lead_where_node_would_look)
{
    auto_sample struct sample sample = {0};
    put_npm("'workspaces':['w'],'dependencies':{'a':'1','lib':'file:lib'}",
            "'node_modules/a':{'dependencies':{'x':'2','w':'*'},'optionalDependencies':{'gone':'1'}},"
            "'node_modules/a/node_modules/x':{},'node_modules/w':{'link':true,'resolved':'w'},'w':{},"
            "'node_modules/lib':{'link':true,'resolved':'lib'},'lib':{'dev':true}," X());
    put("w/package.json", "{'name':'w','devDependencies':{'x':'1'}}");
    put("lib/package.json", "{'scripts':{'prepare':'make'}}");
    put_link("node_modules/w", "../w");
    put_link("node_modules/lib", "../lib");
    sample_read(&sample, TREE_ON_DISK);
    const struct tree_package *a = sample_at(&sample, "node_modules/a"), *lib = sample_at(&sample, "lib");
    assert_null(a->edges[0].to);
    assert_ptr_equal(a->edges[1].to, sample_at(&sample, "node_modules/a/node_modules/x"));
    assert_int_equal(a->edges[2].to->role, TREE_WORKSPACE);
    assert_true(sample_at(&sample, "node_modules/x")->direct && !a->edges[1].to->direct);
    assert_true(lib->role == TREE_LINKED && lib->dev);
    assert_string_equal(lib->scripts[TREE_PREPARE], "make");
}

UNIT_TEST(scripts_are_those_that_npm_would_run)
{
    auto_sample struct sample sample = {0};
    put_npm("", "'node_modules/gyp':{},'node_modules/off':{},'node_modules/unlisted':{},'node_modules/"
                "latin':{'hasInstallScript':true}");
    put("node_modules/gyp/package.json", "{'scripts':{'prepare':'no'}}");
    put("node_modules/gyp/binding.gyp", "");
    put("node_modules/off/package.json", "{'gypfile':false}");
    put("node_modules/off/binding.gyp", "");
    put_package("node_modules/unlisted", "unlisted", "1.0.0", "");
    put_package("node_modules/latin", "latin", "1.0.0", ",'author':'J\xf6rg \\ud83d'");
    sample_read(&sample, TREE_ON_DISK);
    assert_string_equal(sample_at(&sample, "node_modules/gyp")->identity.commands[LIFECYCLE_INSTALL],
                        "node-gyp rebuild");
    assert_null(sample_at(&sample, "node_modules/gyp")->scripts[TREE_PREPARE]);
    assert_false(sample_at(&sample, "node_modules/off")->has_scripts);
    assert_false(sample_at(&sample, "node_modules/unlisted")->has_scripts);
    assert_true(sample_at(&sample, "node_modules/latin")->has_scripts);
}

UNIT_TEST(the_lockfile_alone_gives_identity)
{
    auto_sample struct sample sample = {0};
    put("package.json", "\xef\xbb\xbf{'dependencies':{'x':'1'}}\r\n");
    put("package-lock.json",
        "\xef\xbb\xbf{\r\n'packages' : {'':{},\r\n" X(",'hasInstallScript':true") "}}\r\n");
    sample_read(&sample, TREE_EITHER);
    sample_is(&sample, "node_modules/x", "x@1.0.0 registry");
    assert_true(sample_at(&sample, "node_modules/x")->identity.commands_unknown);
    assert_false(sample_try(&sample, TREE_ON_DISK));
    assert_int_equal(sample.err.code, ENOENT);
}

UNIT_TEST(a_lockfile_cannot_lead_elsewhere)
{
    put_npm("", "'node_modules/../../x':{}");
    assert_bad_input("not a plain path");
    put_npm("", "'/etc':{}");
    assert_bad_input("not a plain path");
    put_npm("", "'src':{'link':true,'resolved':'x'}");
    assert_bad_input("is not in a node_modules");
    put_npm("", X(",'hasInstallScript':true"));
    assert_int_equal(rename("node_modules/x", "elsewhere"), 0);
    put_link("node_modules/x", "../elsewhere");
    assert_bad_input("a link or a file is in its way");
}

UNIT_TEST(broken_files_are_named_with_the_place)
{
    put_npm("", "'node_modules/x':{'version':1}");
    assert_bad_input("\"version\" of \"node_modules/x\" must be a string");
    put_npm("", X() "," X());
    assert_bad_input("listed twice");
    put_npm("", X(",'hasInstallScript':true"));
    put("node_modules/x/package.json", "{\n'name' 1}");
    assert_bad_input("node_modules/x/package.json:2:8: ");
    put("node_modules/.package-lock.json", "{'packages':{\n\n'a':{},}}");
    assert_bad_input(".package-lock.json:3:8: ");
    put("node_modules/.package-lock.json", "{'lockfileVersion':99,'packages':{}}");
    assert_bad_input("lockfileVersion 99 is newer");
    put("package.json", "{'dependencies':{'x':1}}");
    assert_bad_input("package.json: \"x\" in \"dependencies\" must be a string");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_range_a_tag_or_an_alias_is_the_registrys_at_any_address),
        unit_in_directory(no_other_spec_is_whatever_its_address_looks_like),
        unit_in_directory(overrides_replace_the_spec),
        unit_in_directory(an_override_that_may_not_apply_excuses_no_url),
        unit_in_directory(an_entry_that_was_repointed_or_that_lies_is_doubted),
        unit_in_directory(a_dependency_cannot_supply_the_registrys_package),
        unit_in_directory(edges_lead_where_node_would_look),
        unit_in_directory(scripts_are_those_that_npm_would_run),
        unit_in_directory(the_lockfile_alone_gives_identity),
        unit_in_directory(a_lockfile_cannot_lead_elsewhere),
        unit_in_directory(broken_files_are_named_with_the_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
