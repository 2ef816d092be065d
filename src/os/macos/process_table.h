/* The machine's processes, whoever owns them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* {0} is empty. Free `items`. */
struct process_ids {
    pid_t *items;
    size_t count;
};

struct process_use {
    uint64_t threads, memory_bytes;
};

/* Replaces the list with all that exist at one instant, those that have ended and wait included. Sets errno.
 */
bool process_table_list(struct process_ids *ids);
/* False once it has begun to exit, from when it runs none of its own code. A stopped process is alive. */
bool process_table_is_alive(pid_t pid);
/* Zeros if it is gone. */
struct process_use process_table_use(pid_t pid);
/* False if it is gone, or is another user's. */
bool process_table_signal(pid_t pid, int number);
