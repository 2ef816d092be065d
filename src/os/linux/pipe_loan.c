#include "os/pipe_loan.h"

#include "base/auto.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/param.h>

enum {
    MOST_LENT = 65536,
    MOST_MOVED = 256 << 10,
};

int pipe_loan_open(struct pipe_loan *loan, int from)
{
    int ends[2] = {-1, -1};
    *loan = (struct pipe_loan){.from = fcntl(from, F_DUPFD_CLOEXEC, 0), .to = -1};
    if (loan->from >= 0 && pipe2(ends, O_CLOEXEC) == 0)
        loan->to = ends[1];
    return ends[0];
}

struct pollfd pipe_loan_watch(const struct pipe_loan *loan)
{
    return loan->lent || loan->is_full ? (struct pollfd){loan->to, POLLOUT, 0}
                                       : (struct pollfd){loan->from, POLLIN, 0};
}

static size_t bytes_in(int pipe)
{
    int count;
    return ioctl(pipe, FIONREAD, &count) == 0 ? (size_t)count : 0;
}

/* No more than is there, so that it does not block if another reader has been first. */
static void take_what_was_read(struct pipe_loan *loan)
{
    char dropped[MOST_LENT];
    const size_t unread = bytes_in(loan->to), there = bytes_in(loan->from);
    const size_t taken = loan->lent - MIN(unread, loan->lent);
    loan->lent -= taken;
    loan->taken += taken;
    if (taken && there && read(loan->from, dropped, MIN(taken, there)) < 0)
        fd_close(&loan->from);
}

static void lend(struct pipe_loan *loan)
{
    /* A pipe of one buffer polls writable only when it is empty. */
    fcntl(loan->to, F_SETPIPE_SZ, 1);
    take_what_was_read(loan);
    struct pollfd room = {loan->to, POLLOUT, 0};
    if (poll(&room, 1, 0) > 0 && (room.revents & POLLERR)) {
        pipe_loan_close(loan);
        return;
    }
    if (loan->lent)
        return;
    if (loan->taken >= MOST_LENT) {
        fcntl(loan->to, F_SETPIPE_SZ, MOST_MOVED);
        return;
    }
    const ssize_t lent = tee(loan->from, loan->to, MOST_LENT, SPLICE_F_NONBLOCK);
    if (lent > 0)
        loan->lent = (size_t)lent;
    else if (lent == 0 || errno != EAGAIN || !room.revents)
        pipe_loan_close(loan);
}

static void move(struct pipe_loan *loan)
{
    const ssize_t moved = splice(loan->from, NULL, loan->to, NULL, MOST_MOVED, SPLICE_F_NONBLOCK);
    if (moved == 0 || (moved < 0 && errno != EAGAIN))
        pipe_loan_close(loan);
    else
        loan->is_full = moved < 0 && poll(&(struct pollfd){loan->to, POLLOUT, 0}, 1, 0) == 0;
}

void pipe_loan_work(struct pipe_loan *loan)
{
    if (loan->lent || loan->taken < MOST_LENT)
        lend(loan);
    else
        move(loan);
}

void pipe_loan_close(struct pipe_loan *loan)
{
    if (loan->lent)
        take_what_was_read(loan);
    loan->lent = 0;
    fd_close(&loan->from);
    fd_close(&loan->to);
}
