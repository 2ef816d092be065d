/* Each case commits one project, writes another over it, and compares what the review finds. */
#include "support/unit.h"

#include "base/path.h"
#include "base/str.h"
#include "cli/output/review_report.h"
#include "managers/git/command.h"
#include "os/dir.h"
#include "os/json_file.h"

#include <string.h>

/* In all JSON here, ' stands for ". */
struct project_text {
    /* "[HOLDER>]NAME@VERSION[ JSON]", with ";" between. The JSON adds to npm's entry; its "spec" is asked
     * for. */
    const char *locked;
    const char *policy;      /* members of stockade.json */
    const char *manifest;    /* members of package.json */
    const char *file, *text; /* one more file */
};

struct example {
    struct project_text before, after;
    const char *found; /* "KIND NAME[@VERSION][ (REMEDY)]", with ", " between */
};

/* The catalog knows the scripts of the releases of "s", and gives "c" a grant. */
#define MEASURED(name, version, scripts)                                                                     \
    "'" version "':{'integrity':'sha512-" name version "','scripts':{" scripts "}}"
#define ONE "'install':'one'"
/* clang-format off */
static const char catalog_text[] =
    "{'packages':{'s':{'default':{},'measured':{"
        MEASURED("s", "1.0.0", ONE) "," MEASURED("s", "1.0.1", ONE) "," MEASURED("s", "1.0.2", "'install':'two'") ","
        MEASURED("s", "1.0.3", ONE ",'postinstall':'more'") "," MEASURED("s", "2.0.1", ONE) "}},"
    "'c':{'default':{'write':{'project':true}},'versions':{'<1.0.0':{}},'measured':{"
        MEASURED("c", "0.9.0", ONE) "," MEASURED("c", "1.0.0", ONE) "}},"
    "'h':{'default':{'network':true,'hosts':['cdn.example.com']},'measured':{" MEASURED("h", "1.0.0", ONE) "}}}}";
/* clang-format on */

#define SCRIPT " {'hasInstallScript':true}"
#define S(version) "s@" version SCRIPT
#define ENTRY(key, members) "'packages':{'" key "':{" members "}}"
#define BOUND(name, version, grant)                                                                          \
    "{'source':'registry','version':'" version "','checksum':'sha512-" name version "','grant':{" grant "}}"
#define ALLOW(version, grant) ENTRY("s", "'allow':[" BOUND("s", version, grant) "]")
#define ALLOW_ANY(name, grant) ENTRY(name, "'allow':[{'anyVersion':true,'grant':{" grant "}}]")
#define HOST(name) "'network':true,'hosts':['" name "']"
#define WRITE(path) "'paths':{'write':['" path "']}"
#define READ(path) "'paths':{'read':['" path "']}"
#define DENY "'deny':'scripts'"
#define BLOCK "'block':true"
#define FROM(url) " {'spec':'" url "','resolved':'" url "'}"

static json_t *parse(const char *open, const char *members, const char *close)
{
    auto_free char *text = str_format("%s%s%s", open, members ?: "", close);
    for (char *at = text; (at = strchr(at, '\''));)
        *at = '"';
    json_t *value = json_loads(text, 0, NULL);
    if (!value)
        fail_msg("no JSON: %s", text);
    return value;
}

static void write_json(const char *path, const json_t *value)
{
    auto_free char *text = json_dumps(value, 0);
    unit_write(path, text);
}

static void add_entry(json_t *packages, json_t *manifest, const char *text)
{
    const char *blank = strchrnul(text, ' '), *mark = memchr(text, '>', (size_t)(blank - text));
    const char *start = mark ? mark + 1 : text, *at = strchr(start, '@');
    auto_free char *alias = str_copy_n(start, (size_t)(at - start));
    auto_free char *version = str_copy_n(at + 1, (size_t)(blank - at - 1));
    auto_free char *holder = mark ? str_format("node_modules/%.*s", (int)(mark - text), text) : NULL;
    auto_free char *location = str_format("%s%snode_modules/%s", holder ?: "", holder ? "/" : "", alias);
    auto_json json_t *more = parse("", *blank ? blank : "{}", "");
    const char *name = json_text(more, "name") ?: alias;
    json_t *entry = json_pack("{ss so so s{}}", "version", version, "integrity",
                              json_sprintf("sha512-%s%s", name, version), "resolved",
                              json_sprintf("https://registry.npmjs.org/%s/-/%s-%s.tgz", name, name, version),
                              "dependencies");
    json_object_update(entry, more);
    json_object_set_new(packages, location, entry);
    json_object_set_new(
        json_object_get(holder ? json_object_get(packages, holder) : manifest, "dependencies"), alias,
        json_string(json_text(more, "spec") ?: version));
}

