#include "base/path.h"
#include "base/str.h"
#include "policy/hints.h"
#include "policy/host.h"
#include "policy/outside.h"
#include "policy/prefix.h"
#include "scripts/remedy/early_denials.h"
#include "scripts/remedy/mentions.h"
#include "scripts/remedy/risk.h"
#include "scripts/remedy/trouble.h"
#include "support/unit.h"
#include "toolchain/table.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

UNIT_TEST(a_denial_is_told_late_and_once_and_never_if_it_was_withdrawn)
{
    struct early_denials early = {.since = 0};
    AUTO(jail_events_free) struct jail_events denials = {0};
    jail_events_add(&denials, JAIL_ACTION_CONNECT, "127.0.0.1:4226");
    early_denials_post(&early, &denials);
    assert_null(early_denials_next(&early, 0));
    jail_events_remove(&denials, JAIL_ACTION_CONNECT, "127.0.0.1:4226");
    early_denials_post(&early, &denials);
    assert_null(early_denials_next(&early, EARLY_DENIALS_DELAY_MS));

    const int64_t later = 60000;
    jail_events_add(&denials, JAIL_ACTION_RESOLVE, "a.test");
    early_denials_post(&early, &denials);
    assert_null(early_denials_next(&early, later));
    assert_null(early_denials_next(&early, later + EARLY_DENIALS_DELAY_MS - 1));
    assert_string_equal(early_denials_next(&early, later + EARLY_DENIALS_DELAY_MS)->target, "a.test");
    assert_null(early_denials_next(&early, 2 * later));
    early_denials_free(&early);
}

UNIT_TEST(a_variable_is_mentioned_as_a_whole_word_and_a_plain_word_only_as_a_variable)
{
    assert_true(mentions_variable("const { A_B } = process.env", "A_B"));
    assert_true(mentions_variable("XA_B A_B", "A_B"));
    assert_false(mentions_variable("XA_B A_B2", "A_B"));
    assert_true(mentions_variable("cp a ${out}", "out"));
    assert_true(mentions_variable("process.env.out", "out"));
    assert_false(mentions_variable("out of memory", "out"));
}

