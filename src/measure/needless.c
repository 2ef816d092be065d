#include "measure/needless.h"

#include "base/str.h"
#include "os/disk_path.h"
#include "scripts/remedy/expectation.h"

#include <string.h>

/* Without an answer, a control looks the same whether it lost a report or a download. */
static void list_unanswered(const struct experiment *experiment, struct strv *unanswered)
{
    auto_strv struct strv asked = {0}, answered = {0};
    for (const struct attempt *each = experiment->attempts; each < experiment->attempts + experiment->count;
         each++) {
        const struct jail_result *result = &each->cell.outcome.result;
        if (!each->is_control)
            continue;
        derive_hosts(result, &asked);
        for (size_t i = 0; i < result->connections.count; i++)
            if (result->connections.items[i].received)
                strv_add(&answered, result->connections.items[i].target.host);
    }
    strv_foreach (host, &asked) {
        struct endpoint endpoint;
        if (!strv_has(experiment->telemetry, host) && endpoint_parse(host, strlen(host), &endpoint) &&
            !strv_has(&answered, endpoint.host))
            strv_add(unanswered, endpoint.host);
    }
}

static bool is_of_host(const struct jail_event *denial, const struct strv *hosts)
{
    struct endpoint endpoint;
    return denial->target[0] != '/' && endpoint_parse(denial->target, strlen(denial->target), &endpoint) &&
           strv_has(hosts, endpoint.host);
}

/* No other machine keeps its Node there. */
static bool is_in_node(const struct experiment *experiment, const struct jail_event *denial)
{
    auto_json json_t *text = cell_portable_text(&experiment->setup, denial->target);
    return str_starts(json_string_value(text), "$node");
}

/*
 * A script that could not make its directory in /tmp did without all that it keeps there. On a machine where
 * its program has run, that directory exists, and the denials lie inside.
 */
static void add_denial(struct expectation *expectation, const struct jail_event *denial,
                       struct expected *items)
{
    auto_expected struct expected one = {0};
    expectation_propose(expectation, denial, &one);
    const char *written = one.of[EXPECTED_WRITE].count ? one.of[EXPECTED_WRITE].items[0] : "";
    const bool is_scratch =
        str_starts(written, EXPECTED_TMP) && str_ends(denial->target, "/") && !path_exists(denial->target);
    auto_free char *whole = str_format("%s/", written);
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++) {
        if (is_scratch && kind != EXPECTED_HOSTS)
            strv_add_once(&items->of[kind], whole);
        else if (one.of[kind].count)
            strv_add_once(&items->of[kind], one.of[kind].items[0]);
    }
}

json_t *needless_denials(const struct experiment *experiment, const struct attempt *attempt)
{
    const struct jail_events *denials = &attempt->cell.outcome.result.denials;
    auto_strv struct strv unanswered = {0};
    auto_expected struct expected items = {0};
    auto_expectation struct expectation expectation;
    expectation_open(&expectation, experiment->setup.context, experiment->package, NULL);
    list_unanswered(experiment, &unanswered);
    for (size_t i = 0; i < denials->count; i++)
        if (!is_of_host(&denials->items[i], &unanswered) && !is_in_node(experiment, &denials->items[i]))
            add_denial(&expectation, &denials->items[i], &items);
    return denials->overflowed || expected_count(&items) > NEEDLESS_MOST ? NULL : expected_to_json(&items);
}
