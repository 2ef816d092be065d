/* Runs one command confined, watches it, and ends its whole process tree. Only govern/ calls jail_run. */
#pragma once

#include "base/buffer.h"
#include "jail/plan.h"
#include "jail/result.h"

struct jail_command {
    const struct strv *argv; /* argv[0] is looked for in the PATH of `env` */
    const struct strv *env;  /* all of it: the jail adds nothing */
    const char *cwd;
    enum jail_tier tier;
    /*
     * An empty private directory, or one that an earlier command of the same call used. The jail keeps its
     * own files in SCRATCH/jail. The caller makes and grants HOME and TMPDIR, beside that.
     */
    const char *scratch;
    /*
     * False: no standard input, and both outputs go to jail_result.output. True: all three are relayed to and
     * from this process's own, through pipes, with escapes made plain where ours is a terminal.
     */
    bool relay;
    /* From jail_new_tag. Every process of the jail carries it, and cannot shed it. */
    uint64_t tag;
    /* A cgroup's directory for the command to start in, or NULL. With one, memory has no rlimit. */
    const char *cgroup;
    /* A directory, or NULL. The first write that is denied there ends the command, as JAIL_INTERRUPTED. */
    const char *tripwire;
};

/*
 * Returns true once the command has run and every process of it is confirmed dead; `result` says how it
 * ended. Its lists and output are added to, so that one result can serve several commands. False is
 * ERROR_REFUSED if nothing was started, and ERROR_UNRESOLVED if a process may still be alive.
 *
 * The calling process is the supervisor meanwhile. It has one thread, starts no other child, and has called
 * interrupt_defer. The keeper process inherits its descriptors, so a lock that it holds with flock lasts
 * until the tree is dead, even if the caller is killed.
 */
bool jail_run(const struct jail_plan *plan, const struct jail_command *command, struct jail_result *result,
              struct error *err);

uint64_t jail_new_tag(void);
/* Kills whatever still carries the tag, after a crash that took both supervisor and keeper. */
bool jail_end_tag(uint64_t tag, struct error *err);