UNIT_TEST(a_value_is_harmless_only_if_it_is_seen_to_be)
{
    static const struct {
        const char *name, *value;
        enum risk risk;
    } rows[] = {
        {"USE_TOKEN", "false", RISK_NONE},
        {"TOOL_VERSION", "1.22.3", RISK_NONE},
        {"TOOL_DIR", "/usr", RISK_NONE},
        {"TOOL_URL", "https://mirror.test/tool/", RISK_NONE},
        {"TOOL_URL", "https://mirror.test/some-long-tool/v1.22.3/", RISK_NONE},
        {"TOOL_URL", "https://hook.test/0b7d8f6e-1111-2222-3333-abcdefabcdef", RISK_UNKNOWN},
        {"TOOL_PIN", "123456", RISK_UNKNOWN},
        {"TOOL_MODE", "hunter2", RISK_UNKNOWN},
        {"TOOL_URL", "https://mirror.test/?key=1", RISK_CREDENTIAL},
        {"TOOL_ID", "made_up_0123456789abcdef", RISK_CREDENTIAL},
        {"TOOL_DB", "postgres://me:word@db.test/", RISK_CREDENTIAL},
        {"SSH_AUTH_SOCK", "/usr", RISK_CREDENTIAL},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (risk_of_variable(rows[i].name, rows[i].value) != rows[i].risk)
            fail_msg("%s=%s", rows[i].name, rows[i].value);
}

UNIT_TEST(a_host_that_gives_out_credentials_counts_as_one)
{
    assert_int_equal(risk_of_host("metadata.cloud.test:80"), RISK_CREDENTIAL);
    assert_int_equal(risk_of_host("[fd00:ec2::1]:80"), RISK_CREDENTIAL);
    assert_int_equal(risk_of_host("127.0.0.1:4226"), RISK_CODE);
    assert_int_equal(risk_of_host("files.test:8443"), RISK_NONE);
}

UNIT_TEST(a_host_leads_only_to_what_allow_takes)
{
    auto_strv struct strv hosts = {0};
    hints_list(HINT_LEADS, &hosts);
    assert_true(hosts.count);
    strv_foreach (host, &hosts) {
        struct error err;
        auto_free char *canonical = host_canonical(host, &err);
        assert_true(str_equal(canonical, host));
    }
}

/* A home and a project in the working directory. */
struct scene {
    char *top, *project;
    struct user_dirs dirs;
    struct anchors anchors;
};

static void scene_open(struct scene *scene)
{
    *scene = (struct scene){.top = realpath(".", NULL)};
    scene->project = path_join(scene->top, "project");
    scene->dirs.home = path_join(scene->top, "home");
    scene->anchors = (struct anchors){.project = scene->project, .user_dirs = &scene->dirs};
}

static void scene_free(struct scene *scene)
{
    free(scene->top);
    free(scene->project);
    user_dirs_free(&scene->dirs);
}

static enum risk risk_of_read(const struct scene *scene, const char *granted)
{
    return risk_of_path(&(struct script_context){0}, &scene->anchors, granted, false);
}

UNIT_TEST(a_file_is_harmless_only_if_it_is_seen_to_be)
{
    static const struct {
        const char *path, *text;
        enum risk risk;
    } rows[] = {
        {"project/plain", "colour: red\npassword:\n", RISK_NONE},
        {"project/db.yml", "db:\r\n  password: word\r\n", RISK_UNKNOWN},
        {"project/notes", "-----BEGIN MADE-UP PRIVATE KEY-----\n", RISK_CREDENTIAL},
        {"home/.toolrc", "word", RISK_UNKNOWN},
        {"home/.msmtprc", "", RISK_CREDENTIAL},
        {"home/.config/Slack/Cookies", "", RISK_CREDENTIAL},
        {"home/snap/firefox/common/key4.db", "", RISK_CREDENTIAL},
    };
    AUTO(scene_free) struct scene scene;
    scene_open(&scene);
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        unit_write(rows[i].path, rows[i].text);
        auto_free char *granted = str_format("$%s", rows[i].path);
        if (risk_of_read(&scene, granted) != rows[i].risk)
            fail_msg("%s", granted);
    }
}

UNIT_TEST(what_is_too_much_to_look_through_is_not_called_harmless)
{
    AUTO(scene_free) struct scene scene;
    scene_open(&scene);
    unit_write("project/many/first", "");
    assert_int_equal(risk_of_read(&scene, "$project/many/"), RISK_NONE);
    for (int i = 0; i < 300; i++) {
        auto_free char *name = str_format("project/many/%d", i);
        assert_int_equal(mkdir(name, 0700), 0);
    }
    assert_int_equal(risk_of_read(&scene, "$project/many/"), RISK_UNKNOWN);
    auto_free char *text = str_format("%100000s", "");
    unit_write("project/long", text);
    assert_int_equal(risk_of_read(&scene, "$project/long"), RISK_UNKNOWN);
}

UNIT_TEST(what_every_script_is_shown_of_the_home_counts_as_code)
{
    table_foreach (pattern, NULL, ROW_MIRROR) {
        auto_free char *path = str_format("$home%s", pattern + strlen("~"));
        if (!sensitive_find(path, SENSITIVE_CODE))
            fail_msg("%s", pattern);
    }
}

UNIT_TEST(a_prefix_in_the_home_is_not_offered_whole_if_it_holds_a_secret)
{
    AUTO(scene_free) struct scene scene;
    scene_open(&scene);
    auto_strv struct strv clean = {0}, mixed = {0};
    auto_free char *header = path_join(scene.top, "home/opt/sdk/include/a.h");
    unit_write(header, "");
    prefix_widen(&scene.anchors, header, false, &clean);
    assert_true(clean.count == 1 && str_ends(clean.items[0], "/sdk/"));
    unit_write("home/opt/sdk/.npmrc", "");
    prefix_widen(&scene.anchors, header, false, &mixed);
    assert_true(mixed.count == 1 && str_ends(mixed.items[0], "/sdk/include/"));
}

