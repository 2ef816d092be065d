#include "corpus/records/logline.h"

#include "base/base64.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "measure/record.h"
#include "os/json_file.h"

#include <string.h>

#define MARKER "stockade-record/"

char *logline_make(const char *directory, struct error *err)
{
    auto_free char *record_path = path_join(directory, RECORD_FILE);
    auto_free char *journal_path = path_join(directory, RECORD_JOURNAL);
    auto_buffer struct buffer journal = {0};
    auto_json json_t *record = record_read(record_path, err);
    if (!record || !file_read(AT_FDCWD, journal_path, JSON_MOST_BYTES, &journal, err))
        return NULL;
    auto_json json_t *payload =
        json_pack("{sO so}", "record", record, "journal", json_from_bytes(buffer_text(&journal)));
    auto_free char *text = mem_check(json_dumps(payload, JSON_COMPACT));
    auto_free char *encoded = base64_encode(text, strlen(text));
    return str_format(MARKER "1 %s", encoded);
}

/* GitHub puts a time before each line, and `gh run view --log` puts "JOB<tab>STEP<tab>" before that. */
static bool is_preamble(const char *line, const char *marker)
{
    const size_t length = (size_t)(marker - line);
    const char *tab = memrchr(line, '\t', length), *time = tab ? tab + 1 : line;
    time = str_after(time, "\xef\xbb\xbf") ?: time;
    return !memchr(line, '|', length) && time + strspn(time, "0123456789-:.TZ+[] ") == marker;
}

bool logline_parse(const char *line, json_t **payload, struct error *err)
{
    const char *marker = strstr(line, MARKER);
    *payload = NULL;
    if (!marker || !is_preamble(line, marker))
        return true;
    const char *encoded = str_after(marker, MARKER "1 ");
    if (!encoded)
        return error_input(err, "\"%.24s\" is not a format that this Stockade reads. Upgrade it", marker);
    auto_buffer struct buffer text = {0};
    auto_json json_t *found = base64_decode(encoded, strlen(encoded), &text)
                                  ? json_loadb(buffer_text(&text), text.length, JSON_REJECT_DUPLICATES, NULL)
                                  : NULL;
    if (!json_is_object(json_object_get(found, "record")) || !json_text(found, "journal"))
        return error_input(err, "the line is torn");
    *payload = TAKE(found);
    return true;
}
