#include "os/terminal.h"

#include "base/auto.h"
#include "base/str.h"
#include "os/macos/kqueue.h"

#include <fcntl.h>
#include <libproc.h>
#include <sys/ioctl.h>
#include <sys/stat.h>

enum {
    FLAGS = O_RDWR | O_NOCTTY | O_CLOEXEC,
    NAME_BYTES = 128, /* as TIOCPTYGNAME wants */
    MODES_TICK_MS = 50,
};

bool terminal_open_pair(int ends[2])
{
    char name[NAME_BYTES];
    auto_fd int master = posix_openpt(FLAGS);
    ends[1] =
        master >= 0 && grantpt(master) == 0 && unlockpt(master) == 0 && ioctl(master, TIOCPTYGNAME, name) == 0
            ? open(name, FLAGS)
            : -1;
    ends[0] = ends[1] >= 0 ? fd_take(&master) : -1;
    return ends[1] >= 0;
}

static int open_device(dev_t device, int flags)
{
    char name[NAME_BYTES];
    auto_free char *path = devname_r(device, S_IFCHR, name, sizeof name) ? str_format("/dev/%s", name) : NULL;
    return path ? open(path, FLAGS | flags) : -1;
}

/* poll() refuses /dev/tty, and takes the terminal that it stands for. That may be another user's. */
int terminal_open_ours(int flags)
{
    auto_fd int alias = open("/dev/tty", FLAGS | flags);
    struct proc_bsdinfo self;
    if (alias < 0 || proc_pidinfo(getpid(), PROC_PIDTBSDINFO, 0, &self, sizeof self) != sizeof self)
        return fd_take(&alias);
    const int own = open_device((dev_t)self.e_tdev, flags);
    return own >= 0 ? own : fd_take(&alias);
}

int terminal_reopen(int fd)
{
    char name[NAME_BYTES];
    struct stat status, alias;
    int own = -1;
    /* To open a master again would make a new terminal. */
    if (fstat(fd, &status) == 0 && ioctl(fd, TIOCPTYGNAME, name) < 0)
        own = stat("/dev/tty", &alias) == 0 && alias.st_rdev == status.st_rdev
                  ? terminal_open_ours(O_NONBLOCK)
                  : open_device(status.st_rdev, O_NONBLOCK);
    return own >= 0 ? own : fcntl(fd, F_DUPFD_CLOEXEC, 0);
}

/* A change of modes wakes nobody, so this is a timer. */
int terminal_watch_modes(int slave)
{
    (void)slave;
    return kqueue_open((struct kevent){.filter = EVFILT_TIMER, .data = MODES_TICK_MS});
}

void terminal_watch_clear(int watch)
{
    struct kevent tick;
    kqueue_take(watch, &tick);
}

bool terminal_is_being_read(int slave)
{
    (void)slave;
    return true;
}

bool terminal_is_polled_by(int slave, pid_t pid)
{
    (void)slave, (void)pid;
    return true;
}
