/*
 * Decides what a command may reach. It never learns a real address: each granted name that it asks for gets a
 * stand-in address of its own, so a later connect says which name it means.
 */
#pragma once

#include "base/strv.h"
#include "egress/denied_names.h"
#include "egress/lookup.h"

/* From the least to the most. */
enum gate_reach {
    GATE_CLOSED,
    GATE_PUBLIC,   /* if its addresses are public */
    GATE_ANYWHERE, /* the user named it */
};

/*
 * Servers on the loopback that answer in place of some hosts. No other host can be reached then.
 * It grants nothing, and only measure/ may set one.
 */
struct gate_diversion {
    struct strv hosts;
    uint16_t http_port, https_port;
};

/* The caller sets the first five fields, whose lists must outlive the gate. */
struct gate {
    const struct strv *public_hosts, *user_hosts; /* HOST[:PORT] */
    bool any_public_host;
    const struct strv *proxy_settings;      /* for proxy_choose */
    const struct gate_diversion *diversion; /* or NULL */
    struct lookup **names;
    size_t name_count;
    struct denied_names denied;
};

void gate_free(struct gate *gate);
/* An endpoint with no port asks about any port. */
enum gate_reach gate_reach(const struct gate *gate, const struct endpoint *endpoint);
/* The stand-in for a name. False if it is not granted, or is one more than EGRESS_MOST_NAMES. */
bool gate_resolve(struct gate *gate, const char *name, struct address *stand_in);
/* What a connect to this address means: a stand-in's name, localhost, or the address itself. */
struct endpoint gate_identify(const struct gate *gate, const struct address *address, uint16_t port);
/*
 * For a command that shares the machine's network: whether this is a metadata service or the machine's Docker
 * daemon, and the user has not named it.
 */
bool gate_withholds(const struct gate *gate, const struct address *address, uint16_t port);
/* The host's lookup, which the gate owns. NULL for one more than EGRESS_MOST_NAMES. */
struct lookup *gate_lookup(struct gate *gate, const char *host);
