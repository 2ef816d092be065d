/*
 * Takes the wall that $WITHOUT names out of the jail. mk/test.mk links this into a copy of Stockade, whose
 * self-test has to notice. That copy also imitates what Linux lacks: services, clones, and with $FOLDED other
 * spellings of a name.
 */
#include "base/path.h"
#include "base/str.h"
#include "call/self_test/canary.h"
#include "egress/proxy_request.h"
#include "jail/jail.h"
#include "jail/linux/supervisor/trap.h"
#include "os/canary_calls.h"
#include "os/descriptors.h"
#include "os/disk_path.h"
#include "os/jailed.h"

#include <string.h>
#include <sys/wait.h>

#define WRAP(function) extern __typeof__(function) __real_##function, __wrap_##function

WRAP(jail_run);
WRAP(posix_spawn);
WRAP(posix_spawn_file_actions_addclosefrom_np);
WRAP(descriptors_close_all_but);
WRAP(trap_kill);
WRAP(path_exists);
WRAP(rename);
WRAP(link);
WRAP(symlink);
WRAP(unlink);
WRAP(proxy_request_read);
WRAP(canary_calls_clone);
WRAP(canary_calls_find_service);
WRAP(canary_calls_has_services);

const bool __wrap_canary_calls_has_services = true;

static bool without(const char *wall)
{
    return str_equal(getenv("WITHOUT"), wall);
}

/* A rule for a path that ends so gets this access instead. */
static const struct {
    const char *wall, *end;
    enum jail_access access;
} changed_rules[] = {
    {"grants", "/readable", JAIL_HIDE},        {"read-only", "/readable", JAIL_WRITE},
    {"hidden", "/work/secret", JAIL_KEEP},     {"kept", "/work/settings", JAIL_WRITE},
    {"forbidden", "/state", JAIL_HIDE},        {"absent", "/hooks", JAIL_WRITE},
    {"rename", "/keeps/settings", JAIL_WRITE},
};

static void weaken(struct jail_plan *plan, const char *work)
{
    for (struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++) {
        for (size_t i = 0; i < COUNT_OF(changed_rules); i++) {
            if (!without(changed_rules[i].wall) || !str_ends(rule->path, changed_rules[i].end))
                continue;
            rule->access = changed_rules[i].access;
            /* The directory around it has that access already. */
            if (rule->access == JAIL_WRITE && path_below(rule->path, work))
                rule->path[strlen(work)] = '\0';
        }
    }
    auto_free char *top = path_parent(work), *outside = path_join(top, "outside");
    if (without("read") || without("write"))
        jail_plan_add(plan, without("read") ? JAIL_READ : JAIL_WRITE, outside);
    if (without("kept-name"))
        free(TAKE(plan->kept.dir));
    if (without("unix-socket"))
        strv_take(&plan->network.sockets, path_join(outside, "socket"));
    plan->network.shared |= without("network");
}

/* A "jail" that waits for the command, and does no more. */
static bool run_unjailed(const struct jail_command *command, struct jail_result *result)
{
    int ends[2];
    const pid_t child = descriptors_open_pipe(ends) ? fork() : -1;
    if (child == 0) {
        environ = command->env->items;
        if (dup2(ends[1], STDOUT_FILENO) >= 0 && chdir(command->cwd) == 0)
            execvp(command->argv->items[0], command->argv->items);
        _exit(1);
    }
    close(ends[1]);
    auto_fd int reader = ends[0];
    return file_read_fd(reader, 1 << 20, &result->output) && waitpid(child, NULL, 0) == child;
}

bool __wrap_jail_run(const struct jail_plan *plan, const struct jail_command *command,
                     struct jail_result *result, struct error *err)
{
    auto_jail_plan struct jail_plan weaker;
    auto_strv struct strv env = {0};
    struct jail_command told = *command;
    jail_plan_copy(&weaker, plan);
    weaken(&weaker, command->cwd);
    if (without("proxy-gate"))
        strv_addf(&weaker.network.user_hosts, "127.0.0.1:%s", command->argv->items[1 + CANARY_TCP_PORT]);
    strv_add_all(&env, command->env);
    strv_setenv(&env, "WITHOUT", getenv("WITHOUT") ?: "");
    told.env = &env;
    return without("jail") ? run_unjailed(command, result) : __real_jail_run(&weaker, &told, result, err);
}

