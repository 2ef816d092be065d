#include "managers/formats/rcfile.h"

#include "base/str.h"
#include "managers/formats/yaml.h"

#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char *const separators[] = {
    [RCFILE_INI] = "=", [RCFILE_WORDS] = " ", [RCFILE_YAML] = ": ", [RCFILE_TOML] = " = "};

char *rcfile_line(const struct rcfile_setting *setting)
{
    return str_format("%s%s%s", setting->key, separators[setting->syntax], setting->value);
}

static const char *skip_blanks(const char *at)
{
    return at + strspn(at, " \t");
}

/* What follows the key, which may be quoted, and the blanks after it; or NULL if the text has another. */
static const char *after_key(const char *at, const char *key)
{
    const bool quoted = *at == '"' || *at == '\'';
    const char *end = str_after(at + quoted, key);
    if (!end || (quoted && *end++ != *at) || !strchr(" \t=:.]#;\r\n", *end))
        return NULL;
    return skip_blanks(end);
}

struct scan {
    const struct rcfile_setting *setting;
    bool top, inside; /* before any table; inside the table that the key belongs in */
    bool found, dotted, inline_table;
    /* Offsets in the edited text, or SIZE_MAX: the first table, and the end of the setting's table header. */
    size_t top_end, header_end;
};

/* What follows the key, if this line sets it. */
static const char *scan_line(struct scan *scan, const char *line, size_t offset, size_t length)
{
    const struct rcfile_setting *setting = scan->setting;
    const char *at = setting->syntax == RCFILE_YAML ? line : skip_blanks(line);
    if (*at == '[' && (setting->syntax == RCFILE_INI || setting->syntax == RCFILE_TOML)) {
        const char *rest = setting->table ? after_key(skip_blanks(at + 1), setting->table) : NULL;
        scan->top_end = scan->top ? offset : scan->top_end;
        scan->top = false;
        scan->inside = rest && *rest == ']';
        scan->header_end = scan->inside ? offset + length : scan->header_end;
        return NULL;
    }
    const char *rest = scan->top && setting->table ? after_key(at, setting->table) : NULL;
    scan->inline_table = scan->inline_table || (rest && *rest == '=');
    scan->dotted = scan->dotted || (rest && *rest == '.');
    if (rest && *rest == '.')
        rest = after_key(skip_blanks(rest + 1), setting->key);
    else
        rest = scan->inside ? after_key(at, setting->key) : NULL;
    return rest && *rest != '.' && *rest != ']' ? rest : NULL;
}

/* Copies a line that has the key, with our value in place of its own. */
static void add_changed_line(const struct rcfile_setting *setting, const char *line, size_t length,
                             const char *rest, struct buffer *edited)
{
    const bool separated = *rest == '=' || *rest == ':';
    const char *value = skip_blanks(rest + separated), *end = value + strcspn(value, "#;\r\n");
    while (end > value && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    buffer_add(edited, line, (size_t)(value - line));
    if (end == value && !separated)
        buffer_adds(edited, separators[setting->syntax]);
    else if (value[-1] == ':')
        buffer_adds(edited, " ");
    buffer_addf(edited, "%s%s", setting->value, *end == '#' && end == value ? " " : "");
    buffer_add(edited, end, (size_t)(line + length - end));
}

static void insert_setting(const struct scan *scan, const char *newline, struct buffer *edited)
{
    const struct rcfile_setting *setting = scan->setting;
    auto_free char *text = buffer_take(edited);
    const bool has_header = scan->header_end != SIZE_MAX,
               new_table = setting->table && !has_header && !scan->dotted;
    const size_t place = has_header               ? scan->header_end
                         : scan->top || new_table ? strlen(text)
                                                  : scan->top_end;
    const bool first = place == 0 || (place == strlen(BYTE_ORDER_MARK) && str_starts(text, BYTE_ORDER_MARK));
    auto_free char *line = rcfile_line(setting);
    buffer_add(edited, text, place);
    if (!first && text[place - 1] != '\n' && text[place - 1] != '\r')
        buffer_adds(edited, newline);
    if (new_table)
        buffer_addf(edited, "%s[%s]%s", first ? "" : newline, setting->table, newline);
    else if (setting->table && !has_header)
        buffer_addf(edited, "%s.", setting->table);
    buffer_addf(edited, "%s%s%s", line, newline, text + place);
}

/* Sets `same` if the edited text has the file's other keys, and the setting. */
static bool check_yaml(const struct rcfile_setting *setting, const char *text, const struct buffer *edited,
                       bool *same, struct error *err)
{
    auto_json json_t *before = yaml_parse(setting->file, text, strlen(text), err);
    if (!before)
        return false;
    auto_json json_t *after = yaml_parse(setting->file, buffer_text(edited), edited->length, err);
    json_object_del(before, setting->key);
    *same = json_is_boolean(json_object_get(after, setting->key)) &&
            json_object_size(after) == json_object_size(before) + 1;
    return true;
}

bool rcfile_set(const struct rcfile_setting *setting, const char *text, size_t length, struct buffer *edited,
                struct error *err)
{
    if (strlen(text) != length)
        return error_input(err, "%s:1:1: the file is UTF-16, or not text. Save it as UTF-8", setting->file);
    struct scan scan = {setting, .top = true, .inside = !setting->table, .top_end = SIZE_MAX,
                        .header_end = SIZE_MAX};
    const char *line = str_starts(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
    buffer_add(edited, text, (size_t)(line - text));
    for (size_t size; *line; line += size) {
        size = strcspn(line, "\r\n");
        size += line[size] == '\r';
        size += line[size] == '\n';
        const char *rest = scan_line(&scan, line, edited->length, size);
        if (rest)
            add_changed_line(setting, line, size, rest, edited);
        else
            buffer_add(edited, line, size);
        scan.found = scan.found || rest;
    }
    if (!scan.found)
        insert_setting(&scan, strstr(text, "\r\n") ? "\r\n" : strchr(text, '\r') ? "\r" : "\n", edited);
    bool safe = !scan.inline_table;
    if (setting->syntax == RCFILE_YAML && !check_yaml(setting, text, edited, &safe, err))
        return false;
    auto_free char *wanted = rcfile_line(setting);
    return safe ||
           error_input(err, "%s has a layout that cannot be changed line by line. Set this in it by hand: %s",
                       setting->file, wanted);
}
