/*
 * macOS's back end, as Stockade's own process sees it:
 *
 *     stockade -> keeper -> supervisor
 *                        -> command
 *
 * The command's status and the proof of its death come from the keeper. If that is killed, this process ends
 * the tree and the supervisor itself.
 */
#include "jail/backend.h"

#include "base/mem.h"
#include "base/str.h"
#include "jail/control.h"
#include "jail/event_channel.h"
#include "jail/limits.h"
#include "jail/macos/keeper.h"
#include "jail/macos/probe.h"
#include "jail/macos/profile.h"
#include "jail/macos/scaffold.h"
#include "jail/macos/tree.h"
#include "jail/plan_check.h"
#include "jail/proxy/client.h"
#include "os/clock.h"
#include "os/disk_path.h"
#include "os/macos/bound_sockets.h"
#include "os/process.h"

#include <string.h>
#include <sys/wait.h>

enum {
    CENSUS_MS = 4 * JAIL_TICK_MS, /* each asks about every process of the machine */
    END_MS = KEEPER_KILL_MS + 2 * KEEPER_LOG_MS,
};

struct backend {
    uint64_t id;
    struct jail_limits limits;
    int64_t next_census;
    pid_t keeper;
    int control; /* -1 once the keeper has said its last, or is gone */
    struct event_channel events;
    struct scaffold scaffold;
    bool has_status;
    int status;   /* as from waitpid */
    bool is_over; /* the keeper has seen all die */
};

static void backend_free(struct backend **variable)
{
    auto_free struct backend *backend = TAKE(*variable);
    if (!backend)
        return;
    fd_close(&backend->control);
    event_channel_free(&backend->events);
    scaffold_take_down(&backend->scaffold);
    process_reap_later(backend->keeper);
}

bool backend_reap(uint64_t id, struct error *err)
{
    return tree_end(id, KEEPER_KILL_MS, err) && tree_end(profile_supervisor_id(id), KEEPER_KILL_MS, err);
}

static enum control_type read_control(struct backend *backend)
{
    struct control_message received = {.type = CONTROL_CLOSED};
    if (backend->control >= 0)
        control_receive(backend->control, &received, CHANNEL_NO_WAIT);
    if (received.type == CONTROL_EXITED) {
        backend->has_status = true;
        backend->status = (int)received.value;
    } else if (received.type != CONTROL_STOPPED && received.type != CONTROL_NOTHING) {
        backend->is_over |= received.type == CONTROL_READY;
        fd_close(&backend->control);
    }
    return received.type;
}

void backend_watch(const struct backend *backend, struct pollfd watched[BACKEND_DESCRIPTORS])
{
    watched[0] = (struct pollfd){backend->control, POLLIN, 0};
    watched[1] = (struct pollfd){backend->events.fd, POLLIN, 0};
    watched[2] = (struct pollfd){-1, 0, 0};
}

void backend_signal(struct backend *backend, int number, bool from_terminal)
{
    control_send(backend->control, CONTROL_SIGNAL, (unsigned)number | (from_terminal ? KEEPER_TO_GROUP : 0),
                 -1);
}

/* The kernel does not tell what another process waits for. */
bool backend_polls_terminal(const struct backend *backend, int slave)
{
    (void)backend;
    (void)slave;
    return true;
}

/* macOS has no cgroup, and does not enforce a limit on a process's data. */
static enum backend_news check_limits(struct backend *backend)
{
    const struct jail_limits *limits = &backend->limits;
    if ((limits->processes == JAIL_NO_LIMIT && !limits->memory_bytes) || clock_ms() < backend->next_census)
        return BACKEND_NOTHING;
    const struct tree_census census = tree_count(backend->id);
    backend->next_census = clock_ms() + CENSUS_MS;
    if (census.processes > limits->processes || census.threads > limits->processes * JAIL_THREADS_A_PROCESS)
        return BACKEND_TOO_MANY_PROCESSES;
    return limits->memory_bytes && census.memory_bytes > limits->memory_bytes ? BACKEND_OUT_OF_MEMORY
                                                                              : BACKEND_NOTHING;
}

enum backend_news backend_next_event(struct backend *backend, struct supervisor_event *event)
{
    const enum backend_news excess = check_limits(backend);
    if (excess != BACKEND_NOTHING)
        return excess;
    if (event_channel_read(&backend->events, event))
        return BACKEND_EVENT;
    if (read_control(backend) == CONTROL_STOPPED)
        return BACKEND_STOPPED;
    return backend->has_status || backend->control < 0 || backend->events.fd < 0 ? BACKEND_ENDED
                                                                                 : BACKEND_NOTHING;
}

