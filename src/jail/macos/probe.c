#include "jail/macos/probe.h"

#include "base/str.h"
#include "jail/backend.h"
#include "jail/macos/system_log.h"
#include "jail/mount_view.h"
#include "os/macos/seatbelt.h"
#include "os/process.h"

#include <sys/utsname.h>

enum {
    MOST_LOG_SECONDS = 10
};

static const char nested_cause[] = "this process is in a sandbox already, and macOS does not nest them";
static const char nested_remedy[] =
    "start Stockade outside that sandbox. A coding agent may have put it in one";

/* Whether the walls hold is for the self-test to show. */
bool backend_probe(const char *tier, const char *source, struct jail_host *host, struct error *err)
{
    if (tier && !str_equal(tier, TIER_SEATBELT))
        return error_input(err, "%s: \"%s\" is not a tier on macOS: use " TIER_SEATBELT, source, tier);
    if (seatbelt_confines(getpid()))
        return error_refuse(err, "cannot confine: %s. To mend it: %s", nested_cause, nested_remedy);
    host->tier = TIER_SEATBELT;
    host->abilities = JAIL_CAN_CARVE_OUT | JAIL_CAN_PROXY;
    return true;
}

struct jail_host jail_host_unused(void)
{
    return (struct jail_host){.tier = TIER_SEATBELT};
}

static bool may_read_log(void)
{
    auto_strv struct strv argv = {0};
    auto_buffer struct buffer output = {0};
    system_log_command(0, 0, &argv);
    const struct process reader = {.argv = &argv,
                                   .env = &(struct strv){0},
                                   .output = &output,
                                   .quiet = true,
                                   .most_seconds = MOST_LOG_SECONDS};
    struct error err;
    int status;
    return process_run(&reader, &status, &err) && status == 0;
}

int jail_host_examine(jail_finding *found, void *context)
{
    struct utsname system = {0};
    uname(&system);
    const bool is_nested = seatbelt_confines(getpid());
    auto_free char *detail = str_format("on %s %s", system.sysname, system.release);
    found(context, "seatbelt", !is_nested, is_nested ? nested_cause : detail, nested_remedy);
    const bool has_log = may_read_log();
    found(context, "system-log", has_log,
          has_log ? "it tells of most denials" : "it cannot be read, so no denial of a file is reported",
          "use an administrator's account. Scripts are confined as much without");
    return 0;
}

const char *jail_host_remedy(void)
{
    return "mend what is named above, or report it with the version of macOS: see docs/macos.md";
}

bool mount_view_enter(const char *root, const struct jail_plan *view, struct error *err)
{
    (void)view;
    return error_refuse(err, "macOS cannot show %s as the root of the disk", root);
}
