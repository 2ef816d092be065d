/* lengthen KEY RUN COUNT <JOURNAL: prints the journal of a run of one call, as if it had made that call COUNT
 * times. */
#include "base/str.h"
#include "journal/reader.h"
#include "os/file.h"

#include <stdio.h>

static bool read_all(const char *run, json_t *records, struct error *err)
{
    auto_reader struct reader reader = {.fd = STDIN_FILENO, .run = run};
    for (json_t *record; reader_next(&reader, &record, err); json_array_append_new(records, record))
        if (!record)
            return true;
    return false;
}

static int64_t append(struct journal *journal, const json_t *record, struct error *err)
{
    return journal_append(journal, json_text(record, "type"), record, FILE_UNSYNCED, err);
}

static bool write_all(struct journal *journal, const json_t *records, uint64_t count, struct error *err)
{
    const size_t last = json_array_size(records) - 1;
    append(journal, json_array_get(records, 0), err);
    while (count--) {
        const int64_t call = append(journal, json_array_get(records, 1), err);
        for (size_t i = 2; i < last; i++) {
            json_object_set_new(json_array_get(records, i), "call", json_integer(call));
            append(journal, json_array_get(records, i), err);
        }
    }
    return append(journal, json_array_get(records, last), err) >= 0;
}

int main(int argc, char **argv)
{
    struct error err = {.text = "usage: lengthen KEY RUN COUNT <JOURNAL"};
    auto_key struct key key;
    auto_json json_t *records = json_array();
    auto_journal struct journal *journal = NULL;
    uint64_t count;
    if (argc == 4 && str_to_number(argv[3], UINT32_MAX, &count) && key_read(argv[1], &key, &err) &&
        read_all(argv[2], records, &err) && json_array_size(records) > 2)
        journal = journal_open(STDOUT_FILENO, &(struct journal_position){0}, argv[2], &key);
    if (journal && write_all(journal, records, count, &err))
        return 0;
    fprintf(stderr, "%s\n", err.text);
    return 1;
}
