#include "call/outcome.h"

void outcome_free(struct outcome *outcome)
{
    free(outcome->step);
    free(outcome->reason);
    free(outcome->rescued);
    strv_free(&outcome->discarded);
    jail_result_free(&outcome->result);
    json_decref(outcome->changes);
    json_decref(outcome->replayed);
    *outcome = (struct outcome){0};
}

const char *outcome_status_name(enum outcome_status status)
{
    static const char *const names[] = {
        [OUTCOME_SUCCEEDED] = "succeeded", [OUTCOME_FAILED] = "failed",   [OUTCOME_REJECTED] = "rejected",
        [OUTCOME_VETOED] = "vetoed",       [OUTCOME_SKIPPED] = "skipped", [OUTCOME_REFUSED] = "refused",
    };
    return names[status];
}
