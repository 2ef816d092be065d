/*
 * A script's inotify instances. Landlock does not govern inotify, so the script never has a real one. It gets
 * one end of a unix pair, and the supervisor passes on each event but those of files that it may not read.
 */
#pragma once

#include "jail/linux/rules.h"

enum {
    WATCHES_MOST_INSTANCES = 32,
    /* Of all instances together. */
    WATCHES_MOST = 1 << 16,
    WATCHES_MOST_PATH_BYTES = 16 << 20,
};

struct watch {
    int number;
    char *path;
};

struct watch_instance {
    int inotify, fd;       /* the real one, and our end of the pair */
    ino_t inode;           /* of the script's end */
    struct watch *watches; /* by rising number */
    size_t watch_count, path_bytes;
    struct buffer unsent; /* whole events */
};

/* {0} has none. */
struct watches {
    bool has_begun;
    int epoll;
    struct watch_instance *instances[WATCHES_MOST_INSTANCES];
};

/* Returns the script's end, which the caller closes, or -1 with errno. */
int watches_open(struct watches *watches, const struct rules *rules);
/* NULL if the descriptor, which may be a handle, is not on the script's end of an instance. */
struct watch_instance *watches_find(const struct watches *watches, int fd);
bool watches_have_room(const struct watches *watches, const char *path);
/* Notes which path a watch was made on. */
void watches_add(struct watch_instance *instance, int number, const char *path);
/* Forgets a watch, if there is one. Its events that still wait in the kernel are dropped, but for the last.
 */
void watches_remove(struct watch_instance *instance, int number);

/* A descriptor that polls readable when watches_work has something to do, or -1. */
int watches_descriptor(const struct watches *watches);
void watches_work(struct watches *watches, const struct rules *rules);
void watches_free(struct watches *watches);
