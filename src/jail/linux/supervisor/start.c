/*
 * A supervisor's life. It starts with the user's rights, and forks the processes that need some of those.
 * Then it confines itself, and only after that does it answer the command's first call.
 */
#include "base/path.h"
#include "base/str.h"
#include "jail/control.h"
#include "jail/linux/broker/broker.h"
#include "jail/linux/capability.h"
#include "jail/linux/filter.h"
#include "jail/linux/keeper.h"
#include "jail/linux/probe.h"
#include "jail/linux/supervisor/dispatch.h"
#include "jail/linux/supervisor/private_names.h"
#include "os/descriptors.h"

#include <linux/magic.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/vfs.h>
#include <sys/wait.h>

struct start {
    struct launch launch;
    struct supervisor supervisor;
    struct landlock landlock;
    struct keeper keeper;
    int listener;
};

/* Each step that needs the user's own view of the disk, or root's capabilities. */
static bool prepare(struct start *start, int *cgroup, struct error *err)
{
    const struct launch *launch = &start->launch;
    struct rules *rules = &start->supervisor.rules;
    rules_compile(rules, &launch->plan);
    if (launch->in_namespaces && !keeper_send_mounts(&start->keeper, launch, rules, err))
        return false;
    if (!landlock_build(&start->landlock, rules, err))
        return false;
    auto_free char *members = launch->cgroup ? path_join(launch->cgroup, "cgroup.procs") : NULL;
    if (members && (*cgroup = open(members, O_WRONLY | O_CLOEXEC)) < 0)
        return error_errno(err, "open %s", members);
    return true;
}

static unsigned choose_filter(const struct start *start)
{
    const struct launch *launch = &start->launch;
    const bool signals_escape = !launch->in_namespaces && launch->landlock_abi < LANDLOCK_SCOPES_SIGNALS;
    const bool sees_lookups = launch->plan.traced || launch->plan.places[JAIL_PLACE_HOME] ||
                              start->supervisor.is_misnumbered ||
                              private_names_are_possible(&start->supervisor);
    const unsigned off =
        launch->plan.policy == JAIL_POLICY_BARE ? FILTER_PERMIT_MOST : FILTER_PERMIT_CONTAINED;
    return (sees_lookups ? FILTER_TRAP_LOOKUPS : 0) | (signals_escape ? FILTER_TRAP_SIGNALS : 0) |
           (launch->plan.redirect_count || start->supervisor.is_misnumbered ? FILTER_TRAP_READLINK : 0) |
           (start->supervisor.is_permissive ? off : 0) |
           (launch->plan.network.shared ? FILTER_SHARE_NETWORK : 0);
}

/* A copy of a pipe or socket would hide from its other end that the command has closed it. */
static void drop_nameless_streams(struct launch *launch)
{
    struct statfs system;
    for (size_t i = LAUNCH_STDIN; i <= LAUNCH_STDERR; i++)
        if (fstatfs(launch->fds[i], &system) == 0 &&
            (system.f_type == PIPEFS_MAGIC || system.f_type == SOCKFS_MAGIC))
            fd_close(&launch->fds[i]);
}

static void close_all_but_own(const struct supervisor *supervisor, int command)
{
    enum {
        FOR_TERMINALS = 4 /* the last, which trap_terminals.c uses */
    };
    const int *fds = supervisor->launch->fds;
    const int kept[] = {SPAWN_CHANNEL,         command,           supervisor->broker, supervisor->log.channel,
                        supervisor->logger.fd, fds[LAUNCH_STDIN], fds[LAUNCH_STDOUT], fds[LAUNCH_STDERR],
                        fds[LAUNCH_TERMINALS]};
    descriptors_close_all_but(kept, COUNT_OF(kept) - (supervisor->launch->in_foreground ? 0 : FOR_TERMINALS));
}

/* A signal to Stockade's process group is the command's. It stays pending here, where backend.c sees it. */
static void block_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
}

/* Stockade sends the number of each that it has seen. False once it has stopped sending. */
static bool forget_signal(int channel)
{
    unsigned char number;
    if (read(channel, &number, 1) != 1)
        return false;
    sigset_t seen;
    sigemptyset(&seen);
    sigaddset(&seen, number);
    sigtimedwait(&seen, NULL, &(struct timespec){0});
    return true;
}

