#include "policy/package_range.h"

#include "base/str.h"
#include "policy/semver.h"

#include <string.h>

bool package_range_parse(struct package_range *named, const char *word, struct error *err)
{
    const char *at = word[0] ? strchr(word + 1, '@') : NULL;
    named->name = at ? str_copy_n(word, (size_t)(at - word)) : str_copy(word);
    named->range = at ? str_copy(at + 1) : NULL;
    if (!word[0] || strpbrk(named->name, " \t\r\n"))
        return error_input(err, "\"%s\" is not a package's name. Write NAME or NAME@RANGE", named->name);
    return !at || (at[1 + strspn(at + 1, " \t\r\n")] && semver_is_range(named->range)) ||
           error_input(err, "\"%s\" is not a version or a range, such as 1.2.3, <2 or \"1.2.3 || 1.2.4\"",
                       named->range);
}

bool package_range_covers(const char *range, const char *version)
{
    struct semver parsed;
    return !range || !version || !semver_parse(version, &parsed) || semver_lies_in(&parsed, range);
}

void package_range_free(struct package_range *named)
{
    free(named->name);
    free(named->range);
    *named = (struct package_range){0};
}
