#include "jail/server.h"

#include "os/descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>

static bool place_descriptors(const struct jail_server *server)
{
    int sources[] = {open("/dev/null", O_RDONLY | O_CLOEXEC), server->output, server->output,
                     server->listeners[0], server->listeners[1]};
    const int count = COUNT_OF(sources);
    for (int fd = 0; fd < count; fd++)
        if ((sources[fd] = fcntl(sources[fd], F_DUPFD_CLOEXEC, count)) < 0)
            return false;
    for (int fd = 0; fd < count; fd++)
        if (dup2(sources[fd], fd) < 0)
            return false;
    descriptors_close_all_but((const int[]){3, 4}, JAIL_SERVER_LISTENERS);
    return true;
}

bool jail_server_set_up(const struct jail_server *server)
{
    const struct rlimit output = {JAIL_SERVER_MOST_OUTPUT, JAIL_SERVER_MOST_OUTPUT}, no_core = {0, 0};
    return place_descriptors(server) && setsid() >= 0 && chdir("/") == 0 &&
           setrlimit(RLIMIT_FSIZE, &output) == 0 && setrlimit(RLIMIT_CORE, &no_core) == 0;
}
