#include "base/sanitizer.h"

#include "base/str.h"
#include "base/text.h"

#include <ctype.h>
#include <string.h>

enum {
    ESCAPE = 033,
    MOST_SEQUENCE_BYTES = 2048,
    MOST_DIGITS = 4,
};

/* CI runners obey these, followed by "[", anywhere in a line; and "::" at its start. */
static const char *const ci_commands[] = {"##", "##vso", "##teamcity"};

/* Harmless, and not worth showing: links, a progress bar in the title, line wrap, batched drawing. */
static const char *const dropped[] = {"\033]8;",  "\033]9;4;",   "\033[?7l",
                                      "\033[?7h", "\033[?2026h", "\033[?2026l"};

static void start_line(struct sanitizer *sanitizer)
{
    sanitizer->recent[0] = '\0';
    sanitizer->marks = sanitizer->column = 0;
}

static void next_row(struct sanitizer *sanitizer)
{
    sanitizer->column = 0;
    if (++sanitizer->row > sanitizer->last_row)
        sanitizer->last_row = sanitizer->row;
}

static bool completes_ci_command(const struct sanitizer *sanitizer, char next)
{
    for (size_t i = 0; next == '[' && i < COUNT_OF(ci_commands); i++)
        if (str_ends(sanitizer->recent, ci_commands[i]))
            return true;
    return next == ':' && sanitizer->marks == 1 && str_ends(sanitizer->recent, ":");
}

static void track_byte(struct sanitizer *sanitizer, char byte)
{
    char *recent = sanitizer->recent;
    size_t length = strlen(recent);
    if (length == sizeof sanitizer->recent - 1)
        memmove(recent, recent + 1, length--);
    recent[length] = byte;
    recent[length + 1] = '\0';
    sanitizer->marks += byte > ' ' && byte <= '~';
    if ((byte & 0xc0) == 0x80)
        return;
    if (sanitizer->columns && sanitizer->column >= sanitizer->columns)
        next_row(sanitizer);
    sanitizer->column++;
}

/* The bytes hold no newline. */
static void add_text(struct sanitizer *sanitizer, const char *bytes, size_t length, struct buffer *safe)
{
    auto_free char *text = text_escape(bytes, length, TEXT_LINES);
    for (const char *at = text; *at; at++) {
        if (completes_ci_command(sanitizer, *at))
            buffer_addf(safe, "\\x%02x", *at);
        else
            buffer_add(safe, at, 1);
        track_byte(sanitizer, *at);
    }
}

/* Style 8 makes text invisible. After 38, 48 or 58 come the numbers of a colour. */
static bool conceals(const char *parameters)
{
    for (size_t skip = 0; *parameters != 'm'; parameters += *parameters == ';') {
        char *end;
        const unsigned long number = strtoul(parameters, &end, 10);
        if (skip)
            skip--;
        else if (number == 8)
            return true;
        else if (number == 38 || number == 48 || number == 58)
            skip = str_starts(end, ";5;") ? 2 : str_starts(end, ";2;") ? 4 : 0;
        parameters = end;
    }
    return false;
}

/* Whether the move stays within the stream's own lines. */
static bool move_cursor(struct sanitizer *sanitizer, char command, size_t count)
{
    const size_t steps = count ? count : 1;
    if ((command == 'A' || command == 'F') && steps <= sanitizer->row)
        sanitizer->row -= steps;
    else if ((command == 'B' || command == 'E') && steps <= sanitizer->last_row - sanitizer->row)
        sanitizer->row += steps;
    else if (command == 'C')
        sanitizer->column += steps;
    else if (command == 'D')
        sanitizer->column -= steps < sanitizer->column ? steps : sanitizer->column;
    else if (command == 'G')
        sanitizer->column = steps - 1;
    else
        return command == 'K' || (command == 'J' && !count);
    if (command == 'E' || command == 'F' || !sanitizer->column)
        start_line(sanitizer);
    if (sanitizer->columns && sanitizer->column >= sanitizer->columns)
        sanitizer->column = sanitizer->columns - 1;
    return true;
}

