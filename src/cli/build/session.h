/* The inside of a struct build_session, for build.c and the files beside it. */
#pragma once

#include "cli/build/block.h"
#include "cli/build/build.h"
#include "cli/build/own.h"
#include "cli/build/packing_fetch.h"
#include "cli/build/run.h"
#include "cli/output/build_report.h"
#include "scripts/project/enclosing.h"

struct build_session {
    struct project *project;
    struct user_dirs user_dirs;
    struct catalog catalog;
    struct policy policy;
    struct fetch_request request; /* of an install */
    struct packing_fetch packing;
    struct fetch_facts fetch;
    bool refetched; /* the manager has been asked for pristine copies */
    struct tree tree;
    struct script_context context; /* opened only when there is something to run */
    struct job_terms terms;
    char *strict_cause; /* of `terms`, if a policy requires --strict */
    struct jail_host host;
    struct enclosing enclosing; /* if `terms.enclosed` */
    uint64_t jobs;
    bool json;
    struct strv notices; /* about the tree as a whole, for --json */
    struct build_own own;
    struct build_consent consent;
    struct build_block block;
    bool granted;                  /* the user has just allowed something, so the phase runs again */
    const struct strv *only;       /* the packages that `build` names, or NULL */
    struct invocation *invocation; /* while the run is open: see run.h */
    char *run_id;                  /* NULL if nothing was due */
    struct build_record record;
};

/* Says each notice, unless it has been said. */
void build_session_notify(struct build_session *session, const struct strv *notices);
void build_session_tell_of_saved(struct build_session *session);
/* Locks the project, and recovers from any crashed run there. */
bool build_session_lock(struct build_session *session, struct error *err);
/* Sweeps the links that builds have left, and brings their records up to date. */
bool build_session_tidy(struct build_session *session, struct error *err);
/* Reads `tree`, and takes out what a package has put there to gain by. */
bool build_session_guard(struct build_session *session, struct error *err);
/* Whether the session in `context` has a tree, and it passes that guard. It is forgotten again. */
bool build_session_check_bins(void *context);
void build_session_forget_tree(struct build_session *session);
void build_session_say_result(const struct build_session *session, struct build_report *report);
/* With --json, the result of one that ends before the dependencies' turn. */
void build_session_say_early_result(const struct build_session *session);
/* As build_run_close. If a block has refused the session, it then gives the result for --json, once. */
int build_session_end(struct build_session *session, int code, struct error *err);
