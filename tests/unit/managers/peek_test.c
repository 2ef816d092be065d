#include "support/sample_tree.h"

#include "managers/peek/answer.h"
#include "managers/peek/entries.h"
#include "managers/peek/known.h"
#include "managers/peek/scratch.h"
#include "os/disk_path.h"
#include "os/process.h"

#include <signal.h>

/* The projects in "work" and "base". */
struct pair {
    struct sample work, base;
    struct peek_request request;
    struct peek peek; /* for the first package in "work" */
};

#define auto_pair AUTO(pair_free)

static void pair_free(struct pair *pair)
{
    sample_free(&pair->work);
    sample_free(&pair->base);
    peek_free(&pair->peek);
}

static struct peek_side read_side(const char *dir, const char *lockfile, const char *text,
                                  struct sample *sample)
{
    auto_free char *manifest = path_join(dir, "package.json"), *lock = path_join(dir, lockfile);
    if (!path_exists(manifest))
        put(manifest, "{'dependencies':{'x':'1'}}");
    put(lock, text);
    sample->project.untrusted = true;
    if (!project_find(dir, NULL, &sample->project, &sample->err) ||
        !tree_read(&sample->project, &(struct tree_options){.mode = TREE_LOCKED}, &sample->tree,
                   &sample->err))
        fail_msg("%s", sample->err.text);
    return (struct peek_side){&sample->project, &sample->tree};
}

static void use_cache(const char *dir)
{
    struct error err;
    auto_free char *path = path_resolve(dir, &err);
    assert_int_equal(setenv("XDG_CACHE_HOME", path, true), 0);
}

static void pair_read(struct pair *pair, const char *lockfile, const char *base, const char *work)
{
    pair_free(pair);
    use_cache("cache");
    pair->request = (struct peek_request){.work = read_side("work", lockfile, work, &pair->work),
                                          .base = read_side("base", lockfile, base, &pair->base),
                                          .offline = true};
    pair->peek = (struct peek){.package = &pair->work.tree.packages[1]};
}

/* `expected` is the source, and then the install command or the reason. */
static void assert_answer(struct pair *pair, const char *expected)
{
    struct error err;
    struct peek *peek = &pair->peek;
    peek_free(peek);
    peek->source = PEEK_UNKNOWN;
    assert_true(peek_scripts(&pair->request, peek, 1, &err));
    auto_free char *actual =
        str_format("%s %s", peek_source_name(peek->source), peek->why ?: peek->scripts[TREE_INSTALL] ?: "-");
    assert_string_equal(actual, expected);
}

#define NOT_INSTALLED "unknown it is not installed"
#define BUN(version, address, checksum) "{'packages':{'x':['x@" version "','" address "',{},'" checksum "']}}"
#define NPM(more) "{'packages':{'node_modules/x':{'version':'1.0.0','integrity':'sha512-a'" more "}}}"

