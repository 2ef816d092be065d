#include "os/process.h"

#include "base/mem.h"
#include "base/path.h"
#include "os/clock.h"
#include "os/descriptors.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/primitives.h"
#include "os/spawn.h"
#include "os/terminal.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <termios.h>

enum {
    MOST_OUTPUT = 256 << 20,
    MOST_KEPT = 16 << 20,
};

void process_keep(void *context, const char *bytes, size_t length)
{
    struct buffer *kept = context;
    if (kept->length < MOST_KEPT)
        buffer_add(kept, bytes, length);
}

int process_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

static void *reap(void *argument)
{
    auto_free pid_t *child = argument;
    TEMP_FAILURE_RETRY(waitpid(*child, NULL, 0));
    return NULL;
}

void process_reap_later(pid_t child)
{
    pid_t *argument = mem_alloc(1, sizeof *argument);
    *argument = child;
    /* The thread must not take a signal that the others defer. */
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, reap, argument) == 0)
        pthread_detach(thread);
    else
        reap(argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void process_environment(struct strv *env)
{
    for (char **entry = environ; *entry; entry++)
        strv_add(env, *entry);
}

char *process_find(const char *name, const char *search_path)
{
    auto_strv struct strv dirs = {0};
    strv_split(&dirs, search_path ? search_path : "", ':');
    strv_foreach (dir, &dirs) {
        auto_free char *path = path_join(dir, name);
        struct stat status;
        if (dir[0] == '/' && stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return TAKE(path);
    }
    return NULL;
}

/* Gives 0 or an errno. */
static int start(const struct process *process, const int streams[3], pid_t *pid)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (streams[fd] >= 0)
            posix_spawn_file_actions_adddup2(&actions, streams[fd], fd);
    if (process->quiet) {
        posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    }
    if (process->cwd)
        posix_spawn_file_actions_addchdir_np(&actions, process->cwd);

    posix_spawnattr_t attributes;
    sigset_t set;
    posix_spawnattr_init(&attributes);
    sigemptyset(&set);
    posix_spawnattr_setsigmask(&attributes, &set);
    sigaddset(&set, SIGPIPE);
    sigaddset(&set, SIGXFSZ);
    posix_spawnattr_setsigdefault(&attributes, &set);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    const int cause = spawn_program(pid, process->argv->items[0], &actions, &attributes, process->argv->items,
                                    process->env ? process->env->items : environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

/* Standard output, and standard error if that is kept apart. */
enum {
    STREAMS = 2
};

/* False if it is too much to keep. */
static bool take_output(const struct process *process, size_t stream, const char *bytes, size_t length)
{
    const struct process_relay *relay = stream ? process->error_relay : process->relay;
    if (relay)
        relay->take(relay->context, bytes, length);
    else if (process->output && process->output->length + length <= MOST_OUTPUT)
        buffer_add(process->output, bytes, length);
    else
        return false;
    return true;
}

/* As poll. At `deadline`, unless that is 0, it ends the process, clears the deadline and waits on. */
static int poll_or_end(struct pollfd *watched, size_t count, pid_t pid, int64_t *deadline)
{
    for (int64_t left; *deadline && (left = *deadline - clock_ms()) > 0;) {
        const int ready = poll(watched, count, (int)left);
        if (ready > 0)
            return ready;
    }
    if (*deadline)
        kill(pid, SIGTERM);
    *deadline = 0;
    return (int)TEMP_FAILURE_RETRY(poll(watched, count, -1));
}

/* Returns once the process has ended and its output is drained. False if that was too long to keep. */
static bool relay_until_exit(const struct process *process, pid_t pid, const int readers[STREAMS])
{
    auto_fd int ended = process_watch_end(pid);
    auto_fd int interrupt = interrupt_open();
    struct pollfd watched[] = {
        {readers[0], POLLIN, 0}, {readers[1], POLLIN, 0}, {ended, POLLIN, 0}, {interrupt, POLLIN, 0}};
    struct pollfd *const on_end = &watched[STREAMS], *const on_interrupt = &watched[STREAMS + 1];
    int64_t deadline = process->most_seconds ? clock_ms() + (int64_t)process->most_seconds * 1000 : 0;
    while ((ended >= 0 || watched[0].fd >= 0 || watched[1].fd >= 0) &&
           poll_or_end(watched, COUNT_OF(watched), pid, &deadline) > 0) {
        if (on_interrupt->revents) {
            kill(pid, interrupt_pending());
            on_interrupt->fd = -1;
        }
        if (on_end->revents && !watched[0].revents && !watched[1].revents)
            break;
        for (size_t i = 0; i < STREAMS; i++) {
            char chunk[32768];
            if (!watched[i].revents)
                continue;
            const ssize_t got = read(readers[i], chunk, sizeof chunk);
            if (got <= 0)
                watched[i].fd = -1;
            else if (!take_output(process, i, chunk, (size_t)got))
                return false;
        }
    }
    return true;
}

/* A pseudo-terminal that passes bytes on as they are. It is nobody's controlling terminal. */
static bool open_terminal(int model, int ends[2])
{
    int pair[2];
    if (!terminal_open_pair(pair))
        return false;
    auto_fd int reader = pair[0];
    auto_fd int writer = pair[1];
    struct termios modes;
    if (tcgetattr(writer, &modes) < 0)
        return false;
    modes.c_oflag &= ~(tcflag_t)OPOST;
    if (tcsetattr(writer, TCSANOW, &modes) < 0 || !terminal_copy_size(model, writer))
        return false;
    ends[0] = fd_take(&reader);
    ends[1] = fd_take(&writer);
    return true;
}

/* `relay` may be NULL. */
static bool open_output(const struct process_relay *relay, int *reader, int *writer)
{
    int ends[2];
    if (!(relay && relay->terminal && open_terminal(relay->terminal, ends)) && !descriptors_open_pipe(ends))
        return false;
    *reader = ends[0];
    *writer = ends[1];
    return true;
}

bool process_run(const struct process *process, int *status, struct error *err)
{
    const char *program = process->argv->items[0];
    auto_fd int input = process->input ? descriptors_open_nameless() : -1;
    auto_fd int errors = process->errors ? descriptors_open_nameless() : -1;
    if ((process->errors && errors < 0) ||
        (process->input &&
         (input < 0 || !file_write_fd(input, process->input->data, process->input->length) ||
          lseek(input, 0, SEEK_SET) < 0)))
        return error_errno(err, "run %s", program);
    auto_fd int reader = -1, writer = -1, error_reader = -1, error_writer = -1;
    if (((process->relay || process->output) && !open_output(process->relay, &reader, &writer)) ||
        (process->error_relay && !open_output(process->error_relay, &error_reader, &error_writer)))
        return error_errno(err, "run %s", program);
    pid_t pid;
    const int streams[] = {input, writer >= 0 || process->shares_output ? writer : STDERR_FILENO,
                           process->error_relay ? error_writer
                           : process->relay     ? writer
                                                : errors};
    const int cause = start(process, streams, &pid);
    fd_close(&writer);
    fd_close(&error_writer);
    if (cause)
        return error_of(err, ERROR_FAILED, cause, "run %s", program);

    const bool kept = relay_until_exit(process, pid, (const int[]){reader, error_reader});
    fd_close(&reader);
    fd_close(&error_reader);
    int wait_status;
    if (TEMP_FAILURE_RETRY(waitpid(pid, &wait_status, 0)) < 0)
        return error_errno(err, "wait for %s", program);
    *status = process_status(wait_status);
    if (process->errors && lseek(errors, 0, SEEK_SET) == 0)
        file_read_fd(errors, MOST_OUTPUT, process->errors);
    return kept || error_set(err, "%s printed more than %d bytes", program, MOST_OUTPUT);
}
