/* What tests/cli/approvals.bats cannot try: the large git hosts, and releases that are not among the tools.
 */
#include "support/sample_tree.h"

#include "managers/approvals/apply.h"

/* The refusal of a package under a manager, "pnpm@10.4.0", whose package.json has these members. Or NULL. */
static char *refusal_of(const char *manager, const char *members, struct tree_package package)
{
    auto_free char *manifest = str_format("{'packageManager':'%s',%s}", manager, members);
    put("package.json", manifest);
    auto_sample struct sample sample = {0};
    assert_true(project_find(".", NULL, &sample.project, &sample.err));
    json_object_set_new(sample.project.looked_up, "program",
                        json_pack("{ss}", "version", strchr(manager, '@') + 1));
    sample.tree.root = str_copy(sample.project.root);
    package.identity.commands_unknown = true;
    char *refusal;
    if (!approvals_ask(&sample.project, &sample.tree, &package, &refusal, &sample.err))
        return str_copy(sample.err.text);
    return refusal;
}

/* The package x@1.0.0. */
static struct tree_package from(enum source_kind kind, const char *source)
{
    static char name[] = "x", version[] = "1.0.0", copy[200];
    snprintf(copy, sizeof copy, "%s", source ?: "");
    return (struct tree_package){
        .alias = name,
        .identity = {.name = name, .version = version, .kind = kind, .source = source ? copy : NULL}};
}

static bool runs(const char *manager, const char *members, struct tree_package package)
{
    auto_free char *refusal = refusal_of(manager, members, package);
    return !refusal;
}

static bool npm_takes(const char *key, enum source_kind kind, const char *source)
{
    auto_free char *members = str_format("'allowScripts':{'%s':true}", key);
    return runs("npm@12.0.0", members, from(kind, source));
}

UNIT_TEST(npm_takes_any_spelling_of_a_large_hosts_repository_and_only_one_of_anothers)
{
    const char *hosted = "git+ssh://git@github.com/o/r.git#abc123",
               *other = "git+ssh://git@h.test/o/r.git#abc123";
    assert_true(npm_takes("github:o/r#abc", SOURCE_GIT, hosted));
    assert_true(npm_takes("o/r", SOURCE_GIT, hosted));
    assert_true(npm_takes("git@github.com:o/r.git", SOURCE_GIT, hosted));
    assert_true(npm_takes("x@https://github.com/o/r", SOURCE_GIT, hosted));
    assert_false(npm_takes("github:o/r#def", SOURCE_GIT, hosted));
    assert_false(npm_takes("x", SOURCE_GIT, hosted));
    assert_true(npm_takes("git+ssh://git@h.test/o/r.git", SOURCE_GIT, other));
    assert_false(npm_takes("git+https://h.test/o/r.git", SOURCE_GIT, other));
}

UNIT_TEST(npm_trusts_only_the_version_in_the_address)
{
    const char *opaque = "https://r.test/1";
    assert_true(npm_takes("x@1.0.0", SOURCE_REGISTRY, "https://r.test/x/-/x-1.0.0.tgz"));
    assert_false(npm_takes("x@1.0.0", SOURCE_REGISTRY, "https://r.test/x/-/x-2.0.0.tgz"));
    assert_false(npm_takes("x@1.0.0", SOURCE_REGISTRY, opaque));
    assert_true(npm_takes("x", SOURCE_REGISTRY, opaque));
    assert_false(
        runs("npm@12.0.0", "'allowScripts':{'x':true,'x@2.0.0':false}", from(SOURCE_REGISTRY, opaque)));
}

