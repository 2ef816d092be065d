#include "cli/build_consent.h"

#include "base/mem.h"
#include "base/str.h"
#include "cli/output/prompt.h"
#include "cli/output/say.h"
#include "os/interrupt.h"
#include "policy/edit.h"
#include "policy/granted_links.h"
#include "policy/remedy.h"
#include "policy/sensitive.h"

/* Nobody reads a longer list before approving it. */
enum {
    MOST_ITEMS = 30
};

struct build_wish {
    const struct tree_package *package;
    struct grant grant;
    struct strv warnings;
};

bool build_consent_is_possible(void)
{
    return say_is_live() && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static size_t item_count(const struct grant *grant)
{
    return grant->read_paths.count + grant->write_paths.count + grant->hosts.count;
}

/* A secret is never granted along with the rest: that takes a `stockade allow` of its own. */
static void wish_path(struct build_wish *wish, const struct anchors *anchors, const char *typed, bool write)
{
    struct error unusable;
    auto_free char *path = anchor_from_user(anchors, typed, &unusable);
    if (!path)
        return;
    if (sensitive_find(path, SENSITIVE_SECRET)) {
        strv_addf(&wish->warnings, "It also tried %s, which may hold secrets. That stays denied.", typed);
        return;
    }
    if (write && sensitive_find(path, SENSITIVE_CODE))
        strv_addf(&wish->warnings, "What it writes to %s can run later, unconfined.", typed);
    strv_add_once(write ? &wish->grant.write_paths : &wish->grant.read_paths, path);
}

static void wish_free(struct build_wish *wish)
{
    grant_free(&wish->grant);
    strv_free(&wish->warnings);
}

void build_consent_note(struct build_consent *consent, const struct job *job)
{
    const struct jail_events *denials = &job->outcome.result.denials;
    if (!denials->count || strv_has(&consent->declined, job->package->location))
        return;
    auto_script_anchors struct script_anchors found;
    script_anchors_find(&found, job->terms->context, job->package);
    auto_strv struct strv words = {0};
    for (size_t i = 0; i < denials->count; i++) {
        const char *why_not;
        remedy_flag(&found.anchors, jail_action_name(denials->items[i].action), denials->items[i].target,
                    &words, &why_not);
    }
    struct build_wish wish = {.package = job->package};
    for (size_t i = 0; i + 1 < words.count; i += 2) {
        if (str_equal(words.items[i], "--host"))
            strv_add_once(&wish.grant.hosts, words.items[i + 1]);
        else
            wish_path(&wish, &found.anchors, words.items[i + 1], str_equal(words.items[i], "--write"));
    }
    if (wish.grant.hosts.count)
        strv_add(&wish.warnings, "A host that takes uploads is a way out for all that the script can read.");
    grant_fit_scopes(&wish.grant);
    grant_tidy(&wish.grant);
    auto_permit struct permit permit = {0};
    permit_add(&permit, &wish.grant, GRANT_BY_USER);
    granted_links_describe(&found.anchors, &permit, "it", &wish.warnings);
    if (item_count(&wish.grant) && item_count(&wish.grant) <= MOST_ITEMS)
        *MEM_APPEND(consent->wishes, consent->count) = wish;
    else
        wish_free(&wish);
}

static json_t *question_of(const struct build_wish *wish)
{
    const struct tree_package *package = wish->package;
    auto_free char *label = identity_label(&package->identity);
    auto_free char *origin = identity_origin(&package->identity);
    json_t *scripts = json_object();
    for (enum tree_event event = 0; event < TREE_EVENTS; event++)
        if (package->scripts[event])
            json_object_set_new(scripts, tree_event_name(event), json_from_bytes(package->scripts[event]));
    return json_pack("{ss so so so so so so so*}", "question",
                     "allow this in " POLICY_FILE ", and build again", "label", json_from_bytes(label),
                     "path", json_from_bytes(package->location), "source", json_from_bytes(origin),
                     "checksum", json_from_bytes(package->identity.checksum), "scripts", scripts, "grant",
                     grant_to_json(&wish->grant), "warnings",
                     wish->warnings.count ? json_from_strv(&wish->warnings) : NULL);
}

/* The file is read again, since it may have been edited while the question stood. */
static bool save(const struct build_wish *wish, const char *root, bool *changed, struct error *err)
{
    auto_fd int lock = policy_lock(root, err);
    auto_policy struct policy policy = {0};
    if (lock < 0 || !policy_load(&policy, root, err))
        return false;
    const struct identity *identity = &wish->package->identity;
    auto_json json_t *before = policy_to_json(&policy);
    edit_allow(policy_find_or_add(&policy, identity->name), identity, &wish->grant);
    auto_json json_t *after = policy_to_json(&policy);
    if (json_equal(before, after))
        return true;
    *changed = true;
    return policy_save(&policy, root, err);
}

static bool ask_each(struct build_consent *consent, struct invocation *invocation, const char *root,
                     bool *granted, struct error *err)
{
    for (size_t i = 0; i < consent->count && !interrupt_pending(); i++) {
        const struct build_wish *wish = &consent->wishes[i];
        auto_json json_t *question = question_of(wish);
        bool given;
        if (!invocation_consent(invocation, question, &given, err) ||
            (given && !save(wish, root, granted, err)))
            return false;
        if (!given)
            strv_add(&consent->declined, wish->package->location);
        say(given ? SAY_GOOD : SAY_PLAIN, given ? "Saved in " POLICY_FILE "." : "Not allowed.");
    }
    return true;
}

static void forget_wishes(struct build_consent *consent)
{
    while (consent->count)
        wish_free(&consent->wishes[--consent->count]);
    free(TAKE(consent->wishes));
}

bool build_consent_ask(struct build_consent *consent, const struct script_context *context,
                       enum jail_tier tier, bool *granted, struct error *err)
{
    *granted = false;
    if (!consent->count || interrupt_pending())
        return true;
    auto_json json_t *asked = json_pack("{so}", "project", json_from_bytes(context->project->root));
    const struct invocation_request request = {
        .command = "allow", .request = asked, .tier = tier, .approver = &prompt_approver};
    auto_invocation struct invocation *invocation = invocation_open(&request, context->user_dirs, err);
    if (!invocation)
        return false;
    const bool answered = ask_each(consent, invocation, context->project->root, granted, err);
    forget_wishes(consent);
    return invocation_close(invocation, answered ? 0 : (int)err->kind, answered ? NULL : err->text, err) &&
           answered;
}

void build_consent_free(struct build_consent *consent)
{
    forget_wishes(consent);
    strv_free(&consent->declined);
}
