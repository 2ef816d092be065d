#include "scripts/credentials/rc_filter.h"

#include "base/str.h"
#include "scripts/credentials/credential.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    MOST_DEPTH = 16
};

/* The end of the quoted string that starts at `at`, or NULL if it is not closed. */
static const char *skip_quoted(const char *at, size_t quotes)
{
    const char *end = at + quotes;
    while (*end && strncmp(end, at, quotes) != 0)
        end += *at == '"' && *end == '\\' && end[1] ? 2 : 1;
    return *end ? end + quotes : NULL;
}

/* A string in quotes, or else all up to one of `ends`, less blanks. NULL if a quote is not closed. */
static char *take_word(const char **at, const char *ends)
{
    const char *start = *at + strspn(*at, " \t");
    if (*start == '"' || *start == '\'') {
        const char *end = skip_quoted(start, 1);
        *at = end ?: strchr(start, '\0');
        return end ? str_copy_n(start + 1, (size_t)(end - start - 2)) : NULL;
    }
    size_t length = strcspn(start, ends);
    while (length && strchr(" \t", start[length - 1]))
        length--;
    *at = start + length;
    return str_copy_n(start, length);
}

struct line_syntax {
    const char *key_ends, *separator, *value_ends;
};

static void filter_line(const struct line_syntax *syntax, const char *line, struct filtered *filtered)
{
    const char *at = line;
    auto_free char *key = take_word(&at, syntax->key_ends);
    const char *key_end = at;
    at += strspn(at, " \t");
    at += *at && strchr(syntax->separator, *at);
    const char *value_start = at + strspn(at, " \t");
    auto_free char *value = take_word(&at, syntax->value_ends);
    const char *rest = at + strspn(at, " \t");
    /* A '#' inside a password would leave the start of it as the value. */
    if (!key || !value || strpbrk(key, " \t\\") || (*rest && !strchr("#;", *rest)) ||
        (rest == at && strchr(rest, '@')) || (!*value && credential_by_value("", key))) {
        filtered->withholds = true;
        return;
    }
    filtered_drop_comment(filtered, rest, strlen(rest));
    if (str_ends(key, "[]"))
        key[strlen(key) - strlen("[]")] = '\0';
    auto_free char *shown = filtered_value(filtered, key, value, true);
    if (str_equal(shown, value))
        buffer_addf(&filtered->text, "%.*s\n", (int)((*value_start ? at : value_start) - line), line);
    else if (shown)
        buffer_addf(&filtered->text, "%.*s%s\"%s\"\n", (int)(key_end - line), line,
                    *syntax->separator == '=' ? "=" : " ", shown);
}

static void filter_lines(const struct line_syntax *syntax, const char *text, struct filtered *filtered)
{
    bool in_key = false; /* between a private key's armour */
    for (const char *at = str_after(text, BYTE_ORDER_MARK) ?: text; *(at += strspn(at, "\r\n"));) {
        auto_free char *line = str_copy_n(at, strcspn(at, "\r\n"));
        at += strlen(line);
        if (strchr("#;", line[strspn(line, " \t")]))
            filtered_drop_comment(filtered, line, strlen(line));
        else if (!in_key)
            filter_line(syntax, line, filtered);
        in_key = (in_key || (strstr(line, "-----BEGIN") && credential_is_private(line))) &&
                 !strstr(line, "-----END");
        filtered->withholds |= in_key;
    }
}

void rc_filter_ini(const char *text, struct filtered *filtered)
{
    static const struct line_syntax syntax = {"=#;", "=", "#;"};
    filter_lines(&syntax, text, filtered);
}

void rc_filter_words(const char *text, struct filtered *filtered)
{
    static const struct line_syntax syntax = {" \t", ":", " \t"};
    filter_lines(&syntax, text, filtered);
}

struct toml {
    const char *at;
    struct filtered *filtered;
    bool broken;
};

static void skip_space(struct toml *toml)
{
    while (*(toml->at += strspn(toml->at, " \t\r\n")) == '#') {
        const size_t length = strcspn(toml->at, "\n");
        filtered_drop_comment(toml->filtered, toml->at, length);
        toml->at += length;
    }
}

