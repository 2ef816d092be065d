#include "call/run.h"

#include "base/str.h"
#include "call/approval.h"
#include "call/invocation_state.h"
#include "call/prepared.h"
#include "call/recover.h"
#include "call/steps.h"
#include "call/transfer.h"
#include "journal/audit.h"
#include "journal/run_files.h"

#include <inttypes.h>

enum {
    CHANGES_PER_RECORD = 256
};

/* One call on its way. */
struct road {
    struct invocation *invocation;
    const struct call *call;
    struct outcome *outcome;
    struct lease *lease;
    struct transfer *transfer; /* NULL for a call with no inputs or outputs */
    struct stage *stage;
    int64_t number; /* of its call record */
    struct hash fingerprint;
    struct receipt receipt;
};

static void road_free(struct road *road)
{
    stage_free(&road->stage);
    transfer_free(&road->transfer);
    lease_free(&road->lease);
}

/* Appends a record of this call, and takes the reference. */
static bool sign(const struct road *road, const char *type, json_t *fields, enum file_sync sync,
                 struct error *err)
{
    json_t *numbered = json_pack("{sI}", "call", (json_int_t)road->number);
    json_object_update_new(numbered, fields);
    return invocation_append(road->invocation, type, numbered, sync, err) >= 0;
}

/* For an effect that is not known: the call gets no result, and the invocation goes no further. */
static bool give_up(const struct road *road, struct error *err)
{
    error_prefix(err, "%s", road->call->label);
    journal_stop(road->invocation->journal, err);
    return invocation_is_sound(road->invocation, err);
}

static json_t *describe(const struct road *road)
{
    return prepared_call(road->invocation, road->call, road->transfer ? road->transfer->inputs : NULL);
}

static bool prepare(struct road *road, struct error *err)
{
    const struct call *call = road->call;
    road->lease = lease_open(road->invocation->places, err);
    if (!road->lease)
        return error_as(err, ERROR_REFUSED);
    if (call->inputs.count || call->outputs.count)
        road->transfer = transfer_prepare(call, road->lease->scratch, &road->invocation->sealed, err);
    return road->transfer || !(call->inputs.count || call->outputs.count);
}

static bool announce(struct road *road, json_t *prepared, struct error *err)
{
    road->fingerprint = audit_fingerprint(prepared);
    ++*road->invocation->open_calls;
    road->number = invocation_append(
        road->invocation, "call",
        json_pack("{ss sO}", "fingerprint", road->fingerprint.hex, "prepared", prepared), FILE_UNSYNCED, err);
    return road->number >= 0;
}

static bool approve(struct road *road, const json_t *prepared, struct error *err)
{
    if (!road->call->ask)
        return true;
    const struct invocation *invocation = road->invocation;
    road->receipt = approval_ask(invocation->approver, prepared, invocation->settings.approval_seconds);
    return sign(road, "approval", approval_to_json(&road->receipt), FILE_UNSYNCED, err) &&
           approval_was_given(&road->receipt, err);
}

/* The call is described anew, so that what runs is what was shown. */
static bool redeem(struct road *road, struct error *err)
{
    auto_json json_t *prepared = road->call->ask ? describe(road) : NULL;
    return !prepared || approval_redeem(&road->receipt, prepared, err);
}

static bool admit(const struct road *road, struct error *err)
{
    const struct share share = prepared_share(road->invocation, road->call);
    return lease_admit(road->lease, &road->invocation->settings, &share, road->call, err) ||
           error_as(err, ERROR_REFUSED);
}

static bool sign_intent(const struct road *road, struct error *err)
{
    const struct share share = prepared_share(road->invocation, road->call);
    const char *enforcement = share.memory_bytes || share.cpus ? "rlimit" : "none";
    auto_free char *tag = str_format("%016" PRIx64, road->lease->tag);
    return sign(road, "intent",
                json_pack("{ss ss ss}", "fingerprint", road->fingerprint.hex, "tag", tag, "enforcement",
                          road->lease->cgroup ? "cgroup" : enforcement),
                FILE_SYNCED, err);
}

/* Undoes the call, and keeps `err` unless that fails. */
static bool undo(const struct road *road, enum outcome_status status, struct error *err)
{
    struct error failure;
    road->outcome->status = status;
    if ((!road->transfer || transfer_withdraw(road->transfer, &failure)) &&
        stage_roll_back(road->stage, &failure))
        return true;
    *err = failure;
    return give_up(road, err);
}

/* `err` says why. */
static bool reject(const struct road *road, struct error *err)
{
    road->outcome->reason = str_copy(err->text);
    road->outcome->disk_failed = err->code == EIO || err->code == ENOSPC || err->code == EDQUOT;
    return undo(road, OUTCOME_REJECTED, err);
}

