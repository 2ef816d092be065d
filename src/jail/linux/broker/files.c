/* Opening, making and removing one file, changing its mode, times or length, and watching it. */
#include "base/str.h"
#include "jail/linux/broker/operations.h"
#include "os/dir.h"
#include "os/disk_path.h"

#include <linux/magic.h>
#include <stdio.h>
#include <sys/inotify.h>
#include <sys/vfs.h>

enum {
    /* O_TMPFILE has O_DIRECTORY in it. */
    PASSED_FLAGS =
        O_ACCMODE | O_APPEND | O_CREAT | O_EXCL | O_TRUNC | O_TMPFILE | O_SYNC | O_DIRECT | O_NOATIME,
    MODE_BITS = ACCESSPERMS | S_ISVTX,
};

static bool may_write(const struct broker *broker, const char *path)
{
    return rules_rights(broker->rules, path).write;
}

int broker_prepare(struct broker *broker, const struct broker_request *request)
{
    (void)request;
    auto_rules_entry struct rules_entry entry;
    if (!rules_open_entry(broker->rules, broker->private_dir, &entry) ||
        (mkdirat(entry.dir, entry.name, 0700) < 0 && errno != EEXIST))
        return -errno;
    auto_fd int dir = path_open_beneath(entry.dir, entry.name, O_PATH, 0);
    return dir < 0 || (mkdirat(dir, PRIVATE_SHM, 0700) < 0 && errno != EEXIST) ||
                   (mkdirat(dir, PRIVATE_NAMES, 0700) < 0 && errno != EEXIST)
               ? -errno
               : 0;
}

/* Through the jail's own mounts, so that what the script then opens below it is what the script would see. */
static int reopen_directory(int handle, int fd)
{
    struct stat theirs, ours;
    if (fstat(handle, &theirs) == 0 && fstat(fd, &ours) == 0 && file_same_identity(&theirs, &ours))
        return openat(handle, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    errno = EACCES;
    return -1;
}

bool broker_opens_to_write(const struct broker_request *request)
{
    return request->flags & (O_ACCMODE | O_CREAT | O_TRUNC | (O_TMPFILE & ~O_DIRECTORY));
}

/*
 * Never a pipe, a device or a /proc mounted elsewhere: those would block the broker, or open as the broker.
 */
int broker_open(struct broker *broker, const struct broker_request *request)
{
    const struct rights rights = rules_rights(broker->rules, request->path);
    const bool writes = broker_opens_to_write(request);
    const bool lists_parent = !rights.read && strv_has(&broker->parents, request->path);
    if (writes ? !rights.write : !rights.read && !lists_parent)
        return BROKER_DENIED;
    const int flags =
        (request->flags & PASSED_FLAGS) | O_NONBLOCK | O_NOCTTY | (lists_parent ? O_DIRECTORY : 0);
    auto_fd int fd = rules_open(broker->rules, request->path, flags, request->mode & MODE_BITS);
    struct stat status;
    struct statfs system;
    if (fd < 0 || fstat(fd, &status) < 0 || fstatfs(fd, &system) < 0 ||
        fcntl(fd, F_SETFL, request->flags & (O_APPEND | O_DIRECT | O_NOATIME | O_NONBLOCK)) < 0)
        return -errno;
    if ((!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode)) || system.f_type == PROC_SUPER_MAGIC)
        return -EACCES;
    broker->reply_fd = request->has_fd ? reopen_directory(request->fd, fd) : fd_take(&fd);
    return broker_reply(broker->reply_fd);
}

int broker_mkdir(struct broker *broker, const struct broker_request *request)
{
    const bool is_parent = !may_write(broker, request->path);
    if (is_parent && !rules_lie_below(broker->rules, request->path, RULES_WRITABLE))
        return BROKER_DENIED;
    auto_rules_entry struct rules_entry entry;
    if (!rules_open_entry(broker->rules, request->path, &entry) ||
        mkdirat(entry.dir, entry.name, request->mode & MODE_BITS) < 0)
        return -errno;
    if (is_parent)
        strv_add_once(&broker->parents, request->path);
    return 0;
}

int broker_mknod(struct broker *broker, const struct broker_request *request)
{
    const mode_t type = request->mode & S_IFMT;
    if (!may_write(broker, request->path) || (type && type != S_IFREG && type != S_IFIFO && type != S_IFSOCK))
        return BROKER_DENIED;
    auto_rules_entry struct rules_entry entry;
    return broker_reply(rules_open_entry(broker->rules, request->path, &entry)
                            ? mknodat(entry.dir, entry.name, type | (request->mode & MODE_BITS), 0)
                            : -1);
}

int broker_symlink(struct broker *broker, const struct broker_request *request)
{
    if (!rules_may_receive(broker->rules, request->path, S_IFLNK))
        return BROKER_DENIED;
    auto_rules_entry struct rules_entry entry;
    return broker_reply(rules_open_entry(broker->rules, request->path, &entry)
                            ? symlinkat(request->other, entry.dir, entry.name)
                            : -1);
}

