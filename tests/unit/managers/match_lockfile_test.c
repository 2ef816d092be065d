#include "os/disk_path.h"
#include "support/sample_tree.h"

#define STORE "node_modules/.pnpm/"
#define A STORE "a@1.0.0/node_modules/a"
#define X STORE "x@1.0.0_p/node_modules/x"

/* The project needs a, which needs x, and may have it. */
static void put_pnpm(const char *root, const char *resolution)
{
    auto_free char *manifest = str_format("{'dependencies':{'a':'1'}%s}", root);
    auto_free char *lock =
        str_format("lockfileVersion: '9.0'\nimporters: {.: {dependencies: {a: {version: 1.0.0}}}}\n"
                   "packages: {a@1.0.0: {}, x@1.0.0: {resolution: {%s}}}\nsnapshots:\n"
                   "  a@1.0.0: {optionalDependencies: {x: 1.0.0(p@1.0.0)}}\n  x@1.0.0(p@1.0.0): {}\n",
                   resolution);
    put("package.json", manifest);
    put("pnpm-lock.yaml", lock);
    put(STORE "lock.yaml", lock);
    if (path_exists(A))
        return;
    put_package(A, "a", "1.0.0", ",'optionalDependencies':{'x':'1'}");
    put_package(X, "x", "1.0.0", "");
    put_link("node_modules/a", ".pnpm/a@1.0.0/node_modules/a");
    put_link(STORE "a@1.0.0/node_modules/x", "../../x@1.0.0_p/node_modules/x");
}

UNIT_TEST(pnpm_directories_meet_their_entries)
{
    auto_sample struct sample sample = {0};
    put_pnpm("", "integrity: sha512-x");
    put_package(STORE "old@1.0.0/node_modules/old", "old", "1.0.0", "");
    sample_read(&sample, TREE_ON_DISK);
    sample_is(&sample, X, "x@1.0.0 registry");
    assert_string_equal(sample_at(&sample, X)->identity.checksum, "sha512-x");
    assert_true(sample_at(&sample, X)->optional && !sample_at(&sample, A)->optional);
    assert_false(sample_at(&sample, STORE "old@1.0.0/node_modules/old")->has_scripts);
    auto_free char *private = tree_private_dir(sample_at(&sample, X));
    assert_string_equal(private, STORE "x@1.0.0_p");

    sample_read(&sample, TREE_LOCKED);
    assert_int_equal(sample.tree.count, 3);
    assert_true(sample.tree.packages[1].direct && !sample.tree.packages[2].direct);

    put_pnpm("", "tarball: 'https://t.test/y/-/y-1.0.0.tgz'");
    sample_read(&sample, TREE_ON_DISK);
    sample_doubts(&sample, X, "another package's address");
}

UNIT_TEST(a_script_cannot_plant_the_registrys_package_around_itself)
{
    auto_sample struct sample sample = {0};
    put_pnpm("", "");
    assert_int_equal(unlink(STORE "a@1.0.0/node_modules/x"), 0);
    put_package(STORE "a@1.0.0/node_modules/x", "x", "1.0.0", "");
    sample_read(&sample, TREE_ON_DISK);
    sample_doubts(&sample, STORE "a@1.0.0/node_modules/x", "another package's directory");
    put_package(A "/node_modules/x", "x", "1.0.0", "");
    sample_read(&sample, TREE_ON_DISK);
    sample_is(&sample, A "/node_modules/x", "x@1.0.0 bundled:a@1.0.0");
}

static const struct tree_edge *edge_of(const struct tree_package *package, const char *name)
{
    for (size_t i = 0; i < package->edge_count; i++)
        if (str_equal(package->edges[i].name, name))
            return &package->edges[i];
    fail_msg("%s has no edge %s", package->location, name);
    return NULL;
}

