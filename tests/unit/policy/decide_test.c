#include "quoted.h"

#include "policy/decide.h"
#include "policy/sensitive.h"

#define HOOKS "{'write':{'project':true},'paths':{'write':['$git/hooks/']}}"

struct scene {
    struct catalog catalog;
    struct policy policy;
    struct identity identity;
    struct decision decision;
};

static void scene_free(struct scene *scene)
{
    catalog_free(&scene->catalog);
    policy_free(&scene->policy);
    identity_free(&scene->identity);
    decision_free(&scene->decision);
}

#define auto_scene AUTO(scene_free)

/* The measured release of "a", a direct dependency, under a built-in catalog with this grant. */
static struct scene scene_of(const char *grant)
{
    auto_free char *text = str_format("{'packages':{'a':{'default':%s,'measured':{"
                                      "'1.0.0':{'integrity':'sha512-A','scripts':{'install':'node "
                                      "i'}},'0.1.0':{'scripts':{'install':'old'}}}}}}",
                                      grant);
    return (struct scene){
        .catalog = {.root = quoted(text), .built_in = true},
        .identity = {.name = str_copy("a"),
                     .version = str_copy("1.0.0"),
                     .kind = SOURCE_REGISTRY,
                     .checksum = str_copy("sha512-A"),
                     .direct = true,
                     .commands[LIFECYCLE_INSTALL] = str_copy("node i")},
    };
}

static void set(char **field, const char *text)
{
    free(*field);
    *field = str_copy(text);
}

/* `notice` is a part of the only one, or NULL for none. A remark counts. */
static void expect(struct scene *scene, const char *grant, const char *notice)
{
    decision_free(&scene->decision);
    decide(&scene->catalog, &scene->policy, &scene->identity, GRANT_LINUX, &scene->decision);
    decision_add_remark(&scene->decision);
    assert_json(permit_to_json(&scene->decision.permit), grant);
    assert_int_equal(scene->decision.notices.count, notice != NULL);
    strv_foreach (text, &scene->decision.notices)
        unit_assert_contains(text, notice);
}

static void set_policy(struct scene *scene, const char *packages)
{
    struct error err;
    auto_free char *text = str_format("{'version':1,'packages':%s}", packages);
    auto_json json_t *root = quoted(text);
    policy_free(&scene->policy);
    assert_true(policy_from_json(&scene->policy, root, &err));
}

