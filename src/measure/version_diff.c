#include "measure/version_diff.h"

#include "base/str.h"
#include "measure/need.h"
#include "measure/record.h"
#include "policy/identity.h"

/*
 * True for a MINIMUM record. A host that the package asked for counts even if the package can do without it,
 * because a stolen secret leaves that way.
 */
static bool add_needs_of_record(const json_t *record, struct needs *needs)
{
    const bool least = str_equal(json_text(record, "verdict"), verdict_name(VERDICT_MINIMUM));
    auto_grant struct grant grant = {0};
    auto_strv struct strv hosts = {0};
    if (least)
        grant_resolve(json_object_get(record, "grant"), grant_os_here(), &grant);
    json_to_strv(json_object_get(record, "hosts"), &hosts);
    needs_add_hosts(needs, &hosts);
    needs_from_grant(&grant, needs);
    return least;
}

json_t *version_diff(json_t *old, json_t *new)
{
    auto_needs struct needs before = {0}, now = {0}, added = {0};
    auto_strv struct strv scripts = {0};
    const bool knows_old = add_needs_of_record(old, &before), knows_new = add_needs_of_record(new, &now);
    needs_foreach (need, &now)
        if (!needs_cover(&before, need))
            needs_add(&added, need);
    for (enum lifecycle event = 0; event < LIFECYCLE_COUNT; event++)
        if (!str_equal(json_text(json_object_get(old, "scripts"), lifecycle_name(event)),
                       json_text(json_object_get(new, "scripts"), lifecycle_name(event))))
            strv_add(&scripts, lifecycle_name(event));
    return json_pack("{so so sb sO sO}", "added", needs_to_json(&added), "changedScripts",
                     json_from_strv(&scripts), "complete", knows_old && knows_new, "old", old, "new", new);
}
