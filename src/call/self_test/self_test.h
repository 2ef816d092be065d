/*
 * Proves a host's walls. Stockade's own program, the canary, tries each of them in a jail of each profile,
 * and then tries the same in no jail, where all must work. Call interrupt_defer first.
 */
#pragma once

#include "call/self_test/attempts.h"
#include "jail/host.h"
#include "os/user_dirs.h"

/* Of a wall's attempts, the one whose state is latest in this list decides. */
enum wall_state {
    WALL_UNTRIED, /* the host lacks what it needs, or the self-test broke off */
    WALL_HELD,
    WALL_UNPROVEN, /* its control failed */
    WALL_BREACHED,
};

struct wall_finding {
    enum wall_state state;
    char *detail; /* a sentence without its full stop; NULL if the self-test broke off */
};

/* {0} is empty. */
struct self_test {
    struct wall_finding walls[WALLS];
    struct strv layers; /* as in struct jail_result */
};

#define auto_self_test AUTO(self_test_free)

/* Remembers a pass, and forgets all of them at a failure. That is ERROR_REFUSED, and names the walls. */
bool self_test_run(const struct user_dirs *user_dirs, const struct jail_host *host, struct self_test *test,
                   struct error *err);
/* The same, unless a pass is remembered. */
bool self_test_require(const struct user_dirs *user_dirs, const struct jail_host *host, struct error *err);
void self_test_free(struct self_test *test);

/* "untried", "held", "unproven", "breached" */
const char *wall_state_name(enum wall_state state);
