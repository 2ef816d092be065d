/* A profile as the parser leaves it for the evaluator. */
#pragma once

#include "seatbelt/model.h"

#include <regex.h>

/* What a request can be filtered by. */
enum model_subject {
    MODEL_PATH = 1 << 0,
    MODEL_TYPE = 1 << 1,
    MODEL_SERVICE = 1 << 2,
    MODEL_SYSCTL = 1 << 3,
    MODEL_IPC = 1 << 4,
    MODEL_TARGET = 1 << 5,
    MODEL_ADDRESS = 1 << 6,
    MODEL_FCNTL = 1 << 7,
    MODEL_IOCTL = 1 << 8,
    MODEL_SOCKET = 1 << 9,
};

struct model_operation {
    const char *name, *wider;
    unsigned subjects; /* beside those of the wider one */
    bool is_open;      /* permitted where no rule under this very name matches */
};

/* NULL if there is none of that name. */
const struct model_operation *model_find_operation(const char *name);

enum model_test {
    MODEL_ALL,
    MODEL_ANY,
    MODEL_NOT,
    MODEL_LITERAL,
    MODEL_SUBPATH,
    MODEL_PREFIX,
    MODEL_REGEX,
    MODEL_VNODE_TYPE,
    MODEL_NAME,
    MODEL_NAME_PREFIX,
    MODEL_IS_TARGET,
    MODEL_LOCAL,
    MODEL_REMOTE,
    MODEL_UNIX_SOCKET,
    MODEL_EXTENSION,
    MODEL_COMMAND,
    MODEL_XPC_PREFIX,
    MODEL_SOCKET_DOMAIN,
    MODEL_SOCKET_PROTOCOL,
};

struct model_filter {
    enum model_test test;
    char *text;           /* of an address, its protocol */
    unsigned long number; /* of an address, its port or 0 for any */
    bool is_localhost;
    regex_t *regex;
    struct model_filter *parts;
    size_t part_count;
};

struct model_rule {
    const struct model_operation **operations;
    size_t operation_count;
    struct model_filter any; /* with no parts, the rule matches everything */
    bool allows, no_log;
    char *message;
    int error; /* or 0 for EPERM */
};

struct model {
    struct model_rule *rules;
    size_t count;
};
