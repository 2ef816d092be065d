#include "quoted.h"

#include "policy/catalog.h"

static void assert_refused(const char *text, const char *message)
{
    struct error err;
    auto_json json_t *root = quoted(text);
    if (catalog_check(root, "c.json", &err))
        fail_msg("accepted: %s", text);
    assert_int_equal(err.kind, ERROR_INPUT);
    assert_true(str_starts(err.text, "c.json: "));
    unit_assert_contains(err.text, message);
}

UNIT_TEST(a_bad_grant_is_refused_with_its_place_and_cause)
{
    static const char *const rows[][2] = {
        {"[]", ".default: must be an object, not an array"},
        {"{'netwrok':true}", ".default.netwrok: unknown key"},
        {"{'network':false}", ".network: must be true"},
        {"{'read':{'deps':true}}", ".read.deps: unknown key"},
        {"{'read':'all'}", ".read: must be \"disk\""},
        {"{'write':{}}", ".write: is empty"},
        {"{'write':{'deps':false}}", ".write.deps: must be true, not false"},
        {"{'network':true,'linux':{}}", ".linux: is empty"},
        {"{'linux':{'win':{'network':true}}}", ".linux.win: unknown key"},
        {"{'read':{'project':true},'write':{'project':true}}", "already covers"},
        {"{'write':'disk','macos':{'read':'disk'}}", ".macos: \"read\" names"},
        {"{'writePaths':[]}", ".writePaths: is empty"},
        {"{'writePaths':['/a']}", ".writePaths[0]: \"/a\" must be relative"},
        {"{'writePaths':['a','a']}", ".writePaths[1]: \"a\" is repeated"},
        {"{'writePaths':['a/../b']}", "\"..\""},
        {"{'hosts':[]}", ".hosts: is empty"},
        {"{'hosts':[1]}", ".hosts[0]: must be a string"},
        {"{'hosts':['*.a.test']}", "no wildcards"},
        {"{'paths':{'read':[]}}", ".paths: is empty"},
        {"{'paths':{'read':['/etc']}}", ".paths.read[0]: cannot grant \"/etc\": a path starts with"},
        {"{'paths':{'write':['$project/stockade.json']}}", "Stockade's own files"},
        {"{'paths':{'write':['$modules/']}}", "all of it"},
        {"{'paths':{'write':['$dep/@scope/']}}", "name of a dependency"},
        {"{'paths':{'write':['$home/a\\u001b']}}", "control character"},
        {"{'env':['NPM_TOKEN']}", ".env[0]: NPM_TOKEN looks like a credential"},
        {"{'env':['LD_PRELOAD']}", "load code"},
        {"{'env':['A B']}", "not the name of a variable"},
        {"{'notes':1}", ".notes: must be a string"},
        {"{'notes':'n'}", "grants nothing"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_free char *text = str_format("{'packages':{'a':{'default':%s}}}", rows[i][0]);
        assert_refused(text, rows[i][1]);
    }
}

UNIT_TEST(a_bad_frame_is_refused_with_its_place_and_cause)
{
    static const char *const rows[][2] = {
        {"[]", "the top level: must be an object"},
        {"{}", ".packages: is missing"},
        {"{'networkHosts':[],'packageGrants':[]}", "v1"},
        {"{'version':3,'packages':{}}", "v3"},
        {"{'packages':{'@s/a':{}}}", ".packages[\"@s/a\"].default: is missing"},
        {"{'packages':{'a':{'default':{},'bands':{}}}}", ".a.bands: unknown key"},
        {"{'packages':{'a':{'default':{},'versions':{'<=1.0.0':{}}}}}", ".versions[\"<=1.0.0\"]: a band is"},
        {"{'packages':{'a':{'default':{},'versions':{'<1.0.0':{},'<v1.0.0+b':{}}}}}", "the same band"},
        {"{'packages':{'a':{'default':{},'measured':{'1':{}}}}}", "whole version"},
        {"{'packages':{'a':{'default':{},'measured':{'1.0.0':{'scripts':{'test':'x'}}}}}}",
         ".scripts.test: unknown"},
        {"{'packages':{},'env':[{'name':'A_SECRET','value':''}]}", ".env[0].name: A_SECRET looks like"},
        {"{'packages':{},'baseline':[{'path':'a'}]}", ".baseline[0].path: cannot grant"},
        {"{'packages':{},'baseline':[{'path':'/a/..'}]}", "whole scope"},
        {"{'packages':{},'baseline':[{'path':'~/'}]}", "whole scope"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_refused(rows[i][0], rows[i][1]);
}

UNIT_TEST(the_band_with_the_smallest_bound_wins)
{
    static const char *const rows[][2] = {
        {"0.9.0", "<1.0.0"},       {"1.0.0", "<2.0.0-rc.2"}, {"2.0.0", "<10.0.0"},
        {"10.0.0", "default"},     {"0.9.0-a", "default"},   {"2.0.0-rc.1", "<2.0.0-rc.2"},
        {"2.0.0-rc.2", "default"}, {"junk", "default"},      {NULL, "default"},
    };
    auto_json json_t *entry = quoted("{'default':{},'versions':{'<10.0.0':{},'<1.0.0':{},'<2.0.0-rc.2':{}}}");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        const char *band;
        assert_non_null(catalog_band(entry, rows[i][0], &band));
        assert_string_equal(band, rows[i][1]);
    }
}

UNIT_TEST(the_built_in_catalog_is_the_committed_one)
{
    struct error err;
    auto_catalog struct catalog built_in = {0}, file = {0};
    assert_true(catalog_load(&built_in, NULL, &err) && catalog_load(&file, "catalog/catalog.json", &err));
    json_t *packages = json_object_get(file.root, "packages"), *entry;
    const char *name;
    json_object_foreach (packages, name, entry) {
        auto_json json_t *found = catalog_entry(&built_in, name);
        assert_true(json_equal(found, entry));
    }
    assert_null(catalog_entry(&built_in, "not a name"));
}

UNIT_TEST(for_nub_paths_and_hosts_become_their_scopes)
{
    json_t *root =
        quoted("{'packages':{'quiet':{'default':{'env':['A']},'measured':{'1.0.0':{}}},"
               "'a':{'unverified':'x','default':{'hosts':['a.test'],'paths':{'write':['$git/hooks/']},"
               "'notes':'n','linux':{'hosts':['b.test']},'win':{'network':null}}}}}");
    catalog_strip_for_nub(root);
    assert_json(root, "{'packages':{'quiet':{'default':{},'versions':{'<0.0.0':{}}},"
                      "'a':{'default':{'write':{'project':true},'network':true,'notes':'n',"
                      "'win':{'network':null}}}}}");
}

UNIT_TEST(for_nub_no_entry_is_dropped_widened_without_need_or_left_for_it_to_reject)
{
    static const char nothing[] = "{'default':{},'versions':{'<0.0.0':{}}}";
    static const char *const rows[][2] = {
        {"{'ignore':{'hosts':['a.test']}}", nothing},
        {"{'default':{'writePaths':['.cache/a..b','.cache/c ']}}", nothing},
        {"{'default':{'write':'disk','paths':{'read':['$project/a']}}}",
         "{'default':{'read':{'project':true}}}"},
        {"{'default':{},'versions':{'<v1.0.0-rc.1+b':{'network':true}}}",
         "{'default':{},'versions':{'<1.0.0-rc.1':{'network':true}}}"},
        {"{'default':{'network':true,'linux':{'network':null},'macos':{'network':null},'win':{'network':null}"
         "}}",
         "{'default':{'network':true,'linux':{'network':null},'macos':{'network':null},'win':{'network':null}"
         "},"
         "'versions':{'<0.0.0':{}}}"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_json json_t *root = json_pack("{s{so}}", "packages", "a", quoted(rows[i][0]));
        catalog_strip_for_nub(root);
        assert_json(json_incref(json_object_get(json_object_get(root, "packages"), "a")), rows[i][1]);
    }
}

UNIT_TEST(only_the_catalog_of_nub_may_have_an_entry_with_nothing)
{
    struct error err;
    auto_json json_t *root = quoted("{'packages':{'a':{'default':{'notes':'n'}}},'provenance':{}}");
    assert_true(catalog_check(root, "nub's", &err));
    assert_refused("{'version':2,'packages':{'a':{'default':{}}},'provenance':{}}", "grants nothing");
    assert_refused("{'packages':{'a':{'default':{'network':true},'inferred':false}}}",
                   ".inferred: must be true");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_grant_is_refused_with_its_place_and_cause),
        cmocka_unit_test(a_bad_frame_is_refused_with_its_place_and_cause),
        cmocka_unit_test(the_band_with_the_smallest_bound_wins),
        cmocka_unit_test(the_built_in_catalog_is_the_committed_one),
        cmocka_unit_test(for_nub_paths_and_hosts_become_their_scopes),
        cmocka_unit_test(for_nub_no_entry_is_dropped_widened_without_need_or_left_for_it_to_reject),
        cmocka_unit_test(only_the_catalog_of_nub_may_have_an_entry_with_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
