/*
 * What a build changed in packages, and what was there before, so that the next build can take it back.
 * docs/stage.md has the files. A path is relative to the project.
 */
#pragma once

#include "base/hash.h"
#include "os/user_dirs.h"
#include "stage/metadata.h"

#include <sys/stat.h>

struct entry_state {
    mode_t mode;      /* 0 if the entry is absent */
    off_t size;       /* of a file or a link */
    struct hash hash; /* of its bytes or target; "" if that was not needed */
};

struct original {
    char *path;
    struct entry_state was, is; /* before the build, and after it */
    bool certain;               /* `is` has a hash, and is known to be the script's work alone */
};

/* {0} is empty. */
struct originals {
    char *dir;              /* originals/KEY */
    char *base;             /* the directory that its tree stands for */
    char *token;            /* the build's */
    struct original *items; /* sorted by path */
    size_t count;
    int64_t order;          /* a later build has a greater one; 0 if it is not known */
    struct timespec sealed; /* when the build's scripts had ended */
};

#define auto_originals AUTO(originals_free)

/* `before` and `after` are where the entry is, in its two states. `hash` is that of a file `after`, or NULL.
 */
bool originals_add(struct originals *originals, const char *path, const char *before, const char *after,
                   const char *hash, struct error *err);
/* Writes the list in `dir`. */
bool originals_save(struct originals *originals, struct error *err);
/* Reads it. Set the fields down to `token` before. */
bool originals_load(struct originals *originals, struct error *err);
void originals_free(struct originals *originals);

const struct original *originals_find(const struct originals *originals, const char *path);
/* Whether no file or link, unless the build left it, stands for a directory above the entry. */
bool originals_has_way_to(const struct originals *originals, const struct original *entry,
                          const char *project);
/* Whether the entry at `file` is in that state, whatever its mode. `exact` compares the hash too. */
bool originals_match(const struct entry_state *state, const char *file, bool exact);

/* Where an entry's original belongs in node_modules. A package.json or a binding.gyp stays there. The caller
 * frees. */
char *originals_path(const struct originals *originals, const char *path);
/* Where the original file or link is, there or in the cache; NULL if it is gone. The caller frees. */
char *originals_locate(const struct originals *originals, const struct original *entry,
                       const struct user_dirs *user_dirs);
/* Moves all but a few small files to the user's cache. `record` is the build's file. Can be repeated. */
void originals_move_out(const struct originals *originals, const char *record,
                        const struct user_dirs *user_dirs);
/* After a move of the project: tells the cache where the record is now. */
void originals_claim(const struct originals *originals, const char *record,
                     const struct user_dirs *user_dirs);
/* Removes from the cache the originals of builds and packages that are gone, in any project. */
void originals_sweep_cache(const struct user_dirs *user_dirs);
