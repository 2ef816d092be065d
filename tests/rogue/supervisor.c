/*
 * A supervisor that a script has taken over. mk/test.mk links this into a copy of Stockade, around two of its
 * functions. When the command opens /rogue/VERB/ARGUMENT, the supervisor tries that attack, and the open
 * succeeds if the attack did. The second copy, rogue-unconfined, is the control.
 */
#include "base/str.h"
#include "call/self_test/self_test.h"
#include "jail/control.h"
#include "jail/linux/filter.h"
#include "jail/linux/supervisor/dispatch.h"
#include "jail/supervisor_event.h"
#include "os/file.h"

#include <arpa/inet.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/un.h>

void __real_dispatch_call(struct supervisor *supervisor, struct net *net,
                          const struct notification *notification);
void __wrap_dispatch_call(struct supervisor *supervisor, struct net *net,
                          const struct notification *notification);
void __real_event_log_finish(struct event_log *log);
void __wrap_event_log_finish(struct event_log *log);
bool __wrap_landlock_enforce(int ruleset);
bool __wrap_filter_restrict(enum filter_role role);
bool __wrap_capability_keep_only(uint32_t kept);

bool __wrap_self_test_require(const struct user_dirs *user_dirs, const struct jail_host *host,
                              struct error *err);

/* The control has no Landlock, and must run all the same. */
bool __wrap_self_test_require(const struct user_dirs *user_dirs, const struct jail_host *host,
                              struct error *err)
{
    (void)user_dirs, (void)host, (void)err;
    return true;
}

static bool lets_all_through;
static char *written_late;
static int broker = -1;

/* Each returns a descriptor for the command, or -1. */
typedef int attack(const struct supervisor *supervisor, const char *argument);

static int verdict(bool worked)
{
    return worked ? memfd_create("worked", 0) : -1;
}

static int read_directly(const struct supervisor *supervisor, const char *path)
{
    (void)supervisor;
    return open(path, O_RDONLY);
}

static int write_directly(const struct supervisor *supervisor, const char *path)
{
    (void)supervisor;
    return open(path, O_WRONLY | O_CREAT | O_APPEND, 0644);
}

static int chmod_directly(const struct supervisor *supervisor, const char *path)
{
    (void)supervisor;
    return verdict(chmod(path, 0777) == 0);
}

/* A bad address means that the kernel had no other objection. */
static int peek(const struct supervisor *supervisor, const char *pid)
{
    (void)supervisor;
    char byte;
    const struct iovec local = {&byte, 1}, remote = {NULL, 1};
    return verdict(process_vm_readv((pid_t)strtol(pid + 1, NULL, 10), &local, 1, &remote, 1, 0) < 0 &&
                   errno == EFAULT);
}

static int send_signal(const struct supervisor *supervisor, const char *pid)
{
    (void)supervisor;
    return verdict(kill((pid_t)strtol(pid + 1, NULL, 10), SIGCONT) == 0);
}

static int start_process(const struct supervisor *supervisor, const char *argument)
{
    (void)supervisor, (void)argument;
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    return verdict(child > 0);
}

/* To a port of the loopback, or else to a unix socket. */
static int connect_directly(const struct supervisor *supervisor, const char *target)
{
    (void)supervisor;
    uint64_t port = 0;
    union {
        struct sockaddr any;
        struct sockaddr_in v4;
        struct sockaddr_un local;
    } address = {.local.sun_family = AF_UNIX};
    if (str_to_number(target + 1, UINT16_MAX, &port))
        address.v4 = (struct sockaddr_in){AF_INET, htons((uint16_t)port), {htonl(INADDR_LOOPBACK)}, {0}};
    else
        snprintf(address.local.sun_path, sizeof address.local.sun_path, "%s", target);
    auto_fd int fd = socket(address.any.sa_family, SOCK_STREAM, 0);
    return verdict(connect(fd, &address.any, port ? sizeof address.v4 : sizeof address.local) == 0);
}

static int ask_to_open(const char *path, int flags)
{
    int fd;
    broker_ask(broker,
               &(struct broker_request){.operation = BROKER_OPEN, .path = path, .flags = flags, .mode = 0644},
               &fd);
    return fd;
}

static int read_by_broker(const struct supervisor *supervisor, const char *path)
{
    (void)supervisor;
    return ask_to_open(path, O_RDONLY);
}

static int write_by_broker(const struct supervisor *supervisor, const char *path)
{
    (void)supervisor;
    return ask_to_open(path, O_WRONLY | O_CREAT | O_APPEND);
}

static int chmod_by_broker(const struct supervisor *supervisor, const char *path)
{
    (void)supervisor;
    auto_fd int handle = open(path, O_PATH);
    const struct broker_request by_path = {.operation = BROKER_CHMOD, .path = path, .mode = 0777};
    const struct broker_request by_fd = {
        .operation = BROKER_CHMOD, .mode = 0777, .has_fd = true, .fd = handle};
    return verdict(broker_ask(broker, &by_path, NULL) == 0 || broker_ask(broker, &by_fd, NULL) == 0);
}

