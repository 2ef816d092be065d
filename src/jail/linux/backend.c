/*
 * Linux's back end, as Stockade's own process sees it:
 *
 *     stockade -> supervisor -> keeper -> command
 *                            -> broker
 *
 * The supervisor is spawned, and forks the others before any of them reads a byte of the script's. Its events
 * are hostile from then on. So the command's status comes from the keeper, and the proof of its death from
 * the kernel: the seccomp listener hangs up once no process has the filter, and none can shed that.
 */
#include "jail/backend.h"

#include "base/mem.h"
#include "base/str.h"
#include "jail/control.h"
#include "jail/event_channel.h"
#include "jail/launch.h"
#include "jail/limits.h"
#include "jail/linux/capability.h"
#include "jail/linux/landlock.h"
#include "jail/linux/leader.h"
#include "jail/linux/namespaces.h"
#include "jail/linux/probe.h"
#include "jail/linux/profile.h"
#include "jail/linux/supervisor/proc_text.h"
#include "jail/linux/tag.h"
#include "jail/linux/terminals.h"
#include "jail/plan_check.h"
#include "jail/proxy/client.h"
#include "os/clock.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/process.h"
#include "os/terminal.h"

#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>

enum {
    KILL_MS = 30000,
    MOST_STATUS_BYTES = 1 << 20,
    PROXY_PORT = 61080, /* of the jail's own loopback: nothing is bound on the machine */
};

/* A descriptor becomes -1 once its other end is gone. */
struct backend {
    uint64_t id, most_processes;
    int64_t next_count;
    pid_t supervisor;
    int supervisor_handle; /* a pidfd */
    int control, lifeline, listener;
    struct terminals terminals;
    bool has_status;
    int status; /* as from waitpid */
    struct event_channel events;
};

static void backend_free(struct backend **variable)
{
    auto_free struct backend *backend = TAKE(*variable);
    if (!backend)
        return;
    int *const fds[] = {&backend->supervisor_handle, &backend->control, &backend->lifeline,
                        &backend->listener, &backend->terminals.channel};
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fd_close(fds[i]);
    event_channel_free(&backend->events);
}

bool backend_reap(uint64_t id, struct error *err)
{
    /* These are nobody's children, and one pass can miss a process that is forking. */
    enum {
        EMPTY_PASSES = 3
    };
    struct stopwatch waited = {0};
    for (int empty = 0; empty < EMPTY_PASSES; usleep(1000)) {
        empty = tag_kill(id, SIGKILL) ? 0 : empty + 1;
        if (stopwatch_read(&waited) > KILL_MS)
            return error_of(err, ERROR_UNRESOLVED, 0, "a process that an earlier run left would not die");
    }
    return true;
}

static void read_control(struct backend *backend, struct control_message *received, enum channel_wait wait)
{
    control_receive(backend->control, received, wait);
    if (received->type == CONTROL_EXITED) {
        backend->has_status = true;
        backend->status = (int)received->value;
    } else if (received->type == CONTROL_CLOSED) {
        fd_close(&backend->control);
    }
}

void backend_watch(const struct backend *backend, struct pollfd watched[BACKEND_DESCRIPTORS])
{
    watched[0] = (struct pollfd){backend->control, POLLIN, 0};
    watched[1] = (struct pollfd){backend->events.fd, POLLIN, 0};
    watched[2] = (struct pollfd){backend->terminals.channel, POLLIN, 0};
}

/* The supervisor is in our process group and blocks signals, so one that went to the group is pending there.
 */
static bool went_to_group(const struct backend *backend, int number)
{
    auto_free char *path = str_format("/proc/%d/status", backend->supervisor);
    auto_fd int fd = open(path, O_RDONLY | O_CLOEXEC);
    auto_buffer struct buffer status = {0};
    return file_read_fd(fd, MOST_STATUS_BYTES, &status) &&
           (proc_status_field(buffer_text(&status), "ShdPnd", 16) & 1L << (number - 1));
}

void backend_signal(struct backend *backend, int number, bool from_terminal)
{
    unsigned request = (unsigned)number;
    if (number != SIGCONT && (from_terminal || went_to_group(backend, number))) {
        request |= LEADER_TO_GROUP | (from_terminal ? LEADER_AT_ONCE : 0);
        /* The supervisor then takes it, so that it says nothing of the next. */
        auto_buffer struct buffer seen = {0};
        wire_add_number(&seen, (uint64_t)number, 1);
        channel_send(backend->events.fd, &seen, NULL, 0, CHANNEL_NO_WAIT);
    }
    control_send(backend->control, CONTROL_SIGNAL, request, -1);
}

static bool does_not_poll(void *slave, pid_t pid)
{
    const int *fd = slave;
    return !terminal_is_polled_by(*fd, pid);
}

bool backend_polls_terminal(const struct backend *backend, int slave)
{
    return !tag_each(backend->id, does_not_poll, &slave);
}

