/*
 * A call: untrusted code, and all that it may do. Whoever wants such code run fills one in for call_run.
 */
#pragma once

#include "base/json.h"
#include "jail/plan.h"
#include "jail/result.h"
#include "stage/stage.h"
#include "toolchain/toolchain.h"

/* One command. A call's steps run in order, in one transaction, until one fails. */
struct call_step {
    char *name; /* "postinstall" */
    struct strv argv;
    struct strv env; /* added to the call's */
};

/* A file of which the steps get a private copy, with other text. */
struct call_shadow {
    char *path, *text; /* the path is canonical */
    /* Called with the copy, once all the steps are dead. `edited` is hostile. */
    bool (*merge)(const char *path, const char *text, const struct buffer *edited, struct error *err);
};

/* Where the caller has a say. Any of these may be NULL. They run in the thread that called call_run. */
struct call_hooks {
    /* The staged paths are locked. False skips the call: say, another process has done the work meanwhile. */
    bool (*wanted)(void *context);
    /* Another call holds a staged path, and this one has waited a while. A path in the project is relative.
     */
    void (*waiting_for_path)(void *context, const char *path);
    /*
     * The intent is signed and the stage has begun. The hook may make the call's changes there itself, and
     * set `origin` to a new reference that tells the record where they are from: no step then runs, and all
     * else goes on as after a success. False refuses the call.
     */
    bool (*replay)(void *context, struct stage *stage, json_t **origin, struct error *err);
    /*
     * Every step has succeeded and all are dead. False rolls the call back. The hook may set `note` to a new
     * reference, which goes in the stage's marker.
     */
    bool (*accept)(void *context, const struct jail_result *result, json_t **note);
    /* What it left has passed the stage's checks, and is about to be signed. False rejects it. */
    bool (*sealed)(void *context, struct stage *stage, const json_t *changes, struct error *err);
    /* As in struct jail_command. With this hook, the result has clues too. */
    void (*denied)(void *context, const struct jail_events *denials);
    /* The pool is full, and the call is about to wait. */
    void (*waiting_for_pool)(void *context);
    void *context;
};

/* {0} is empty. It owns all that it points to, but for the hooks' context. */
struct call {
    char *label;      /* for people: "esbuild@0.28.2" */
    json_t *subject;  /* for the record: what this is, and the grant that it runs under */
    uint64_t turn;    /* for a caller that takes turns; an approval holds for one turn only */
    int64_t deadline; /* on clock_ms, or 0: it waits for the pool, and runs, no later than this */
    struct call_step *steps;
    size_t step_count;
    char *cwd;
    struct strv
        env; /* call_run adds HOME (call/private_home.h) and a private TMPDIR, where this does not set them */
    struct strv secrets; /* values to keep out of the record, beside those that look like credentials */
    struct strv
        wrappers; /* NAME=TEXT: call_run writes these scripts in a directory that it puts first in PATH */
    struct strv links; /* NAME=PROGRAM: it links these there. Of two with one name, the first stands */
    /* More links, which differ from one project to the next, and so are no part of what the call is. */
    struct strv spare_links;
    struct strv link_variables; /* VARIABLE=NAME: the variable gets the path of that wrapper or link */
    /*
     * Only for a jail without substitutes, in a read-only directory "copies" beside that one: NAME=TEXT for
     * each file; paths, each of which gets a link of its own name, to its shadow if it has one;
     * VARIABLE=NAME.
     */
    struct strv copies, copy_links, copy_variables;
    struct toolchain_home home; /* what call_run puts in the private HOME */
    /* Absolute paths, see call/scratch_dirs.h; and patterns for the names of the files that belong there. */
    struct strv scratch_dirs, scratch_names;
    /* Its WRITE rules are written in place, with no rollback. call_run adds the rules for staged paths. */
    struct jail_plan plan;
    struct stage_request stage;
    struct call_shadow *shadows; /* the plan hides their paths */
    size_t shadow_count;
    /*
     * Files, relative to `cwd`. With any, the steps run in a private directory that holds snapshots of the
     * inputs, and the outputs are published from there.
     */
    struct strv inputs, outputs;
    bool reports_home; /* what the steps leave in the private HOME, and will be missed, counts as a denied
                          write */
    /* A directory above one that the call may read can be listed, and shows only the ways to those. */
    bool lists_parents;
    struct strv shown; /* directories that a listing of their parent has, though it is closed */
    enum jail_streams streams;
    /*
     * It runs under the project's profile. So it may last, and start other calls: it takes nothing from the
     * pool. Its plan and its variables describe the user, so the record has only the variables' names.
     */
    bool in_profile;
    bool ask;     /* it needs a person's approval */
    bool no_wait; /* refuse it if the pool is full */
    struct call_hooks hooks;
};

#define auto_call AUTO(call_free)

/* The step is valid until the next one is added. */
struct call_step *call_add_step(struct call *call, const char *name);
void call_free(struct call *call);
