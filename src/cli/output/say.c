#include "cli/output/say.h"

#include "base/sanitizer.h"
#include "base/str.h"
#include "base/text.h"

#include <stdio.h>
#include <string.h>

static bool is_set(const char *name)
{
    const char *value = getenv(name);
    return value && *value;
}

static bool is_terminal(void)
{
    return isatty(STDERR_FILENO) && !str_equal(getenv("TERM"), "dumb");
}

bool say_is_live(void)
{
    return is_terminal() &&
           (!is_set("CI") || str_equal(getenv("CI"), "false") || str_equal(getenv("CI"), "0"));
}

/* Keeps a CI runner from taking the line for a command. */
static char *defuse(const char *line)
{
    struct sanitizer sanitizer = {0};
    struct buffer safe = {0};
    sanitizer_feed(&sanitizer, line, strlen(line), &safe);
    sanitizer_finish(&sanitizer, &safe);
    return buffer_take(&safe);
}

static void put_line(enum say_style style, const char *escaped)
{
    static const char *const colours[] = {
        [SAY_GOOD] = "32", [SAY_WARNING] = "33", [SAY_BAD] = "31", [SAY_FAINT] = "2"};
    auto_free char *line = defuse(escaped);
    fflush(stdout); /* a log that takes both keeps their order */
    if (style != SAY_PLAIN && !is_set("NO_COLOR") && is_terminal())
        fprintf(stderr, "\033[%sm%s\033[0m\n", colours[style], line);
    else
        fprintf(stderr, "%s\n", line);
}

void say(enum say_style style, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    auto_free char *raw = str_vformat(format, args);
    va_end(args);
    auto_free char *line = text_escape(raw, strlen(raw), TEXT_LINE);
    put_line(style, line);
}

void say_data(const char *text)
{
    for (size_t length; *text; text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        auto_free char *escaped = text_escape(text, length, TEXT_LINES);
        auto_free char *line = defuse(escaped);
        puts(line);
    }
}

void say_data_line(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    auto_free char *text = str_vformat(format, args);
    va_end(args);
    auto_free char *line = text_escape(text, strlen(text), TEXT_LINE);
    say_data(line);
}

void say_quoted(const char *bytes, size_t length)
{
    while (length) {
        const char *end = memchr(bytes, '\n', length);
        const size_t size = end ? (size_t)(end - bytes) : length;
        auto_free char *text = text_escape(bytes, size - (size && bytes[size - 1] == '\r'), TEXT_LINES);
        auto_free char *line = str_format("  | %s", text);
        put_line(SAY_PLAIN, line);
        bytes += size + (end != NULL);
        length -= size + (end != NULL);
    }
}

void say_error(const struct error *err)
{
    auto_strv struct strv lines = {0};
    strv_split(&lines, err->text, '\n');
    for (size_t i = 0; i < lines.count; i++)
        say(i ? SAY_PLAIN : SAY_BAD, "%s%s", i ? "  " : "stockade: ", lines.items[i]);
}

void say_json(const json_t *value)
{
    json_dumpf(value, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_ENCODE_ANY);
    fputc('\n', stdout);
}
