#include "scripts/credentials/filtered.h"

#include "base/str.h"
#include "scripts/credentials/credential.h"
#include "scripts/credentials/credential_table.h"

#include <string.h>

void filtered_free(struct filtered *filtered)
{
    buffer_free(&filtered->text);
    strv_free(&filtered->private);
    strv_free(&filtered->includes);
}

/* A setting that was commented out, in any of the syntaxes: a login's key, a sign or a quote, and a literal.
 */
static bool has_old_login(const char *comment)
{
    static const char between[] = " \t\r\n\"'=:#;";
    for (const char *at = comment; *(at += strspn(at, between));) {
        auto_free char *key = str_copy_n(at, strcspn(at, between));
        at += strlen(key);
        const size_t gap = strspn(at, " \t\"'=:");
        auto_free char *name = str_format("section.%s", key);
        if (strspn(at, " \t") < gap && !strchr("$<\r\n", at[gap]) &&
            (credential_table_lists(CREDENTIAL_LOGIN, name) || str_equal(key, "_auth")))
            return true;
    }
    return false;
}

void filtered_drop_comment(struct filtered *filtered, const char *start, size_t length)
{
    if (filtered->withholds || strspn(start, " \t\r\n") >= length)
        return;
    auto_free char *comment = str_copy_n(start, length);
    filtered->withholds = has_old_login(comment) || credential_by_value("", comment);
}

static char *judge(const char *key, const char *value, bool top_level)
{
    if (credential_in_text(key))
        return NULL;
    /* In //HOST/:_authToken, the host says nothing. */
    const char *name = strrchr(key, ':') ? strrchr(key, ':') + 1 : key;
    const bool is_literal = *value && !credential_is_reference(value);
    if (is_literal && (credential_table_lists(CREDENTIAL_LOGIN, name) ||
                       (top_level && !strchr("/~.", *value) && credential_by_name(name, value))))
        return NULL;
    if (!(top_level || strcasestr(name, "proxy") ? credential_by_value(name, value)
                                                 : credential_in_text(value)))
        return str_copy(value);
    return credential_clean_url(name, value);
}

char *filtered_value(struct filtered *filtered, const char *key, const char *value, bool top_level)
{
    const bool names_key = *value && credential_table_lists(CREDENTIAL_KEYFILE, key);
    if (names_key)
        strv_add(&filtered->private, value);
    char *shown = names_key ? NULL : judge(key, value, top_level);
    filtered->withholds |= !str_equal(shown, value);
    return shown;
}
