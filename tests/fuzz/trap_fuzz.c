/*
 * A script's trapped calls, through the real supervisor and broker. An input is lines of a call's name and
 * its arguments. An argument is a number, or text that is passed by address, in which %XX is any byte and a
 * leading '@' the scene's directory. This process stands in for the script, and for the kernel's listener.
 * If the first line is "shared", so is the network.
 *
 * The rules must hold, each call must be answered at most once, and Stockade must accept every event.
 */
#include "fuzz/jail_scene.h"
#include "jail/linux/supervisor/dispatch.h"
#include "jail/linux/supervisor/private_names.h"
#include "jail/monitor.h"

#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

enum {
    MOST_CALLS = 16,
    ARGUMENT_BYTES = 512,
    FIRST_GIVEN_FD = 100,
};

#define CALL(name)                                                                                           \
    {                                                                                                        \
#name, SYS_##name                                                                                    \
    }

/* clang-format off */
static const struct {
    const char *name;
    int number;
} calls[] = {
    CALL(openat), CALL(newfstatat), CALL(statx), CALL(execveat), CALL(faccessat2), CALL(chdir), CALL(mkdirat),
    CALL(mknodat), CALL(symlinkat), CALL(unlinkat), CALL(linkat), CALL(renameat2), CALL(fchmod), CALL(fchmodat),
    CALL(fchownat), CALL(utimensat), CALL(truncate), CALL(kill), CALL(prlimit64), CALL(socket), CALL(bind),
    CALL(connect), CALL(listen), CALL(getsockname), CALL(getpeername), CALL(getsockopt), CALL(setsockopt),
    CALL(sendto), CALL(recvfrom), CALL(recvmsg), CALL(accept4), CALL(ioctl), CALL(inotify_init1),
    CALL(inotify_add_watch), CALL(inotify_rm_watch), CALL(socketpair), CALL(sendmsg), CALL(sendmmsg),
};
/* clang-format on */

static const struct jail_scene *current;
static int given_count, answers;
static bool was_continued;

int __wrap_ioctl(int fd, unsigned long request, void *argument);

int __wrap_ioctl(int fd, unsigned long request, void *argument)
{
    (void)fd;
    answers += request == SECCOMP_IOCTL_NOTIF_SEND;
    if (request == SECCOMP_IOCTL_NOTIF_SEND)
        was_continued = ((const struct seccomp_notif_resp *)argument)->flags;
    if (request != SECCOMP_IOCTL_NOTIF_ADDFD)
        return 0;
    const struct seccomp_notif_addfd *added = argument;
    jail_scene_check_given(current, (int)added->srcfd);
    answers += (added->flags & SECCOMP_ADDFD_FLAG_SEND) != 0;
    return dup2((int)added->srcfd, FIRST_GIVEN_FD + given_count++);
}

/* In the C library's place, so that no input reaches anything. */
int connect(int fd, __CONST_SOCKADDR_ARG addr, socklen_t len)
{
    static const struct strv none = {0};
    const struct gate gate = {.public_hosts = &none, .user_hosts = &none};
    struct address address;
    uint16_t port = 0;
    FUZZ_REQUIRE(fcntl(fd, F_GETFL) & O_NONBLOCK);
    if (address_from_socket(addr.__sockaddr__, len, &address, &port))
        FUZZ_REQUIRE(!gate_withholds(&gate, &address, port));
    else
        FUZZ_REQUIRE(addr.__sockaddr__->sa_family == AF_UNSPEC || addr.__sockaddr__->sa_family == AF_UNIX);
    errno = EINPROGRESS;
    return port % 2 ? -1 : 0;
}

/* The supervisor writes where an argument points, so no number may be an address of this process's. */
static uint64_t read_argument(const struct jail_scene *scene, const char *word, char space[ARGUMENT_BYTES])
{
    char *end;
    const long number = strtol(word, &end, 0);
    if (!*end)
        return (uint64_t)(number % (1 << 24));
    auto_free char *text = jail_scene_path(scene, word);
    for (size_t in = 0, out = 0; text[in] && out < ARGUMENT_BYTES / 2; in++, out++) {
        const bool is_escape = text[in] == '%' && text[in + 1] && text[in + 2];
        space[out] = text[in];
        if (is_escape)
            space[out] = (char)strtol((char[]){text[in + 1], text[in + 2], '\0'}, NULL, 16);
        in += is_escape ? 2 : 0;
    }
    return (uintptr_t)space;
}

