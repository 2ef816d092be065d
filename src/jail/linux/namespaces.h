/* The full tier's second wall: namespaces, in which all is read-only but the writable directories. */
#pragma once

#include "jail/linux/rules.h"

enum namespace_layer {
    LAYER_BASIC = 1, /* user, mount, pid and ipc */
    /* A container may withhold these two. The jail holds without them. */
    LAYER_NETWORK = 2,
    LAYER_PROC = 4,
};

enum {
    NAMESPACE_KINDS = 5
};

struct namespaces {
    uid_t user;
    gid_t group;
    unsigned layers;
    int fds[NAMESPACE_KINDS]; /* after namespaces_open */
};

/* As fork, but the child is process 1 of new user, mount, pid and ipc namespaces. Sets errno. */
pid_t namespaces_fork(struct namespaces *namespaces);
/* In a new user namespace: makes the ids mean what they did outside. */
bool namespaces_map_ids(const struct namespaces *namespaces, struct error *err);
/* Tools name sockets and locks by their process id, so jails that share a directory must not count alike. */
void namespaces_scatter_pids(void);
/* In the child of namespaces_fork: leaves the network namespace too, if it may. */
void namespaces_leave_network(struct namespaces *namespaces);
/* For a jail that is given real sockets. */
void namespaces_raise_loopback(const struct namespaces *namespaces);

/* Adds the mounts that the rules need: each is a READ or WRITE rule with a source. */
void namespaces_list_mounts(const struct rules *rules, struct jail_plan *mounts);
/* In that child, once its ids are mapped: makes those, a /proc if it may, and all else read-only. */
bool namespaces_mount(struct namespaces *namespaces, const struct jail_plan *mounts, struct error *err);

/* In the parent, once `layers` is known: takes hold of the child's namespaces. */
bool namespaces_open(struct namespaces *namespaces, pid_t child, struct error *err);
/* Then, in another child. Only the processes that it forks are in the pid namespace. */
bool namespaces_join(const struct namespaces *namespaces, struct error *err);

void namespaces_name_layers(unsigned layers, struct strv *names);
