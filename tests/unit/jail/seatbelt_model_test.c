/* The model of Seatbelt's language, on the examples that its behaviour is known from. */
#include "base/str.h"
#include "jail/macos/profile.h"
#include "seatbelt/model.h"
#include "support/unit.h"

#include <string.h>
#include <sys/stat.h>

/* In the text, ' stands for ". The parameter P has the value given. */
static struct model *parse(const char *text, const char *value, struct error *err)
{
    auto_seatbelt_profile struct seatbelt_profile source = {0};
    buffer_adds(&source.text, text);
    for (char *at = source.text.data; (at = strchr(at, '\''));)
        *at = '"';
    strv_add(&source.parameters, "P");
    strv_add(&source.parameters, value);
    return model_parse(&source, err);
}

static struct model *compile(const char *rules)
{
    auto_free char *text = str_format("(version 1) ; a comment\n(deny default)\n%s", rules);
    struct error err;
    struct model *model = parse(text, "/p.\")(\\", &err);
    if (!model)
        fail_msg("%s", err.text);
    return model;
}

static bool decide(const char *rules, struct model_request request)
{
    auto_model struct model *model = compile(rules);
    return model_decide(model, &request).allowed;
}

#define ALLOWS(rules, ...) assert_true(decide(rules, (struct model_request){.operation = __VA_ARGS__}))
#define DENIES(rules, ...) assert_false(decide(rules, (struct model_request){.operation = __VA_ARGS__}))

UNIT_TEST(for_one_operation_the_last_match_decides)
{
    const char *grant_last = "(deny file-write* (subpath '/a')) (allow file-write* (subpath '/a/b'))";
    const char *grant_first = "(allow file-write* (subpath '/a/b')) (deny file-write* (subpath '/a'))";
    ALLOWS(grant_last, "file-write-data", .path = "/a/b/c");
    DENIES(grant_last, "file-write-data", .path = "/a/c");
    DENIES(grant_first, "file-write-data", .path = "/a/b/c");
}

UNIT_TEST(a_narrower_operation_wins_in_either_order_and_else_falls_back)
{
    DENIES("(deny file-write* (subpath '/a')) (allow file* (subpath '/a/b'))", "file-write-data",
           .path = "/a/b");
    DENIES("(allow file* (subpath '/a/b')) (deny file-write* (subpath '/a'))", "file-write-data",
           .path = "/a/b");
    ALLOWS("(allow file*) (deny file-write* (subpath '/a'))", "file-write-data", .path = "/b");
    ALLOWS("(allow file-read-metadata) (deny file-read*)", "file-read-metadata", .path = "/a");
    DENIES("(allow file-read-metadata) (deny file-read*)", "file-read-data", .path = "/a");
}

UNIT_TEST(some_operations_are_open_until_a_rule_names_them)
{
    const char *const open[] = {"process-info-pidinfo", "file-link", "file-clone", "file-map-executable",
                                "system-fcntl"};
    for (size_t i = 0; i < COUNT_OF(open); i++) {
        ALLOWS("(deny file* process* system*)", open[i], .path = "/a");
        DENIES("(deny process-info* file-link file-clone file-map-executable system-fcntl)", open[i],
               .path = "/a");
    }
    DENIES("", "mach-lookup", .name = "any");
    DENIES("(deny system-fcntl (fcntl-command 80 110))", "system-fcntl", .command = 110);
    ALLOWS("(deny system-fcntl (fcntl-command 80 110))", "system-fcntl", .command = 1);
}

