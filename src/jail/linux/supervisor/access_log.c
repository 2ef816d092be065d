#include "jail/linux/supervisor/access_log.h"

#include "base/path.h"
#include "base/str.h"
#include "jail/linux/profile.h"
#include "jail/linux/supervisor/trace.h"

static void add(struct jail_events *events, const struct resolved_path *resolved, enum jail_action action)
{
    auto_free char *target =
        str_format("%s%s", resolved->path, resolved->type == S_IFDIR && resolved->path[1] ? "/" : "");
    jail_events_add(events, action, target);
}

void access_log_use(const struct supervisor *supervisor, const struct resolved_path *resolved,
                    enum jail_action action)
{
    supervisor->result->names_made += action == JAIL_ACTION_WRITE && !resolved->type;
    if (resolved->type)
        trace_note(supervisor, resolved->path, true);
    bool is_watched = action == JAIL_ACTION_WRITE && supervisor->plan->watches_writes;
    strv_foreach (watched, &supervisor->plan->watched)
        is_watched = is_watched || path_below(resolved->path, watched);
    if (is_watched && !resolved->rights.is_private && !resolved->rights.is_device)
        add(&supervisor->result->uses, resolved, action);
}

int access_log_denial(const struct supervisor *supervisor, const struct resolved_path *resolved,
                      enum jail_action action)
{
    const bool is_probe = action == JAIL_ACTION_READ || str_equal(resolved->path, "/dev/tty");
    if (strv_has(&supervisor->plan->quiet, resolved->path) ||
        (is_probe && profile_is_routine(resolved->path)))
        return -ENOENT;
    if (action != JAIL_ACTION_WRITE || !profile_is_bytecode(resolved->path))
        add(&supervisor->result->denials, resolved, action);
    return -EACCES;
}

int access_log_kernel_denial(const struct supervisor *supervisor, const struct resolved_path *resolved,
                             enum jail_action action)
{
    const int reply = access_log_denial(supervisor, resolved, action);
    /* The full tier's mounts would say EROFS, and its /proc ENOENT. */
    const bool says_the_same = supervisor->command->tier == JAIL_LANDLOCK ||
                               (action == JAIL_ACTION_READ && !path_below(resolved->path, "/proc"));
    return reply == -EACCES && says_the_same ? REPLY_CONTINUE : reply;
}
