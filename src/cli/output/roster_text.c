#include "cli/output/roster_text.h"

#include "base/str.h"
#include "cli/output/fields.h"
#include "cli/output/package_text.h"
#include "cli/output/permit_text.h"
#include "cli/output/profile_text.h"
#include "cli/output/say.h"
#include "managers/manager.h"
#include "managers/mismatch/find.h"
#include "scripts/project/project_scripts.h"

enum {
    MOST_NAMES = 6
};

static const char *const state_words[ROSTER_STATES] = {[ROSTER_BUILT] = "built",
                                                       [ROSTER_NOT_BUILT] = "not built",
                                                       [ROSTER_DUE] = "due again",
                                                       [ROSTER_FAILED] = "failed",
                                                       [ROSTER_SKIPPED] = "skipped",
                                                       [ROSTER_BLOCKED] = "blocked",
                                                       [ROSTER_NOT_INSTALLED] = "not installed"};

static struct package_answer answer_of(const struct roster_request *request, const struct roster_entry *entry)
{
    return (struct package_answer){request->catalog, request->policy, entry->package, &entry->decision,
                                   entry->stale};
}

static char *reason_of(const struct roster_request *request, const struct roster_entry *entry)
{
    const struct package_answer answer = answer_of(request, entry);
    return entry->decision.skip ? package_text_restriction(&answer) : str_copy(entry->reason);
}

static void add_each(struct buffer *text, const char *name, const struct strv *lines)
{
    strv_foreach (line, lines)
        fields_add(text, 2, name, "%s", line);
}

static void add_terms(struct buffer *text, const struct package_answer *answer)
{
    auto_free char *grant = permit_text(&answer->decision->permit), *grantors = package_text_grantors(answer);
    auto_free char *denial = package_text_restriction(answer);
    auto_strv struct strv expected = {0};
    package_text_expected(answer, &expected);
    fields_add(text, 2, "grant", "%s", grant ?: "only the base profile");
    if (grantors)
        fields_add(text, 2, "by", "%s", grantors);
    if (denial)
        fields_add(text, 2, "note", "%s", denial);
    add_each(text, "ignores", &expected);
    add_each(text, "note", &answer->decision->notices);
}

/* `twin` is whether another entry has the same name and version, so that only its place tells it apart. */
static void add_entry(struct buffer *text, const struct roster_request *request,
                      const struct roster_entry *entry, bool twin)
{
    const struct tree_package *package = entry->package;
    const struct package_answer answer = answer_of(request, entry);
    auto_free char *label = package_text_label(&answer), *origin = identity_origin(&package->identity);
    auto_free char *reason = reason_of(request, entry),
                   *mismatch = package->mismatch ? mismatch_describe(package) : NULL;
    const char *place = twin ? uninstalled_location(package) : NULL;
    fields_add_line(text, 0, "%s%s%s: %s%s%s%s", label, place ? " at " : "", place ?: "",
                    state_words[entry->state], entry->decision.renewal ? ", and its grant has lapsed" : "",
                    reason ? ": " : "", reason ?: "");
    if (entry->stale.is_stale)
        fields_add(text, 2, "note", PACKAGE_TEXT_STALE);
    else if (package->identity.kind != SOURCE_REGISTRY)
        fields_add(text, 2, "from", "%s%s%s", origin, package->doubt ? ": " : "", package->doubt ?: "");
    auto_strv struct strv commands = {0};
    package_text_commands(package, &commands);
    add_each(text, "runs", &commands);
    if (entry->failed_in)
        fields_add(text, 2, "note", "its last build failed. See: stockade runs show %s", entry->failed_in);
    if (mismatch)
        fields_add(text, 2, "note", "%s", mismatch);
    if (entry->state != ROSTER_SKIPPED && entry->state != ROSTER_BLOCKED)
        add_terms(text, &answer);
}

static bool are_twins(const struct roster *roster, size_t one, size_t other)
{
    if (other >= roster->count)
        return false;
    const struct identity *a = &roster->entries[one].package->identity,
                          *b = &roster->entries[other].package->identity;
    return str_equal(a->name, b->name) && str_equal(a->version, b->version) &&
           a->commands_unknown == b->commands_unknown;
}

static void add_own(struct buffer *text, const struct roster_request *request, const struct roster *roster)
{
    auto_profile_decision struct profile_decision decision;
    decide_profile(request->policy, grant_os_here(), &decision);
    auto_free char *grant = permit_text(&decision.permit);
    auto_strv struct strv grantors = {0};
    if (!permit_is_empty(&decision.from_project))
        strv_add(&grantors, POLICY_FILE);
    if (!permit_is_empty(&decision.from_user))
        strv_add(&grantors, request->policy->user->name);
    auto_free char *by =
        decision.unconfined_by ? str_copy(decision.unconfined_by) : strv_join(&grantors, " and ");
    fields_add_line(text, 0, "The project's own scripts:");
    if (decision.unconfined_by)
        fields_add(text, 2, "grant", "everything: they run unconfined");
    else
        fields_add(text, 2, "grant", "the project's profile%s%s", grant ? "; " : "", grant ?: "");
    if (*by)
        fields_add(text, 2, "by", "%s", by);
    for (const struct roster_own *own = roster->own; own < roster->own + roster->own_count; own++) {
        fields_add_line(text, 0, "%s: %s", project_scripts_owner(own->package), state_words[own->state]);
        strv_foreach (event, &own->events)
            fields_add(text, 2, "runs", "%s: %s", event, lifecycle_script(own->package, event));
    }
}

