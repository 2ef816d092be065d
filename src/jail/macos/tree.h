/*
 * The processes of a jail. macOS has no subreaper, and a process can leave its group and its session. It
 * cannot leave its profile, so a jail's processes are those whose profile permits the jail's tag.
 */
#pragma once

#include "base/error.h"
#include "os/macos/process_table.h"

struct tree_census {
    uint64_t processes, threads, memory_bytes;
};

/* Whether the process is alive, and is of the jail with that id. */
bool tree_holds(uint64_t id, pid_t pid);
/* To each that one scan finds. */
void tree_signal(uint64_t id, int number);
struct tree_census tree_count(uint64_t id);

/*
 * Kills them all. True once the table of processes has shown that none is left; ERROR_UNRESOLVED if it has
 * not within that time.
 */
bool tree_end(uint64_t id, int64_t most_ms, struct error *err);
