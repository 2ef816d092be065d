#include "jail/monitor.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"

#include <errno.h>
#include <string.h>

/* Each returns NULL, or what is wrong with the event. */
typedef const char *event_handler(struct monitor *monitor, struct supervisor_event *event);

void monitor_init(struct monitor *monitor, const struct jail_plan *plan, const struct jail_host *host,
                  struct jail_result *result)
{
    *monitor = (struct monitor){.plan = plan, .host = host, .result = result};
    connector_init(&monitor->connector, &plan->network, result);
    result->denials.partial = !jail_host_can(host, JAIL_CAN_SEE_DENIALS);
}

void monitor_free(struct monitor *monitor)
{
    connector_free(&monitor->connector);
}

static bool is_on_file(const struct supervisor_event *event)
{
    return event->action == JAIL_ACTION_READ || event->action == JAIL_ACTION_WRITE;
}

/* Absolute, with no "." or ".." in it. A directory's may end in '/'. */
static bool is_canonical(const char *path)
{
    auto_free char *clean = str_copy(path);
    path_clean(clean);
    const char *rest = str_after(path, clean);
    return path[0] == '/' && rest && (!*rest || str_equal(rest, "/"));
}

/* A denied path is as the script wrote it where the supervisor may not look, so only its start is checked. */
static const char *take_denial(struct monitor *monitor, struct supervisor_event *event)
{
    if (is_on_file(event) ? event->text[0] != '/' : !event->text[0])
        return "a denial with no target";
    /* A denial goes into JSON and into the lines that would allow it. */
    auto_free char *target = text_escape(event->text, strlen(event->text), TEXT_UTF8);
    monitor->denials_changed |= jail_events_add(&monitor->result->denials, event->action, target);
    return NULL;
}

static const char *take_withdrawal(struct monitor *monitor, struct supervisor_event *event)
{
    auto_free char *target = text_escape(event->text, strlen(event->text), TEXT_UTF8);
    jail_events_remove(&monitor->result->denials, JAIL_ACTION_CONNECT, target);
    monitor->denials_changed = true;
    return NULL;
}

static bool may_report_use(const struct monitor *monitor, const struct supervisor_event *event)
{
    struct endpoint name;
    if (is_on_file(event))
        return is_canonical(event->text) && jail_plan_watches(monitor->plan, event->action, event->text);
    if (!endpoint_parse(event->text, strlen(event->text), &name))
        return false;
    return event->action == JAIL_ACTION_CONNECT ? monitor->plan->network.shared
                                                : gate_reach(&monitor->connector.gate, &name) != GATE_CLOSED;
}

static const char *take_use(struct monitor *monitor, struct supervisor_event *event)
{
    if (!may_report_use(monitor, event))
        return "a use that the plan does not watch";
    jail_events_add(&monitor->result->uses, event->action, event->text);
    return NULL;
}

static const char *take_traced(struct monitor *monitor, struct supervisor_event *event)
{
    if (!monitor->plan->traced || !is_canonical(event->text))
        return "a path that was not to be traced";
    jail_trace_add(&monitor->result->trace, event->text, event->flag);
    return NULL;
}

static const char *take_clue(struct monitor *monitor, struct supervisor_event *event)
{
    if (!monitor->plan->places[JAIL_PLACE_HOME] || event->number >= JAIL_CLUES ||
        (event->number == JAIL_CLUE_HOME && !path_stays_inside(event->text)) ||
        (event->number == JAIL_CLUE_PROGRAM && strchr(event->text, '/')) ||
        (event->number == JAIL_CLUE_FILE && !is_canonical(event->text)))
        return "a clue that was not asked for";
    jail_clues_add(&monitor->result->clues, (enum jail_clue)event->number, event->text);
    return NULL;
}

static const char *take_connect(struct monitor *monitor, struct supervisor_event *event)
{
    return connector_open(&monitor->connector, event->text, &event->channel)
               ? NULL
               : "a request for a connection that is not granted";
}

static const char *take_connection_end(struct monitor *monitor, struct supervisor_event *event)
{
    return connector_close(&monitor->connector, event->number, event->sent, event->received,
                           *event->text ? event->text : NULL)
               ? NULL
               : "the end of a connection that is not open";
}

static const char *take_stop(struct monitor *monitor, struct supervisor_event *event)
{
    if (!(event->end == JAIL_TOO_MANY_FILES && monitor->plan->limits.files) &&
        !(event->end == JAIL_NEEDS_COPY && monitor->plan->uncopied))
        return "a stop for a reason that the plan does not give";
    monitor->stop = event->end;
    return NULL;
}

static const char *take_unlogged(struct monitor *monitor, struct supervisor_event *event)
{
    if (!monitor->plan->logged.count)
        return "the failure of a log that was not asked for";
    monitor->result->unlogged = event->number == ENOSPC ? ENOSPC : event->number == EDQUOT ? EDQUOT : EIO;
    return NULL;
}

static const char *take_last_event(struct monitor *monitor, struct supervisor_event *event)
{
    if (event->flag && !monitor->plan->traced)
        return "the end of a trace that was not asked for";
    monitor->result->trace.overflowed |= event->flag;
    monitor->result->names_made += event->number;
    monitor->finished = true;
    return NULL;
}

bool monitor_take(struct monitor *monitor, struct supervisor_event *event)
{
    static event_handler *const handlers[EVENT_TYPES] = {
        [EVENT_DENIED] = take_denial,
        [EVENT_USED] = take_use,
        [EVENT_TRACED] = take_traced,
        [EVENT_CONNECT] = take_connect,
        [EVENT_CONNECTION_ENDED] = take_connection_end,
        [EVENT_STOP] = take_stop,
        [EVENT_FINISHED] = take_last_event,
        [EVENT_UNLOGGED] = take_unlogged,
        [EVENT_WITHDRAWN] = take_withdrawal,
        [EVENT_CLUE] = take_clue,
    };
    if (!monitor->fault)
        monitor->fault =
            monitor->finished ? "an event after its last" : handlers[event->type](monitor, event);
    return !monitor->fault;
}