UNIT_TEST(on_a_mac_a_cache_is_granted_in_the_library_too_unless_the_entry_says_where)
{
    static const char *const rows[][2] = {
        {"{'writePaths':['.cache/a','.cache/Homebrew']}", ".cache/Homebrew .cache/a Library/Caches/a"},
        {"{'writePaths':['.cache/a'],'macos':{'writePaths':['.cache/b']}}", ".cache/b"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_scene struct scene scene = scene_of(rows[i][0]);
        decide(&scene.catalog, &scene.policy, &scene.identity, GRANT_MACOS, &scene.decision);
        auto_free char *caches = strv_join(&scene.decision.permit.home_caches, " ");
        assert_string_equal(caches, rows[i][1]);
    }
}

UNIT_TEST(a_macs_secrets_count_in_a_shared_grant_and_cost_linux_no_rule)
{
    assert_true(sensitive_is_granted_by("$home/library/keychains/", false));
    assert_true(sensitive_is_granted_by("$home/.SSH/", false));
    assert_null(sensitive_find("$home/Library/", SENSITIVE_SECRET));
}

UNIT_TEST(where_case_counts_a_grant_may_name_what_only_looks_like_stockades_own)
{
    struct error err;
    assert_true(anchor_check("$project/Stockade.json", &err) && anchor_check("$project/Node_Modules/", &err));
    assert_false(anchor_check("$project/stockade.json", &err));
}

UNIT_TEST(only_the_registrys_package_gets_the_entry)
{
    auto_scene struct scene scene = scene_of("{'network':true}");
    for (scene.identity.kind = SOURCE_UNKNOWN; scene.identity.kind <= SOURCE_BUNDLED; scene.identity.kind++) {
        const bool own = scene.identity.kind == SOURCE_REGISTRY;
        expect(&scene, own ? "{'network':true}" : "{}", own ? NULL : "not the registry's");
    }
}

UNIT_TEST(another_integrity_withholds_the_entry)
{
    auto_scene struct scene scene = scene_of("{'network':true}");
    set(&scene.identity.checksum, "sha512-B");
    expect(&scene, "{}", "integrity");
    set(&scene.identity.checksum, "sha512-A sha512-B");
    expect(&scene, "{}", "integrity");
    set(&scene.identity.checksum, "sha1-C sha512-A");
    expect(&scene, "{'network':true}", NULL);
    set(&scene.identity.checksum, NULL);
    expect(&scene, "{'network':true}", NULL);
}

UNIT_TEST(other_commands_withhold_the_entry)
{
    auto_scene struct scene scene = scene_of("{'network':true}");
    set(&scene.identity.commands[LIFECYCLE_INSTALL], "old");
    expect(&scene, "{}",
           "a@1.0.0: its install is `old`, where the measured 1.0.0 has `node i`. So it goes without the "
           "catalog's grant to connect to any public host. To allow that: stockade allow a --any-host");
    set(&scene.identity.version, "1.0.1");
    expect(&scene, "{'network':true}", NULL);
    set(&scene.identity.commands[LIFECYCLE_PREINSTALL], "node added.js");
    expect(&scene, "{}", "its preinstall is `node added.js`, where the measured 1.0.0 has none");
    assert_null(scene.decision.info_notice);
}

#define DOWNLOAD "'hosts':['a.test'],'writePaths':['.cache/a']"

UNIT_TEST(other_commands_are_a_warning_only_for_what_it_would_have_got_and_lacks)
{
    auto_scene struct scene scene = scene_of("{" DOWNLOAD ",'env':['A'],'paths':{'write':['$git/hooks/']}}");
    auto_scene struct scene hooks = scene_of(HOOKS);
    set(&hooks.identity.version, "2.0.0");
    set(&hooks.identity.commands[LIFECYCLE_INSTALL], "new");
    expect(&hooks, "{}", NULL);
    set(&scene.identity.version, "2.0.0");
    set(&scene.identity.commands[LIFECYCLE_INSTALL], "new");
    expect(&scene, "{}", "stockade allow a --write '~/.cache/a/' --host a.test --env A");
    scene.identity.direct = false;
    expect(&scene, "{}", "stockade allow a --host a.test --env A");
    scene.identity.direct = true;
    set_policy(&scene, "{'a':{'allow':[{'anyVersion':true,'grant':{" DOWNLOAD "}}]}}");
    expect(&scene, "{'network':true," DOWNLOAD "}", "grant to see A.");
    assert_non_null(scene.decision.info_notice);
    set_policy(&scene, "{'a':{'allow':[{'anyVersion':true,'grant':{" DOWNLOAD ",'env':['A']}}]}}");
    expect(&scene, "{'network':true," DOWNLOAD ",'env':['A']}", NULL);
}

UNIT_TEST(an_entry_that_grants_nothing_speaks_only_of_another_integrity)
{
    auto_scene struct scene scene = scene_of("{},'ignore':{'hosts':['a.example']}");
    set(&scene.identity.version, "1.0.1");
    set(&scene.identity.commands[LIFECYCLE_INSTALL], "node other");
    expect(&scene, "{}", NULL);
    assert_int_equal(expected_count(&scene.decision.expected), 1);
    set(&scene.identity.version, "1.0.0");
    expect(&scene, "{}", NULL);
    assert_int_equal(expected_count(&scene.decision.expected), 0);
    set(&scene.identity.checksum, "sha512-B");
    expect(&scene, "{}", "integrity");
    assert_null(scene.decision.info_notice);
    scene.identity.kind = SOURCE_BUNDLED;
    expect(&scene, "{}", NULL);
}

UNIT_TEST(a_host_that_is_not_verified_leaves_the_version_measured)
{
    struct error err;
    auto_scene struct scene hosts =
        scene_of("{'hosts':['a.test','b.test']},'unverified':{'b.test':'x','c.test':'y'}");
    auto_scene struct scene whole = scene_of(HOOKS ",'unverified':'read'");
    assert_true(catalog_check(hosts.catalog.root, "c", &err));
    expect(&hosts, "{'network':true,'hosts':['a.test','b.test']}", NULL);
    assert_true(hosts.decision.measured);
    assert_json(json_incref(hosts.decision.unverified_hosts), "{'b.test':'x'}");
    expect(&whole, "{}", "its entry is not verified");
    assert_false(whole.decision.measured);
    static const char *const faults[] = {"{},'unverified':{'*':'x'}", "{},'unverified':{'a.test':1}",
                                         "{},'unverified':true"};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        auto_scene struct scene bad = scene_of(faults[i]);
        assert_false(catalog_check(bad.catalog.root, "c", &err));
    }
}

