/* Making descriptors that an exec closes, and limiting how many there are. Failures set errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

bool descriptors_open_pipe(int ends[2]);
/* A TCP socket that does not block. */
int descriptors_open_tcp(int family);
/* A new, empty file with no name, to read and write. */
int descriptors_open_nameless(void);
/* Closes all from 3 up but these, of which any may be -1. */
void descriptors_close_all_but(const int *kept, size_t count);

/* How many this process may have open. */
uint64_t descriptors_limit(void);
/* Sets that, or as much of it as the system permits. */
void descriptors_set_limit(uint64_t most);
