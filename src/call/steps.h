/* Turns a call that is admitted into jailed commands: the only caller of jail_run. */
#pragma once

#include "call/call.h"
#include "call/invocation.h"
#include "call/outcome.h"
#include "jail/jail.h"
#include "pool/lease.h"

struct steps {
    struct invocation *invocation;
    const struct call *call;
    const struct lease *lease;
    struct jail_supervisor *supervisor; /* for the first step */
    const char *work;                   /* the private directory to run in, or NULL for the call's cwd */
    struct stage *stage;
    struct jail_plan plan; /* less the stage's views */
    struct strv env;
    char *home;         /* the private one */
    char *scratch_dirs; /* what backs the call's, or NULL */
    struct strv vacant; /* with none, the real ones that are staged */
    char *shadows;      /* what backs the call's, or NULL */
    char *copies;       /* in a jail without substitutes: see call/copies.h. Else NULL */
};

#define auto_steps AUTO(steps_free)

/* Makes the private directories, and begins the stage. Set the fields down to `work` before. */
bool steps_prepare(struct steps *steps, struct stage *stage, struct error *err);
/* Runs the steps until one fails, and fills in the outcome's step and result. It fails as jail_run does. */
bool steps_run(const struct steps *steps, struct outcome *outcome, struct error *err);
void steps_free(struct steps *steps);
