/* A call: untrusted code, and all that it may do. Whoever wants such code run fills one in for govern_call.
 */
#pragma once

#include "base/json.h"
#include "jail/plan.h"

/* One command. A call's steps run in order, in one transaction, until one fails. */
struct call_step {
    char *name; /* "postinstall" */
    struct strv argv;
    struct strv env; /* added to the call's */
};

struct call {
    char *label;     /* for people: "esbuild@0.28.2" */
    json_t *subject; /* for the record: what this is, and the grant that it runs under */
    struct call_step *steps;
    size_t step_count;
    char *cwd;
    struct strv env; /* the road adds a private HOME and TMPDIR, where this does not set them */
    /* Its WRITE rules are written in place, with no rollback. The road adds the rules for staged paths. */
    struct jail_plan plan;
    bool relay; /* see jail_command */
};
