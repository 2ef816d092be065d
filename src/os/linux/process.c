#include "base/str.h"
#include "os/primitives.h"
#include "os/spawn.h"

#include <link.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

int process_watch_end(pid_t pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

bool process_end_with_parent(void)
{
    return prctl(PR_SET_PDEATHSIG, SIGTERM) == 0;
}

/* The running file, even if an upgrade has replaced it or a mount view hides it. */
char *spawn_own_program(void)
{
    return str_copy("/proc/self/exe");
}

void spawn_set_name(const char *name)
{
    prctl(PR_SET_NAME, name);
}

void spawn_close_from(posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes, int first)
{
    (void)attributes;
    posix_spawn_file_actions_addclosefrom_np(actions, first);
}

/* Each is close-on-exec from the start. */
void spawn_close_ours(posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes)
{
    (void)actions, (void)attributes;
}

static int add_library(struct dl_phdr_info *library, size_t size, void *paths)
{
    (void)size;
    if (library->dlpi_name[0] == '/')
        strv_add(paths, library->dlpi_name);
    return 0;
}

void spawn_list_libraries(struct strv *paths)
{
    dl_iterate_phdr(add_library, paths);
}
