#include "cli/allow_project.h"

#include "base/str.h"
#include "cli/allow_grant.h"
#include "cli/output/profile_text.h"
#include "cli/output/say.h"
#include "egress/address.h"
#include "egress/endpoint.h"
#include "jail/plan.h"
#include "policy/edit.h"
#include "policy/project_entry.h"

#include <string.h>
#include <sys/stat.h>

static bool check_options(const struct arguments *args, struct error *err)
{
    static const char *const rows[][2] = {
        {"any-host", "the project's own code has the network already"},
        {"any-version", "the project's entry is bound to no version"},
        {"bin", "it is for the dependency that has the bin"},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        if (arguments_has(args, rows[i][0]))
            return error_input(err, "--%s does not go with \".\": %s", rows[i][0], rows[i][1]);
    return true;
}

static bool is_withheld(const char *host)
{
    const struct jail_network network = {.shared = true};
    const struct gate closed = jail_network_gate(&network);
    struct endpoint endpoint;
    struct address address;
    return endpoint_parse(host, strlen(host), &endpoint) && address_parse(endpoint.host, &address) &&
           gate_withholds(&closed, &address, endpoint.port ?: ENDPOINT_HTTP_PORT);
}

static bool check_paths(const struct anchors *anchors, const struct strv *paths, bool write,
                        struct error *err)
{
    strv_foreach (path, paths) {
        auto_free char *absolute = anchor_expand(anchors, path);
        struct stat status;
        if (str_starts(path, anchor_prefix(ANCHOR_DEP)))
            return error_input(err, "%s does not go with \".\": all of node_modules is open to it", path);
        if (!write && absolute && stat(absolute, &status) == 0 && S_ISSOCK(status.st_mode))
            return error_input(err, "--read: %s is a socket. To let it connect, use --write", absolute);
    }
    return true;
}

/* What would be saved, and change nothing. */
static bool check_grant(const struct subject *subject, const struct grant *grant, struct error *err)
{
    strv_foreach (host, &grant->hosts)
        if (!is_withheld(host))
            return error_input(err,
                               "--host: the project's own code reaches %s already. It is kept only from "
                               "link-local and metadata addresses, and from Docker's ports: name the address",
                               host);
    auto_script_anchors struct script_anchors found;
    subject_anchors(subject, NULL, &found);
    return check_paths(&found.anchors, &grant->read_paths, false, err) &&
           check_paths(&found.anchors, &grant->write_paths, true, err);
}

/* `change` is NULL to remove the whole entry. Adds the policy's name to `saved` if that changes it. */
static bool edit(struct policy *policy, const struct project_change *change, bool removing,
                 struct strv *saved, struct error *err)
{
    auto_json json_t *before = policy_to_json(policy);
    if (removing)
        project_entry_revoke(policy, change);
    else if (!project_entry_allow(policy, change, err))
        return false;
    auto_json json_t *after = policy_to_json(policy);
    if (json_equal(before, after))
        return true;
    strv_add(saved, policy->name);
    return policy_save(policy, err);
}

static void change_free(struct project_change *change)
{
    grant_free(&change->grant);
}

/* As for a package, an absolute path goes in the user's policy unless an option says otherwise. */
static bool edit_both(struct subject *subject, const struct arguments *args, struct project_change *change,
                      struct strv *saved, struct error *err)
{
    const bool removing = arguments_has(args, "remove"), only_user = arguments_has(args, "user"),
               only_project = arguments_has(args, "project");
    const struct project_change *named =
        removing && !change->unconfined && grant_is_empty(&change->grant) ? NULL : change;
    AUTO(change_free) struct project_change absolute = {0};
    if (!removing && !only_user && !only_project) {
        edit_split(&change->grant, &absolute.grant);
        grant_fit_scopes(&change->grant);
    }
    const bool for_user = removing ? !only_project && project_entry_find(subject->policy.user)
                                   : only_user || grant_has_paths(&absolute.grant);
    return (!for_user ||
            (subject_edit_user(subject, err) &&
             edit(subject->policy.user, removing || only_user ? named : &absolute, removing, saved, err))) &&
           (only_user || edit(&subject->policy, named, removing, saved, err));
}

bool allow_project(const struct arguments *args, struct strv *saved, struct error *err)
{
    auto_subject struct subject subject = {0};
    AUTO(change_free) struct project_change change = {.unconfined = arguments_has(args, "unconfined")};
    if (!check_options(args, err) || !subject_open(&subject, args, SUBJECT_TO_EDIT, err) ||
        !allow_grant_read(args, &subject, NULL, &change.grant, err) ||
        (!arguments_has(args, "remove") && !check_grant(&subject, &change.grant, err)) ||
        !edit_both(&subject, args, &change, saved, err))
        return false;
    profile_text_say_added(&subject.policy, grant_os_here());
    strv_foreach (file, saved)
        say(SAY_FAINT, "Saved in %s%s.", file,
            str_equal(file, POLICY_FILE) ? "" : ", which holds for you alone, in this project");
    if (!saved->count)
        say(SAY_FAINT, "Nothing was changed.");
    return true;
}
