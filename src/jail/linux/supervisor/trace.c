#include "jail/linux/supervisor/trace.h"

#include "base/path.h"
#include "jail/limits.h"

/* A project may lie in the real /dev/shm, or hold the private directories. */
static bool is_passing(const struct supervisor *supervisor, const char *path, bool opened)
{
    const char *scratch = supervisor->command->scratch;
    if (path_below(path, scratch) || (!opened && path_below(scratch, path)))
        return true;
    if (path_below(path, "/dev/shm"))
        return rules_rights(&supervisor->rules, path).is_private;
    return path_below(path, "/proc") || path_below(path, "/dev") || path_below(path, "/sys");
}

void trace_note(const struct supervisor *supervisor, const char *path, bool opened)
{
    struct jail_trace *trace = &supervisor->result->trace;
    if (!supervisor->plan->traced || is_passing(supervisor, path, opened))
        return;
    if (!trace->paths)
        trace->paths = json_object();
    const json_t *known = json_object_get(trace->paths, path);
    if (!known && json_object_size(trace->paths) == JAIL_MOST_TRACED)
        trace->overflowed = true;
    else if (!known || opened)
        json_object_set_new_nocheck(trace->paths, path, json_boolean(opened));
}