int broker_unlink(struct broker *broker, const struct broker_request *request)
{
    if (!rules_rights(broker->rules, request->path).remove || rules_pin_link(broker->rules, request->path))
        return BROKER_DENIED;
    auto_rules_entry struct rules_entry entry;
    if (!rules_open_entry(broker->rules, request->path, &entry))
        return -errno;
    if (!rules_find_granted_directory(broker->rules, request->path))
        return broker_reply(unlinkat(entry.dir, entry.name, request->flags));
    /* Landlock's rule and the mount are tied to a granted directory, so it has to stay. */
    if (!(request->flags & AT_REMOVEDIR))
        return -EISDIR;
    auto_fd int dir = dir_open(entry.dir, entry.name);
    auto_strv struct strv names = {0};
    struct error err;
    if (dir < 0 || !dir_list(dir, ".", &names, &err))
        return -EACCES;
    return names.count ? -ENOTEMPTY : 0;
}

/* The file that a request is to change. */
struct target {
    int fd;
    struct stat status;
    char link[sizeof "/proc/self/fd/2147483647"]; /* a path that leads to exactly that file */
};

static void target_free(struct target *target)
{
    fd_close(&target->fd);
}

/* Returns 0, or the reply. */
static int find_target(const struct broker *broker, const struct broker_request *request,
                       struct target *target)
{
    *target = (struct target){.fd = -1};
    if (!request->has_fd && !may_write(broker, request->path))
        return BROKER_DENIED;
    target->fd = request->has_fd ? fcntl(request->fd, F_DUPFD_CLOEXEC, 0)
                                 : rules_open(broker->rules, request->path, O_PATH | O_NOFOLLOW, 0);
    if (target->fd < 0 || fstat(target->fd, &target->status) < 0)
        return -errno;
    snprintf(target->link, sizeof target->link, "/proc/self/fd/%d", target->fd);
    char start = '/';
    if (request->has_fd && readlink(target->link, &start, 1) < 0)
        return -errno;
    return request->has_fd && start == '/' && target->status.st_nlink ? BROKER_DENIED : 0;
}

int broker_chmod(struct broker *broker, const struct broker_request *request)
{
    AUTO(target_free) struct target target;
    const int failure = find_target(broker, request, &target);
    if (failure || S_ISLNK(target.status.st_mode))
        return failure ?: -EOPNOTSUPP;
    /* The next plan is made from what can be found, so nothing that is protected may be put out of sight. */
    if (S_ISDIR(target.status.st_mode) && !request->has_fd && (~request->mode & (S_IRUSR | S_IXUSR)) &&
        rules_lie_below(broker->rules, request->path, RULES_UNWRITABLE))
        return BROKER_DENIED;
    const mode_t kept = MODE_BITS | (S_ISDIR(target.status.st_mode) ? target.status.st_mode & S_ISGID : 0);
    return broker_reply(chmod(target.link, request->mode & kept));
}

int broker_set_times(struct broker *broker, const struct broker_request *request)
{
    AUTO(target_free) struct target target;
    const int failure = find_target(broker, request, &target);
    return failure ?: broker_reply(utimensat(target.fd, "", request->times, AT_EMPTY_PATH));
}

int broker_truncate(struct broker *broker, const struct broker_request *request)
{
    AUTO(target_free) struct target target;
    const int failure = find_target(broker, request, &target);
    return failure ?: broker_reply(truncate(target.link, request->length));
}

int broker_execute(struct broker *broker, const struct broker_request *request)
{
    const struct rights rights = rules_rights(broker->rules, request->path);
    if (rights.write && !rights.kernel_reads && !rights.is_private)
        landlock_admit_program(broker->landlock, broker->rules, request->path);
    return 0;
}

/*
 * Landlock does not govern inotify. Where the script may only read, it is not told of opens and reads, which
 * would show what other programs do; nor may it watch a device or a pipe, whose writes would. A watch that
 * asks for no events tells no more than a stat, and so may be on anything.
 */
int broker_watch(struct broker *broker, const struct broker_request *request)
{
    const struct rights rights = rules_rights(broker->rules, request->path);
    if ((!rights.read && request->flags != IN_MASK_ADD) || !request->has_fd)
        return BROKER_DENIED;
    auto_fd int fd = rules_open(broker->rules, request->path, O_PATH | O_NOFOLLOW, 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return -errno;
    if (!rights.write && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode) && !S_ISLNK(status.st_mode))
        return -EACCES;
    const uint32_t withheld = IN_DONT_FOLLOW | (rights.write ? 0 : IN_ACCESS | IN_OPEN | IN_CLOSE_NOWRITE);
    auto_free char *link = str_format("/proc/self/fd/%d", fd);
    /* Every watch has IN_UNMOUNT, and it keeps the mask from being empty. */
    const int watch =
        inotify_add_watch(request->fd, link, ((uint32_t)request->flags & ~withheld) | IN_UNMOUNT);
    return watch < 0 ? -errno : watch;
}
