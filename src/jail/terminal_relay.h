/*
 * A pseudo-terminal that stands in for the user's terminal. While the command leaves it cooked, the user's
 * stays as it is: it edits and echoes each line, and a line is taken only if the command waits for one, so
 * what is typed ahead stays for the shell. Once the command turns echo or editing off, the user's is raw.
 */
#pragma once

#include "base/error.h"
#include "base/screen_filter.h"

#include <poll.h>
#include <termios.h>

enum {
    TERMINAL_DESCRIPTORS = 3
};

struct terminal_relay {
    int keyboard, screen; /* the user's; -1 if there is none */
    int master, slave, modes_watch;
    int theirs; /* the slave, for the command */
    bool in_foreground;
    bool is_raw; /* we have changed the keyboard's modes from `usual` to `raw` */
    struct termios usual, raw;
    bool suspend_typed;         /* the last keys had the one for Ctrl-Z, and the terminal took it as text */
    bool interrupt_typed;       /* the same for Ctrl-C, among any keys so far */
    int64_t next_look, rest_ms; /* until the next look, a line that nobody waited for is left alone */
    struct screen_filter filter;
    struct buffer keys, output; /* on their way */
    struct buffer echo;         /* what the slave is about to echo, and the user has seen already */
    int64_t echo_until;         /* by then it has come, or never will */
};

/* Whether a process of the command waits for the slave's input, other than in a read. */
typedef bool terminal_relay_polled(void *context, int slave);

/* With no terminal, `theirs` is -1 and the rest do nothing. Block SIGTTIN and SIGTTOU first. */
bool terminal_relay_open(struct terminal_relay *relay, struct error *err);
/* Fills in what to poll for, and returns the longest time to wait; then acts on the answers. */
int terminal_relay_watch(const struct terminal_relay *relay, struct pollfd watched[TERMINAL_DESCRIPTORS]);
void terminal_relay_work(struct terminal_relay *relay, const struct pollfd watched[TERMINAL_DESCRIPTORS],
                         terminal_relay_polled *is_polled, void *context);
void terminal_relay_resize(struct terminal_relay *relay);
/*
 * While the command cannot write: passes on what it has written, unless `interrupt` becomes readable while
 * that waits, and gives the user's terminal its modes back. The next terminal_relay_work takes it again.
 */
void terminal_relay_release(struct terminal_relay *relay, int interrupt);
/* The same for good, once the tree is dead. Call it after a failure to open too. */
void terminal_relay_close(struct terminal_relay *relay, int interrupt);