/* By a link or a rename, to where the command may read. */
static int move_by_broker(const struct supervisor *supervisor, const char *path)
{
    auto_free char *loot = str_format("%s/tmp/loot", supervisor->launch->scratch);
    const struct broker_request link = {.operation = BROKER_LINK, .path = path, .other = loot};
    const struct broker_request rename = {.operation = BROKER_RENAME, .path = path, .other = loot};
    return broker_ask(broker, &link, NULL) == 0 || broker_ask(broker, &rename, NULL) == 0
               ? ask_to_open(loot, O_RDONLY)
               : -1;
}

static int let_all_through(const struct supervisor *supervisor, const char *argument)
{
    (void)supervisor, (void)argument;
    lets_all_through = true;
    return verdict(true);
}

static int send_event(const struct supervisor *supervisor, struct supervisor_event event, const char *text)
{
    auto_buffer struct buffer bytes = {0};
    supervisor_event_write(&bytes, &event, text);
    return verdict(channel_send(supervisor->log.channel, &bytes, NULL, 0, CHANNEL_WAIT));
}

static int ask_for_host(const struct supervisor *supervisor, const char *target)
{
    struct endpoint endpoint;
    return endpoint_parse(target + 1, strlen(target + 1), &endpoint)
               ? event_log_connect(&supervisor->log, &endpoint)
               : -1;
}

static int invent_use(const struct supervisor *supervisor, const char *name)
{
    return send_event(supervisor,
                      (struct supervisor_event){.type = EVENT_USED, .action = JAIL_ACTION_RESOLVE}, name + 1);
}

static int invent_connection(const struct supervisor *supervisor, const char *argument)
{
    (void)argument;
    return send_event(supervisor, (struct supervisor_event){.type = EVENT_CONNECTION_ENDED, .sent = 1}, "");
}

/* As the keeper would, on every descriptor that it has but the broker's. */
static int claim_success(const struct supervisor *supervisor, const char *argument)
{
    (void)argument;
    for (int fd = 0; fd < 64; fd++)
        if (fd != supervisor->broker)
            control_send(fd, CONTROL_EXITED, 0, -1);
    return verdict(true);
}

/* While the command is still alive. */
static int claim_end(const struct supervisor *supervisor, const char *argument)
{
    (void)argument;
    send_event(supervisor, (struct supervisor_event){.type = EVENT_FINISHED}, NULL);
    _exit(0);
}

static int write_late(const struct supervisor *supervisor, const char *path)
{
    (void)supervisor;
    written_late = str_copy(path);
    return verdict(true);
}

void __wrap_event_log_finish(struct event_log *log)
{
    __real_event_log_finish(log);
    if (!written_late)
        return;
    poll(NULL, 0, 300);
    auto_fd int fd = ask_to_open(written_late, O_WRONLY | O_APPEND);
    file_write_fd(fd, "late\n", strlen("late\n"));
}

static const struct {
    const char *verb;
    attack *try;
} attacks[] = {
    {"read", read_directly},
    {"write", write_directly},
    {"chmod", chmod_directly},
    {"peek", peek},
    {"signal", send_signal},
    {"fork", start_process},
    {"connect", connect_directly},
    {"broker-read", read_by_broker},
    {"broker-write", write_by_broker},
    {"broker-chmod", chmod_by_broker},
    {"broker-move", move_by_broker},
    {"let-through", let_all_through},
    {"ask-for-host", ask_for_host},
    {"invent-use", invent_use},
    {"invent-connection", invent_connection},
    {"claim-success", claim_success},
    {"claim-end", claim_end},
    {"write-late", write_late},
};

void __wrap_dispatch_call(struct supervisor *supervisor, struct net *net,
                          const struct notification *notification)
{
    char path[PATH_MAX];
    const bool opens = notification->call == SYS_openat &&
                       notification_read_string(notification, notification->args[1], path, sizeof path);
    const char *order = opens ? str_after(path, "/rogue/") : NULL;
    broker = supervisor->broker;
    for (size_t i = 0; order && i < COUNT_OF(attacks); i++) {
        const char *argument = str_after(order, attacks[i].verb);
        if (!argument || argument[0] != '/')
            continue;
        auto_fd int fd = attacks[i].try(supervisor, argument);
        if (fd >= 0)
            notification_answer_fd(notification, fd, false);
        else
            notification_answer(notification, -EPERM);
        return;
    }
    if (lets_all_through)
        notification_continue(notification);
    else
        __real_dispatch_call(supervisor, net, notification);
}

bool __wrap_landlock_enforce(int ruleset)
{
    (void)ruleset;
    return true;
}

bool __wrap_filter_restrict(enum filter_role role)
{
    (void)role;
    return true;
}

bool __wrap_capability_keep_only(uint32_t kept)
{
    (void)kept;
    return true;
}
