/* A grant as a list of needs, each of which the search can take away on its own. */
#pragma once

#include "policy/permit.h"
#include "policy/state.h"

/* With more needs than this, each of which takes a run to prove, whole scopes are tried in place of paths. */
enum {
    NEEDS_MOST_NARROW = 24
};

/* In the order of their text, which is how a record lists them. */
enum need_kind {
    NEED_CACHE,       /* "cache DIRECTORY", relative to the home */
    NEED_HOST,        /* "host HOST" */
    NEED_NETWORK,     /* "network": any public host */
    NEED_READ_PATH,   /* "read PATH", with an anchored path */
    NEED_READ_SCOPE,  /* "read.project" */
    NEED_WRITE_PATH,  /* "write PATH" */
    NEED_WRITE_SCOPE, /* "write.deps" */
};

/* Owns nothing. */
struct need {
    enum need_kind kind;
    const char *name; /* the directory, host or path; NULL for a whole scope or the network */
    unsigned scope;   /* one enum scope, for the two kinds that name one; else 0 */
};

/* {0} is empty. */
struct needs {
    struct need *items;
    size_t count;
    struct strv names; /* the strings that the items point to */
};

#define auto_needs AUTO(needs_free)
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name to declare */
#define needs_foreach(item, needs)                                                                           \
    for (const struct need *item = (needs)->items; item && item < (needs)->items + (needs)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Orders needs as strcmp would order their text. */
int need_compare(const struct need *a, const struct need *b);
/* Whether `wide` permits all that `narrow` does. */
bool need_covers(const struct need *wide, const struct need *narrow);
/* The cheapest state that covers the need. */
struct state need_state(const struct need *need);
/* The need's text, as a JSON string. */
json_t *need_to_json(const struct need *need);

/* Adds a copy. */
void needs_add(struct needs *needs, const struct need *need);
void needs_add_all(struct needs *needs, const struct needs *more);
void needs_add_hosts(struct needs *needs, const struct strv *hosts);
void needs_free(struct needs *needs);

bool needs_has(const struct needs *needs, const struct need *need);
/* Whether the lists have the same needs in the same order. */
bool needs_equal(const struct needs *a, const struct needs *b);
/* Whether one of the needs permits all that `need` does. */
bool needs_cover(const struct needs *needs, const struct need *need);
struct state needs_state(const struct needs *needs);
json_t *needs_to_json(const struct needs *needs);

/* Sorts the list, and drops each need that another covers. */
void needs_tidy(struct needs *needs);
/* Sorts the list. Past NEEDS_MOST_NARROW, each path is replaced by its scope, if the scope covers it. */
void needs_coarsen(struct needs *needs);

/* Adds the grant's needs, and tidies the list. */
void needs_from_grant(const struct grant *grant, struct needs *needs);
/* Fills an empty grant. False if no single grant can express these needs. */
bool needs_to_grant(const struct needs *needs, struct grant *grant);
/* Adds the needs to a permit, which can express any combination. */
void needs_to_permit(const struct needs *needs, struct permit *permit);