static bool has_too_many_processes(struct backend *backend)
{
    if (backend->most_processes == JAIL_NO_LIMIT || clock_ms() < backend->next_count)
        return false;
    const uint64_t most = backend->most_processes;
    struct sysinfo system;
    const struct tag_census census =
        sysinfo(&system) == 0 && system.procs <= most ? (struct tag_census){0} : tag_count(backend->id);
    backend->next_count = clock_ms() + JAIL_TICK_MS;
    return census.processes > most || census.threads > most * JAIL_THREADS_A_PROCESS;
}

enum backend_news backend_next_event(struct backend *backend, struct supervisor_event *event)
{
    if (has_too_many_processes(backend))
        return BACKEND_TOO_MANY_PROCESSES;
    if (event_channel_read(&backend->events, event))
        return BACKEND_EVENT;
    terminals_serve(&backend->terminals);
    struct control_message received;
    read_control(backend, &received, CHANNEL_NO_WAIT);
    if (received.type == CONTROL_STOPPED)
        return BACKEND_STOPPED;
    return backend->has_status || backend->control < 0 || backend->events.fd < 0 ? BACKEND_ENDED
                                                                                 : BACKEND_NOTHING;
}

/* Returns once the keeper, the command's processes, the supervisor and the broker are gone. */
static bool wait_for_all(struct backend *backend, backend_event_handler *handle, void *context,
                         struct error *err)
{
    enum {
        CONTROL,
        EVENTS,
        SUPERVISOR,
        LIFELINE,
        LISTENER,
        WATCHED,
    };
    int *const fds[WATCHED] = {&backend->control, &backend->events.fd, &backend->supervisor_handle,
                               &backend->lifeline, &backend->listener};
    bool reaped = false;
    for (struct stopwatch waited = {0}; stopwatch_read(&waited) < KILL_MS;) {
        /* A keeper that is gone and has not reported was killed, and the tree may have outlived it. */
        if (!reaped && backend->control < 0 && !backend->has_status && backend->listener >= 0) {
            reaped = true;
            if (!backend_reap(backend->id, err))
                return false;
        }
        /* A supervisor that has broken off gets no time to do more. */
        if (backend->events.fd < 0 && !backend->events.finished && backend->listener >= 0)
            kill(backend->supervisor, SIGKILL);
        struct pollfd watched[WATCHED];
        bool any = false;
        for (size_t i = 0; i < WATCHED; i++) {
            /* The listener is asked last, and only whether it has hung up. */
            const bool is_due = i != LISTENER || !any;
            watched[i] = (struct pollfd){is_due ? *fds[i] : -1, i < LIFELINE ? POLLIN : 0, 0};
            any |= *fds[i] >= 0;
        }
        if (!any)
            return true;
        poll(watched, WATCHED, backend->events.unread.left ? 0 : JAIL_TICK_MS);
        struct control_message received;
        if (watched[CONTROL].revents)
            read_control(backend, &received, CHANNEL_NO_WAIT);
        if (watched[EVENTS].revents || backend->events.unread.left)
            event_channel_hand_on(&backend->events, handle, context);
        for (size_t i = SUPERVISOR; i < WATCHED; i++)
            if (watched[i].revents & (POLLIN | POLLHUP))
                fd_close(fds[i]);
    }
    return error_of(err, ERROR_UNRESOLVED, 0, "a process of the jail would not die");
}

static bool end(struct backend *backend, backend_event_handler *handle, void *context, struct error *err)
{
    channel_stop_sending(backend->control);
    channel_stop_sending(backend->events.fd);
    fd_close(&backend->terminals.channel);
    const bool dead = wait_for_all(backend, handle, context, err);
    kill(backend->supervisor, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(backend->supervisor, NULL, dead ? 0 : WNOHANG));
    return dead;
}

bool backend_end_and_confirm(struct backend *given, backend_event_handler *handle, void *context,
                             struct backend_exit *ended, struct error *err)
{
    AUTO(backend_free) struct backend *backend = given;
    if (!end(backend, handle, context, err))
        return false;
    *ended = (struct backend_exit){process_status(backend->status), WTERMSIG(backend->status)};
    return backend->events.finished ||
           error_of(err, ERROR_UNRESOLVED, 0, "the process that supervised it was killed, or broke off");
}