static bool start_jail(struct start *start, struct error *err)
{
    const struct launch *launch = &start->launch;
    struct supervisor *supervisor = &start->supervisor;
    struct confinement confinement = {.launch = launch, .landlock = &start->landlock, .cgroup = -1};
    if (!prepare(start, &confinement.cgroup, err))
        return false;
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0 || prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) < 0 ||
        !capability_keep_only(supervisor->rules.foreign ? capability_over_files() : 0))
        return error_errno(err, "drop the supervisor's privileges");
    supervisor->broker = broker_start(launch, &supervisor->rules, &start->landlock, err);
    if (supervisor->broker < 0 || (launch->in_namespaces && !keeper_await_namespaces(&start->keeper, err)))
        return false;
    if (!landlock_enforce(start->landlock.supervisor_ruleset))
        return error_errno(err, "enforce Landlock");
    if (launch->plan.network.shared)
        start->keeper.namespaces.layers &= ~(unsigned)LAYER_NETWORK; /* the command does not join that one */
    supervisor->is_permissive =
        launch->plan.policy == JAIL_POLICY_BARE ||
        (launch->plan.policy == JAIL_POLICY_OFF && (start->keeper.namespaces.layers & LAYER_NETWORK));
    supervisor->is_misnumbered = launch->in_namespaces && !(start->keeper.namespaces.layers & LAYER_PROC);
    confinement.filter = choose_filter(start);
    const int command = keeper_start_command(&start->keeper, &confinement, err);
    if (command < 0)
        return false;

    drop_nameless_streams(&start->launch);
    close_all_but_own(supervisor, command);
    const bool confined =
        prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) == 0 &&
        filter_restrict(launch->plan.network.shared ? FILTER_SHARING_SUPERVISOR : FILTER_SUPERVISOR);
    const int cause = errno;
    unsigned unused;
    if (!control_await(command, &unused, &start->listener, err))
        return false;
    close(command);
    notification_wake_on_same_cpu(start->listener);
    return confined || error_of(err, ERROR_REFUSED, cause, "confine the supervisor");
}

/* Until the command's processes are gone, or Stockade stops sending on the channel of events. */
static void supervise(struct supervisor *supervisor, int listener)
{
    enum {
        STOCKADE,
        BROKER,
        LISTENER,
        NET,
        WATCHES,
        PROXY,
    };
    auto_net struct net *net =
        net_new(&supervisor->launch->plan.network, &supervisor->log, supervisor->launch->id);
    struct proxy_server *proxy = net_proxy(net);
    struct pollfd watched[PROXY + PROXY_SERVER_DESCRIPTORS];
    for (;;) {
        watched[STOCKADE] = (struct pollfd){supervisor->log.channel, POLLIN, 0};
        watched[BROKER] = (struct pollfd){supervisor->broker, 0, 0};
        watched[LISTENER] = (struct pollfd){supervisor->log.stopped ? -1 : listener, POLLIN, 0};
        watched[NET] = (struct pollfd){net_descriptor(net), POLLIN, 0};
        watched[WATCHES] = (struct pollfd){watches_descriptor(&supervisor->watches), POLLIN, 0};
        const size_t of_proxy = proxy ? proxy_server_watch(proxy, watched + PROXY) : 0;
        poll(watched, PROXY + of_proxy, of_proxy ? PROXY_SERVER_TICK_MS : -1);
        if ((watched[STOCKADE].revents && !forget_signal(supervisor->log.channel)) ||
            (watched[LISTENER].revents & POLLHUP))
            return;
        /* Without its broker the jail would refuse what the plan grants, and say nothing. */
        if (watched[BROKER].revents)
            _exit(1);
        if (of_proxy)
            proxy_server_work(proxy, watched + PROXY, of_proxy);
        struct notification notification;
        if ((watched[LISTENER].revents & POLLIN) && notification_receive(listener, &notification))
            dispatch_call(supervisor, net, &notification);
        if (watched[NET].revents)
            net_work(net);
        if (watched[WATCHES].revents)
            watches_work(&supervisor->watches, &supervisor->rules);
    }
}

static int run_supervisor(char *const *argv)
{
    struct start start = {.keeper.channel = -1};
    struct supervisor *supervisor = &start.supervisor;
    struct error err;
    if (!argv[1] || !argv[2])
        return ERROR_INPUT;
    /* While Stockade is still making the plan. */
    capability_join_groups(argv[2]);
    const bool has_keeper = !str_equal(argv[1], TIER_FULL) || keeper_start_in_namespaces(&start.keeper, &err);
    bool started = launch_receive(SPAWN_CHANNEL, &start.launch, &err) && has_keeper;
    if (started && start.launch.in_foreground)
        block_signals();
    if (started) {
        supervisor_init(supervisor, &start.launch);
        start.landlock = (struct landlock){.abi = start.launch.landlock_abi,
                                           .permits_sockets = start.launch.plan.policy != JAIL_POLICY_ON,
                                           .shares_network = start.launch.plan.network.shared};
        started = start_jail(&start, &err);
    }
    if (started) {
        control_send(SPAWN_CHANNEL, CONTROL_READY, start.keeper.namespaces.layers, start.listener);
        close(SPAWN_CHANNEL);
        private_names_start(supervisor);
        supervise(supervisor, start.listener);
        private_names_finish(supervisor);
        event_log_finish(&supervisor->log);
        /* Its end of the channel of events stays open, which tells Stockade that it is not yet gone. */
        descriptors_close_all_but(&supervisor->log.channel, 1);
    } else {
        control_send_error(SPAWN_CHANNEL, &err);
        descriptors_close_all_but(NULL, 0);
    }
    while (waitpid(-1, NULL, __WALL) > 0)
        continue;
    /* To close the channel with a number unread would reset it, ahead of the last events. */
    while (started && forget_signal(supervisor->log.channel))
        continue;
    _exit(!started);
}

const struct spawn_role jail_supervisor_role = {"stockade-supervisor", run_supervisor};
