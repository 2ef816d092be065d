#include "cache/report.h"

static const struct {
    const char *name, *detail;
} uses[] = {
    [CACHE_NOT_STORED] = {"none", "reason"},
    [CACHE_STORED] = {"stored", NULL},
    [CACHE_REPLAYED] = {"replayed", "run"},
};

json_t *cache_report_to_json(const struct cache_report *report)
{
    if (report->use == CACHE_UNDECIDED && !report->damaged)
        return NULL;
    json_t *value =
        json_pack("{so* ss*}", "damaged", report->damaged ? json_from_bytes(report->damaged) : NULL, "use",
                  uses[report->use].name);
    if (uses[report->use].detail)
        json_object_set_new(value, uses[report->use].detail, json_from_bytes(report->detail));
    return value;
}

void cache_report_free(struct cache_report *report)
{
    free(report->detail);
    free(report->damaged);
    *report = (struct cache_report){0};
}
