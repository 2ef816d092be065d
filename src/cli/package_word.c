#include "cli/package_word.h"

#include "base/str.h"
#include "base/text.h"
#include "tree/spec.h"

#include <string.h>

bool package_word_parse(struct package_range *named, const char *word, struct error *err)
{
    if (!package_range_parse(named, word, err))
        return false;
    auto_free char *escaped = text_escape(named->name, strlen(named->name), TEXT_WORD);
    return (spec_is_name(named->name) && !strpbrk(named->name, "*,:<=>") &&
            str_equal(escaped, named->name)) ||
           error_input(err, "\"%s\" is not a package's name. Write NAME or NAME@RANGE", named->name);
}