UNIT_TEST(the_digest_is_the_one_strongest)
{
    static const char *const cases[][2] = {{"sha1-a sha512-b", "sha512-b"},
                                           {"sha512-b sha512-b", "sha512-b"},
                                           {"sha512-a sha512-b", NULL},
                                           {"sha1-a\tsha512-b", NULL},
                                           {"md5-a", NULL},
                                           {NULL, NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_free char *digest = peek_digest(cases[i][0]);
        assert_true(str_equal(digest, cases[i][1]));
    }
}

UNIT_TEST(the_catalog_and_the_cache_answer_for_one_checksum)
{
    auto_pair struct pair pair = {0};
    auto_catalog struct catalog catalog = {0};
    put("catalog.json", "{'version':2,'packages':{'x':{'default':{},'measured':{'1.0.0':"
                        "{'integrity':'sha512-a','scripts':{'install':'measured'}}}}}}");
    if (!catalog_load(&catalog, "catalog.json", &pair.work.err))
        fail_msg("%s", pair.work.err.text);
    pair_read(&pair, "bun.lock", "{}", BUN("1.0.0", "", "sha512-a"));
    auto_json json_t *manifest = json_object();
    peek_remember(&pair.request, &pair.peek, manifest, true);
    assert_answer(&pair, "cache node-gyp rebuild");
    pair.request.catalog = &catalog;
    assert_answer(&pair, "catalog measured");

    pair_read(&pair, "bun.lock", "{}", BUN("1.0.0", "", "sha512-b"));
    pair.request.catalog = &catalog;
    assert_answer(&pair, NOT_INSTALLED);
}

UNIT_TEST(a_cache_in_the_working_tree_is_not_read)
{
    auto_pair struct pair pair = {0};
    auto_json json_t *manifest = json_object();
    pair_read(&pair, "bun.lock", "{}", BUN("1.0.0", "", "sha512-a"));
    peek_remember(&pair.request, &pair.peek, manifest, false);
    assert_answer(&pair, "cache -");
    assert_int_equal(rename("cache", "work/cache"), 0);
    use_cache("work/cache");
    assert_answer(&pair, NOT_INSTALLED);

    auto_tempdir struct tempdir dir = {0};
    auto_free char *before = str_copy(getenv("TMPDIR"));
    assert_int_equal(setenv("TMPDIR", pair.work.project.root, true), 0);
    const bool made = peek_scratch_make(&pair.request, &dir, &pair.work.err);
    assert_int_equal(before ? setenv("TMPDIR", before, true) : unsetenv("TMPDIR"), 0);
    assert_false(made);
    unit_assert_contains(pair.work.err.text, "TMPDIR lies in the repository");
}

UNIT_TEST(npm_runs_what_its_lockfile_announces_and_a_binding_gyp)
{
    auto_pair struct pair pair = {0};
    pair_read(&pair, "package-lock.json", NPM(""), NPM(""));
    assert_answer(&pair, "lockfile -");
    pair.request.thorough = true;
    assert_answer(&pair, NOT_INSTALLED);
    put_package("work/node_modules/x", "x", "1.0.0", "");
    put("work/node_modules/x/binding.gyp", "{}");
    put("work/node_modules/.package-lock.json", NPM(""));
    assert_answer(&pair, "installed node-gyp rebuild");
    pair_read(&pair, "package-lock.json", NPM(""), NPM(",'hasInstallScript':true"));
    assert_answer(&pair, "installed go");
}

UNIT_TEST(directories_that_claim_one_release_have_to_agree)
{
    auto_pair struct pair pair = {0};
    pair_read(&pair, "yarn.lock", "", "x@1:\n  version 1.0.0\n  resolved 'https://r.test/x.tgz#1'\n");
    put_package("work/node_modules/a/node_modules/x", "x", "1.0.0", "");
    assert_answer(&pair, NOT_INSTALLED);
    put("work/node_modules/.yarn-integrity", "{'lockfileEntries':{'x@1':'https://r.test/x.tgz#1'}}");
    assert_answer(&pair, "installed go");
    put("work/node_modules/b/node_modules/x/package.json", "{'name':'x','version':'1.0.0'}");
    assert_answer(&pair, NOT_INSTALLED);
}

UNIT_TEST(a_patch_that_may_change_the_scripts_makes_them_unknown)
{
    static const char changes[] = "unknown the patch x.patch may change its scripts";
    static const char *const cases[][2] = {
        {"--- a/index.js\n+++ b/index.js\n+log('install')\n", "installed go"},
        {"--- a/package.json\n+++ b/package.json\n  'install': 'go'\n+'main': 'a.js'\n", "installed go"},
        {"--- a/package.json\n+++ b/package.json\n+'postinstall': 'more'\n", changes},
        {"--- /dev/null\n+++ b/binding.gyp\n+{}\n", changes},
        {"rename from a.json\nrename to package.json\n", changes},
    };
    auto_pair struct pair pair = {0};
    put("work/package.json", "{'dependencies':{'x':'1'},'patchedDependencies':{'x@1.0.0':'x.patch'}}");
    put_package("work/node_modules/x", "x", "1.0.0", "");
    pair_read(&pair, "bun.lock", "{}", BUN("1.0.0", "", "sha512-a"));
    assert_answer(&pair, changes);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put("work/x.patch", cases[i][0]);
        assert_answer(&pair, cases[i][1]);
    }
}

