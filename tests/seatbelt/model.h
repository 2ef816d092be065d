/*
 * A model of SBPL, the language of Seatbelt's profiles, from its documented behaviour. It has never been
 * compared with a Mac. Where the behaviour is in doubt, it takes the reading that permits the most.
 *
 * For one operation the last rule that matches decides. If none does, the next wider operation's rules do,
 * up to `default`; but a few operations are open unless a rule names them.
 */
#pragma once

#include "os/macos/seatbelt.h"

#include <stdint.h>

enum {
    MODEL_LONGEST_STRING = 1025
};

enum model_target {
    MODEL_OTHER,
    MODEL_SAME_SANDBOX,
    MODEL_SELF,
};

/* {0} is none. */
struct model_address {
    const char *protocol; /* "tcp" or "udp" */
    const char *host;     /* numeric */
    uint16_t port;
};

struct model_request {
    const char *operation;
    const char *path; /* resolved: a file's, or a unix socket's */
    mode_t type;      /* S_IFREG and its kind */
    const char *name; /* of a Mach service, a sysctl, or a semaphore or shared memory */
    const char *xpc_service;
    enum model_target target;
    struct model_address local, remote;
    const char *extension; /* the class of one that the process holds for the path */
    unsigned long command; /* of an fcntl or an ioctl */
    unsigned long socket_domain, socket_protocol;
    bool minds_case; /* whether a path's filter folds ASCII's letters is in doubt. Without this it does */
};

struct model_verdict {
    bool allowed, no_log;
    const char *message; /* the deciding rule's, or NULL */
    int error;           /* of a denial */
};

struct model;

#define auto_model AUTO(model_free)

/* NULL for anything that the model does not know, or that a Mac would not compile. */
struct model *model_parse(const struct seatbelt_profile *source, struct error *err);
void model_free(struct model **profile);
/* Aborts if there is no such operation. */
struct model_verdict model_decide(const struct model *profile, const struct model_request *request);

enum model_act {
    MODEL_READ,
    MODEL_EXECUTE,
    MODEL_WRITE,
    MODEL_CHANGE_MODE,
    MODEL_CHANGE_OWNER,
    MODEL_CHANGE_TIMES,
    MODEL_CHANGE_XATTR,
    MODEL_CREATE,
    MODEL_REMOVE,
    MODEL_RENAME,
    MODEL_LINK,
    MODEL_CLONE,
};

/* A system call on a file, which the kernel may check as several operations. */
struct model_file_call {
    enum model_act act;
    const char *path;
    mode_t type;
    const char *to;  /* the new name, for the last three acts */
    mode_t replaced; /* the type of what has that name, or 0 */
};

enum {
    MODEL_MOST_REQUESTS = 3
};

/* Returns how many. The call goes ahead if each is allowed. */
size_t model_list_requests(const struct model_file_call *call,
                           struct model_request requests[MODEL_MOST_REQUESTS]);