UNIT_TEST(built_in_hooks_go_only_to_a_direct_dependency_at_a_measured_version)
{
    auto_scene struct scene scene = scene_of(HOOKS);
    expect(&scene, HOOKS, NULL);
    scene.identity.direct = false;
    expect(&scene, "{}", "directly. So it goes without the catalog's grant to write .git/hooks.");
    scene.identity.direct = true;
    set(&scene.identity.version, "1.0.1");
    expect(&scene, "{}", "To allow that: stockade allow a --write .git/hooks");
    scene.catalog.built_in = false;
    expect(&scene, HOOKS, NULL);
    scene.catalog.built_in = true;
    set_policy(&scene, "{'a':{'allow':[{'anyVersion':true,'grant':" HOOKS "}]}}");
    expect(&scene, HOOKS, NULL);
}

UNIT_TEST(inferred_hooks_are_withheld_in_any_catalog_and_the_whole_scope_beside_them_is_not)
{
    auto_scene struct scene scene =
        scene_of("{'paths':{'write':['$git/hooks/','$project/']}},'inferred':true");
    scene.catalog.built_in = false;
    expect(&scene,
           "{'write':{'project':true},'paths':{'write':['$git/hooks/']},'whole':{'write':{'project':true}}}",
           NULL);
    scene.identity.direct = false;
    expect(&scene, "{'write':{'project':true}}", "grant to write .git/hooks.");
    scene.identity.direct = true;
    set(&scene.identity.version, "1.0.1");
    expect(&scene, "{}", "this version was not measured");
}

UNIT_TEST(the_rest_of_a_grant_outlives_its_withheld_paths)
{
    auto_scene struct scene scene = scene_of("{'paths':{'read':['$home/.ssh/a','$project/package.json'],"
                                             "'write':['$git/']},'writePaths':['.cache/a','.local']}");
    auto_scene struct scene disk = scene_of("{'write':'disk','network':true}");
    scene.identity.direct = disk.identity.direct = false;
    expect(&scene,
           "{'read':{'project':true},'paths':{'read':['$project/package.json']},'writePaths':['.cache/a']}",
           "--read '~/.ssh/a' --write .git/ --write '~/.local/'");
    expect(&disk, "{'network':true}", "whole disk");
}

#define WRITES "{'write':{'project':true},'paths':{'write':['$project/out/']},'writePaths':['.cache/a']}"

UNIT_TEST(an_unmeasured_release_writes_elsewhere_only_as_a_direct_dependency)
{
    auto_scene struct scene scene = scene_of(WRITES);
    scene.identity.direct = false;
    expect(&scene, WRITES, NULL);
    set(&scene.identity.version, "99.0.0");
    expect(&scene, "{}", "To allow that: stockade allow a --write out/ --write '~/.cache/a/'");
    assert_ptr_equal(scene.decision.info_notice, scene.decision.notices.items[0]);
    scene.identity.direct = true;
    expect(&scene, WRITES, NULL);
}

UNIT_TEST(an_unmeasured_release_never_gets_a_whole_scope)
{
    static const char *const grants[] = {"{'write':{'deps':true}}", "{'read':'disk'}",
                                         "{'read':{'userHome':true}}",
                                         "{'write':{'project':true},'paths':{'write':['$project/']}}"};
    for (size_t i = 0; i < COUNT_OF(grants); i++) {
        auto_scene struct scene scene = scene_of(grants[i]);
        scene.catalog.built_in = false;
        set(&scene.identity.version, "99.0.0");
        expect(&scene, "{}", "not measured. So it goes without");
    }
}

UNIT_TEST(a_doubted_dependency_withholds_the_entry_unless_it_grants_nothing)
{
    auto_scene struct scene scene = scene_of(HOOKS), empty = scene_of("{}");
    set(&scene.identity.doubted_dependency, "b@1.0.0");
    set(&empty.identity.doubted_dependency, "b@1.0.0");
    expect(&scene, "{}", "it would load b@1.0.0");
    expect(&empty, "{}", NULL);
}

UNIT_TEST(a_projects_grant_is_bound_to_source_and_checksum)
{
    auto_scene struct scene scene = scene_of("{}");
    set(&scene.identity.version, "2.0.0");
    set_policy(&scene, "{'a':{'allow':[{'source':'registry','version':'2.0.0','checksum':'sha512-A','grant':{"
                       "'env':['X']}}]}}");
    expect(&scene, "{'env':['X']}", NULL);
    static const char *const others[] = {"sha512-B", "sha1-A", NULL};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        set(&scene.identity.checksum, others[i]);
        expect(&scene, "{}", "To renew it: stockade allow a");
    }
}

