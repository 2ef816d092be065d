#include "jail/macos/supervisor.h"

#include "base/str.h"
#include "jail/control.h"
#include "jail/event_log.h"
#include "jail/macos/profile.h"
#include "jail/macos/system_log.h"
#include "jail/proxy/server.h"
#include "os/descriptors.h"
#include "os/disk_path.h"

#include <sys/socket.h>

enum {
    STOCKADE,
    LISTENERS,
    PROXY = LISTENERS + PROXY_PORT_LISTENERS,
    WATCHED = PROXY + PROXY_SERVER_DESCRIPTORS,
};

static void serve_proxy(struct event_log *events, const struct proxy_port *port)
{
    auto_proxy_server struct proxy_server *server = proxy_server_new(&events->plan->network, events);
    for (;;) {
        struct pollfd watched[WATCHED] = {[STOCKADE] = {events->channel, POLLIN, 0}};
        for (size_t i = 0; i < PROXY_PORT_LISTENERS; i++)
            watched[LISTENERS + i] = (struct pollfd){port->listeners[i], POLLIN, 0};
        const size_t count = proxy_server_watch(server, watched + PROXY);
        poll(watched, (nfds_t)(PROXY + count), count ? PROXY_SERVER_TICK_MS : -1);
        proxy_server_work(server, watched + PROXY, count);
        for (size_t i = 0; i < PROXY_PORT_LISTENERS; i++) {
            const int client = watched[LISTENERS + i].revents ? accept(port->listeners[i], NULL, NULL) : -1;
            if (client >= 0)
                proxy_server_adopt(server, client);
        }
        if (watched[STOCKADE].revents)
            return;
    }
}

/* A system_log_handler. */
static void take_denial(void *context, enum jail_action action, const char *target)
{
    struct event_log *events = context;
    if (profile_is_habit(target, action) || strv_has(&events->plan->quiet, target))
        return;
    const bool is_directory =
        action != JAIL_ACTION_CONNECT && !str_ends(target, "/") && path_is_directory(target);
    auto_free char *marked = str_format("%s%s", target, is_directory ? "/" : "");
    event_log_denial(events, action, marked);
}

static void read_log(struct event_log *events, uint64_t id, int log)
{
    struct system_log_reader reader = {.id = id, .handle = take_denial, .context = events};
    char bytes[16 << 10];
    for (ssize_t got; (got = TEMP_FAILURE_RETRY(read(log, bytes, sizeof bytes))) > 0;)
        system_log_read(&reader, bytes, (size_t)got);
    buffer_free(&reader.line);
}

void supervisor_run(const struct launch *launch, const struct proxy_port *port, int log, int keeper)
{
    struct event_log events = {.channel = launch->fds[LAUNCH_EVENTS], .plan = &launch->plan};
    const int kept[] = {events.channel, port->listeners[0], port->listeners[1], log, keeper};
    descriptors_close_all_but(kept, COUNT_OF(kept));
    /* A Mac starts a process with 256, and each connection takes three. */
    descriptors_set_limit(4 * (uint64_t)EGRESS_MOST_SOCKETS);
    struct error err;
    struct seatbelt_profile profile = {0};
    if (!profile_for_server(profile_supervisor_id(launch->id), &(struct jail_plan){0}, &profile, &err) ||
        !seatbelt_enter(&profile, &err)) {
        control_send_error(keeper, &err);
        _exit(1);
    }
    control_send(keeper, CONTROL_READY, 0, -1);
    close(keeper);
    serve_proxy(&events, port);
    read_log(&events, launch->id, log);
    event_log_finish(&events);
    _exit(0);
}
