/* A host's real addresses, found by the system's resolver without blocking. */
#pragma once

#include "egress/address.h"
#include "egress/endpoint.h"
#include "os/spawn.h"

enum {
    LOOKUP_MOST_ADDRESSES = 16,
};

struct lookup_answer {
    int failure; /* an EAI_ code, if there is no address */
    size_t count;
    struct address addresses[LOOKUP_MOST_ADDRESSES]; /* the two families in turn, the preferred one first */
};

/* One host's lookup, which all connections to it share. */
struct lookup {
    char host[ENDPOINT_MOST_NAME + 1];
    int pending; /* polls readable once lookup_is_done is worth asking again, or -1 */
    pid_t child; /* while pending */
    struct lookup_answer answer;
};

void lookup_init(struct lookup *lookup, const char *host);
/*
 * Does nothing if it is under way or has succeeded. getaddrinfo blocks, so it runs in a spawned process,
 * which ends within EGRESS_CONNECT_SECONDS, or at lookup_free.
 */
void lookup_start(struct lookup *lookup);
bool lookup_is_done(struct lookup *lookup);
void lookup_free(struct lookup *lookup);

/* Every program that looks up a name has to offer it. */
extern const struct spawn_role lookup_role;
