/* The jail that this machine gives, and what that jail is able to do. */
#pragma once

#include "base/error.h"
#include "base/strv.h"

#include <stdint.h>

/* A caller that needs an ability which the jail lacks refuses, or says what it leaves out. */
enum jail_ability {
    JAIL_CAN_BIND = 1 << 0,        /* show one directory at another's path */
    JAIL_CAN_SEE_DENIALS = 1 << 1, /* all of them: without it, an empty list does not mean "none" */
    JAIL_CAN_TRACE = 1 << 2,       /* report permitted accesses: jail_plan.traced and .watched */
    JAIL_CAN_SUBSTITUTE = 1 << 3,  /* serve other text in place of a file's */
    JAIL_CAN_CARVE_OUT = 1 << 4,   /* withhold a part of a directory that is granted */
    JAIL_CAN_INTERCEPT = 1 << 5,   /* lead any client's connections to the granted hosts */
    JAIL_CAN_PROXY = 1 << 6,       /* the same, for clients that heed the proxy variables */
};

struct jail_host {
    const char *tier; /* for people and records. Callers decide by the abilities */
    unsigned abilities;
    unsigned withheld; /* those that $STOCKADE_WITHHOLD took away */
    bool permits_policy_off;
    uint64_t descriptors; /* the user's limit on open files, which commands get too */
};

/*
 * Takes the tier `wanted`, else $STOCKADE_TIER, else the best that works. A tier that was asked for and does
 * not work is refused, never replaced. $STOCKADE_WITHHOLD, a list of abilities' names with commas between,
 * imitates a back end that lacks them.
 */
bool jail_host_choose(const char *wanted, struct jail_host *host, struct error *err);
/* The back end's: a host for a run that records something, and starts no command. */
struct jail_host jail_host_unused(void);
/* Without this, a plan whose policy is off is refused. scripts/check-floors.sh lets only measure/ call it. */
void jail_host_permit_policy_off(struct jail_host *host);

/* Whether it has all of these abilities. */
bool jail_host_can(const struct jail_host *host, unsigned abilities);
/* The same; if not, ERROR_REFUSED says that `what` needs a jail that can do more. */
bool jail_host_require(const struct jail_host *host, unsigned abilities, const char *what, struct error *err);
/* Adds the names of these abilities: "bind", "denials"... */
void jail_ability_names(unsigned abilities, struct strv *names);

/* Takes one of `doctor`'s findings. The remedy matters only if it is not `ok`. */
typedef void jail_finding(void *context, const char *name, bool ok, const char *detail, const char *remedy);

/* The back end's: tells what the kernel offers. Returns the version of its interface, or 0. */
int jail_host_examine(jail_finding *found, void *context);
/* The back end's: what to change if the kernel offers enough, and a trial command still fails. */
const char *jail_host_remedy(void);
