#include "call/run.h"

#include "base/str.h"
#include "call/approval.h"
#include "call/invocation_state.h"
#include "call/prepared.h"
#include "call/recover.h"
#include "call/steps.h"
#include "call/transfer.h"
#include "jail/jail.h"
#include "journal/audit.h"
#include "journal/run_files.h"
#include "os/file.h"

#include <inttypes.h>

enum {
    CHANGES_PER_RECORD = 256
};

/* One call on its way. */
struct run {
    struct invocation *invocation;
    const struct call *call;
    struct outcome *outcome;
    struct lease *lease;
    struct transfer *transfer; /* NULL for a call with no inputs or outputs */
    struct stage *stage;
    struct jail_supervisor supervisor;
    int64_t number; /* of its call record */
    struct hash fingerprint;
    struct receipt receipt;
};

static void run_free(struct run *run)
{
    jail_supervisor_free(&run->supervisor);
    stage_free(&run->stage);
    transfer_free(&run->transfer);
    lease_free(&run->lease);
}

/* Appends a record of this call, and takes the reference. */
static bool sign(const struct run *run, const char *type, json_t *fields, enum file_sync sync,
                 struct error *err)
{
    json_t *numbered = json_pack("{sI}", "call", (json_int_t)run->number);
    json_object_update_new(numbered, fields);
    return invocation_append(run->invocation, type, numbered, sync, err) >= 0;
}

/* For an effect that is not known: the call gets no result, and the invocation goes no further. */
static bool leave_unresolved(const struct run *run, struct error *err)
{
    error_prefix(err, "%s", run->call->label);
    journal_stop(run->invocation->journal, err);
    return invocation_is_sound(run->invocation, err);
}

static json_t *describe(const struct run *run)
{
    return prepared_call(run->invocation, run->call, run->transfer ? run->transfer->inputs : NULL);
}

static bool prepare(struct run *run, struct error *err)
{
    const struct call *call = run->call;
    run->lease = lease_open(run->invocation->user_dirs, jail_new_id(), err);
    if (!run->lease)
        return error_as(err, ERROR_REFUSED);
    if (call->inputs.count || call->outputs.count)
        run->transfer = transfer_prepare(call, run->lease->scratch, &run->invocation->forbidden, err);
    return run->transfer || !(call->inputs.count || call->outputs.count);
}

static bool sign_call(struct run *run, json_t *prepared, struct error *err)
{
    run->fingerprint = audit_fingerprint(prepared);
    ++run->invocation->open_calls;
    run->number = invocation_append(
        run->invocation, "call",
        json_pack("{ss sO}", "fingerprint", run->fingerprint.hex, "prepared", prepared), FILE_UNSYNCED, err);
    return run->number >= 0;
}

static bool approve(struct run *run, const json_t *prepared, struct error *err)
{
    if (!run->call->ask)
        return true;
    const struct invocation *invocation = run->invocation;
    run->receipt = approval_ask(invocation->approver, prepared, invocation->settings.approval_seconds);
    return sign(run, "approval", approval_to_json(&run->receipt), FILE_UNSYNCED, err) &&
           approval_was_given(&run->receipt, err);
}

/* The call is described anew, so that what runs is what was shown. */
static bool redeem_approval(struct run *run, struct error *err)
{
    auto_json json_t *prepared = run->call->ask ? describe(run) : NULL;
    return !prepared || approval_redeem(&run->receipt, prepared, err);
}

static bool admit(const struct run *run, struct error *err)
{
    const struct call *call = run->call;
    if (call->in_profile)
        return true;
    const struct settings *settings = &run->invocation->settings;
    const struct pool pool = {settings->workers, settings->pool, settings->cgroup, jail_reap};
    const struct lease_request request = {prepared_share(run->invocation, call), call->no_wait,
                                          call->deadline, call->hooks.waiting_for_pool, call->hooks.context};
    return lease_admit(run->lease, &pool, &request, err) || error_as(err, ERROR_REFUSED);
}

static bool sign_intent(const struct run *run, struct error *err)
{
    const struct share share = prepared_share(run->invocation, run->call);
    const char *enforcement = share.memory_bytes || share.cpus ? "rlimit" : "none";
    auto_free char *id = str_format("%016" PRIx64, run->lease->id);
    return sign(run, "intent",
                json_pack("{ss ss ss}", "fingerprint", run->fingerprint.hex, "tag", id, "enforcement",
                          run->lease->cgroup ? "cgroup" : enforcement),
                FILE_SYNCED, err);
}

/* Undoes the call, and keeps `err` unless that fails. */
static bool undo(const struct run *run, enum outcome_status status, struct error *err)
{
    struct error failure;
    run->outcome->status = status;
    if ((!run->transfer || transfer_withdraw(run->transfer, &failure)) &&
        stage_roll_back(run->stage, &failure))
        return true;
    *err = failure;
    return leave_unresolved(run, err);
}

/* `err` says why. */
static bool reject(const struct run *run, struct error *err)
{
    run->outcome->reason = str_copy(err->text);
    run->outcome->disk_failed = err->code == EIO || err->code == ENOSPC || err->code == EDQUOT;
    return undo(run, OUTCOME_REJECTED, err);
}

