#include "base/strset.h"

#include "base/mem.h"
#include "base/str.h"

#include <sodium.h>
#include <string.h>

enum {
    FIRST_SLOTS = 16
};

/* The slot that holds the text, or the empty one in which it belongs. */
static size_t *slot_of(const struct strset *set, const char *text)
{
    unsigned char digest[crypto_shorthash_BYTES];
    const void *bytes = text;
    crypto_shorthash(digest, bytes, strlen(text), set->key);
    size_t at;
    memcpy(&at, digest, sizeof at);
    for (;; at++) {
        size_t *slot = &set->slots[at & (set->slot_count - 1)];
        if (!*slot || str_equal(set->list.items[*slot - 1], text))
            return slot;
    }
}

static void grow(struct strset *set)
{
    if (!set->slots)
        randombytes_buf(set->key, sizeof set->key);
    free(set->slots);
    set->slot_count = set->slot_count ? 4 * set->slot_count : FIRST_SLOTS;
    set->slots = mem_alloc(set->slot_count, sizeof *set->slots);
    for (size_t i = 0; i < set->list.count; i++)
        *slot_of(set, set->list.items[i]) = i + 1;
}

size_t strset_find(const struct strset *set, const char *text)
{
    const size_t found = set->slots ? *slot_of(set, text) : 0;
    return found ? found - 1 : STRSET_ABSENT;
}

bool strset_has(const struct strset *set, const char *text)
{
    return strset_find(set, text) != STRSET_ABSENT;
}

bool strset_add(struct strset *set, const char *text)
{
    if (!set->slots || set->list.count >= set->slot_count / 2)
        grow(set);
    size_t *slot = slot_of(set, text);
    if (*slot)
        return false;
    strv_add(&set->list, text);
    *slot = set->list.count;
    return true;
}

void strset_free(struct strset *set)
{
    free(set->slots);
    strv_free(&set->list);
    *set = (struct strset){0};
}
