/* Finding the runs that held a package, among the user's own and in exported bundles. */
#pragma once

#include "call/search/found_run.h"
#include "os/user_dirs.h"

/* Where a copy of a run was read. Of two copies, the one with the later value is believed. */
enum search_trust {
    SEARCH_INVALID, /* in a bundle that does not verify with any of the keys */
    SEARCH_UNCHECKED,
    SEARCH_OWN,
    SEARCH_VERIFIED,
};

struct searched_run {
    struct found_run found;  /* the copy that is believed; but one that holds the package comes first */
    enum search_trust trust; /* of that copy */
    bool own;
    struct strv bundles; /* those with a copy. If the one that is believed is in a bundle, that is first */
};

struct search_problem {
    char *run, *bundle; /* either may be NULL */
    char *text;
};

/* Set `named`; the rest starts as zero. */
struct run_search {
    const struct package_range *named;

    struct searched_run *runs; /* whether or not they held the package; each once, after run_search_finish */
    size_t run_count;
    struct search_problem *problems;
    size_t problem_count;
    size_t bundles, verified_bundles;
    json_t *own_answers; /* of the user's inventories that have been read */
};

#define auto_run_search AUTO(run_search_free)

/* A directory of runs. What cannot be read there becomes a problem, and the search goes on. */
struct search_place {
    int dir;            /* the bundle, or the state directory */
    const char *bundle; /* its path, or NULL */
    enum search_trust trust;
    json_t *answers; /* of the inventories that were read there; starts as an empty object */
};

/* Searches a journal. `head` is the hash of its last line, where a manifest gives that; else NULL. */
void run_search_journal(struct run_search *search, const struct search_place *place, const char *id, int fd,
                        const char *head);
void run_search_add_problem(struct run_search *search, const char *bundle, const char *run, const char *text);
/*
 * Calls `work` for each item, on several processors. Each thread has a search of its own, and what they find
 * is added in the order of the items.
 */
typedef void run_search_work(struct run_search *search, const char *item, const void *context);
void run_search_each(struct run_search *search, const struct strv *items, run_search_work *work,
                     const void *context);
void run_search_own_runs(struct run_search *search, const struct user_dirs *user_dirs);
/* Sorts the runs, oldest first, and makes one of the copies of each. */
void run_search_finish(struct run_search *search);
void run_search_free(struct run_search *search);

struct run_search_totals {
    size_t held;
    size_t installs; /* the runs that had a tree, or may have had one, or that held the package */
    size_t only_scripts, unknown; /* of those: how many may have held it, or more of it, and cannot tell */
    const char *since;            /* when the first install started, or NULL */
};

struct run_search_totals run_search_totals(const struct run_search *search);
/* docs/runs.md has the fields. */
json_t *run_search_to_json(const struct run_search *search);
