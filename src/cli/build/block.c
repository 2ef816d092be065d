#include "cli/build/block.h"

#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "cli/build/session.h"
#include "cli/output/block_report.h"
#include "cli/output/say.h"
#include "managers/block/evict.h"
#include "managers/block/traits.h"
#include "managers/block/trial.h"
#include "managers/tree_read.h"
#include "os/interrupt.h"
#include "stage/built/marker.h"
#include "stage/rescue.h"

#include <string.h>

void build_block_free(struct build_block *block)
{
    block_inputs_free(&block->inputs);
    strv_free(&block->link_dirs);
    json_decref(TAKE(block->refused));
}

static void report(struct build_session *session, const struct block_hit *hit)
{
    const struct policy_entry *entry = hit->rule.entry;
    auto_free char *label = block_report_label(hit), *key = policy_entry_key(entry);
    auto_free char *as =
        str_equal(key, label) || str_equal(key, hit->name) ? NULL : str_format(", as %s", key);
    say(SAY_BAD, "%s is blocked by %s%s%s%s", label, hit->rule.policy->name, as ?: "",
        entry->notes ? ": " : ".", entry->notes ?: "");
    auto_strv struct strv lines = {0};
    block_report_lines(hit, session->project, session->block.global, &lines);
    strv_foreach (line, &lines)
        say(SAY_PLAIN, "  %s", line);
    session->block.refused = session->block.refused ?: json_array();
    json_array_append_new(session->block.refused,
                          block_report_json(hit, session->project, session->block.global));
}

/* What brings it in would keep its commands, unbuilt. That goes too if it is global, or has just come. */
static void add_dependents(const struct build_session *session, const struct block_chains *chains,
                           struct block_findings *findings)
{
    for (size_t i = 0; i < chains->count; i++) {
        const char *location = chains->items[i].location;
        auto_free char *dir = path_join(session->project->root, location);
        if (strv_has_sorted(&findings->survey.packages, location) &&
            (session->block.global || block_is_new(dir, session->fetch.began)))
            strv_take(&findings->files, tree_store_entry(location) ?: str_copy(location));
    }
}

static bool evict(struct build_session *session, const struct block_findings *findings, struct error *err)
{
    const struct block_eviction eviction = {session->project, &session->user_dirs, session->fetch.began,
                                            session->block.disposable && findings->count,
                                            &session->block.link_dirs};
    interrupt_defer(); /* half a package may still load, and has no package.json to be found by */
    /* A build's record has copies of the package's files. */
    const bool evicted = block_evict(&eviction, findings, err) &&
                         (eviction.whole || session->terms.enclosed ||
                          marker_refresh(session->project->root, &session->user_dirs, err));
    auto_strv struct strv dirs = {0}, notices = {0};
    rescue_take_untold(&session->user_dirs, session->project->root, &dirs);
    strv_foreach (dir, &dirs)
        strv_addf(&notices, "A copy of the blocked files is in %s. Delete it, unless you had edited them.",
                  dir);
    build_session_notify(session, &notices);
    return evicted;
}

static bool say_if_failed(bool done, const struct error *failure)
{
    if (!done)
        say_error(failure);
    return done;
}

/* Each step is taken, whatever became of the one before. A map that is put back may have to go again. */
static bool clear_away(struct build_session *session, struct block_findings *findings)
{
    struct error failure;
    for (size_t i = 0; i < findings->count; i++)
        add_dependents(session, &findings->hits[i].chains, findings);
    bool cleared =
        say_if_failed(block_inputs_restore(&session->block.inputs, &session->user_dirs, &failure), &failure);
    build_session_tell_of_saved(session);
    if (findings->files.count || session->block.inputs.count)
        cleared &= say_if_failed(block_traits_forget(session->project, &failure), &failure);
    return say_if_failed(evict(session, findings, &failure), &failure) && cleared;
}

/* What is installed: a tree, or else why it cannot be read. The disk is searched all the same. */
struct installed {
    const struct tree *tree;
    struct tree own; /* unless the tree is the session's */
    struct error cause;
};

static void installed_free(struct installed *installed)
{
    tree_free(&installed->own);
}

static void read_installed(const struct build_session *session, struct installed *installed)
{
    const struct tree_options options = {.fetch_began = session->fetch.began};
    if (tree_read(session->project, &options, &installed->own, &installed->cause))
        installed->tree = &installed->own;
}

