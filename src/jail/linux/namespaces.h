/* The full tier's second wall: namespaces, in which all is read-only but the writable directories. */
#pragma once

#include "jail/linux/rules.h"

struct spaces {
    uid_t user;
    gid_t group;
    /* The layers that a container may withhold. The jail holds without them. */
    bool has_proc, has_network;
};

/* As fork, but the child is process 1 of new user, mount, pid and ipc namespaces. Sets errno. */
pid_t spaces_fork(struct spaces *spaces);
/* In a new user namespace: makes the ids mean what they did outside. */
bool spaces_map_ids(const struct spaces *spaces, struct error *err);
/* In that child: maps its ids, and makes its mounts. */
bool spaces_furnish(struct spaces *spaces, const struct rules *rules, struct error *err);
/* In that child: leaves the network namespace too. */
void spaces_leave_network(struct spaces *spaces);
/* After that: lets the jail talk to itself, if it is given real sockets. */
void spaces_raise_loopback(const struct spaces *spaces);
