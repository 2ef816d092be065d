/* Opening and executing files. */
#include "base/path.h"
#include "base/str.h"
#include "jail/linux/profile.h"
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/clues.h"
#include "jail/linux/supervisor/private_names.h"
#include "jail/linux/supervisor/proc_view.h"
#include "jail/linux/supervisor/trap.h"
#include "jail/linux/supervisor/trap_terminals.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <string.h>
#include <sys/mman.h>

enum {
    MOST_INTERPRETERS = 5
};

/* Our descriptor is closed before the script goes on: while it is open, the file cannot be executed. */
static int hand_over(const struct notification *notification, int fd, int flags)
{
    if (fd < 0)
        return -errno;
    const int number = notification_add_fd(notification, fd, -1, flags & O_CLOEXEC);
    fd_close(&fd);
    return number < 0 ? -errno : number;
}

static int open_text(const struct supervisor *supervisor, const char *text)
{
    auto_fd int fd = memfd_create("substitute", MFD_CLOEXEC);
    if (fd < 0 || !file_write_fd(fd, text, strlen(text)) || lseek(fd, 0, SEEK_SET) < 0)
        return -1;
    const struct broker_request request = {.operation = BROKER_CHMOD, .mode = 0644, .has_fd = true, .fd = fd};
    errno = -broker_ask(supervisor->broker, &request, NULL);
    return errno ? -1 : fd_take(&fd);
}

/* A handle on a directory in the jail's own mounts. */
static int pin_directory(const struct notification *notification, const char *path)
{
    auto_free char *link = str_format("/proc/%d/root", notification->thread);
    auto_fd int root = open(link, O_PATH | O_CLOEXEC);
    return root < 0 ? -1 : path_open_beneath(root, path + 1, O_PATH | O_DIRECTORY, 0);
}

static int open_by_broker(struct supervisor *supervisor, const struct notification *notification,
                          const struct resolved_path *resolved, int flags)
{
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const bool lists =
        resolved->type == S_IFDIR && !(flags & (O_ACCMODE | O_CREAT)) && !resolved->rights.is_private;
    auto_fd int directory = lists ? pin_directory(notification, resolved->path) : -1;
    if (lists && directory < 0)
        return -errno;
    const struct broker_request request = {
        .operation = BROKER_OPEN,
        .flags = flags,
        .mode = creates ? notification_new_mode(notification, notification->args[3]) : 0,
        .has_fd = lists,
        .fd = directory,
    };
    int fd;
    return trap_ask_broker(supervisor, request, resolved, NULL, &fd) ?: hand_over(notification, fd, flags);
}

static bool can_broker(const struct resolved_path *resolved)
{
    return !resolved->type || resolved->type == S_IFREG || resolved->type == S_IFDIR;
}

/* What lies around a carve-out may have a Landlock rule of its own. The supervisor has the same, so it tries.
 */
