/* What a command in the foreground has of its caller's: the terminal, the signals, and Ctrl-Z. */
#pragma once

#include "jail/backend.h"
#include "jail/terminal_relay.h"
#include "os/signal_queue.h"

enum {
    FOREGROUND_DESCRIPTORS = TERMINAL_DESCRIPTORS + 1
};

struct foreground {
    bool is_script;
    bool is_whole_job; /* a shell that sees this process stop takes the terminal back */
    struct signal_queue signals;
    struct terminal_relay terminal;
    sigset_t forwarded;
    int interrupt;    /* the signal that is to stop a script, or 0 */
    int64_t deadline; /* for that */
};

/* Sets the terminal and the blocked signals of `given`. Close it even after a failure. */
bool foreground_open(struct foreground *foreground, enum jail_streams mode, struct backend_streams *given,
                     struct error *err);
/* Fills in what to poll for, and returns the longest time to wait. */
int foreground_watch(const struct foreground *foreground, struct pollfd watched[FOREGROUND_DESCRIPTORS]);
/* Acts on the answers. False once an interrupted script has had its time. */
bool foreground_work(struct foreground *foreground, const struct pollfd watched[FOREGROUND_DESCRIPTORS],
                     struct backend *backend);
/* For BACKEND_STOPPED: stops this process as well, and continues the jail when this process is continued. */
void foreground_suspend(struct foreground *foreground, struct backend *backend);
/* Whether the caller has sent the command that signal, or typed the key for it. */
bool foreground_was_sent(const struct foreground *foreground, int number);
/* Once the tree is dead. A signal that has stopped a script is then pending: see os/interrupt.h. */
void foreground_close(struct foreground *foreground);
