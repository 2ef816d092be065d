#include "cli/output/traffic.h"

#include "base/str.h"
#include "cli/output/say.h"

enum {
    MOST_LINES = 20
};

static json_int_t number(const json_t *connection, const char *key)
{
    return json_integer_value(json_object_get(connection, key));
}

static void add_to(json_t *sum, const char *key, json_int_t more)
{
    json_object_set_new(sum, key, json_integer(number(sum, key) + more));
}

/* Gives an object from "HOST:PORT", with ": ERROR" if there was one, to the sums of those connections. */
static json_t *group(const json_t *connections, bool failures_only)
{
    json_t *groups = json_object();
    size_t index;
    const json_t *connection;
    json_array_foreach (connections, index, connection) {
        const char *error = json_text(connection, "error");
        if (failures_only && !error)
            continue;
        auto_free char *key = str_format("%s:%lld%s%s", json_text(connection, "host"),
                                         number(connection, "port"), error ? ": " : "", error ? error : "");
        if (!json_object_get(groups, key))
            json_object_set_new(groups, key, json_pack("{sb}", "failed", error != NULL));
        json_t *sum = json_object_get(groups, key);
        add_to(sum, "count", 1);
        add_to(sum, "sent", number(connection, "sent"));
        add_to(sum, "received", number(connection, "received"));
    }
    return groups;
}

static void say_groups(const json_t *connections, const char *prefix, bool failures_only)
{
    auto_json json_t *groups = group(connections, failures_only);
    size_t shown = 0;
    const char *key;
    json_t *sum;
    json_object_foreach (groups, key, sum) {
        if (shown++ == MOST_LINES) {
            say(SAY_WARNING, "%sand more connections, which the run's record lists", prefix);
            return;
        }
        const json_int_t count = number(sum, "count");
        auto_free char *times = count > 1 ? str_format(" (%lld times)", count) : str_copy("");
        if (json_is_true(json_object_get(sum, "failed")))
            say(SAY_WARNING, "%scould not reach %s%s", prefix, key, times);
        else
            say(SAY_FAINT, "%sconnected to %s%s: sent %lld bytes, received %lld bytes", prefix, key, times,
                number(sum, "sent"), number(sum, "received"));
    }
}

void traffic_say_failures(const struct jail_result *result, const char *prefix)
{
    say_groups(result->connections, prefix, true);
}

static bool has_host(const json_t *connections, const char *host)
{
    size_t index;
    const json_t *connection;
    json_array_foreach (connections, index, connection)
        if (str_equal(json_text(connection, "host"), host))
            return true;
    return false;
}

void traffic_say_all(const struct jail_result *result, const char *prefix)
{
    auto_json json_t *names = jail_result_names(result);
    size_t index;
    const json_t *name;
    json_array_foreach (names, index, name)
        if (!has_host(result->connections, json_string_value(name)))
            say(SAY_FAINT, "%slooked up %s", prefix, json_string_value(name));
    say_groups(result->connections, prefix, false);
}
