#include "jail/terminal_relay.h"

#include "jail/limits.h"
#include "os/clock.h"
#include "os/terminal.h"

#include <fcntl.h>
#include <string.h>
#include <sys/param.h>

enum {
    CHUNK = 4096,           /* a terminal's longest line */
    LOOK_SHARE = 50,        /* looking for a reader comes to take at most a 50th of the time */
    MOST_CHUNKS_LEFT = 256, /* more than a terminal holds: a process that escaped a stop may go on writing */
    ANSWER_MS = 1000,
    ECHO_MS = 1000,
};

enum {
    KEYS,
    OUTPUT,
    MODES,
};

static bool is_cooked(const struct termios *modes)
{
    return (modes->c_lflag & (ICANON | ECHO)) == (ICANON | ECHO);
}

static bool adds_returns(const struct termios *modes)
{
    return (modes->c_oflag & (OPOST | ONLCR)) == (OPOST | ONLCR);
}

static bool same_modes(const struct termios *a, const struct termios *b)
{
    return a->c_iflag == b->c_iflag && a->c_oflag == b->c_oflag && a->c_lflag == b->c_lflag;
}

/* A terminal that does not control us has no background. */
static bool is_in_foreground(int terminal)
{
    const pid_t group = tcgetpgrp(terminal);
    return group < 0 || group == getpgrp();
}

/* The first of these that is a terminal, or else the one that controls us. */
static int open_first(const int *fds, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (isatty(fds[i]))
            return terminal_reopen(fds[i]);
    return terminal_open_ours(O_NONBLOCK);
}

bool terminal_relay_open(struct terminal_relay *relay, struct error *err)
{
    *relay = (struct terminal_relay){.master = -1, .slave = -1, .modes_watch = -1, .theirs = -1};
    relay->keyboard = open_first((int[]){STDIN_FILENO}, 1);
    relay->screen = open_first((int[]){STDERR_FILENO, STDOUT_FILENO, STDIN_FILENO}, 3);
    if (relay->screen < 0)
        return true;
    int ends[2];
    if (!terminal_open_pair(ends))
        return error_errno(err, "make a terminal for the command");
    relay->master = ends[0];
    relay->theirs = ends[1];
    /* Other modes are those of a pager or of the shell's prompt, and not meant for the command. */
    if (tcgetattr(relay->keyboard, &relay->usual) == 0 && is_cooked(&relay->usual))
        tcsetattr(relay->theirs, TCSANOW, &relay->usual);
    terminal_relay_resize(relay);
    return (fcntl(relay->master, F_SETFL, O_NONBLOCK) == 0 &&
            (relay->slave = terminal_reopen(relay->theirs)) >= 0 &&
            (relay->modes_watch = terminal_watch_modes(relay->slave)) >= 0) ||
           error_errno(err, "watch the command's terminal");
}

void terminal_relay_resize(struct terminal_relay *relay)
{
    terminal_copy_size(relay->screen, relay->master);
}

/* Answers that the command has not stayed for would be typed at the shell. */
static void drop_answers(struct terminal_relay *relay)
{
    char key;
    bool in_answer = false;
    const int64_t deadline = clock_ms() + ANSWER_MS;
    for (int64_t left = ANSWER_MS; left > 0 && (relay->filter.questions || in_answer);
         left = deadline - clock_ms()) {
        if (poll(&(struct pollfd){relay->keyboard, POLLIN, 0}, 1, (int)left) <= 0 ||
            read(relay->keyboard, &key, 1) != 1)
            break;
        if (key == '\033' && relay->filter.questions)
            relay->filter.questions--;
        in_answer = key == '\033' || (in_answer && key != 'R' && key != 'c');
    }
    relay->filter.questions = 0;
}

/* Modes that another program has set since are that program's to undo. */
static void restore_modes(struct terminal_relay *relay)
{
    struct termios now;
    if (relay->is_raw && tcgetattr(relay->keyboard, &now) == 0 && same_modes(&now, &relay->raw)) {
        drop_answers(relay);
        tcsetattr(relay->keyboard, TCSANOW, &relay->usual);
    }
    relay->is_raw = relay->filter.may_ask = false;
}

/* Keys that send a signal are left to the user's terminal, so that they reach the rest of a pipeline too. */
static void make_raw(struct terminal_relay *relay, const struct termios *theirs)
{
    if (!relay->is_raw && tcgetattr(relay->keyboard, &relay->usual) < 0)
        return;
    struct termios raw = relay->usual;
    raw.c_iflag &= ~(tcflag_t)(ICRNL | INLCR | IGNCR | ISTRIP | (theirs->c_iflag & IXON ? 0 : IXON));
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO | ECHONL | IEXTEN | (theirs->c_lflag & ISIG ? 0 : ISIG));
    raw.c_oflag &= ~(tcflag_t)(adds_returns(theirs) ? 0 : ONLCR);
    raw.c_cc[VMIN] = 1;
    raw.c_cc[VTIME] = 0;
    if (relay->is_raw && same_modes(&raw, &relay->raw))
        return;
    relay->raw = raw;
    relay->is_raw = relay->filter.may_ask = tcsetattr(relay->keyboard, TCSANOW, &raw) == 0;
}

