/*
 * The command's netlink sockets, which describe a made-up machine. Without them os.networkInterfaces()
 * throws, and with the real ones a script would learn the addresses of the host and its networks.
 */
#include "jail/linux/supervisor/net/socket.h"

#include <linux/rtnetlink.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <string.h>

/* Resolvers give no IPv4 answers on a machine that has nothing but loopback. */
static const struct {
    char name[8];
    unsigned short type;
    unsigned flags;
    uint8_t address[4], prefix;
} interfaces[] = {
    {"lo", ARPHRD_LOOPBACK, IFF_UP | IFF_RUNNING | IFF_LOOPBACK, {127, 0, 0, 1}, 8},
    {"eth0", ARPHRD_ETHER, IFF_UP | IFF_RUNNING, {198, 19, 199, 1}, 24},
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
