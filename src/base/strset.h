/*
 * A set of strings that it owns. Each keeps the index at which it was added, so an array beside the set makes
 * a map. Each set hashes with a random key of its own, so the strings may be hostile.
 */
#pragma once

#include "base/strv.h"

#include <stdint.h>

/* {0} is empty. */
struct strset {
    struct strv list;  /* in the order of adding; read-only for callers */
    size_t *slots;     /* each an index in the list plus one, or 0 */
    size_t slot_count; /* a power of two */
    unsigned char key[16];
};

#define auto_strset AUTO(strset_free)
#define STRSET_ABSENT SIZE_MAX

/* Adds a copy at the index list.count. False, with no change, if the set has the text. */
bool strset_add(struct strset *set, const char *text);
/* Its index in `list`, or STRSET_ABSENT. */
size_t strset_find(const struct strset *set, const char *text);
bool strset_has(const struct strset *set, const char *text);
void strset_free(struct strset *set);
