/* All that a package, or the project's own code, would have to be granted, from its denials and from what it
 * missed. */
#pragma once

#include "scripts/remedy/risk.h"
#include "scripts/remedy/trouble.h"

/* Nobody reads a longer line before pasting it. */
enum {
    WANTS_MOST = 40
};

struct want {
    const char *flag; /* of `allow` */
    char *value;      /* as it is typed */
    enum risk risk;
};

/* Do not copy the struct. What the trouble points to must outlive it. */
struct wants {
    struct want *items;
    size_t count;
    bool too_many; /* its denials alone take more than WANTS_MOST */
    struct trouble trouble;
    struct script_anchors found;
    char *word; /* that picks this package, and no other of its name, for `allow` and `deny` */
};

#define auto_wants AUTO(wants_free)

void wants_find(struct wants *wants, struct trouble trouble);
void wants_free(struct wants *wants);

/* Each adds the flags, with their values, that mend one thing; or returns a clause that says why none can. */
const char *wants_for_denial(const struct wants *wants, const struct jail_event *denial, struct strv *words);
const char *wants_for_missed(const struct wants *wants, const struct missed_item *item, struct strv *words);
/* Adds the flags and values of the wants whose risk is below `limit`. */
void wants_list(const struct wants *wants, enum risk limit, struct strv *words);

/* Lines that are safe to paste into a shell. The caller frees. */
char *wants_allow_line(const struct wants *wants, const struct strv *words);
/* `command` is "deny" or "ignore". */
char *wants_line(const struct wants *wants, const char *command);
/* Whether a name could pass for the report's own words, or would not survive a paste into every shell. */
bool wants_is_deceptive(const char *name);
