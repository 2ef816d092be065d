#include "base/screen_filter.h"

#include "base/str.h"
#include "base/text.h"

#include <string.h>

enum {
    ESCAPE = 033,
    SHIFT_OUT = 016,
    MOST_CONTROL_BYTES = 128,
    MOST_LINK_BYTES = 4096,
};

#define NUMBERS "0123456789;:"

/* The private modes that a program may set, in the order in which they are put back. */
static const struct {
    unsigned long number;
    char usual;
} modes[] = {
    {2026, 'l'},                                                     /* batched drawing */
    {1049, 'l'}, {1047, 'l'}, {47, 'l'},                             /* the alternate screen */
    {1000, 'l'}, {1002, 'l'}, {1003, 'l'}, {1006, 'l'}, {1015, 'l'}, /* the mouse */
    {2004, 'l'},                                                     /* bracketed paste */
    {1, 'l'},                                                        /* the cursor's keys */
    {7, 'h'},                                                        /* line wrap */
    {25, 'h'},                                                       /* the cursor shows */
};

/* The other bits of `changed`. */
enum setting {
    MARGINS = COUNT_OF(modes),
    INSERTION,
    KEYPAD,
    CHARACTER_SET,
    CURSOR_SHAPE,
    LINK,
    STYLE,
    SETTINGS,
};

static const char *const resets[SETTINGS] = {
    [MARGINS] = "\0337\033[r\0338",
    [INSERTION] = "\033[4l",
    [KEYPAD] = "\033>",
    [CHARACTER_SET] = "\033(B\017",
    [CURSOR_SHAPE] = "\033[0 q",
    [LINK] = "\033]8;;\033\\",
    [STYLE] = "\033[0m",
};

static void note(struct screen_filter *filter, unsigned setting, bool is_changed)
{
    const uint32_t bit = 1U << setting;
    filter->changed = is_changed ? filter->changed | bit : filter->changed & ~bit;
}

static void set_modes(struct screen_filter *filter, const char *numbers, char value, struct buffer *safe)
{
    for (char *end; *numbers != value; numbers = end + (*end != value)) {
        const unsigned long number = strtoul(numbers, &end, 10);
        for (unsigned i = 0; i < COUNT_OF(modes); i++) {
            if (modes[i].number != number)
                continue;
            buffer_addf(safe, "\033[?%lu%c", number, value);
            note(filter, i, value != modes[i].usual);
        }
    }
}

/* With other numbers, s and u set margins and keys, and T tracks the mouse. */
static bool only_draws(const char *body, const char *command)
{
    return !command[1] && (strchr("@ABCDEFGHIJKLMPSXZ`abdef", *command) ||
                           (*command == 'T' && !strpbrk(body, ";:")) || strchr("su", *body));
}

/* `body` is what follows ESC [. */
static void take_control(struct screen_filter *filter, const char *body, struct buffer *safe)
{
    const bool is_private = body[0] == '?';
    const char *command = body + is_private + strspn(body + is_private, NUMBERS);
    if (is_private) {
        if (str_equal(command, "h") || str_equal(command, "l"))
            set_modes(filter, body + 1, *command, safe);
        return;
    }
    if (str_equal(body, "6n") || str_equal(body, "c") || str_equal(body, "0c")) {
        if (!filter->may_ask || filter->questions >= SCREEN_FILTER_MOST_QUESTIONS)
            return;
        filter->questions++;
    } else if (str_equal(command, "m")) {
        note(filter, STYLE, command != body && !str_equal(body, "0m"));
    } else if (str_equal(command, "r")) {
        note(filter, MARGINS, command != body);
    } else if (str_equal(command, " q")) {
        note(filter, CURSOR_SHAPE, true);
    } else if (str_equal(body, "4h") || str_equal(body, "4l")) {
        note(filter, INSERTION, *command == 'h');
    } else if (!only_draws(body, command)) {
        return;
    }
    buffer_addf(safe, "\033[%s", body);
}

/* `body` is what follows ESC. */
static void take_escape(struct screen_filter *filter, const char *body, struct buffer *safe)
{
    static const char *const drawing[] = {"7", "8", "D", "E", "M", "c", ")0", ")B"};
    if (str_equal(body, "=") || str_equal(body, ">"))
        note(filter, KEYPAD, *body == '=');
    else if (str_equal(body, "(0"))
        note(filter, CHARACTER_SET, true);
    else if (!str_equal(body, "(B") && !str_among(body, drawing, COUNT_OF(drawing)))
        return;
    buffer_addf(safe, "\033%s", body);
}

