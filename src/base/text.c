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

static bool permitted(uint32_t point, enum text_mode mode)
{
    static const struct {
        uint32_t first, last;
    } unsafe[] = {
        {0x00, 0x1f},     {0x7f, 0x9f},     {0x061c, 0x061c}, {0x200b, 0x200f},
        {0x2028, 0x202e}, {0x2060, 0x206f}, {0xfeff, 0xfeff}, {0xe0000, 0xe007f},
    };
    if (mode == TEXT_UTF8)
        return point != 0;
    if (point == '\n' || point == '\t')
        return mode == TEXT_LINES;
    for (size_t i = 0; i < COUNT_OF(unsafe); i++)
        if (point >= unsafe[i].first && point <= unsafe[i].last)
            return false;
    return true;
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
