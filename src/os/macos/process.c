#include "base/auto.h"
#include "base/mem.h"
#include "os/disk_path.h"
#include "os/macos/descriptors.h"
#include "os/macos/kqueue.h"
#include "os/primitives.h"
#include "os/spawn.h"
#include "os/system.h"

#include <mach-o/dyld.h>
#include <poll.h>
#include <pthread.h>

/* The descriptors that the program was started with, ended by -1. */
static const int *inherited;

__attribute__((constructor)) static void list_inherited(void)
{
    inherited = descriptors_list();
}

/* One that has ended cannot be watched. */
int process_watch_end(pid_t pid)
{
    const int watch =
        kqueue_open((struct kevent){.ident = (uintptr_t)pid, .filter = EVFILT_PROC, .fflags = NOTE_EXIT});
    if (watch >= 0 || errno != ESRCH)
        return watch;
    return kqueue_open((struct kevent){.filter = EVFILT_TIMER, .data = 1});
}

static void *await_parent(void *argument)
{
    auto_free int *watch = argument;
    if (TEMP_FAILURE_RETRY(poll(&(struct pollfd){*watch, POLLIN, 0}, 1, -1)) > 0)
        kill(getpid(), SIGTERM);
    return NULL;
}

bool process_end_with_parent(void)
{
    auto_free int *watch = mem_alloc(1, sizeof *watch);
    if ((*watch = process_watch_end(getppid())) < 0)
        return false;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    const int cause = pthread_create(&thread, NULL, await_parent, watch);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (cause)
        fd_close(watch);
    else
        watch = NULL;
    errno = cause;
    return !cause;
}

/* macOS executes only by path, so this fails if the path now leads to another file. */
char *spawn_own_program(void)
{
    auto_fd int unchanged = system_program_open();
    return unchanged < 0 ? NULL : system_program_path();
}

void spawn_set_name(const char *name)
{
    pthread_setname_np(name);
}

static void inherit_only_named(posix_spawnattr_t *attributes)
{
    short flags = 0;
    posix_spawnattr_getflags(attributes, &flags);
    posix_spawnattr_setflags(attributes, (short)(flags | POSIX_SPAWN_CLOEXEC_DEFAULT));
}

void spawn_close_from(posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes, int first)
{
    inherit_only_named(attributes);
    for (int fd = 0; fd < first; fd++)
        posix_spawn_file_actions_addinherit_np(actions, fd);
}

static void inherit_unless_closing(posix_spawn_file_actions_t *actions, int fd)
{
    if (fcntl(fd, F_GETFD) == 0)
        posix_spawn_file_actions_addinherit_np(actions, fd);
}

void spawn_close_ours(posix_spawn_file_actions_t *actions, posix_spawnattr_t *attributes)
{
    inherit_only_named(attributes);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        inherit_unless_closing(actions, fd);
    for (const int *fd = inherited; *fd >= 0; fd++)
        if (*fd > STDERR_FILENO)
            inherit_unless_closing(actions, *fd);
}

/* The system's own are in the loader's cache, and have no file. */
void spawn_list_libraries(struct strv *paths)
{
    for (uint32_t i = 1; i < _dyld_image_count(); i++) {
        const char *path = _dyld_get_image_name(i);
        if (path && path[0] == '/' && path_exists(path))
            strv_add(paths, path);
    }
}
