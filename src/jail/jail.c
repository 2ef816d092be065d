#include "jail/jail.h"

#include "base/path.h"
#include "base/str.h"
#include "jail/host.h"
#include "jail/limits.h"
#include "jail/linux/capability.h"
#include "jail/linux/filter.h"
#include "jail/linux/keeper.h"
#include "jail/linux/profile.h"
#include "jail/linux/supervisor/dispatch.h"
#include "jail/linux/supervisor/private_names.h"
#include "jail/linux/tag.h"
#include "jail/streams.h"
#include "os/clock.h"
#include "os/file.h"
#include "os/interrupt.h"

#include <linux/seccomp.h>
#include <sodium.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>

enum {
    CENSUS_MS = 25,
    KILL_MS = 30000,
    WAKE_ON_THIS_CPU = 1, /* SECCOMP_USER_NOTIF_FD_SYNC_WAKE_UP, since Linux 6.6 */
};

#define NOTIF_SET_FLAGS SECCOMP_IOW(4, uint64_t)

struct jail {
    struct jail_plan plan;
    struct supervisor supervisor;
    struct streams streams;
    struct keeper keeper;
    int listener, interrupt;
};

static void close_jail(struct jail *jail)
{
    fd_close(&jail->listener);
    fd_close(&jail->interrupt);
    streams_close(&jail->streams);
    private_names_finish(&jail->supervisor);
    landlock_free(&jail->supervisor.landlock);
    rules_free(&jail->supervisor.rules);
    strv_free(&jail->supervisor.parents);
    free(jail->supervisor.sockets);
    jail_plan_free(&jail->plan);
}

static void complete_plan(struct jail_plan *plan, const struct jail_plan *given)
{
    jail_plan_copy(plan, given);
    profile_add_rules(plan);
    net_add_rules(plan);
    struct jail_limits *limits = &plan->limits;
    limits->seconds = limits->seconds ? limits->seconds : JAIL_DEFAULT_SECONDS;
    limits->processes = limits->processes ? limits->processes : JAIL_DEFAULT_PROCESSES;
    limits->output_bytes = limits->output_bytes ? limits->output_bytes : JAIL_DEFAULT_OUTPUT_BYTES;
}

static bool start(struct jail *jail, struct error *err)
{
    struct supervisor *supervisor = &jail->supervisor;
    const struct jail_command *command = supervisor->command;
    struct jail_result *result = supervisor->result;
    if (!streams_open(&jail->streams, command->relay ? NULL : &result->output, err) ||
        !jail_host_probe(JAIL_LANDLOCK, err))
        return false;
    if (!result->resolved)
        result->resolved = json_object();
    supervisor->landlock.permits_tcp = jail->plan.policy != JAIL_POLICY_ON;
    if (!rules_compile(&supervisor->rules, &jail->plan, result->resolved, err) ||
        !landlock_build(&supervisor->landlock, &supervisor->rules, err))
        return false;
    private_names_start(supervisor);
    capability_join_groups(command->cwd);

    auto_free char *members = command->cgroup ? path_join(command->cgroup, "cgroup.procs") : NULL;
    auto_fd int cgroup = members ? open(members, O_WRONLY | O_CLOEXEC) : -1;
    if (members && cgroup < 0)
        return error_errno(err, "open %s", members);
    jail->interrupt = interrupt_open();
    if (jail->interrupt < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0)
        return error_errno(err, "become the supervisor");

    const bool signals_escape =
        command->tier == JAIL_LANDLOCK && supervisor->landlock.abi < LANDLOCK_SCOPES_SIGNALS;
    const struct confinement confinement = {
        .command = command,
        .limits = &jail->plan.limits,
        .rules = &supervisor->rules,
        .landlock = &supervisor->landlock,
        .filter_options =
            (jail->plan.traced || private_names_is_possible(&supervisor->rules) ? FILTER_TRAP_LOOKUPS : 0) |
            (signals_escape ? FILTER_TRAP_SIGNALS : 0),
        .streams = &jail->streams,
        .cgroup = cgroup,
    };
    auto_free char *landlock = str_format("landlock-%d", supervisor->landlock.abi);
    auto_strv struct strv namespaces = {0};
    jail->listener = keeper_start(&jail->keeper, &confinement, &namespaces, err);
    streams_close_theirs(&jail->streams);
    if (jail->listener < 0)
        return false;
    ioctl(jail->listener, NOTIF_SET_FLAGS, WAKE_ON_THIS_CPU);
    strv_add_once(&result->layers, landlock);
    strv_add_once(&result->layers, "seccomp");
    strv_foreach (layer, &namespaces)
        strv_add_once(&result->layers, layer);
    return true;
}

static bool has_too_many_processes(const struct jail *jail)
{
    const uint64_t most = jail->plan.limits.processes;
    struct sysinfo system;
    if (sysinfo(&system) == 0 && system.procs <= most)
        return false;
    const struct tag_census census = tag_count(jail->supervisor.command->tag);
    return census.processes > most || census.threads > most * JAIL_THREADS_A_PROCESS;
}

/* The seconds that what it has done so far leaves it, or 0 for no limit. */
static uint64_t grace(const struct jail *jail)
{
    const struct jail_limits *limits = &jail->plan.limits;
    const struct jail_result *result = jail->supervisor.result;
    for (size_t i = 0; limits->watched_seconds && i < result->uses.count; i++)
        if (result->uses.items[i].action == JAIL_ACTION_READ)
            return limits->watched_seconds;
    for (size_t i = 0; limits->stranded_seconds && i < json_array_size(result->connections); i++)
        if (!json_object_get(json_array_get(result->connections, i), "error"))
            return 0;
    return json_array_size(result->connections) ? limits->stranded_seconds : 0;
}