static bool sign_seal(const struct run *run, json_t *changes, struct error *err)
{
    const size_t count = json_array_size(changes);
    for (size_t first = 0; first < count; first += CHANGES_PER_RECORD) {
        auto_json json_t *part = json_array();
        for (size_t i = first; i < count && i < first + CHANGES_PER_RECORD; i++)
            json_array_append(part, json_array_get(changes, i));
        if (!sign(run, "changes",
                  json_pack("{so}", "changes", prepared_mask(run->invocation, run->call, part)),
                  FILE_UNSYNCED, err))
            return false;
    }
    const bool has_outputs = run->call->outputs.count > 0;
    json_t *outputs = has_outputs ? prepared_mask(run->invocation, run->call, run->transfer->outputs) : NULL;
    return sign(run, "sealed", json_pack("{sI so*}", "changed", (json_int_t)count, "outputs", outputs),
                count || has_outputs ? FILE_SYNCED : FILE_UNSYNCED, err);
}

static bool publish(const struct run *run, const json_t *note, struct error *err)
{
    auto_free char *kept_dir =
        run_files_path(run->invocation->user_dirs, run->invocation->id, RUN_FILE_OUTPUTS);
    auto_json json_t *changes = stage_seal(run->stage, note, err);
    const struct call_hooks *hooks = &run->call->hooks;
    if (!changes || (run->transfer && !transfer_seal(run->transfer, kept_dir, err)) ||
        (hooks->sealed && !hooks->sealed(hooks->context, run->stage, changes, err)))
        return reject(run, err);
    if (!sign_seal(run, changes, err)) {
        undo(run, OUTCOME_REJECTED, err);
        return false;
    }
    if ((run->transfer && !transfer_publish(run->transfer, kept_dir, err)) || !stage_commit(run->stage, err))
        return reject(run, err);
    if (!stage_publish(run->stage, err))
        return leave_unresolved(run, err);
    run->outcome->status = OUTCOME_SUCCEEDED;
    run->outcome->changes = TAKE(changes);
    return true;
}

static bool execute(struct run *run, struct error *err)
{
    auto_steps struct steps steps = {.invocation = run->invocation,
                                     .call = run->call,
                                     .lease = run->lease,
                                     .supervisor = &run->supervisor,
                                     .work = run->transfer ? run->transfer->work_path : NULL};
    if (!steps_prepare(&steps, run->stage, err))
        return false;
    const struct call_hooks *hooks = &run->call->hooks;
    if ((hooks->replay && !hooks->replay(hooks->context, run->stage, &run->outcome->replayed, err)) ||
        (!run->outcome->replayed && !steps_run(&steps, run->outcome, err))) {
        if (err->kind != ERROR_UNRESOLVED) {
            undo(run, OUTCOME_REFUSED, err);
            return false;
        }
        lease_abandon(run->lease);
        return leave_unresolved(run, err);
    }
    const struct jail_result *result = &run->outcome->result;
    if (result->unlogged) {
        error_of(err, ERROR_FAILED, result->unlogged, "log the script's writes");
        return reject(run, err);
    }
    auto_json json_t *note = NULL;
    if (result->end != JAIL_EXITED || result->status != 0)
        return undo(run, OUTCOME_FAILED, err);
    if (hooks->accept && !hooks->accept(hooks->context, result, &note))
        return undo(run, OUTCOME_VETOED, err);
    return publish(run, note, err);
}

/* The paths are locked before admission, so that no call holds capacity while it waits for another. */
static bool run_call(struct run *run, const json_t *prepared, struct error *err)
{
    static const struct stage_recovery recovery = {.reap = recover_reap, .wait = true};
    const struct call_hooks *hooks = &run->call->hooks;
    const struct path_lock_waiter waiter = {hooks->waiting_for_path, hooks->context};
    if (!invocation_trusts_jail(run->invocation, err) || !approve(run, prepared, err))
        return false;
    run->stage = stage_lock(&run->call->stage, run->invocation->user_dirs, &recovery, &waiter, err);
    if (!run->stage)
        return false;
    if (hooks->wanted && !hooks->wanted(hooks->context)) {
        run->outcome->status = OUTCOME_SKIPPED;
        return true;
    }
    if (!admit(run, err) || !redeem_approval(run, err))
        return false;
    jail_supervisor_spawn(&run->supervisor, &run->invocation->host,
                          run->transfer ? run->transfer->work_path : run->call->cwd);
    watchdog_add(&run->invocation->watchdog, run->lease->id);
    const bool ran = sign_intent(run, err) && execute(run, err);
    run->outcome->rescued = str_copy(stage_rescued(run->stage));
    watchdog_remove(&run->invocation->watchdog, run->lease->id);
    return ran;
}

bool call_run(struct invocation *invocation, const struct call *call, struct outcome *outcome,
              struct error *err)
{
    *outcome =
        (struct outcome){.status = OUTCOME_REFUSED, .abilities = invocation_host(invocation)->abilities};
    AUTO(run_free) struct run run = {.invocation = invocation, .call = call, .outcome = outcome};
    if (!invocation_is_sound(invocation, err) || !prepare(&run, err))
        return false;
    auto_json json_t *prepared = describe(&run);
    if (!sign_call(&run, prepared, err))
        return false;

    const bool ran = run_call(&run, prepared, err);
    if (!ran && err->kind == ERROR_UNRESOLVED)
        return leave_unresolved(&run, err);
    if (!ran)
        outcome->reason = str_copy(err->text);
    if (!sign(&run, "result", prepared_result(invocation, call, outcome), FILE_UNSYNCED, err))
        return false;
    --invocation->open_calls;
    return ran;
}
