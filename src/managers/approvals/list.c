#include "managers/approvals/list.h"

#include "base/mem.h"
#include "base/str.h"
#include "managers/manager.h"
#include "managers/program.h"
#include "managers/settings.h"
#include "policy/semver.h"
#include "tree/spec.h"

#include <string.h>

static const struct {
    const char *member;    /* of an entry's value, which holds the verdict; or NULL */
    enum verdict of_names; /* for a plain list, the verdict on all in it */
    const char *approving; /* what follows the key in a line that approves */
} forms[] = {
    [APPROVAL_VERDICTS] = {NULL, VERDICT_NONE, ": true"},
    [APPROVAL_BUILT] = {"built", VERDICT_NONE, ": {\"built\": true}"},
    [APPROVAL_BUILD] = {"build", VERDICT_NONE, ": {build: true}"},
    [APPROVAL_ALLOWED] = {NULL, VERDICT_APPROVED, ""},
    [APPROVAL_EXCLUDED] = {NULL, VERDICT_REFUSED, ""},
};

void approvals_free(struct approvals *approvals)
{
    for (size_t i = 0; i < approvals->count; i++)
        free(approvals->entries[i].key);
    free(approvals->entries);
    strv_free(&approvals->lists);
    strv_free(&approvals->warnings);
    free(approvals->home);
    *approvals = (struct approvals){0};
}

static const char *keep_list(struct approvals *approvals, const char *list)
{
    strv_foreach (known, &approvals->lists)
        if (str_equal(known, list))
            return known;
    strv_add(&approvals->lists, list);
    return approvals->lists.items[approvals->lists.count - 1];
}

bool approvals_add(struct approvals *approvals, const char *list, json_t *value, enum approval_form form,
                   struct error *err)
{
    const enum verdict of_names = forms[form].of_names;
    if (!value || json_is_null(value))
        return true;
    if (of_names ? !json_is_array(value) : !json_is_object(value))
        return error_input(err, "%s must be %s", list, of_names ? "a list" : "an object");
    const char *kept = keep_list(approvals, list), *key;
    auto_strv struct strv names = {0};
    json_to_strv(value, &names);
    strv_foreach (name, &names)
        *MEM_APPEND(approvals->entries, approvals->count) =
            (struct approval_entry){str_copy(name), kept, of_names};
    const json_t *said;
    json_object_foreach (value, key, said) {
        if (forms[form].member)
            said = json_object_get(said, forms[form].member);
        const enum verdict verdict = json_is_true(said)    ? VERDICT_APPROVED
                                     : json_is_false(said) ? VERDICT_REFUSED
                                                           : VERDICT_NONE;
        *MEM_APPEND(approvals->entries, approvals->count) =
            (struct approval_entry){str_copy(key), kept, verdict};
    }
    return true;
}

void approvals_set_home(struct approvals *approvals, const char *list, enum approval_form form)
{
    free(approvals->home);
    approvals->home = str_copy(list);
    approvals->home_form = form;
}

void approvals_ignore(struct approvals *approvals, const struct project *project, const char *list)
{
    const char *version = manager_version(project);
    strv_addf(&approvals->warnings, "%s%s%s does not go by %s here, so neither does Stockade",
              project->manager->command, version ? " " : "", version ?: "", list);
}

const struct approval_entry *approvals_find(const struct approval_query *query)
{
    const struct approvals *approvals = query->approvals;
    const struct approval_entry *approving = NULL, *refusing = NULL;
    for (size_t i = 0; i < approvals->count; i++) {
        const struct approval_entry *entry = &approvals->entries[i];
        if (entry->verdict && approvals->matches(query, entry))
            *(entry->verdict == VERDICT_APPROVED ? &approving : &refusing) = entry;
    }
    return approvals->approval_wins ? approving ?: refusing : refusing ?: approving;
}

/* A report is often a public log, and an address can hold a login, before its host or in its query. */
static bool may_hold_secret(const char *key)
{
    const char *host = strstr(key, "://");
    if (!host)
        return false;
    host += strlen("://");
    return strchr(host, '?') || (host[strcspn(host, "@/")] == '@' && !str_starts(host, "git@"));
}

char *approvals_line(const struct approvals *approvals, const char *key)
{
    auto_free char *shown = may_hold_secret(key) ? str_format("%.*s://(the rest, as the lockfile has it)",
                                                              (int)(strstr(key, "://") - key), key)
                                                 : str_format("%s%s", approvals->prefix ?: "", key);
    auto_json json_t *text = json_from_bytes(shown);
    auto_free char *quoted = mem_check(json_dumps(text, JSON_ENCODE_ANY));
    return str_format("%s%s", quoted, forms[approvals->home_form].approving);
}

#define VERSION_ASSUMED "version assumed"

bool approvals_version_was_assumed(const struct project *project)
{
    return json_object_get(project->looked_up, VERSION_ASSUMED) != NULL;
}

bool approvals_need_version(const struct project *project, struct error *err)
{
    const char *command = project->manager->command;
    if (project->untrusted)
        manager_find_version_outside(project);
    if (project->untrusted && !manager_version(project) && !json_text(project->manifest, "packageManager"))
        json_object_set_new(project->looked_up, VERSION_ASSUMED, json_true());
    return project->untrusted || manager_version(project) ||
           error_input(
               err,
               "which scripts this project approves depends on the version of %s, and \"%s --version\" "
               "fails in %s. Install it, or run that to see why",
               command, command, project->root);
}

bool approvals_setting_is_on(const struct project *project, const char *name, bool by_default)
{
    const json_t *value = manager_setting(project, name);
    const char *text = json_string_value(value);
    return value ? json_is_true(value) || str_equal(text, "true") || str_equal(text, "1") : by_default;
}

bool approvals_name_holds(const struct approval_query *query)
{
    const struct tree_package *package = query->package;
    if (!package->doubt)
        return package->identity.kind == SOURCE_REGISTRY;
    bool asked = false;
    tree_foreach (from, query->tree) {
        for (size_t i = 0; i < from->edge_count; i++) {
            const struct tree_edge *edge = &from->edges[i];
            if (edge->to != package)
                continue;
            auto_free char *name = spec_registry_name(edge->name, edge->spec);
            if (!str_equal(name, package->identity.name))
                return false;
            asked = true;
        }
    }
    return asked;
}

bool approvals_are_versions(const char *text)
{
    auto_strv struct strv parts = {0};
    struct semver version;
    strv_split(&parts, text, '|');
    strv_foreach (part, &parts)
        if (!semver_parse(part + strspn(part, " ="), &version))
            return false;
    return parts.count && semver_is_range(text);
}

bool approvals_has_version(const char *text, const char *version)
{
    return version && approvals_are_versions(text) && semver_satisfies(version, text);
}

bool approvals_is_subject(const struct tree_package *package)
{
    return tree_is_dependency(package) && (package->has_scripts || package->needs_prepare);
}
