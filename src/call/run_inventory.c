#include "call/run_inventory.h"

#include "call/invocation_state.h"
#include "call/secrets.h"
#include "journal/inventory_store.h"

bool run_inventory_record_unread(struct invocation *invocation, const char *reason, struct error *err)
{
    auto_json json_t *note = json_pack("{sn so}", "inventory", "reason", json_from_bytes(reason));
    return invocation_record(invocation, "note", note, FILE_UNSYNCED, err);
}

bool run_inventory_record(struct invocation *invocation, const char *project,
                          const struct inventory *inventory, struct error *err)
{
    auto_fd int lock = inventory_store_put(invocation->user_dirs, inventory, err);
    if (lock < 0) {
        struct error later; /* the store's failure is the one to report */
        run_inventory_record_unread(invocation, err->text, &later);
        return invocation_refuse_unrecorded(err);
    }
    json_t *note = json_pack("{so}", "inventory", inventory_ref_to_json(&inventory->ref));
    if (invocation_append(invocation, "note", note, FILE_UNSYNCED, err) < 0)
        return false;
    strv_add(&invocation->inventories, inventory->ref.whole.hex);
    invocation->inventories_synced = false;
    inventory_store_set_latest(invocation->user_dirs, project, &inventory->ref, invocation->id);
    return true;
}

bool run_inventory_record_plan(struct invocation *invocation, const json_t *groups, struct error *err)
{
    json_t *copy = json_deep_copy(groups), *group;
    size_t index;
    json_array_foreach (copy, index, group)
        if (json_object_get(group, "reason"))
            json_object_set_new(group, "reason",
                                secrets_mask(json_object_get(group, "reason"), &invocation->secrets));
    return invocation_append(invocation, "note", json_pack("{so}", "scripts", copy), FILE_UNSYNCED, err) >= 0;
}
