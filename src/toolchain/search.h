/* A search for the toolchain: what is still to be looked at, and the guard on all that it makes readable. */
#pragma once

#include "base/strset.h"
#include "toolchain/toolchain.h"

/* What a path was found as. */
enum lead_kind {
    LEAD_PROGRAM,
    LEAD_PROGRAMS, /* a directory of them */
    LEAD_PREFIX,
    LEAD_LIBRARY, /* a directory or a file that a compiler or the loader reads */
    LEAD_MODULES, /* a directory of pkg-config's */
};

struct lead {
    enum lead_kind kind;
    char *path; /* with links resolved */
};

struct search {
    struct toolchain *toolchain;
    const struct toolchain_request *request;
    const char *home;
    char *project;       /* or the repository that it lies in. NULL if it holds the home */
    struct strv closed;  /* nothing that holds one of these is opened */
    struct strv trusted; /* installations in the project or a node_modules that are opened all the same */
    struct strv user_path;
    struct lead *leads; /* in the order of finding */
    size_t lead_count;
    struct strset seen;
    struct strset listed;  /* directories, */
    struct strv *listings; /* and for each its names, sorted */
};

#define auto_search AUTO(search_free)

void search_begin(struct search *search, struct toolchain *toolchain,
                  const struct toolchain_request *request);
void search_free(struct search *search);

/*
 * Where a path leads. NULL if it is absent or secret, or if the project or a package has a say in that: it
 * ends in one of them, or takes a link there. The caller frees.
 */
char *search_resolve(const struct search *search, const char *path);
/* Adds a lead, once, if the path resolves. */
void search_follow(struct search *search, enum lead_kind kind, const char *path);
/* False if it was called before with the same two. */
bool search_is_new(struct search *search, const char *what, const char *path);

/* The nearest repository at or above a path that does not hold the home, or NULL. The caller frees. */
char *search_find_repository(const char *home, const char *path);
/* Whether a directory holds the home, the project, a well-known secret or a closed directory. */
bool search_holds_too_much(const struct search *search, const char *dir);
/* Whether a script can read a resolved path already. */
bool search_covers(const struct search *search, const char *real);
void search_hide(struct search *search, const char *path);
/* Hides the entries of a directory that have a secret's name. False if it cannot be listed. */
bool search_hide_secrets_in(struct search *search, const char *dir);
/* Makes what a path leads to readable, less the secrets in it, if it resolves and does not hold too much. */
bool search_open(struct search *search, const char *path);

/* "~/x" in the home, or where an XDG variable has moved that; another relative path in `dir`. Caller frees.
 */
char *search_expand(const struct search *search, const char *dir, const char *path);
/* Adds the paths that exist, for a pattern that is expanded so. */
void search_glob(struct search *search, const char *dir, const char *pattern, struct strv *paths);
