#include "jail/event_log.h"

#include "base/path.h"
#include "jail/supervisor_event.h"
#include "os/channel.h"

/* A failure means that Stockade is gone, and the supervisor's next poll finds that. */
static bool send_event(const struct event_log *log, struct supervisor_event event, const char *text)
{
    auto_buffer struct buffer bytes = {0};
    supervisor_event_write(&bytes, &event, text);
    return channel_send(log->channel, &bytes, &event.channel, event.type == EVENT_CONNECT, CHANNEL_WAIT);
}

static void stop(struct event_log *log, enum jail_end end)
{
    if (!log->stopped)
        send_event(log, (struct supervisor_event){.type = EVENT_STOP, .end = end}, NULL);
    log->stopped = true;
}

void event_log_denial(struct event_log *log, enum jail_action action, const char *target)
{
    if (action == JAIL_ACTION_WRITE && log->plan->uncopied && path_below(target, log->plan->uncopied))
        stop(log, JAIL_NEEDS_COPY);
    else if (!log->hides_denials && jail_events_add(&log->denials, action, target))
        send_event(log, (struct supervisor_event){.type = EVENT_DENIED, .action = action}, target);
}

void event_log_withdraw(const struct event_log *log, const char *target)
{
    send_event(log, (struct supervisor_event){.type = EVENT_WITHDRAWN}, target);
}

void event_log_use(struct event_log *log, enum jail_action action, const char *target)
{
    if (jail_events_add(&log->uses, action, target))
        send_event(log, (struct supervisor_event){.type = EVENT_USED, .action = action}, target);
}

void event_log_unlogged(const struct event_log *log, int code)
{
    send_event(log, (struct supervisor_event){.type = EVENT_UNLOGGED, .number = (uint64_t)code}, NULL);
}

void event_log_new_name(struct event_log *log)
{
    if (++log->names_made > log->plan->limits.files && log->plan->limits.files)
        stop(log, JAIL_TOO_MANY_FILES);
}

int event_log_connect(const struct event_log *log, const struct endpoint *target)
{
    int ends[2];
    if (!channel_open(ends))
        return -1;
    auto_fd int ours = ends[0];
    auto_fd int theirs = ends[1];
    const struct supervisor_event event = {.type = EVENT_CONNECT, .channel = theirs};
    return send_event(log, event, endpoint_format(target).text) ? fd_take(&ours) : -1;
}

void event_log_connection_end(const struct event_log *log, uint64_t number, uint64_t sent, uint64_t received,
                              const char *error)
{
    const struct supervisor_event event = {
        .type = EVENT_CONNECTION_ENDED, .number = number, .sent = sent, .received = received};
    send_event(log, event, error ?: "");
}

static void add_to_batch(const struct event_log *log, struct buffer *bytes, struct supervisor_event event,
                         const char *text)
{
    supervisor_event_write(bytes, &event, text);
    if (bytes->length > CHANNEL_MOST_BYTES - EVENT_MOST_TEXT) {
        channel_send(log->channel, bytes, NULL, 0, CHANNEL_WAIT);
        buffer_free(bytes);
    }
}

void event_log_finish(struct event_log *log)
{
    auto_buffer struct buffer bytes = {0};
    const struct strv *paths = &log->trace.paths.list;
    for (size_t i = 0; i < paths->count; i++)
        add_to_batch(log, &bytes,
                     (struct supervisor_event){.type = EVENT_TRACED, .flag = log->trace.opened[i]},
                     paths->items[i]);
    for (enum jail_clue kind = 0; kind < JAIL_CLUES; kind++)
        strv_foreach (clue, &log->clues.of[kind].list)
            add_to_batch(log, &bytes, (struct supervisor_event){.type = EVENT_CLUE, .number = kind}, clue);
    const struct supervisor_event last = {
        .type = EVENT_FINISHED, .number = log->names_made, .flag = log->trace.overflowed};
    supervisor_event_write(&bytes, &last, NULL);
    channel_send(log->channel, &bytes, NULL, 0, CHANNEL_WAIT);
    jail_events_free(&log->denials);
    jail_events_free(&log->uses);
    jail_trace_free(&log->trace);
    jail_clues_free(&log->clues);
}
