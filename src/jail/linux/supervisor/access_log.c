#include "jail/linux/supervisor/access_log.h"

#include "base/path.h"
#include "base/str.h"
#include "jail/linux/profile.h"
#include "jail/linux/supervisor/trace.h"

static void add(struct jail_events *events, const struct place *place, enum jail_action action)
{
    auto_free char *target =
        str_format("%s%s", place->path, place->type == S_IFDIR && place->path[1] ? "/" : "");
    jail_events_add(events, action, target);
}

void witness_use(const struct broker *broker, const struct place *place, enum jail_action action)
{
    broker->result->names_made += action == JAIL_ACTION_WRITE && !place->type;
    if (place->type)
        trace_note(broker, place->path, true);
    bool is_watched = action == JAIL_ACTION_WRITE && broker->plan->watches_writes;
    strv_foreach (watched, &broker->plan->watched)
        is_watched = is_watched || path_below(place->path, watched);
    if (is_watched && !place->rights.is_private && !place->rights.is_device)
        add(&broker->result->uses, place, action);
}

int witness_denial(const struct broker *broker, const struct place *place, enum jail_action action)
{
    const bool is_probe = action == JAIL_ACTION_READ || str_equal(place->path, "/dev/tty");
    if (strv_has(&broker->plan->quiet, place->path) || (is_probe && profile_is_routine(place->path)))
        return -ENOENT;
    if (action != JAIL_ACTION_WRITE || !profile_is_bytecode(place->path))
        add(&broker->result->denials, place, action);
    return -EACCES;
}

int witness_kernel_denial(const struct broker *broker, const struct place *place, enum jail_action action)
{
    const int reply = witness_denial(broker, place, action);
    /* The full tier's mounts would say EROFS, and its /proc ENOENT. */
    const bool says_the_same = broker->command->tier == JAIL_LANDLOCK ||
                               (action == JAIL_ACTION_READ && !path_below(place->path, "/proc"));
    return reply == -EACCES && says_the_same ? REPLY_CONTINUE : reply;
}
