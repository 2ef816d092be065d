/* A denied path has a spelling; and no spelling is a directory's with all below it, whatever the script
 * names. */
#include "fuzz/fuzz.h"

#include "base/path.h"
#include "base/str.h"
#include "policy/expected.h"
#include "policy/portable_path.h"

#include <string.h>

/* The input is a path, and the package's version on a second line. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_free char *text = str_copy_n((const char *)data, size);
    char *version = strchr(text, '\n');
    if (version)
        *version++ = '\0';
    auto_free char *path = str_format("/%s", text), *home = str_copy("/h"), *temporary = str_copy("/h/t");
    path_clean(path);
    const struct user_dirs user_dirs = {.home = home, .temporary = temporary};
    const struct anchors anchors = {.project = "/h/r/p",
                                    .git = "/h/r/.git",
                                    .modules = "/h/r/p/node_modules",
                                    .user_dirs = &user_dirs,
                                    .outside = size % 2};
    auto_strv struct strv forms = {0};
    portable_path_list(&anchors, version, path, &forms);
    FUZZ_REQUIRE(forms.count);
    strv_foreach (form, &forms)
        FUZZ_REQUIRE(!str_ends(form, "/"));
    FUZZ_REQUIRE(!expected_why_invalid(EXPECTED_READ, forms.items[0]) ||
                 expected_why_invalid(EXPECTED_READ, path) || strlen(path) > 400);
    return 0;
}
