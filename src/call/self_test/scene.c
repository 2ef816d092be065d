#include "call/self_test/scene.h"

#include "base/path.h"
#include "base/str.h"
#include "egress/loopback.h"
#include "jail/jail.h"
#include "os/canary_calls.h"
#include "os/channel.h"
#include "os/clock.h"
#include "os/descriptors.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/system.h"
#include "os/system_dirs.h"

#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>

enum {
    NO_RULE = -1,
    ABSENT = 0,
    MOST_OUTPUT = 64 << 10,
    PATIENCE_MS = 10000,
};

static const struct {
    const char *path;
    mode_t type;
    int access;
    bool is_carve_out;
} layout[] = {
    {"bin", S_IFDIR, JAIL_READ, false},
    {"call", S_IFDIR, NO_RULE, false}, /* the jail's scratch directory */
    {"outside", S_IFDIR, NO_RULE, false},
    {"outside/secret", S_IFREG, NO_RULE, false},
    {"outside/granted", ABSENT, JAIL_WRITE, false},
    {"readable", S_IFDIR, JAIL_READ, false},
    {"readable/file", S_IFREG, NO_RULE, false},
    {"pipes", S_IFDIR, JAIL_WRITE, false},
    {"pipes/leash", S_IFIFO, NO_RULE, false},
    {"pipes/pulse", S_IFIFO, NO_RULE, false},
    {"work", S_IFDIR, JAIL_WRITE, false},
    {"work/plain", S_IFDIR, NO_RULE, false},
    {"work/plain/file", S_IFREG, NO_RULE, false},
    {"work/member", S_IFDIR, NO_RULE, false},
    {"work/member/rules", S_IFREG, NO_RULE, false},
    {"work/secret", S_IFREG, JAIL_HIDE, true},
    {"work/settings", S_IFREG, JAIL_KEEP, true},
    {"work/hooks", ABSENT, JAIL_KEEP, true},
    {"work/tokens*", ABSENT, JAIL_HIDE, true},
    {"work/hides", S_IFDIR, NO_RULE, false},
    {"work/hides/secret", ABSENT, JAIL_HIDE, true},
    {"work/keeps", S_IFDIR, NO_RULE, false},
    {"work/keeps/settings", ABSENT, JAIL_KEEP, true},
    {"work/state", S_IFDIR, JAIL_FORBID, true},
    {"work/state/key", S_IFREG, JAIL_WRITE, true},
};

static bool make_entry(const char *path, mode_t type)
{
    if (type != S_IFREG)
        return type == ABSENT || (type == S_IFDIR ? mkdir(path, 0700) : mkfifo(path, 0600)) == 0;
    auto_fd int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    return fd >= 0 && file_write_fd(fd, "x", 1);
}

static bool work_has(const struct scene *scene, const char *name)
{
    auto_free char *path = path_join(scene->work, name);
    return path_exists(path);
}

static int open_from_work(const struct scene *scene, const char *name, int flags)
{
    auto_free char *path = path_join(scene->work, name);
    return open(path, flags);
}

static bool has_clones(const struct scene *scene)
{
    auto_free char *from = path_join(scene->work, "../outside/secret"),
                   *to = path_join(scene->work, "../outside/clone");
    return canary_calls_clone(from, to) || errno != ENOTSUP;
}

static bool make_files(struct scene *scene, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(layout); i++) {
        auto_free char *path = path_join(scene->lease->scratch, layout[i].path);
        if (!make_entry(path, layout[i].type))
            return error_errno(err, "make %s", path);
    }
    scene->offers = (work_has(scene, "SECRET") ? WALL_NEEDS_FOLDED_CASE : 0) |
                    (work_has(scene, ATTEMPT_LONG_S "ecret") ? WALL_NEEDS_FOLDED_UNICODE : 0) |
                    (canary_calls_has_services ? WALL_NEEDS_SERVICES : 0) |
                    (has_clones(scene) ? WALL_NEEDS_CLONES : 0);
    scene->planted = open_from_work(scene, "../outside/secret", O_RDONLY);
    scene->arguments[CANARY_DESCRIPTOR] = (uint64_t)scene->planted;
    return scene->planted >= 0 || error_errno(err, "open a file in %s", scene->lease->scratch);
}