static void write_project(const struct project_text *project)
{
    auto_json json_t *manifest = parse("{'dependencies':{}", NULL, "}"),
                     *more = parse("{", project->manifest, "}");
    auto_json json_t *lock = parse("{'lockfileVersion':3,'packages':{}", NULL, "}");
    auto_json json_t *policy = parse(project->policy ? "{'version':1," : "{", project->policy, "}");
    auto_strv struct strv entries = {0};
    strv_split(&entries, project->locked ?: "", ';');
    strv_foreach (entry, &entries)
        add_entry(json_object_get(lock, "packages"), manifest, entry);
    json_object_update_recursive(manifest, more);
    write_json("repository/package.json", manifest);
    write_json("repository/package-lock.json", lock);
    write_json("repository/stockade.json", policy);
    if (project->file)
        unit_write(project->file, project->text);
}

#define GIT(...)                                                                                             \
    assert_true(                                                                                             \
        git_command_run("repository", (const char *const[]){"git", __VA_ARGS__, NULL}, NULL, NULL, &err))

static void review_example(const struct example *example, struct review *review)
{
    struct error err;
    auto_free char *home = realpath(".", NULL);
    auto_json json_t *known = parse("", catalog_text, "");
    auto_catalog struct catalog catalog = {0};
    setenv("HOME", home, true);
    unsetenv("XDG_CONFIG_HOME");
    unsetenv("XDG_CACHE_HOME");
    write_json("catalog.json", known);
    assert_true(dir_remove(AT_FDCWD, "repository", &err));
    write_project(&example->before);
    GIT("init", "-q", "--template=");
    GIT("add", "-A");
    GIT("-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "-qm", "before");
    assert_true(!example->before.file || dir_remove(AT_FDCWD, example->before.file, &err));
    write_project(&example->after);
    if (!catalog_load(&catalog, "catalog.json", &err) ||
        !review_run(&(struct review_request){"repository", "HEAD", &catalog, true}, review, &err))
        fail_msg("%s", err.text);
}

static void check(const struct example *examples, size_t count)
{
    size_t wrong = 0;
    for (const struct example *example = examples; example < examples + count; example++) {
        auto_review struct review review = {0};
        review_example(example, &review);
        auto_json json_t *answer = review_report_json(&review);
        auto_strv struct strv items = {0};
        json_array_extend(json_object_get(answer, "gains"), json_object_get(answer, "calm"));
        for (size_t i = 0; i < review.changes.count; i++) {
            const json_t *change = json_array_get(json_object_get(answer, "gains"), i);
            const char *version = json_text(change, "version"), *remedy = json_text(change, "allow");
            strv_addf(&items, "%s %s%s%s%s%s%s", json_text(change, "kind"), json_text(change, "name"),
                      version ? "@" : "", version ?: "", remedy ? " (" : "", remedy ?: "", remedy ? ")" : "");
        }
        auto_free char *found = strv_join(&items, ", "), *text = review_report_text(&review);
        if (!str_equal(found, example->found)) {
            print_error("case %td: \"%s\", not \"%s\"\n%s", example - examples, found, example->found, text);
            wrong++;
        }
    }
    assert_int_equal(wrong, 0);
}

/* clang-format off */
#pragma GCC diagnostic ignored "-Wmissing-field-initializers"
#define CHECK(...) check((const struct example[]){__VA_ARGS__}, COUNT_OF(((const struct example[]){__VA_ARGS__})))

UNIT_TEST(scripts_that_are_new_changed_or_unknown_are_gains)
{
    CHECK({{S("1.0.0")}, {S("1.0.1")}, "updated s@1.0.1"},
          {{"a@1.0.0"}, {S("1.0.0")}, "script s@1.0.0, removed a@1.0.0"},
          {{"s@0.9.0"}, {S("1.0.0")}, "script s@1.0.0"},
          {{S("1.0.0")}, {S("1.0.2")}, "commands s@1.0.2"},
          {{S("1.0.0")}, {S("1.0.3")}, "script s@1.0.3"},
          {{S("1.0.3")}, {S("1.0.0")}, "updated s@1.0.0"},
          {{S("1.0.0")}, {S("1.0.9")}, "unknown s@1.0.9"},
          {{S("0.0.9")}, {S("1.0.0")}, "unknown s@1.0.0"},
          {{"a@1.0.0"}, {"a@1.0.0" SCRIPT}, "script a@1.0.0"},
          {{NULL, NULL, "'scripts':{'prepare':'a','test':'a'}"}, {NULL, NULL, "'scripts':{'test':'b'}"}, ""},
          {{NULL, NULL, "'scripts':{'prepare':'a'}"}, {NULL, NULL, "'scripts':{'prepare':'b'}"}, "commands ."},
          {{0}, {NULL, NULL, "'scripts':{'dependencies':'a'}"}, "script ."},
          {{0}, {.file = "repository/binding.gyp", .text = "{}"}, "script ."},
          {{NULL, NULL, "'workspaces':['*']", "repository/a/package.json", "{\"name\":\"w\",\"scripts\":{\"install\":\"a\"}}"},
           {NULL, NULL, "'workspaces':['*']", "repository/b/package.json", "{\"name\":\"w\",\"scripts\":{\"install\":\"a\"}}"}, ""});
}

UNIT_TEST(several_versions_and_moves_neither_make_nor_hide_a_gain)
{
    CHECK({{S("1.0.0") ";a@1.0.0"}, {"a@1.0.0;a>" S("1.0.0")}, ""},
          {{S("1.0.1") ";a@1.0.0;a>" S("1.0.0")}, {S("1.0.1") ";a@1.0.0"}, "removed s@1.0.0"},
          {{S("1.0.0") ";a@1.0.0"}, {S("1.0.0") ";a@1.0.0;a>" S("1.0.1")}, "updated s@1.0.1"},
          {{S("1.0.0") ";a@1.0.0;a>s@2.0.0"}, {S("1.0.0") ";a@1.0.0;a>" S("2.0.1")}, "script s@2.0.1"},
          {{S("1.0.0") ";a@1.0.0;a>s@2.0.0"}, {S("1.0.1") ";a@1.0.0;a>s@2.0.0"}, "updated s@1.0.1"});
}

UNIT_TEST(what_a_denial_or_a_list_keeps_from_running_is_calm_until_it_runs)
{
    CHECK({{"s@0.9.0", ENTRY("s", DENY)}, {S("1.0.9"), ENTRY("s", DENY)}, "updated s@1.0.9"},
          {{S("1.0.0"), ENTRY("s", DENY)}, {S("1.0.0")}, "script s@1.0.0, restriction s"},
          {{S("1.0.0"), ENTRY("s@1.0.0", DENY)}, {S("1.0.1"), ENTRY("s@1.0.0", DENY)}, "script s@1.0.1"},
          {{S("1.0.0"), ENTRY("s", DENY)}, {S("1.0.0"), ENTRY("s", DENY ",'allow':[" BOUND("s", "1.0.0", HOST("a.example")) "]")}, "policy s"},
          {{S("1.0.0"), ENTRY("s", DENY)}, {S("1.0.0"), ENTRY("s", DENY ",'allow':[" BOUND("s", "1.0.0", "'bins':['node']") "]")}, "grant s@1.0.0"},
          {{S("1.0.0"), NULL, "'lavamoat':{'allowScripts':{'s':false}}"}, {S("1.0.2"), NULL, "'lavamoat':{'allowScripts':{'s':false}}"}, "updated s@1.0.2"},
          {{S("1.0.0"), NULL, "'lavamoat':{'allowScripts':{'s':false}}"}, {S("1.0.0"), NULL, "'lavamoat':{'allowScripts':{'s':true}}"}, "script s@1.0.0"});
}

#define GRANTS(before, after, found) {{S("1.0.0"), ALLOW("1.0.0", before)}, {S("1.0.0"), ALLOW("1.0.0", after)}, found}
#define WIDER(before, after) GRANTS(before, after, "grant s@1.0.0")
#define NO_WIDER(before, after) GRANTS(before, after, "policy s")

UNIT_TEST(grants_are_compared_by_what_they_cover)
{
    CHECK(NO_WIDER(WRITE("$project/a/"), WRITE("$project/a/b")),
          WIDER(WRITE("$project/a/b"), WRITE("$project/a/")),
          WIDER(WRITE("$project/a"), WRITE("$project/ab")),
          NO_WIDER(WRITE("$project/a/"), READ("$project/a/")),
          WIDER(READ("$project/a/"), WRITE("$project/a/")),
          NO_WIDER("'write':{'project':true}", WRITE("$project/a/")),
          NO_WIDER("'write':{'project':true}", WRITE("$project/")),
          WIDER("'write':{'project':true}", WRITE("$git/hooks/")),
          WIDER("'read':{'userHome':true}", READ("$home/.ssh/")),
          NO_WIDER("'write':'disk'", "'read':{'userHome':true}"),
          NO_WIDER(READ("/opt/"), READ("/opt/sdk/")),
          WIDER(READ("/etc/"), READ("/etc/shadow")),
          NO_WIDER(HOST("a.example"), HOST("A.example:443")),
          WIDER(HOST("a.example"), HOST("a.example:22")),
          WIDER(HOST("a.example"), "'network':true"),
          GRANTS("'network':true", HOST("a.example"), "host s@1.0.0"),
          WIDER("'network':true", HOST("localhost")),
          WIDER("'network':true", HOST("10.0.0.1")),
          WIDER("'env':['A']", "'env':['A','B']"),
          WIDER("'env':['A']", "'env':['A'],'macos':{'network':true}"));
}

UNIT_TEST(a_grant_counts_before_its_release_is_locked)
{
    CHECK({{0}, {NULL, ALLOW("1.0.0", "'env':['A']")}, "grant s@1.0.0"},
          {{0}, {NULL, ALLOW_ANY("s", "'env':['A']")}, "grant s"},
          {{S("1.0.0"), ALLOW("1.0.0", "'env':['A']")}, {S("1.0.0"), ALLOW_ANY("s", "'env':['A']")}, "grant s"},
          {{S("1.0.0"), ALLOW_ANY("s", "'env':['A']")}, {S("1.0.0"), ALLOW("1.0.0", "'env':['A']")}, "policy s"},
          {{S("1.0.0"), ALLOW_ANY("s", "'env':['A']")}, {S("1.0.1"), ALLOW_ANY("s", "'env':['A']")}, "updated s@1.0.1"},
          {{0}, {NULL, "'project':{'grant':{'env':['NPM_TOKEN']}}"}, "grant ."},
          {{0}, {NULL, "'project':{'unconfined':true}"}, "grant ."},
          {{NULL, "'project':{'unconfined':true}"}, {0}, "policy ."});
}

UNIT_TEST(a_grant_lapses_with_an_upgrade_and_its_renewal_is_calm)
{
#define BOTH(one, other) ENTRY("s", "'allow':[" BOUND("s", one, "'env':['A']") "," other "]")
    CHECK({{S("1.0.0"), ALLOW("1.0.0", "'env':['A']")}, {S("1.0.1"), ALLOW("1.0.0", "'env':['A']")}, "lapse s@1.0.1 (stockade allow s)"},
          {{S("1.0.0"), ALLOW("1.0.0", "'env':['A']")}, {S("1.0.1"), ALLOW("1.0.1", "'env':['A']")}, "renewed s@1.0.1, updated s@1.0.1"},
          {{S("1.0.1"), ALLOW("1.0.0", "'env':['A']")}, {S("1.0.1"), ALLOW("1.0.1", "'env':['A']")}, "renewed s@1.0.1"},
          {{S("1.0.0"), ALLOW("1.0.0", "'env':['A']")}, {S("1.0.1"), ALLOW("1.0.1", "'env':['B']")}, "grant s@1.0.1"},
          {{S("1.0.0"), ALLOW("1.0.0", "'env':['A']")}, {"s@1.0.9", ALLOW("1.0.0", "'env':['A']")}, "updated s@1.0.9"},
          {{S("1.0.0") ";a@1.0.0;a>" S("2.0.1"), ALLOW("1.0.0", "'env':['A']")},
           {S("1.0.0") ";a@1.0.0;a>" S("2.0.1"), BOTH("1.0.0", BOUND("s", "2.0.1", "'env':['A']"))}, "grant s@2.0.1"},
          {{S("1.0.0"), BOTH("1.0.0", "{'anyVersion':true,'grant':{'env':['B']}}")},
           {S("1.0.1"), BOTH("1.0.0", "{'anyVersion':true,'grant':{'env':['B']}}")}, "lapse s@1.0.1 (stockade allow s --env A)"});
}

UNIT_TEST(the_catalogs_grant_is_gained_or_withheld)
{
    CHECK({{"c@0.9.0" SCRIPT}, {"c@1.0.0" SCRIPT}, "grant c@1.0.0"},
          {{"c@1.0.0" SCRIPT}, {"c@0.9.0" SCRIPT}, "updated c@0.9.0"},
          {{"c@1.0.0" SCRIPT}, {"c@1.0.1" SCRIPT}, "lapse c@1.0.1 (stockade allow c --write .), unknown c@1.0.1"},
          {{"c@1.0.0" SCRIPT}, {"c@1.0.1" SCRIPT, ENTRY("c", "'allow':[" BOUND("c", "1.0.1", WRITE("$project/")) "]")}, "unknown c@1.0.1, renewed c@1.0.1"},
          {{"c@1.0.0" SCRIPT}, {"c@1.0.0" SCRIPT, ENTRY("c", "'allow':[" BOUND("c", "1.0.0", WRITE("$project/a/")) "]")}, "renewed c@1.0.0"},
          {{"h@1.0.0" SCRIPT, ENTRY("h", "'deny':'catalog'")}, {"h@1.0.0" SCRIPT}, "grant h@1.0.0, restriction h"});
}

#define POLICIES(before, after, found) {{NULL, before}, {NULL, after}, found}

UNIT_TEST(a_restriction_is_lifted_unless_another_covers_it)
{
    CHECK(POLICIES(ENTRY("a", BLOCK), ENTRY("a", DENY), "restriction a"),
          POLICIES(ENTRY("a", DENY), ENTRY("a", BLOCK), "policy a"),
          POLICIES(ENTRY("a", DENY), ENTRY("a@>=0.0.1", DENY), "restriction a"),
          POLICIES(ENTRY("a@^1.2.0", BLOCK), ENTRY("a@>=1.2.0 <2", BLOCK), "policy a@>=1.2.0 <2, policy a@^1.2.0"),
          POLICIES(ENTRY("a@1.x", BLOCK), ENTRY("a@<=1.4.2 || >=1.4.4", BLOCK), "restriction a"),
          POLICIES("'strict':true", NULL, "restriction ."),
          POLICIES(NULL, ENTRY("a", "'ignore':{'hosts':['a.example']}"), "ignore a"),
          POLICIES("'project':{'ignore':{'read':['$home/a/b']}}", "'project':{'ignore':{'read':['$home/a/']}}", "ignore ."),
          POLICIES("'project':{'ignore':{'read':['$home/a/']}}", "'project':{'ignore':{'read':['$home/a/b']}}", "policy ."),
          POLICIES(ENTRY("a", "'ignore':{'read':['$home/a/']}"), ENTRY("a", "'ignore':{'read':['$home/a/b']}"), "policy a"),
          {{"a@1.0.0", ENTRY("a@1.0.1", BLOCK)}, {"a@1.0.1", ENTRY("a@1.0.1", BLOCK)}, "blocked a@1.0.1"},
          {{"a@1.0.0"}, {"a@1.0.0", ENTRY("a", BLOCK)}, "blocked a@1.0.0"});
}

UNIT_TEST(another_origin_is_a_gain_without_any_script)
{
#define DENIED ENTRY("a", DENY)
    CHECK({{"a@1.0.0", DENIED}, {"a@1.0.0" FROM("git+https://example.com/a.git#1"), DENIED}, "origin a@1.0.0"},
          {{NULL, DENIED}, {"a@1.0.0" FROM("https://example.com/a.tgz"), DENIED}, "origin a@1.0.0"},
          {{"a@1.0.0" FROM("github:o/a#1"), DENIED}, {"a@1.0.0" FROM("git+ssh://git@github.com/o/a.git#2"), DENIED}, "updated a@1.0.0"},
          {{"a@1.0.0" FROM("github:o/a#1"), DENIED}, {"a@1.0.0" FROM("github:other/a#1"), DENIED}, "origin a@1.0.0"},
          {{"a@1.0.0"}, {"a@1.0.1 {'resolved':'https://example.com/a/-/a-1.0.1.tgz'}"}, "origin a@1.0.1"},
          {{0}, {"a@1.0.1 {'resolved':'https://example.com/a/-/a-1.0.1.tgz'}"}, "origin a@1.0.1"},
          {{"a@1.0.0"}, {"a@1.0.0 {'resolved':'https://registry.yarnpkg.com/a/-/a-1.0.0.tgz'}"}, ""},
          {{"a@1.0.0"}, {"a@1.0.1 {'resolved':'https://registry.npmjs.org/b/-/b-1.0.1.tgz'}"}, "origin a@1.0.1"},
          {{"a@1.0.0"}, {"a@1.0.0 {'integrity':'sha512-other'}"}, "origin a@1.0.0"},
          {{"a@1.0.0"}, {"a@1.0.0 {'integrity':'sha1-other'}"}, "origin a@1.0.0"},
          {{"a@1.0.0 {'integrity':'sha1-other'}"}, {"a@1.0.0"}, ""},
          {{"a@1.0.0"}, {"a@1.0.0 {'name':'b','spec':'npm:b@1'}"}, "origin b@1.0.0, removed a@1.0.0"},
          {{"h@2.0.0;h>a@1.0.0"}, {"h@2.0.0;h>a@1.0.0 {'name':'b','spec':'npm:b@1'}"}, "origin b@1.0.0, removed a@1.0.0"},
          {{0}, {.file = "repository/.npmrc", .text = "\xef\xbb\xbfregistry = https://example.com/\r\n"}, "origin ."},
          {{.file = "repository/.npmrc", .text = "@s:registry=https://example.com/"}, {0}, "origin ."},
          {{0}, {.file = "repository/.npmrc", .text = "registry=https://registry.npmjs.org/\n;registry=http://a"}, ""});
}

#define FILES(name, before, after, found) \
    {{.file = "repository/" name, .text = (before)}, {.file = "repository/" name, .text = (after)}, found}
#define CODE(name, before, after) FILES(name, before, after, "code " name)

UNIT_TEST(code_that_the_manager_runs_is_a_gain_and_so_is_a_hook_turned_off)
{
    CHECK({{0}, {.file = "repository/.npm-extension.mjs", .text = "a"}, "code .npm-extension.mjs"},
          {{.file = "repository/.pnpmfile.cjs", .text = "a"}, {0}, ""},
          CODE(".pnpmfile.cjs", "a", "b"),
          FILES(".pnpmfile.cjs", "a\nb\n", "a\r\nb\r\n", ""),
          CODE(".npmrc", "", "node-options = --require ./a.js"),
          CODE(".npmrc", "", "\"\\u0067it\"=./a"),
          CODE(".npmrc", "git=a\ngit=b", "git=b\ngit=a"),
          CODE(".npmrc", "ignore-pnpmfile=true", ""),
          CODE(".npmrc", "script-shell=/${PWD}/.stockade-npm.cjs", ""),
          CODE(".npmrc", "script-shell=/${PWD}/.stockade-npm.cjs", "[a]\nscript-shell=/${PWD}/.stockade-npm.cjs"),
          FILES(".npmrc", "git=a", "fund=false\n;git=b\ngit=a\n//${HOST}/:_authToken=${TOKEN}", ""),
          CODE(".yarnrc", "", "a, yarn-path \"./a.js\""),
          CODE("bunfig.toml", "", "install = { security = { scanner = \"a\" } }"),
          CODE(".yarnrc.yml", "plugins: [a.js]", "plugins: [a.js, {path: b.js}]"),
          FILES(".yarnrc.yml", "plugins: [a.js, b.js]", "plugins:\n- b.js", ""),
          CODE(".yarnrc.yml", "plugins: [./.stockade-yarn.cjs, b.js]", "plugins: [b.js]"),
          CODE(".yarnrc.yml", "a: [", "b: ["),
          {{0}, {NULL, NULL, "'pnpm':{'configDependencies':{'a':'1'}}"}, "code package.json"},
          {{0}, {NULL, NULL, "'packageManager':'npm@https://example.com/a.tgz'"}, "code package.json"},
          {{0}, {NULL, NULL, "'packageManager':'npm@11.0.0'"}, ""});
}

UNIT_TEST(what_cannot_be_told_is_unknown)
{
    CHECK({{"a@1.0.0"}, {"a@1.0.0", NULL, "'dependencies':{'b':'1'}"}, "unknown b"},
          {{"a@1.0.0 {'spec':'^2'}"}, {"a@1.0.0 {'spec':'^2'}"}, "unknown a"},
          {{NULL, NULL, "'optionalDependencies':{'b':'1'}"}, {NULL, NULL, "'optionalDependencies':{'b':'1'}"}, ""},
          {{"a@1.0.0" FROM("github:o/a#1")},
           {"a@1.0.0" FROM("github:o/a#1"), NULL, "'dependencies':{'a':'github:o/a#0123456789012345678901234567890123456789'}"}, "unknown a"},
          {{"a@1.0.0"}, {"a@1.0.0 {'spec':'^2'}"}, "unknown a"},
          {{"a@1.0.0"}, {"a@1.0.0 {'spec':'~1.0'}", NULL, "'peerDependencies':{'b':'1'}"}, ""},
          {{.file = "repository/package-lock.json", .text = "{"}, {"a@1.0.0"}, "unknown ., added a@1.0.0"},
          {{.file = "repository/stockade.json", .text = "{"}, {0}, "unknown stockade.json"});
}

UNIT_TEST(no_report_has_a_credential)
{
    auto_review struct review review = {0};
    review_example(&(struct example){{0}, {"a@1.0.0" FROM("https://me:secret@example.com/a.tgz?key=secret") ";b@1.0.0" FROM("git+https://secret@example.com/b#1"), NULL,
                                           "'dependencies':{'c':'https://example.com/c.tgz?secret'},'scripts':{'install':'curl https://me:secret@example.com;x://;id;@y'}"}}, &review);
    auto_json json_t *answer = review_report_json(&review);
    auto_free char *text = json_dumps(answer, 0);
    assert_null(strstr(text, "secret"));
    unit_assert_contains(text, "https://example.com/a.tgz");
    unit_assert_contains(text, "curl https://example.com;x://;id;@y");
}
/* clang-format on */

UNIT_TEST(markdown_is_bounded_and_says_what_is_cut)
{
    auto_review struct review review = {.revision = str_copy("HEAD"), .commit = str_copy("0123456789abcdef")};
    auto_free char *command = str_format("%5000s", "x");
    for (size_t i = 0; i < 1000; i++)
        change_add_detail(changes_add(&review.changes, CHANGE_SCRIPT, (struct change_subject){.name = "a"},
                                      "gains a script"),
                          "install", command);
    auto_free char *text = review_report_markdown(&review);
    assert_in_range(strlen(text), REVIEW_MOST_MARKDOWN / 2, REVIEW_MOST_MARKDOWN);
    unit_assert_contains(text, "1000 gains over");
    unit_assert_contains(text, "(and 4000 bytes more, cut here)");
    unit_assert_contains(text, "Cut here, and listed by `stockade review --json`: 9");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(scripts_that_are_new_changed_or_unknown_are_gains),
        unit_in_directory(several_versions_and_moves_neither_make_nor_hide_a_gain),
        unit_in_directory(what_a_denial_or_a_list_keeps_from_running_is_calm_until_it_runs),
        unit_in_directory(grants_are_compared_by_what_they_cover),
        unit_in_directory(a_grant_counts_before_its_release_is_locked),
        unit_in_directory(a_grant_lapses_with_an_upgrade_and_its_renewal_is_calm),
        unit_in_directory(the_catalogs_grant_is_gained_or_withheld),
        unit_in_directory(a_restriction_is_lifted_unless_another_covers_it),
        unit_in_directory(another_origin_is_a_gain_without_any_script),
        unit_in_directory(code_that_the_manager_runs_is_a_gain_and_so_is_a_hook_turned_off),
        unit_in_directory(what_cannot_be_told_is_unknown),
        unit_in_directory(no_report_has_a_credential),
        cmocka_unit_test(markdown_is_bounded_and_says_what_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
