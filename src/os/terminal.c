#include "os/terminal.h"

#include <sys/ioctl.h>

bool terminal_copy_size(int from, int to)
{
    struct winsize size;
    return ioctl(from, TIOCGWINSZ, &size) == 0 && ioctl(to, TIOCSWINSZ, &size) == 0;
}
