#include "corpus/records/purge.h"

#include "base/path.h"
#include "base/str.h"
#include "corpus/records/results.h"

struct purging {
    const struct corpus *corpus;
    struct purge *purge;
};

static bool is_outdated(const struct result *result, const struct purge *purge)
{
    const json_t *provenance = json_object_get(result->record, "provenance");
    const char *binary = json_text(provenance, "binarySha256") ?: json_text(provenance, "nubSha256");
    binary = binary ?: json_text(json_object_get(provenance, "nubBinary"), "sha256");
    if (result->fault || result->verdict == VERDICT_REFUSED_MALICIOUS ||
        (purge->os != GRANT_OS_COUNT && result->os != purge->os))
        return false;
    return (purge->harness && !str_equal(json_text(provenance, "harnessSha256"), purge->harness)) ||
           (purge->binary && result->verdict != VERDICT_MINIMUM && !str_equal(binary, purge->binary));
}

/*
 * The path to remove. A record above the level of versions shares its directory with others, so only its file
 * goes. The caller frees.
 */
static char *own_files(const struct result *result)
{
    return layout_is_at_depth(result->dir) ? str_copy(result->dir) : path_join(result->dir, RECORD_FILE);
}

static bool drop_outdated(struct changeset *changeset, void *context, struct error *err)
{
    const struct purging *purging = context;
    json_t *purged = purging->purge->purged;
    auto_results struct results results = {0};
    if (!results_read(purging->corpus->dir, RESULTS_BRIEF, &results, err) ||
        !results_check_usable(&results, purging->purge->notify, err))
        return false;
    json_array_clear(purged);
    results_foreach (result, &results) {
        if (!is_outdated(result, purging->purge))
            continue;
        const bool placed = result->os != GRANT_OS_COUNT;
        for (enum layout_tree tree = 0; placed && tree < LAYOUT_TREES; tree++) {
            json_t *row = queue_find_in(&changeset->queue, tree, result->os, result->name, result->version);
            if (row && row_status(row) == ROW_DONE)
                row_reopen(row);
        }
        strv_take(&changeset->removed, own_files(result));
        json_array_append_new(purged,
                              json_pack("{ss ss ss ss}", "pkg", result->name, "version", result->version,
                                        "os", placed ? grant_os_name(result->os) : "unknown", "verdict",
                                        json_text(result->record, "verdict")));
        changeset_set_message(changeset, "Purge %zu outdated records", json_array_size(purged));
    }
    return true;
}

bool purge_records(const struct corpus *corpus, struct purge *purge, struct error *err)
{
    purge->purged = json_array();
    return corpus_update(corpus, drop_outdated, &(struct purging){corpus, purge}, err);
}
