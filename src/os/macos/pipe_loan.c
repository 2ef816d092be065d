/* macOS's /dev/fd only duplicates a descriptor, so a reader that has the pipe itself cannot write to it. */
#include "os/pipe_loan.h"

#include <fcntl.h>
#include <unistd.h>

int pipe_loan_open(struct pipe_loan *loan, int from)
{
    *loan = (struct pipe_loan){.from = -1, .to = -1};
    if ((fcntl(from, F_GETFL) & O_ACCMODE) == O_RDONLY)
        return fcntl(from, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    errno = ENOTSUP;
    return -1;
}

struct pollfd pipe_loan_watch(const struct pipe_loan *loan)
{
    return (struct pollfd){loan->from, 0, 0};
}

void pipe_loan_work(struct pipe_loan *loan)
{
    (void)loan;
}

void pipe_loan_close(struct pipe_loan *loan)
{
    (void)loan;
}
