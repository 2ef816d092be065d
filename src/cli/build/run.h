/*
 * The run of an install or a build: one journal for what it held, the project's own scripts and the
 * dependencies'. Every fetch has one. A build has one if something runs, or if its tree is not the one that
 * was last recorded in its project.
 */
#pragma once

#include "journal/inventory.h"
#include "scripts/phase.h"

struct block_findings;
struct build_session;

/* What the run is to say of the tree. {0} is nothing. */
struct build_record {
    char *id; /* of the last run that was opened, or NULL */
    struct inventory inventory;
    char *unread; /* why there is no inventory, or NULL */
    json_t *plan; /* from held_plan, or NULL */
    bool tree_written, plan_written;
    bool building;        /* the dependencies' turn has come */
    struct error failure; /* of kind 0, or why a tree could not be recorded */
};

void build_record_free(struct build_record *record);

/*
 * Records a tree that has just been read, before anything is refused or removed. For one that could not be
 * read, `tree` is NULL and `cause` says why. A failure is kept for build_run_note_plan and build_run_close,
 * so that the caller still guards the tree.
 */
void build_run_note_tree(struct build_session *session, const struct tree *tree, const struct error *cause);
/* The same for a tree that is being refused, whether or not anything was fetched. `blocked` may be NULL. */
void build_run_note_refused(struct build_session *session, const struct tree *tree, const struct error *cause,
                            const struct block_findings *blocked);
/* Records what is to become of the dependencies' scripts. Nothing may run if this fails. */
bool build_run_note_plan(struct build_session *session, const struct phase *phase, struct error *err);

/* The open run of the session in `context`, for something that is due. This starts one if there is none. */
struct invocation *build_run_open(void *context, struct error *err);
/*
 * Ends the run, if one is open, with `code`: an exit code, or -1 with an error. Returns that; or, if the end
 * cannot be signed, recovers what it can and returns -1.
 */
int build_run_close(struct build_session *session, int code, struct error *err);
