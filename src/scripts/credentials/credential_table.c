#include "scripts/credentials/credential_table.h"

#include "base/auto.h"
#include "base/str.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

static const struct row {
    enum credential_row kind;
    unsigned least; /* for a token: the characters after its prefix */
    const char *text;
} rows[] = {
#include "credentials.inc"
};

bool credential_table_lists(enum credential_row kind, const char *name)
{
    for (const struct row *row = rows; row < rows + COUNT_OF(rows); row++)
        if (row->kind == kind && fnmatch(row->text, name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

static bool starts_token(const struct row *row, const char *word)
{
    const char *rest = *word == *row->text ? str_after(word, row->text) : NULL;
    const char *signs = row->kind == CREDENTIAL_UNBROKEN ? "" : "_-.";
    for (unsigned i = 0; rest && i < row->least; i++)
        if (!rest[i] || !(isalnum((unsigned char)rest[i]) || strchr(signs, rest[i])))
            return false;
    return rest;
}

bool credential_table_finds_token(const char *text, bool browser)
{
    for (const char *at = text; *at; at++) {
        if (!isalpha((unsigned char)*at) || (at > text && isalnum((unsigned char)at[-1])))
            continue;
        /* The tokens' rows come first. */
        for (const struct row *row = rows; row->least; row++)
            if ((browser || row->kind != CREDENTIAL_BROWSER) && starts_token(row, at))
                return true;
    }
    return false;
}
