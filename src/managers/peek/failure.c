#include "managers/peek/failure.h"

#include "base/path.h"
#include "base/str.h"

#include <string.h>

static const char *const error_signs[] = {"rror", "ERR", "YN0001:", "YN0018:", "YN0035:", "YN0080:"};

static const struct {
    const char *cause;
    const char *signs[12];
} causes[] = {
    {"the registry does not have it", {"E404", "ETARGET", "_404", " 404", "\"404 ", "not found"}},
    {"the registry refuses the login",
     {"E401", "E403", "_401", "_403", " 401", " 403", "\"401 ", "\"403 ", "YN0041"}},
    {"its tarball does not have the lockfile's checksum",
     {"EINTEGRITY", "_INTEGRITY", "Integrity check", "IntegrityCheck", "YN0018"}},
    {PEEK_NO_ANSWER,
     {"ECONN", "ENOTFOUND", "EAI_AGAIN", "UNREACH", "TIMEDOUT", "TIMEOUT", "Timeout", "timed out",
      "ConnectionRefused", "error sending request", "FailedToOpenSocket"}},
};

/* Whether the line has the text, and not as a part of a longer name or version. */
static bool has_word(const char *line, const char *word)
{
    for (const char *at = line; (at = strstr(at, word)); at++)
        if ((at == line || strchr(" \"'/(", at[-1])) && strchr(" \"'):,", at[strlen(word)]))
            return true;
    return false;
}

static bool blames(const char *line, const struct peek_entry *entry)
{
    bool is_error = false;
    for (size_t i = 0; i < COUNT_OF(error_signs); i++)
        is_error |= strstr(line, error_signs[i]) != NULL;
    if (!is_error)
        return false;
    auto_free char *file = str_format("%s/-/%s-%s.tgz", entry->name, path_name(entry->name), entry->version),
                   *yarn = str_format("%s@npm:%s", entry->name, entry->version);
    return has_word(line, entry->locator) || has_word(line, file) || has_word(line, yarn) ||
           has_word(line, entry->alias) || (entry->address && has_word(line, entry->address));
}

const char *peek_failure_find(const char *output, const struct peek_entry *entry)
{
    for (const char *start = output; *start; start += *start == '\n') {
        auto_free char *line = str_copy_n(start, strcspn(start, "\n"));
        if (blames(line, entry))
            return start;
        start += strlen(line);
    }
    return NULL;
}

const char *peek_failure_cause(const char *text)
{
    const char *first = NULL, *cause = NULL;
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        for (const char *const *sign = causes[i].signs; *sign; sign++) {
            const char *at = strstr(text, *sign);
            if (at && (!first || at < first))
                first = at, cause = causes[i].cause;
        }
    }
    return cause;
}