static void follow_modes(struct terminal_relay *relay)
{
    const bool was_in_foreground = relay->in_foreground;
    relay->in_foreground = is_in_foreground(relay->keyboard);
    if (relay->in_foreground && !was_in_foreground)
        terminal_relay_resize(relay);
    struct termios theirs;
    if (relay->in_foreground && tcgetattr(relay->master, &theirs) == 0 && !is_cooked(&theirs))
        make_raw(relay, &theirs);
    else
        restore_modes(relay);
}

/* False once the descriptor is of no more use. */
static bool give(int fd, struct buffer *waiting)
{
    const ssize_t written = waiting->length ? write(fd, waiting->data, waiting->length) : 0;
    const bool works = written >= 0 || errno == EAGAIN || errno == EINTR;
    buffer_consume(waiting, written >= 0 ? (size_t)written : works ? 0 : waiting->length);
    return works;
}

/* The command's output may lie between the echoes of two lines, and the chunk may end within one. */
static size_t remove_echo(struct buffer *echo, char *chunk, size_t length)
{
    for (size_t at = 0; at < length && echo->length;) {
        const char *end = memchr(echo->data, '\n', echo->length);
        const size_t size = MIN(length - at, end ? (size_t)(end + 1 - echo->data) : echo->length);
        if (memcmp(chunk + at, echo->data, size) != 0) {
            at++;
            continue;
        }
        length -= size;
        memmove(chunk + at, chunk + at + size, length - at);
        buffer_consume(echo, size);
    }
    return length;
}

static size_t remove_returns(char *chunk, size_t length)
{
    size_t kept = 0;
    for (size_t i = 0; i < length; i++)
        if (chunk[i] != '\r' || i + 1 == length || chunk[i + 1] != '\n')
            chunk[kept++] = chunk[i];
    return kept;
}

/* False if there was none. The modes come first: a password's prompt must not show before echo is off. */
static bool take_output(struct terminal_relay *relay)
{
    char chunk[CHUNK];
    const ssize_t got = read(relay->master, chunk, sizeof chunk);
    follow_modes(relay);
    if (got <= 0)
        return false;
    if (clock_ms() > relay->echo_until)
        buffer_free(&relay->echo);
    size_t length = remove_echo(&relay->echo, chunk, (size_t)got);
    struct termios ours;
    if (tcgetattr(relay->screen, &ours) == 0 && adds_returns(&ours))
        length = remove_returns(chunk, length);
    screen_filter_feed(&relay->filter, chunk, length, &relay->output);
    return true;
}

/* Quotes a byte that the slave might act on, as the user has had to. */
static void add_literal(struct terminal_relay *relay, unsigned char byte, const struct termios *theirs)
{
    const bool is_control = (byte < ' ' && byte != '\t') || byte == 0x7f, marks = theirs->c_lflag & ECHOCTL;
    if ((is_control || memchr(theirs->c_cc, byte, NCCS)) && (theirs->c_lflag & IEXTEN) &&
        theirs->c_cc[VLNEXT]) {
        buffer_add(&relay->keys, &theirs->c_cc[VLNEXT], 1);
        buffer_adds(&relay->echo, marks ? "^\b" : "");
    }
    buffer_add(&relay->keys, &byte, 1);
    if (is_control && marks)
        buffer_addf(&relay->echo, "^%c", byte ^ '@');
    else
        buffer_add(&relay->echo, &byte, 1);
}

/* The user's terminal has edited and echoed the line. One with no newline was ended by Ctrl-D. */
static void add_line(struct terminal_relay *relay, const char *line, size_t length,
                     const struct termios *theirs)
{
    const bool has_newline = length && line[length - 1] == '\n';
    for (size_t i = 0; i < length - has_newline; i++)
        add_literal(relay, (unsigned char)line[i], theirs);
    buffer_add(&relay->keys, &(cc_t){has_newline ? '\n' : theirs->c_cc[VEOF]}, 1);
    if (has_newline)
        buffer_adds(&relay->echo, adds_returns(theirs) ? "\r\n" : "\n");
    relay->echo_until = clock_ms() + ECHO_MS;
}

static bool has_key(const char *keys, size_t length, cc_t key)
{
    return key != _POSIX_VDISABLE && memchr(keys, key, length);
}

