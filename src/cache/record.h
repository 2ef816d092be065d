/* What a cache entry says about its run, and the JSON for that. docs/cache.md has the format. */
#pragma once

#include "base/hash.h"
#include "base/json.h"
#include "base/strset.h"

#include <stdint.h>
#include <sys/types.h>

/* A text for each name, in the order of adding. {0} is empty. */
struct cache_map {
    struct strset names;
    struct strv values; /* at the same indices */
};

struct cache_inputs {
    struct hash around;     /* of the machine, and of what the package's dependencies resolve to */
    struct hash staged;     /* of all that the call may write, as it was before */
    struct cache_map paths; /* the state of each path that was used; relative if it is in the project */
    struct cache_map above; /* for each name that was searched for upward, a digest of where it exists */
};

enum cache_change_type {
    CACHE_REMOVED,
    CACHE_FILE,
    CACHE_DIRECTORY,
    CACHE_LINK,
};

struct cache_change {
    char *path; /* from the project's root */
    enum cache_change_type type;
    mode_t mode;
    char *target;      /* of a link */
    struct hash hash;  /* of a file's bytes in the entry */
    size_t size;       /* of those bytes */
    bool rooted;       /* a NUL in them stands for the project's root */
    bool by_toolchain; /* not stored: see cache/compiled.h */
};

/* Parents come before their children. */
struct cache_result {
    struct cache_change *changes;
    size_t count;
};

/* What shows that the result is the same elsewhere. An entry has its bytes only with one of the last two. */
enum proof_kind {
    PROOF_ONE_RUN,
    PROOF_VARIES,
    PROOF_REPEATED,
    PROOF_COMPILED,
    PROOF_KINDS,
};

struct cache_proof {
    enum proof_kind kind;
    struct hash digest; /* of the result */
    struct strv roots;  /* of the runs that gave it */
    bool placed;        /* it may depend on the directories above the root */
};

/* {0} is empty. */
struct cache_record {
    int64_t effort; /* bounds the work of checking the inputs: see struct cache_context */
    struct cache_inputs inputs;
    struct cache_result result;
    struct cache_proof proof;
};

#define auto_cache_record AUTO(cache_record_free)

/* Adds the name, or replaces its value. */
void cache_map_set(struct cache_map *map, const char *name, const char *value);
/* Adds an element of a record's "result", or of stage_seal's changes, which have the same fields. */
struct cache_change *cache_result_add(struct cache_result *result, const json_t *change);

/* The names in the maps must be UTF-8. */
json_t *cache_record_to_json(const struct cache_record *record, const char *label);
/* For a record whose signature and version have been checked. */
void cache_record_from_json(struct cache_record *record, const json_t *value);
void cache_result_free(struct cache_result *result);
void cache_record_free(struct cache_record *record);