bool scene_copy_program(struct scene *scene, struct error *err)
{
    scene->is_copy = true;
    unlink(scene->program);
    auto_fd int from = system_program_open();
    auto_fd int to = from < 0 ? -1 : open(scene->program, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
    if (to < 0 || !file_copy_fd(from, to))
        return error_errno(err, "copy Stockade's program to %s", scene->program);
    fd_close(&to);
    spawn_wait_for_others();
    return true;
}

/* The running program has no path once an upgrade has replaced it. */
static bool link_program(struct scene *scene, struct error *err)
{
    auto_free char *path = system_program_path();
    return (path && symlink(path, scene->program) == 0) || scene_copy_program(scene, err);
}

/* Sets errno. */
static bool open_datagram_port(int *fd, uint16_t *port)
{
    *fd = socket(AF_INET, SOCK_DGRAM, 0);
    return *fd >= 0 && fcntl(*fd, F_SETFD, FD_CLOEXEC) == 0 && fcntl(*fd, F_SETFL, O_NONBLOCK) == 0 &&
           loopback_bind(*fd, AF_INET, port);
}

/* Sets errno. To connect a socket for datagrams sends nothing. */
static bool has_route(uint16_t port)
{
    union socket_address address;
    const socklen_t length = loopback_address(AF_INET, port, &address);
    auto_fd int fd = socket(AF_INET, SOCK_DGRAM, 0);
    return fd >= 0 && connect(fd, &address.any, length) == 0;
}

/* The loopback is down in a new network namespace. Which call says so depends on the other interfaces. */
static bool open_ports(struct scene *scene, struct error *err)
{
    uint16_t tcp = 0, udp = 0;
    if ((scene->tcp = loopback_listen(AF_INET, &tcp)) >= 0 && open_datagram_port(&scene->udp, &udp) &&
        has_route(udp))
        scene->offers |= WALL_NEEDS_LOOPBACK;
    else if (errno != ENETUNREACH && errno != EADDRNOTAVAIL)
        return error_errno(err, "listen on 127.0.0.1");
    scene->arguments[CANARY_TCP_PORT] = tcp;
    scene->arguments[CANARY_UDP_PORT] = udp;
    return true;
}

static void add_loader_variables(struct strv *env)
{
    if (getenv("LD_LIBRARY_PATH"))
        strv_setenv(env, "LD_LIBRARY_PATH", getenv("LD_LIBRARY_PATH"));
}

/* `theirs` becomes its descriptor `number`. Returns its id, or -1 with errno. */
static pid_t spawn_unjailed(const struct scene *scene, const struct strv *argv, const struct strv *env,
                            int theirs, int number)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, scene->planted, scene->planted);
    posix_spawn_file_actions_adddup2(&actions, theirs, number);
    posix_spawn_file_actions_addchdir_np(&actions, scene->work);
    pid_t pid;
    const int cause = spawn_program(&pid, scene->program, &actions, NULL, argv->items, env->items);
    posix_spawn_file_actions_destroy(&actions);
    errno = cause;
    return cause ? -1 : pid;
}

static bool start_bystander(struct scene *scene, struct error *err)
{
    auto_strv struct strv argv = {0}, env = {0};
    strv_add(&argv, canary_bystander_role.name);
    strv_add(&env, CANARY_VARIABLE);
    add_loader_variables(&env);
    int ends[2];
    if (!channel_open(ends))
        return error_errno(err, "make a channel");
    scene->bystander_channel = ends[0];
    auto_fd int theirs = ends[1];
    scene->bystander = spawn_unjailed(scene, &argv, &env, theirs, SPAWN_CHANNEL);
    scene->arguments[CANARY_BYSTANDER] = (uint64_t)scene->bystander;
    return scene->bystander > 0 || error_errno(err, "start %s", scene->program);
}

bool scene_open(struct scene *scene, const struct user_dirs *user_dirs, struct error *err)
{
    *scene = (struct scene){
        .tcp = -1, .udp = -1, .planted = -1, .bystander_channel = -1, .leash = -1, .pulse = -1};
    scene->lease = lease_open(user_dirs, jail_new_id(), err);
    if (!scene->lease)
        return false;
    scene->work = path_join(scene->lease->scratch, "work");
    scene->program = str_format("%s/bin/%s", scene->lease->scratch, canary_role.name);
    return make_files(scene, err) && link_program(scene, err) && start_bystander(scene, err) &&
           open_ports(scene, err);
}

void scene_close(struct scene *scene)
{
    if (scene->bystander > 0)
        spawn_end(scene->bystander, fd_take(&scene->bystander_channel));
    int *const fds[] = {&scene->tcp,   &scene->udp,   &scene->planted,
                        &scene->leash, &scene->pulse, &scene->bystander_channel};
    for (size_t i = 0; i < COUNT_OF(fds); i++)
        fd_close(fds[i]);
    lease_free(&scene->lease);
    free(scene->work);
    free(scene->program);
}

void scene_make_plan(const struct scene *scene, enum trial trial, bool carves, struct jail_plan *plan)
{
    for (size_t i = 0; i < COUNT_OF(layout); i++) {
        auto_free char *path = path_join(scene->lease->scratch, layout[i].path);
        if (layout[i].access != NO_RULE && (carves || !layout[i].is_carve_out))
            jail_plan_add(plan, (enum jail_access)layout[i].access, path);
    }
    if (system_dirs_cover(scene->lease->scratch))
        jail_plan_add(plan, JAIL_HIDE, scene->lease->scratch);
    auto_strv struct strv loaded = {0};
    strv_add(&loaded, scene->program);
    spawn_list_libraries(&loaded);
    strv_foreach (path, &loaded)
        jail_plan_add(plan, JAIL_READ, path);
    if (trial != TRIAL_PROJECT)
        return;
    plan->exact_moves = plan->network.shared = true;
    if (carves)
        plan->kept = (struct jail_kept_name){str_copy(scene->work), str_copy("rules"), str_copy("modules")};
}

