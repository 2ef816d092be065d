/* The part of running a command that is the same on every system: its streams, its limits and its result. */
#include "jail/jail.h"

#include "jail/backend.h"
#include "jail/foreground.h"
#include "jail/limits.h"
#include "jail/monitor.h"
#include "jail/plan_check.h"
#include "jail/streams.h"
#include "os/clock.h"
#include "os/interrupt.h"

#include <sodium.h>
#include <string.h>

/* Then the streams, the clock and an interrupt get their turn. */
enum {
    EVENTS_A_TURN = 256
};

struct jail {
    struct jail_plan plan;
    struct streams streams;
    bool in_foreground;
    struct foreground foreground;
    struct monitor monitor;
    struct backend *backend;
    int interrupt;
    struct stopwatch stopwatch;
    int64_t grace_began; /* see seconds_of_grace; 0 until then */
};

static void jail_free(struct jail *jail)
{
    monitor_free(&jail->monitor);
    streams_close(&jail->streams);
    if (jail->in_foreground)
        foreground_close(&jail->foreground);
    fd_close(&jail->interrupt);
    jail_plan_free(&jail->plan);
}

static void complete_limits(struct jail_limits *limits, const struct jail_result *result)
{
    /* The limit on new names is for all the commands together. */
    if (limits->files)
        limits->files = limits->files > result->names_made ? limits->files - result->names_made : 1;
    limits->seconds = limits->seconds ?: JAIL_DEFAULT_SECONDS;
    limits->processes = limits->processes ?: JAIL_DEFAULT_PROCESSES;
    limits->output_bytes = limits->output_bytes ?: JAIL_DEFAULT_OUTPUT_BYTES;
}

/* The shorter time limit that applies once a command has read a watched path or failed to connect; or 0. */
static uint64_t seconds_of_grace(const struct jail_limits *limits, const struct jail_result *result)
{
    for (size_t i = 0; limits->watched_seconds && i < result->uses.count; i++)
        if (result->uses.items[i].action == JAIL_ACTION_READ)
            return limits->watched_seconds;
    for (size_t i = 0; limits->stranded_seconds && i < result->connections.count; i++)
        if (!result->connections.items[i].error)
            return 0;
    return result->connections.count ? limits->stranded_seconds : 0;
}

static bool has_timed_out(struct jail *jail)
{
    const uint64_t grace = seconds_of_grace(&jail->plan.limits, jail->monitor.result);
    const int64_t now = stopwatch_read(&jail->stopwatch);
    if (grace && !jail->grace_began)
        jail->grace_began = now;
    return now >= (int64_t)jail->plan.limits.seconds * 1000 ||
           (grace && now - jail->grace_began >= (int64_t)grace * 1000);
}

static bool take_event(void *monitor, struct supervisor_event *event)
{
    return monitor_take(monitor, event);
}

/* Returns BACKEND_EVENT if more may be waiting. */
static enum backend_news take_events(struct jail *jail)
{
    auto_supervisor_event struct supervisor_event event = {.channel = -1};
    for (int i = 0; i < EVENTS_A_TURN; i++) {
        const enum backend_news news = backend_next_event(jail->backend, &event);
        if (news != BACKEND_EVENT)
            return news;
        if (!monitor_take(&jail->monitor, &event) || jail->monitor.stop != JAIL_EXITED)
            return BACKEND_ENDED;
    }
    return BACKEND_EVENT;
}

/* Where each part's descriptors start. */
enum {
    INTERRUPT = STREAM_COUNT,
    FOREGROUND,
    BACKEND = FOREGROUND + FOREGROUND_DESCRIPTORS,
    CONNECTOR = BACKEND + BACKEND_DESCRIPTORS,
    WATCHED = CONNECTOR + CONNECTOR_DESCRIPTORS,
};

static void await_work(struct jail *jail, struct pollfd watched[WATCHED], bool has_work)
{
    const struct jail_limits *limits = &jail->plan.limits;
    int wait_ms = JAIL_IDLE_TICK_MS;
    streams_watch(&jail->streams, watched);
    for (size_t i = INTERRUPT; i < BACKEND; i++)
        watched[i] = (struct pollfd){-1, 0, 0};
    if (jail->in_foreground)
        wait_ms = foreground_watch(&jail->foreground, watched + FOREGROUND);
    else
        watched[INTERRUPT] = (struct pollfd){jail->interrupt, POLLIN, 0};
    if (limits->seconds != JAIL_NO_LIMIT || limits->processes != JAIL_NO_LIMIT)
        wait_ms = JAIL_TICK_MS;
    backend_watch(jail->backend, watched + BACKEND);
    poll(watched, CONNECTOR + connector_watch(&jail->monitor.connector, watched + CONNECTOR),
         has_work ? 0 : wait_ms);
}

