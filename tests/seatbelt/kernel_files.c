/* Calls on files. As on a Mac, a path is resolved first, and only then is the profile asked. */
#include "base/path.h"
#include "base/str.h"
#include "os/file.h"
#include "seatbelt/kernel.h"
#include "seatbelt/protocol.h"

#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum {
    MOST_LINKS = 40
};

/* As the caller would read it. NULL if it cannot be read. */
static char *read_link(const struct call *call, const char *path)
{
    if (str_equal(path, "/proc/self") || str_equal(path, "/proc/thread-self"))
        return str_format("%d", (pid_t)protocol_read_number(call->notification.thread, "Tgid"));
    char target[PATH_MAX];
    const ssize_t length = readlink(path, target, sizeof target);
    return length > 0 ? str_copy_n(target, (size_t)length) : NULL;
}

/* Another process's links are for process-info to decide, and one's own descriptor is /dev/fd's to open. */
static bool stops_at(const struct call *call, struct resolved *file, bool is_last)
{
    if (fnmatch("/proc/[0-9]*", file->path, 0) != 0)
        return false;
    if (check_target(call, (pid_t)strtol(file->path + strlen("/proc/"), NULL, 10)) != MODEL_SELF)
        return true;
    if (!is_last || !strstr(file->path, "/fd/") || call->trap->handler != on_open)
        return false;
    snprintf(file->path, sizeof file->path, "/dev/fd/%ld", strtol(path_name(file->path), NULL, 10));
    return true;
}

/* `file` holds a resolved directory, "" being the root. False where the lookup fails. */
static bool walk(const struct call *call, const char *text, bool follows, int links, struct resolved *file)
{
    if (*text == '/')
        file->path[0] = '\0';
    for (size_t step; *(text += strspn(text, "/")); text += step) {
        step = strcspn(text, "/");
        const size_t length = strlen(file->path);
        if (length + step + 2 > sizeof file->path)
            return false;
        sprintf(file->path + length, "/%.*s", (int)step, text);
        struct stat status;
        const bool is_last = !text[step + strspn(text + step, "/")];
        file->type = lstat(file->path, &status) == 0 ? status.st_mode & S_IFMT : 0;
        if (!file->type)
            return is_last && errno == ENOENT;
        path_clean(file->path);
        if (file->type != S_IFLNK || (is_last && !follows))
            continue;
        if (stops_at(call, file, is_last))
            return true;
        auto_free char *target = links < MOST_LINKS ? read_link(call, file->path) : NULL;
        auto_free char *rest = target ? str_format("%s%s", target, text + step) : NULL;
        *strrchr(file->path, '/') = '\0';
        return rest && walk(call, rest, follows, links + 1, file);
    }
    return true;
}

void resolve_text(const struct call *call, int dir, const char *text, bool follows, struct resolved *file)
{
    const pid_t thread = call->notification.thread;
    auto_free char *link =
        dir == AT_FDCWD ? str_format("/proc/%d/cwd", thread) : str_format("/proc/%d/fd/%d", thread, dir);
    auto_free char *start = *text == '/' ? str_copy("/") : read_link(call, link);
    file->type = S_IFDIR;
    file->is_moot = !start || *start != '/' || !walk(call, start, false, 0, file) || !file->type ||
                    !walk(call, text, follows, 0, file);
    if (!file->is_moot && !file->path[0])
        strcpy(file->path, "/"); /* NOLINT(clang-analyzer-security.insecureAPI.strcpy) */
}

static void resolve(const struct call *call, struct operand operand, bool follows, struct resolved *file)
{
    const uint64_t *args = call->notification.args, address = operand.path ? args[operand.path - 1] : 0;
    char text[PATH_MAX] = "";
    file->is_moot = address && !notification_read_string(&call->notification, address, text, sizeof text);
    if (!file->is_moot)
        resolve_text(call, operand.dir ? (int)args[operand.dir - 1] : AT_FDCWD, text, follows, file);
}

static unsigned flags_of(const struct call *call)
{
    return call->trap->extra ? (unsigned)call->notification.args[call->trap->extra] : 0;
}

static int check_call(const struct call *call, const struct model_file_call *file_call)
{
    struct model_request requests[MODEL_MOST_REQUESTS];
    const size_t count = model_list_requests(file_call, requests);
    int failure = 0;
    for (size_t i = 0; !failure && i < count; i++)
        failure = check_file(call, &requests[i]);
    return failure;
}