static void hear_out(struct backend *backend, backend_event_handler *handle, void *context)
{
    channel_stop_sending(backend->control);
    channel_stop_sending(backend->events.fd);
    /* With the keeper gone, the command and the supervisor get no time to do more. */
    for (struct stopwatch waited = {0};
         (backend->control >= 0 || (backend->is_over && backend->events.fd >= 0)) &&
         stopwatch_read(&waited) < END_MS;) {
        struct pollfd watched[BACKEND_DESCRIPTORS];
        backend_watch(backend, watched);
        poll(watched, BACKEND_DESCRIPTORS, backend->events.unread.left ? 0 : JAIL_TICK_MS);
        read_control(backend);
        event_channel_hand_on(&backend->events, handle, context);
    }
}

bool backend_end_and_confirm(struct backend *given, backend_event_handler *handle, void *context,
                             struct backend_exit *ended, struct error *err)
{
    AUTO(backend_free) struct backend *backend = given;
    hear_out(backend, handle, context);
    if (!backend->is_over) {
        kill(backend->keeper, SIGKILL);
        if (!backend_reap(backend->id, err))
            return false;
    }
    *ended = (struct backend_exit){process_status(backend->status), WTERMSIG(backend->status)};
    return (backend->is_over && backend->events.finished) ||
           error_of(err, ERROR_UNRESOLVED, 0, "the process that supervised it was killed, or broke off");
}

static bool describe(struct launch *launch, const struct jail_plan *plan, const struct jail_command *command,
                     struct proxy_port *port, struct jail_result *result, struct error *err)
{
    *launch = (struct launch){.cwd = str_copy(command->cwd),
                              .id = command->id,
                              .descriptors = command->host->descriptors,
                              .in_foreground = jail_is_in_foreground(command)};
    strv_add_all(&launch->argv, command->argv);
    strv_add_all(&launch->env, command->env);
    jail_plan_copy(&launch->plan, plan);
    profile_add_base(&launch->plan);
    char *cwd = path_resolve(command->cwd, err);
    if (!cwd)
        return false;
    strv_take(&launch->plan.listable, cwd);
    if (!(launch->scratch = path_resolve(command->scratch, err)))
        return false;
    if (!plan->network.shared &&
        !(proxy_port_open(port, err) &&
          proxy_client_prepare(launch->scratch, port->number, &launch->plan, &launch->env, err)))
        return false;
    if (!jail_plan_resolve(&launch->plan, &result->resolved, err))
        return false;
    /* To list them asks about every process, and only this kind of jail writes where servers keep theirs. */
    auto_strv struct strv bound = {0};
    if (plan->network.shared)
        bound_sockets_list(&bound);
    profile_keep_sockets(&launch->plan, launch->scratch, &bound);
    return true;
}

static bool send_launch(struct backend *backend, const struct jail_plan *plan,
                        const struct jail_command *command, const struct backend_streams *streams,
                        struct jail_result *result, struct error *err)
{
    int events[2] = {-1, -1};
    if (!channel_open(events))
        return error_errno(err, "start the supervisor");
    backend->events.fd = events[0];
    auto_fd int their_events = events[1];
    AUTO(proxy_port_close) struct proxy_port port = {.listeners = {-1, -1}};
    auto_launch struct launch launch;
    if (!describe(&launch, plan, command, &port, result, err))
        return false;
    scaffold_put_up(&backend->scaffold, &launch.plan);
    launch.blocked = streams->blocked;
    for (size_t i = 0; i < LAUNCH_LOCKS; i++)
        launch.fds[i] = streams->fds[i <= LAUNCH_STDERR ? i : LAUNCH_STDIN];
    launch.fds[LAUNCH_EVENTS] = their_events;
    memcpy(launch.fds + LAUNCH_LOCKS, command->locks, sizeof command->locks);
    launch.fd_count = LAUNCH_LOCKS + command->lock_count;
    const struct keeper_setting setting = {port, streams->terminal,
                                           command->streams == JAIL_STREAMS_FOREGROUND};
    /* The descriptors stay open until the answer: macOS may discard a socket whose last copy is on its way.
     */
    unsigned unused;
    return keeper_send(backend->control, &launch, &setting, err) &&
           control_await(backend->control, &unused, NULL, err);
}

struct backend *backend_start(const struct jail_plan *plan, const struct jail_command *command,
                              const struct backend_streams *streams, struct jail_result *result,
                              struct error *err)
{
    AUTO(backend_free) struct backend *backend = mem_alloc(1, sizeof *backend);
    *backend = (struct backend){.id = command->id,
                                .limits = plan->limits,
                                .next_census = clock_ms() + CENSUS_MS,
                                .keeper = command->supervisor->pid,
                                .control = command->supervisor->channel,
                                .events.fd = -1,
                                .status = STATUS_KILLED};
    *command->supervisor = (struct jail_supervisor){0};
    if (send_launch(backend, plan, command, streams, result, err)) {
        strv_add_once(&result->layers, TIER_SEATBELT);
        return TAKE(backend);
    }
    kill(backend->keeper, SIGKILL);
    backend_reap(backend->id, err);
    return NULL;
}