UNIT_TEST(a_grant_of_the_systems_settings_leaves_its_secrets_out)
{
    if (access("/etc/shadow", F_OK) < 0)
        skip();
    AUTO(scene_free) struct scene scene;
    scene_open(&scene);
    auto_strv struct strv withheld = {0};
    outside_list_withheld(&scene.anchors, "/etc", SENSITIVE_SECRET, &withheld);
    assert_true(strv_has(&withheld, "/etc/shadow"));
    assert_false(strv_has(&withheld, "/etc/passwd"));
}

UNIT_TEST(code_is_read_through_no_link_and_from_no_pipe)
{
    static const char *const names[] = {"own", "link", "dir/private", "pipe"};
    AUTO(scene_free) struct scene scene;
    scene_open(&scene);
    unit_write("project/own", "OWN_NAME");
    unit_write("home/private", "OTHER_NAME");
    assert_int_equal(symlink("../home/private", "project/link"), 0);
    assert_int_equal(symlink("../home", "project/dir"), 0);
    assert_int_equal(mkfifo("project/pipe", 0600), 0);
    auto_jail_result struct jail_result result = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        auto_free char *path = path_join(scene.project, names[i]);
        strset_add(&result.clues.of[JAIL_CLUE_FILE], path);
    }
    char location[] = "node_modules/a";
    auto_buffer struct buffer code = {0};
    alarm(60); /* an open that blocks ends the test */
    mentions_gather(&code, &(struct tree){.root = scene.project},
                    &(struct tree_package){.location = location}, &result);
    alarm(0);
    assert_true(mentions_variable(code.data, "OWN_NAME"));
    assert_false(mentions_variable(code.data, "OTHER_NAME"));
}

UNIT_TEST(a_withheld_variable_is_missed_if_the_command_or_a_script_that_it_names_mentions_it)
{
    auto_json json_t *manifest = json_pack("{s{ss ss ss}}", "scripts", "test", "npm run check", "check",
                                           "tool $B_TOKEN $ODD.NAME && npm test", "deploy", "tool $C_TOKEN");
    auto_strv struct strv withheld = {0};
    strv_split(&withheld, "A_TOKEN B_TOKEN C_TOKEN ODD.NAME", ' ');
    AUTO(missed_free) struct missed missed = {0};
    trouble_find_variables(&missed, &withheld, "echo $A_TOKEN && npm test", manifest);
    assert_int_equal(missed.count, 2);
    assert_string_equal(missed.items[0].name, "A_TOKEN");
    assert_string_equal(missed.items[1].name, "B_TOKEN");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_denial_is_told_late_and_once_and_never_if_it_was_withdrawn),
        cmocka_unit_test(a_variable_is_mentioned_as_a_whole_word_and_a_plain_word_only_as_a_variable),
        cmocka_unit_test(a_withheld_variable_is_missed_if_the_command_or_a_script_that_it_names_mentions_it),
        cmocka_unit_test(a_value_is_harmless_only_if_it_is_seen_to_be),
        cmocka_unit_test(a_host_that_gives_out_credentials_counts_as_one),
        cmocka_unit_test(a_host_leads_only_to_what_allow_takes),
        unit_in_directory(a_file_is_harmless_only_if_it_is_seen_to_be),
        unit_in_directory(what_is_too_much_to_look_through_is_not_called_harmless),
        cmocka_unit_test(what_every_script_is_shown_of_the_home_counts_as_code),
        unit_in_directory(a_prefix_in_the_home_is_not_offered_whole_if_it_holds_a_secret),
        unit_in_directory(a_grant_of_the_systems_settings_leaves_its_secrets_out),
        unit_in_directory(code_is_read_through_no_link_and_from_no_pipe),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
