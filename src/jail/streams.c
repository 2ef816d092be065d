#include "jail/streams.h"

#include "base/text.h"
#include "jail/limits.h"
#include "os/descriptors.h"
#include "os/file.h"

#include <limits.h>
#include <string.h>
#include <sys/socket.h>

enum {
    CHUNK = 65536
};

/* Above the standard three, so that neither is in the way when the command's are put in place. */
static int lift(int fd)
{
    return fcntl(fd, F_DUPFD_CLOEXEC, STREAM_COUNT);
}

static bool open_pipe(int *ours, int *theirs, bool they_read)
{
    int ends[2];
    if (!descriptors_open_pipe(ends))
        return false;
    *ours = lift(ends[they_read]);
    *theirs = lift(ends[!they_read]);
    close(ends[0]);
    close(ends[1]);
    return *ours >= 0 && *theirs >= 0 && fcntl(*ours, F_SETFL, O_NONBLOCK) == 0;
}

static bool outputs_are_one(void)
{
    struct stat out, errors;
    return fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &errors) == 0 &&
           file_same_identity(&out, &errors);
}

/* Reading a terminal from the background would stop this process. */
static bool has_input(void)
{
    return !isatty(STDIN_FILENO) || tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static bool open_input(struct streams *streams)
{
    struct stream *stream = &streams->items[STDIN_FILENO];
    if (!streams->captured && has_input())
        stream->from = lift(STDIN_FILENO);
    if (!open_pipe(&stream->to, &streams->theirs[STDIN_FILENO], true))
        return false;
    if (stream->from < 0)
        fd_close(&stream->to);
    return true;
}

static bool open_output(struct streams *streams, int fd, int ours)
{
    struct stream *stream = &streams->items[fd];
    if (!streams->captured) {
        stream->to = lift(ours);
        stream->escapes = isatty(ours);
    }
    return open_pipe(&stream->from, &streams->theirs[fd], false);
}

void streams_init(struct streams *streams)
{
    *streams = (struct streams){0};
    for (size_t i = 0; i < STREAM_COUNT; i++)
        streams->items[i].from = streams->items[i].to = streams->theirs[i] = -1;
}

bool streams_open(struct streams *streams, struct buffer *captured, struct error *err)
{
    streams->captured = captured;
    /* Outputs that end in one place share a pipe, which keeps their order. */
    const bool shared = captured || outputs_are_one();
    const bool opened = open_input(streams) && open_output(streams, STDOUT_FILENO, STDOUT_FILENO) &&
                        (shared ? (streams->theirs[STDERR_FILENO] = lift(streams->theirs[STDOUT_FILENO])) >= 0
                                : open_output(streams, STDERR_FILENO, STDERR_FILENO));
    return opened || error_errno(err, "make the command's pipes");
}

/* Any other socket could be made to send elsewhere, and a directory is a way to what is in it. */
static bool is_only_a_stream(int fd, mode_t mode)
{
    struct sockaddr_storage peer = {0};
    int type;
    if (!S_ISSOCK(mode))
        return !S_ISDIR(mode);
    return getpeername(fd, (struct sockaddr *)&peer, &(socklen_t){sizeof peer}) == 0 &&
           peer.ss_family == AF_UNIX &&
           getsockopt(fd, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) == 0 && type == SOCK_STREAM;
}

static bool share(struct streams *streams, int fd, int ours, int terminal)
{
    struct stat status;
    if (fstat(ours, &status) < 0)
        return false;
    if (!is_only_a_stream(ours, status.st_mode))
        return fd == STDIN_FILENO ? open_input(streams) : open_output(streams, fd, ours);
    streams->was_blocking[ours] = !isatty(ours) && !(fcntl(ours, F_GETFL) & O_NONBLOCK);
    if (fd == STDIN_FILENO && S_ISFIFO(status.st_mode)) {
        streams->is_lent = true;
        streams->theirs[fd] = pipe_loan_open(&streams->input, ours);
    } else {
        streams->theirs[fd] = lift(isatty(ours) ? terminal : ours);
    }
    return streams->theirs[fd] >= 0;
}

bool streams_share(struct streams *streams, int terminal, int output, struct error *err)
{
    return (share(streams, STDIN_FILENO, STDIN_FILENO, terminal) &&
            share(streams, STDOUT_FILENO, output, terminal) &&
            share(streams, STDERR_FILENO, STDERR_FILENO, terminal)) ||
           error_errno(err, "give the command its streams");
}

void streams_close_theirs(struct streams *streams)
{
    for (size_t i = 0; i < STREAM_COUNT; i++)
        fd_close(&streams->theirs[i]);
}

void streams_leave(struct streams *streams)
{
    auto_fd int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = STDIN_FILENO; fd <= STDOUT_FILENO; fd++)
        if (!isatty(fd) && dup2(nothing, fd) == fd)
            streams->was_blocking[fd] = false;
}

