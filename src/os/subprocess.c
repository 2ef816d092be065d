#include "os/subprocess.h"

#include "os/descriptors.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "os/primitives.h"

#include <poll.h>
#include <signal.h>
#include <sys/wait.h>

static _Noreturn void run_task(pid_t parent, int out, subprocess_task *task, void *argument)
{
    interrupt_defer();
    if (!process_end_with_parent() || getppid() != parent)
        _exit(1);
    struct buffer answer = {0};
    task(argument, &answer);
    _exit(!file_write_fd(out, buffer_text(&answer), answer.length));
}

static void read_answer(pid_t child, int in, struct buffer *answer)
{
    auto_fd int interrupt = interrupt_open();
    struct pollfd watched[] = {{in, POLLIN, 0}, {interrupt, POLLIN, 0}};
    while (TEMP_FAILURE_RETRY(poll(watched, COUNT_OF(watched), -1)) > 0 && !watched[0].revents) {
        kill(child, interrupt_pending());
        watched[1].fd = -1;
    }
    /* After a failed read the pipe is closed, so the child's write fails, and its status tells. */
    file_read_fd(in, SIZE_MAX, answer);
}

bool subprocess_run(subprocess_task *task, void *argument, struct buffer *answer, bool *answered,
                    struct error *err)
{
    int ends[2];
    if (!descriptors_open_pipe(ends))
        return error_errno(err, "start a process");
    auto_fd int in = ends[0];
    auto_fd int out = ends[1];
    const pid_t parent = getpid(), child = fork();
    if (child < 0)
        return error_errno(err, "start a process");
    if (child == 0) {
        fd_close(&in);
        run_task(parent, out, task, argument);
    }
    fd_close(&out);
    read_answer(child, in, answer);
    fd_close(&in);
    int status;
    *answered = TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child && status == 0;
    return true;
}
