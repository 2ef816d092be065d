#include "base/text.h"

#include "base/buffer.h"
#include "base/str.h"

#include <stdint.h>
#include <string.h>

/* The length of the well-formed UTF-8 character at the start, or 0. */
static size_t decode(const unsigned char *bytes, size_t length, uint32_t *point)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *point = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    const size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    if (bytes[0] < 0xc0 || bytes[0] > 0xf4 || size > length)
        return 0;
    *point &= 0x7fU >> size;
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *point = *point << 6 | (bytes[i] & 0x3fU);
    }
    return *point >= least[size] && *point <= 0x10ffff && (*point < 0xd800 || *point > 0xdfff) ? size : 0;
}

struct range {
    uint32_t first, last;
};

static bool is_among(uint32_t point, const struct range *ranges, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (point >= ranges[i].first && point <= ranges[i].last)
            return true;
    return false;
}

static bool permitted(uint32_t point, enum text_mode mode)
{
    static const struct range unsafe[] = {
        {0x00, 0x1f},     {0x7f, 0x9f},     {0x061c, 0x061c}, {0x200b, 0x200f},
        {0x2028, 0x202e}, {0x2060, 0x206f}, {0xfeff, 0xfeff}, {0xe0000, 0xe007f},
    };
    /* Unicode's spaces, its fillers, and the empty cells of Braille and of music. */
    static const struct range blanks[] = {
        {0x20, 0x20},     {0xa0, 0xa0},     {0xad, 0xad},     {0x115f, 0x1160}, {0x1680, 0x1680},
        {0x17b4, 0x17b5}, {0x180e, 0x180e}, {0x2000, 0x200a}, {0x202f, 0x202f}, {0x205f, 0x205f},
        {0x2800, 0x2800}, {0x3000, 0x3000}, {0x3164, 0x3164}, {0xffa0, 0xffa0}, {0x1d159, 0x1d159},
    };
    if (mode == TEXT_UTF8)
        return point != 0;
    if (point == '\n' || point == '\t')
        return mode == TEXT_LINES;
    return !is_among(point, unsafe, COUNT_OF(unsafe)) &&
           !(mode == TEXT_WORD && is_among(point, blanks, COUNT_OF(blanks)));
}

char *text_escape(const char *bytes, size_t length, enum text_mode mode)
{
    const unsigned char *at = (const unsigned char *)bytes;
    struct buffer safe = {0};
    while (length) {
        uint32_t point;
        size_t size = decode(at, length, &point);
        if (size && permitted(point, mode)) {
            buffer_add(&safe, at, size);
        } else {
            buffer_addf(&safe, "\\x%02x", *at);
            size = 1;
        }
        at += size;
        length -= size;
    }
    return buffer_take(&safe);
}

char *text_shell_word(const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789@%_+=:,./-";
    if (*word && !word[strspn(word, plain)])
        return str_format("%s", word);
    auto_buffer struct buffer quoted = {0};
    buffer_adds(&quoted, "'");
    for (; *word; word++) {
        if (*word == '\'')
            buffer_adds(&quoted, "'\\''");
        else
            buffer_add(&quoted, word, 1);
    }
    buffer_adds(&quoted, "'");
    return text_escape(quoted.data, quoted.length, TEXT_LINE);
}