/* `since` is when its grace began, or 0. */
static bool is_stranded(const struct jail *jail, int64_t now, int64_t *since)
{
    const uint64_t seconds = grace(jail);
    if (seconds && !*since)
        *since = now;
    return seconds && now - *since >= (int64_t)seconds * 1000;
}

static enum jail_end supervise(struct jail *jail, struct net *net)
{
    enum {
        LISTENER = STREAM_COUNT,
        KEEPER,
        INTERRUPT,
        NET,
        WATCHED
    };
    const int64_t deadline = clock_ms() + (int64_t)jail->plan.limits.seconds * 1000;
    const struct jail_events *denials = &jail->supervisor.result->denials;
    const char *tripwire = jail->supervisor.command->tripwire;
    int listener = jail->listener;
    int64_t stranded = 0;
    for (int64_t census = clock_ms() + CENSUS_MS;;) {
        struct pollfd watched[WATCHED] = {
            [LISTENER] = {listener, POLLIN, 0},
            [KEEPER] = {jail->keeper.control, POLLIN, 0},
            [INTERRUPT] = {jail->interrupt, POLLIN, 0},
            [NET] = {net_descriptor(net), POLLIN, 0},
        };
        streams_watch(&jail->streams, watched);
        poll(watched, WATCHED, CENSUS_MS);
        if (watched[INTERRUPT].revents)
            return JAIL_INTERRUPTED;
        if (watched[KEEPER].revents)
            return JAIL_EXITED;

        struct notification notification;
        const size_t denied = denials->count;
        if (watched[LISTENER].revents & POLLHUP)
            listener = -1;
        else if ((watched[LISTENER].revents & POLLIN) && notification_receive(listener, &notification))
            dispatch_call(&jail->supervisor, net, &notification);
        if (tripwire && jail_events_write_in(denials, denied, tripwire))
            return JAIL_INTERRUPTED;
        if (watched[NET].revents)
            net_work(net);
        streams_work(&jail->streams, watched);
        if (jail->streams.captured_bytes > jail->plan.limits.output_bytes)
            return JAIL_TOO_MUCH_OUTPUT;
        if (jail->plan.limits.files && jail->supervisor.result->names_made > jail->plan.limits.files)
            return JAIL_TOO_MANY_FILES;

        const int64_t now = clock_ms();
        if (now >= deadline || (now >= census && is_stranded(jail, now, &stranded)))
            return JAIL_TIMED_OUT;
        if (now >= census && has_too_many_processes(jail))
            return JAIL_TOO_MANY_PROCESSES;
        if (now >= census)
            census = clock_ms() + CENSUS_MS;
    }
}

/* The supervisor has the script's own rights, but see rules.foreign, and applies the script's umask itself.
 */
static bool attend(struct jail *jail, struct error *err)
{
    struct jail_result *result = jail->supervisor.result;
    uint64_t capabilities = jail->supervisor.rules.foreign ? capability_over_files() : 0;
    if (!capability_swap_effective(&capabilities))
        return error_errno(err, "drop the supervisor's capabilities");
    const mode_t mask = umask(0);
    auto_net struct net *net = net_new(&jail->plan.network, result);
    result->end = supervise(jail, net);
    umask(mask);
    capability_swap_effective(&capabilities);
    result->status = keeper_finish(&jail->keeper, clock_ms() + KILL_MS);
    return true;
}

/* A shell that runs `stockade ... > >(tee log)`, or execs it after a background job, leaves it a child. */
static bool has_children(void)
{
    siginfo_t child;
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

bool jail_run(const struct jail_plan *plan, const struct jail_command *command, struct jail_result *result,
              struct error *err)
{
    const int64_t began = clock_ms();
    AUTO(close_jail)
    struct jail jail = {
        .supervisor = {.plan = &jail.plan, .command = command, .result = result, .landlock.ruleset = -1},
        .keeper.control = -1,
        .listener = -1,
        .interrupt = -1,
    };
    const bool inherited = has_children();
    complete_plan(&jail.plan, plan);
    const bool ran = start(&jail, err) && attend(&jail, err);
    if (!ran)
        keeper_finish(&jail.keeper, clock_ms() + KILL_MS);
    /* If the keeper was killed, its orphans are now this process's children. */
    const bool dead = jail.keeper.pid <= 0 || (inherited ? jail_end_tag(command->tag, err)
                                                         : tag_reap(command->tag, clock_ms() + KILL_MS));
    prctl(PR_SET_CHILD_SUBREAPER, 0, 0, 0, 0);
    if (!dead)
        return error_of(err, ERROR_UNRESOLVED, 0, "a process of the jail would not die");
    if (!ran) {
        if (err->code == EACCES && capability_over_files())
            error_prefix(err,
                         "a jail has none of root's powers, so run this as the user who owns the directory");
        error_wrap(err, "cannot confine");
        return error_as(err, ERROR_REFUSED);
    }
    streams_drain(&jail.streams, jail.interrupt);
    result->milliseconds += clock_ms() - began;
    return true;
}

uint64_t jail_new_tag(void)
{
    uint64_t tag;
    randombytes_buf(&tag, sizeof tag);
    return tag >> 3 | 1ULL << 61;
}

bool jail_end_tag(uint64_t tag, struct error *err)
{
    /* These are nobody's children, and one pass can miss a process that is forking. */
    enum {
        EMPTY_PASSES = 3
    };
    const int64_t deadline = clock_ms() + KILL_MS;
    for (int empty = 0; empty < EMPTY_PASSES; usleep(1000)) {
        empty = tag_kill(tag) ? 0 : empty + 1;
        if (clock_ms() > deadline)
            return error_of(err, ERROR_UNRESOLVED, 0, "a process that an earlier run left would not die");
    }
    return true;
}