UNIT_TEST(a_script_cannot_give_itself_dependencies)
{
    static const char *const locks[][3] = {
        {"bun.lock",
         "{'packages':{'a':['a@1.0.0','',{'dependencies':{'x':'1'},'peerDependencies':{'p':'1'}}],"
         "'x':['x@1.0.0'],'p':['p@1.0.0'],'v':['v@1.0.0']}}"},
        {"yarn.lock",
         "# yarn lockfile v1\ra@1:\r\n  version 1.0.0\r  dependencies:\n    x 1\nx@1:\n  version 1.0.0\n",
         "node_modules/.yarn-integrity"},
        {"yarn.lock",
         "__metadata: {}\na: {resolution: 'a@npm:1.0.0', dependencies: {x: 'npm:1'}, "
         "peerDependencies: {p: '1'}}",
         "node_modules/.yarn-state.yml"},
        {"pnpm-lock.yaml",
         "lockfileVersion: '9.0'\nimporters: {.: {dependencies: {a: {version: 1.0.0(p@1.0.0)}}}}\n"
         "packages: {a@1.0.0: {peerDependencies: {p: '1'}}}\n"
         "snapshots: {a@1.0.0(p@1.0.0): {dependencies: {x: 1.0.0, p: 1.0.0}}}"},
    };
    put("package.json", "{'dependencies':{'a':'1','v':'1','p':'1'}}");
    put_package("node_modules/a", "a", "1.0.0", ",'dependencies':{'x':'1','v':'1','p':'1'}");
    put_package("node_modules/x", "x", "1.0.0", "");
    put_package("node_modules/v", "v", "1.0.0", "");
    put_package("node_modules/p", "p", "1.0.0", "");
    for (size_t i = 0; i < COUNT_OF(locks); i++) {
        auto_sample struct sample sample = {0};
        put(locks[i][0], locks[i][1]);
        put(STORE "lock.yaml", locks[i][1]);
        if (locks[i][2])
            put(locks[i][2], "{'a@npm:1.0.0': {'locations': ['node_modules/a']}}");
        sample_read(&sample, TREE_ON_DISK);
        const struct tree_package *a = sample_at(&sample, "node_modules/a");
        assert_non_null(edge_of(a, "x")->to);
        assert_null(edge_of(a, "v")->to);
        assert_true(!edge_of(a, "p")->to || edge_of(a, "p")->kind == TREE_EDGE_PEER);
        assert_int_equal(unlink(locks[i][0]), 0);
    }
}

UNIT_TEST(a_script_cannot_divert_the_link_to_a_dependency)
{
    static const char *const targets[] = {"../../v@1.0.0/node_modules/v", "../../../../src"};
    put_pnpm("", "");
    put_package(STORE "v@1.0.0/node_modules/v", "v", "1.0.0", "");
    put("src/index.js", "");
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        auto_sample struct sample sample = {0};
        assert_int_equal(unlink(STORE "a@1.0.0/node_modules/x"), 0);
        put_link(STORE "a@1.0.0/node_modules/x", targets[i]);
        sample_read(&sample, TREE_ON_DISK);
        assert_null(edge_of(sample_at(&sample, A), "x")->to);
    }
}

UNIT_TEST(other_pnpm_layouts_are_refused)
{
    put_pnpm("", "");
    put("node_modules/.modules.yaml", "nodeLinker: pnp");
    assert_bad_input("with the nodeLinker \"pnp\"");
    put("node_modules/.modules.yaml", "{'virtualStoreDir': '../../store/links'}");
    assert_bad_input("Unset virtualStoreDir");
    put("node_modules/.modules.yaml", "");
    put(STORE "lock.yaml", "lockfileVersion: '6.0'");
    assert_bad_input("lockfileVersion is 6.0");
}

UNIT_TEST(a_package_in_a_shared_store_is_refused)
{
    put_package("store/node_modules/a", "a", "1.0.0", "");
    put("p/package.json", "{'dependencies':{'a':'1'}}");
    put("p/bun.lock", "{'packages':{'a':['a@1.0.0','',{},'sha512-a'],},}");
    put_link("p/node_modules/a", "../../store/node_modules/a");
    assert_int_equal(chdir("p"), 0);
    assert_bad_input("a store that other projects share");
}

/* The project needs a and x@1. a holds a directory that calls itself x, and asks for that version. */
static void put_nested(const char *version)
{
    auto_free char *needs = str_format(",'dependencies':{'x':'%s'}", version);
    put("package.json", "{'dependencies':{'a':'1','x':'1.0.0','new':'1'}}");
    put_package("node_modules/a", "a", "1.0.0", needs);
    put_package("node_modules/x", "x", "1.0.0", "");
    put_package("node_modules/new", "new", "1.0.0", "");
    put_package("node_modules/a/node_modules/x", "x", version, "");
}

UNIT_TEST(bun_tells_what_it_nested_from_what_a_tarball_brought)
{
    auto_sample struct sample sample = {0};
    put_nested("1.0.0");
    put("bun.lock", "{'packages':{'a':['a@1.0.0'],'x':['x@1.0.0']}}");
    sample_read(&sample, TREE_ON_DISK);
    sample_is(&sample, "node_modules/a/node_modules/x", "x@1.0.0 bundled:a@1.0.0");
    sample_doubts(&sample, "node_modules/new", "no entry");
    put("bun.lock", "{'packages':{'a':['a@1.0.0'],'x':['x@https://t.test/x'],'a/x':['x@1.0.0']}}");
    sample_read(&sample, TREE_ON_DISK);
    sample_is(&sample, "node_modules/a/node_modules/x", "x@1.0.0 registry");
    sample_is(&sample, "node_modules/x", "x@1.0.0 tarball:https://t.test/x");
}

#define YARN1 "# yarn lockfile v1\na@1:\n  version '1.0.0'\n  resolved 'https://t.test/a#1'\n"

