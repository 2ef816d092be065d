/* One dependency's part in the script phase: whether it is due, the work, and how that ended. */
#pragma once

#include "cache/report.h"
#include "call/run.h"
#include "policy/decide.h"
#include "scripts/remedy/early_denials.h"
#include "scripts/remedy/missed.h"
#include "scripts/script_context.h"
#include "scripts/start_state.h"

enum job_status {
    JOB_DUE,
    JOB_RUNNING,
    JOB_BUILT,
    JOB_UP_TO_DATE,
    JOB_SKIPPED, /* the project does not want its scripts run */
    JOB_BLOCKED, /* a package that it needs was not built */
    JOB_FAILED,
    JOB_REFUSED,
    JOB_INTERRUPTED,
    JOB_UNRESOLVED,
    JOB_STATUSES,
};

/* What all the jobs of a run share. It owns nothing. */
struct job_terms {
    const struct script_context *context;
    const struct catalog *catalog;
    const struct policy *policy;
    struct invocation *invocation; /* needed from job_work on */
    const struct fetch_facts *fetch;
    bool strict, force, no_cache;
    const char *strict_cause; /* "--strict", with the policy that requires it */
    /* This process is in a jail. Scripts are its plain children: no grant, stage, cache or run. */
    bool enclosed;
    bool any_names;   /* a name that fits no package is no error */
    bool scripts_off; /* nothing is due */
    bool relink; /* as in an install, linked directories are always due: their sources may have changed */
    uint64_t seconds; /* for each script; 0 is the jail's default */
};

/* What a job's thread waits for, as a clause: it stores one, and the phase takes and frees it. */
typedef _Atomic(char *) job_wait;

struct job {
    const struct job_terms *terms;
    struct tree_package *package;
    enum job_status status;
    char *reason;      /* a clause that says why it has that status, or NULL */
    int script_status; /* the exit code of its last script */
    struct decision decision;
    struct hash fingerprint;
    bool was_built; /* an earlier build stands, and a failure leaves it in place */
    enum start_state start;
    bool restarts;      /* its scripts have to start from its tarball */
    struct strv areas;  /* the directories that the earlier build changed */
    struct strv caches; /* those that its call may only add to */
    bool dropped; /* it is optional and was not built, which is no failure; under npm it leaves the tree */
    char *abi;    /* of the Node that an addon of that build needs, or NULL */
    struct cache_report cache;
    const struct prepare *pack;  /* NULL; or the package is not installed yet, and the job is to pack it */
    job_wait *wait;              /* needed by job_work */
    struct early_denials *early; /* the same */
    struct missed missed;
    struct outcome outcome;        /* its `changes` are only those that were dropped */
    struct jail_events unexpected; /* those of its denials that nothing ignores */
};

/* Decides what the package may do, and whether it is due. It changes no file. */
void job_plan(struct job *job, const struct job_terms *terms, const struct tree *tree,
              struct tree_package *package);
/* A job that is up to date becomes due if its addon was built for another Node than the running one. */
void job_check_abi(struct job *job);
/* Decides, for a job that is due in an install, whether it `restarts`. */
void job_check_originals(struct job *job, const struct tree *tree, const struct user_dirs *user_dirs);
/* Whether it starts from a copy of its package that the manager has unpacked for this. */
bool job_has_pristine(const struct job *job);
/* For a job that did not build its package: notes, if that is known, that the package is only unpacked. */
bool job_note_unbuilt(const struct tree *tree, const struct job *job, struct error *err);
/* Before the job runs: adds a notice for each granted path that leads through a link. */
void job_describe_links(struct job *job);
/* The threads_function that builds its argument, a job that is due. */
void job_work(void *argument);
/* Whether its scripts ran to a good end, whatever became of their work. */
bool job_exited_well(const struct job *job);
/* The denials to report and to mend: all of them if a script has failed, else the unexpected. */
const struct jail_events *job_denials(const struct job *job);
void job_end(struct job *job, enum job_status status, const char *reason);
void job_free(struct job *job);

/* "built", "up-to-date" and so on, as `build --json` has them. */
const char *job_status_name(enum job_status status);
/* The exit code that a job calls for. */
int job_exit_code(const struct job *job);
