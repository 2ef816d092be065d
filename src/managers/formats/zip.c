#include "managers/formats/zip.h"

#include "base/auto.h"
#include "base/mem.h"
#include "managers/formats/inflate.h"

#include <stdint.h>
#include <string.h>

/* Sizes of the three kinds of record, and the offsets of their fields. */
enum {
    END_BYTES = 22,
    END_DIRECTORY_SIZE = 12,
    END_DIRECTORY_START = 16,

    ENTRY_BYTES = 46,
    ENTRY_METHOD = 10,
    ENTRY_PACKED_SIZE = 20,
    ENTRY_SIZE = 24,
    ENTRY_NAME_SIZE = 28,
    ENTRY_EXTRA_SIZE = 30,
    ENTRY_COMMENT_SIZE = 32,
    ENTRY_HEADER_START = 42,

    HEADER_BYTES = 30,
    HEADER_NAME_SIZE = 26,
    HEADER_EXTRA_SIZE = 28,
};

enum {
    METHOD_STORED = 0,
    METHOD_DEFLATED = 8,
};

static size_t field(const char *record, size_t offset, size_t width)
{
    size_t value = 0;
    while (width--)
        value = value << 8 | (unsigned char)record[offset + width];
    return value;
}

/* NULL unless the archive has that many bytes there, and they start with the signature. */
static const char *record_at(const struct zip *zip, size_t start, size_t size, const char *signature)
{
    const bool fits = start <= zip->length && size <= zip->length - start;
    return fits && memcmp(zip->bytes + start, signature, strlen(signature)) == 0 ? zip->bytes + start : NULL;
}

/* False if the archive is damaged. The count of entries is not used, since its field can overflow. */
static bool find_entry(const struct zip *zip, const char *name, const char **found)
{
    const char *end = record_at(zip, zip->length - END_BYTES, END_BYTES, "PK\5\6");
    *found = NULL;
    if (!end)
        return false;
    const size_t start = field(end, END_DIRECTORY_START, 4), length = strlen(name);
    for (size_t at = start; !*found && at < start + field(end, END_DIRECTORY_SIZE, 4);) {
        const char *entry = record_at(zip, at, ENTRY_BYTES, "PK\1\2");
        if (!entry)
            return false;
        const size_t named = field(entry, ENTRY_NAME_SIZE, 2);
        if (named == length && record_at(zip, at + ENTRY_BYTES, named, name))
            *found = entry;
        at += ENTRY_BYTES + named + field(entry, ENTRY_EXTRA_SIZE, 2) + field(entry, ENTRY_COMMENT_SIZE, 2);
    }
    return true;
}

bool zip_has(const struct zip *zip, const char *name)
{
    const char *entry;
    return find_entry(zip, name, &entry) && entry;
}

static bool unpack(const struct zip *zip, const char *entry, char *content, size_t size)
{
    const size_t start = field(entry, ENTRY_HEADER_START, 4), packed = field(entry, ENTRY_PACKED_SIZE, 4),
                 method = field(entry, ENTRY_METHOD, 2);
    const char *header = record_at(zip, start, HEADER_BYTES, "PK\3\4");
    if (!header)
        return false;
    const size_t skipped =
        HEADER_BYTES + field(header, HEADER_NAME_SIZE, 2) + field(header, HEADER_EXTRA_SIZE, 2);
    const char *data = record_at(zip, start + skipped, packed, "");
    if (data && method == METHOD_DEFLATED)
        return inflate_exactly(data, packed, content, size);
    if (!data || method != METHOD_STORED || packed != size)
        return false;
    memcpy(content, data, size);
    return true;
}

char *zip_read(const struct zip *zip, const char *name, size_t *size, struct error *err)
{
    const char *entry;
    const bool sound = find_entry(zip, name, &entry);
    *size = entry ? field(entry, ENTRY_SIZE, 4) : 0;
    auto_free char *content = entry && *size <= ZIP_MOST_BYTES ? mem_alloc(*size + 1, 1) : NULL;
    if (content && unpack(zip, entry, content, *size))
        return TAKE(content);
    if (sound && !content)
        error_of(err, ERROR_INPUT, entry ? EFBIG : ENOENT, "%s", name);
    else
        error_input(err, "the archive is damaged");
    return NULL;
}
