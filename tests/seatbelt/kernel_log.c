/* The system log. A denial that repeats the last is counted, and the count is a record of its own. */
#include "base/json.h"
#include "base/mem.h"
#include "base/str.h"
#include "seatbelt/kernel.h"

#include <pthread.h>
#include <string.h>

struct record {
    char *message;
    time_t time;
    unsigned duplicates;
};

struct kernel_log {
    pthread_mutex_t lock;
    struct record *records;
    size_t count;
};

struct kernel_log *log_make(void)
{
    struct kernel_log *log = mem_alloc(1, sizeof *log);
    pthread_mutex_init(&log->lock, NULL);
    return log;
}

void log_add(struct kernel_log *log, const char *message)
{
    pthread_mutex_lock(&log->lock);
    if (log->count && str_equal(log->records[log->count - 1].message, message))
        log->records[log->count - 1].duplicates++;
    else
        *MEM_APPEND(log->records, log->count) = (struct record){str_copy(message), time(NULL), 0};
    pthread_mutex_unlock(&log->lock);
}

static void show(const char *message, struct buffer *output)
{
    auto_json json_t *record =
        json_pack("{ss ss si ss so}", "eventType", "logEvent", "messageType", "Error", "processID", 0,
                  "processImagePath", "/kernel", "eventMessage", json_from_bytes(message));
    auto_free char *line = mem_check(json_dumps(record, JSON_COMPACT));
    for (const char *at = line; *at; at++) {
        if (*at == '/')
            buffer_adds(output, "\\");
        buffer_add(output, at, 1);
    }
    buffer_adds(output, "\n");
}

void log_show(struct kernel_log *log, time_t seconds, const char *text, struct buffer *output)
{
    size_t shown = 0;
    pthread_mutex_lock(&log->lock);
    for (size_t i = 0; i < log->count; i++) {
        const struct record *record = &log->records[i];
        if (record->time < time(NULL) - seconds || !strstr(record->message, text))
            continue;
        show(record->message, output);
        auto_free char *again = str_format("%u duplicate report%s for %s", record->duplicates,
                                           record->duplicates > 1 ? "s" : "", record->message);
        if (record->duplicates)
            show(again, output);
        shown += 1 + (record->duplicates != 0);
    }
    pthread_mutex_unlock(&log->lock);
    buffer_addf(output, "{\"count\":%zu,\"finished\":1}\n", shown);
}
