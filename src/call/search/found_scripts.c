#include "call/search/found_scripts.h"

#include "base/str.h"
#include "base/text.h"
#include "call/secrets.h"

#include <string.h>

bool found_may_be(const char *recorded, const char *text)
{
    const char *mask = recorded ? strstr(recorded, SECRETS_MASK) : NULL;
    if (!mask || !text)
        return str_equal(recorded, text);
    const size_t before = (size_t)(mask - recorded);
    for (const char *next; (next = strstr(mask + 1, SECRETS_MASK));)
        mask = next;
    const char *after = mask + strlen(SECRETS_MASK);
    return strlen(text) >= before + SECRETS_LEAST_LENGTH + strlen(after) &&
           strncmp(recorded, text, before) == 0 && str_ends(text, after);
}

/* An inventory has its text escaped. */
static bool may_be_listed_as(const char *recorded, const char *listed)
{
    auto_free char *escaped = recorded ? text_escape(recorded, strlen(recorded), TEXT_LINE) : NULL;
    return found_may_be(recorded, listed) || found_may_be(escaped, listed);
}

bool found_package_has_call(const struct found_package *package, const struct activity_call *call)
{
    const json_t *identity = package->identity;
    const char *origin = json_text(identity, "origin");
    return call->kind == ACTIVITY_PACKAGE && may_be_listed_as(call->name, json_text(identity, "name")) &&
           may_be_listed_as(call->version, json_text(identity, "version")) &&
           /* An inventory cuts a long origin short. */
           (!origin || !call->source || may_be_listed_as(call->source, origin) ||
            (strchr(origin, ':') && str_starts(call->source, origin)));
}

/* The groups of a plan by the labels in them, and under "" the one that stands for the rest. */
static json_t *index_plan(const json_t *plan)
{
    json_t *groups = json_object(), *group, *label;
    size_t index, at;
    json_array_foreach (plan, index, group) {
        if (!json_object_get(group, "packages"))
            json_object_set(groups, "", group);
        json_array_foreach (json_object_get(group, "packages"), at, label)
            json_object_set(groups, json_string_value(label), group);
    }
    return groups;
}

/* For a package that has scripts and no call. */
static void follow_plan(const struct found_plan *plan, const json_t *groups, struct found_package *package)
{
    static const struct {
        const char *status;
        enum found_scripts scripts;
        const char *reason;
    } statuses[] = {
        {"up-to-date", FOUND_UP_TO_DATE, NULL},
        {"skipped", FOUND_SKIPPED, NULL},
        {"failed", FOUND_NOT_RUN, NULL},
        {"not-selected", FOUND_NOT_RUN, "the command was for other packages"},
        {"due", FOUND_NOT_RUN, "they were due, and the run did not get to them"},
    };
    auto_free char *label = str_format("%s@%s", json_text(package->identity, "name"),
                                       json_text(package->identity, "version") ?: "");
    const json_t *group = json_object_get(groups, label) ?: json_object_get(groups, "");
    const char *reason = plan->expected && !plan->groups ? "the run did not get to them" : NULL;
    package->scripts = FOUND_NOT_RUN;
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (str_equal(json_text(group, "status"), statuses[i].status)) {
            package->scripts = statuses[i].scripts;
            reason = json_text(group, "reason") ?: statuses[i].reason;
        }
    }
    if (plan->damaged)
        package->scripts = FOUND_UNKNOWN;
    else
        package->reason = str_copy(reason);
}

static void judge(const struct activity *activity, const struct found_plan *plan, const json_t *groups,
                  struct found_package *package)
{
    static const enum found_scripts by_execution[] = {[ACTIVITY_NOT_RUN] = FOUND_NOT_RUN,
                                                      [ACTIVITY_STARTED] = FOUND_STARTED,
                                                      [ACTIVITY_RAN] = FOUND_RAN,
                                                      [ACTIVITY_REPLAYED] = FOUND_REPLAYED};
    package->scripts = FOUND_NO_SCRIPTS;
    activity_foreach (call, activity)
        if (found_package_has_call(package, call) && by_execution[call->execution] < package->scripts)
            package->scripts = by_execution[call->execution];
    if (package->scripts == FOUND_NOT_RUN && plan->damaged)
        package->scripts = FOUND_UNKNOWN;
    if (package->scripts == FOUND_NO_SCRIPTS &&
        json_is_true(json_object_get(package->identity, "hasScripts")))
        follow_plan(plan, groups, package);
}

void found_scripts_judge(struct found_run *run, const struct found_plan *plan)
{
    auto_json json_t *groups = run->package_count ? index_plan(plan->groups) : NULL;
    for (size_t i = 0; i < run->package_count; i++)
        judge(&run->activity, plan, groups, &run->packages[i]);
}

const char *found_scripts_name(enum found_scripts scripts)
{
    static const char *const names[FOUND_SCRIPTS_COUNT] = {
        [FOUND_RAN] = "ran",         [FOUND_STARTED] = "started",       [FOUND_REPLAYED] = "replayed",
        [FOUND_SKIPPED] = "skipped", [FOUND_UP_TO_DATE] = "up-to-date", [FOUND_NOT_RUN] = "not-run",
        [FOUND_UNKNOWN] = "unknown", [FOUND_NO_SCRIPTS] = "none"};
    return names[scripts];
}
