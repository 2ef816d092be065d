#include "quoted.h"

#include "policy/edit.h"
#include "policy/host.h"
#include "policy/permit.h"
#include "policy/sensitive.h"

static struct grant grant_on(const char *text, enum grant_os os)
{
    struct error err;
    struct grant grant;
    auto_json json_t *value = quoted(text);
    if (!grant_check(value, GRANT_BY_USER, ".", &err))
        fail_msg("%s: %s", text, err.text);
    grant_resolve(value, os, &grant);
    return grant;
}

UNIT_TEST(an_overlay_replaces_fields_and_never_widens_by_withdrawing)
{
    static const char *const rows[][2] = {
        {"{'write':{'deps':true},'linux':{'write':{'project':true}}}", "{'write':{'project':true}}"},
        {"{'network':true,'macos':{'network':null}}", "{'network':true}"},
        {"{'network':true,'hosts':['a.test'],'linux':{'network':null}}", "{}"},
        {"{'network':true,'hosts':['a.test'],'linux':{'hosts':['B.test.']}}",
         "{'network':true,'hosts':['b.test']}"},
        {"{'read':{'userHome':true},'write':{'project':true},'paths':{'write':['$git/hooks/"
         "']},'linux':{'write':null}}",
         "{}"},
        {"{'hosts':['a.test'],'network':null}", "{'network':true,'hosts':['a.test']}"},
        {"{'paths':{'read':['$git/a/b','$project/'],'write':['$git/a','$git/a/','$git/a/c','$git/ab']}}",
         "{'paths':{'read':['$project/'],'write':['$git/a/','$git/ab']}}"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_grant struct grant grant = grant_on(rows[i][0], GRANT_LINUX);
        assert_json(grant_to_json(&grant), rows[i][1]);
    }
}

UNIT_TEST(a_policy_writes_no_scope_beside_its_paths_and_permits_the_same_on_each_system)
{
    static const char *const rows[][2] = {
        {"{'write':{'project':true},'paths':{'write':['$git/hooks/']},'notes':'n'}",
         "{'paths':{'write':['$git/hooks/']},'notes':'n'}"},
        {"{'write':{'project':true},'network':true,'hosts':['a.test']}",
         "{'write':{'project':true},'hosts':['a.test']}"},
        {"{'write':{'project':true},'network':true}", "{'write':{'project':true},'network':true}"},
        {"{'write':{'project':true},'paths':{'write':['$project/"
         "a']},'win':{'paths':null},'macos':{'notes':'n'}}",
         "{'paths':{'write':['$project/"
         "a']},'macos':{'notes':'n'},'win':{'write':{'project':true},'paths':null}}"},
        {"{'network':true,'linux':{'hosts':['a.test']}}",
         "{'network':true,'linux':{'network':null,'hosts':['a.test']}}"},
        {"{'network':true,'hosts':['a.test'],'linux':{'network':null}}",
         "{'hosts':['a.test'],'linux':{'hosts':null}}"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_json json_t *value = quoted(rows[i][0]);
        assert_json(grant_without_implied(value), rows[i][1]);
        for (enum grant_os os = 0; os < GRANT_OS_COUNT; os++) {
            auto_grant struct grant before = grant_on(rows[i][0], os), after = grant_on(rows[i][1], os);
            auto_permit struct permit was = {0}, is = {0};
            permit_add(&was, &before, GRANT_BY_USER);
            permit_add(&is, &after, GRANT_BY_USER);
            assert_string_equal(permit_digest(&was).hex, permit_digest(&is).hex);
        }
    }
}

UNIT_TEST(a_union_covers_both_grants)
{
    static const char *const rows[][3] = {
        {"{'hosts':['a.test']}", "{'hosts':['b.test']}", "{'network':true,'hosts':['a.test','b.test']}"},
        {"{'hosts':['a.test']}", "{'network':true}", "{'network':true}"},
        {"{'read':{'project':true}}", "{'write':{'project':true}}", "{'write':{'project':true}}"},
        {"{'read':{'project':true}}", "{'paths':{'write':['$git/hooks/']}}",
         "{'write':{'project':true},'paths':{'read':['$project/'],'write':['$git/hooks/']}}"},
        {"{'write':{'deps':true}}", "{'paths':{'read':['$home/a']}}",
         "{'read':{'userHome':true},'write':{'deps':true},'paths':{'read':['$home/a'],'write':['$dep/']}}"},
        {"{'write':'disk'}", "{'paths':{'read':['$home/a']}}", "{'write':'disk'}"},
        {"{'write':'disk'}", "{'read':'disk','env':['A']}", "{'write':'disk','env':['A']}"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(rows); i++) {
        auto_grant struct grant a = grant_on(rows[i / 2][i % 2], GRANT_LINUX);
        auto_grant struct grant b = grant_on(rows[i / 2][!(i % 2)], GRANT_LINUX);
        grant_unite(&a, &b);
        assert_json(grant_to_json(&a), rows[i / 2][2]);
    }
}

static void add(struct permit *permit, const char *text, enum grant_author author)
{
    auto_grant struct grant grant = grant_on(text, GRANT_LINUX);
    permit_add(permit, &grant, author);
}

UNIT_TEST(in_a_permit_no_grant_narrows_or_widens_another)
{
    auto_permit struct permit permit = {0};
    add(&permit, "{'write':{'deps':true},'network':true}", GRANT_BY_CATALOG);
    add(&permit, "{'write':{'project':true},'paths':{'write':['$git/hooks/']},'hosts':['m.test']}",
        GRANT_BY_USER);
    assert_int_equal(permit.write, SCOPE_DEPS);
    assert_json(permit_to_json(&permit),
                "{'write':{'deps':true,'project':true},'network':true,'userHosts':['m.test'],"
                "'paths':{'write':['$git/hooks/']},'whole':{'write':{'deps':true}}}");
}

UNIT_TEST(a_bare_anchor_is_the_whole_scope_with_its_gaps)
{
    auto_permit struct permit permit = {0};
    add(&permit, "{'paths':{'write':['$project/','$project/.husky/']}}", GRANT_BY_USER);
    assert_int_equal(permit.write, SCOPE_PROJECT);
    assert_json(json_from_strv(&permit.write_paths), "['$project/.husky/']");
}

UNIT_TEST(the_digest_follows_what_is_permitted_and_by_whom)
{
    auto_permit struct permit a = {0}, b = {0}, c = {0};
    add(&a, "{'hosts':['a.test','b.test'],'notes':'x'}", GRANT_BY_CATALOG);
    add(&b, "{'hosts':['b.test']}", GRANT_BY_CATALOG);
    assert_string_not_equal(permit_digest(&a).hex, permit_digest(&b).hex);
    add(&b, "{'hosts':['A.test']}", GRANT_BY_CATALOG);
    assert_string_equal(permit_digest(&a).hex, permit_digest(&b).hex);
    add(&c, "{'hosts':['a.test','b.test']}", GRANT_BY_USER);
    assert_string_not_equal(permit_digest(&a).hex, permit_digest(&c).hex);
}

UNIT_TEST(revoking_never_widens)
{
    static const char *const rows[][3] = {
        {"{'network':true,'hosts':['a.test']}", "{'hosts':['a.test']}", "{}"},
        {"{'write':{'project':true},'paths':{'write':['$git/hooks/']}}", "{'paths':{'write':['$git/hooks']}}",
         "{}"},
        {"{'write':{'project':true,'deps':true}}", "{'paths':{'write':['$project/']}}",
         "{'write':{'deps':true}}"},
        {"{'writePaths':['.cache/a'],'notes':'n'}", "{'paths':{'write':['$home/.cache/']}}", "{'notes':'n'}"},
        {"{'hosts':['a.test'],'linux':{'hosts':['a.test','b.test']}}", "{'hosts':['a.test']}",
         "{'linux':{'network':true,'hosts':['b.test']}}"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct policy_allowance allowance = {.grant = quoted(rows[i][0])};
        auto_grant struct grant unwanted = grant_on(rows[i][1], GRANT_LINUX);
        assert_true(edit_revoke(&allowance, &unwanted));
        assert_false(edit_revoke(&allowance, &unwanted));
        assert_json(allowance.grant, rows[i][2]);
    }
}

UNIT_TEST(a_host_has_one_spelling)
{
    static const char *const rows[][2] = {
        {"CDN.Example.test.", "cdn.example.test"},
        {"a.test:08443", "a.test:8443"},
        {"192.0.2.1:80", "192.0.2.1:80"},
        {"2001:DB8:0::1", "[2001:db8::1]"},
        {"[2001:db8::1]:8", "[2001:db8::1]:8"},
        {""},
        {"a..test"},
        {"-a.test"},
        {"*.a.test"},
        {"a.test:0"},
        {"a.test:65536"},
        {"a.test:"},
        {":80"},
        {"a.test/x"},
        {"u@a.test"},
        {"192.2"},
        {"0xc0000201"},
        {"[a.test]"},
        {"[]"},
        {"\xc3\xa9.test"},
        {"udp://a.test:53"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct error err;
        auto_free char *host = host_canonical(rows[i][0], &err);
        assert_string_equal(host ?: "none", rows[i][1] ?: "none");
    }
}

UNIT_TEST(only_a_granted_url_brings_a_host_and_no_proxy_does)
{
    auto_strv struct strv names = {0}, env = {0}, hosts = {0};
    strv_split(&names, "A B C UNSET https_proxy", ' ');
    strv_split(&env,
               "A=https://u:p%40@M.test:8443/x@y B=http://n.test?z C=o.test D=https://d.test "
               "https_proxy=http://p.test",
               ' ');
    host_add_mirrors(&names, &env, &hosts);
    assert_json(json_from_strv(&hosts), "['m.test:8443','n.test']");
}

UNIT_TEST(credentials_are_told_by_the_words_of_their_names)
{
    auto_strv struct strv secret = {0}, plain = {0};
    strv_split(&secret,
               "NPM_TOKEN npm_config__authToken npm_config__auth SSH_AUTH_SOCK AWS_PROFILE STRIPE_KEY "
               "PGPASSWORD https_proxy",
               ' ');
    strv_split(&plain,
               "npm_config_keytar_binary_host npm_config_tokenizers_mirror npm_config_init_author_name CI",
               ' ');
    strv_foreach (name, &secret)
        assert_true(sensitive_env(name));
    strv_foreach (name, &plain)
        assert_false(sensitive_env(name));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_overlay_replaces_fields_and_never_widens_by_withdrawing),
        cmocka_unit_test(a_policy_writes_no_scope_beside_its_paths_and_permits_the_same_on_each_system),
        cmocka_unit_test(a_union_covers_both_grants),
        cmocka_unit_test(in_a_permit_no_grant_narrows_or_widens_another),
        cmocka_unit_test(a_bare_anchor_is_the_whole_scope_with_its_gaps),
        cmocka_unit_test(the_digest_follows_what_is_permitted_and_by_whom),
        cmocka_unit_test(revoking_never_widens),
        cmocka_unit_test(a_host_has_one_spelling),
        cmocka_unit_test(only_a_granted_url_brings_a_host_and_no_proxy_does),
        cmocka_unit_test(credentials_are_told_by_the_words_of_their_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
