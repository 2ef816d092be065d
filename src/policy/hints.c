#include "policy/hints.h"

#include "base/str.h"

#include <fnmatch.h>
#include <string.h>

static const struct {
    enum hint kind;
    const char *words;
} lines[] = {
#include "remedies.inc"
};

void hints_list(enum hint kind, struct strv *words)
{
    for (size_t i = 0; i < COUNT_OF(lines); i++)
        if (lines[i].kind == kind)
            strv_split(words, lines[i].words, ' ');
}

void hints_keys(enum hint kind, struct strv *keys)
{
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        auto_free char *key =
            lines[i].kind == kind ? str_copy_n(lines[i].words, strcspn(lines[i].words, " ")) : NULL;
        if (key)
            strv_add_once(keys, key);
    }
}

bool hints_match(enum hint kind, const char *text)
{
    auto_strv struct strv patterns = {0};
    hints_list(kind, &patterns);
    strv_foreach (pattern, &patterns)
        if (fnmatch(pattern, text, 0) == 0)
            return true;
    return false;
}

bool hints_about(enum hint kind, const char *key, struct strv *words)
{
    bool found = false;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        const size_t length = strcspn(lines[i].words, " ");
        auto_free char *pattern = lines[i].kind == kind ? str_copy_n(lines[i].words, length) : NULL;
        if (pattern && fnmatch(pattern, key, 0) == 0) {
            strv_split(words, lines[i].words + length, ' ');
            found = true;
        }
    }
    return found;
}
