#include "support/unit.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/process.h"
#include "policy/semver.h"

#include <string.h>

#define PICK(seed, ...)                                                                                      \
    pick(seed, (const char *const[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})))

static const char *pick(unsigned *seed, const char *const *choices, size_t count)
{
    return choices[(size_t)rand_r(seed) % count];
}

static bool one_in(unsigned *seed, int odds)
{
    return rand_r(seed) % odds == 0;
}

/* Few numbers, so that a version often lies on a bound. */
static void add_version(struct buffer *text, unsigned *seed, bool partial, bool faults)
{
    const int parts = partial || (faults && one_in(seed, 30)) ? 1 + rand_r(seed) % 3 : 3;
    bool wild = false;
    buffer_adds(text, one_in(seed, 20) ? "v" : "");
    for (int i = 0; i < parts; i++) {
        wild = wild || (partial && one_in(seed, 6));
        buffer_adds(text, i ? "." : "");
        if (faults && one_in(seed, 60))
            buffer_adds(text, PICK(seed, "01", "a", "", "-1", "9007199254740991", "9007199254740992"));
        else
            buffer_adds(text, wild ? PICK(seed, "x", "X", "*") : PICK(seed, "0", "0", "1", "1", "2", "10"));
    }
    for (int i = 0; parts == 3 && one_in(seed, 3); i++) {
        buffer_adds(text, i ? "." : "-");
        buffer_adds(text, faults && one_in(seed, 20)
                              ? PICK(seed, "01", "", "a_b")
                              : PICK(seed, "0", "2", "10", "a", "A", "ab", "1a", "-", "rc-1"));
    }
    buffer_adds(text, parts == 3 && one_in(seed, 15) ? PICK(seed, "+b", "+01.x") : "");
}

static void add_range(struct buffer *text, unsigned *seed)
{
    for (bool first = true; first || one_in(seed, 4); first = false) {
        buffer_adds(text, first ? "" : PICK(seed, "||", " || "));
        if (one_in(seed, 30)) {
            buffer_adds(text, PICK(seed, "", " ", "latest", "file:../a", "npm:a@1", "a/b#1.0.0",
                                   "https://a.test", ">", "|"));
        } else if (one_in(seed, 7)) {
            add_version(text, seed, one_in(seed, 2), true);
            buffer_adds(text, " - ");
            add_version(text, seed, one_in(seed, 2), true);
        } else {
            for (int i = 0; !i || one_in(seed, 4); i++) {
                buffer_adds(text, i ? PICK(seed, " ", "  ") : "");
                buffer_adds(text, PICK(seed, "", "=", "<", "<=", ">", ">=", "~", "~>", "^", "^"));
                buffer_adds(text, one_in(seed, 10) ? " " : "");
                add_version(text, seed, one_in(seed, 2), true);
            }
        }
    }
}

static struct semver random_version(unsigned *seed)
{
    auto_buffer struct buffer text = {0};
    struct semver version;
    add_version(&text, seed, false, false);
    assert_true(semver_parse(text.data, &version));
    return version;
}

static int sign(int number)
{
    return (number > 0) - (number < 0);
}

static char *own_answer(const char *line)
{
    auto_free char *copy = str_copy(line);
    char *rest = copy;
    const char *version = strsep(&rest, "\t"), *other = strsep(&rest, "\t");
    struct semver a, b;
    const bool valid = semver_parse(version, &a);
    const int order = valid && semver_parse(other, &b) ? sign(semver_compare(&a, &b)) : 0;
    return str_format("%d%d%d%d%c", valid, semver_is_range(rest), semver_satisfies(version, rest),
                      valid && semver_lies_in(&a, rest), "<=>"[order + 1]);
}

