#include "os/workers.h"

#include "base/mem.h"
#include "os/file.h"
#include "os/interrupt.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

struct worker {
    pid_t pid;
    int pipe;
    void *argument;
    struct buffer answer; /* one line, once it is whole */
};

static _Noreturn void work(pid_t parent, int pipe, workers_task *task, void *argument)
{
    if (prctl(PR_SET_PDEATHSIG, SIGTERM) < 0 || getppid() != parent)
        _exit(1);
    const char *text = json_dumps(task(argument), JSON_COMPACT);
    _exit(text && file_write_fd(pipe, text, strlen(text)) && file_write_fd(pipe, "\n", 1) ? 0 : 1);
}

bool workers_start(struct workers *workers, workers_task *task, void *argument, struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(err, "start a worker");
    auto_fd int reader = ends[0];
    auto_fd int writer = ends[1];
    const pid_t parent = getpid();
    const pid_t pid = fork();
    if (pid < 0)
        return error_errno(err, "start a worker");
    if (pid == 0) {
        /* With no reader left in any worker, a write to a dead parent fails and does not block. */
        fd_close(&reader);
        for (size_t i = 0; i < workers->count; i++)
            close(workers->running[i].pipe);
        work(parent, writer, task, argument);
    }
    workers->running = mem_resize(workers->running, workers->count + 1, sizeof(struct worker));
    workers->running[workers->count++] =
        (struct worker){.pid = pid, .pipe = fd_take(&reader), .argument = argument};
    return true;
}

/* False once there is no more to come. */
static bool receive(struct worker *worker)
{
    char chunk[65536];
    const ssize_t got = TEMP_FAILURE_RETRY(read(worker->pipe, chunk, sizeof chunk));
    if (got <= 0)
        return false;
    buffer_add(&worker->answer, chunk, (size_t)got);
    return chunk[got - 1] != '\n';
}

static void *collect(struct workers *workers, size_t index, json_t **answer)
{
    struct worker worker = workers->running[index];
    workers->running[index] = workers->running[--workers->count];
    close(worker.pipe);
    TEMP_FAILURE_RETRY(waitpid(worker.pid, NULL, 0));
    *answer = json_loadb(buffer_text(&worker.answer), worker.answer.length, JSON_ALLOW_NUL, NULL);
    buffer_free(&worker.answer);
    return worker.argument;
}

void *workers_wait(struct workers *workers, int milliseconds, json_t **answer)
{
    const size_t count = workers->count;
    auto_fd int interrupt = interrupt_open();
    auto_free struct pollfd *watched = mem_alloc(count + 1, sizeof *watched);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){.fd = workers->running[i].pipe, .events = POLLIN};
    while (count) {
        watched[count] = (struct pollfd){.fd = workers->interrupted ? -1 : interrupt, .events = POLLIN};
        if (poll(watched, count + 1, milliseconds) <= 0)
            break;
        if (watched[count].revents) {
            workers->interrupted = true;
            for (size_t i = 0; i < count; i++)
                kill(workers->running[i].pid, interrupt_pending());
        }
        for (size_t i = 0; i < count; i++)
            if (watched[i].revents && !receive(&workers->running[i]))
                return collect(workers, i, answer);
    }
    return NULL;
}

void workers_free(struct workers *workers)
{
    while (workers->count) {
        auto_json json_t *answer = NULL;
        workers_wait(workers, -1, &answer);
    }
    free(workers->running);
    *workers = (struct workers){0};
}
