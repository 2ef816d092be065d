#include "base/fold.h"

#include "base/auto.h"
#include "base/str.h"

#include <string.h>

/* clang-format off */
/* No replacement is longer than what it replaces. */
static const struct {
    const char *from, *to;
} characters[] = {
    /* All that Unicode's full case folding and canonical decomposition turn into ASCII. */
    {"\u00df", "ss"}, {"\u1e9e", "ss"}, {"\u017f", "s"}, {"\u212a", "k"}, {"\u037e", ";"}, {"\u1fef", "`"},
    {"\ufb00", "ff"}, {"\ufb01", "fi"}, {"\ufb02", "fl"}, {"\ufb03", "ffi"}, {"\ufb04", "ffl"},
    {"\ufb05", "st"}, {"\ufb06", "st"},
};
/* clang-format on */

/* The length of a joiner, a mark of direction or a byte order mark, which HFS+ skips; or 0. */
static size_t skipped_length(const char *text)
{
    const unsigned char *at = (const unsigned char *)text;
    if ((at[0] & 0xf0) != 0xe0 || (at[1] & 0xc0) != 0x80 || (at[2] & 0xc0) != 0x80)
        return 0;
    const unsigned code = (at[0] & 0x0fU) << 12 | (at[1] & 0x3fU) << 6 | (at[2] & 0x3fU);
    const bool is_skipped = (code >= 0x200c && code <= 0x200f) || (code >= 0x202a && code <= 0x202e) ||
                            (code >= 0x206a && code <= 0x206f) || code == 0xfeff;
    return is_skipped ? 3 : 0;
}

static bool is_ascii(char byte)
{
    return (unsigned char)byte < 0x80;
}

/* Writes what the text's first character stands for, and gives the rest of the text. */
static const char *fold_one(const char *text, char **out)
{
    for (size_t i = 0; !is_ascii(*text) && i < COUNT_OF(characters); i++) {
        const char *rest = str_after(text, characters[i].from);
        if (rest) {
            *out = stpcpy(*out, characters[i].to);
            return rest;
        }
    }
    const size_t skipped = skipped_length(text);
    if (!skipped)
        *(*out)++ = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
    return text + (skipped ?: 1);
}

char *fold_name(const char *text)
{
    char *folded = str_format("%s", text), *out = folded;
    while (*text)
        text = fold_one(text, &out);
    *out = '\0';
    return folded;
}

char *fold_coarsely(const char *path)
{
    char *folded = fold_name(path), *out = folded;
    for (const char *at = folded; *at;) {
        const size_t length = strcspn(at, "/") ?: 1;
        size_t plain = 0;
        while (plain < length && is_ascii(at[plain]))
            plain++;
        memmove(out, plain == length ? at : "?", plain == length ? length : 1);
        out += plain == length ? length : 1;
        at += length;
    }
    *out = '\0';
    return folded;
}
