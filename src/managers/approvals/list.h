/*
 * A project's list of the packages whose scripts may run, as one version of one tool reads it. Each manager's
 * approvals.c fills it. docs/approvals.md has the rules.
 */
#pragma once

#include "managers/project.h"
#include "tree/tree.h"

enum verdict {
    VERDICT_NONE, /* no entry, or one that is neither true nor false, such as pnpm's placeholder */
    VERDICT_APPROVED,
    VERDICT_REFUSED,
    VERDICT_BARRED, /* refused, in a way that a strict setting does not take for a decision */
};

enum approval_form {
    APPROVAL_VERDICTS, /* {KEY: true or false} */
    APPROVAL_BUILT,    /* {KEY: {"built": true or false}} */
    APPROVAL_BUILD,    /* {KEY: {"build": true or false}} */
    APPROVAL_ALLOWED,  /* [KEY] */
    APPROVAL_EXCLUDED, /* [KEY] */
};

struct approval_entry {
    char *key;
    const char *list; /* one of `lists` */
    enum verdict verdict;
};

struct approvals;

/* A package that is being looked up. */
struct approval_query {
    const struct approvals *approvals;
    const struct tree *tree;
    const struct tree_package *package;
    const char *key; /* from key_of */
};

/* Start from {0}, which lets every script run. */
struct approvals {
    struct approval_entry *entries;
    size_t count;
    struct strv lists;    /* where the entries are: "allowScripts in package.json" */
    struct strv warnings; /* about lists that the project has, and that do not count */
    char *home;           /* the list in which a package is approved; NULL if there is none */
    enum approval_form home_form;
    const char *prefix; /* what a key follows there, or NULL */

    bool exclusive;     /* a package with no entry stays unbuilt */
    bool approval_wins; /* over a refusal that matches too */

    const char *strict;     /* the setting that fails an install, or NULL */
    unsigned strict_on;     /* a bit for each verdict on which it does */
    bool strict_halts;      /* it does so before any script runs, and not after all have */
    bool strict_on_omitted; /* it also counts what the lockfile has and the install left out */
    unsigned prepare_on;    /* a bit for each verdict on which a git package that needs `prepare` halts */

    unsigned dialect; /* for these two */
    /* The key that would approve the package, or NULL if none can. The caller frees. */
    char *(*key_of)(const struct approval_query *query);
    bool (*matches)(const struct approval_query *query, const struct approval_entry *entry);
    const char *keyless; /* why a package may have no key */
};

#define auto_approvals AUTO(approvals_free)

void approvals_free(struct approvals *approvals);
/* Adds the entries of a setting's value, which may be absent. Fails if it has another form. */
bool approvals_add(struct approvals *approvals, const char *list, json_t *value, enum approval_form form,
                   struct error *err);
void approvals_set_home(struct approvals *approvals, const char *list, enum approval_form form);
/* Warns that the project's manager passes over a list. */
void approvals_ignore(struct approvals *approvals, const struct project *project, const char *list);
/* The entry that decides on a package, or NULL. */
const struct approval_entry *approvals_find(const struct approval_query *query);
/* The line of `home` that approves a key. The caller frees. */
char *approvals_line(const struct approvals *approvals, const char *key);

/* Whether an untrusted project's list was read by the assumed version, for want of any other. */
bool approvals_version_was_assumed(const struct project *project);
/* Fails if the manager was asked, and its version is unknown. */
bool approvals_need_version(const struct project *project, struct error *err);
/* Whether a switch of the manager's is on. */
bool approvals_setting_is_on(const struct project *project, const char *name, bool by_default);
/* Whether the registry was asked for the package by its name. What the package claims has no part in that. */
bool approvals_name_holds(const struct approval_query *query);
/* Whether the text is exact versions joined by "||"; and whether `version` is one of those. */
bool approvals_are_versions(const char *text);
bool approvals_has_version(const char *text, const char *version);
/* Whether a list decides anything about the package. */
bool approvals_is_subject(const struct tree_package *package);
