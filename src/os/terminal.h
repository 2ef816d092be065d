/* Pseudo-terminals, and what can be learned of a terminal's readers. Failures set errno. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* A new pseudo-terminal, which is nobody's controlling terminal: its master, then its slave. */
bool terminal_open_pair(int ends[2]);
/* The terminal that controls this process, to read, write and poll. `flags` is 0 or O_NONBLOCK. */
int terminal_open_ours(int flags);
/* The same terminal, on a descriptor of its own that does not block; failing that, a duplicate. */
int terminal_reopen(int fd);
/* Gives `to` the window size of `from`. */
bool terminal_copy_size(int from, int to);

/* A descriptor that polls readable when the slave's modes may have changed, until terminal_watch_clear. */
int terminal_watch_modes(int slave);
void terminal_watch_clear(int watch);

/* Whether a process waits in a read of the slave, or may: macOS cannot tell. The descriptor must not block.
 */
bool terminal_is_being_read(int slave);
/* Whether that process waits for the slave's input in poll, select or the like. */
bool terminal_is_polled_by(int slave, pid_t pid);
