#include "support/unit.h"

#include "base/path.h"
#include "base/str.h"
#include "call/environment.h"
#include "call/secrets.h"
#include "os/file.h"
#include "toolchain/toolchain.h"

static void program(const char *path, const char *text)
{
    unit_write(path, text);
    assert_int_equal(chmod(path, 0755), 0);
}

/* The working directory is the home, and PATH has two directories in it. */
static void find(struct toolchain *toolchain, const char *first, const char *second)
{
    auto_free char *home = getcwd(NULL, 0);
    auto_free char *path = str_format("%s/%s:%s/%s", home, first, home, second);
    auto_free char *cache = path_join(home, "cache");
    setenv("PATH", path, 1);
    toolchain_find(toolchain, &(struct user_dirs){.home = home, .cache = cache}, home);
}

static bool covers(const struct strv *readable, const char *name)
{
    auto_free char *path = realpath(name, NULL);
    strv_foreach (root, readable)
        if (path_below(path, root))
            return true;
    return false;
}

static void install_node(void)
{
    program("v20/bin/node", "ELF");
    program("v20/lib/node_modules/npm/bin/npm-cli.js", "#!/usr/bin/env node\n");
    program("v20/lib/node_modules/npm/node_modules/node-gyp/bin/node-gyp.js", "#!/usr/bin/env node\n");
    unit_write("v20/include/node/node.h", "");
    unit_write("v20/etc/npmrc", "token");
}

UNIT_TEST(a_node_under_the_home_is_readable_and_its_npmrc_is_not)
{
    install_node();
    program("node_modules/.bin/node", "ELF");
    auto_toolchain struct toolchain toolchain;
    find(&toolchain, "node_modules/.bin", "v20/bin");
    assert_true(str_ends(toolchain.node, "/v20/bin/node") && str_ends(toolchain.node_dir, "/v20"));
    assert_string_equal(strv_getenv(&toolchain.links, "node-gyp"), toolchain.node_gyp);
    assert_true(covers(&toolchain.readable, "v20/include/node/node.h"));
    assert_false(covers(&toolchain.readable, "v20/etc/npmrc"));
}

UNIT_TEST(a_shim_that_is_a_link_to_its_manager_is_asked_and_a_broken_one_is_passed_over)
{
    install_node();
    program("broken/node", "#!/bin/sh\nexit 127\n");
    program("manager/volta-shim", "#!/bin/sh\necho a notice\necho $PWD/v20/bin/node\n");
    assert_int_equal(symlink("volta-shim", "manager/node"), 0);
    auto_toolchain struct toolchain toolchain;
    find(&toolchain, "broken", "manager");
    assert_true(str_ends(toolchain.node, "/v20/bin/node"));
    assert_false(covers(&toolchain.readable, "manager/volta-shim"));
}

UNIT_TEST(a_tool_in_the_homes_own_bin_opens_nothing_beside_it)
{
    program("bin/node", "ELF");
    program("bin/private", "");
    unit_write("lib/private", "");
    auto_toolchain struct toolchain toolchain;
    find(&toolchain, "bin", "absent");
    assert_string_equal(strv_getenv(&toolchain.links, "node"), toolchain.node);
    assert_true(covers(&toolchain.readable, "bin/node"));
    assert_false(covers(&toolchain.readable, "bin/private") || covers(&toolchain.readable, "lib/private"));
}

UNIT_TEST(switches_are_kept_and_credentials_are_not_whatever_their_names_match)
{
    static const struct {
        const char *name, *value;
        bool kept;
    } cases[] = {
        {"CI", "1", true},
        {"X_SKIP_DOWNLOAD", "1", true},
        {"NODE_EXTRA_CA_CERTS", "ca.pem", true},
        {"SSL_CERT_FILE", ".", false},
        {"HUSKY_TOKEN", "x", false},
        {"NPM_FLAGS", "--//h/:_authToken=x", false},
        {"SKIP_ME", "a secret", false},
        {"CFLAGS", "-O2 -DNO_AUTH=1", true},
        {"CXXFLAGS", "-DAPI_TOKEN=abc", false},
        {"CYPRESS_INSTALL_BINARY", "https://h.test/x.zip?sig=1", false},
        {"MIRROR_FLAGS", "https://me:pw@example.test/", false},
        {"NODE_OPTIONS", "-r x", false},
    };
    unit_write("ca.pem", "");
    assert_int_equal(clearenv(), 0);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        setenv(cases[i].name, cases[i].value, 1);
    auto_call struct call call = {0};
    environment_keep(&call);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_int_equal(strv_getenv(&call.env, cases[i].name) != NULL, cases[i].kept);
    assert_int_equal(call.plan.rule_count, 1);
}

UNIT_TEST(secrets_that_overlap_are_masked_whole)
{
    auto_strv struct strv secrets = {0};
    strv_split(&secrets, "abcdefg efghijk 1", ' ');
    auto_json json_t *value = json_pack("{s[s]}", "list", "1 abcdefghijk git://u:p@host/a@b");
    auto_json json_t *masked = secrets_mask(value, &secrets);
    assert_string_equal(json_string_value(json_array_get(json_object_get(masked, "list"), 0)),
                        "1 [secret] git://[secret]@host/a@b");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_node_under_the_home_is_readable_and_its_npmrc_is_not),
        unit_in_directory(a_shim_that_is_a_link_to_its_manager_is_asked_and_a_broken_one_is_passed_over),
        unit_in_directory(a_tool_in_the_homes_own_bin_opens_nothing_beside_it),
        unit_in_directory(switches_are_kept_and_credentials_are_not_whatever_their_names_match),
        cmocka_unit_test(secrets_that_overlap_are_masked_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
