/*
 * The network interfaces of a made-up machine, by netlink and by ioctl. Without them Node's and Java's lists
 * throw, and with the real ones a script would learn the addresses of the host and its networks.
 */
#include "jail/linux/supervisor/net/socket.h"

#include <linux/rtnetlink.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <string.h>
#include <sys/ioctl.h>

/* Resolvers give no IPv4 answers on a machine that has nothing but loopback. */
static const struct {
    char name[8];
    unsigned short type;
    unsigned flags;
    uint8_t address[4], prefix;
    int mtu;
} interfaces[] = {
    {"lo", ARPHRD_LOOPBACK, IFF_UP | IFF_RUNNING | IFF_LOOPBACK, {127, 0, 0, 1}, 8, 65536},
    {"eth0", ARPHRD_ETHER, IFF_UP | IFF_RUNNING, {198, 19, 199, 1}, 24, 1500},
};

/* Every length here is a multiple of four, so nothing needs padding. */
static void add_message(struct buffer *reply, const struct nlmsghdr *request, uint16_t type, const void *body,
                        size_t length)
{
    const struct nlmsghdr header = {NLMSG_LENGTH(length), type, NLM_F_MULTI, request->nlmsg_seq,
                                    NET_NETLINK_PORT};
    buffer_add(reply, &header, sizeof header);
    buffer_add(reply, body, length);
}

static void add_link(struct buffer *reply, const struct nlmsghdr *request, size_t i)
{
    struct {
        struct ifinfomsg link;
        struct rtattr attribute;
        char name[sizeof interfaces[i].name];
    } body = {
        .link = {.ifi_type = interfaces[i].type, .ifi_index = (int)i + 1, .ifi_flags = interfaces[i].flags},
        .attribute = {RTA_LENGTH(sizeof body.name), IFLA_IFNAME},
    };
    memcpy(body.name, interfaces[i].name, sizeof body.name);
    add_message(reply, request, RTM_NEWLINK, &body, sizeof body);
}

static void add_address(struct buffer *reply, const struct nlmsghdr *request, size_t i)
{
    struct {
        struct ifaddrmsg about;
        struct rtattr attribute;
        uint8_t address[sizeof interfaces[i].address];
    } body = {
        .about = {.ifa_family = AF_INET, .ifa_prefixlen = interfaces[i].prefix, .ifa_index = (uint32_t)i + 1},
        .attribute = {RTA_LENGTH(sizeof body.address), IFA_ADDRESS},
    };
    memcpy(body.address, interfaces[i].address, sizeof body.address);
    add_message(reply, request, RTM_NEWADDR, &body, sizeof body);
}

void net_interfaces_reply(const uint8_t *message, size_t length, struct buffer *reply)
{
    const int done = 0;
    struct nlmsghdr request = {0};
    memcpy(&request, message, length < sizeof request ? length : sizeof request);
    for (size_t i = 0; i < COUNT_OF(interfaces); i++) {
        if (request.nlmsg_type == RTM_GETLINK)
            add_link(reply, &request, i);
        else if (request.nlmsg_type == RTM_GETADDR)
            add_address(reply, &request, i);
    }
    add_message(reply, &request, NLMSG_DONE, &done, sizeof done);
}

static void set_address(struct ifreq *request, const void *bytes)
{
    struct sockaddr_in address = {.sin_family = AF_INET};
    memcpy(&address.sin_addr, bytes, sizeof address.sin_addr);
    memcpy(&request->ifr_addr, &address, sizeof address);
}

static void describe(struct ifreq *request, unsigned question, size_t i)
{
    const uint32_t mask = htonl(UINT32_MAX << (32 - interfaces[i].prefix));
    *request = (struct ifreq){0};
    memcpy(request->ifr_name, interfaces[i].name, sizeof interfaces[i].name);
    if (question == SIOCGIFADDR || question == SIOCGIFNETMASK)
        set_address(request, question == SIOCGIFADDR ? interfaces[i].address : (const void *)&mask);
    else if (question == SIOCGIFFLAGS)
        request->ifr_flags = (short)interfaces[i].flags;
    else if (question == SIOCGIFHWADDR)
        request->ifr_hwaddr.sa_family = interfaces[i].type;
    else if (question == SIOCGIFMTU)
        request->ifr_mtu = interfaces[i].mtu;
    else
        request->ifr_ifindex = (int)i + 1;
}

/* With no buffer, it asks how long the list is. */
static int list_all(const struct notification *notification)
{
    struct ifconf list;
    struct ifreq entries[COUNT_OF(interfaces)];
    if (!notification_read(notification, notification->args[2], &list, sizeof list))
        return errno;
    size_t count = 0;
    for (;
         count < COUNT_OF(entries) && (!list.ifc_buf || (int)((count + 1) * sizeof *entries) <= list.ifc_len);
         count++)
        describe(&entries[count], SIOCGIFADDR, count);
    list.ifc_len = (int)(count * sizeof *entries);
    if (list.ifc_buf &&
        !notification_write(notification, (uintptr_t)list.ifc_buf, entries, (size_t)list.ifc_len))
        return errno;
    return notification_write(notification, notification->args[2], &list, sizeof list) ? 0 : errno;
}

int net_interfaces_ioctl(const struct notification *notification)
{
    const unsigned question = (unsigned)notification->args[1];
    struct ifreq request;
    if (question == SIOCGIFCONF)
        return list_all(notification);
    if (!notification_read(notification, notification->args[2], &request, sizeof request))
        return errno;
    for (size_t i = 0; i < COUNT_OF(interfaces); i++) {
        if (question == SIOCGIFNAME
                ? request.ifr_ifindex == (int)i + 1
                : strncmp(request.ifr_name, interfaces[i].name, sizeof interfaces[i].name) == 0) {
            describe(&request, question, i);
            return notification_write(notification, notification->args[2], &request, sizeof request) ? 0
                                                                                                     : errno;
        }
    }
    return ENODEV;
}
