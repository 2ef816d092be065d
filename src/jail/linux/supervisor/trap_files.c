/* Opening, executing and looking at files. */
#include "base/path.h"
#include "base/str.h"
#include "jail/linux/profile.h"
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/private_names.h"

#include <linux/magic.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/vfs.h>

/* O_TMPFILE has O_DIRECTORY in it. */
enum {
    PASSED_FLAGS =
        O_ACCMODE | O_APPEND | O_CREAT | O_EXCL | O_TRUNC | O_TMPFILE | O_SYNC | O_DIRECT | O_NOATIME,
    MOST_INTERPRETERS = 5,
};

/* Our descriptor is closed before the script goes on: while it is open, the file cannot be executed. */
static int hand_over(const struct notice *notice, int fd, int flags)
{
    if (fd < 0)
        return -errno;
    const int number = notice_add_fd(notice, fd, -1, flags & O_CLOEXEC);
    fd_close(&fd);
    return number < 0 ? -errno : number;
}

static int open_text(const char *text)
{
    auto_fd int fd = memfd_create("substitute", MFD_CLOEXEC);
    return fd >= 0 && fchmod(fd, 0644) == 0 && file_write_fd(fd, text, strlen(text)) &&
                   lseek(fd, 0, SEEK_SET) == 0
               ? fd_take(&fd)
               : -1;
}

/* A Landlock rule on /proc/self would hold for the first process only, and one on /proc for all of them. */
static int open_proc(const struct notice *notice, const char *path, int flags)
{
    const char *own = path_below(path, "/proc/self");
    auto_free char *real =
        own ? str_format("/proc/%ld/%s", notice_status(notice, "Tgid", 10), own) : str_copy(path);
    return open(real, O_RDONLY | O_CLOEXEC | (flags & O_DIRECTORY));
}

/* Through the jail's own mounts, so that what the script then opens below it is what it would see. */
static int open_directory(const struct notice *notice, const char *path)
{
    auto_free char *link = str_format("/proc/%d/root", notice->thread);
    auto_fd int root = open(link, O_PATH | O_CLOEXEC);
    return root < 0 ? -1 : path_open_beneath(root, path + 1, O_RDONLY | O_DIRECTORY, 0);
}

/* Never a pipe, a device or a /proc mounted elsewhere: those would block the supervisor, or open as it. */
static int open_file(const struct broker *broker, const struct notice *notice, const struct place *place,
                     int flags)
{
    if (place->type == S_IFDIR && !(flags & (O_ACCMODE | O_CREAT)) && !place->rights.is_private)
        return open_directory(notice, place->path);
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    const mode_t mode = creates ? place_new_mode(notice, notice->args[3]) : 0;
    auto_fd int fd =
        rules_open(&broker->rules, place->path, (flags & PASSED_FLAGS) | O_NONBLOCK | O_NOCTTY, mode);
    struct stat status;
    struct statfs system;
    if (fd < 0 || fstat(fd, &status) < 0 || fstatfs(fd, &system) < 0)
        return -1;
    if ((!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) || system.f_type == PROC_SUPER_MAGIC) {
        errno = EACCES;
        return -1;
    }
    return fcntl(fd, F_SETFL, flags & (O_APPEND | O_DIRECT | O_NOATIME | O_NONBLOCK)) < 0 ? -1 : fd_take(&fd);
}

static bool can_broker(const struct place *place)
{
    return !place->type || place->type == S_IFREG || place->type == S_IFDIR;
}

static int open_to_read(const struct broker *broker, const struct notice *notice, const struct place *place,
                        int flags)
{
    if (!place->type)
        return -ENOENT;
    if (profile_serves_proc(place->path))
        return hand_over(notice, open_proc(notice, place->path, flags), flags);
    if (!place->rights.read && place->type != S_IFDIR && profile_is_blank(place->path))
        return hand_over(notice, open_text(""), flags);
    if (!place->rights.read && !(place->type == S_IFDIR && strv_has(&broker->parents, place->path)))
        return witness_kernel_denial(broker, place, JAIL_ACTION_READ);
    witness_use(broker, place, JAIL_ACTION_READ);
    if (place->rights.kernel_reads || !can_broker(place))
        return REPLY_CONTINUE;
    return hand_over(notice, open_file(broker, notice, place, flags & ~O_CREAT), flags);
}

static int open_to_write(struct broker *broker, const struct notice *notice, struct place *place, int flags)
{
    const bool is_unnamed = (flags & O_TMPFILE) == O_TMPFILE;
    if (!place->type && !(flags & O_CREAT))
        return -ENOENT;
    if (place->type == S_IFDIR && !is_unnamed)
        return -EISDIR;
    if (place->rights.is_device)
        return REPLY_CONTINUE;
    if (!place->rights.write && !shadow_add(broker, place, flags & O_EXCL))
        return place->type || place_has_parent(broker, place)
                   ? witness_kernel_denial(broker, place, JAIL_ACTION_WRITE)
                   : -ENOENT;
    witness_use(broker, place, JAIL_ACTION_WRITE);
    if (place->rights.kernel_writes || !can_broker(place))
        return REPLY_CONTINUE;
    const int reply = hand_over(notice, open_file(broker, notice, place, flags), flags);
    shadow_review(broker, place);
    return reply;
}

