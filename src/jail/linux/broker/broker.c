#include "jail/linux/broker/broker.h"

#include "base/path.h"
#include "base/str.h"
#include "jail/linux/broker/operations.h"
#include "jail/linux/filter.h"
#include "os/channel.h"
#include "os/descriptors.h"
#include "os/dir.h"
#include "os/disk_path.h"

#include <poll.h>
#include <string.h>
#include <sys/prctl.h>

enum paths {
    NO_PATH,
    PATH_OR_FD,
    ONE_PATH,
    TWO_PATHS,
};

static const struct {
    broker_handler *handle;
    enum paths paths;
    bool writes;
} operations[BROKER_OPERATIONS] = {
    [BROKER_PREPARE] = {broker_prepare, NO_PATH, false},
    [BROKER_OPEN] = {broker_open, ONE_PATH, true},
    [BROKER_MKDIR] = {broker_mkdir, ONE_PATH, true},
    [BROKER_MKNOD] = {broker_mknod, ONE_PATH, true},
    [BROKER_SYMLINK] = {broker_symlink, ONE_PATH, true},
    [BROKER_UNLINK] = {broker_unlink, ONE_PATH, true},
    [BROKER_LINK] = {broker_link, TWO_PATHS, true},
    [BROKER_RENAME] = {broker_rename, TWO_PATHS, true},
    [BROKER_CHMOD] = {broker_chmod, PATH_OR_FD, true},
    [BROKER_SET_TIMES] = {broker_set_times, PATH_OR_FD, true},
    [BROKER_TRUNCATE] = {broker_truncate, PATH_OR_FD, true},
    [BROKER_EXECUTE] = {broker_execute, ONE_PATH, false},
    [BROKER_WATCH] = {broker_watch, ONE_PATH, false},
};

static bool is_canonical(const char *path)
{
    auto_free char *clean = str_copy(path);
    path_clean(clean);
    return path[0] == '/' && str_equal(path, clean);
}

/* A file can be changed by its new link too, and all that is in a renamed directory moves with it. Sets
 * errno. */
static bool log_write(struct broker *broker, const struct broker_request *request)
{
    const enum broker_operation operation = request->operation;
    if (!operations[operation].writes || (operation == BROKER_OPEN && !broker_opens_to_write(request)))
        return true;
    const char *const paths[] = {request->path,
                                 operations[operation].paths == TWO_PATHS ? request->other : NULL};
    for (size_t i = 0; i < COUNT_OF(paths) && paths[i]; i++)
        if (!write_logger_add(&broker->logger, WRITE_ENTRY, paths[i], NULL) ||
            (operation == BROKER_RENAME && !write_logger_add(&broker->logger, WRITE_TREE, paths[i], NULL)))
            return false;
    return true;
}

static int perform(struct broker *broker, const struct message *message)
{
    auto_strv struct strv texts = {0};
    struct broker_request request;
    if (!broker_request_read(wire_of(&message->bytes), &request, &texts))
        return -EINVAL;
    request.has_fd = message->fd_count > 0;
    request.fd = request.has_fd ? message->fds[0] : -1;
    const enum paths paths = operations[request.operation].paths;
    const bool has_path = paths > PATH_OR_FD || (paths == PATH_OR_FD && !request.has_fd);
    if ((has_path && !is_canonical(request.path)) || (paths == TWO_PATHS && !is_canonical(request.other)))
        return BROKER_DENIED;
    if (has_path && !log_write(broker, &request))
        return BROKER_UNLOGGED - errno;
    return operations[request.operation].handle(broker, &request);
}

void broker_serve(int channel, const struct launch *launch, struct rules *rules, struct landlock *landlock)
{
    auto_free char *private_dir = path_join(launch->scratch, "jail");
    struct broker broker = {.rules = rules,
                            .landlock = landlock,
                            .private_dir = private_dir,
                            .reply_fd = -1,
                            .logger = launch_logger(launch, WRITE_LOG_SURE)};
    rules_add_private(rules, private_dir, NULL);
    auto_message struct message message = {0};
    while (channel_receive(channel, &message, CHANNEL_WAIT) == CHANNEL_RECEIVED) {
        auto_buffer struct buffer reply = {0};
        wire_add_number(&reply, (uint64_t)-perform(&broker, &message), 4);
        channel_send(channel, &reply, &broker.reply_fd, broker.reply_fd >= 0, CHANNEL_WAIT);
        fd_close(&broker.reply_fd);
    }
    /* The next command numbers its temporary names from 0 again. */
    struct error ignored; /* what stays goes with the scratch directory */
    auto_fd int dir = path_open_nofollow(private_dir, O_PATH | O_DIRECTORY, 0);
    if (dir >= 0)
        dir_remove(dir, PRIVATE_NAMES, &ignored);
    strv_free(&broker.parents);
    strset_free(&broker.logger.seen);
}

static _Noreturn void run(int channel, const struct launch *launch, struct rules *rules,
                          struct landlock *landlock)
{
    int kept[3 + JAIL_MOST_LOCKS + LANDLOCK_SPARES] = {channel, launch->fds[LAUNCH_LIFELINE],
                                                       launch_logger(launch, WRITE_LOG_SURE).fd};
    size_t count = 3;
    for (size_t i = LAUNCH_LOCKS; i < launch->fd_count; i++)
        kept[count++] = launch->fds[i];
    for (size_t i = 0; i < landlock->spare_count; i++)
        kept[count++] = landlock->spares[i].fd;
    descriptors_close_all_but(kept, count);
    prctl(PR_SET_NAME, "stockade-broker");
    umask(0); /* the supervisor applies the script's */
    if (prctl(PR_SET_DUMPABLE, 0, 0, 0, 0) < 0)
        _exit(1);

    /* Many commands never need it, so it confines itself only when a request is waiting, and still unread. */
    struct pollfd request = {channel, POLLIN, 0};
    if (TEMP_FAILURE_RETRY(poll(&request, 1, -1)) < 0 || (request.revents & POLLHUP))
        _exit(0);
    if (!landlock_confine_broker(landlock, rules, launch->scratch) || !filter_restrict(FILTER_BROKER))
        _exit(1);
    broker_serve(channel, launch, rules, landlock);
    _exit(0);
}

int broker_start(const struct launch *launch, struct rules *rules, struct landlock *landlock,
                 struct error *err)
{
    int ends[2] = {-1, -1};
    const pid_t child = channel_open(ends) ? fork() : -1;
    auto_fd int ours = ends[0];
    auto_fd int theirs = ends[1];
    if (child == 0)
        run(theirs, launch, rules, landlock);
    if (child < 0) {
        error_errno(err, "start the broker");
        return -1;
    }
    return fd_take(&ours);
}
