#include "scripts/credentials/startup_filter.h"

#include "base/str.h"
#include "scripts/credentials/credential.h"
#include "scripts/credentials/credential_table.h"

#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* Where the assignment of a line starts, past "export", "set -gx" and the like. `spaced` is for NAME VALUE.
 */
static const char *skip_keywords(const char *at, bool *spaced)
{
    static const char *const spacing[] = {"set", "setenv", "SETUVAR"};
    static const char *const others[] = {"export", "declare", "typeset", "readonly", "local", "env"};
    for (at += strspn(at, " \t#");; at += strspn(at, " \t")) {
        auto_free char *word = str_copy_n(at, strcspn(at, " \t\n"));
        const bool spaces = str_among(word, spacing, COUNT_OF(spacing));
        if (!spaces && *word != '-' && !str_among(word, others, COUNT_OF(others)))
            return at;
        *spaced |= spaces;
        at += strlen(word);
    }
}

/* The start of the value that a line assigns, or NULL. */
static const char *find_assignment(const char *line, char **name)
{
    bool spaced = false;
    const char *start = skip_keywords(line, &spaced), *sign = start + strspn(start, NAME_CHARACTERS);
    if (sign == start || !*sign || !strchr(spaced ? " \t=:" : "=", *sign))
        return NULL;
    *name = str_copy_n(start, (size_t)(sign - start));
    return sign + 1 + (spaced ? strspn(sign + 1, " \t") : 0);
}

/* A command goes on after a backslash, and to the end of an assignment's quote or a private key's armour. */
static size_t command_length(const char *start)
{
    auto_free char *name = NULL, *line = str_copy_n(start, strcspn(start, "\n"));
    if (line[strspn(line, " \t")] == '#' && !strstr(line, "-----BEGIN"))
        return strlen(line);
    const char *value = find_assignment(line, &name), *end = start;
    if (value && (*value == '"' || *value == '\''))
        end = strchr(start + (value - line) + 1, *value) ?: start;
    const char *armour = strstr(line, "-----BEGIN") && credential_is_private(line)
                             ? strstr(start, "-----END") ?: strchr(start, '\0')
                             : end;
    end = strchrnul(armour > end ? armour : end, '\n');
    while (*end && end > start && end[-1] == '\\')
        end = strchrnul(end + 1, '\n');
    return (size_t)(end - start);
}

static bool holds_credential(const char *command)
{
    auto_free char *name = NULL;
    const char *start = find_assignment(command, &name);
    if (start && credential_table_lists(CREDENTIAL_PUBLIC, name) && !strpbrk(start, " \t;"))
        return credential_is_private(command);
    if (credential_in_text(command))
        return true;
    if (!start)
        return false;
    const char *ends = *start == '"' ? "\"" : *start == '\'' ? "'" : " \t\r\n;";
    start += *ends != ' ';
    auto_free char *value = str_copy_n(start, strcspn(start, ends));
    const bool is_computed = *ends != '\'' && strpbrk(value, "$`(");
    /* A shell's own variables, such as `key`, are in lower case. */
    const bool is_exported = !strpbrk(name, "abcdefghijklmnopqrstuvwxyz") || strstr(command, "export ");
    return !is_computed && (credential_by_value(name, value) ||
                            (is_exported && !strchr("/~.", *value) && credential_by_name(name, value)));
}

bool startup_filter(const char *text, struct buffer *shown)
{
    bool found = false;
    for (const char *at = text; *at;) {
        auto_free char *command = str_copy_n(at, command_length(at));
        const bool holds = holds_credential(command);
        at += strlen(command);
        buffer_adds(shown, !holds ? command : command[strspn(command, " \t")] == '#' ? "" : ":");
        buffer_add(shown, at, *at != '\0');
        at += *at != '\0';
        found |= holds;
    }
    return found;
}