static size_t count_unknown(const struct uninstalled *uninstalled)
{
    size_t count = 0;
    for (size_t i = 0; i < uninstalled->count; i++)
        count += script_presence_of(uninstalled->packages[i]) == SCRIPTS_UNKNOWN;
    return count;
}

static void add_totals(struct buffer *text, const struct roster *roster)
{
    const struct uninstalled *uninstalled = &roster->uninstalled;
    const size_t unknown = count_unknown(uninstalled);
    size_t counts[ROSTER_STATES] = {0}, with_scripts = 0, named = 0;
    for (size_t i = 0; i < roster->count; i++) {
        const enum script_presence presence = script_presence_of(roster->entries[i].package);
        counts[roster->entries[i].state] += presence == SCRIPTS_SOME;
        with_scripts += presence == SCRIPTS_SOME;
        named += presence == SCRIPTS_UNKNOWN;
    }
    auto_strv struct strv parts = {0};
    for (enum roster_state state = 0; state < ROSTER_STATES; state++)
        if (counts[state])
            strv_addf(&parts, "%zu %s", counts[state], state_words[state]);
    auto_free char *states = strv_join(&parts, ", "),
                   *names = fields_some(&uninstalled->unlocked, MOST_NAMES);
    if (with_scripts)
        fields_add_line(text, 0, "%zu %s scripts: %s.", with_scripts,
                        with_scripts == 1 ? "dependency has" : "dependencies have", states);
    else if (!unknown && !*names)
        fields_add_line(text, 0, "No dependency has scripts.");
    if (unknown)
        fields_add_line(
            text, 0, "Whether %zu package%s of the lockfile %s scripts is unknown until installed.%s",
            unknown, unknown == 1 ? "" : "s", unknown == 1 ? "has" : "have",
            named && named < unknown ? " Those that the catalog or a policy names are above." : "");
    if (*names)
        fields_add_line(text, 0, "Neither installed nor in a lockfile, and so unknown until installed: %s.",
                        names);
}

void roster_text_say(const struct roster_request *request, const struct roster *roster)
{
    auto_buffer struct buffer text = {0};
    for (size_t i = 0; i < roster->count; i++)
        add_entry(&text, request, &roster->entries[i],
                  are_twins(roster, i, i + 1) || (i && are_twins(roster, i, i - 1)));
    add_totals(&text, roster);
    if (roster->own_count) {
        buffer_adds(&text, "\n");
        add_own(&text, request, roster);
    }
    if (package_text_strict(request->policy))
        fields_add_line(&text, 0, "%s requires --strict.", package_text_strict(request->policy));
    say_data(buffer_text(&text));
}

static json_t *entry_to_json(const struct roster_request *request, const struct roster_entry *entry)
{
    const struct package_answer answer = answer_of(request, entry);
    auto_free char *reason = reason_of(request, entry);
    json_t *value = package_text_to_json(&answer);
    json_object_update_new(
        value, json_pack("{ss so so so sO?}", "state", roster_state_name(entry->state), "reason",
                         json_from_bytes(reason), "failedIn", json_from_bytes(entry->failed_in), "renew",
                         json_from_bytes(entry->decision.renewal), "mismatch", entry->package->mismatch));
    return value;
}

static json_t *own_to_json(const struct roster_request *request, const struct roster *roster)
{
    json_t *packages = json_array();
    for (const struct roster_own *own = roster->own; own < roster->own + roster->own_count; own++) {
        json_t *commands = json_object();
        strv_foreach (event, &own->events)
            json_object_set_new(commands, event, json_from_bytes(lifecycle_script(own->package, event)));
        json_array_append_new(packages,
                              json_pack("{so so so ss}", "name", json_from_bytes(own->package->identity.name),
                                        "path", json_from_bytes(own->package->location), "commands", commands,
                                        "state", roster_state_name(own->state)));
    }
    json_t *value = profile_text_to_json(request->project->root, request->policy, grant_os_here());
    json_object_set_new(value, "packages", packages);
    return value;
}

json_t *roster_text_to_json(const struct roster_request *request, const struct roster *roster)
{
    const struct uninstalled *uninstalled = &roster->uninstalled;
    json_t *packages = json_array(), *unknown = json_array();
    for (size_t i = 0; i < roster->count; i++)
        json_array_append_new(packages, entry_to_json(request, &roster->entries[i]));
    for (size_t i = 0; i < uninstalled->count; i++) {
        const struct identity *identity = &uninstalled->packages[i]->identity;
        auto_free char *origin = identity_origin(identity);
        if (script_presence_of(uninstalled->packages[i]) == SCRIPTS_UNKNOWN)
            json_array_append_new(unknown, json_pack("{so so so}", "name", json_from_bytes(identity->name),
                                                     "version", json_from_bytes(identity->version), "origin",
                                                     json_from_bytes(origin)));
    }
    strv_foreach (name, &uninstalled->unlocked)
        json_array_append_new(unknown,
                              json_pack("{so sn sn}", "name", json_from_bytes(name), "version", "origin"));
    return json_pack("{so ss so so so so}", "project", json_from_bytes(request->project->root), "manager",
                     request->project->manager->command, "strict",
                     package_text_strict_to_json(request->policy), "packages", packages, "unknown", unknown,
                     "own", own_to_json(request, roster));
}
