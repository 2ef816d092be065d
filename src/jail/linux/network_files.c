/* The files that resolvers and TLS clients read. */
#include "jail/linux/supervisor/net/socket.h"

/* The host's own would show its internal names, and could send lookups to daemons that the jail lacks. */
static const struct {
    const char *path, *text;
} substitutes[] = {
    {"/etc/hosts", "127.0.0.1 localhost\n"},
    {"/etc/nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n"},
    {"/etc/resolv.conf", "nameserver " NET_RESOLVER "\nsearch .\n"},
};

static const char *const readable[] = {
    "/etc/gai.conf",
    "/etc/host.conf",
    "/etc/protocols",
    "/etc/services",
    /* Debian and Alpine */
    "/etc/gnutls/config",
    "/etc/ssl/cert.pem",
    "/etc/ssl/certs",
    /* Fedora */
    "/etc/crypto-policies",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/cert.pem",
    "/etc/pki/tls/certs",
    /* Arch and SUSE */
    "/etc/ca-certificates",
    "/var/lib/ca-certificates",
};

void net_add_rules(struct jail_plan *plan)
{
    for (size_t i = 0; i < COUNT_OF(substitutes); i++)
        jail_plan_substitute(plan, substitutes[i].path, substitutes[i].text);
    for (size_t i = 0; i < COUNT_OF(readable); i++)
        jail_plan_add(plan, JAIL_READ, readable[i]);
}
