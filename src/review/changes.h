/* What a review has found. docs/review.md says what each kind means. */
#pragma once

#include "base/strv.h"

/* The gains come first, the gravest at the top. */
enum change_kind {
    CHANGE_BLOCKED,
    CHANGE_CODE,
    CHANGE_ORIGIN,
    CHANGE_SCRIPT,
    CHANGE_COMMANDS,
    CHANGE_GRANT,
    CHANGE_RESTRICTION,
    CHANGE_IGNORE,
    CHANGE_LAPSE,
    CHANGE_UNKNOWN,
    /* Calm, and worth a line each. */
    CHANGE_RENEWED,
    CHANGE_NAMED_HOST,
    /* Calm, and only counted. */
    CHANGE_UPDATED,
    CHANGE_ADDED,
    CHANGE_REMOVED,
    CHANGE_POLICY,
    CHANGE_KINDS,
};

struct change_detail {
    char *label; /* Stockade's own words */
    char *text;  /* hostile */
};

struct change {
    enum change_kind kind;
    const char *summary; /* a constant that follows the name: "gains a script" */
    /* These are hostile, and all but the name may be NULL. */
    char *name, *version, *previous;
    char *remedy; /* a `stockade allow` line */
    struct change_detail *details;
    size_t detail_count;
};

/* {0} is empty. */
struct changes {
    struct change *items;
    size_t count;
};

#define auto_changes AUTO(changes_free)

/* What a change is about: a package, a key of the policy, or a file. */
struct change_subject {
    const char *name, *version, *previous;
};

/* The pointer is valid until the next is added. Here and in a detail, each URL loses its login. */
struct change *changes_add(struct changes *changes, enum change_kind kind, struct change_subject subject,
                           const char *summary) __attribute__((returns_nonnull));
void change_add_detail(struct change *change, const char *label, const char *text);
/* By kind, then by name. */
void changes_sort(struct changes *changes);
size_t changes_count_gains(const struct changes *changes);
void changes_free(struct changes *changes);

static inline bool change_is_gain(const struct change *change)
{
    return change->kind < CHANGE_RENEWED;
}