static int open_place(struct broker *broker, const struct notice *notice, struct place *place, int flags)
{
    const bool is_exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    const int failure =
        place_find(place, broker, notice, 0, is_exclusive || (flags & O_NOFOLLOW) ? 0 : PLACE_FOLLOW);
    if (place->substitute && !(flags & (O_ACCMODE | O_CREAT)))
        return hand_over(notice, open_text(place->substitute), flags);
    if (failure)
        return failure;
    if (place->is_nameless)
        return REPLY_CONTINUE;
    if (place->type && is_exclusive)
        return -EEXIST;
    if (place->type == S_IFLNK)
        return flags & O_DIRECTORY ? -ENOTDIR : -ELOOP;
    if (place->type && place->type != S_IFDIR && (flags & O_DIRECTORY))
        return -ENOTDIR;
    if ((flags & O_ACCMODE) || ((flags & O_CREAT) && !place->type))
        return open_to_write(broker, notice, place, flags);
    return open_to_read(broker, notice, place, flags);
}

/* For a call that only looks at a name, and that the kernel answers. */
static int pass_on(struct broker *broker, const struct notice *notice, uint64_t at_flags)
{
    struct place place;
    if (broker->plan->traced)
        place_find(&place, broker, notice, 0, place_flags_from(at_flags) & PLACE_FOLLOW);
    return REPLY_CONTINUE;
}

int broker_open(struct broker *broker, const struct notice *notice)
{
    /* Flags and mode are in registers, which cannot change: what is refused for them stays refused. */
    const int flags = (int)notice->args[2];
    if (flags & O_PATH)
        return pass_on(broker, notice, flags & O_NOFOLLOW ? AT_SYMLINK_NOFOLLOW : 0);
    /* Landlock sees no access in the first, and below ABI 3 no write in the second. */
    if ((flags & O_ACCMODE) == O_ACCMODE || ((flags & O_TRUNC) && !(flags & O_ACCMODE)))
        return -EACCES;
    struct place place;
    const int reply = open_place(broker, notice, &place, flags);
    const bool creates = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    if (reply != REPLY_CONTINUE || !creates || !(notice->args[3] & (S_ISUID | S_ISGID)))
        return reply;
    /* The kernel would keep the set-id bits. */
    return place.rights.write && can_broker(&place)
               ? hand_over(notice, open_file(broker, notice, &place, flags), flags)
               : -EACCES;
}

int broker_execute(struct broker *broker, const struct notice *notice)
{
    struct place place;
    const int failure = place_find(&place, broker, notice, 0, place_flags_from(notice->args[4]));
    if (failure || place.is_nameless || place.type != S_IFREG)
        return failure ? failure : REPLY_CONTINUE;
    if (!place.rights.read)
        return witness_kernel_denial(broker, &place, JAIL_ACTION_READ);
    witness_use(broker, &place, JAIL_ACTION_READ);
    if (place.rights.write && !place.rights.kernel_reads && !place.rights.is_private)
        landlock_admit_program(&broker->landlock, &broker->rules, place.path);
    /* The kernel opens a script's interpreter with no call that could be seen. */
    for (int depth = 0; broker->plan->traced && depth < MOST_INTERPRETERS; depth++)
        if (!place_find_interpreter(&place, broker, notice))
            break;
    return REPLY_CONTINUE;
}

/* Landlock leaves access(2) alone and a read-only mount does not, so one answer is given for both tiers. */
int broker_access(struct broker *broker, const struct notice *notice)
{
    const int mode = (int)notice->args[2];
    if (!(mode & W_OK) && !broker->shadows_live)
        return pass_on(broker, notice, notice->args[3]);
    struct place place;
    const int failure = place_find(&place, broker, notice, 0, place_flags_from(notice->args[3]));
    if (failure || place.is_nameless || place.rights.is_device || !((mode & W_OK) || place.rights.is_private))
        return failure ? failure : REPLY_CONTINUE;
    if (!place.type)
        return -ENOENT;
    /* A program that asks this of a directory is about to make something in it. */
    if (!place.rights.write && !rules_lie_below(&broker->rules, place.path, RULES_WRITABLE))
        return witness_denial(broker, &place, JAIL_ACTION_WRITE);
    auto_fd int fd = rules_open(&broker->rules, place.path, O_PATH | O_NOFOLLOW, 0);
    return broker_reply(fd < 0 ? -1 : faccessat(fd, "", mode, AT_EMPTY_PATH | AT_EACCESS));
}

int broker_chdir(struct broker *broker, const struct notice *notice)
{
    return pass_on(broker, notice, 0);
}

/* The shadow that a call looks at, or -1. */
static int open_shadow(struct broker *broker, const struct notice *notice, uint64_t flags)
{
    struct place place;
    if (!(broker->shadows_live || broker->plan->traced) ||
        place_find(&place, broker, notice, 0, place_flags_from(flags) & PLACE_FOLLOW) ||
        !place.rights.is_private)
        return -1;
    return rules_open(&broker->rules, place.path, O_PATH | O_NOFOLLOW, 0);
}

int broker_stat(struct broker *broker, const struct notice *notice)
{
    auto_fd int fd = open_shadow(broker, notice, notice->args[3]);
    struct stat status;
    if (fd < 0)
        return REPLY_CONTINUE;
    return fstat(fd, &status) == 0 && notice_write(notice, notice->args[2], &status, sizeof status) ? 0
                                                                                                    : -errno;
}

int broker_statx(struct broker *broker, const struct notice *notice)
{
    auto_fd int fd = open_shadow(broker, notice, notice->args[2]);
    struct statx status;
    if (fd < 0)
        return REPLY_CONTINUE;
    return statx(fd, "", AT_EMPTY_PATH, (unsigned)notice->args[3], &status) == 0 &&
                   notice_write(notice, notice->args[4], &status, sizeof status)
               ? 0
               : -errno;
}