static bool kernel_reads(const struct supervisor *supervisor, const struct resolved_path *resolved)
{
    if (resolved->rights.kernel_reads || resolved->rights.is_private)
        return resolved->rights.kernel_reads;
    auto_fd int fd = rules_open(&supervisor->rules, resolved->path, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    return fd >= 0;
}

static int open_to_read(struct supervisor *supervisor, const struct notification *notification,
                        const struct resolved_path *resolved, int flags)
{
    clues_note_lookup(supervisor, resolved);
    if (!resolved->type)
        return -ENOENT;
    const int of_process = proc_view_open(supervisor, notification, resolved);
    if (of_process != REPLY_NOT_OURS)
        return of_process < 0 ? of_process : hand_over(notification, of_process, flags);
    if (resolved->type == S_IFREG && profile_serves_of_kernel(resolved->path))
        return hand_over(notification, path_open_nofollow(resolved->path, O_RDONLY, 0), flags);
    if (!resolved->rights.read && resolved->type != S_IFDIR && profile_is_blank(resolved->path))
        return hand_over(notification, open_text(supervisor, ""), flags);
    struct resolved_path stand_in;
    if (private_names_find_stand_in(supervisor, resolved, &stand_in))
        return open_by_broker(supervisor, notification, &stand_in, flags & ~O_CREAT);
    if (!resolved->rights.read &&
        !(resolved->type == S_IFDIR && strv_has(&supervisor->parents, resolved->path)))
        return access_log_kernel_denial(supervisor, resolved, JAIL_ACTION_READ);
    access_log_use(supervisor, resolved, JAIL_ACTION_READ);
    if (!can_broker(resolved) || kernel_reads(supervisor, resolved))
        return REPLY_CONTINUE;
    return open_by_broker(supervisor, notification, resolved, flags & ~O_CREAT);
}

static int open_to_write(struct supervisor *supervisor, const struct notification *notification,
                         struct resolved_path *resolved, int flags)
{
    const bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    if (!resolved->type && !(flags & O_CREAT))
        return -ENOENT;
    if (resolved->type == S_IFDIR && !is_unnamed)
        return -EISDIR;
    if (resolved->rights.is_device)
        return REPLY_CONTINUE;
    if (!resolved->rights.write && !private_names_add(supervisor, resolved, flags & O_EXCL))
        return resolved->type || resolved_has_parent(supervisor, resolved)
                   ? access_log_kernel_denial(supervisor, resolved, JAIL_ACTION_WRITE)
                   : -ENOENT;
    access_log_use(supervisor, resolved, JAIL_ACTION_WRITE);
    access_log_writer(supervisor, notification, resolved);
    if (resolved->rights.kernel_writes || !can_broker(resolved))
        return REPLY_CONTINUE;
    const int reply = open_by_broker(supervisor, notification, resolved, flags);
    private_names_review(supervisor, resolved);
    return reply;
}

/* -1 if the plan's outline has no such directory. */
static int open_outline(const struct supervisor *supervisor, const struct notification *notification,
                        const char *path)
{
    auto_free char *shown = path_join(supervisor->plan->outline, path + 1);
    auto_fd int dir = pin_directory(notification, shown);
    return dir < 0 ? -1 : openat(dir, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static int open_path(struct supervisor *supervisor, const struct notification *notification,
                     struct resolved_path *resolved, int flags)
{
    const bool is_exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    const int failure = resolve_path(resolved, supervisor, notification, 0,
                                     is_exclusive || (flags & O_NOFOLLOW) ? 0 : PATH_FOLLOW);
    if (resolved->substitute && !(flags & (O_ACCMODE | O_CREAT)))
        return hand_over(notification, open_text(supervisor, resolved->substitute), flags);
    if (failure)
        return failure;
    const int own = trap_terminals_open(supervisor, notification, resolved, flags);
    if (own != REPLY_NOT_OURS)
        return own < 0 ? own : hand_over(notification, own, flags);
    if (resolved->is_nameless)
        return REPLY_CONTINUE;
    if (resolved->type && is_exclusive)
        return -EEXIST;
    if (resolved->type == S_IFLNK)
        return flags & O_DIRECTORY ? -ENOTDIR : -ELOOP;
    if (resolved->type && resolved->type != S_IFDIR && (flags & O_DIRECTORY))
        return -ENOTDIR;
    if ((flags & O_ACCMODE) || ((flags & O_CREAT) && !resolved->type))
        return open_to_write(supervisor, notification, resolved, flags);
    const int outline = supervisor->plan->outline && resolved->type == S_IFDIR && !resolved->rights.read
                            ? open_outline(supervisor, notification, resolved->path)
                            : -1;
    if (outline >= 0)
        return hand_over(notification, outline, flags);
    return open_to_read(supervisor, notification, resolved, flags);
}

/* An O_PATH descriptor cannot be handed over, so where the kernel may not find the name, a readable one is.
 */
static int open_handle(struct supervisor *supervisor, const struct notification *notification, int flags)
{
    struct resolved_path resolved;
    auto_fd int of_process = proc_view_pin(supervisor, notification);
    if (of_process >= 0)
        return open_path(supervisor, notification, &resolved, flags & (O_CLOEXEC | O_DIRECTORY));
    if (!supervisor->plan->redirect_count)
        return trap_pass_on(supervisor, notification, flags & O_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0);
    if (resolve_path(&resolved, supervisor, notification, 0, flags & O_NOFOLLOW ? 0 : PATH_FOLLOW) ||
        !resolved.type || !can_broker(&resolved) || !resolved.rights.write ||
        !private_names_may_be_missed(supervisor, &resolved))
        return REPLY_CONTINUE;
    if (resolved.type != S_IFDIR && (flags & O_DIRECTORY))
        return -ENOTDIR;
    return open_by_broker(supervisor, notification, &resolved, flags & (O_CLOEXEC | O_DIRECTORY));
}

int trap_open(struct supervisor *supervisor, const struct notification *notification)
{
    /* Flags and mode are in registers, which cannot change: what is refused for them stays refused. */
    const int flags = (int)notification->args[2];
    if (flags & O_PATH)
        return open_handle(supervisor, notification, flags);
    /* Landlock sees no access in the first, and below ABI 3 no write in the second. */
    if ((flags & O_ACCMODE) == O_ACCMODE || ((flags & O_TRUNC) && !(flags & O_ACCMODE)))
        return -EACCES;
    if (!(flags & (O_ACCMODE | O_CREAT)) && resolve_leaves_read_to_kernel(supervisor, notification))
        return REPLY_CONTINUE;
    struct resolved_path resolved;
    const int reply = open_path(supervisor, notification, &resolved, flags);
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    if (reply != REPLY_CONTINUE || !creates || !(notification->args[3] & (S_ISUID | S_ISGID)))
        return reply;
    /* The kernel would keep the set-id bits. */
    return resolved.rights.write && can_broker(&resolved)
               ? open_by_broker(supervisor, notification, &resolved, flags)
               : -EACCES;
}

int trap_execute(struct supervisor *supervisor, const struct notification *notification)
{
    struct resolved_path resolved;
    const int failure =
        resolve_path(&resolved, supervisor, notification, 0, resolve_flags_from(notification->args[4]));
    if (!failure)
        clues_note_lookup(supervisor, &resolved);
    if (!failure && resolved.type)
        clues_note_start(supervisor, notification);
    if (!failure && private_names_is_redirected(supervisor, &resolved))
        return resolved.type ? access_log_denial(supervisor, &resolved, JAIL_ACTION_WRITE) : -ENOENT;
    if (failure || resolved.is_nameless || resolved.type != S_IFREG)
        return failure ? failure : REPLY_CONTINUE;
    if (!resolved.rights.read)
        return access_log_kernel_denial(supervisor, &resolved, JAIL_ACTION_READ);
    access_log_use(supervisor, &resolved, JAIL_ACTION_READ);
    /* The reply also shows that the broker has closed its own descriptor, if it opened the file for writing.
     */
    if (resolved.rights.write && !resolved.rights.kernel_writes)
        trap_ask_broker(supervisor, (struct broker_request){.operation = BROKER_EXECUTE}, &resolved, NULL,
                        NULL);
    /* The kernel opens a script's interpreter with no call that could be seen. */
    for (int depth = 0; supervisor->plan->traced && depth < MOST_INTERPRETERS; depth++)
        if (!resolve_interpreter(&resolved, supervisor, notification))
            break;
    return REPLY_CONTINUE;
}
