#include "scripts/outside_rules.h"

#include "base/path.h"
#include "os/disk_path.h"
#include "policy/outside.h"
#include "scripts/carve_out.h"

static void withhold(const struct anchors *anchors, const char *real, enum sensitivity kind,
                     struct call *call)
{
    auto_strv struct strv withheld = {0};
    outside_list_withheld(anchors, real, kind, &withheld);
    strv_foreach (path, &withheld)
        jail_plan_add(&call->plan, kind == SENSITIVE_SECRET ? JAIL_HIDE : JAIL_KEEP, path);
}

void outside_rules_grant(const struct anchors *anchors, const char *granted, bool write, struct call *call)
{
    struct error unresolvable; /* it leads nowhere */
    auto_free char *real = path_resolve(granted, &unresolvable);
    /* Grants add up, but in a plan a read below a write would narrow it. */
    if (!real || outside_why_void(anchors, real) || (!write && carve_leaves_writable(&call->plan, real)))
        return;
    write = write && outside_user_may_write(real);
    if (write && !outside_is_common(anchors, real))
        stage_request_add(&call->stage, STAGE_OUTSIDE, real);
    else
        jail_plan_add(&call->plan, write ? JAIL_WRITE : JAIL_READ, real);
    withhold(anchors, real, SENSITIVE_SECRET, call);
    if (write)
        withhold(anchors, real, SENSITIVE_CODE, call);
}