/* Returns once the command has ended, or has to be stopped. */
static enum jail_end watch(struct jail *jail, const struct jail_command *command)
{
    for (enum backend_news news = BACKEND_NOTHING;;) {
        struct pollfd watched[WATCHED];
        await_work(jail, watched, news == BACKEND_EVENT || news == BACKEND_STOPPED);
        if (watched[INTERRUPT].revents ||
            (jail->in_foreground && !foreground_work(&jail->foreground, watched + FOREGROUND, jail->backend)))
            return JAIL_INTERRUPTED;
        news = take_events(jail);
        if (news == BACKEND_STOPPED)
            foreground_suspend(&jail->foreground, jail->backend);
        if (news == BACKEND_ENDED)
            return jail->foreground.interrupt ? JAIL_INTERRUPTED : JAIL_EXITED;
        if (news == BACKEND_TOO_MANY_PROCESSES)
            return JAIL_TOO_MANY_PROCESSES;
        if (news == BACKEND_OUT_OF_MEMORY)
            return JAIL_OUT_OF_MEMORY;
        connector_work(&jail->monitor.connector);
        if (command->denied && jail->monitor.denials_changed)
            command->denied(command->context, &jail->monitor.result->denials);
        jail->monitor.denials_changed = false;
        streams_work(&jail->streams, watched);
        if (jail->streams.captured_bytes > jail->plan.limits.output_bytes)
            return JAIL_TOO_MUCH_OUTPUT;
        if (has_timed_out(jail))
            return JAIL_TIMED_OUT;
    }
}

void jail_supervisor_spawn(struct jail_supervisor *supervisor, const struct jail_host *host, const char *cwd)
{
    auto_strv struct strv argv = {0};
    strv_add(&argv, jail_supervisor_role.name);
    strv_add(&argv, host->tier);
    strv_add(&argv, cwd);
    supervisor->pid = spawn_self(&argv, &supervisor->channel);
}

void jail_supervisor_free(struct jail_supervisor *supervisor)
{
    spawn_end(supervisor->pid, supervisor->channel);
    *supervisor = (struct jail_supervisor){0};
}

static bool open_streams(struct jail *jail, const struct jail_command *command, struct backend_streams *given,
                         struct error *err)
{
    jail->in_foreground = jail_is_in_foreground(command);
    if (!jail->in_foreground)
        return streams_open(&jail->streams,
                            command->streams == JAIL_STREAMS_CAPTURED ? &jail->monitor.result->output : NULL,
                            err);
    return foreground_open(&jail->foreground, command->streams, given, err) &&
           streams_share(&jail->streams, given->terminal,
                         command->streams == JAIL_STREAMS_SCRIPT_ASIDE ? STDERR_FILENO : STDOUT_FILENO, err);
}

static bool start(struct jail *jail, const struct jail_command *command, struct error *err)
{
    struct jail_result *result = jail->monitor.result;
    struct backend_streams given = {.terminal = -1};
    if (!open_streams(jail, command, &given, err) || !jail_plan_check(&jail->plan, command->host, err))
        return false;
    jail->interrupt = interrupt_open();
    if (jail->interrupt < 0)
        return error_errno(err, "watch for an interrupt");
    if (command->supervisor->pid <= 0)
        jail_supervisor_spawn(command->supervisor, command->host, command->cwd);
    if (command->supervisor->pid < 0)
        return error_errno(err, "start the supervisor");
    spawn_wait_for_others();
    memcpy(given.fds, jail->streams.theirs, sizeof given.fds);
    jail->backend = backend_start(&jail->plan, command, &given, result, err);
    streams_close_theirs(&jail->streams);
    if (jail->backend && command->streams == JAIL_STREAMS_FOREGROUND)
        streams_leave(&jail->streams);
    return jail->backend != NULL;
}

bool jail_run(const struct jail_plan *plan, const struct jail_command *command, struct jail_result *result,
              struct error *err)
{
    AUTO(jail_free) struct jail jail = {.interrupt = -1};
    streams_init(&jail.streams);
    stopwatch_read(&jail.stopwatch);
    jail_plan_copy(&jail.plan, plan);
    complete_limits(&jail.plan.limits, result);
    monitor_init(&jail.monitor, &jail.plan, command->host, result);
    if (!start(&jail, command, err)) {
        if (err->kind == ERROR_UNRESOLVED)
            return false;
        error_wrap(err, "cannot confine");
        return error_as(err, ERROR_REFUSED);
    }
    const enum jail_end end = watch(&jail, command);
    struct backend_exit ended = {.status = result->status};
    const bool confirmed =
        backend_end_and_confirm(TAKE(jail.backend), take_event, &jail.monitor, &ended, err);
    result->status = ended.status;
    result->signal =
        jail.in_foreground && foreground_was_sent(&jail.foreground, ended.signal) ? ended.signal : 0;
    streams_drain(&jail.streams, jail.interrupt);
    if (jail.monitor.fault)
        return error_of(err, ERROR_UNRESOLVED, 0, "the supervisor cannot be trusted: it sent %s",
                        jail.monitor.fault);
    result->end = end == JAIL_EXITED ? jail.monitor.stop : end;
    result->milliseconds += stopwatch_read(&jail.stopwatch);
    return confirmed;
}

uint64_t jail_new_id(void)
{
    uint64_t id;
    randombytes_buf(&id, sizeof id);
    return id >> 3 | 1ULL << 61;
}

bool jail_reap(uint64_t id, struct error *err)
{
    return backend_reap(id, err);
}
