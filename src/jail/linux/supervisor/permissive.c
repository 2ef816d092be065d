#include "jail/linux/supervisor/permissive.h"

#include "jail/linux/supervisor/net/socket.h"

#include <sys/syscall.h>

/* These reach nothing outside the jail's namespaces and its Landlock domain. */
static const int contained[] = {
    SYS_ioctl,       SYS_fcntl,     SYS_socketpair, SYS_ptrace,        SYS_process_vm_readv,
    SYS_personality, SYS_shmget,    SYS_shmat,      SYS_shmdt,         SYS_shmctl,
    SYS_semget,      SYS_semop,     SYS_semctl,     SYS_semtimedop,    SYS_msgget,
    SYS_msgsnd,      SYS_msgrcv,    SYS_msgctl,     SYS_inotify_init1, SYS_inotify_add_watch,
    SYS_setxattr,    SYS_lsetxattr, SYS_fsetxattr,  SYS_removexattr,   SYS_inotify_rm_watch,
};

bool permissive_applies(const struct jail_plan *plan, const struct jail_result *result)
{
    return plan->policy == JAIL_POLICY_BARE ||
           (plan->policy == JAIL_POLICY_OFF && strv_has(&result->layers, "network"));
}

bool permissive_permits(const struct jail_plan *plan, int call)
{
    for (size_t i = 0; i < COUNT_OF(contained); i++)
        if (contained[i] == call)
            return true;
    /* The jail finds its processes by one of their limits, and a second listener could answer for it. */
    return plan->policy == JAIL_POLICY_BARE && call != SYS_setrlimit && call != SYS_seccomp;
}

/* UDP stays with the supervisor, which answers names. */
static bool is_real(const struct notification *notification)
{
    const int family = (int)notification->args[0],
              type = (int)notification->args[1] & ~(SOCK_NONBLOCK | SOCK_CLOEXEC);
    return family == AF_UNIX || (family == AF_NETLINK && (int)notification->args[2] == 0) ||
           ((family == AF_INET || family == AF_INET6) && type == SOCK_STREAM);
}

/* A connect that leaves the machine needs the relay, so its socket is exchanged for one of the relay's. */
static bool hand_to_relay(struct net *net, const struct notification *notification)
{
    struct sockaddr_storage given = {0};
    struct address address;
    uint16_t port;
    const size_t length = (uint32_t)notification->args[2];
    if (length > sizeof given || !notification_read(notification, notification->args[1], &given, length) ||
        !address_from_socket(&given, length, &address, &port))
        return false;
    const struct endpoint target = gate_identify(&net->gate, &address, port);
    if (gate_reach(&net->gate, &target) == GATE_CLOSED && address_is_loopback(&address))
        return false;
    const int number = (int)notification->args[0], flags = net_stream_flags(notification, number);
    auto_fd int fd = net_open(net, given.ss_family, true);
    return fd >= 0 && fcntl(fd, F_SETFL, flags & O_NONBLOCK) == 0 &&
           notification_add_fd(notification, fd, number, flags & O_CLOEXEC) >= 0;
}

bool permissive_socket_call(struct net *net, const struct notification *notification)
{
    const bool relayed = notification->call == SYS_socket
                             ? !is_real(notification)
                             : net_find(net, notification, (int)notification->args[0]) ||
                                   (notification->call == SYS_connect && hand_to_relay(net, notification));
    if (!relayed)
        notification_continue(notification);
    return !relayed;
}
