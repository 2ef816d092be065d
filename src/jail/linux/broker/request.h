/*
 * What a supervisor may ask of its broker, and all that it can ask. The broker trusts none of it.
 *
 * A path is canonical, and as the jail sees it; but for a private name it is the backing, in SCRATCH/jail.
 * The reply is 0 or a negated errno, and may carry a descriptor.
 */
#pragma once

#include "base/wire.h"

#include <sys/stat.h>

/* In SCRATCH/jail. */
#define PRIVATE_SHM "shm"
#define PRIVATE_NAMES "names"

enum broker_operation {
    BROKER_PREPARE,   /* makes the private directories */
    BROKER_OPEN,      /* path, flags, mode. With `fd`, a handle on that directory in the jail's own mounts */
    BROKER_MKDIR,     /* path, mode */
    BROKER_MKNOD,     /* path, mode */
    BROKER_SYMLINK,   /* path, other: the link's text */
    BROKER_UNLINK,    /* path, flags. A granted directory stays, and the reply says whether it is empty */
    BROKER_LINK,      /* path, other: the new name */
    BROKER_RENAME,    /* path, other, flags */
    BROKER_CHMOD,     /* path, mode. For these three, `fd` in place of the path is a file that has no name */
    BROKER_SET_TIMES, /* path, times */
    BROKER_TRUNCATE,  /* path, length */
    BROKER_EXECUTE,   /* path: it is about to be executed */
    BROKER_WATCH,     /* path, flags: inotify's mask, fd: its instance. The reply is the watch's number */
    BROKER_OPERATIONS,
};

/* Replies. */
enum {
    BROKER_DENIED = -0x1000,   /* the rules do not permit it */
    BROKER_UNLOGGED = -0x2000, /* less an errno: it was not done, since it could not be logged */
};

struct broker_request {
    enum broker_operation operation;
    const char *path, *other; /* NULL is sent as "" */
    int flags;
    mode_t mode;
    struct timespec times[2];
    off_t length;
    bool has_fd;
    int fd;
};

/* Sends a request, and waits for the reply. `fd` gets its descriptor or -1, and may be NULL. */
int broker_ask(int channel, const struct broker_request *request, int *fd);

void broker_request_write(struct buffer *out, const struct broker_request *request);
/* All but the descriptor. The two texts are added to `texts`, which owns them. */
bool broker_request_read(struct wire wire, struct broker_request *request, struct strv *texts);