UNIT_TEST(a_denial_holds_under_either_name)
{
    auto_scene struct scene scene = scene_of("{'network':true}");
    set(&scene.identity.alias, "b");
    set_policy(&scene, "{'b':{'deny':'scripts'},'a':{'allow':[{'anyVersion':true,'grant':{'env':['X']}}]}}");
    expect(&scene, "{}", NULL);
    assert_string_equal(decision_source(&scene.decision), "denied");
    policy_find(&scene.policy, "b")->denial = POLICY_DENY_CATALOG;
    expect(&scene, "{'env':['X']}", NULL);
    assert_string_equal(decision_source(&scene.decision), "project");
}

UNIT_TEST(the_baseline_goes_to_every_script)
{
    struct error err;
    auto_scene struct scene scene = {.identity.name = str_copy("b")};
    scene.catalog.root = quoted("{'packages':{},'env':[{'name':'A','value':'1'}],'baseline':["
                                "{'path':'$cache/x/**','write':true},{'path':'/opt/y'},{'path':'$tmp/z'}]}");
    assert_true(catalog_check(scene.catalog.root, "c", &err));
    expect(&scene, "{}", NULL);
    assert_json(json_from_strv(&scene.decision.permit.baseline_write), "['$home/.cache/x/']");
    assert_json(json_from_strv(&scene.decision.permit.baseline_read), "['/opt/y']");
    assert_json(json_from_strv(&scene.decision.permit.baseline_env), "['A=1']");
}

