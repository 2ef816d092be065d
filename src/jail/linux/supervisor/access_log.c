#include "jail/linux/supervisor/access_log.h"

#include "base/path.h"
#include "base/str.h"
#include "jail/linux/profile.h"
#include "jail/linux/supervisor/clues.h"
#include "jail/linux/supervisor/trace.h"
#include "jail/linux/supervisor/trap.h"
#include "os/nofollow.h"
#include "os/walk.h"

static char *target_of(const struct resolved_path *resolved)
{
    return str_format("%s%s", resolved->path, resolved->type == S_IFDIR && resolved->path[1] ? "/" : "");
}

/*
 * The broker logs the writes that it makes, and fails them if it cannot. Where the kernel makes them, a
 * record that is lost only makes the write look like another program's, which is saved before a rollback.
 */
static void log_write(struct supervisor *supervisor, enum write_kind kind,
                      const struct resolved_path *resolved, const char *detail)
{
    if (!resolved->rights.is_private)
        write_logger_add(&supervisor->logger, kind, resolved->path, detail);
}

void access_log_writer(struct supervisor *supervisor, const struct notification *notification,
                       const struct resolved_path *resolved)
{
    if (!supervisor->plan->traced || !supervisor->plan->logged.count)
        return;
    auto_free char *link = str_format("/proc/%d/exe", notification->thread);
    auto_free char *program = nofollow_read_link(AT_FDCWD, link);
    if (walk_is_excluded(&supervisor->plan->logged, resolved->path))
        log_write(supervisor, WRITE_BYTES, resolved, program);
    else
        write_logger_add(&supervisor->logger, WRITE_SCRATCH, program ?: "/", NULL);
}

void access_log_move(struct supervisor *supervisor, const struct resolved_path *from,
                     const struct resolved_path *to, bool renamed)
{
    if (renamed && from->type == S_IFDIR) {
        log_write(supervisor, WRITE_TREE, from, NULL);
        log_write(supervisor, WRITE_TREE, to, NULL);
    }
    if (supervisor->plan->traced)
        log_write(supervisor, WRITE_MOVED, to, from->path);
}

void access_log_use(struct supervisor *supervisor, const struct resolved_path *resolved,
                    enum jail_action action)
{
    if (action == JAIL_ACTION_WRITE && resolved->rights.kernel_writes)
        log_write(supervisor, WRITE_ENTRY, resolved, NULL);
    if (action == JAIL_ACTION_READ)
        clues_note_read(supervisor, resolved);
    if (resolved->type)
        trace_note(supervisor, resolved->path, true);
    else if (action == JAIL_ACTION_WRITE)
        event_log_new_name(&supervisor->log);
    if (!jail_plan_watches(supervisor->plan, action, resolved->path) || resolved->rights.is_private ||
        resolved->rights.is_device)
        return;
    auto_free char *target = target_of(resolved);
    event_log_use(&supervisor->log, action, target);
}

int access_log_denial(struct supervisor *supervisor, const struct resolved_path *resolved,
                      enum jail_action action)
{
    if (strv_has(&supervisor->plan->quiet, resolved->path))
        return resolved->rights.read ? -EACCES : -ENOENT;
    if (profile_is_routine(resolved->path, action))
        return -ENOENT;
    auto_free char *target = target_of(resolved);
    if (action != JAIL_ACTION_WRITE || !profile_is_bytecode(resolved->path))
        event_log_denial(&supervisor->log, action, target);
    return -EACCES;
}

int access_log_kernel_denial(struct supervisor *supervisor, const struct resolved_path *resolved,
                             enum jail_action action)
{
    const int reply = access_log_denial(supervisor, resolved, action);
    /* The full tier's mounts would say EROFS, and its /proc ENOENT. */
    const bool says_the_same = !supervisor->launch->in_namespaces ||
                               (action == JAIL_ACTION_READ && !path_below(resolved->path, "/proc"));
    return reply == -EACCES && says_the_same ? REPLY_CONTINUE : reply;
}
