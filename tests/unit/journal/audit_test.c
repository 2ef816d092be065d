#include "support/unit.h"

#include "base/str.h"
#include "journal/audit.h"
#include "os/file.h"

#include <string.h>
#include <sys/mman.h>

static json_t *fields_for(const char *type, const char *variant, const char *fingerprint, json_t *prepared)
{
    json_t *fields = json_pack("{si si ss sO si ss ss? ss?}", "version", 1, "call", 1, "fingerprint",
                               fingerprint, "prepared", prepared, "exit", 0, "statement", "seen", "decision",
                               variant, "status", variant);
    if (str_equal(variant, "bare"))
        json_object_clear(fields);
    uint64_t call;
    if (variant && str_to_number(variant, 100, &call))
        json_object_update_new(fields, json_pack("{si ss}", "call", (int)call, "status", "failed"));
    if (str_equal(variant, "v2"))
        json_object_set_new(fields, "version", json_integer(2));
    if (str_equal(type, "sealed") && variant)
        json_object_set_new(fields, "outputs", json_pack("[{ss ss}]", "path", variant, "sha256", "00"));
    return fields;
}

/* `story` is words of the form TYPE or TYPE:VARIANT. Gives the run's state, or what is wrong. */
static char *judge(const char *story)
{
    auto_fd int fd = memfd_create("journal", MFD_CLOEXEC);
    const struct key key = {0};
    struct error err;
    auto_journal struct journal *journal = journal_open(fd, &(struct journal_position){0}, "r", &key);
    auto_json json_t *prepared = json_pack("{ss sb}", "run", strstr(story, "call:foreign") ? "other" : "r",
                                           "ask", strstr(story, "call:asks") != NULL);
    auto_strv struct strv words = {0};
    strv_split(&words, story, ' ');
    for (size_t i = 0; i < words.count; i++) {
        char *variant = words.items[i];
        const char *type = strsep(&variant, ":");
        auto_json json_t *fields = fields_for(type, variant, audit_fingerprint(prepared).hex, prepared);
        assert_true(journal_append(journal, type, fields, FILE_UNSYNCED, &err) >= 0);
    }
    auto_audit struct audit audit = {0};
    lseek(fd, 0, SEEK_SET);
    return str_copy(audit_journal(&audit, fd, "r", NULL, &err) ? run_state_name(audit.state) : err.text);
}

UNIT_TEST(records_must_come_in_the_order_of_a_call)
{
    static const struct {
        const char *story, *verdict;
    } cases[] = {
        {"start call intent changes sealed result:succeeded note end", "complete"},
        {"start call:asks approval:approved intent result:failed end", "complete"},
        {"start call:asks approval:denied result:refused end", "complete"},
        {"", "unresolved"},
        {"start call intent sealed", "unresolved"},
        {"start call intent reconcile", "reconciled"},
        {"note", "does not begin"},
        {"start start", "starts twice"},
        {"start:bare", "no version"},
        {"start:v2", "format 2 is newer"},
        {"start gossip", "unknown type"},
        {"start call:foreign", "another run"},
        {"start call:bare", "fingerprint"},
        {"start intent", "out of order"},
        {"start call intent intent", "out of order"},
        {"start call sealed", "out of order"},
        {"start call:asks intent", "out of order"},
        {"start call:asks approval:denied intent", "out of order"},
        {"start call:asks approval:denied approval:approved", "out of order"},
        {"start call intent sealed changes", "out of order"},
        {"start call intent sealed:undeclared", "not those of the call"},
        {"start call intent result:succeeded", "does not follow"},
        {"start call result:failed", "does not follow"},
        {"start call intent result:failed result:failed", "out of order"},
        {"start call call call intent:1 intent:2 intent:3 result:2 result:2", "out of order"},
        {"start call call call intent:1 intent:2 intent:3 result:3 result:1 end", "has no result"},
        {"start call call call intent:1 intent:2 intent:3 result:3 result:1 call result:2 intent:9 result:9 "
         "end",
         "complete"},
        {"start call intent end", "has no result"},
        {"start end:bare", "no exit code"},
        {"start reconcile:bare", "no statement"},
        {"start end note", "follows the terminal"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        auto_free char *verdict = judge(cases[i].story);
        unit_assert_contains(verdict, cases[i].verdict);
    }
}

UNIT_TEST(a_caller_cannot_append_the_types_that_make_up_a_call)
{
    assert_true(audit_is_callers_type("note"));
    assert_false(audit_is_callers_type("result"));
    assert_false(audit_is_callers_type("gossip"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_must_come_in_the_order_of_a_call),
        cmocka_unit_test(a_caller_cannot_append_the_types_that_make_up_a_call),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
