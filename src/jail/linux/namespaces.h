/* The full tier's second wall: namespaces, in which all is read-only but the writable directories. */
#pragma once

#include "jail/linux/rules.h"

struct namespaces {
    uid_t user;
    gid_t group;
    /* The layers that a container may withhold. The jail holds without them. */
    bool has_proc, has_network;
};

/* As fork, but the child is process 1 of new user, mount, pid and ipc namespaces. Sets errno. */
pid_t namespaces_fork(struct namespaces *namespaces);
/* In a new user namespace: makes the ids mean what they did outside. */
bool namespaces_map_ids(const struct namespaces *namespaces, struct error *err);
/* In that child: maps its ids, and makes its mounts. */
bool namespaces_set_up(struct namespaces *namespaces, const struct rules *rules, struct error *err);
/* In that child: leaves the network namespace too. */
void namespaces_leave_network(struct namespaces *namespaces);
/* After that: lets the jail talk to itself, if it is given real sockets. */
void namespaces_raise_loopback(const struct namespaces *namespaces);
