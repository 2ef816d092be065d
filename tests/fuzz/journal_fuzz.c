/* Any bytes as a journal; and any JSON lines as well-chained records, which reach the audit's own checks. */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "journal/audit.h"
#include "os/file.h"

#include <sys/mman.h>

static void audit_file(int fd)
{
    struct error err;
    auto_audit struct audit audit = {0};
    auto_strv struct strv labels = {0};
    FUZZ_REQUIRE(lseek(fd, 0, SEEK_SET) == 0);
    const bool sound = audit_journal(&audit, fd, "r", NULL, &err);
    audit_unresolved_calls(&audit, &labels);
    FUZZ_REQUIRE(!sound || audit.state != RUN_COMPLETE || (audit.start && !labels.count && !audit.torn));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_fd int raw = memfd_create("raw", MFD_CLOEXEC), chained = memfd_create("chained", MFD_CLOEXEC);
    FUZZ_REQUIRE(file_write_fd(raw, data, size));
    audit_file(raw);

    struct error err;
    const struct key key = {0};
    auto_free char *text = str_copy_n((const char *)data, size);
    auto_strv struct strv lines = {0};
    auto_journal struct journal *journal = journal_open(chained, &(struct journal_position){0}, "r", &key);
    strv_split(&lines, text, '\n');
    strv_foreach (line, &lines) {
        auto_json json_t *record = json_loads(line, 0, NULL);
        if (json_text(record, "type"))
            FUZZ_REQUIRE(journal_append(journal, json_text(record, "type"), record, FILE_UNSYNCED, &err) >=
                         0);
    }
    audit_file(chained);
    return 0;
}