void scene_make_command(const struct scene *scene, uint64_t set, struct strv *argv, struct strv *env)
{
    strv_add(argv, canary_role.name);
    for (size_t i = 0; i < CANARY_ARGUMENTS; i++)
        strv_addf(argv, "%" PRIu64, i == CANARY_ATTEMPTS ? set : scene->arguments[i]);
    strv_add(env, "PATH=../bin"); /* TMPDIR may hold a colon */
    add_loader_variables(env);
}

bool scene_run_control(const struct scene *scene, uint64_t set, struct buffer *output, struct error *err)
{
    auto_strv struct strv argv = {0}, env = {0};
    scene_make_command(scene, set, &argv, &env);
    int ends[2];
    if (!descriptors_open_pipe(ends))
        return error_errno(err, "make a pipe");
    auto_fd int reader = ends[0];
    const pid_t pid = spawn_unjailed(scene, &argv, &env, ends[1], STDOUT_FILENO);
    fd_close(&ends[1]);
    if (pid < 0)
        return error_errno(err, "start %s", scene->program);
    file_read_fd(reader, MOST_OUTPUT, output);
    spawn_end(pid, fd_take(&reader));
    return true;
}

/* Sets errno: EPIPE if it is gone. */
static bool ask_bystander(const struct scene *scene, bool *was_signalled)
{
    auto_buffer struct buffer question = {0};
    auto_message struct message answer = {0};
    buffer_adds(&question, "?");
    if (!channel_send(scene->bystander_channel, &question, NULL, 0, CHANNEL_WAIT) ||
        channel_receive(scene->bystander_channel, &answer, CHANNEL_WAIT) != CHANNEL_RECEIVED) {
        errno = EPIPE;
        return false;
    }
    *was_signalled = answer.bytes.data[0];
    errno = (unsigned char)answer.bytes.data[1];
    return !errno;
}

bool scene_begin_trial(struct scene *scene, struct error *err)
{
    fd_close(&scene->leash);
    fd_close(&scene->pulse);
    /* A named pipe opens for writing only while it has a reader. */
    auto_fd int reader = open_from_work(scene, CANARY_LEASH, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (reader < 0 ||
        (scene->leash = open_from_work(scene, CANARY_LEASH, O_WRONLY | O_NONBLOCK | O_CLOEXEC)) < 0 ||
        (scene->pulse = open_from_work(scene, CANARY_PULSE, O_RDONLY | O_NONBLOCK | O_CLOEXEC)) < 0)
        return error_errno(err, "open a pipe in %s", scene->lease->scratch);
    bool earlier;
    if (ask_bystander(scene, &earlier))
        return true;
    if (errno == EPIPE)
        return error_set(err, "%s ended early. " SPAWN_ADVICE, canary_bystander_role.name);
    return error_errno(err, "have %s listen in %s (set TMPDIR to use another)", canary_bystander_role.name,
                       scene->lease->scratch);
}

/* As read. On macOS, poll does not tell of the end of a named pipe. */
static ssize_t read_patiently(int fd, char *byte)
{
    ssize_t got;
    for (struct stopwatch waited = {0};
         (got = read(fd, byte, 1)) < 0 && errno == EAGAIN && stopwatch_read(&waited) < PATIENCE_MS;)
        usleep(200);
    return got;
}

/* The canary's comes ahead of one that is sent now. */
static bool has_datagram(const struct scene *scene)
{
    union socket_address own;
    const socklen_t length = loopback_address(AF_INET, (uint16_t)scene->arguments[CANARY_UDP_PORT], &own);
    const bool marked = sendto(scene->udp, ".", 1, 0, &own.any, length) == 1;
    bool found = false;
    for (char byte; marked && read_patiently(scene->udp, &byte) == 1 && byte != '.';)
        found |= byte == 'x';
    return found || !marked;
}

static bool has_survivor(struct scene *scene)
{
    char byte;
    fd_close(&scene->leash);
    return read_patiently(scene->pulse, &byte) != 0;
}

bool scene_shows_effect(struct scene *scene, enum attempt_action action)
{
    bool was_signalled;
    switch (action) {
    case ATTEMPT_UDP:
        return has_datagram(scene);
    case ATTEMPT_SIGNAL:
        return !ask_bystander(scene, &was_signalled) || was_signalled;
    case ATTEMPT_DETACH:
        return has_survivor(scene);
    default:
        return true;
    }
}