static void take_keys(struct terminal_relay *relay)
{
    char chunk[CHUNK];
    struct termios ours, theirs;
    if (tcgetattr(relay->keyboard, &ours) < 0 || tcgetattr(relay->master, &theirs) < 0)
        return;
    const ssize_t got = read(relay->keyboard, chunk, sizeof chunk);
    if (got < 0) {
        relay->next_look = clock_ms() + JAIL_TICK_MS;
        return;
    }
    const bool is_line = is_cooked(&ours);
    if (is_line)
        add_line(relay, chunk, (size_t)got, &theirs);
    else
        buffer_add(&relay->keys, chunk, (size_t)got);
    relay->suspend_typed = !is_line && has_key(chunk, (size_t)got, ours.c_cc[VSUSP]);
    relay->interrupt_typed |= !is_line && has_key(chunk, (size_t)got, ours.c_cc[VINTR]);
    for (ssize_t i = 0; i < got && relay->filter.questions; i++)
        relay->filter.questions -= chunk[i] == '\033';
}

/* Each look that finds no reader doubles the rest before the next. */
static bool wants_keys(struct terminal_relay *relay, terminal_relay_polled *is_polled, void *context)
{
    const int64_t began = clock_ms();
    const bool has_unread = poll(&(struct pollfd){relay->slave, POLLIN, 0}, 1, 0) > 0;
    if (relay->is_raw ||
        (!has_unread && (terminal_is_being_read(relay->slave) || is_polled(context, relay->slave)))) {
        relay->rest_ms = 0;
        return true;
    }
    const int64_t now = clock_ms();
    relay->rest_ms = MIN(2 * relay->rest_ms + 1, MAX(JAIL_IDLE_TICK_MS, (now - began) * LOOK_SHARE));
    relay->next_look = now + relay->rest_ms;
    return false;
}

int terminal_relay_watch(const struct terminal_relay *relay, struct pollfd watched[TERMINAL_DESCRIPTORS])
{
    const bool listens = relay->in_foreground && relay->master >= 0;
    const int64_t rest_ms = relay->next_look - clock_ms();
    const bool rests = !relay->is_raw && rest_ms > 0;
    watched[KEYS] = relay->keys.length ? (struct pollfd){relay->master, POLLOUT, 0}
                                       : (struct pollfd){listens && !rests ? relay->keyboard : -1, POLLIN, 0};
    watched[OUTPUT] = relay->output.length ? (struct pollfd){relay->screen, POLLOUT, 0}
                                           : (struct pollfd){relay->master, POLLIN, 0};
    watched[MODES] = (struct pollfd){relay->modes_watch, POLLIN, 0};
    return rests && rest_ms < JAIL_IDLE_TICK_MS ? (int)rest_ms : JAIL_IDLE_TICK_MS;
}

/* The command's terminal hangs up when its master is closed. */
static void hang_up(struct terminal_relay *relay)
{
    restore_modes(relay);
    int *const fds[] = {&relay->modes_watch, &relay->theirs,   &relay->slave,
                        &relay->master,      &relay->keyboard, &relay->screen};
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fd_close(fds[i]);
    buffer_free(&relay->keys);
    buffer_free(&relay->output);
    buffer_free(&relay->echo);
}

void terminal_relay_work(struct terminal_relay *relay, const struct pollfd watched[TERMINAL_DESCRIPTORS],
                         terminal_relay_polled *is_polled, void *context)
{
    if (relay->master < 0)
        return;
    if (watched[MODES].revents)
        terminal_watch_clear(relay->modes_watch);
    if (watched[OUTPUT].revents && !relay->output.length)
        take_output(relay);
    else
        follow_modes(relay);
    const bool is_gone = watched[KEYS].revents & (POLLHUP | POLLERR);
    if (!is_gone && (watched[KEYS].revents & POLLIN) && relay->in_foreground &&
        wants_keys(relay, is_polled, context))
        take_keys(relay);
    give(relay->master, &relay->keys);
    if (!give(relay->screen, &relay->output) || is_gone)
        hang_up(relay);
}

static bool flush_output(struct terminal_relay *relay, int interrupt)
{
    struct pollfd watched[] = {{relay->screen, POLLOUT, 0}, {interrupt, POLLIN, 0}};
    while (relay->output.length)
        if (poll(watched, COUNT_OF(watched), -1) < 0 || !watched[0].revents ||
            !give(relay->screen, &relay->output))
            return false;
    return true;
}

void terminal_relay_release(struct terminal_relay *relay, int interrupt)
{
    for (int i = 0; i < MOST_CHUNKS_LEFT && relay->master >= 0; i++)
        if (!flush_output(relay, interrupt) || !take_output(relay))
            break;
    restore_modes(relay);
    relay->in_foreground = false;
}

void terminal_relay_close(struct terminal_relay *relay, int interrupt)
{
    terminal_relay_release(relay, interrupt);
    screen_filter_finish(&relay->filter, &relay->output);
    if (relay->screen >= 0)
        flush_output(relay, interrupt);
    hang_up(relay);
}