UNIT_TEST(yarn_1_trusts_an_entry_only_if_every_spec_asks_the_registry)
{
    auto_sample struct sample sample = {0};
    put("node_modules/.yarn-integrity", "{}");
    put("yarn.lock",
        YARN1 "  dependencies:\n    x 2.0.0\nx@1.0.0:\n  version '1.0.0'\n  resolved "
              "'https://t.test/x'\nx@2.0.0:\n  version '2.0.0'\n  resolved 'https://t.test/x2'\n");
    put_nested("2.0.0");
    sample_read(&sample, TREE_ON_DISK);
    sample_is(&sample, "node_modules/a/node_modules/x", "x@2.0.0 registry");
    put("yarn.lock",
        YARN1 "x@1.0.0:\n  version '1.0.0'\n  resolved 'https://t.test/x'\nx@2.0.0:\n  version '2.0.0'\n");
    sample_read(&sample, TREE_ON_DISK);
    sample_is(&sample, "node_modules/a/node_modules/x", "x@2.0.0 bundled:a@1.0.0");
    assert_false(sample_at(&sample, "node_modules/a/node_modules/x")->has_scripts);
    sample_is(&sample, "node_modules/x", "x@1.0.0 registry");
    put("yarn.lock",
        YARN1 "x@1.0.0, 'x@https://t.test/x':\n  version '1.0.0'\n  resolved 'https://t.test/x'\n");
    sample_read(&sample, TREE_ON_DISK);
    sample_is(&sample, "node_modules/x", "x@1.0.0 tarball:https://t.test/x");
}

UNIT_TEST(yarn_1_is_refused_if_its_list_of_patterns_cannot_be_read)
{
    put("package.json", "{'dependencies':{'a':'1'}}");
    put("yarn.lock", YARN1);
    put_package("node_modules/a", "a", "1.0.0", "");
    put("node_modules/.yarn-integrity", "{'lockfileEntries':{'x@file:/x':'','y@\\ud800':''}}");
    assert_bad_input("Remove node_modules");
}

UNIT_TEST(two_entries_for_one_directory_are_doubted)
{
    auto_sample struct sample sample = {0};
    put("package.json", "{'dependencies':{'a':'1','x':'1'}}");
    put("node_modules/.yarn-integrity", "{}");
    put_package("node_modules/a", "a", "1.0.0", ",'dependencies':{'x':'file:x.tgz'}");
    put_package("node_modules/x", "x", "1.0.0", "");
    put("yarn.lock", YARN1
        "  dependencies:\n    x 'file:x.tgz'\nx@1:\n  version '1.0.0'\n'x@file:x.tgz':\n  version '1.0.0'\n");
    sample_read(&sample, TREE_ON_DISK);
    sample_doubts(&sample, "node_modules/x", "two different entries");
}

static void assert_yarn4(const char *reference, const char *expected)
{
    auto_free char *lock = str_format("__metadata: {}\nx: {version: 1.0.0, resolution: 'x@%s'}", reference);
    auto_free char *state = str_format("'x@virtual:9f#%s': {locations: [node_modules/x]}", reference);
    put("package.json", "{'dependencies':{'x':'1'}}");
    put("yarn.lock", lock);
    put("node_modules/.yarn-state.yml", state);
    put_package("node_modules/x", "x", "1.0.0", "");
    auto_sample struct sample sample = {0};
    sample_read(&sample, TREE_ON_DISK);
    auto_free char *kind = identity_origin(&sample_at(&sample, "node_modules/x")->identity);
    kind[strcspn(kind, ":")] = '\0';
    assert_string_equal(kind, expected);
}

UNIT_TEST(yarn_4_keeps_identity_through_the_projects_own_patch_only)
{
    assert_yarn4("npm:1.0.0::__archiveUrl=https%3A%2F%2Ft.test%2F1", "registry");
    assert_yarn4("patch:x@npm%3A1.0.0#./p.patch::version=1.0.0&locator=root%40workspace%3A.", "registry");
    assert_yarn4("patch:x@npm%3A1.0.0#~/.yarn/patches/p.patch::version=1.0.0", "registry");
    assert_yarn4("patch:x@npm%3A1.0.0#./p.patch::version=1.0.0&locator=a%40npm%3A1.0.0", "unknown");
    assert_yarn4("https://git.test/x.git#commit=1", "git");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(pnpm_directories_meet_their_entries),
        unit_in_directory(a_script_cannot_plant_the_registrys_package_around_itself),
        unit_in_directory(a_script_cannot_give_itself_dependencies),
        unit_in_directory(a_script_cannot_divert_the_link_to_a_dependency),
        unit_in_directory(other_pnpm_layouts_are_refused),
        unit_in_directory(a_package_in_a_shared_store_is_refused),
        unit_in_directory(bun_tells_what_it_nested_from_what_a_tarball_brought),
        unit_in_directory(yarn_1_trusts_an_entry_only_if_every_spec_asks_the_registry),
        unit_in_directory(yarn_1_is_refused_if_its_list_of_patterns_cannot_be_read),
        unit_in_directory(two_entries_for_one_directory_are_doubted),
        unit_in_directory(yarn_4_keeps_identity_through_the_projects_own_patch_only),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
