/* Any JSON lines as the well-chained records of a bundle's journal, through the search and both its answers.
 */
#include "fuzz/fuzz.h"

#include "base/str.h"
#include "cli/output/search_text.h"

#include <string.h>
#include <sys/mman.h>

static void chain(int fd, const uint8_t *data, size_t size)
{
    const struct key key = {0};
    auto_free char *text = str_copy_n((const char *)data, size);
    auto_strv struct strv lines = {0};
    auto_journal struct journal *journal = journal_open(fd, &(struct journal_position){0}, "r", &key);
    strv_split(&lines, text, '\n');
    strv_foreach (line, &lines) {
        auto_json json_t *record = json_loads(line, 0, NULL);
        struct error err;
        if (json_text(record, "type"))
            FUZZ_REQUIRE(journal_append(journal, json_text(record, "type"), record, FILE_UNSYNCED, &err) >=
                         0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_fd int fd = memfd_create("journal", MFD_CLOEXEC);
    chain(fd, data, size);
    char name[] = "a";
    auto_run_search struct run_search search = {.named = &(struct package_range){.name = name}};
    /* The answer of the inventory that a seed names, so that no file is needed. */
    auto_free char *key = str_format("%064d %064d 1 1", 0, 0);
    auto_json json_t *answers =
        json_pack("{s[{ss ss sb}]}", key, "name", name, "version", "1.0.0", "hasScripts", true);
    const struct search_place place = {-1, "bundle", SEARCH_UNCHECKED, answers};
    for (int copy = 0; copy < 2; copy++) {
        FUZZ_REQUIRE(lseek(fd, 0, SEEK_SET) == 0);
        run_search_journal(&search, &place, "r", fd, NULL);
    }
    run_search_finish(&search);
    auto_json json_t *result = run_search_to_json(&search);
    auto_free char *text = search_text(&search);
    FUZZ_REQUIRE(search.run_count == 1 && result && !strpbrk(text, "\033\r"));
    FUZZ_REQUIRE(json_array_size(json_object_get(result, "runs")) == run_search_totals(&search).held);
    return 0;
}