UNIT_TEST(yarn_4_fetches_what_it_patches_and_has_paths_from_a_workspace)
{
    auto_pair struct pair pair = {0};
    pair_read(
        &pair, "yarn.lock", "__metadata: {}",
        "__metadata: {}\n"
        "a: {resolution: 'x@patch:x@npm%3A1.0.0#optional!builtin<compat/x>::version=1.0.0', checksum: 10/a}\n"
        "b: {resolution: 'x@npm:1.0.0', checksum: 10/b}\n"
        "c: {resolution: 'y@file:../y#../y::hash=1&locator=w%40workspace%3Apackages%2Fw'}\n"
        "d: {resolution: 'z@patch:z@npm%3A1.0.0#~/z.patch::version=1.0.0'}\n");
    assert_answer(&pair, NOT_INSTALLED);
    assert_string_equal(peek_release_of(&pair.request, &pair.peek)->checksum, "yarn-10/b");
    put_package("work/packages/y", "y", "1.0.0", "");
    pair.peek.package = &pair.work.tree.packages[3];
    assert_answer(&pair, "directory go");
    pair.peek.package = &pair.work.tree.packages[4];
    assert_answer(&pair, "unknown the patch z.patch may change its scripts");
}

/* `expected` is the address, "registry", or the reason. */
static void assert_fetch(const char *work, const char *expected)
{
    auto_pair struct pair pair = {0};
    AUTO(peek_trust_free) struct peek_trust trust = {0};
    AUTO(peek_entry_free) struct peek_entry entry = {0};
    pair_read(
        &pair, "bun.lock",
        "{'packages':{'x':['x@0.1.0','https://r.test/1',{}],'@s/a':['@s/a@1.0.0','https://s.test/1',{}]}}",
        work);
    peek_trust_find(&pair.request, &trust);
    const bool made = peek_entry_make(&pair.request, &trust, &pair.peek, 0, &entry);
    unit_assert_contains(made ? entry.address ?: "registry" : pair.peek.why, expected);
}

UNIT_TEST(an_address_is_used_only_where_the_base_has_that_host_for_that_scope)
{
    assert_fetch(BUN("1.0.0", "https://r.test/2", "sha512-a"), "https://r.test/2");
    assert_fetch(BUN("1.0.0", "https://s.test/2", "sha512-a"), "registry");
    assert_fetch(BUN("1.0.0", "https://r.test@new.test/2", "sha512-a"), "registry");
    assert_fetch(BUN("1.0.0", "https://new.test/2", ""), "its host is new");
    assert_fetch(BUN("1.0.0", "https://s.test/2", ""), "no address for it that may be used");
    assert_fetch(BUN("1.0.0", "", "sha512-a sha512-b"), "not that of one tarball");
    assert_fetch("{'packages':{'x':['x y@1.0.0','',{},'sha512-a']}}", "no plain name");
    assert_fetch(BUN("1.0.0", "", ""), "registry");
    put("work/.npmrc", "registry=https://new.test\n");
    assert_fetch(BUN("1.0.0", "", ""), "its host is new");
}