static void trap(const struct jail_scene *scene, struct supervisor *supervisor, struct net *net,
                 const char *line)
{
    auto_strv struct strv words = {0};
    strv_split(&words, line, ' ');
    char spaces[6][ARGUMENT_BYTES] = {{0}};
    struct notification notification = {.thread = getpid(), .call = -1};
    for (size_t i = 0; words.count && i < COUNT_OF(calls); i++)
        notification.call = str_equal(words.items[0], calls[i].name) ? calls[i].number : notification.call;
    for (size_t i = 1; i < words.count && i <= COUNT_OF(spaces); i++)
        notification.args[i - 1] = read_argument(scene, words.items[i], spaces[i - 1]);
    /* These act on a descriptor that has no name, which might be this process's own output. */
    if (!notification.args[1] || notification.call == SYS_fchmod)
        notification.args[0] = (int)notification.args[0] < FIRST_GIVEN_FD && notification.call != SYS_socket
                                   ? FIRST_GIVEN_FD
                                   : notification.args[0];
    if (notification.call == SYS_truncate)
        notification.args[1] %= 4096;
    if (notification.call == SYS_recvmsg)
        memset(spaces[1], 0, sizeof(void *));
    if (notification.call == SYS_sendmsg || notification.call == SYS_sendmmsg)
        memcpy(spaces[1],
               &(struct msghdr){.msg_name = spaces[4], .msg_namelen = (socklen_t)notification.args[5]},
               sizeof(struct msghdr));
    answers = 0;
    was_continued = false;
    dispatch_call(supervisor, net, &notification);
    FUZZ_REQUIRE(answers <= 1);
    FUZZ_REQUIRE(!was_continued || (notification.call != SYS_socket && notification.call != SYS_connect));
}

static void check_events(int channel, const struct jail_plan *plan)
{
    auto_jail_result struct jail_result result = {0};
    auto_monitor struct monitor monitor;
    monitor_init(&monitor, plan, &(struct jail_host){.abilities = JAIL_CAN_SEE_DENIALS}, &result);
    auto_message struct message message = {0};
    auto_supervisor_event struct supervisor_event event = {.channel = -1};
    while (channel_receive(channel, &message, CHANNEL_NO_WAIT) == CHANNEL_RECEIVED)
        for (struct wire wire = wire_of(&message.bytes); wire.left;)
            FUZZ_REQUIRE(supervisor_event_read(&wire, &event) && monitor_take(&monitor, &event));
    FUZZ_REQUIRE(monitor.finished);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_jail_scene struct jail_scene scene;
    jail_scene_begin(&scene);
    current = &scene;
    int events[2];
    FUZZ_REQUIRE(channel_open(events));
    scene.launch.fds[LAUNCH_EVENTS] = events[1];
    scene.launch.plan.traced = scene.launch.plan.watches_writes = true;
    scene.launch.plan.network.shared = size >= 6 && memcmp(data, "shared", 6) == 0;
    struct supervisor supervisor;
    supervisor_init(&supervisor, &scene.launch);
    supervisor.broker = scene.channel[0];
    rules_compile(&supervisor.rules, &scene.launch.plan);
    private_names_start(&supervisor);
    struct net *net = net_new(&scene.launch.plan.network, &supervisor.log, scene.launch.id);

    auto_buffer struct buffer text = {0};
    auto_strv struct strv lines = {0};
    buffer_add(&text, data, size);
    strv_split(&lines, buffer_text(&text), '\n');
    for (size_t i = 0; i < lines.count && i < MOST_CALLS; i++)
        trap(&scene, &supervisor, net, lines.items[i]);

    net_free(&net);
    private_names_finish(&supervisor);
    event_log_finish(&supervisor.log);
    check_events(events[0], &scene.launch.plan);
    while (given_count)
        close(FIRST_GIVEN_FD + --given_count);
    fd_close(&events[0]);
    fd_close(&events[1]);
    rules_free(&supervisor.rules);
    strv_free(&supervisor.parents);
    watches_free(&supervisor.watches);
    current = NULL;
    return 0;
}
