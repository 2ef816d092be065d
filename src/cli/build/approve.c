#include "cli/build/approve.h"

#include "base/mem.h"
#include "base/str.h"
#include "cli/output/prompt.h"
#include "cli/output/say.h"
#include "managers/approvals/amend.h"
#include "managers/approvals/apply.h"
#include "managers/settings.h"

/* `--trust` is for the packages that were added, and all that they need. The caller frees. */
static bool *find_trusted(const struct project *project, const struct tree *tree)
{
    bool *trusted = mem_alloc(tree->count, sizeof *trusted);
    strv_foreach (spec, &project->specs)
        tree_flag_named(tree, spec, trusted);
    return trusted;
}

/* By the command line: true, false for "!NAME", or NULL. */
static json_t *verdict_on(const struct project *project, const struct tree_package *package)
{
    strv_foreach (word, &project->specs)
        if (phase_names(word + (word[0] == '!'), package))
            return json_boolean(word[0] != '!');
    return json_is_true(manager_option(project, "all")) ? json_true() : NULL;
}

static bool ask(const struct tree_package *package, json_t **verdict, struct error *err)
{
    auto_free char *label = identity_label(&package->identity),
                   *question = str_format("Build %s, in its jail?", label);
    bool yes;
    if (!prompt_yes_or_no(question, &yes))
        return error_input(err, "%s awaits approval. Name the packages to approve, or give --all", label);
    *verdict = json_boolean(yes);
    return true;
}

static bool choose(const struct build_session *session, const struct approvals *approvals, json_t *verdicts,
                   struct error *err)
{
    const struct project *project = session->project;
    const struct tree *tree = &session->tree;
    auto_free bool *trusted = lifecycle_find_command(project)->approves ? NULL : find_trusted(project, tree);
    tree_foreach (package, tree) {
        auto_free char *key = approvals_waiting_key(approvals, tree, package);
        if (!key || json_object_get(verdicts, key))
            continue;
        json_t *verdict = !trusted                            ? verdict_on(project, package)
                          : trusted[package - tree->packages] ? json_true()
                                                              : NULL;
        if (!verdict && !trusted && !project->specs.count && !ask(package, &verdict, err))
            return false;
        if (verdict)
            json_object_set(verdicts, key, verdict);
    }
    return true;
}

bool build_approve(struct build_session *session, struct error *err)
{
    struct project *project = session->project;
    const bool approves = lifecycle_find_command(project)->approves;
    if (!approves && !json_is_true(manager_option(project, "trust")))
        return true;
    auto_approval_lists struct approval_lists lists = {0};
    auto_json json_t *verdicts = json_object();
    const bool chosen = build_block_guard(session, err) &&
                        approval_lists_read(project, &session->tree, &lists, err) &&
                        choose(session, &lists.each[0], verdicts, err);
    build_session_forget_tree(session);
    if (chosen && approves && !json_object_size(verdicts))
        say(SAY_PLAIN, "No such package awaits approval.");
    if (!chosen || !json_object_size(verdicts))
        return chosen;
    if (!approvals_amend(project, &lists.each[0], verdicts, err))
        return false;
    say(SAY_PLAIN, "Changed %s.", lists.each[0].home);
    return true;
}