/* Of a file that exists. */
static int check_act(const struct call *call, enum model_act act, const struct resolved *file)
{
    if (file->is_moot || !file->type)
        return 0;
    return check_call(call, &(struct model_file_call){act, .path = file->path, .type = file->type});
}

/* A Mac's /dev/fd duplicates a descriptor, where Linux would open its file anew. */
static int duplicate(const struct call *call, const char *path, unsigned flags)
{
    auto_fd int fd = str_starts(path, "/dev/fd/")
                         ? borrow_fd(call->notification.thread, (int)strtol(path_name(path), NULL, 10))
                         : -1;
    if (fd < 0)
        return 0;
    const unsigned mode = (unsigned)fcntl(fd, F_GETFL) & O_ACCMODE;
    if (mode != O_RDWR && mode != (flags & O_ACCMODE))
        return EACCES;
    notification_answer_fd(&call->notification, fd, flags & O_CLOEXEC);
    return CALL_ANSWERED;
}

int on_open(const struct call *call)
{
    const unsigned flags = call->trap->extra ? flags_of(call) : O_CREAT | O_WRONLY | O_TRUNC;
    const bool is_exclusive = (flags & O_CREAT) && (flags & O_EXCL);
    if (flags & O_PATH)
        return 0;
    if ((flags & O_TMPFILE) == O_TMPFILE)
        return EOPNOTSUPP;
    struct resolved file;
    resolve(call, call->trap->from, !is_exclusive && !(flags & O_NOFOLLOW), &file);
    if (file.is_moot || (file.type ? is_exclusive : !(flags & O_CREAT)))
        return 0;
    const bool creates = !file.type, writes = (flags & O_ACCMODE) != O_RDONLY || (flags & O_TRUNC);
    file.type = file.type ?: S_IFREG;
    return (creates ? check_act(call, MODEL_CREATE, &file) : 0)
               ?: ((flags & O_ACCMODE) != O_WRONLY ? check_act(call, MODEL_READ, &file) : 0)
               ?: (writes ? check_act(call, MODEL_WRITE, &file) : 0) ?: duplicate(call, file.path, flags);
}

int on_access(const struct call *call)
{
    const unsigned mode = flags_of(call);
    struct resolved file;
    resolve(call, call->trap->from, true, &file);
    return (mode & R_OK ? check_act(call, MODEL_READ, &file) : 0)
               ?: (mode & W_OK ? check_act(call, MODEL_WRITE, &file) : 0);
}

int on_file(const struct call *call)
{
    struct resolved file;
    resolve(call, call->trap->from, call->trap->follows && !(flags_of(call) & AT_SYMLINK_NOFOLLOW), &file);
    return check_act(call, call->trap->act, &file);
}

int on_chmod(const struct call *call)
{
    struct resolved file;
    resolve(call, call->trap->from, true, &file);
    const int failure = check_act(call, MODEL_CHANGE_MODE, &file);
    if (failure || file.is_moot || !file.type || !(flags_of(call) & (S_ISUID | S_ISGID)))
        return failure;
    return check_file(call,
                      &(struct model_request){"file-write-setugid", .path = file.path, .type = file.type});
}

int on_create(const struct call *call)
{
    struct resolved file;
    resolve(call, call->trap->from, false, &file);
    if (file.is_moot || file.type)
        return 0;
    file.type = call->trap->extra;
    return check_act(call, MODEL_CREATE, &file);
}

int on_move(const struct call *call)
{
    const enum model_act act = call->trap->act;
    const unsigned flags = flags_of(call);
    struct resolved from, to;
    resolve(call, call->trap->from, act == MODEL_LINK && (flags & AT_SYMLINK_FOLLOW), &from);
    resolve(call, call->trap->to, false, &to);
    if (from.is_moot || to.is_moot || !from.type ||
        (to.type && (act == MODEL_LINK || (flags & RENAME_NOREPLACE))))
        return 0;
    const int failure =
        check_call(call, &(struct model_file_call){act, from.path, from.type, to.path, to.type});
    if (failure || act == MODEL_LINK || !(flags & RENAME_EXCHANGE))
        return failure;
    return check_call(call, &(struct model_file_call){act, to.path, to.type, from.path, from.type});
}

/* Only a device's are the profile's to decide: Linux has others where a Mac has an fcntl. */
int on_ioctl(const struct call *call)
{
    struct resolved file;
    resolve(call, call->trap->from, false, &file);
    if (file.is_moot || file.type != S_IFCHR)
        return 0;
    return check_file(call, &(struct model_request){"file-ioctl", .path = file.path, .type = file.type});
}
