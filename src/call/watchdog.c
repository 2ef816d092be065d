#include "call/watchdog.h"

#include "base/mem.h"
#include "base/wire.h"
#include "jail/jail.h"
#include "os/channel.h"
#include "stage/stage.h"

#include <sys/wait.h>

enum change {
    REMOVE,
    ADD,
};

bool watchdog_start(struct watchdog *watchdog, const char *project, const struct user_dirs *user_dirs,
                    struct error *err)
{
    auto_strv struct strv argv = {0};
    strv_add(&argv, watchdog_role.name);
    strv_add(&argv, project);
    strv_add(&argv, user_dirs->state);
    watchdog->pid = spawn_self(&argv, &watchdog->channel);
    return watchdog->pid > 0 || error_of(err, ERROR_REFUSED, errno, "start the watchdog");
}

void watchdog_stop(struct watchdog *watchdog)
{
    spawn_end(watchdog->pid, watchdog->channel);
    *watchdog = (struct watchdog){0};
}

static void send_change(const struct watchdog *watchdog, enum change change, uint64_t id)
{
    auto_buffer struct buffer message = {0};
    wire_add_number(&message, change, 1);
    wire_add_number(&message, id, 8);
    if (watchdog->pid > 0)
        channel_send(watchdog->channel, &message, NULL, 0, CHANNEL_NO_WAIT);
}

void watchdog_add(const struct watchdog *watchdog, uint64_t id)
{
    send_change(watchdog, ADD, id);
}

void watchdog_remove(const struct watchdog *watchdog, uint64_t id)
{
    send_change(watchdog, REMOVE, id);
}

/* Returns when Stockade closes the channel, or dies, with the ids that it has not removed. */
static uint64_t *wait_for_stockade(size_t *count)
{
    uint64_t *ids = NULL;
    auto_message struct message message = {0};
    while (channel_receive(SPAWN_CHANNEL, &message, CHANNEL_WAIT) == CHANNEL_RECEIVED) {
        struct wire wire = wire_of(&message.bytes);
        const enum change change = wire_at_most(&wire, 1, ADD);
        const uint64_t id = wire_number(&wire, 8);
        if (change == ADD)
            *MEM_APPEND(ids, *count) = id;
        for (size_t i = 0; change == REMOVE && i < *count; i++)
            if (ids[i] == id)
                ids[i] = ids[--*count];
    }
    return ids;
}

/* argv: the role, the project and the state directory. */
static int run_watchdog(char *const *argv)
{
    /* A signal to Stockade's process group must not kill the watchdog with it. */
    if (!argv[1] || !argv[2] || setsid() < 0)
        return ERROR_INPUT;
    size_t count = 0;
    auto_free uint64_t *ids = wait_for_stockade(&count);
    const struct user_dirs user_dirs = {.state = argv[2]};
    struct error err; /* there is nobody to tell, and the next run tries again */
    bool done = true;
    for (size_t i = 0; i < count; i++)
        done &= jail_reap(ids[i], &err) && stage_roll_back_abandoned(argv[1], &user_dirs, ids[i], &err);
    return done ? 0 : ERROR_FAILED;
}

const struct spawn_role watchdog_role = {"stockade-watch", run_watchdog};