UNIT_TEST(a_fetch_gets_the_bases_registries_and_the_working_trees_spelled_logins)
{
    auto_pair struct pair pair = {0};
    auto_json json_t *manifest = json_object();
    put("base/package.json", "{'packageManager':'bun@1.3.0'}");
    put("base/.npmrc",
        "\xef\xbb\xbf@s:registry=https://s.test\r\nglobal-pnpmfile=a.js\r\ncafile = certs/ca.pem");
    put("base/certs/ca.pem", "certificate");
    put("base/bunfig.toml",
        "preload = ['a']\n[install.scopes]\ns = 'https://s.test'\n[install.security]\nscanner = 'a'\n");
    put("work/package.json", "{'packageManager':'bun@https://new.test'}");
    put("work/.npmrc",
        "//s.test/:_authToken=spelled\n//new.test/:_authToken=${TOKEN}\n//s.test/:tokenHelper=/a\n");
    pair_read(&pair, "bun.lock", "{}", BUN("1.0.0", "", ""));
    assert_true(peek_scratch_configure(&pair.request, pair.work.project.manager, "scratch", manifest,
                                       &pair.work.err));
    unit_assert_file("scratch/.npmrc",
                     "@s:registry=https://s.test\ncafile = certs/ca.pem\n//s.test/:_authToken=spelled\n");
    unit_assert_file("scratch/bunfig.toml", "[install.scopes]\ns = \"https://s.test\"\n[install.security]\n");
    assert_true(path_exists("scratch/certs/ca.pem"));
    assert_string_equal(json_text(manifest, "packageManager"), "bun@1.3.0");
}

UNIT_TEST(a_locked_package_has_the_source_that_the_manager_would_fetch)
{
    auto_pair struct pair pair = {0};
    pair_read(&pair, "yarn.lock", "x@1, x@^1:\n  version 1.0.0\n",
              "__metadata: {}\na: {resolution: 'x@npm:1.0.0::__archiveUrl=https%3A%2F%2Ft.test%2F1'}");
    assert_int_equal(pair.base.tree.count, 2);
    assert_true(pair.base.tree.packages[1].direct);
    assert_string_equal(pair.peek.package->identity.source, "https://t.test/1");

    assert_int_equal(unlink("work/yarn.lock") | unlink("base/yarn.lock"), 0);
#define PNPM(commit)                                                                                         \
    "lockfileVersion: '9.0'\nsnapshots: {'x@git+https://g.test/x#1': {}}\npackages: "                        \
    "{'x@git+https://g.test/x#1': {resolution: {type: git, repo: 'https://g.test/x', commit: '" commit       \
    "'}}}"
    pair_read(&pair, "pnpm-lock.yaml", PNPM("1"), PNPM("2"));
    assert_string_equal(pair.base.tree.packages[1].identity.source, "git+https://g.test/x#1");
    assert_string_equal(pair.peek.package->identity.source, "git+https://g.test/x#2");
}

UNIT_TEST(a_manager_that_hangs_is_ended)
{
    auto_strv struct strv argv = {0};
    auto_buffer struct buffer output = {0};
    struct error err;
    int status;
    strv_split(&argv, "/bin/sleep 600", ' ');
    assert_true(
        process_run(&(struct process){.argv = &argv, .output = &output, .most_seconds = 1}, &status, &err));
    assert_int_equal(status, 128 + SIGTERM);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(the_digest_is_the_one_strongest),
        unit_in_directory(the_catalog_and_the_cache_answer_for_one_checksum),
        unit_in_directory(a_cache_in_the_working_tree_is_not_read),
        unit_in_directory(npm_runs_what_its_lockfile_announces_and_a_binding_gyp),
        unit_in_directory(directories_that_claim_one_release_have_to_agree),
        unit_in_directory(a_patch_that_may_change_the_scripts_makes_them_unknown),
        unit_in_directory(yarn_4_fetches_what_it_patches_and_has_paths_from_a_workspace),
        unit_in_directory(an_address_is_used_only_where_the_base_has_that_host_for_that_scope),
        unit_in_directory(a_fetch_gets_the_bases_registries_and_the_working_trees_spelled_logins),
        unit_in_directory(a_locked_package_has_the_source_that_the_manager_would_fetch),
        unit_in_directory(a_manager_that_hangs_is_ended),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
