/*
 * The denials that are expected of a package: the `ignore` object of a policy's entry or a catalog's. It
 * grants nothing. scripts/remedy/expectation.h turns a denial into an item, and never a reach for a secret.
 *
 *     {"read": [PATH...], "write": [PATH...], "hosts": [HOST...]}
 *
 * A path is anchored as a grant's is, absolute, or starts with "$tmp/" or "$above/". One that ends in "/"
 * covers all below it. Any other stands for that file or directory alone, as "$project/." does for the root.
 */
#pragma once

#include "base/json.h"

/* In "read": what a manager reads to list the project's packages. */
#define EXPECTED_PACKAGES "$packages"
/* Any temporary directory; and any directory that holds the project's. */
#define EXPECTED_TMP "$tmp/"
#define EXPECTED_ABOVE "$above/"

enum expected_kind {
    EXPECTED_READ,
    EXPECTED_WRITE,
    EXPECTED_HOSTS,
    EXPECTED_KINDS,
};

enum {
    EXPECTED_MOST = 1000 /* items of one kind in one object */
};

/* {0} expects nothing. */
struct expected {
    struct strv of[EXPECTED_KINDS];
};

#define auto_expected AUTO(expected_free)

/* "read", "write" or "hosts". */
const char *expected_kind_name(enum expected_kind kind);
/* Why a list of that kind may not hold the item, as a clause; or NULL. */
const char *expected_why_invalid(enum expected_kind kind, const char *item);
/* Fails, as ERROR_INPUT, unless the object is well formed. Messages start with `place`. */
bool expected_check(const json_t *value, const char *place, struct error *err);
/* Adds the items of an object, which may be NULL. */
void expected_add_json(struct expected *expected, const json_t *value);
/* Sorted, and without the empty lists. NULL if it expects nothing. */
json_t *expected_to_json(const struct expected *expected);
size_t expected_count(const struct expected *expected);
/* The item that covers any of these spellings of one denial, or NULL. */
const char *expected_find(const struct expected *expected, enum expected_kind kind, const struct strv *forms);
/* Whether `expected` has each item of `part`. */
bool expected_includes(const struct expected *expected, const struct expected *part);
void expected_free(struct expected *expected);