UNIT_TEST(outside_a_project_no_grant_reaches_the_trees_root)
{
    static const char *const rows[][2] = {
        {HOOKS, "{}"},
        {"{'write':{'project':true},'network':true}", "{'network':true}"},
        {"{'read':{'project':true,'userHome':true}}", "{'read':{'userHome':true}}"},
        {"{'write':{'project':true,'userHome':true},'paths':{'write':['$project/','$home/.cache/a/']}}",
         "{'write':{'userHome':true},'paths':{'write':['$home/.cache/a/']}}"},
        {"{'write':{'project':true},'paths':{'write':['$project/node_modules/b/']}}", "{}"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_scene struct scene listed = scene_of(rows[i][0]), allowed = scene_of("{}");
        auto_free char *packages = str_format("{'a':{'allow':[{'anyVersion':true,'grant':%s}]}}", rows[i][0]);
        set_policy(&allowed, packages);
        decide(&listed.catalog, &listed.policy, &listed.identity, GRANT_LINUX, &listed.decision);
        const struct permit *inside = &listed.decision.permit;
        assert_true((inside->read | inside->write | inside->narrowed_write) & SCOPE_PROJECT);
        listed.identity.release[0] = allowed.identity.release[0] = '0';
        expect(&listed, rows[i][1], NULL);
        decide(&allowed.catalog, &allowed.policy, &allowed.identity, GRANT_LINUX, &allowed.decision);
        assert_json(permit_to_json(&allowed.decision.permit), rows[i][1]);
    }
}

UNIT_TEST(an_origin_holds_no_credentials)
{
    auto_identity struct identity identity = {.kind = SOURCE_GIT,
                                              .source = str_copy("https://u:pw@g.test/r?k=tok#abc")};
    auto_free char *origin = identity_origin(&identity);
    assert_true(str_starts(origin, "git:https://g.test/r?") && str_ends(origin, "#abc") &&
                !strstr(origin, "tok"));
    set(&identity.source, "https://u:pw@g.test/r?k=other#abc");
    auto_free char *other = identity_origin(&identity);
    assert_string_not_equal(origin, other);
}

static void expect_ignored(struct scene *scene, const char *ignored)
{
    decision_free(&scene->decision);
    decide(&scene->catalog, &scene->policy, &scene->identity, GRANT_LINUX, &scene->decision);
    assert_json(expected_to_json(&scene->decision.expected) ?: json_object(), ignored);
}

UNIT_TEST(a_prerelease_of_what_has_since_dropped_its_script_keeps_its_built_in_grant)
{
    auto_scene struct scene scene = scene_of("{},'versions':{'<3.0.0':{'hosts':['a.test']}}");
    set(&scene.identity.version, "2.0.0-beta.1");
    expect(&scene, "{'network':true,'hosts':['a.test']}", NULL);
    set(&scene.identity.version, "3.1.0-beta.1");
    expect(&scene, "{}", NULL);
    set(&scene.identity.version, "2.0.0-beta.1");
    scene.catalog.built_in = false;
    expect(&scene, "{}", NULL);
}

static bool relays(struct scene *scene)
{
    decision_free(&scene->decision);
    decide(&scene->catalog, &scene->policy, &scene->identity, GRANT_LINUX, &scene->decision);
    return scene->decision.relays;
}

UNIT_TEST(only_the_measured_commands_are_taken_to_start_the_projects_postinstall)
{
    struct error err;
    auto_scene struct scene scene = scene_of("{}");
    json_t *entry = json_object_get(json_object_get(scene.catalog.root, "packages"), "a");
    assert_false(relays(&scene));
    json_object_set_new(entry, "startsPostinstall", json_string("prepare"));
    assert_false(catalog_check(scene.catalog.root, "catalog", &err));
    json_object_set_new(entry, "startsPostinstall", json_true());
    assert_true(catalog_check(scene.catalog.root, "catalog", &err) && relays(&scene));
    set(&scene.identity.commands[LIFECYCLE_INSTALL], "other");
    assert_false(relays(&scene));
}

UNIT_TEST(the_catalogs_expected_denials_hold_only_where_its_entry_applies)
{
    struct error err;
    auto_scene struct scene scene = scene_of("{}");
    json_t *entry = json_object_get(json_object_get(scene.catalog.root, "packages"), "a");
    json_object_del(entry, "default");
    json_object_set_new(entry, "ignore", quoted("{'hosts':['*']}"));
    assert_false(catalog_check(scene.catalog.root, "catalog", &err));
    json_object_set_new(entry, "ignore", quoted("{'hosts':['c.test']}"));
    assert_true(catalog_check(scene.catalog.root, "catalog", &err));
    set(&scene.identity.version, "1.1.0");
    set_policy(&scene, "{'a':{'ignore':{'hosts':['p.test']}}}");
    expect_ignored(&scene, "{'hosts':['c.test','p.test']}");
    set(&scene.identity.commands[LIFECYCLE_INSTALL], "other");
    expect_ignored(&scene, "{'hosts':['c.test','p.test']}");
    scene.identity.kind = SOURCE_GIT;
    set(&scene.identity.alias, "namesake");
    expect_ignored(&scene, "{}");
    scene.identity.kind = SOURCE_REGISTRY;
    set(&scene.identity.doubted_dependency, "b");
    expect_ignored(&scene, "{'hosts':['p.test']}");
    set(&scene.identity.doubted_dependency, NULL);
    set_policy(&scene, "{'a':{'deny':'catalog'}}");
    expect_ignored(&scene, "{}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(on_a_mac_a_cache_is_granted_in_the_library_too_unless_the_entry_says_where),
        cmocka_unit_test(a_macs_secrets_count_in_a_shared_grant_and_cost_linux_no_rule),
        cmocka_unit_test(where_case_counts_a_grant_may_name_what_only_looks_like_stockades_own),
        cmocka_unit_test(a_prerelease_of_what_has_since_dropped_its_script_keeps_its_built_in_grant),
        cmocka_unit_test(only_the_measured_commands_are_taken_to_start_the_projects_postinstall),
        cmocka_unit_test(the_catalogs_expected_denials_hold_only_where_its_entry_applies),
        cmocka_unit_test(only_the_registrys_package_gets_the_entry),
        cmocka_unit_test(another_integrity_withholds_the_entry),
        cmocka_unit_test(other_commands_withhold_the_entry),
        cmocka_unit_test(other_commands_are_a_warning_only_for_what_it_would_have_got_and_lacks),
        cmocka_unit_test(an_entry_that_grants_nothing_speaks_only_of_another_integrity),
        cmocka_unit_test(a_host_that_is_not_verified_leaves_the_version_measured),
        cmocka_unit_test(built_in_hooks_go_only_to_a_direct_dependency_at_a_measured_version),
        cmocka_unit_test(inferred_hooks_are_withheld_in_any_catalog_and_the_whole_scope_beside_them_is_not),
        cmocka_unit_test(the_rest_of_a_grant_outlives_its_withheld_paths),
        cmocka_unit_test(an_unmeasured_release_writes_elsewhere_only_as_a_direct_dependency),
        cmocka_unit_test(an_unmeasured_release_never_gets_a_whole_scope),
        cmocka_unit_test(a_doubted_dependency_withholds_the_entry_unless_it_grants_nothing),
        cmocka_unit_test(a_projects_grant_is_bound_to_source_and_checksum),
        cmocka_unit_test(a_denial_holds_under_either_name),
        cmocka_unit_test(the_baseline_goes_to_every_script),
        cmocka_unit_test(outside_a_project_no_grant_reaches_the_trees_root),
        cmocka_unit_test(an_origin_holds_no_credentials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
