/* What a project allows and denies, in stockade.json; and the user and the machine, in files of the same
 * format. See docs/policy.md. */
#pragma once

#include "os/user_dirs.h"
#include "policy/grant.h"
#include "policy/identity.h"

#define POLICY_FILE "stockade.json"
/* In Stockade's configuration directory. */
#define POLICY_USER_FILE "policy.json"
#define POLICY_MACHINE_FILE USER_DIRS_MACHINE_POLICY

enum policy_denial {
    POLICY_NOT_DENIED,
    POLICY_DENY_SCRIPTS,
    POLICY_DENY_CATALOG,
};

/* A grant, and the package that it was given to. */
struct policy_allowance {
    bool any_version; /* the registry's package of that name; the next three are then NULL */
    char *origin;     /* see identity_origin */
    char *version;    /* may be NULL */
    char *checksum;   /* may be NULL */
    json_t *grant;    /* checked */
};

struct policy_entry {
    char *name;
    char *range; /* NULL for every version. An entry with one only denies or blocks */
    enum policy_denial denial;
    bool blocked;
    json_t *ignored; /* the denials that are expected: checked, or NULL */
    char *notes;     /* may be NULL */
    struct policy_allowance *allowances;
    size_t allowance_count;
};

/* {0} is an empty policy. */
struct policy {
    struct policy_entry *entries; /* sorted by name, then by range */
    size_t entry_count;
    bool strict; /* every build is as under --strict */
    /* The entries for ".": checked, or NULL. stockade.json has one entry, and the user's file one for each
     * root. */
    json_t *project, *projects;
    char *schema; /* "$schema", for editors; may be NULL */
    char *file;   /* that it was loaded from, and is saved to */
    char *name;   /* of that file, for people */
    /*
     * Of the user's: the root of the project that it was loaded for, or NULL. Its file has the source of a
     * local package as an absolute path, since a relative one means another package in each project.
     */
    char *base;
    struct policy *user;    /* of a project's: the user's, which adds to it. May be NULL */
    struct policy *machine; /* of a project's: the machine's, which grants nothing. May be NULL */
};

#define auto_policy AUTO(policy_free)

/* Reads the stockade.json of a project's root; none gives an empty policy. Every failure is ERROR_INPUT, and
 * leaves the policy to be freed. */
bool policy_load(struct policy *policy, const char *root, struct error *err);
/* The same for the user's policy. `root` is the project's, or NULL. */
bool policy_load_user(struct policy *policy, const char *root, const struct user_dirs *user_dirs,
                      struct error *err);
/* The same for the machine's, which may grant nothing. */
bool policy_load_machine(struct policy *policy, struct error *err);
/* Adds the user's and the machine's to a project's. */
bool policy_load_outer(struct policy *policy, const char *root, const struct user_dirs *user_dirs,
                       struct error *err);
/* All three. With no `root`, the project's is empty. */
bool policy_load_all(struct policy *policy, const char *root, const struct user_dirs *user_dirs,
                     struct error *err);
/* The same for a parsed file. Messages start with a JSON path. */
bool policy_from_json(struct policy *policy, const json_t *root, struct error *err);
/* Drops all that is no restriction. The user's policy stays whole. */
void policy_keep_denials(struct policy *policy);
/* Sorted, and without the empty entries. */
json_t *policy_to_json(const struct policy *policy);
/* Replaces its file. Hold the lock from before it is loaded until after this. */
bool policy_save(const struct policy *policy, struct error *err);
/* Waits until no other process edits this project's policy. Closing the descriptor releases the lock. */
int policy_lock(const char *root, struct error *err);
/* The same for the user's, whose directory this makes. Of both locks, take the project's first. */
int policy_lock_user(const struct user_dirs *user_dirs, struct error *err);
void policy_free(struct policy *policy);
void policy_allowance_free(struct policy_allowance *allowance);

/* An origin with a local package's source made absolute, or a path from the root. The caller frees. */
char *policy_rebase_origin(const char *origin, const char *root, bool absolute);
/* The entry for every version, or NULL if there is none. */
struct policy_entry *policy_find(const struct policy *policy, const char *name);
/* The same for a range, which is compared as text and may be NULL. */
struct policy_entry *policy_find_range(const struct policy *policy, const char *name, const char *range);
/* The first of all the entries of a name, which lie together; and how many they are. */
struct policy_entry *policy_find_all(const struct policy *policy, const char *name, size_t *count);
/* Adds an empty entry if there is none, which invalidates pointers to the other entries. */
struct policy_entry *policy_find_or_add(struct policy *policy, const char *name);
/* The same for a range. */
struct policy_entry *policy_find_or_add_range(struct policy *policy, const char *name, const char *range);
/* NAME or NAME@RANGE. The caller frees. */
char *policy_entry_key(const struct policy_entry *entry) __attribute__((returns_nonnull));
bool policy_allowance_fits(const struct policy_allowance *allowance, const struct identity *identity);
/* Whether it was written for the same kind of source, and so perhaps for an earlier release. */
bool policy_allowance_is_akin(const struct policy_allowance *allowance, const struct identity *identity);
