#include "cli/build/own.h"

#include "base/mem.h"
#include "base/str.h"
#include "cli/build/own_script.h"
#include "cli/output/say.h"
#include "managers/manager.h"
#include "managers/own_tree.h"
#include "scripts/bins.h"
#include "scripts/phase.h"
#include "scripts/project/project_marker.h"
#include "scripts/project/project_scripts.h"

void build_own_free(struct build_own *own)
{
    strv_free(&own->report.pending);
    strv_free(&own->ran_early);
    strv_free(&own->built);
    json_decref(own->entries);
}

bool build_own_has_scripts(const struct tree *tree)
{
    tree_foreach (package, tree)
        if (project_marker_is_needed(package))
            return true;
    return false;
}

static char *label_of(const struct lifecycle_step *step)
{
    return str_format("%s %s", step->event, step->package->location);
}

static void list_steps(const struct build_own *own, const struct tree *tree, bool early, bool force,
                       struct lifecycle_steps *steps)
{
    const struct manager_lifecycle *lifecycle = own->project->manager->lifecycle;
    lifecycle_lister *const list = lifecycle_scripts_are_off(own->project)
                                       ? (early ? NULL : lifecycle->list_anyway)
                                   : early ? lifecycle->list_early
                                           : lifecycle->list;
    if (own->project->outside || !build_own_has_scripts(tree) || !list ||
        project_scripts_are_running(own->project))
        return;
    auto_free enum own_state *states = mem_alloc(tree->count, sizeof *states);
    for (size_t i = 0; own->kind != INSTALL_FETCHED && i < tree->count; i++) {
        const struct tree_package *package = &tree->packages[i];
        states[i] = (force || own->terms->enclosed) && !tree_is_dependency(package)
                        ? OWN_OWED
                        : project_marker_state(tree, package, &own->built);
    }
    list(&(struct install_facts){own->project, tree, own->kind, &own->report, states}, steps);
}

/* Takes out the steps that ran before the fetch. Under Yarn 1 an event can be in the list twice. */
static void drop_early(const struct build_own *own, const struct lifecycle_steps *steps, bool *wanted)
{
    strv_foreach (early, &own->ran_early) {
        bool found = false;
        for (size_t i = 0; !found && i < steps->count; i++) {
            auto_free char *label = label_of(&steps->items[i]);
            found = str_equal(label, early);
            wanted[i] &= !found;
        }
    }
}

bool build_own_run_early(struct build_own *own, struct error *err)
{
    auto_tree struct tree tree = {0};
    auto_lifecycle_steps struct lifecycle_steps steps = {0};
    if (!own_tree_read(own->project, &tree, err))
        return false;
    list_steps(own, &tree, true, false, &steps);
    if (!steps.count)
        return true;
    const bool bins = own->hooks.check_bins(own->hooks.context);
    auto_script_context struct script_context scripts;
    script_context_open(&scripts, own->project, &tree, own->kind, own->user_dirs);
    project_unlock(own->project);
    for (const struct lifecycle_step *step = steps.items; step < steps.items + steps.count; step++) {
        strv_take(&own->ran_early, label_of(step));
        if (!build_own_script_run(own, &scripts, step, bins, err))
            return false;
    }
    manager_forget_program(own->project);
    return project_reload(own->project, err);
}

bool build_own_note_pending(const struct build_own *own, struct error *err)
{
    auto_tree struct tree tree = {0};
    if (!own->report.pending.count || !lifecycle_is_whole(own->kind) || own->terms->enclosed)
        return true;
    if (!own_tree_read(own->project, &tree, err))
        return false;
    tree_foreach (package, &tree)
        if (strv_has(&own->report.pending, package->location) && project_marker_is_needed(package) &&
            !project_marker_set_owed(&tree, package, err))
            return false;
    return true;
}

bool build_own_run_without_tree(struct build_own *own, struct error *err)
{
    auto_tree struct tree tree = {0};
    auto_lifecycle_steps struct lifecycle_steps steps = {0};
    if (!own_tree_read(own->project, &tree, err))
        return false;
    list_steps(own, &tree, false, false, &steps);
    if (!steps.count)
        return true;
    auto_free bool *wanted = mem_alloc(steps.count, sizeof *wanted);
    for (size_t i = 0; i < steps.count; i++)
        wanted[i] = true;
    drop_early(own, &steps, wanted);
    const bool bins = own->hooks.check_bins(own->hooks.context);
    auto_script_context struct script_context scripts;
    script_context_open(&scripts, own->project, &tree, own->kind, own->user_dirs);
    project_unlock(own->project);
    for (size_t i = 0; i < steps.count; i++)
        if (wanted[i] && !build_own_script_run(own, &scripts, &steps.items[i], bins, err))
            return false;
    return true;
}

