/* Settling the transactions that a crash has left. */
#include "stage/stage.h"

#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "stage/path_lock.h"
#include "stage/publish.h"

#include <string.h>

static void report(const struct txn *txn, bool committed, const char *rescue, json_t *settled)
{
    json_t *paths = json_array();
    for (size_t i = 0; i < txn->area_count; i++)
        json_array_append_new(paths, json_from_bytes(store_relative(txn->store, txn->areas[i].path)));
    json_array_append_new(settled,
                          json_pack("{ss ss so so*}", "tag", path_name(txn->dir), "outcome",
                                    committed ? "published" : "rolled-back", "paths", paths, "rescued",
                                    path_exists(rescue) ? json_from_bytes(rescue) : NULL));
}

static bool settle(struct txn *txn, const struct places *places, const struct stage_recovery *recovery,
                   struct error *err)
{
    if (!txn_read_intent(txn, err))
        return err->code == ENOENT && txn_end(txn, err);
    if (recovery->reap)
        recovery->reap(txn->tag, recovery->context);
    auto_free char *rescue = str_format("%s/rescued/%s", places->state, path_name(txn->dir));
    bool committed = false;
    if (!txn_is_committed(txn, &committed, err) ||
        !(committed ? settle_forward(txn, err) : settle_back(txn, rescue, err)))
        return error_wrap(err, "settle an interrupted install");
    if (recovery->settled)
        report(txn, committed, rescue, recovery->settled);
    return true;
}

bool stage_recover(const char *project, const struct places *places, const struct stage_recovery *recovery,
                   struct error *err)
{
    const struct stage_recovery plain = {0};
    auto_store struct store store = {0};
    auto_strv struct strv names = {0};
    if (!store_find(&store, project, err))
        return false;
    auto_free char *stages = path_join(store.path, STORE_STAGES);
    if (!dir_list(AT_FDCWD, stages, &names, err))
        return err->code == ENOENT || err->code == ENOTDIR;
    recovery = recovery ? recovery : &plain;
    strv_foreach (name, &names) {
        if (strlen(name) != 16 || strspn(name, "0123456789abcdef") != 16)
            continue;
        auto_txn struct txn txn = {0};
        txn_init(&txn, &store, places, strtoull(name, NULL, 16));
        auto_fd int lock = store_open_lock(&store, err);
        if (recovery->reap && pathlock_is_squatted(lock, txn.tag))
            recovery->reap(txn.tag, recovery->context);
        bool adopted = false;
        if (lock < 0 || !pathlock_adopt(lock, txn.tag, recovery->wait, &adopted, err) ||
            (adopted && !settle(&txn, places, recovery, err)))
            return false;
    }
    return true;
}

void stage_forget(const struct places *places, const char *prefix)
{
    auto_strv struct strv others = {0};
    txn_find_abandoned(places, prefix, &others);
}
