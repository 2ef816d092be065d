#include "support/unit.h"

#include "base/str.h"
#include "call/search/found_run.h"

#include <string.h>
#include <sys/mman.h>

/* In these, ' stands for ". */
#define OLD "{'type':'start','command':'build'}\n"
#define NEW "{'type':'start','command':'build','request':{'inventory':true}}\n"
#define HASH "'0000000000000000000000000000000000000000000000000000000000000000'"
#define HELD "{'type':'note','inventory':{'sha256':" HASH ",'index':" HASH ",'bytes':1,'indexBytes':1}}\n"
#define SUBJECT(name) "'subject':{'name':'" name "','version':'1.0.0'}"
#define CALL(name) "{'type':'call','prepared':{'label':'" name "@1.0.0'," SUBJECT(name) "}}\n"
#define INTENT(call) "{'type':'intent','call':" #call "}\n"
#define RESULT(call) "{'type':'result','call':" #call ",'status':'succeeded','step':'install'}\n"
#define PLAN(groups) "{'type':'note','scripts':[" groups "]}\n"
#define END(code) "{'type':'end','exit':" #code "}\n"

static json_t *look_up(void *context, const struct inventory_ref *ref, struct error *err)
{
    (void)context;
    (void)ref;
    (void)err;
    return json_pack("[{ss ss sb}]", "name", "my-database", "version", "1.0.0", "hasScripts", true);
}

static int journal_of(const char *records)
{
    const int fd = memfd_create("journal", MFD_CLOEXEC);
    const struct key key = {0};
    auto_journal struct journal *journal = journal_open(fd, &(struct journal_position){0}, "r", &key);
    auto_strv struct strv lines = {0};
    strv_split(&lines, records, '\n');
    for (size_t i = 0; i < lines.count; i++) {
        for (char *at = lines.items[i]; (at = strchr(at, '\''));)
            *at = '"';
        auto_json json_t *record = json_loads(lines.items[i], 0, NULL);
        struct error err;
        assert_true(journal_append(journal, json_text(record, "type"), record, FILE_UNSYNCED, &err) >= 0);
    }
    return fd;
}

/* "OUTCOME COVERAGE[ SCRIPTS...][: PROBLEM]". The caller frees. */
static char *describe(int fd)
{
    static const char *const coverages[] = {[FOUND_NO_TREE] = "nothing",
                                            [FOUND_WHOLE_TREE] = "whole",
                                            [FOUND_ONLY_SCRIPTS] = "scripts",
                                            [FOUND_UNKNOWN_TREE] = "unknown"};
    char name[] = "my-database";
    auto_found_run struct found_run run;
    assert_int_equal(lseek(fd, 0, SEEK_SET), 0);
    found_run_read(&run, fd, "r", false,
                   &(struct found_query){&(struct package_range){.name = name}, look_up, NULL});
    struct buffer text = {0};
    buffer_addf(&text, "%s %s", run.outcome, coverages[run.coverage]);
    for (size_t i = 0; i < run.package_count; i++)
        buffer_addf(&text, " %s", found_scripts_name(run.packages[i].scripts));
    strv_foreach (problem, &run.problems)
        buffer_addf(&text, ": %s", problem);
    return buffer_take(&text);
}

UNIT_TEST(a_journal_tells_no_more_than_it_knows)
{
    static const char *const cases[][2] = {
        {"", "unresolved unknown"},
        {NEW, "unresolved unknown"},
        {NEW END(1), "failed nothing"},
        {NEW "{'type':'note','inventory':null}\n" END(1), "failed unknown"},
        {NEW HELD END(4), "refused whole not-run"},
        {NEW HELD PLAN("{'status':'up-to-date'}") END(0), "succeeded whole up-to-date"},
        {NEW HELD PLAN("{'status':'due'},{'status':'skipped','packages':['my-database@1.0.0']}") END(0),
         "succeeded whole skipped"},
        {NEW HELD PLAN("{'status':'due'}") CALL("other") INTENT(3) RESULT(3) END(1), "failed whole not-run"},
        {NEW HELD CALL("my-database") INTENT(2), "unresolved whole started"},
        {NEW HELD CALL("my-[secret]") INTENT(2) RESULT(2) END(0), "succeeded whole ran"},
        {NEW HELD CALL("your-[secret]") INTENT(2) RESULT(2) END(0), "succeeded whole not-run"},
        {OLD CALL("my-database-2") END(0), "succeeded scripts"},
        {OLD CALL("other") CALL("my-database") INTENT(2) RESULT(1), "unresolved scripts started"},
        {OLD "{'type':'note','mismatches':[{'name':'my-database'}]}\n" END(0), "succeeded scripts not-run"},
        {"{'type':'start','command':'run'}\n" END(0), "succeeded nothing"},
        {NEW END(0) CALL("other"), "damaged unknown: its journal: line 3: a record follows the terminal one"},
        {NEW HELD NEW, "damaged unknown unknown: its journal: line 3: the journal does not have one start "
                       "record, at its beginning"},
        {NEW "{'type':'note','inventory':{}}\n" END(0),
         "succeeded unknown: its inventory: the record does not name an inventory"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_fd int fd = journal_of(cases[i][0]);
        auto_free char *found = describe(fd);
        assert_string_equal(found, cases[i][1]);
    }
}

UNIT_TEST(a_changed_byte_is_found_in_a_line_that_is_not_parsed)
{
    auto_fd int fd = journal_of(OLD CALL("other") INTENT(1) RESULT(1) END(0));
    auto_buffer struct buffer text = {0};
    assert_true(lseek(fd, 0, SEEK_SET) == 0 && file_read_fd(fd, SIZE_MAX, &text));
    const char *bytes = buffer_text(&text), *last = memrchr(bytes, '\n', text.length - 1);
    for (off_t at = 0; at <= last - bytes; at++) {
        const char changed = (char)(bytes[at] ^ 1);
        assert_int_equal(pwrite(fd, &changed, 1, at), 1);
        auto_free char *found = describe(fd);
        unit_assert_contains(found, "damaged unknown");
        assert_int_equal(pwrite(fd, bytes + at, 1, at), 1);
    }
}

UNIT_TEST(a_journal_cannot_ask_for_work_without_end)
{
    auto_buffer struct buffer inventories = {0}, releases = {0};
    buffer_adds(&inventories, NEW);
    for (int i = 0; i < 17; i++)
        buffer_adds(&inventories, HELD);
    buffer_adds(&releases, OLD "{'type':'note','mismatches':[{}");
    for (int i = 0; i < 1025; i++)
        buffer_addf(&releases, ",{'name':'my-database','version':'%d'}", i);
    buffer_adds(&releases, "]}");
    auto_fd int one = journal_of(inventories.data), other = journal_of(releases.data), huge = journal_of(NEW);
    assert_int_equal(ftruncate(huge, 1LL << 32), 0);
    auto_free char *first = describe(one), *second = describe(other), *third = describe(huge);
    unit_assert_contains(first, "too many");
    unit_assert_contains(second, "too many");
    unit_assert_contains(third, "longer than 16777216 bytes");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_journal_tells_no_more_than_it_knows),
        cmocka_unit_test(a_changed_byte_is_found_in_a_line_that_is_not_parsed),
        cmocka_unit_test(a_journal_cannot_ask_for_work_without_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
