#include "stage/discard.h"

#include "base/hash.h"
#include "base/path.h"
#include "os/dir.h"
#include "stage/rescue.h"

#include <stdio.h>

bool discard_directory(const struct discard *discard, const struct user_dirs *user_dirs, struct error *err)
{
    auto_metadata struct metadata metadata = {0};
    if (!metadata_find(&metadata, discard->project, err))
        return false;
    /* It moves into a transaction with no intent, which any recovery removes. */
    auto_free char *id = hash_random_hex(8);
    auto_txn struct txn txn = {0};
    txn_init(&txn, &metadata, user_dirs, strtoull(id, NULL, 16));
    const struct rescue rescue = {.from = discard->path, .real = discard->saved_as, .twin = discard->twin};
    auto_free char *aside = path_join(txn.dir, "discarded");
    if ((discard->saved_as && !rescue_save(&txn, &rescue, err)) || !nofollow_make_parents(aside, err))
        return false;
    const bool removed = nofollow_rename(discard->path, aside, FILE_REPLACE) || errno == ENOENT ||
                         (errno == EXDEV || errno == EACCES ? nofollow_remove(discard->path, err)
                                                            : error_errno(err, "remove %s", discard->path));
    struct error ignored; /* the next recovery tries again */
    nofollow_remove(txn.dir, &ignored);
    return removed;
}