static bool is_named(const struct strv *only, const struct tree_package *package)
{
    bool named = !only;
    for (size_t i = 0; !named && i < only->count; i++)
        named = phase_names(only->items[i], package);
    return named;
}

static bool is_last_of_package(const struct lifecycle_steps *steps, size_t index)
{
    for (size_t i = index + 1; i < steps->count; i++)
        if (steps->items[i].package == steps->items[index].package)
            return false;
    return true;
}

/* Whether the package's scripts count as having run. For `add`, a manager may run only a hook of the root's.
 */
static bool is_whole(const struct build_own *own, const struct lifecycle_steps *steps,
                     const struct tree_package *package)
{
    if (lifecycle_scripts_are_off(own->project))
        return false;
    bool whole = lifecycle_is_whole(own->kind);
    for (size_t i = 0; i < steps->count; i++)
        for (enum tree_event event = 0; event < TREE_EVENTS; event++)
            whole |= steps->items[i].package == package &&
                     str_equal(steps->items[i].event, tree_event_name(event));
    return whole;
}

static bool finish_package(const struct build_own *own, const struct script_context *scripts,
                           const struct hash *digest, const struct tree_package *package, struct error *err)
{
    return (package->role == TREE_ROOT || !scripts->lifecycle->finish ||
            scripts->lifecycle->finish(scripts->project, scripts->tree, package, err)) &&
           (own->terms->enclosed || project_marker_set_done(scripts->tree, digest, package, err));
}

/* What does not run to its end is owed. */
static bool run_steps(struct build_own *own, const struct tree *tree, const struct hash *digest,
                      const struct lifecycle_steps *steps, const bool *listed, struct error *err)
{
    auto_free bool *wanted = mem_alloc(steps->count, sizeof *wanted);
    for (size_t i = 0; i < steps->count; i++) {
        const struct tree_package *package = steps->items[i].package;
        wanted[i] = listed[i];
        if (listed[i] && is_last_of_package(steps, i) && is_whole(own, steps, package) &&
            !own->terms->enclosed && !project_marker_set_owed(tree, package, err))
            return false;
    }
    drop_early(own, steps, wanted);
    auto_script_context struct script_context scripts;
    script_context_open(&scripts, own->project, tree, own->kind, own->user_dirs);
    project_unlock(own->project);
    for (size_t i = 0; i < steps->count; i++) {
        const struct tree_package *package = steps->items[i].package;
        if (wanted[i] && !(build_own_script_run(own, &scripts, &steps->items[i], true, err) &&
                           (package->role == TREE_ROOT || bins_link(tree, package, err))))
            return false;
        if (listed[i] && is_last_of_package(steps, i) && is_whole(own, steps, package) &&
            !finish_package(own, &scripts, digest, package, err))
            return false;
    }
    return true;
}

/* Leaves out, for `build`, what has run on this tree, and what is not named. Returns whether any step is
 * left. */
static bool choose_steps(const struct build_own *own, const struct tree *tree, const struct hash *digest,
                         const struct lifecycle_steps *steps, const struct strv *only, bool force,
                         bool *listed)
{
    const bool always = own->kind != INSTALL_FETCHED || force || own->built.count;
    bool any = false;
    for (size_t i = 0; i < steps->count; i++) {
        const struct tree_package *package = steps->items[i].package;
        any |= listed[i] =
            is_named(only, package) && (always || !project_marker_is_current(tree, digest, package));
    }
    return any;
}

static void add_asked_postinstall(const struct tree *tree, struct lifecycle_steps *steps)
{
    static const char *const events[] = {"postinstall", NULL};
    for (size_t i = 0; i < steps->count; i++)
        if (steps->items[i].package == tree->packages && str_equal(steps->items[i].event, events[0]))
            return;
    lifecycle_add(steps, tree->packages, events);
}

bool build_own_run(struct build_own *own, const struct tree *tree, const struct strv *only, bool force,
                   struct error *err)
{
    auto_lifecycle_steps struct lifecycle_steps steps = {0};
    list_steps(own, tree, false, force, &steps);
    if (own->postinstall_asked && !own->project->outside && !project_scripts_are_running(own->project))
        add_asked_postinstall(tree, &steps);
    strv_foreach (location, &steps.absent) {
        const struct tree_package *package = tree_find(tree, location);
        if (project_marker_is_needed(package) && is_named(only, package))
            say(SAY_FAINT, "%s was left out of the install, so its scripts do not run.",
                project_scripts_owner(package));
    }
    if (!steps.count)
        return true;
    const struct hash digest = project_marker_tree_digest(tree);
    auto_free bool *listed = mem_alloc(steps.count, sizeof *listed);
    return !choose_steps(own, tree, &digest, &steps, only, force, listed) ||
           run_steps(own, tree, &digest, &steps, listed, err);
}
