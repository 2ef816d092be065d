/*
 * The supervisor answers a command's trapped calls, so it is the process that parses what a script sends.
 * Where the kernel can decide a call, the supervisor lets it, and only takes note. Where the kernel cannot,
 * the supervisor asks the broker, with its own copy of the arguments.
 *
 * It holds no key and none of the user's variables, and cannot be dumped. Its Landlock domain is the
 * command's with /proc and the cgroups added, and its seccomp filter lets it make no socket or process, and
 * change no file.
 */
#pragma once

#include "jail/event_log.h"
#include "jail/launch.h"
#include "jail/linux/broker/request.h"
#include "jail/linux/rules.h"
#include "jail/linux/supervisor/seccomp_notify.h"
#include "jail/linux/supervisor/watches.h"

/* A process that believes it has entered a redirected directory. */
struct pretended_cwd {
    pid_t thread;
    char *real, *path;
};

struct supervisor {
    const struct launch *launch;
    const struct jail_plan *plan; /* the launch's */
    struct rules rules;
    struct event_log log;
    struct write_logger logger;
    int broker;          /* the channel */
    bool is_permissive;  /* see permissive.h */
    struct strv parents; /* directories that the script made on the way to a granted path */
    bool has_private_dirs;
    size_t temporary_made, temporary_live; /* see private_names.h */
    size_t redirected;
    struct pretended_cwd pretended[8];
    /* See proc_view.h. */
    bool is_misnumbered; /* the jail has a pid namespace, and the machine's /proc */
    pid_t
        machine_ids[1024]; /* a guess at the machine's number for each of the jail's, from the last listing */
    pid_t highest_listed;
    struct watches watches;
};

static inline void supervisor_init(struct supervisor *supervisor, const struct launch *launch)
{
    *supervisor = (struct supervisor){.launch = launch,
                                      .plan = &launch->plan,
                                      .log = {.channel = launch->fds[LAUNCH_EVENTS],
                                              .plan = &launch->plan,
                                              .hides_denials = launch->hides_denials},
                                      .logger = launch_logger(launch, WRITE_LOG_SEEN),
                                      .broker = -1};
}