/* `body` is PARAMETERS;ADDRESS. A click on any other kind of address could start a program. */
static void take_link(struct screen_filter *filter, const char *body, struct buffer *safe)
{
    const char *address = strchrnul(body, ';');
    const bool opens = str_starts(address, ";http://") || str_starts(address, ";https://");
    if (opens || (filter->changed & 1U << LINK))
        buffer_addf(safe, "\033]8;%s\033\\", opens ? address : ";");
    note(filter, LINK, opens);
}

/* The offset of the first byte from `start` on that is not in the range. */
static size_t skip_range(const char *bytes, size_t length, size_t start, int first, int last)
{
    while (start < length && bytes[start] >= first && bytes[start] <= last)
        start++;
    return start;
}

/* These return how many bytes were consumed: 0 if more are needed. */

static size_t take_string(struct screen_filter *filter, const char *bytes, size_t length, struct buffer *safe)
{
    static const char link[] = "\033]8;";
    const size_t start = strlen(link);
    if (memcmp(bytes, link, length < start ? length : start) == 0) {
        const size_t end = skip_range(bytes, length, 1, ' ', '~');
        if (end == length && end < MOST_LINK_BYTES)
            return 0;
        auto_free char *body = end < MOST_LINK_BYTES ? str_copy_n(bytes + start, end - start) : NULL;
        take_link(filter, body && (bytes[end] == '\a' || bytes[end] == ESCAPE) ? body : "", safe);
    }
    filter->in_string = true;
    return 2;
}

/* A line's end also ends a string, so that one left open hides little. The ESC \ that follows is dropped. */
static size_t skip_string(struct screen_filter *filter, const char *bytes, size_t length)
{
    size_t size = 0;
    while (size < length && bytes[size] != '\a' && bytes[size] != '\n' && bytes[size] != ESCAPE)
        size++;
    filter->in_string = size == length;
    return size + (size < length && bytes[size] == '\a');
}

static size_t take_sequence(struct screen_filter *filter, const char *bytes, size_t length,
                            struct buffer *safe)
{
    if (length < 2)
        return 0;
    if (bytes[1] && strchr("]PX^_k", bytes[1]))
        return take_string(filter, bytes, length, safe);
    const bool is_control = bytes[1] == '[';
    const size_t start = 1 + (size_t)is_control,
                 end = skip_range(bytes, length, start, ' ', is_control ? '?' : '/');
    if (end >= MOST_CONTROL_BYTES)
        return start;
    if (end == length)
        return 0;
    if (bytes[end] < ' ' || bytes[end] > '~')
        return end;
    auto_free char *body = str_copy_n(bytes + start, end + 1 - start);
    (is_control ? take_control : take_escape)(filter, body, safe);
    return end + 1;
}

static size_t take_text(struct screen_filter *filter, const char *bytes, size_t length, struct buffer *safe)
{
    const unsigned char first = (unsigned char)bytes[0];
    if (first < ' ' || first == 0x7f) {
        if (first >= '\a' && first <= SHIFT_OUT + 1)
            buffer_add(safe, bytes, 1);
        if (first == SHIFT_OUT)
            note(filter, CHARACTER_SET, true);
        return 1;
    }
    size_t size = skip_range(bytes, length, 0, ' ', '~');
    if (size) {
        buffer_add(safe, bytes, size);
        return size;
    }
    const size_t whole = first >= 0xf0 ? 4 : first >= 0xe0 ? 3 : first >= 0xc0 ? 2 : 1;
    for (size = 1; size < whole && size < length && (bytes[size] & 0xc0) == 0x80;)
        size++;
    if (size < whole && size == length)
        return 0;
    /* U+0080 to U+009F are controls too. */
    auto_free char *text = text_escape(bytes, size, first == 0xc2 ? TEXT_LINES : TEXT_UTF8);
    buffer_adds(safe, text);
    return size;
}

void screen_filter_feed(struct screen_filter *filter, const char *bytes, size_t length, struct buffer *safe)
{
    struct buffer *held = &filter->held;
    buffer_add(held, bytes, length);
    size_t done = 0;
    for (size_t size = 1; size && done < held->length; done += size) {
        if (filter->in_string)
            done += skip_string(filter, held->data + done, held->length - done);
        const char *next = held->data + done;
        size = done == held->length
                   ? 0
                   : (*next == ESCAPE ? take_sequence : take_text)(filter, next, held->length - done, safe);
    }
    buffer_consume(held, done);
}

void screen_filter_finish(struct screen_filter *filter, struct buffer *safe)
{
    for (unsigned i = 0; i < SETTINGS; i++) {
        if (!(filter->changed & 1U << i))
            continue;
        if (i < COUNT_OF(modes))
            buffer_addf(safe, "\033[?%lu%c", modes[i].number, modes[i].usual);
        else
            buffer_adds(safe, resets[i]);
    }
    filter->changed = 0;
    buffer_free(&filter->held);
}