/* Passes a whole sequence on, or drops it. False if the sequence is to be shown as text. */
static bool take_sequence(struct sanitizer *sanitizer, const char *sequence, struct buffer *safe)
{
    for (size_t i = 0; i < COUNT_OF(dropped); i++)
        if (str_starts(sequence, dropped[i]))
            return true;
    const char *parameters = sequence + 2, *last = strchr(sequence, '\0') - 1;
    bool passes = sanitizer->terminal;
    if (sequence[1] != '[')
        return false;
    if (str_equal(parameters, "?25l") || str_equal(parameters, "?25h")) {
        sanitizer->cursor_hidden = passes && *last == 'l';
    } else if (*last == 'm' && parameters + strspn(parameters, "0123456789;") == last) {
        passes = sanitizer->colour && !conceals(parameters);
        sanitizer->styled |= passes;
    } else if (parameters + strspn(parameters, "0123456789") != last || !strchr("ABCDEFGJK", *last)) {
        return false;
    } else {
        passes = passes && last - parameters <= MOST_DIGITS &&
                 move_cursor(sanitizer, *last, strtoul(parameters, NULL, 10));
    }
    if (passes)
        buffer_adds(safe, sequence);
    return true;
}

/*
 * The length of the control sequence or terminal command at the start; 1 if it is neither; 0 if unfinished.
 */
static size_t sequence_length(const char *bytes, size_t length)
{
    for (size_t i = 2; i < length && (bytes[1] == '[' || bytes[1] == ']'); i++) {
        if (bytes[1] == '[' ? bytes[i] >= '@' && bytes[i] <= '~' : bytes[i] == '\a')
            return i + 1;
        if (bytes[1] == ']' && bytes[i] == ESCAPE)
            return i + 1 == length ? 0 : bytes[i + 1] == '\\' ? i + 2 : 1;
        if (iscntrl((unsigned char)bytes[i]) || i == MOST_SEQUENCE_BYTES)
            return 1;
    }
    return length < 2 || bytes[1] == '[' || bytes[1] == ']' ? 0 : 1;
}

/* The length of the plain text at the start, less a character that may be unfinished. */
static size_t text_length(const char *bytes, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)bytes[i];
        const size_t size = byte >= 0xf0 ? 4 : byte >= 0xe0 ? 3 : byte >= 0xc0 ? 2 : 1;
        bool unfinished = i + size > length;
        for (size_t next = i + 1; unfinished && next < length; next++)
            unfinished = (bytes[next] & 0xc0) == 0x80;
        if (byte == '\n' || byte == '\r' || byte == ESCAPE || unfinished)
            return i;
    }
    return length;
}

/* Returns how many bytes were consumed: 0 if more are needed. */
static size_t take_next(struct sanitizer *sanitizer, const char *bytes, size_t length, struct buffer *safe)
{
    if (bytes[0] == '\n' || (bytes[0] == '\r' && sanitizer->terminal)) {
        buffer_add(safe, bytes, 1);
        start_line(sanitizer);
        if (bytes[0] == '\n')
            next_row(sanitizer);
        return 1;
    }
    if (bytes[0] == '\r' && (length == 1 || bytes[1] == '\n'))
        return length > 1;
    const size_t size = bytes[0] == '\r'     ? 1
                        : bytes[0] == ESCAPE ? sequence_length(bytes, length)
                                             : text_length(bytes, length);
    auto_free char *sequence = bytes[0] == ESCAPE && size > 1 ? str_copy_n(bytes, size) : NULL;
    if (!sequence || !take_sequence(sanitizer, sequence, safe))
        add_text(sanitizer, bytes, size, safe);
    return size;
}

void sanitizer_feed(struct sanitizer *sanitizer, const char *bytes, size_t length, struct buffer *safe)
{
    struct buffer *held = &sanitizer->held;
    buffer_add(held, bytes, length);
    size_t done = 0;
    for (size_t size = 1; size && done < held->length; done += size)
        size = take_next(sanitizer, held->data + done, held->length - done, safe);
    buffer_consume(held, done);
}

void sanitizer_finish(struct sanitizer *sanitizer, struct buffer *safe)
{
    add_text(sanitizer, buffer_text(&sanitizer->held), sanitizer->held.length, safe);
    buffer_free(&sanitizer->held);
    if (sanitizer->styled)
        buffer_adds(safe, "\033[0m");
    if (sanitizer->cursor_hidden)
        buffer_adds(safe, "\033[?25h");
    if (sanitizer->terminal && sanitizer->row < sanitizer->last_row)
        buffer_addf(safe, "\033[%zuB", sanitizer->last_row - sanitizer->row);
}
