/*
 * The cache's files. An entry is one file, which appears by a rename and is never changed, so nothing here
 * takes a lock. docs/cache.md has the format.
 */
#pragma once

#include "call/invocation.h"
#include "os/mapping.h"

enum {
    CACHE_VERSION = 2,
    CACHE_MOST_ENTRIES = 4096,
    CACHE_MOST_PER_KEY = 8,
};

/* {0} is none. */
struct cache_entry {
    struct mapping file;
    json_t *record;
    const char *bytes; /* what follows the record: not checked yet */
    size_t length;
};

#define auto_cache_entry AUTO(cache_entry_free)

/* The directory of a key's entries. The caller frees. */
char *cache_entries_dir(const struct user_dirs *user_dirs, const struct hash *key);
/* Adds the paths of the entries there, the last used first. */
void cache_entries_list(const char *dir, struct strv *files);
/* Fails unless the user's key signed the record, and signed it for the directory that holds the file. */
bool cache_entry_open(struct cache_entry *entry, const struct invocation *invocation, const char *file,
                      struct error *err);
void cache_entry_free(struct cache_entry *entry);

/* An entry that is being written. {0} is none. A draft that is freed unfinished leaves no file. */
struct cache_draft {
    char *temporary, *file;
    int fd; /* for the bytes */
};

#define auto_cache_draft AUTO(cache_draft_free)

/*
 * Signs the record, which gains "version", "key" and "run". The draft replaces an entry with equal "inputs".
 */
bool cache_draft_begin(struct cache_draft *draft, const struct invocation *invocation, const char *dir,
                       json_t *record, struct error *err);
bool cache_draft_finish(struct cache_draft *draft, struct error *err);
void cache_draft_free(struct cache_draft *draft);

/* Removes the entries that were used longest ago, down to the limits, and the drafts of dead processes. */
void cache_entries_trim(const struct user_dirs *user_dirs, uint64_t most_bytes);