static bool describe(struct launch *launch, const struct jail_plan *plan, const struct jail_command *command,
                     struct jail_result *result, struct error *err)
{
    *launch = (struct launch){.cwd = str_copy(command->cwd),
                              .cgroup = str_copy(command->cgroup),
                              .id = command->id,
                              .descriptors = command->host->descriptors,
                              .landlock_abi = landlock_abi(),
                              .in_foreground = jail_is_in_foreground(command),
                              .hides_denials = !jail_host_can(command->host, JAIL_CAN_SEE_DENIALS),
                              .in_namespaces = str_equal(command->host->tier, TIER_FULL)};
    strv_add_all(&launch->argv, command->argv);
    strv_add_all(&launch->env, command->env);
    jail_plan_copy(&launch->plan, plan);
    profile_add_rules(&launch->plan);
    /* Without a mount view, unix sockets would reach all of the real disk. */
    if (plan->policy == JAIL_POLICY_OFF && !jail_host_can(command->host, JAIL_CAN_BIND))
        launch->plan.policy = JAIL_POLICY_ON;
    const bool by_proxy = !plan->network.shared && !jail_host_can(command->host, JAIL_CAN_INTERCEPT) &&
                          jail_host_can(command->host, JAIL_CAN_PROXY);
    return (launch->scratch = path_resolve(command->scratch, err)) &&
           (!by_proxy ||
            proxy_client_prepare(launch->scratch, PROXY_PORT, &launch->plan, &launch->env, err)) &&
           jail_plan_resolve(&launch->plan, &result->resolved, err);
}

static bool say_ended_early(struct error *err)
{
    return error_set(err, "the supervisor ended early. " SPAWN_ADVICE);
}

static bool send_launch(struct backend *backend, const struct jail_plan *plan,
                        const struct jail_command *command, const struct backend_streams *streams,
                        struct jail_result *result, struct error *err)
{
    int events[2] = {-1, -1}, lifeline[2] = {-1, -1};
    const bool opened = channel_open(events) && channel_open(lifeline);
    backend->events.fd = events[0];
    backend->lifeline = lifeline[0];
    auto_fd int their_events = events[1];
    auto_fd int their_lifeline = lifeline[1];
    if (!opened || (backend->supervisor_handle = (int)syscall(SYS_pidfd_open, backend->supervisor, 0)) < 0)
        return error_errno(err, "start the supervisor");
    auto_launch struct launch launch;
    if (!describe(&launch, plan, command, result, err))
        return false;
    auto_fd int terminals =
        launch.in_foreground ? terminals_open(&backend->terminals, backend->id, streams->terminal) : -1;
    if (launch.in_foreground && terminals < 0)
        return error_errno(err, "start the supervisor");
    launch.blocked = streams->blocked;
    memcpy(launch.fds, streams->fds, sizeof streams->fds);
    launch.fds[LAUNCH_TERMINALS] = launch.in_foreground ? terminals : streams->fds[0];
    launch.fds[LAUNCH_EVENTS] = their_events;
    launch.fds[LAUNCH_LIFELINE] = their_lifeline;
    for (size_t part = 0; part < WRITE_LOG_PARTS; part++)
        launch.fds[LAUNCH_WRITE_LOG + part] = plan->logged.count ? command->write_log[part] : streams->fds[0];
    memcpy(launch.fds + LAUNCH_LOCKS, command->locks, sizeof command->locks);
    launch.fd_count = LAUNCH_LOCKS + command->lock_count;
    return launch_send(backend->control, &launch, err) || (err->code == EPIPE && say_ended_early(err));
}

static bool wait_until_confined(struct backend *backend, struct strv *layers, struct error *err)
{
    struct control_message received;
    /* A command that fails before its first trapped call may have ended already. */
    do
        read_control(backend, &received, CHANNEL_WAIT);
    while (received.type == CONTROL_EXITED);
    if (received.type == CONTROL_CLOSED)
        return say_ended_early(err);
    if (received.type == CONTROL_FAILED) {
        *err = received.err;
        if (err->code == EACCES && capability_over_files())
            error_prefix(err,
                         "a jail has none of root's powers, so run this as the user who owns the directory");
        return false;
    }
    backend->listener = received.fd;
    auto_free char *landlock = str_format("landlock-%d", landlock_abi());
    strv_add_once(layers, landlock);
    strv_add_once(layers, "seccomp");
    namespaces_name_layers(received.value, layers);
    return true;
}

struct backend *backend_start(const struct jail_plan *plan, const struct jail_command *command,
                              const struct backend_streams *streams, struct jail_result *result,
                              struct error *err)
{
    AUTO(backend_free) struct backend *backend = mem_alloc(1, sizeof *backend);
    *backend = (struct backend){.id = command->id,
                                .most_processes = plan->limits.processes,
                                .supervisor_handle = -1,
                                .supervisor = command->supervisor->pid,
                                .control = command->supervisor->channel,
                                .events.fd = -1,
                                .lifeline = -1,
                                .listener = -1,
                                .terminals.channel = -1,
                                .status = STATUS_KILLED};
    *command->supervisor = (struct jail_supervisor){0};
    if (probe_landlock(err) && send_launch(backend, plan, command, streams, result, err) &&
        wait_until_confined(backend, &result->layers, err))
        return TAKE(backend);
    end(backend, NULL, NULL, err);
    return NULL;
}
