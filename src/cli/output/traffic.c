#include "cli/output/traffic.h"

#include "base/mem.h"
#include "base/str.h"
#include "cli/output/say.h"

#include <inttypes.h>

enum {
    MOST_LINES = 20
};

/* The connections that ended alike at one host and port. */
struct group {
    uint64_t count, sent, received;
    bool failed;
};

static void say_group(const char *prefix, const char *name, const struct group *group)
{
    auto_free char *times =
        group->count > 1 ? str_format(" (%" PRIu64 " times)", group->count) : str_copy("");
    if (group->failed)
        say(SAY_WARNING, "%scould not reach %s%s", prefix, name, times);
    else
        say(SAY_FAINT, "%sconnected to %s%s: sent %" PRIu64 " bytes, received %" PRIu64 " bytes", prefix,
            name, times, group->sent, group->received);
}

static void say_groups(const struct jail_connections *connections, const char *prefix, bool failures_only)
{
    auto_strset struct strset names = {0};
    auto_free struct group *groups = mem_alloc(connections->count, sizeof *groups);
    for (size_t i = 0; i < connections->count; i++) {
        const struct jail_connection *connection = &connections->items[i];
        const char *error = connection->error;
        if (failures_only && !error)
            continue;
        auto_free char *name = str_format("%s:%u%s%s", connection->target.host, connection->target.port,
                                          error ? ": " : "", error ?: "");
        strset_add(&names, name);
        struct group *group = &groups[strset_find(&names, name)];
        *group = (struct group){group->count + 1, group->sent + connection->sent,
                                group->received + connection->received, error != NULL};
    }
    for (size_t i = 0; i < names.list.count && i < MOST_LINES; i++)
        say_group(prefix, names.list.items[i], &groups[i]);
    if (names.list.count > MOST_LINES)
        say(SAY_WARNING, "%sand more connections, which the run's record lists", prefix);
}

void traffic_say_failures(const struct jail_result *result, const char *prefix)
{
    say_groups(&result->connections, prefix, true);
}

static bool has_host(const struct jail_connections *connections, const char *host)
{
    for (size_t i = 0; i < connections->count; i++)
        if (str_equal(connections->items[i].target.host, host))
            return true;
    return false;
}

void traffic_say_all(const struct jail_result *result, const char *prefix)
{
    auto_strv struct strv names = {0};
    jail_result_names(result, &names);
    strv_foreach (name, &names)
        if (!has_host(&result->connections, name))
            say(SAY_FAINT, "%slooked up %s", prefix, name);
    say_groups(&result->connections, prefix, false);
}
