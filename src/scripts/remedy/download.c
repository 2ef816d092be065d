#include "scripts/remedy/download.h"

#include "base/str.h"
#include "egress/address.h"
#include "policy/hints.h"
#include "policy/host.h"
#include "scripts/prebuilt.h"
#include "scripts/remedy/risk.h"
#include "scripts/script_env.h"

#include <string.h>

/* `place` is HOST[:PORT], with or without a path. */
static bool endpoint_of(const char *place, struct endpoint *endpoint)
{
    return endpoint_parse(place, strcspn(place, "/"), endpoint);
}

/* Whether the denial is of the place's host, or of one to which that sends a download on. */
static bool is_on_the_way(const char *place, const struct jail_event *denial)
{
    struct endpoint start, denied;
    if (!endpoint_of(place, &start) || !endpoint_parse(denial->target, strlen(denial->target), &denied))
        return false;
    auto_strv struct strv targets = {0};
    hints_about(HINT_LEADS, start.host, &targets);
    return str_equal(start.host, denied.host) || strv_has(&targets, denied.host);
}

static bool was_denied(const struct download_scene *scene, const char *place)
{
    for (size_t i = 0; i < scene->denials->count; i++)
        if (is_on_the_way(place, &scene->denials->items[i]))
            return true;
    return false;
}

/* No addon is published on the user's own machine or network, and the report must not make it look so. */
static bool is_public(const char *place)
{
    struct endpoint endpoint;
    struct address address;
    if (!endpoint_of(place, &endpoint) || risk_of_host(endpoint_format(&endpoint).text) != RISK_NONE)
        return false;
    return address_parse(endpoint.host, &address)
               ? address_is_public(&address)
               : strchr(endpoint.host, '.') && !hints_match(HINT_LOCAL, endpoint.host);
}

static bool find_given_mirror(struct missed_download *download, const struct download_scene *scene,
                              const char *tool)
{
    auto_strv struct strv variables = {0};
    prebuilt_list_mirrors(scene->package, tool, PREBUILT_ANY_NAME, &variables);
    strv_foreach (name, &variables) {
        auto_free char *host = host_of_url(strv_getenv(&scene->call->env, name) ?: "");
        if (host && was_denied(scene, host)) {
            download->place = TAKE(host);
            download->mirror = str_copy(name);
            return true;
        }
    }
    return false;
}

static bool find_named_place(struct missed_download *download, const struct download_scene *scene,
                             const char *tool)
{
    auto_strv struct strv places = {0};
    prebuilt_list_places(scene->package, tool, &places);
    strv_foreach (place, &places)
        if (!download->place && was_denied(scene, place) && is_public(place))
            download->place = str_copy(place);
    return download->place;
}

static bool has_run(const struct download_scene *scene, const char *program)
{
    return strv_has(&scene->outcome->result.clues.of[JAIL_CLUE_PROGRAM].list, program);
}

/* A mirror is withheld if its address has a login, or if the manager does not export .npmrc. */
static void find_withheld_mirror(struct missed *missed, const struct download_scene *scene, const char *tool)
{
    struct missed_download *download = &missed->download;
    auto_strv struct strv variables = {0};
    prebuilt_list_mirrors(scene->package, tool, PREBUILT_AKIN_NAME, &variables);
    strv_foreach (name, &variables) {
        const char *value = getenv(name) ?: script_env_granted_setting(scene->context, name);
        if (!value || strv_getenv(&scene->call->env, name))
            continue;
        auto_free char *host = download->mirror ? NULL : host_of_url(value);
        if (host) {
            download->replaced = TAKE(download->place);
            download->place = TAKE(host);
            download->mirror = str_copy(name);
        }
        if (download->mirror)
            missed_add(missed, MISSED_MIRROR, name, NULL);
    }
}

static bool has_left_addon(const struct outcome *outcome)
{
    size_t index;
    const json_t *change;
    json_array_foreach (outcome->changes, index, change)
        if (json_text(change, "sha256") && str_ends(json_text(change, "path"), ".node"))
            return true;
    return false;
}

static enum missed_fallback fallback_of(const struct download_scene *scene)
{
    const struct outcome *outcome = scene->outcome;
    auto_strv struct strv builders = {0};
    hints_list(HINT_BUILDER, &builders);
    bool started = false;
    strv_foreach (builder, &builders)
        started = started || has_run(scene, builder);
    if (outcome->status == OUTCOME_FAILED && outcome->result.end == JAIL_EXITED)
        return FALLBACK_FAILED;
    if (!started)
        return FALLBACK_NONE;
    if (outcome->status != OUTCOME_SUCCEEDED)
        return FALLBACK_STARTED;
    return has_left_addon(outcome) ? FALLBACK_COMPILED : FALLBACK_FAILED;
}

void download_find(struct missed *missed, const struct download_scene *scene)
{
    struct missed_download *download = &missed->download;
    auto_strv struct strv tools = {0};
    prebuilt_list_tools(scene->package, &tools);
    strv_foreach (tool, &tools) {
        if (!find_given_mirror(download, scene, tool) && !find_named_place(download, scene, tool))
            continue;
        download->tool = str_copy(tool);
        download->fallback = fallback_of(scene);
        /* Other code of the package may have asked for that host, and would go on asking. */
        if (has_run(scene, tool))
            find_withheld_mirror(missed, scene, tool);
        return;
    }
}

bool download_is_replaced(const struct missed_download *download, const struct jail_event *denial)
{
    return download->replaced && is_on_the_way(download->replaced, denial);
}
