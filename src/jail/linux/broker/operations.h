/* What the files of the broker share. */
#pragma once

#include "jail/linux/broker/request.h"
#include "jail/linux/landlock.h"
#include "stage/write_log.h"

struct broker {
    const struct rules *rules;
    struct landlock *landlock;
    const char *private_dir;
    struct strv parents; /* directories that were made on the way to a granted path, and so may be listed */
    struct write_logger logger;
    int reply_fd; /* an operation may set it, to be sent and closed */
};

/* The request's paths are canonical. Returns the reply. */
typedef int broker_handler(struct broker *broker, const struct broker_request *request);

/* A system call's result as a reply. */
static inline int broker_reply(int result)
{
    return result < 0 ? -errno : 0;
}

/* files.c */
bool broker_opens_to_write(const struct broker_request *request);
broker_handler broker_prepare, broker_open, broker_mkdir, broker_mknod, broker_symlink, broker_unlink;
broker_handler broker_chmod, broker_set_times, broker_truncate, broker_execute, broker_watch;
/* moves.c */
broker_handler broker_link, broker_rename;