UNIT_TEST(paths_match_by_filter_and_only_a_regex_minds_case)
{
    static const struct {
        const char *filter, *matched, *unmatched;
    } cases[] = {
        {"(literal '/a')", "/A", "/a/b"},
        {"(subpath '/a')", "/A/b", "/ab"},
        {"(subpath '/a' '/b')", "/b", "/"},
        {"(prefix '/a')", "/Ab/c", "/b/a"},
        {"(regex #'/a\\.(b|c)$')", "/x/a.c", "/x/A.c"},
        {"(literal '/\\\\\\'')", "/\\\"", "/\\"},
        {"(subpath (param 'P'))", "/p.\")(\\/a", "/p."},
        {"(regex (string-append '^' (regex-quote (param 'P')) '$'))", "/p.\")(\\", "/px\")(\\"},
        {"(require-all (subpath '/') (require-not (literal '/a')))", "/b", "/a"},
        {"(require-any (literal '/a') (literal '/b'))", "/b", "/c"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_free char *rule = str_format("(allow file-read* %s)", cases[i].filter);
        ALLOWS(rule, "file-read-data", .path = cases[i].matched);
        DENIES(rule, "file-read-data", .path = cases[i].unmatched);
    }
}

UNIT_TEST(types_names_and_targets_match)
{
    const char *rules =
        "(allow file-write-create (vnode-type SYMLINK) (extension 'pty'))"
        "(allow mach-lookup (global-name 'a.b')) (allow sysctl-read (sysctl-name-prefix 'hw.'))"
        "(allow signal (target same-sandbox)) (allow mach-task-name (target self))";
    ALLOWS(rules, "file-write-create", .path = "/a", .type = S_IFLNK);
    ALLOWS(rules, "file-write-create", .path = "/a", .extension = "pty");
    DENIES(rules, "file-write-create", .path = "/a", .type = S_IFREG);
    ALLOWS(rules, "mach-lookup", .name = "a.b");
    DENIES(rules, "mach-lookup", .name = "a.bc");
    ALLOWS(rules, "sysctl-read", .name = "hw.ncpu");
    DENIES(rules, "sysctl-read", .name = "kern.procargs2");
    ALLOWS(rules, "signal", .target = MODEL_SAME_SANDBOX);
    DENIES(rules, "signal", .target = MODEL_OTHER);
    ALLOWS(rules, "mach-task-name", .target = MODEL_SELF);
    DENIES(rules, "mach-task-name", .target = MODEL_SAME_SANDBOX);
}

UNIT_TEST(localhost_is_both_loopbacks_and_not_the_mapped_one)
{
    const char *rules =
        "(allow network-outbound (remote tcp 'localhost:80') (remote unix-socket (subpath '/s')))"
        "(allow network-inbound (local ip '*:*'))";
    ALLOWS(rules, "network-outbound", .remote = {"tcp", "127.0.0.1", 80});
    ALLOWS(rules, "network-outbound", .remote = {"tcp", "::1", 80});
    DENIES(rules, "network-outbound", .remote = {"tcp", "::ffff:127.0.0.1", 80});
    DENIES(rules, "network-outbound", .remote = {"tcp", "127.0.0.1", 81});
    DENIES(rules, "network-outbound", .remote = {"udp", "127.0.0.1", 80});
    ALLOWS(rules, "network-outbound", .path = "/s/socket");
    DENIES(rules, "network-outbound", .path = "/socket");
    ALLOWS(rules, "network-bind", .local = {"udp", "0.0.0.0", 1});
    DENIES(rules, "network-bind", .path = "/s/socket");
}

UNIT_TEST(a_verdict_has_the_modifiers_of_its_rule)
{
    auto_model struct model *model =
        compile("(deny signal (with message 'tag')) (deny (with no-log) lsopen)");
    const struct model_verdict tagged = model_decide(model, &(struct model_request){.operation = "signal"});
    const struct model_verdict silent = model_decide(model, &(struct model_request){.operation = "lsopen"});
    assert_true(str_equal(tagged.message, "tag") && !tagged.no_log);
    assert_true(!silent.message && silent.no_log);
}

UNIT_TEST(what_a_mac_would_not_compile_or_never_match_is_an_error)
{
    static const char *const cases[][2] = {
        {"(allow file-read*", "unknown operation"},
        {"(allow file-read*))", "expected a rule"},
        {"(allow)", "unknown operation"},
        {"(allow file-reed*)", "unknown operation file-reed*"},
        {"(import 'bsd.sb')", "expected a rule"},
        {"(allow file-read* (subtree '/a'))", "unknown filter subtree"},
        {"(allow file-read* (literal '/a') signal)", "expected ("},
        {"(allow file-read* (literal))", "expected \""},
        {"(allow file-read* (literal '/a))", "a bad string"},
        {"(allow file-read* (literal '/\\a'))", "a bad string"},
        {"(allow file-read* (literal 'a'))", "matches nothing"},
        {"(allow file-read* (subpath '/a/'))", "ends in a slash"},
        {"(allow file-read* (regex '(?:a)'))", "a bad regex"},
        {"(allow file-read* (regex '('))", "a bad regex"},
        {"(allow file-read* (literal (param 'Q')))", "no parameter Q"},
        {"(allow file-read* (literal (string-append (param 'P') 'a')))", "too long"},
        {"(allow file-read* (vnode-type FOLDER))", "unknown word FOLDER"},
        {"(allow file-read* (require-not (literal '/a') (literal '/b')))", "expected )"},
        {"(allow file-read* signal (literal '/a'))", "cannot be filtered by literal"},
        {"(allow network* (remote ip '10.0.0.1:80'))", "localhost or *"},
        {"(allow signal (with no-log))", "cannot take the modifier"},
    };
    auto_free char *longest = str_format("/%0*d", MODEL_LONGEST_STRING - 1, 0);
    struct error err;
    auto_model struct model *control =
        parse("(version 1) (allow file-read* (literal (param 'P')))", longest, &err);
    assert_non_null(control);
    assert_null(parse("(deny default)", "", &err));
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_free char *text = str_format("(version 1) %s", cases[i][0]);
        assert_null(parse(text, longest, &err));
        unit_assert_contains(err.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(for_one_operation_the_last_match_decides),
        cmocka_unit_test(a_narrower_operation_wins_in_either_order_and_else_falls_back),
        cmocka_unit_test(some_operations_are_open_until_a_rule_names_them),
        cmocka_unit_test(paths_match_by_filter_and_only_a_regex_minds_case),
        cmocka_unit_test(types_names_and_targets_match),
        cmocka_unit_test(localhost_is_both_loopbacks_and_not_the_mapped_one),
        cmocka_unit_test(a_verdict_has_the_modifiers_of_its_rule),
        cmocka_unit_test(what_a_mac_would_not_compile_or_never_match_is_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
