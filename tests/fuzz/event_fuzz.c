/* A supervisor's events: whatever it sends, the result holds only what the plan could have given. */
#include "base/path.h"
#include "base/str.h"
#include "fuzz/fuzz.h"
#include "jail/monitor.h"
#include "os/channel.h"

#include <strings.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    auto_jail_plan struct jail_plan plan = {.traced = true, .limits.files = 1};
    strv_add(&plan.watched, "/watched");
    strv_add(&plan.network.public_hosts, "granted.test");
    const struct jail_host host = {.abilities = JAIL_CAN_SEE_DENIALS};
    auto_jail_result struct jail_result result = {0};
    auto_monitor struct monitor monitor;
    monitor_init(&monitor, &plan, &host, &result);

    /* The connector is never set to work, so no name is looked up and no connection made. */
    auto_supervisor_event struct supervisor_event event = {.channel = -1};
    struct wire wire = {data, size, false};
    while (wire.left && monitor.connector.attempt_count < EGRESS_MOST_SOCKETS &&
           supervisor_event_read(&wire, &event)) {
        int ends[2] = {-1, -1};
        FUZZ_REQUIRE(event.type != EVENT_CONNECT || channel_open(ends));
        fd_close(&ends[0]);
        event.channel = ends[1];
        const bool was_sound = !monitor.fault && !monitor.finished;
        FUZZ_REQUIRE(!monitor_take(&monitor, &event) || was_sound);
    }

    FUZZ_REQUIRE(monitor.stop == JAIL_EXITED || monitor.stop == JAIL_TOO_MANY_FILES);
    for (const struct jail_event *use = result.uses.items; use && use < result.uses.items + result.uses.count;
         use++)
        FUZZ_REQUIRE(use->action == JAIL_ACTION_RESOLVE ? strncasecmp(use->target, "granted.test", 12) == 0
                                                        : path_below(use->target, "/watched") != NULL);
    for (size_t i = 0; i < result.connections.count; i++)
        FUZZ_REQUIRE(str_equal(result.connections.items[i].target.host, "granted.test") &&
                     !result.connections.items[i].sent);
    auto_json json_t *told = json_pack("{so}", "denied", jail_events_to_json(&result.denials));
    jail_result_describe_network(&result, told);
    auto_free char *text = json_dumps(told, 0);
    FUZZ_REQUIRE(text);
    return 0;
}
