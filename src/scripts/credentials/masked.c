#include "scripts/credentials/masked.h"

#include "base/buffer.h"
#include "base/str.h"
#include "managers/formats/dotenv.h"
#include "policy/host.h"

#include <string.h>

enum {
    MOST_SCHEME_LENGTH = 16
};

char *masked_address(const char *name, const char *value)
{
    if (!*value || str_starts(value, "http") || host_is_proxy_variable(name))
        return NULL;
    const size_t length = strspn(value, "abcdefghijklmnopqrstuvwxyz+");
    if (length && length <= MOST_SCHEME_LENGTH && str_starts(value + length, "://"))
        return str_format("%.*s://withheld", (int)length, value);
    if (!strstr(name, "_URL") && !strstr(name, "_URI"))
        return NULL;
    return str_copy(str_starts(value, "file:") ? "file:withheld" : "withheld");
}

char *masked_dotenv(const char *text, const struct strv *granted)
{
    auto_strv struct strv entries = {0};
    struct buffer copy = {0};
    dotenv_parse(text, &(struct dotenv_rules){.overrides = true}, &entries);
    strv_foreach (entry, &entries) {
        auto_free char *name = str_copy_n(entry, strcspn(entry, "="));
        const char *value = entry + strlen(name) + 1;
        /* A quotation that is not closed takes in the lines after it. */
        const bool kept = strv_has(granted, name) && !strstr(value, "://") && !strpbrk(value, "\r\n");
        auto_free char *shown = kept ? str_copy(value) : masked_address(name, value);
        if (shown && !strchr(shown, '\''))
            buffer_addf(&copy, "%s='%s'\n", name, shown);
    }
    return buffer_take(&copy);
}
