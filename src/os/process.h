/* Running the user's own programs (the package manager, git, the project's scripts), unconfined. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/strv.h"

#include <sys/types.h>

/* Takes a process's output as it comes. */
struct process_relay {
    void (*take)(void *context, const char *bytes, size_t length);
    void *context;
    int terminal; /* 0; or a descriptor of ours: the process then writes to a terminal of its size, not a pipe
                   */
};

/* A `take` whose context is a struct buffer. It keeps the first 16 MiB. */
void process_keep(void *context, const char *bytes, size_t length);

struct process {
    const struct strv *argv; /* argv[0] is a path: see process_find */
    const struct strv *env;  /* NULL: this process's */
    const char *cwd;         /* NULL: this process's */
    /* Where standard output goes. NULL sends it to our standard error, so that --json output stays clean. */
    struct buffer *output;
    const struct buffer *input;              /* all of its standard input; NULL: ours */
    struct buffer *errors;                   /* where standard error goes; NULL: to ours */
    const struct process_relay *relay;       /* if not NULL, in place of `output` and `errors` */
    const struct process_relay *error_relay; /* if not NULL too, standard error goes here */
    bool shares_output; /* with no `output` or `relay`, standard output is ours after all */
    bool quiet;         /* no standard input, and standard error is dropped */
    int most_seconds;   /* if not 0, with `output` or `relay`: it is sent SIGTERM after so long */
};

/* Waits for it. `status` is the exit code, or 128 plus the signal. An interrupt is passed on to it. */
bool process_run(const struct process *process, int *status, struct error *err);
/* The first executable of that name in the absolute directories of a PATH, or NULL. The caller frees. */
char *process_find(const char *name, const char *search_path);
/* A wait status as a shell gives it. */
int process_status(int wait_status);
/* Reaps a child in the background, for one that is slow to exit and whose status nobody needs. */
void process_reap_later(pid_t child);
/* Adds this process's environment to a list. */
void process_environment(struct strv *env);
