#include "os/spawn.h"

#include "os/channel.h"
#include "os/primitives.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/wait.h>

/* The loader's, the resolver's and the sanitizers' settings. */
static const char *const kept_variables[] = {"LD_LIBRARY_PATH", "LOCALDOMAIN",  "RES_OPTIONS",
                                             "HOSTALIASES",     "ASAN_OPTIONS", "UBSAN_OPTIONS"};

static pthread_mutex_t spawning = PTHREAD_MUTEX_INITIALIZER;

void spawn_wait_for_others(void)
{
    pthread_mutex_lock(&spawning);
    pthread_mutex_unlock(&spawning);
}

static int spawn_alone(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const *argv, char *const *env)
{
    pthread_mutex_lock(&spawning);
    const int cause = posix_spawn(pid, path, actions, attributes, argv, env);
    pthread_mutex_unlock(&spawning);
    return cause;
}

int spawn_program(pid_t *pid, const char *path, posix_spawn_file_actions_t *actions,
                  posix_spawnattr_t *attributes, char *const *argv, char *const *env)
{
    spawn_close_ours(actions, attributes);
    return spawn_alone(pid, path, actions, attributes, argv, env);
}

/* Returns 0 or an errno. */
static int start(const struct strv *argv, int channel, pid_t *pid)
{
    auto_free char *own_program = spawn_own_program();
    if (!own_program)
        return errno;
    auto_strv struct strv env = {0};
    for (size_t i = 0; i < COUNT_OF(kept_variables); i++)
        if (getenv(kept_variables[i]))
            strv_setenv(&env, kept_variables[i], getenv(kept_variables[i]));

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, channel, SPAWN_CHANNEL);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDERR_FILENO);

    static const int ending[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    sigset_t blocked;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(ending); i++)
        sigaddset(&blocked, ending[i]);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &blocked);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    spawn_close_from(&actions, &attributes, SPAWN_CHANNEL + 1);

    char *no_variables[] = {NULL};
    const int cause = spawn_alone(pid, own_program, &actions, &attributes, argv->items,
                                  env.items ? env.items : no_variables);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return cause;
}

pid_t spawn_self(const struct strv *argv, int *channel)
{
    int ends[2];
    if (!channel_open(ends))
        return -1;
    auto_fd int ours = ends[0];
    auto_fd int theirs = ends[1];
    pid_t pid = -1;
    errno = start(argv, theirs, &pid);
    if (errno)
        return -1;
    *channel = fd_take(&ours);
    return pid;
}

void spawn_end(pid_t pid, int channel)
{
    if (pid <= 0)
        return;
    close(channel);
    TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
}

int spawn_take_role(const struct spawn_role *role, char *const *argv)
{
    spawn_set_name(role->name);
    return role->main(argv);
}
