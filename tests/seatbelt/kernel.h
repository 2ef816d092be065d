/*
 * A stand-in for the Mac's kernel, which serves Linux's seccomp listeners by asking the model. It looks at a
 * call and then lets it go ahead, so a race gets round it: it tests a back end, and is no jail.
 */
#pragma once

#include "jail/linux/supervisor/seccomp_notify.h"
#include "seatbelt/model.h"

#include <limits.h>
#include <time.h>

/* One use of a profile. */
struct sandbox {
    uint64_t label;
    struct model *model;
    struct strv waived;             /* operations that a test has the kernel let through */
    struct timespec made_terminals; /* since when, or 0 */
    struct kernel_log *log;
};

/* Which arguments of a call name a file, counted from 1. With no `dir` it is the working directory. */
struct operand {
    int dir, path;
};

struct call;

/* A handler returns 0 to let the call go ahead, an errno, or one of the values below. */
struct trap {
    int (*handler)(const struct call *call);
    struct operand from;
    enum model_act act;
    struct operand to;
    bool follows;
    unsigned extra; /* the index of the flags, the mode, the address or the signal; for on_create, the file's
                       type */
    int number;
};

enum {
    CALL_DONE = -1, /* in its place */
    CALL_ANSWERED = -2,
};

struct call {
    struct sandbox *sandbox;
    const struct trap *trap;
    struct notification notification;
};

struct resolved {
    char path[PATH_MAX];
    mode_t type;  /* 0 if it is absent */
    bool is_moot; /* it has no name, or the call will fail before a Mac would ask the profile */
};

/* kernel_check.c */

/* 0; or an errno, once the denial is logged. */
int check_request(const struct call *call, const struct model_request *request, const char *target);
/* The same for a file, under the name that it would have on a Mac. */
int check_file(const struct call *call, const struct model_request *request);
enum model_target check_target(const struct call *call, pid_t pid);

/* kernel_files.c */

void resolve_text(const struct call *call, int dir, const char *text, bool follows, struct resolved *file);
int on_open(const struct call *call);
int on_access(const struct call *call);
int on_file(const struct call *call);
int on_chmod(const struct call *call);
int on_create(const struct call *call);
int on_move(const struct call *call);
int on_ioctl(const struct call *call);

/* kernel_sockets.c */

int on_bind(const struct call *call);
int on_listen(const struct call *call);
int on_connect(const struct call *call);
int on_send_message(const struct call *call);

/* kernel_processes.c */

/* A duplicate of a process's descriptor, or -1. */
int borrow_fd(pid_t thread, int fd);
int on_kill(const struct call *call);
int on_limit(const struct call *call);

/* kernel_log.c. Any thread may call these. */

struct kernel_log *log_make(void);
void log_add(struct kernel_log *log, const char *message);
/* As `log show --style ndjson` does. */
void log_show(struct kernel_log *log, time_t seconds, const char *text, struct buffer *output);
