#include "jail/linux/terminals.h"

#include "base/str.h"
#include "base/wire.h"
#include "jail/linux/tag.h"
#include "os/channel.h"
#include "os/dir.h"
#include "os/file.h"

#include <string.h>
#include <sys/sysmacros.h>

enum {
    MOST_FDINFO_BYTES = 4096
};

static bool reply(int channel, int fd, int cause)
{
    auto_buffer struct buffer bytes = {0};
    wire_add_number(&bytes, (uint64_t)cause, 2);
    return channel_send(channel, &bytes, &fd, fd >= 0, CHANNEL_NO_WAIT);
}

int terminals_open(struct terminals *terminals, uint64_t tag, int own)
{
    struct stat status;
    int ends[2];
    if (!channel_open(ends))
        return -1;
    auto_fd int theirs = ends[1];
    *terminals =
        (struct terminals){ends[0], tag, fstat(own, &status) == 0 ? (int64_t)minor(status.st_rdev) : -1};
    return reply(terminals->channel, own, ENXIO) ? fd_take(&theirs) : -1;
}

struct search {
    uint64_t tag;
    const char *line; /* of a master's fdinfo */
};

/* The tag is read once the directory is open, in case the id has passed on. */
static bool lacks_master(void *context, pid_t pid)
{
    const struct search *search = context;
    auto_free char *path = str_format("/proc/%d/fdinfo", pid);
    auto_fd int dir = dir_open(AT_FDCWD, path);
    auto_strv struct strv fds = {0};
    struct error ignored; /* it has ended */
    if (dir < 0 || !tag_is_on(search->tag, pid) || !dir_list(dir, ".", &fds, &ignored))
        return true;
    strv_foreach (fd, &fds) {
        auto_buffer struct buffer text = {0};
        auto_fd int info = openat(dir, fd, O_RDONLY | O_CLOEXEC);
        if (file_read_fd(info, MOST_FDINFO_BYTES, &text) && strstr(buffer_text(&text), search->line))
            return false;
    }
    return true;
}

/* The slave is pinned before its master is sought: if the number passes on after that, the handle is dead. */
static int open_slave(const struct terminals *terminals, uint32_t number, int flags)
{
    auto_free char *path = str_format("/dev/pts/%u", number),
                   *line = str_format("\ntty-index:\t%u\n", number);
    auto_fd int pinned = open(path, O_PATH | O_CLOEXEC);
    if (pinned < 0)
        return -1;
    if (number != terminals->own &&
        tag_each(terminals->tag, lacks_master, &(struct search){terminals->tag, line})) {
        errno = EACCES;
        return -1;
    }
    auto_free char *link = str_format("/proc/self/fd/%d", pinned);
    return open(link, flags);
}

void terminals_serve(struct terminals *terminals)
{
    auto_message struct message request = {0};
    const enum channel_receipt receipt = terminals->channel < 0
                                             ? CHANNEL_EMPTY
                                             : channel_receive(terminals->channel, &request, CHANNEL_NO_WAIT);
    if (receipt == CHANNEL_EMPTY)
        return;
    struct wire wire = wire_of(&request.bytes);
    const uint32_t number = (uint32_t)wire_number(&wire, 4);
    const int flags = (int)(wire_number(&wire, 4) & (O_ACCMODE | O_NONBLOCK)) | O_NOCTTY | O_CLOEXEC;
    if (receipt != CHANNEL_RECEIVED || wire.broken) {
        fd_close(&terminals->channel);
        return;
    }
    auto_fd int fd =
        number == TERMINALS_NEW_MASTER ? open("/dev/ptmx", flags) : open_slave(terminals, number, flags);
    reply(terminals->channel, fd, errno);
}

int terminals_receive(int channel)
{
    auto_message struct message message = {0};
    if (channel_receive(channel, &message, CHANNEL_WAIT) != CHANNEL_RECEIVED)
        return -EIO;
    struct wire wire = wire_of(&message.bytes);
    return message.fd_count ? message_take_fd(&message, 0) : -((int)wire_number(&wire, 2) ?: EIO);
}

int terminals_ask(int channel, uint32_t number, int flags)
{
    auto_buffer struct buffer request = {0};
    wire_add_number(&request, number, 4);
    wire_add_number(&request, (uint32_t)flags, 4);
    return channel_send(channel, &request, NULL, 0, CHANNEL_WAIT) ? terminals_receive(channel) : -EIO;
}