void streams_watch(const struct streams *streams, struct pollfd watched[STREAM_COUNT])
{
    for (size_t i = 0; i < STREAM_COUNT; i++) {
        const struct stream *stream = &streams->items[i];
        watched[i] = stream->waiting.length ? (struct pollfd){stream->to, POLLOUT, 0}
                                            : (struct pollfd){stream->from, POLLIN, 0};
    }
    if (streams->is_lent)
        watched[STDIN_FILENO] = pipe_loan_watch(&streams->input);
}

/* How many of the last bytes begin a UTF-8 character without ending it. */
static size_t unfinished_length(const struct buffer *text)
{
    for (size_t back = 1; back <= 3 && back <= text->length; back++) {
        const unsigned char byte = (unsigned char)text->data[text->length - back];
        if (byte >= 0xc0)
            return back < (byte >= 0xf0 ? 4U : byte >= 0xe0 ? 3U : 2U) ? back : 0;
    }
    return 0;
}

static void add_escaped(struct stream *stream, const char *bytes, size_t length)
{
    buffer_add(&stream->unfinished, bytes, length);
    const size_t whole = stream->unfinished.length - (length ? unfinished_length(&stream->unfinished) : 0);
    auto_free char *plain = text_escape(buffer_text(&stream->unfinished), whole, TEXT_LINES);
    buffer_adds(&stream->waiting, plain);
    buffer_consume(&stream->unfinished, whole);
}

static void keep_tail(struct buffer *captured, size_t when_over)
{
    if (captured->length > when_over)
        buffer_consume(captured, captured->length - JAIL_KEPT_OUTPUT);
}

static void take(struct streams *streams, struct stream *stream)
{
    char chunk[CHUNK];
    const ssize_t got = read(stream->from, chunk, sizeof chunk);
    if (got < 0 && (errno == EAGAIN || errno == EINTR))
        return;
    const size_t length = got > 0 ? (size_t)got : 0;
    if (streams->captured) {
        buffer_add(streams->captured, chunk, length);
        streams->captured_bytes += length;
        keep_tail(streams->captured, 2 * (size_t)JAIL_KEPT_OUTPUT);
    } else if (stream->escapes) {
        add_escaped(stream, chunk, length);
    } else {
        buffer_add(&stream->waiting, chunk, length);
    }
    if (!length)
        fd_close(&stream->from);
}

/* Our own outputs may block, so each write is as much as a poll promises room for. */
static void give(struct stream *stream)
{
    size_t done = 0;
    do {
        const size_t left = stream->waiting.length - done;
        const ssize_t written =
            write(stream->to, stream->waiting.data + done, left < PIPE_BUF ? left : PIPE_BUF);
        if (written < 0 && errno != EAGAIN && errno != EINTR) {
            /* The reader has gone: let the writer find that out. */
            fd_close(&stream->from);
            done = stream->waiting.length;
        }
        if (written < 0)
            break;
        done += (size_t)written;
    } while (done < stream->waiting.length && poll(&(struct pollfd){stream->to, POLLOUT, 0}, 1, 0) > 0);
    buffer_consume(&stream->waiting, done);
}

void streams_work(struct streams *streams, const struct pollfd watched[STREAM_COUNT])
{
    if (streams->is_lent && watched[STDIN_FILENO].revents)
        pipe_loan_work(&streams->input);
    for (size_t i = streams->is_lent; i < STREAM_COUNT; i++) {
        struct stream *stream = &streams->items[i];
        if (watched[i].revents && stream->waiting.length)
            give(stream);
        else if (watched[i].revents)
            take(streams, stream);
        if (!streams->captured && stream->to < 0)
            buffer_free(&stream->waiting);
        if (stream->from < 0 && !stream->waiting.length)
            fd_close(&stream->to);
    }
}

void streams_drain(struct streams *streams, int interrupt)
{
    for (;;) {
        struct pollfd watched[STREAM_COUNT + 1] = {[STREAM_COUNT] = {interrupt, POLLIN, 0}};
        streams_watch(streams, watched);
        watched[STDIN_FILENO].fd = -1;
        const bool writing =
            watched[STDOUT_FILENO].events == POLLOUT || watched[STDERR_FILENO].events == POLLOUT;
        TEMP_FAILURE_RETRY(poll(watched, COUNT_OF(watched), writing ? -1 : 0));
        if (!watched[STDOUT_FILENO].revents && !watched[STDERR_FILENO].revents)
            break;
        streams_work(streams, watched);
    }
    if (streams->captured)
        keep_tail(streams->captured, JAIL_KEPT_OUTPUT);
}

void streams_close(struct streams *streams)
{
    streams_close_theirs(streams);
    if (streams->is_lent)
        pipe_loan_close(&streams->input);
    for (int i = 0; i < STREAM_COUNT; i++) {
        if (streams->was_blocking[i])
            fcntl(i, F_SETFL, fcntl(i, F_GETFL) & ~O_NONBLOCK);
        fd_close(&streams->items[i].from);
        fd_close(&streams->items[i].to);
        buffer_free(&streams->items[i].waiting);
        buffer_free(&streams->items[i].unfinished);
    }
}
