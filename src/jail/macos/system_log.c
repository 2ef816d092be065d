/*
 * Each line is a JSON object, whose eventMessage is
 *
 *     [N duplicate reports for ]Sandbox: NAME(PID) deny(N) OPERATION TARGET
 *     TAG
 */
#include "jail/macos/system_log.h"

#include "base/str.h"
#include "egress/endpoint.h"
#include "jail/macos/profile.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    SLACK_SECONDS = 2,      /* the span is counted back from when the log is asked */
    MOST_SECONDS = 30 * 60, /* a longer one takes too long to search */
    /* The kernel keeps so much of a program's name. That may imitate what follows it, so the last match
     * counts. */
    MOST_NAME = 32,
    MOST_ID_DIGITS = 10,
};

static const struct {
    const char *start; /* of an operation's name */
    enum jail_action action;
} operations[] = {
    {"file-read-data ", JAIL_ACTION_READ},      {"file-map-executable ", JAIL_ACTION_READ},
    {"file-clone ", JAIL_ACTION_READ},          {"process-exec", JAIL_ACTION_READ},
    {"file-write", JAIL_ACTION_WRITE},          {"file-link ", JAIL_ACTION_WRITE},
    {"network-outbound ", JAIL_ACTION_CONNECT},
};

void system_log_command(uint64_t id, int64_t milliseconds, struct strv *argv)
{
    strv_add(argv, seatbelt_log_program);
    strv_split(argv, "show --style ndjson --last", ' ');
    strv_addf(argv, "%" PRId64 "s", MIN(milliseconds / 1000 + SLACK_SECONDS, (int64_t)MOST_SECONDS));
    strv_add(argv, "--predicate");
    strv_addf(argv, "processID == 0 AND eventMessage CONTAINS \"%s\"", profile_tag(id).text);
}

static const char *after_number(const char *text, const char *following)
{
    const size_t digits = strspn(text, "0123456789");
    return digits && digits <= MOST_ID_DIGITS ? str_after(text + digits, following) : NULL;
}

/* What follows "NAME(PID) deny(N) ", or NULL. */
static const char *after_process(const char *text)
{
    const char *found = NULL;
    for (size_t at = 0; at <= MOST_NAME && text[at]; at++) {
        const char *count = text[at] == '(' ? after_number(text + at + 1, ") deny(") : NULL;
        found = (count ? after_number(count, ") ") : NULL) ?: found;
    }
    return found;
}

/* The kernel names a unix socket by its path, and an address as "remote:HOST:PORT", mostly with * for the
 * host. */
static void report_connect(const struct system_log_reader *reader, const char *target)
{
    const char *place = str_after(target, "remote:") ?: target;
    const char *port = str_after(place, "*:");
    struct endpoint endpoint;
    uint64_t number;
    auto_free char *named = NULL;
    if (target[0] == '/')
        named = str_format("unix://%s", target);
    else if (port && str_to_number(port, UINT16_MAX, &number))
        named = str_format("tcp://*:%" PRIu64, number);
    else if (endpoint_parse(place, strlen(place), &endpoint) && endpoint.port)
        named = str_copy(endpoint_format(&endpoint).text);
    if (named)
        reader->handle(reader->context, JAIL_ACTION_CONNECT, named);
}

static void read_message(const struct system_log_reader *reader, const char *message)
{
    auto_free char *ending = str_format("\n%s", profile_tag(reader->id).text);
    if (!str_ends(message, ending))
        return;
    auto_free char *body = str_copy_n(message, strlen(message) - strlen(ending));
    const char *report =
        after_number(body, " duplicate reports for ") ?: after_number(body, " duplicate report for ") ?: body;
    const char *process = str_after(report, "Sandbox: ");
    const char *operation = process ? after_process(process) : NULL;
    const char *space = operation ? strchr(operation, ' ') : NULL;
    for (size_t i = 0; space && i < COUNT_OF(operations); i++) {
        if (!str_starts(operation, operations[i].start))
            continue;
        if (operations[i].action == JAIL_ACTION_CONNECT)
            report_connect(reader, space + 1);
        else if (space[1] == '/')
            reader->handle(reader->context, operations[i].action, space + 1);
    }
}

/* Any program can write to the log, but only the kernel as process 0. */
static void read_line(const struct system_log_reader *reader)
{
    auto_json json_t *record = json_loadb(buffer_text(&reader->line), reader->line.length, 0, NULL);
    const json_t *writer = json_object_get(record, "processID");
    const char *message = json_text(record, "eventMessage");
    if (message && json_is_integer(writer) && json_integer_value(writer) == 0)
        read_message(reader, message);
}

void system_log_read(struct system_log_reader *reader, const char *bytes, size_t length)
{
    while (length) {
        const char *end = memchr(bytes, '\n', length);
        const size_t part = end ? (size_t)(end - bytes) : length;
        reader->skips |= reader->line.length + part > SYSTEM_LOG_MOST_LINE;
        if (!reader->skips)
            buffer_add(&reader->line, bytes, part);
        if (!end)
            return;
        if (!reader->skips)
            read_line(reader);
        buffer_free(&reader->line);
        reader->skips = false;
        bytes += part + 1;
        length -= part + 1;
    }
}
