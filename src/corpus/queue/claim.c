#include "corpus/queue/claim.h"

#include "base/str.h"
#include "corpus/queue/reconcile.h"
#include "measure/measure.h"

size_t claim_reclaim(struct changeset *changeset, enum grant_os os, uint64_t minutes)
{
    const time_t now = time(NULL);
    size_t count = 0;
    queue_foreach (row, &changeset->queue) {
        if ((os == GRANT_OS_COUNT || row_os(row) == os) && row_is_stale(row, now, minutes)) {
            row_release(row);
            changeset_set_message(changeset, "Reclaim %zu stale rows", ++count);
        }
    }
    return count;
}

static bool can_retake(struct claim *claim, const json_t *row, const char *verdict)
{
    if (!str_equal(verdict, verdict_name(VERDICT_NETWORK_UNAVAILABLE)) ||
        row_attempts(row) >= QUEUE_MOST_ATTEMPTS)
        return false;
    if (!claim->probed)
        claim->online = measure_reaches_outside(claim->user_dirs);
    claim->probed = true;
    return claim->online;
}

static void take(struct claim *claim, json_t *row)
{
    row_claim(row, claim->run);
    json_array_append(claim->rows, row);
}

bool claim_take(struct changeset *changeset, void *context, struct error *err)
{
    struct claim *claim = context;
    auto_keyring struct keyring keyring = {0};
    if (!keyring_read(claim->corpus->dir, &keyring, err))
        return false;
    const bool known = strv_has(&keyring.keys, claim->key);
    strv_add(&keyring.keys, claim->key);
    json_array_clear(claim->rows);
    claim->reclaimed = claim_reclaim(changeset, claim->os, claim->stale_minutes);
    if (!reconcile_rows(changeset, claim->corpus->dir, &keyring, &claim->resumed, err))
        return false;
    /* Every row has its first try before any has another. */
    for (int again = 0; again < 2; again++) {
        queue_foreach (row, &changeset->queue) {
            if (row_os(row) != claim->os || json_array_size(claim->rows) == claim->slice)
                continue;
            if (row_status(row) == ROW_PENDING ? (row_attempts(row) > 0) == again
                                               : again && row_status(row) == ROW_DONE &&
                                                     can_retake(claim, row, json_text(row, "verdict")))
                take(claim, row);
        }
    }
    if (json_array_size(claim->rows))
        changeset_set_message(changeset, "Claim %zu %s rows for %s", json_array_size(claim->rows),
                              grant_os_name(claim->os), claim->run);
    if (!known && (json_array_size(claim->rows) || claim->resumed))
        changeset_put_key(changeset, claim->key);
    return true;
}

bool claim_release(struct changeset *changeset, void *context, struct error *err)
{
    const struct claim *claim = context;
    (void)err;
    queue_foreach (row, &changeset->queue) {
        if (row_is_held_by(row, claim->run)) {
            row_release(row);
            changeset_set_message(changeset, "Release the rows of %s", claim->run);
        }
    }
    return true;
}

bool claim_close(struct changeset *changeset, void *context, struct error *err)
{
    struct submission *submission = context;
    const struct claim *claim = submission->claim;
    const struct result *result = submission->result;
    const char *verdict = json_text(result->record, "verdict");
    json_t *row = queue_find(&changeset->queue, claim->os, result->name, result->version);
    submission->status = ROW_CLAIMED;
    if (!row || !row_is_held_by(row, claim->run))
        return true;
    auto_result struct result earlier = {0};
    result_read(claim->corpus->dir, result->dir, &earlier);
    const bool retaken = !earlier.fault && earlier.verdict == VERDICT_NETWORK_UNAVAILABLE;
    /*
     * If the runner is online and the package still finds no network, the attempt counts, or the row would be
     * claimed for ever.
     */
    const bool offline_again = claim->online && result->verdict == VERDICT_NETWORK_UNAVAILABLE;
    const bool failed = !result_is_finding(result);
    submission->attempts = row_attempts(row) + (failed || retaken || offline_again);
    if (submission->attempts)
        json_object_set_new(row, "attempts", json_integer(submission->attempts));
    if (failed)
        json_object_set_new(row, "lastInstrumentFailure", json_string(verdict));
    if (failed && submission->attempts < QUEUE_MOST_ATTEMPTS) {
        row_release(row);
    } else if (failed && retaken) {
        row_close(row, earlier.record);
    } else {
        row_close(row, result->record);
        if (!changeset_put_record(changeset, result->dir, submission->directory, err))
            return false;
    }
    submission->status = row_status(row);
    queue_foreach (other, &changeset->queue)
        if (row_is_held_by(other, claim->run))
            row_claim(other, claim->run);
    changeset_set_message(changeset, "%s %s@%s on %s: %s",
                          submission->status == ROW_PENDING ? "Return" : "Record", result->name,
                          result->version, grant_os_name(claim->os), verdict);
    return true;
}
