#include "support/unit.h"

#include "base/path.h"
#include "base/str.h"
#include "journal/run_files.h"
#include "measure/measure.h"
#include "os/file.h"

#include <limits.h>

UNIT_TEST(a_record_verifies_only_as_it_was_signed_and_with_its_key)
{
    char top[PATH_MAX];
    struct error err;
    assert_non_null(getcwd(top, sizeof top));
    auto_user_dirs struct user_dirs user_dirs = {str_copy(top), path_join(top, "state"),
                                                 path_join(top, "cache"), path_join(top, "config"),
                                                 .temporary = str_copy(top)};
    const struct measure_request request = {.name = "@a/b", .version = "1.0.0", .records = "records"};
    auto_json json_t *fields = json_pack("{ss}", "verdict", verdict_name(VERDICT_REFUSED_MALICIOUS));
    auto_json json_t *made = measure_declare(&request, fields, &user_dirs, &err);
    assert_non_null(made);

    auto_free char *dir = str_format("records/runs/%s/@a+b/1.0.0", record_platform());
    auto_free char *file = path_join(dir, RECORD_FILE), *journal = path_join(dir, RECORD_JOURNAL);
    auto_json json_t *record = record_read(file, &err);
    auto_key struct key key = {0}, other = {0};
    assert_true(run_files_key(&user_dirs, NULL, &key, &err) && key_read_or_make("other", &other, &err));
    assert_true(record_verify(dir, record, &key.public, &err));
    assert_false(record_verify(dir, record, &other.public, &err));

    json_object_set_new(record, "verdict", json_string("MINIMUM"));
    assert_false(record_verify(dir, record, &key.public, &err));
    unit_assert_contains(err.text, "does not sign the record");

    struct stat status;
    assert_true(stat(journal, &status) == 0 && truncate(journal, status.st_size - 1) == 0);
    assert_false(record_verify(dir, made, &key.public, &err));
    unit_assert_contains(err.text, "incomplete");
}

UNIT_TEST(a_newer_record_and_what_is_no_record_are_refused)
{
    struct error err;
    unit_write("newer", "{\"recordVersion\": 2}");
    assert_null(record_read("newer", &err));
    unit_assert_contains(err.text, "recordVersion 2");
    unit_write("list", "[]");
    assert_null(record_read("list", &err));
    unit_assert_contains(err.text, "is not a record");
}

UNIT_TEST(a_harness_failure_replaces_only_another)
{
    static const struct {
        const char *earlier;
        bool replaced;
    } cases[] = {
        {"{\"pkg\": \"a\", \"version\": \"1.0.0\", \"verdict\": \"HARNESS-CRASH\"}", true},
        {"{\"pkg\": \"a\", \"version\": \"1.0.0\", \"verdict\": \"MINIMUM\"}", false},
        {"{\"pkg\": \"a\", \"version\": \"1.0.0\", \"verdict\": \"UNHEARD-OF\"}", false},
        {"{\"recordVersion\": 2}", false},
    };
    char top[PATH_MAX];
    struct error err;
    assert_non_null(getcwd(top, sizeof top));
    auto_user_dirs struct user_dirs user_dirs = {str_copy(top), path_join(top, "state"),
                                                 path_join(top, "cache"), path_join(top, "config"),
                                                 .temporary = str_copy(top)};
    const struct measure_request request = {.name = "a", .version = "1.0.0", .records = "records"};
    auto_json json_t *fields = json_pack("{ss}", "verdict", verdict_name(VERDICT_HARNESS_ERROR));
    auto_free char *file = str_format("records/runs/%s/a/1.0.0/" RECORD_FILE, record_platform());
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        unit_write(file, cases[i].earlier);
        auto_json json_t *made = measure_declare(&request, fields, &user_dirs, &err);
        auto_buffer struct buffer now = {0};
        assert_true(made && file_read(AT_FDCWD, file, 1 << 20, &now, &err));
        assert_int_equal(!str_equal(buffer_text(&now), cases[i].earlier), cases[i].replaced);
    }
}

/* A link stands for a file system that folds case. */
UNIT_TEST(a_record_does_not_replace_that_of_a_name_in_another_case)
{
    struct error err;
    auto_json json_t *upper =
        json_pack("{ss ss ss}", "pkg", "Tool", "version", "1.0.0", "verdict", "MINIMUM");
    auto_json json_t *lower =
        json_pack("{ss ss ss}", "pkg", "tool", "version", "1.0.0", "verdict", "MINIMUM");
    assert_true(record_write("Tool", upper, NULL, &err) && symlink("Tool", "tool") == 0);
    assert_false(record_write("tool", lower, NULL, &err));
    unit_assert_contains(err.text, "is the record of Tool");
    auto_json json_t *kept = record_read("Tool/" RECORD_FILE, &err);
    assert_true(json_equal(kept, upper) && record_write("Tool", upper, NULL, &err));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        unit_in_directory(a_record_verifies_only_as_it_was_signed_and_with_its_key),
        unit_in_directory(a_harness_failure_replaces_only_another),
        unit_in_directory(a_record_does_not_replace_that_of_a_name_in_another_case),
        unit_in_directory(a_newer_record_and_what_is_no_record_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
