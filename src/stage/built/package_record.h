/*
 * A package's record in node_modules/.stockade/built, which no script can write. Nothing in the package
 * points at it, so whether it is still this package's is told from the package itself: docs/stage.md has the
 * rule. `package` is absolute, with links resolved.
 */
#pragma once

#include "os/nofollow.h"
#include "stage/built/originals.h"

enum package_record_state {
    RECORD_NONE,       /* there is none, or it is of a package that has been replaced */
    RECORD_UNREADABLE, /* it may be valid */
    RECORD_UNPACKED,   /* Stockade saw the package unpacked, and has not built it */
    RECORD_BUILT,
};

/* {0} is none. */
struct package_record {
    enum package_record_state state;
    json_t *fields;             /* NULL unless it is UNPACKED or BUILT */
    struct originals originals; /* less the void ones, and those in what has another release by now */
};

#define auto_package_record AUTO(package_record_free)

void package_record_read(struct package_record *record, const struct metadata *metadata, const char *package);
void package_record_free(struct package_record *record);

/* The fields that every record has, with a new token. */
json_t *package_record_new(const struct metadata *metadata, const char *package, const json_t *note);
/* Ties a record to the package as it stands, and to the `originals` (or NULL) of its build, and writes it. */
bool package_record_write(const struct metadata *metadata, const char *package, json_t *fields,
                          const struct originals *originals, struct error *err);
/* For a build's record that is in its place. */
bool package_record_load_originals(struct originals *originals, const struct metadata *metadata,
                                   const char *package, const json_t *fields, struct error *err);
/* Brings a BUILT record up to date after an upgrade, a restart of the machine, or a copy of the tree. */
bool package_record_is_outdated(const struct package_record *record, const struct metadata *metadata,
                                const char *package);
bool package_record_update(struct package_record *record, const struct metadata *metadata,
                           const char *package, const struct user_dirs *user_dirs, struct error *err);
/* The stage has put another directory in the place of the one that `was` the package. */
bool package_record_follow(const struct metadata *metadata, const char *package,
                           const struct nofollow_identity *was, struct error *err);

/*
 * One build can take back what another has changed. The first adds such a path to an object, which goes in
 * its record as "overtaken". The second takes that from the record, and makes those builds due, with the
 * paths void.
 */
void package_record_add_overtaken(json_t *overtaken, const struct originals *other, const char *path);
bool package_record_void_overtaken(const struct metadata *metadata, json_t *fields, struct error *err);

/* The directory of the package that a path is in, or NULL. The caller frees. */
char *package_record_owner_of(const char *path);
