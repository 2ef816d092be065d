/* A whole regular file in memory, to read. The file must not be truncated meanwhile. */
#pragma once

#include "base/auto.h"

#include <stdbool.h>

/* {0} is empty. */
struct mapping {
    const char *bytes; /* not NULL once it is open */
    size_t length;
    void *address;
};

#define auto_mapping AUTO(mapping_free)

/* Takes the descriptor, which may be -1 from a failed open. Sets errno. */
bool mapping_open(struct mapping *mapping, int fd);
void mapping_free(struct mapping *mapping);
