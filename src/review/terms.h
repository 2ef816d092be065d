/* What a permit gives, item by item and for every system, so that two can be compared by what they cover. */
#pragma once

#include "policy/permit.h"
#include "review/changes.h"

enum term_kind {
    TERM_WRITE,
    TERM_READ,
    TERM_ANY_HOST,
    TERM_HOST, /* a policy's, which may be private */
    TERM_PUBLIC_HOST,
    TERM_ENV,
    TERM_BIN,
};

struct term {
    enum term_kind kind;
    unsigned scope;   /* one whole scope to read or write, or 0 */
    char *value;      /* else the anchored path, the host or the name */
    unsigned systems; /* a bit for each enum grant_os */
};

/* {0} is empty. */
struct terms {
    struct term *items;
    size_t count;
};

#define auto_terms AUTO(terms_free)

void terms_add_permit(struct terms *terms, const struct permit *permit, enum grant_os os);
/* A checked grant, with its overlays. */
void terms_add_grant(struct terms *terms, const json_t *value, enum grant_author author);
void terms_add_all(struct terms *terms, const struct terms *more);
/* Drops what `others` gives too. Any public host is taken to cover one whose name looks public. */
void terms_subtract(struct terms *terms, const struct terms *others);
/* Keeps only that. */
void terms_intersect(struct terms *terms, const struct terms *others);
void terms_keep_kind(struct terms *terms, enum term_kind kind);
/* Adds a detail for each. */
void terms_describe(const struct terms *terms, struct change *change);
/* Adds the options of `allow` that grant them, as far as there are any. */
void terms_to_options(const struct terms *terms, struct strv *words);
void terms_free(struct terms *terms);
