#include "base/str.h"
#include "scripts/prebuilt.h"
#include "scripts/remedy/download.h"
#include "scripts/remedy/risk.h"
#include "support/unit.h"

static void package_free(struct tree_package *package)
{
    free(package->identity.name);
    free(package->scripts[TREE_INSTALL]);
    json_decref(package->manifest);
}

#define auto_package AUTO(package_free)

static struct tree_package package_of(const char *name, const char *script, const char *manifest)
{
    struct tree_package package = {.identity.name = str_copy(name),
                                   .scripts[TREE_INSTALL] = str_copy(script),
                                   .manifest = json_loads(manifest, 0, NULL)};
    assert_non_null(package.manifest);
    return package;
}

static void assert_words(struct strv *words, const char *expected)
{
    auto_free char *text = strv_join(words, " ");
    strv_free(words);
    assert_string_equal(text, expected);
}

UNIT_TEST(a_tool_is_known_by_a_whole_word_or_by_a_dependencys_command)
{
    struct strv tools = {0};
    auto_package struct tree_package package =
        package_of("a", "(x && prebuild-install) || my-node-pre-gyp", "{}");
    prebuilt_list_tools(&package, &tools);
    assert_words(&tools, "prebuild-install");

    char command[] = "node-pre-gyp";
    struct tree_package fork = {.bins = &(struct tree_bin){.name = command}, .bin_count = 1};
    package.edges = (struct tree_edge[]){{.to = NULL}, {.to = &fork}};
    package.edge_count = 2;
    prebuilt_list_tools(&package, &tools);
    assert_words(&tools, "prebuild-install node-pre-gyp");
}

UNIT_TEST(a_place_has_no_login_or_query_and_only_a_url_gives_one)
{
    static const char *const rows[][2] = {
        {"{\"version\": \"1.2.3\", \"binary\": {\"host\": \"https://A.test/\", \"module_name\": \"m\","
         " \"remote_path\": \"./{module_name}/v{version}/{arch}/\"}}",
         "a.test/m/v1.2.3/{arch} a.test"},
        {"{\"binary\": {\"host\": \"https://good.test:x@bad.test:8443/a?token=1#b\"}}", "bad.test:8443/a"},
        {"{\"binary\": {\"host\": \"file:///etc\", \"remote_path\": 1}}", ""},
        {"{\"binary\": {\"host\": \"https://a b.test\"}}", ""},
        {"{\"binary\": [], \"repository\": 1}", ""},
        {"{\"repository\": {\"url\": \"git+ssh://git@github.com/o/n.js.git#main\"}}",
         "github.com/o/n.js/releases"},
        {"{\"repository\": \"git@github.com:o/n\"}", "github.com/o/n/releases"},
        {"{\"repository\": \"github:o/n\"}", "github.com/o/n/releases"},
        {"{\"repository\": \"o/n\"}", "github.com/o/n/releases"},
        {"{\"repository\": \"https://github.com.bad.test/o/n\"}", ""},
        {"{\"repository\": \"https://gitlab.com/o/n\"}", ""},
        {"{\"repository\": \"github.com\"}", ""},
        {"{\"homepage\": \"https://github.com/o/n#readme\"}", "github.com/o/n/releases"},
        {"{\"homepage\": \"https://a.test/\", \"bugs\": {\"url\": \"https://github.com/o/n/issues\"}}",
         "github.com/o/n/releases"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_package struct tree_package package = package_of("a", "", rows[i][0]);
        struct strv places = {0};
        prebuilt_list_places(&package, "prebuild-install", &places);
        assert_words(&places, rows[i][1]);
    }
}

UNIT_TEST(an_entry_brings_only_the_mirrors_that_bear_the_packages_name)
{
    static const char *const rows[][4] = {
        {"@s/a-b", "prebuild-install", "x",
         "npm_config_s_a_b_binary_host npm_config_s_a_b_binary_host_mirror"},
        {"db", "node-pre-gyp install", "node_db", "npm_config_node_db_binary_host_mirror"},
        {"db", "node-pre-gyp install", "db_lib", "npm_config_db_lib_binary_host_mirror"},
        {"db", "install-from-cache", "x", "DB_DOWNLOAD_MIRROR DB_DOWNLOAD_SKIP_PATH DB_DOWNLOAD_SKIP_VER"},
        {"@s/db", "node-pre-gyp install", "node_db", ""},
        {"@s/db", "node-pre-gyp install", "db", ""},
        {"db", "node-pre-gyp install", "better_db", ""},
        {"db", "node-pre-gyp install", "other", ""},
        {"db", "node-pre-gyp install", "mydb", ""},
        {"host", "node-pre-gyp install", "other", ""},
        {"db", "node fetch.js", "db", ""},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_free char *manifest =
            str_format("{\"name\": \"lie\", \"binary\": {\"module_name\": \"%s\"}}", rows[i][2]);
        auto_package struct tree_package package = package_of(rows[i][0], rows[i][1], manifest);
        struct permit permit = {0};
        prebuilt_permit_mirrors(&package, &permit);
        assert_int_equal(permit.env.count, 0);
        permit.catalog_hosts = true;
        prebuilt_permit_mirrors(&package, &permit);
        assert_words(&permit.env, rows[i][3]);
    }
}

/* The denial is made up: nothing is looked up or connected to. */
static bool passes_for_a_download(const char *host)
{
    auto_free char *manifest = str_format("{\"binary\": {\"host\": \"http://%s/\"}}", host);
    auto_package struct tree_package package = package_of("a", "node-pre-gyp install", manifest);
    AUTO(jail_events_free) struct jail_events denials = {0};
    jail_events_add(&denials, JAIL_ACTION_CONNECT, host);
    AUTO(missed_free) struct missed missed = {0};
    download_find(&missed, &(struct download_scene){.package = &package,
                                                    .call = &(struct call){0},
                                                    .outcome = &(struct outcome){0},
                                                    .denials = &denials});
    return missed.download.tool;
}

UNIT_TEST(a_place_that_is_not_public_never_passes_for_a_download)
{
    static const char *const hosts[] = {"169.254.169.254:80",
                                        "[64:ff9b::a9fe:a9fe]:80",
                                        "metadata.example.com:80",
                                        "10.0.0.5:80",
                                        "[::1]:80",
                                        "localhost:80",
                                        "nas.local:80",
                                        "a.test:2375"};
    assert_true(passes_for_a_download("a.test:8443"));
    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        assert_false(passes_for_a_download(hosts[i]));
}

UNIT_TEST(a_metadata_address_is_warned_of_in_any_spelling_and_in_a_mirror)
{
    assert_int_equal(risk_of_host("[64:ff9b::a9fe:a9fe]:80"), RISK_CREDENTIAL);
    assert_int_equal(risk_of_variable("npm_config_a_binary_host", "http://169.254.169.254/a"),
                     RISK_CREDENTIAL);
    assert_int_equal(risk_of_variable("npm_config_a_binary_host", "http://mirror.test/a"), RISK_NONE);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tool_is_known_by_a_whole_word_or_by_a_dependencys_command),
        cmocka_unit_test(a_place_has_no_login_or_query_and_only_a_url_gives_one),
        cmocka_unit_test(an_entry_brings_only_the_mirrors_that_bear_the_packages_name),
        cmocka_unit_test(a_place_that_is_not_public_never_passes_for_a_download),
        cmocka_unit_test(a_metadata_address_is_warned_of_in_any_spelling_and_in_a_mirror),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