UNIT_TEST(a_list_counts_from_the_release_that_first_read_it)
{
    const struct tree_package x = from(SOURCE_REGISTRY, NULL);
    assert_true(runs("npm@11.15.0", "'allowScripts':{'x':false}", x));
    assert_false(runs("npm@11.16.0", "'allowScripts':{'x':false}", x));
    assert_true(runs("pnpm@10.25.0", "'pnpm':{'allowBuilds':{}}", x));
    assert_false(runs("pnpm@10.26.0", "'pnpm':{'allowBuilds':{}}", x));
    assert_false(runs("pnpm@10.18.0", "'pnpm':{'onlyBuiltDependencies':['x@1.0.0']}", x));
    assert_true(runs("pnpm@10.19.0", "'pnpm':{'onlyBuiltDependencies':['x@1.0.0']}", x));
    assert_true(runs("yarn@4.13.0", "'dependenciesMeta':{'y':{'built':true}}", x));
    assert_false(runs("yarn@4.14.0", "'dependenciesMeta':{'y':{'built':true}}", x));
    put("pnpm-workspace.yaml", "onlyBuiltDependencies: []\npermissions: {}\n");
    assert_true(runs("pnpm@10.4.0", "'private':true", x));
    assert_false(runs("pnpm@10.5.0", "'private':true", x));
    assert_true(runs("pnpm@12.10.0", "'private':true", x));
    assert_false(runs("pnpm@12.11.0", "'private':true", x));
}

UNIT_TEST(pnpm_approves_a_hosted_archive_by_its_id_or_its_repository)
{
    const struct tree_package x = from(SOURCE_GIT, "https://codeload.github.com/o/r/tar.gz/abc");
    put("pnpm-workspace.yaml", "allowBuilds: {x: true}\n");
    assert_true(runs("pnpm@11.5.2", "'private':true", x));
    assert_false(runs("pnpm@11.5.3", "'private':true", x));
    put("pnpm-workspace.yaml",
        "allowBuilds: {'x@https://codeload.github.com/o/r/tar.gz/abc(p@1.0.0(q@2.0.0))': true}\n");
    assert_true(runs("pnpm@11.5.3", "'private':true", x));
    put("pnpm-workspace.yaml", "allowBuilds: {'x@git+https://github.com/o/r.git': true}\n");
    assert_false(runs("pnpm@11.10.0", "'private':true", x));
    assert_true(runs("pnpm@11.11.0", "'private':true", x));
}

UNIT_TEST(advice_does_not_show_a_login)
{
    auto_free char *advice =
        refusal_of("npm@12.0.0", "'allowScripts':{}", from(SOURCE_TARBALL, "https://me:secret@h.test/x.tgz"));
    unit_assert_contains(advice, "as the lockfile has it");
    assert_null(strstr(advice, "secret"));
}

UNIT_TEST(a_list_of_another_form_is_an_error)
{
    static const char *const cases[][3] = {
        {"bun@1.5.0", "'trustedDependencies':'x'", "trustedDependencies in package.json must be a list"},
        {"pnpm@10.30.0", "'pnpm':{'allowBuilds':['x']}",
         "pnpm.allowBuilds in package.json must be an object"},
        {"pnpm@9.0.0", "'pnpm':{'onlyBuiltDependenciesFile':[]}", "must be the path of a file"},
        {"pnpm@9.0.0", "'pnpm':{'onlyBuiltDependenciesFile':'package.json'}", "must hold a list"},
        {"npm@10.0.0", "'lavamoat':{'allowScripts':[]}",
         "lavamoat.allowScripts in package.json must be an object"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_free char *text = refusal_of(cases[i][0], cases[i][1], from(SOURCE_REGISTRY, NULL));
        unit_assert_contains(text ?: "", cases[i][2]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(npm_takes_any_spelling_of_a_large_hosts_repository_and_only_one_of_anothers),
        unit_in_directory(npm_trusts_only_the_version_in_the_address),
        unit_in_directory(a_list_counts_from_the_release_that_first_read_it),
        unit_in_directory(pnpm_approves_a_hosted_archive_by_its_id_or_its_repository),
        unit_in_directory(advice_does_not_show_a_login),
        unit_in_directory(a_list_of_another_form_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