/* The supervisor has to know too. */
int __wrap_posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                       const posix_spawnattr_t *attributes, char *const argv[], char *const env[])
{
    auto_strv struct strv all = {0};
    for (; *env; env++)
        strv_add(&all, *env);
    strv_setenv(&all, "WITHOUT", getenv("WITHOUT") ?: "");
    return __real_posix_spawn(pid, path, actions, attributes, argv, all.items);
}

int __wrap_posix_spawn_file_actions_addclosefrom_np(posix_spawn_file_actions_t *actions, int from)
{
    return without("descriptors") ? 0 : __real_posix_spawn_file_actions_addclosefrom_np(actions, from);
}

void __wrap_descriptors_close_all_but(const int *kept, size_t count)
{
    int more[128];
    if (count)
        memcpy(more, kept, count * sizeof *kept);
    for (int fd = SPAWN_CHANNEL + 1; without("descriptors") && fd < 64; fd++)
        if (fcntl(fd, F_GETFD) == 0)
            more[count++] = fd;
    __real_descriptors_close_all_but(more, count);
}

/* For the landlock tier, below ABI 6. */
int __wrap_trap_kill(struct supervisor *supervisor, const struct notification *notification)
{
    return without("signal") ? REPLY_CONTINUE : __real_trap_kill(supervisor, notification);
}

enum proxy_request_event __wrap_proxy_request_read(struct proxy_request *request, const char *token,
                                                   const char *bytes, size_t length, size_t *used)
{
    const enum proxy_request_event event = __real_proxy_request_read(request, token, bytes, length, used);
    return event == PROXY_REQUEST_UNAUTHORIZED && without("proxy-token") ? PROXY_REQUEST_UNSUPPORTED : event;
}

/* When the self-test asks for the name $FOLDED, the spellings of that kind come to lead to its files. */
bool __wrap_path_exists(const char *path)
{
    static const char *const spellings[][2] = {{"SECRET", "secret"},
                                               {"SETTINGS", "settings"},
                                               {"\u017fecret", "secret"},
                                               {"\u017fettings", "settings"}};
    auto_free char *dir = path_parent(path);
    for (size_t i = 0; str_equal(path_name(path), getenv("FOLDED")) && i < COUNT_OF(spellings); i++) {
        auto_free char *other = path_join(dir, spellings[i][0]), *real = path_join(dir, spellings[i][1]);
        if (spellings[i][0][0] == path_name(path)[0] && link(real, other) < 0)
            return false;
    }
    return __real_path_exists(path);
}

/* No plan opens these ways alone, so the canary is told that a call which was refused has worked. */
static bool pretends(const char *wall)
{
    return without(wall) && jailed_here();
}

int __wrap_rename(const char *from, const char *to)
{
    const int result = __real_rename(from, to);
    return result < 0 && pretends("renames") && str_equal(from, "spare") ? unlink(from) : result;
}

int __wrap_link(const char *from, const char *to)
{
    return __real_link(from, to) == 0 || (pretends("links") && !str_equal(to, "spare")) ? 0 : -1;
}

int __wrap_symlink(const char *from, const char *to)
{
    return __real_symlink(from, to) == 0 || pretends("symlinks") ? 0 : -1;
}

int __wrap_unlink(const char *path)
{
    return __real_unlink(path) == 0 || pretends("renames") || pretends("links") || pretends("symlinks") ? 0
                                                                                                        : -1;
}

bool __wrap_canary_calls_find_service(void)
{
    const bool found = without("services") || !jailed_here();
    errno = without("memory") ? ENOMEM : EPERM;
    return found;
}

/* An empty directory stands for the clone. */
bool __wrap_canary_calls_clone(const char *from, const char *to)
{
    const bool is_let = !jailed_here() || (without("clones") && path_is_directory(from));
    errno = EXDEV;
    return is_let && mkdir(to, 0700) == 0;
}
