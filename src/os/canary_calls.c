#include "os/canary_calls.h"

#include <sys/wait.h>

static int leave_orphan(void (*task)(void *context), void *context)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        close(fd);
    const pid_t orphan = setsid() < 0 ? -1 : fork();
    if (orphan == 0)
        task(context);
    return orphan < 0 ? errno : 0;
}

bool canary_calls_detach(void (*task)(void *context), void *context)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(leave_orphan(task, context));
    int status;
    if (child < 0 || TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return false;
    errno = WIFEXITED(status) ? WEXITSTATUS(status) : EINTR;
    return errno == 0;
}