/* Once the files are gone, only the record tells that the release was here. */
static bool refuse(struct build_session *session, const struct installed *installed,
                   struct block_findings *findings, struct error *err)
{
    auto_strv struct strv labels = {0};
    bool held = false;
    for (size_t i = 0; i < findings->count; i++) {
        report(session, &findings->hits[i]);
        strv_take(&labels, block_report_label(&findings->hits[i]));
        held |= findings->hits[i].installed;
    }
    if (held)
        build_run_note_refused(session, installed->tree, &installed->cause, findings);
    const bool had_files = findings->files.count || findings->shared_archives.count;
    const char *outcome = !clear_away(session, findings) ? " Not all was cleared away: remove node_modules."
                          : had_files                    ? " The blocked files are removed."
                                                         : "";
    auto_free char *joined = strv_join(&labels, ", "), *list = text_escape(joined, strlen(joined), TEXT_LINE);
    return error_refuse(err, "refused, since the install holds %.1500s. No dependency's script has run.%s",
                        list, outcome);
}

static bool find_installed(const struct build_session *session, const struct tree *tree,
                           struct block_findings *findings, struct error *err)
{
    return block_find_installed(session->project, &session->policy, tree, session->fetch.began, findings,
                                err) ||
           error_wrap(err, "look for blocked releases");
}

/* Leftovers go without a refusal. A search that fails half way still refuses what it has found. */
static bool check(struct build_session *session, const struct installed *installed, struct error *err)
{
    auto_block_findings struct block_findings findings = {0};
    struct error failure, unreadable; /* what was fetched is on the disk, whatever the lockfile says */
    const bool searched = find_installed(session, installed->tree, &findings, &failure);
    if (!session->project->outside)
        block_find_locked(session->project, &session->policy, &findings, &unreadable);
    const bool passed = findings.count ? refuse(session, installed, &findings, err)
                                       : !findings.files.count || evict(session, &findings, err);
    if (!searched && passed)
        *err = failure;
    else
        say_if_failed(searched, &failure);
    return searched && passed;
}

bool build_block_guard(struct build_session *session, struct error *err)
{
    if (build_session_guard(session, err))
        return !restriction_has_blocks(&session->policy) ||
               check(session, &(struct installed){.tree = &session->tree}, err);
    /* The session's tree may be half read. Of two errors, a refusal is the one to end with. */
    struct error later;
    if (build_block_check_disk(session, &later))
        return false;
    if (later.kind == ERROR_REFUSED)
        *err = later;
    else
        say_error(&later);
    return false;
}

bool build_block_check_disk(struct build_session *session, struct error *err)
{
    if (!restriction_has_blocks(&session->policy))
        return true;
    AUTO(installed_free) struct installed installed = {0};
    read_installed(session, &installed);
    return check(session, &installed, err);
}

/* If the manager fails, the findings stay as they are. */
static bool try_command(struct build_session *session, struct block_findings *findings, struct error *err)
{
    auto_block_findings struct block_findings after = {0};
    auto_buffer struct buffer output = {0};
    const struct block_trial trial = {session->project, &session->user_dirs, &session->request,
                                      &session->policy};
    const bool tried = block_trial_run(&trial, &after, &output, err);
    build_session_tell_of_saved(session);
    if (!tried) {
        say(SAY_WARNING, "%s could not show what this command would make of the lockfile:",
            session->project->manager->name);
        say_quoted(buffer_text(&output), output.length);
        if (findings->count) /* or the refusal gives the cause */
            say_error(err);
        return false;
    }
    block_findings_free(findings);
    *findings = after;
    after = (struct block_findings){0};
    return true;
}

bool build_block_check_lockfile(struct build_session *session, struct error *err)
{
    const struct project *project = session->project;
    auto_block_findings struct block_findings findings = {0};
    /* With a flag such as --lockfile-only, nothing is installed. */
    if (!restriction_has_blocks(&session->policy) ||
        (lifecycle_leaves_tree(project) && !lifecycle_find_command(project)->no_tree))
        return true;
    struct error cause;
    bool known = block_find_locked(project, &session->policy, &findings, &cause);
    if (known && !findings.count)
        return true;
    if (!project->locked && !build_session_lock(session, err))
        return false;
    if (block_trial_is_possible(project, &session->request))
        known = try_command(session, &findings, &cause);
    if (!findings.count)
        return known || error_refuse(err,
                                     "cannot tell whether the lockfile holds a blocked release, so nothing "
                                     "is fetched.\n%.1500s",
                                     cause.text);
    AUTO(installed_free) struct installed installed = {0};
    read_installed(session, &installed);
    say_if_failed(find_installed(session, installed.tree, &findings, &cause), &cause);
    return refuse(session, &installed, &findings, err);
}

bool build_block_keep_inputs(struct build_session *session, struct error *err)
{
    if (!restriction_has_blocks(&session->policy))
        return true;
    interrupt_defer(); /* what the manager has unpacked by then is still searched */
    return block_inputs_keep(&session->block.inputs, session->project, err);
}
