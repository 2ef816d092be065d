/* Publishing or rolling back the transactions that a crash has left. */
#include "stage/stage.h"

#include "base/path.h"
#include "base/str.h"
#include "os/clock.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "stage/path_lock.h"
#include "stage/publish.h"
#include "stage/rollback.h"

#include <poll.h>
#include <string.h>

enum {
    DYING_OWNER_MS = 1000,
    RETRY_MS = 2
};

static void report(const struct txn *txn, bool committed, json_t *recovered)
{
    json_t *paths = json_array();
    for (size_t i = 0; i < txn->area_count; i++)
        json_array_append_new(paths, json_from_bytes(metadata_relative(txn->metadata, txn->areas[i].path)));
    json_array_append_new(recovered, json_pack("{ss ss so}", "tag", path_name(txn->dir), "outcome",
                                               committed ? "published" : "rolled-back", "paths", paths));
}

static bool recover_transaction(struct txn *txn, const struct user_dirs *user_dirs,
                                const struct stage_recovery *recovery, struct error *err)
{
    if (!txn_read_intent(txn, err))
        return err->code == ENOENT && txn_end(txn, err);
    if (recovery->reap)
        recovery->reap(txn->id, recovery->context);
    bool committed = false;
    if (!txn_is_committed(txn, &committed, err) ||
        !(committed ? publish_transaction(txn, user_dirs, PUBLISH_AFTER_CRASH, err)
                    : rollback_transaction(txn, ROLLBACK_AFTER_CRASH, err)))
        return error_wrap(err, "recover from an interrupted install");
    if (recovery->recovered)
        report(txn, committed, recovery->recovered);
    return true;
}

static bool is_id(const char *name)
{
    return strlen(name) == 16 && strspn(name, "0123456789abcdef") == 16;
}

/* The package of such a transaction is gone, so even one that was committed is rolled back. */
static bool recover_orphans(const struct metadata *metadata, const struct user_dirs *user_dirs,
                            const struct stage_recovery *recovery, struct error *err)
{
    auto_free char *stages = path_join(user_dirs->state, METADATA_STAGES);
    auto_strv struct strv names = {0};
    struct error none; /* mostly, the directory is absent */
    dir_list(AT_FDCWD, stages, &names, &none);
    strv_foreach (name, &names) {
        auto_txn struct txn txn = {0};
        txn_init(&txn, metadata, user_dirs, strtoull(name, NULL, 16));
        if (!is_id(name) || !txn_read_orphan(&txn))
            continue;
        if (recovery->reap)
            recovery->reap(txn.id, recovery->context);
        if (!rollback_transaction(&txn, ROLLBACK_AFTER_CRASH, err))
            return error_wrap(err, "recover from an interrupted install");
        if (recovery->recovered)
            report(&txn, false, recovery->recovered);
    }
    return true;
}

bool stage_recover(const char *project, const struct user_dirs *user_dirs,
                   const struct stage_recovery *recovery, struct error *err)
{
    const struct stage_recovery plain = {0};
    auto_metadata struct metadata metadata = {0};
    auto_strv struct strv names = {0};
    recovery = recovery ? recovery : &plain;
    if (!metadata_find(&metadata, project, err) || !recover_orphans(&metadata, user_dirs, recovery, err))
        return false;
    auto_free char *stages = path_join(metadata.path, METADATA_STAGES);
    if (!dir_list(AT_FDCWD, stages, &names, err))
        return err->code == ENOENT || err->code == ENOTDIR;
    strv_foreach (name, &names) {
        if (!is_id(name))
            continue;
        auto_txn struct txn txn = {0};
        txn_init(&txn, &metadata, user_dirs, strtoull(name, NULL, 16));
        auto_fd int lock = metadata_open_lock(&metadata, err);
        if (recovery->reap && path_lock_is_held_by_script(lock, txn.id))
            recovery->reap(txn.id, recovery->context);
        bool adopted = false;
        if (lock < 0 || !path_lock_adopt(lock, txn.id, recovery->wait, &adopted, err) ||
            (adopted && !recover_transaction(&txn, user_dirs, recovery, err)))
            return false;
    }
    return true;
}

bool stage_roll_back_abandoned(const char *project, const struct user_dirs *user_dirs, uint64_t id,
                               struct error *err)
{
    auto_metadata struct metadata metadata = {0};
    if (!metadata_find(&metadata, project, err))
        return false;
    auto_txn struct txn txn = {0};
    txn_init(&txn, &metadata, user_dirs, id);
    if (!path_exists(txn.dir))
        return true;
    auto_fd int lock = metadata_open_lock(&metadata, err);
    if (lock < 0)
        return false;
    /* An interrupt does not end this wait: the signal that killed the owner may be pending here too. */
    for (const int64_t deadline = clock_ms() + DYING_OWNER_MS; !path_lock_try_adopt(lock, id);
         poll(NULL, 0, RETRY_MS)) {
        if (errno != EAGAIN)
            return error_errno(err, "lock the staged paths");
        if (clock_ms() >= deadline)
            return true;
    }
    if (!txn_read_intent(&txn, err))
        return err->code == ENOENT;
    bool committed = false;
    return txn_is_committed(&txn, &committed, err) &&
           (committed || rollback_transaction(&txn, ROLLBACK_AT_ONCE, err));
}

void stage_forget(const struct user_dirs *user_dirs, const char *prefix)
{
    auto_strv struct strv others = {0};
    txn_find_abandoned(user_dirs, prefix, &others);
}