/* Reads a dotted key and the `sign` after it, and gives the key's last part; or NULL. */
static char *take_key(struct toml *toml, char sign)
{
    for (;;) {
        auto_free char *part = take_word(&toml->at, ".=] \t\r\n#");
        toml->at += strspn(toml->at, " \t");
        if (!part || strpbrk(part, "\\\n") || (*toml->at != '.' && *toml->at != sign)) {
            toml->broken = true;
            return NULL;
        }
        if (*toml->at++ == sign)
            return TAKE(part);
    }
}

static char *take_value(struct toml *toml, const char *key, int depth);

/* Each of these gives the text to show, or NULL. */
static char *take_pair(struct toml *toml, int depth)
{
    const char *start = toml->at;
    auto_free char *key = take_key(toml, '=');
    auto_free char *spelled = str_copy_n(start, (size_t)(toml->at - start));
    auto_free char *value = key ? take_value(toml, key, depth) : NULL;
    const bool plain = !credential_in_text(spelled);
    toml->filtered->withholds |= !plain;
    return value && plain ? str_format("%s %s", spelled, value) : NULL;
}

static char *take_collection(struct toml *toml, const char *key, int depth)
{
    const char open = *toml->at++, close = open == '[' ? ']' : '}';
    auto_strv struct strv members = {0};
    toml->broken |= depth > MOST_DEPTH;
    for (skip_space(toml); !toml->broken && *toml->at != close; skip_space(toml)) {
        char *member = open == '[' ? take_value(toml, key, depth + 1) : take_pair(toml, depth + 1);
        if (member)
            strv_take(&members, member);
        skip_space(toml);
        toml->broken |= *toml->at != ',' && *toml->at != close;
        toml->at += *toml->at == ',';
    }
    if (toml->broken)
        return NULL;
    toml->at++;
    auto_free char *joined = strv_join(&members, ", ");
    return str_format("%c%s%c", open, joined, close);
}

static char *take_value(struct toml *toml, const char *key, int depth)
{
    const char *start = toml->at += strspn(toml->at, " \t");
    if (*start == '[' || *start == '{')
        return take_collection(toml, key, depth);
    const size_t quotes = *start != '"' && *start != '\''            ? 0
                          : start[1] == *start && start[2] == *start ? 3
                                                                     : 1;
    const char *end = quotes ? skip_quoted(start, quotes) : start + strcspn(start, " \t\r\n,]}#");
    toml->broken |= !end || end == start;
    if (!end || toml->broken)
        return NULL;
    toml->at = end;
    auto_free char *value = str_copy_n(start + quotes, (size_t)(end - start) - 2 * quotes);
    toml->broken |= quotes == 1 && strchr(value, '\n');
    auto_free char *shown = filtered_value(toml->filtered, key, value, !depth && quotes);
    return shown ? str_format("%.*s%s%.*s", (int)quotes, start, shown, (int)quotes, start) : NULL;
}

static char *take_header(struct toml *toml)
{
    const char *start = toml->at;
    toml->at += strspn(start, "[");
    auto_free char *key = take_key(toml, ']');
    toml->at += strspn(toml->at, "]");
    char *header = str_copy_n(start, (size_t)(toml->at - start));
    toml->broken |= credential_in_text(header);
    return header;
}

/* Nothing after a statement that cannot be read is certain. */
void rc_filter_toml(const char *text, struct filtered *filtered)
{
    struct toml toml = {.at = str_after(text, BYTE_ORDER_MARK) ?: text, .filtered = filtered};
    for (skip_space(&toml); *toml.at && !toml.broken; skip_space(&toml)) {
        auto_free char *statement = *toml.at == '[' ? take_header(&toml) : take_pair(&toml, 0);
        toml.broken |= !strchr("#\r\n", toml.at[strspn(toml.at, " \t")]);
        if (statement && !toml.broken)
            buffer_addf(&filtered->text, "%s\n", statement);
    }
    filtered->withholds |= toml.broken;
}
