#include "measure/origins/evidence.h"

#include "base/str.h"
#include "policy/grant.h"

enum {
    MOST_LISTED = 40
};

char *evidence_find_gap(const json_t *requests, const struct strv *hosts, const struct strv *telemetry,
                        bool succeeded)
{
    auto_strv struct strv answered = {0};
    size_t index;
    const json_t *request;
    json_array_foreach (requests, index, request) {
        if (!json_is_true(json_object_get(request, "described")))
            return str_format("asked for %s, which its fixture does not describe", json_text(request, "url"));
        strv_add_once(&answered, json_text(request, "host"));
    }
    strv_foreach (host, hosts)
        if (!strv_has(&answered, host) && !(succeeded && strv_has(telemetry, host)))
            return str_format("asked for %s, and no stand-in answered it", host);
    return NULL;
}

char *evidence_explain_failure(const json_t *requests)
{
    const size_t count = json_array_size(requests);
    return count ? str_format("failed after the stand-in for %s answered, and may need the real answer",
                              json_text(json_array_get(requests, count - 1), "host"))
                 : NULL;
}

char *evidence_find_unused(const json_t *passing_grant, const json_t *hosts, const struct strv *telemetry)
{
    auto_grant struct grant grant = {0};
    auto_strv struct strv asked = {0};
    grant_resolve(passing_grant, grant_os_here(), &grant);
    json_to_strv(hosts, &asked);
    strv_foreach (host, &asked)
        if (!grant_has_any_host(&grant) && !strv_has(&grant.hosts, host) && !strv_has(telemetry, host))
            return str_format(
                "made no use of what the stand-in for %s answered, and may need the real answer", host);
    return NULL;
}

json_t *evidence_list_requests(const json_t *requests)
{
    auto_json json_t *by_line = json_object();
    auto_strv struct strv lines = {0};
    size_t index;
    json_t *request;
    json_array_foreach (requests, index, request) {
        auto_free char *line = str_format("%s %s", json_text(request, "url"), json_text(request, "method"));
        strv_add(&lines, line);
        json_object_set(by_line, line, request);
    }
    strv_sort_unique(&lines);
    json_t *list = json_array();
    for (size_t i = 0; i < lines.count && i < MOST_LISTED; i++)
        json_array_append(list, json_object_get(by_line, lines.items[i]));
    return list;
}