static void ask_npm(const struct strv *cases, struct strv *answers)
{
    struct error err;
    auto_free char *dir = dir_make_temporary("/tmp", "stockade-unit.", &err);
    auto_free char *file = path_join(dir, "cases"), *joined = strv_join(cases, "\n");
    auto_free char *text = str_format("%s\n", joined);
    unit_write(file, text);
    auto_strv struct strv argv = {0};
    strv_add(&argv, ".cache/node-recent/bin/node");
    strv_add(&argv, "tests/unit/policy/semver_oracle.js");
    strv_add(&argv, file);
    auto_buffer struct buffer output = {0};
    int status = -1;
    const bool ran = process_run(&(struct process){.argv = &argv, .output = &output}, &status, &err);
    assert_true(dir_remove(AT_FDCWD, dir, &err));
    if (!ran || status != 0)
        fail_msg(
            "npm's semver did not answer. Run scripts/setup.sh check, and this from the repository's root");
    strv_split(answers, buffer_text(&output), '\n');
}

UNIT_TEST(agrees_with_npm_on_generated_versions_and_ranges)
{
    auto_strv struct strv cases = {0}, answers = {0};
    for (unsigned i = 0, seed = 1; i < 20000; i++) {
        struct buffer line = {0};
        for (int version = 0; version < 2; version++) {
            add_version(&line, &seed, false, true);
            buffer_adds(&line, "\t");
        }
        add_range(&line, &seed);
        strv_take(&cases, buffer_take(&line));
    }
    ask_npm(&cases, &answers);
    assert_int_equal(answers.count, cases.count);
    size_t differing = 0, satisfied = 0, invalid = 0;
    for (size_t i = 0; i < cases.count && i < answers.count; i++) {
        auto_free char *own = own_answer(cases.items[i]);
        if (!str_equal(own, answers.items[i]) && differing++ < 20)
            print_error("%s: %s, and npm says %s\n", cases.items[i], own, answers.items[i]);
        satisfied += own[2] == '1';
        invalid += own[1] == '0';
    }
    assert_int_equal(differing, 0);
    assert_in_range(satisfied, 2000, 18000);
    assert_in_range(invalid, 500, 8000);
}

UNIT_TEST(the_order_is_total)
{
    for (unsigned i = 0, seed = 2; i < 20000; i++) {
        struct semver a = random_version(&seed), b = random_version(&seed), c = random_version(&seed);
        if (i % 2)
            a.major = b.major = c.major = a.minor = b.minor = c.minor = a.patch = b.patch = c.patch = 0;
        assert_int_equal(semver_compare(&a, &a), 0);
        assert_int_equal(sign(semver_compare(&a, &b)), -sign(semver_compare(&b, &a)));
        if (semver_compare(&a, &b) <= 0 && semver_compare(&b, &c) <= 0)
            assert_true(semver_compare(&a, &c) <= 0);
    }
}

UNIT_TEST(a_band_holds_what_the_same_range_does)
{
    for (unsigned i = 0, seed = 3; i < 20000; i++) {
        auto_buffer struct buffer text = {0}, range = {0};
        struct semver version, bound;
        add_version(&text, &seed, false, false);
        buffer_adds(&range, "<");
        add_version(&range, &seed, false, false);
        assert_true(semver_parse(text.data, &version) && semver_parse(range.data + 1, &bound));
        assert_int_equal(semver_below(&version, &bound), semver_satisfies(text.data, range.data));
    }
}

UNIT_TEST(a_version_has_a_longest_length)
{
    struct semver version;
    auto_free char *longest = str_format("1.2.3-a%0*d", SEMVER_MOST_LENGTH - 7, 0);
    auto_free char *longer = str_format("%s0", longest);
    assert_true(semver_parse(longest, &version));
    assert_false(semver_parse(longer, &version));
    assert_true(semver_parse(" v1.2.3\n", &version));
    assert_false(semver_parse("1.2.3 4", &version));
    assert_false(semver_parse(NULL, &version));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(agrees_with_npm_on_generated_versions_and_ranges),
        cmocka_unit_test(the_order_is_total),
        cmocka_unit_test(a_band_holds_what_the_same_range_does),
        cmocka_unit_test(a_version_has_a_longest_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
