#include "quoted.h"

#include "policy/commands.h"

static char *change_from(const char *measured_command, const char *command)
{
    auto_json json_t *measured = json_pack("{s:{s:{ss}}}", "1.0.0", "scripts", "install", measured_command);
    auto_identity struct identity identity = {.version = str_copy("2.0.0"),
                                              .commands[LIFECYCLE_INSTALL] = str_copy(command)};
    return commands_describe_change(&identity, measured);
}

UNIT_TEST(a_respelled_command_is_the_measured_one)
{
    static const char *const rows[][2] = {
        {"node dist/index.js --exec install", "node index.js --exec install"},
        {"node install/check", " node  ./install/check.js"},
        {"node install.mjs", "node install.js || exit 0"},
        {"check a 1.0.0 || true", "check a 2.0.0"},
        {"node -e \"try{require('./scripts/post.js')}catch(e){}\"", "node ./scripts/post.js"},
        {"node -e \"import('./post.js').catch(() => void 0)\"",
         "node -e \"try{require('./post')}catch(e){}\""},
        {"node install.js", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_free char *change = change_from(rows[i][0], rows[i][1]);
        assert_null(change);
    }
}

UNIT_TEST(an_added_or_swapped_command_is_not)
{
    static const char *const commands[] = {
        "node bundle.js",
        "node install.js && node bundle.js",
        "node install.js || sh x",
        "node install.js --other",
        "node install.js\nsh x",
        "sh install.js",
        "node ../other/install.js",
        "node /tmp/install.js",
        "node node_modules/other/install.js",
        "node -r./x/install.js",
        "node $(x)/install.js",
        "node x;y/install.js",
        "node -e \"try{require('./bundle')}catch(e){}\"",
        "node -e \"try{require('./x');require('./install')}catch(e){}\"",
        "node -e \"try{require('install')}catch(e){}\"",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        auto_free char *change = change_from("node install.js", commands[i]);
        unit_assert_contains(change ?: "", "where the measured 1.0.0 has `node install.js`");
    }
}

UNIT_TEST(the_words_name_each_event_and_the_nearest_version)
{
    static const char *const rows[][2] = {
        {"0.5.0", "its install is `new`, where the measured 1.0.0 has `one`"},
        {"2.5.0", "its install is `new`, where the measured 2.0.0 has `two`"},
        {"4.0.0", "its install is `new`, where the measured 3.0.0 has none"},
        {"3.0.0", "its install is `new`, where the measured 3.0.0 has none; "
                  "its postinstall is gone, where the measured 3.0.0 has `three`"},
    };
    auto_json json_t *measured =
        quoted("{'3.0.0':{'scripts':{'postinstall':'three'}},'1.0.0':{'scripts':{'install':'one'}},"
               "'2.0.0':{'scripts':{'install':'two'}}}");
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        auto_identity struct identity identity = {.version = str_copy(rows[i][0]),
                                                  .commands[LIFECYCLE_INSTALL] = str_copy("new")};
        auto_free char *change = commands_describe_change(&identity, measured);
        assert_string_equal(change, rows[i][1]);
    }
}

UNIT_TEST(a_long_command_is_cut)
{
    auto_free char *command = str_format("%0300d", 0), *change = change_from("a", command);
    unit_assert_contains(change, "0...`, where");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_respelled_command_is_the_measured_one),
        cmocka_unit_test(an_added_or_swapped_command_is_not),
        cmocka_unit_test(the_words_name_each_event_and_the_nearest_version),
        cmocka_unit_test(a_long_command_is_cut),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