static bool sign_seal(const struct road *road, json_t *changes, struct error *err)
{
    const size_t count = json_array_size(changes);
    for (size_t first = 0; first < count; first += CHANGES_PER_RECORD) {
        auto_json json_t *part = json_array();
        for (size_t i = first; i < count && i < first + CHANGES_PER_RECORD; i++)
            json_array_append(part, json_array_get(changes, i));
        if (!sign(road, "changes",
                  json_pack("{so}", "changes", prepared_mask(road->invocation, road->call, part)),
                  FILE_UNSYNCED, err))
            return false;
    }
    const bool has_outputs = road->call->outputs.count > 0;
    json_t *outputs =
        has_outputs ? prepared_mask(road->invocation, road->call, road->transfer->outputs) : NULL;
    return sign(road, "sealed", json_pack("{sI so*}", "changed", (json_int_t)count, "outputs", outputs),
                count || has_outputs ? FILE_SYNCED : FILE_UNSYNCED, err);
}

static bool publish(const struct road *road, const json_t *note, struct error *err)
{
    auto_free char *store = store_path(road->invocation->places, road->invocation->id, STORE_OUTPUTS);
    auto_json json_t *changes = stage_seal(road->stage, note, err);
    const struct call_hooks *hooks = &road->call->hooks;
    if (!changes || (road->transfer && !transfer_seal(road->transfer, store, err)) ||
        (hooks->sealed && !hooks->sealed(hooks->context, road->stage, changes, err)))
        return reject(road, err);
    if (!sign_seal(road, changes, err)) {
        undo(road, OUTCOME_REJECTED, err);
        return false;
    }
    if ((road->transfer && !transfer_publish(road->transfer, store, err)) || !stage_commit(road->stage, err))
        return reject(road, err);
    if (!stage_publish(road->stage, err))
        return give_up(road, err);
    road->outcome->status = OUTCOME_SUCCEEDED;
    road->outcome->changes = TAKE(changes);
    return true;
}

static bool dispatch(const struct road *road, struct error *err)
{
    auto_worker struct worker worker = {.invocation = road->invocation,
                                        .call = road->call,
                                        .lease = road->lease,
                                        .work = road->transfer ? road->transfer->work_path : NULL};
    if (!worker_prepare(&worker, road->stage, err))
        return false;
    const struct call_hooks *hooks = &road->call->hooks;
    if ((hooks->replay && !hooks->replay(hooks->context, road->stage, &road->outcome->replayed, err)) ||
        (!road->outcome->replayed && !worker_run(&worker, road->outcome, err))) {
        if (err->kind != ERROR_UNRESOLVED) {
            undo(road, OUTCOME_REFUSED, err);
            return false;
        }
        lease_abandon(road->lease);
        return give_up(road, err);
    }
    const struct jail_result *result = &road->outcome->result;
    auto_json json_t *note = NULL;
    if (result->end != JAIL_EXITED || result->status != 0)
        return undo(road, OUTCOME_FAILED, err);
    if (hooks->accept && !hooks->accept(hooks->context, result, &note))
        return undo(road, OUTCOME_VETOED, err);
    return publish(road, note, err);
}

/* The paths are locked before admission, so that no call holds capacity while it waits for another. */
static bool travel(struct road *road, const json_t *prepared, struct error *err)
{
    static const struct stage_recovery recovery = {.reap = recover_reap, .wait = true};
    const struct call_hooks *hooks = &road->call->hooks;
    if (!approve(road, prepared, err))
        return false;
    road->stage = stage_lock(&road->call->stage, road->invocation->places, &recovery, err);
    if (!road->stage)
        return false;
    if (hooks->wanted && !hooks->wanted(hooks->context)) {
        road->outcome->status = OUTCOME_SKIPPED;
        return true;
    }
    return admit(road, err) && redeem(road, err) && sign_intent(road, err) && dispatch(road, err);
}

bool govern_call(struct invocation *invocation, const struct call *call, struct outcome *outcome,
                 struct error *err)
{
    *outcome = (struct outcome){.status = OUTCOME_REFUSED};
    AUTO(road_free) struct road road = {.invocation = invocation, .call = call, .outcome = outcome};
    if (!invocation_is_sound(invocation, err) || !prepare(&road, err))
        return false;
    auto_json json_t *prepared = describe(&road);
    if (!announce(&road, prepared, err))
        return false;

    const bool ran = travel(&road, prepared, err);
    if (!ran && err->kind == ERROR_UNRESOLVED)
        return give_up(&road, err);
    if (!ran)
        outcome->reason = str_copy(err->text);
    if (!sign(&road, "result", prepared_result(invocation, call, outcome), FILE_UNSYNCED, err))
        return false;
    --*invocation->open_calls;
    return ran;
}
