#include "jail/launch.h"

#include "base/mem.h"
#include "jail/plan_wire.h"
#include "os/channel.h"
#include "os/descriptors.h"

#include <string.h>
#include <sys/param.h>

void launch_free(struct launch *launch)
{
    jail_plan_free(&launch->plan);
    strv_free(&launch->argv);
    strv_free(&launch->env);
    free(launch->cwd);
    free(launch->scratch);
    free(launch->cgroup);
    *launch = (struct launch){0};
}

void launch_write(struct buffer *out, const struct launch *launch)
{
    jail_plan_write(out, &launch->plan);
    wire_add_list(out, &launch->argv);
    wire_add_list(out, &launch->env);
    wire_add_text(out, launch->cwd);
    wire_add_text(out, launch->scratch);
    jail_write_optional(out, launch->cgroup);
    wire_add_number(out, launch->id, 8);
    wire_add_number(out, launch->descriptors, 8);
    wire_add_number(out, (uint64_t)launch->landlock_abi, 2);
    wire_add_number(out, launch->in_namespaces, 1);
    wire_add_number(out, launch->in_foreground, 1);
    wire_add_number(out, launch->hides_denials, 1);
    wire_add_number(out, launch->blocked, 8);
}

bool launch_read(struct wire wire, struct launch *launch)
{
    jail_plan_read(&wire, &launch->plan);
    wire_list(&wire, &launch->argv);
    wire_list(&wire, &launch->env);
    launch->cwd = wire_text(&wire);
    launch->scratch = wire_text(&wire);
    launch->cgroup = jail_read_optional(&wire);
    launch->id = wire_number(&wire, 8);
    launch->descriptors = wire_number(&wire, 8);
    launch->landlock_abi = (int)wire_number(&wire, 2);
    launch->in_namespaces = wire_at_most(&wire, 1, true);
    launch->in_foreground = wire_at_most(&wire, 1, true);
    launch->hides_denials = wire_at_most(&wire, 1, true);
    launch->blocked = wire_number(&wire, 8);
    return !wire.broken && !wire.left && launch->argv.count && launch->scratch[0] == '/';
}

bool launch_send(int control, const struct launch *launch, struct error *err)
{
    auto_buffer struct buffer bytes = {0}, header = {0};
    launch_write(&bytes, launch);
    wire_add_number(&header, bytes.length, 8);
    bool sent = channel_send(control, &header, launch->fds, launch->fd_count, CHANNEL_WAIT);
    for (size_t at = 0; sent && at < bytes.length; at += CHANNEL_MOST_BYTES) {
        const struct buffer part = {.data = bytes.data + at,
                                    .length = MIN(bytes.length - at, CHANNEL_MOST_BYTES)};
        sent = channel_send(control, &part, NULL, 0, CHANNEL_WAIT);
    }
    return sent || error_errno(err, "send the supervisor its plan");
}

bool launch_receive(int control, struct launch *launch, struct error *err)
{
    auto_message struct message header = {0}, part = {0};
    auto_buffer struct buffer bytes = {0};
    bool received = channel_receive(control, &header, CHANNEL_WAIT) == CHANNEL_RECEIVED &&
                    header.fd_count >= LAUNCH_LOCKS && header.fd_count <= COUNT_OF(launch->fds);
    struct wire wire = wire_of(&header.bytes);
    for (const uint64_t length = wire_number(&wire, 8); received && bytes.length < length;) {
        received = channel_receive(control, &part, CHANNEL_WAIT) == CHANNEL_RECEIVED;
        buffer_add(&bytes, part.bytes.data, part.bytes.length);
    }
    if (!received || !launch_read(wire_of(&bytes), launch))
        return error_set(err, "the supervisor could not read its plan");
    for (; launch->fd_count < header.fd_count; launch->fd_count++)
        launch->fds[launch->fd_count] = message_take_fd(&header, launch->fd_count);
    return true;
}

struct write_logger launch_logger(const struct launch *launch, enum write_log_part part)
{
    const struct strv *logged = &launch->plan.logged;
    return (struct write_logger){.fd = logged->count ? launch->fds[LAUNCH_WRITE_LOG + part] : -1,
                                 .paths = logged};
}

void launch_keep_locks_and(const struct launch *launch, const int *others, size_t count)
{
    const size_t locks = launch->fd_count - LAUNCH_LOCKS;
    auto_free int *kept = mem_alloc(count + locks, sizeof *kept);
    memcpy(kept, others, count * sizeof *kept);
    memcpy(kept + count, launch->fds + LAUNCH_LOCKS, locks * sizeof *kept);
    descriptors_close_all_but(kept, count + locks);
}
