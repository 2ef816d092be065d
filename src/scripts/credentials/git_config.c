#include "scripts/credentials/git_config.h"

#include "base/mem.h"
#include "base/str.h"

#include <ctype.h>
#include <string.h>

#define KEY_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"

/* The names of entries, each with its section's, can be far longer than the text. */
enum {
    MOST_NAME_BYTES = 4 * GIT_CONFIG_MOST_BYTES
};

static size_t newline_length(const char *at)
{
    return *at == '\n' ? 1 : str_starts(at, "\r\n") ? 2 : 0;
}

static bool ends_line(const char *at)
{
    return !*at || newline_length(at);
}

static void take_lower(const char **at, const char *characters, struct buffer *name)
{
    for (; **at && strchr(characters, **at); ++*at)
        buffer_addf(name, "%c", tolower((unsigned char)**at));
}

/* Each of these moves `at` past what it reads, and gives the cause of a failure or NULL. */
static const char *read_header(const char **at, struct git_item *item)
{
    auto_buffer struct buffer name = {0};
    ++*at;
    take_lower(at, KEY_CHARACTERS ".", &name);
    if (!name.length || name.data[0] == '.')
        return "a section has no name";
    const size_t blanks = strspn(*at, " \t");
    if (blanks && (*at)[blanks] == '"') {
        buffer_adds(&name, ".");
        for (*at += blanks + 1; **at != '"'; ++*at) {
            *at += **at == '\\';
            if (ends_line(*at))
                return "a quote is not closed";
            buffer_add(&name, *at, 1);
        }
        ++*at;
    }
    if (**at != ']')
        return "a section's header is not closed";
    if (name.length > GIT_CONFIG_MOST_SECTION)
        return "a section's name is too long";
    ++*at;
    item->section = buffer_take(&name);
    return NULL;
}

static const char *read_value(const char **at, struct git_item *item)
{
    static const char escapes[] = "ntb\\\"", meanings[] = "\n\t\b\\\"";
    auto_buffer struct buffer value = {0}, blanks = {0};
    bool quoted = false;
    const char *next = *at;
    for (; !ends_line(next) && (quoted || !strchr("#;", *next)); next++) {
        if (!quoted && strchr(" \t\r", *next)) {
            buffer_add(&blanks, next, value.length > 0);
            continue;
        }
        buffer_adds(&value, buffer_text(&blanks));
        buffer_free(&blanks);
        if (*next == '"')
            quoted = !quoted;
        else if (*next != '\\')
            buffer_add(&value, next, 1);
        else if (ends_line(next + 1))
            next += newline_length(next + 1);
        else if (strchr(escapes, *++next))
            buffer_add(&value, meanings + (strchr(escapes, *next) - escapes), 1);
        else
            return "a backslash escapes nothing";
        *at = next + 1;
    }
    item->value = quoted ? NULL : buffer_take(&value);
    return quoted ? "a quote is not closed" : NULL;
}

static const char *read_entry(const char **at, struct git_item *item)
{
    auto_buffer struct buffer key = {0};
    if (!isalpha((unsigned char)**at))
        return "expected a key or a section";
    const char *start = *at;
    take_lower(at, KEY_CHARACTERS, &key);
    const char *next = *at + strspn(*at, " \t"), *cause = NULL;
    if (*next == '=') {
        *at = next + 1;
        cause = read_value(at, item);
    } else if (!ends_line(next)) {
        cause = "expected \"key = value\"";
    }
    item->spelling = cause ? NULL : str_copy_n(start, key.length);
    item->key = cause ? NULL : buffer_take(&key);
    return cause;
}

static bool fail_at(const char *name, const char *text, const char *at, const char *cause, struct error *err)
{
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return error_input(err, "%s:%zu: %s", name, line, cause);
}

bool git_config_parse(const char *name, const char *text, size_t length, struct git_config *config,
                      struct error *err)
{
    if (length > GIT_CONFIG_MOST_BYTES)
        return error_input(err, "%s: larger than the limit of %d bytes", name, GIT_CONFIG_MOST_BYTES);
    if (strlen(text) != length)
        return fail_at(name, text, strchr(text, '\0'), "the file is UTF-16, or not text", err);
    size_t header = 0, name_bytes = 0;
    for (const char *at = str_after(text, "\xef\xbb\xbf") ?: text; *(at += strspn(at, " \t\r\n"));) {
        if (*at == '#' || *at == ';') {
            at += strcspn(at, "\n");
            continue;
        }
        header = *at == '[' ? config->count : header;
        struct git_item item = {.header = header, .start = (size_t)(at - text)};
        const char *cause = name_bytes > MOST_NAME_BYTES ? "too many entries"
                            : *at == '['                 ? read_header(&at, &item)
                            : config->count              ? read_entry(&at, &item)
                                                         : "expected a section";
        if (cause)
            return fail_at(name, text, at, cause, err);
        item.end = (size_t)(at - text);
        *MEM_APPEND(config->items, config->count) = item;
        name_bytes += strlen(config->items[header].section);
    }
    return true;
}

char *git_config_name(const struct git_config *config, const struct git_item *entry)
{
    return str_format("%s.%s", config->items[entry->header].section, entry->key);
}

static void add_escaped(struct buffer *text, const char *raw)
{
    for (; *raw; raw++) {
        buffer_adds(text, strchr("\n\\\"", *raw) ? "\\" : "");
        buffer_add(text, *raw == '\n' ? "n" : raw, 1);
    }
}

void git_config_add_header(struct buffer *text, const char *section)
{
    const size_t base = strcspn(section, ".");
    buffer_addf(text, "[%.*s%s", (int)base, section, section[base] ? " \"" : "");
    add_escaped(text, section + base + (section[base] != '\0'));
    buffer_adds(text, section[base] ? "\"]" : "]");
}

void git_config_add_entry(struct buffer *text, const char *key, const char *value)
{
    buffer_adds(text, key);
    if (!value)
        return;
    const char *quote = strpbrk(value, "#;\t\r") || *value == ' ' || str_ends(value, " ") ? "\"" : "";
    buffer_addf(text, " = %s", quote);
    add_escaped(text, value);
    buffer_adds(text, quote);
}

void git_config_free(struct git_config *config)
{
    for (size_t i = 0; i < config->count; i++) {
        free(config->items[i].section);
        free(config->items[i].key);
        free(config->items[i].spelling);
        free(config->items[i].value);
    }
    free(config->items);
    *config = (struct git_config){0};
}
