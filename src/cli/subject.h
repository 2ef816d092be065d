/* The package that `allow`, `deny` and `explain` are asked about, and the project around it. */
#pragma once

#include "cli/command.h"
#include "policy/permit.h"
#include "policy/policy.h"
#include "scripts/script_context.h"

enum subject_need {
    SUBJECT_TO_READ,
    SUBJECT_TO_EDIT, /* the project's policy is locked until subject_free */
};

struct subject {
    const char *word;     /* as typed: NAME, NAME@VERSION or a location in the tree */
    char *name, *version; /* its parts; `version` may be NULL */
    bool is_project;      /* the word is ".": the project's own code. The tree is then not read */
    /*
     * There is no project, or --release was given. `project` and its policy are then empty, and the tree
     * holds the releases that were built outside any: see tree/releases.h.
     */
    bool outside;
    const char *release; /* the value of --release, or NULL */
    struct project project;
    struct user_dirs user_dirs;
    struct policy policy; /* with the user's */
    struct tree tree;     /* empty if nothing is installed or locked */
    /* The packages that the word means, nearest the root first; and those that only share the name. */
    const struct tree_package **packages, **namesakes;
    size_t count, namesake_count;
    bool locked, user_locked;
    int lock, user_lock;
};

#define auto_subject AUTO(subject_free)

/* clang-format off */
#define SUBJECT_RELEASE_OPTION {"release", "ID", "the release that a report gave this ID, built globally or for npx"}
/* clang-format on */

bool subject_is_project(const struct arguments *args);
/* Reads the command's one operand. That no package matches it is no failure. */
bool subject_open(struct subject *subject, const struct arguments *args, enum subject_need need,
                  struct error *err);
/*
 * Goes by the lockfile in place of node_modules, and says so, if the word picks a release there that is not
 * installed: as on the branch of an upgrade. Unless `always`, only if it picks none that is installed.
 */
void subject_follow_lockfile(struct subject *subject, bool always);
/* Locks the user's policy too, and reads it anew. */
bool subject_edit_user(struct subject *subject, struct error *err);
void subject_free(struct subject *subject);
/* Fails: says that the package is not installed, with a near name or else the advice. */
bool subject_missing(const struct subject *subject, const char *advice, struct error *err);
/* The words that mean this package and no namesake: its place, or its ID. The caller frees. */
char *subject_word_for(const struct tree_package *package);
/* Whether the word could name a dependency that is installed later. */
bool subject_is_installable(const struct subject *subject);
/* Where a grant's paths lead for a package, or (NULL) for one that is not installed. */
void subject_anchors(const struct subject *subject, const struct tree_package *package,
                     struct script_anchors *found);
/* As granted_links_describe. */
void subject_describe_links(const struct subject *subject, const struct tree_package *package,
                            const struct identity *identity, const struct permit *permit,
                            struct strv *notices);
