#include "cli/build/consent.h"

#include "base/mem.h"
#include "base/str.h"
#include "base/text.h"
#include "cli/output/prompt.h"
#include "cli/output/say.h"
#include "os/interrupt.h"
#include "policy/edit.h"
#include "policy/granted_links.h"
#include "policy/remedy.h"
#include "policy/sensitive.h"
#include "scripts/job.h"
#include "scripts/remedy/wants.h"
#include "tree/manifest.h"

#include <string.h>

/* Nobody reads a longer list before approving it. */
enum {
    MOST_ITEMS = 30
};

struct build_proposal {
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
static void propose(struct build_proposal *proposal, const struct anchors *anchors, const struct want *want)
{
    const bool is_variable = str_equal(want->flag, "--env"), write = str_equal(want->flag, "--write");
    const bool is_path = write || str_equal(want->flag, "--read");
    struct error unusable; /* the path then stays denied */
    auto_free char *path = is_path ? anchor_from_user(anchors, want->value, &unusable) : NULL;
    auto_free char *shown = text_escape(want->value, strlen(want->value), TEXT_WORD);
    if (want->risk == RISK_CREDENTIAL || (is_variable && want->risk != RISK_NONE) ||
        (path && (str_equal(path, "/") || sensitive_find(path, SENSITIVE_SECRET)))) {
        strv_addf(&proposal->warnings, "It also %s %s, which may hold secrets. That stays denied.",
                  is_variable ? "mentions" : "tried", shown);
        return;
    }
    if (want->risk == RISK_CODE)
        strv_addf(&proposal->warnings, "What it writes to %s can run later, unconfined.", shown);
    if (want->risk == RISK_UNKNOWN)
        strv_addf(&proposal->warnings, "Check that there is no secret in %s.", shown);
    if (path)
        strv_add_once(write ? &proposal->grant.write_paths : &proposal->grant.read_paths, path);
    else if (!is_path)
        strv_add_once(is_variable ? &proposal->grant.env : &proposal->grant.hosts, want->value);
}

static void proposal_free(struct build_proposal *proposal)
{
    grant_free(&proposal->grant);
    strv_free(&proposal->warnings);
}

void build_consent_note(struct build_consent *consent, const struct job *job)
{
    if (!job_denials(job)->count || strv_has(&consent->declined, job->package->location))
        return;
    auto_wants struct wants wants;
    wants_find(&wants, trouble_of_job(job));
    if (wants.too_many || job->missed.project_script)
        return;
    struct build_proposal proposal = {.package = job->package};
    for (const struct want *want = wants.items; want < wants.items + wants.count; want++)
        propose(&proposal, &wants.found.anchors, want);
    if (proposal.grant.hosts.count)
        strv_add(&proposal.warnings,
                 "A host that takes uploads is a way out for all that the script can read.");
    grant_fit_scopes(&proposal.grant);
    grant_tidy(&proposal.grant);
    auto_permit struct permit permit = {0};
    permit_add(&permit, &proposal.grant, GRANT_BY_USER);
    granted_links_describe(&wants.found.anchors, &permit, "it", &proposal.warnings);
    if (item_count(&proposal.grant) && item_count(&proposal.grant) <= MOST_ITEMS)
        *MEM_APPEND(consent->proposals, consent->count) = proposal;
    else
        proposal_free(&proposal);
}

static json_t *question_of(const struct build_proposal *proposal)
{
    const struct tree_package *package = proposal->package;
    auto_free char *label = identity_label(&package->identity);
    auto_free char *origin = identity_origin(&package->identity);
    return json_pack("{ss so so so so so so so*}", "question", "allow this, and build again", "label",
                     json_from_bytes(label), "path", json_from_bytes(package->location), "source",
                     json_from_bytes(origin), "checksum", json_from_bytes(package->identity.checksum),
                     "scripts", manifest_scripts_to_json(package), "grant", grant_to_json(&proposal->grant),
                     "warnings", proposal->warnings.count ? json_from_strv(&proposal->warnings) : NULL);
}

static bool ask_each(struct build_consent *consent, struct invocation *invocation,
                     const struct script_context *context, bool *granted, struct error *err)
{
    for (size_t i = 0; i < consent->count && !interrupt_pending(); i++) {
        const struct build_proposal *proposal = &consent->proposals[i];
        auto_json json_t *question = question_of(proposal);
        bool given;
        auto_strv struct strv changed = {0};
        if (!invocation_consent(invocation, question, &given, err) ||
            (given && !edit_save_grant(context->project->root, context->user_dirs,
                                       &proposal->package->identity, &proposal->grant, &changed, err)))
            return false;
        *granted |= changed.count > 0;
        auto_free char *files = strv_join(&changed, " and ");
        if (!given)
            strv_add(&consent->declined, proposal->package->location);
        say(given ? SAY_GOOD : SAY_PLAIN, given ? "Saved in %s." : "Not allowed.",
            changed.count               ? files
            : context->project->outside ? POLICY_USER_FILE
                                        : POLICY_FILE);
    }
    return true;
}

static void clear_proposals(struct build_consent *consent)
{
    while (consent->count)
        proposal_free(&consent->proposals[--consent->count]);
    free(TAKE(consent->proposals));
}

bool build_consent_ask(struct build_consent *consent, const struct script_context *context,
                       const struct jail_host *host, bool *granted, struct error *err)
{
    *granted = false;
    if (!consent->count || interrupt_pending())
        return true;
    auto_json json_t *asked = json_pack("{so}", "project", json_from_bytes(context->project->root));
    const struct invocation_request request = {
        .command = "allow", .request = asked, .host = *host, .approver = &prompt_approver};
    auto_invocation struct invocation *invocation = invocation_open(&request, context->user_dirs, err);
    if (!invocation)
        return false;
    const bool answered = ask_each(consent, invocation, context, granted, err);
    clear_proposals(consent);
    return invocation_close(invocation, answered ? 0 : (int)err->kind, answered ? NULL : err->text, err) &&
           answered;
}

void build_consent_free(struct build_consent *consent)
{
    clear_proposals(consent);
    strv_free(&consent->declined);
}
