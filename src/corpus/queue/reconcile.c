#include "corpus/queue/reconcile.h"

#include "base/path.h"
#include "base/str.h"
#include "corpus/verify.h"

static bool lacks_result(const json_t *row)
{
    const enum row_status status = row_status(row);
    return status == ROW_PENDING || (status == ROW_CLAIMED && row_os(row) == GRANT_WINDOWS) ||
           (status == ROW_DONE && str_starts(json_text(row, "verdict") ?: "", "HARNESS-"));
}

/* Adds the releases whose rows all have a result, so that their records need not be read. False if all do. */
static bool list_settled(const struct queue *queue, struct strset *settled)
{
    auto_strset struct strset waiting = {0};
    queue_foreach (row, queue) {
        auto_free char *release = result_release(row);
        if (lacks_result(row))
            strset_add(&waiting, release);
    }
    queue_foreach (row, queue) {
        auto_free char *release = result_release(row);
        if (!strset_has(&waiting, release))
            strset_add(settled, release);
    }
    return waiting.list.count > 0;
}

/* Of several records for a row, that of the lowest rank closes it. */
enum rank {
    RANK_REFUSAL,
    RANK_OWN_MINIMUM,
    RANK_MINIMUM,
    RANK_OTHER,
    RANK_COUNT,
};

static enum rank rank_of(const struct result *result)
{
    if (result->verdict == VERDICT_MINIMUM)
        return result->own ? RANK_OWN_MINIMUM : RANK_MINIMUM;
    return result->verdict == VERDICT_REFUSED_MALICIOUS ? RANK_REFUSAL : RANK_OTHER;
}

static bool close_row(const struct queue *queue, const char *corpus, const struct keyring *keyring,
                      const struct result *result)
{
    json_t *row = queue_find(queue, result->os, result->name, result->version);
    auto_free char *directory = path_join(corpus, result->dir);
    struct error unsound; /* the row is measured again, and `verify` says why */
    if (!row || !lacks_result(row) || !verify_record(result, directory, keyring, &unsound))
        return false;
    if (row_status(row) != ROW_PENDING)
        row_release(row);
    row_close(row, result->record);
    json_object_set_new(row, "reconciled", json_true());
    return true;
}

bool reconcile_rows(struct changeset *changeset, const char *corpus, const struct keyring *keyring,
                    size_t *closed, struct error *err)
{
    auto_strset struct strset settled = {0};
    auto_results struct results results = {0};
    *closed = 0;
    if (list_settled(&changeset->queue, &settled) &&
        !results_read_except(corpus, RESULTS_BRIEF, &settled, &results, err))
        return false;
    for (enum rank rank = 0; rank < RANK_COUNT; rank++)
        results_foreach (result, &results)
            if (result_is_finding(result) && result->os != GRANT_OS_COUNT && rank_of(result) == rank &&
                close_row(&changeset->queue, corpus, keyring, result))
                changeset_set_message(changeset, "Close %zu rows that have records", ++*closed);
    return true;
}
