#include "support/unit.h"

#include "base/str.h"
#include "managers/bun/bun.h"
#include "managers/formats/lockfile.h"
#include "managers/formats/rcfile.h"
#include "managers/formats/yaml.h"
#include "managers/yarn/yarn.h"
#include "tree/spec.h"

#include <string.h>

#define BOM "\xef\xbb\xbf"

/* `expected` is compact JSON, or the error. */
static void assert_parsed(lockfile_parser *parse, const char *text, const char *expected)
{
    struct error err;
    auto_json json_t *value = parse("f", text, strlen(text), &err);
    auto_free char *actual = value ? json_dumps(value, JSON_COMPACT) : str_copy(err.text);
    assert_string_equal(actual, expected);
}

UNIT_TEST(yaml_gives_its_last_document)
{
    assert_parsed(yaml_parse, "---\nfirst: 1\n---\na: [1.0, 'true', true, ~]",
                  "{\"a\":[\"1.0\",\"true\",true,null]}");
    assert_parsed(yaml_parse, BOM "a: &x {b: 1}\r\nc: {<<: *x}\r\n",
                  "{\"a\":{\"b\":\"1\"},\"c\":{\"b\":\"1\"}}");
    assert_parsed(yaml_parse, "# nothing\n", "{}");
    assert_parsed(yaml_parse, "a: 1\nb: *x", "f:2:4: an alias with no anchor before it");
    assert_parsed(yaml_parse, "- a", "f:1:1: expected \"key: value\"");
    assert_parsed(yaml_parse, "a: 1\nb: \xff", "f:2:4: invalid leading UTF-8 octet");
    char deep[101] = {0};
    assert_parsed(yaml_parse, memset(deep, '[', sizeof deep - 1), "f:1:66: nested too deeply");
}

UNIT_TEST(a_yarn_1_lockfile_gives_an_entry_for_each_pattern)
{
    assert_parsed(yarn1_parse_lockfile,
                  BOM "# v1\r\n\"a@>1, <3\":\r\n  version \"2\"\r\n  dependencies:\r\n    version \"*\"\r\n",
                  "{\"a@>1, <3\":{\"patterns\":[\"a@>1, "
                  "<3\"],\"version\":\"2\",\"dependencies\":{\"version\":\"*\"}}}");
    assert_parsed(yarn1_parse_lockfile, "a@1:\n  version\n", "f:2:10: expected a value");
    assert_parsed(yarn1_parse_lockfile, "a@1:\n<<<<<<< HEAD\n", "f:2:8: expected \":\" after the patterns");
}

UNIT_TEST(a_bun_lockfile_may_have_comments_and_trailing_commas)
{
    assert_parsed(bun_parse_lockfile, "{\"a\": [\"//,]\\\"\", /* c */], // d\n}", "{\"a\":[\"//,]\\\"\"]}");
    assert_parsed(bun_parse_lockfile, "{/*\n*/\"a\" 1}", "f:2:7: ':' expected near '1'");
}

UNIT_TEST(only_a_range_a_tag_or_an_alias_of_one_asks_the_registry)
{
    static const char *const registry[] = {"", "*", "^1.2 || 3.x", "~1", "next", "npm:@s/a@1", "npm:a"};
    static const char *const others[] = {
        "a/b",      "a.TGZ",          "./a", "~/a", "HTTPS://t.test/a", " file:a", "npm:a@file:b", "npm:../a",
        "catalog:", "git@git.test:a", "a#b"};
    for (size_t i = 0; i < COUNT_OF(registry); i++)
        assert_int_equal(spec_kind(registry[i]), SOURCE_REGISTRY);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        assert_int_not_equal(spec_kind(others[i]), SOURCE_REGISTRY);
}

/* `expected` is NULL for a refusal. */
static void assert_set(enum rcfile_syntax syntax, const char *text, const char *expected)
{
    const struct rcfile_setting setting = {"f", syntax, syntax == RCFILE_TOML ? "t" : NULL, "k", "true"};
    struct error err;
    auto_buffer struct buffer edited = {0};
    assert_int_equal(rcfile_set(&setting, text, strlen(text), &edited, &err), expected != NULL);
    if (expected)
        assert_string_equal(buffer_text(&edited), expected);
}

UNIT_TEST(a_setting_changes_no_other_byte)
{
    assert_set(RCFILE_INI, "", "k=true\n");
    assert_set(RCFILE_INI, BOM "; k=false\r\nkk=1", BOM "; k=false\r\nkk=1\r\nk=true\r\n");
    assert_set(RCFILE_INI, BOM " k = false ; why\nk\n", BOM " k = true ; why\nk=true\n");
    assert_set(RCFILE_INI, "a=1\n[s]\nk=0\n", "a=1\nk=true\n[s]\nk=0\n");
    assert_set(RCFILE_WORDS, "\"k\" \"false\"\n", "\"k\" true\n");
    assert_set(RCFILE_YAML, "a:\n  k: false\n", "a:\n  k: false\nk: true\n");
    assert_set(RCFILE_YAML, "k:   false # why\r\n", "k:   true # why\r\n");
    assert_set(RCFILE_TOML, "k = 1\n[t.u]\n", "k = 1\n[t.u]\n\n[t]\nk = true\n");
    assert_set(RCFILE_TOML, "[ t ] # c\na = 1\n[u]\nk = 0\n", "[ t ] # c\nk = true\na = 1\n[u]\nk = 0\n");
    assert_set(RCFILE_TOML, "t.a = 1\n[u]\n", "t.a = 1\nt.k = true\n[u]\n");
    assert_set(RCFILE_TOML, "t = {a = 1}\n", NULL);
    assert_set(RCFILE_YAML, "{a: 1}\n", NULL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(yaml_gives_its_last_document),
        cmocka_unit_test(a_yarn_1_lockfile_gives_an_entry_for_each_pattern),
        cmocka_unit_test(a_bun_lockfile_may_have_comments_and_trailing_commas),
        cmocka_unit_test(only_a_range_a_tag_or_an_alias_of_one_asks_the_registry),
        cmocka_unit_test(a_setting_changes_no_other_byte),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
