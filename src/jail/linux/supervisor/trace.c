#include "jail/linux/supervisor/trace.h"

#include "base/path.h"
#include "base/str.h"

/* A project may lie in the real /dev/shm, or hold the private directories. */
static bool is_left_out(const struct supervisor *supervisor, const char *path, bool opened)
{
    const char *scratch = supervisor->launch->scratch;
    const bool is_link_to_it = str_equal(path_name(path), path_name(scratch));
    if (path_below(path, scratch) || (!opened && (is_link_to_it || path_below(scratch, path))))
        return true;
    if (path_below(path, "/dev/shm"))
        return rules_rights(&supervisor->rules, path).is_private;
    return path_below(path, "/proc") || path_below(path, "/dev") || path_below(path, "/sys");
}

void trace_note(struct supervisor *supervisor, const char *path, bool opened)
{
    if (supervisor->plan->traced && !is_left_out(supervisor, path, opened))
        jail_trace_add(&supervisor->log.trace, path, opened);
}
