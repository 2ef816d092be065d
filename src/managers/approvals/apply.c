#include "managers/approvals/apply.h"

#include "base/str.h"
#include "managers/approvals/lavamoat.h"
#include "managers/manager.h"
#include "managers/npm/npm.h"

enum {
    MOST_SHOWN = 20 /* of the packages that fail an install */
};

/* npm's list means nothing to the other managers, and a refusal in it should not go unheard. */
static void warn_of_npm_list(const struct project *project, struct approvals *approvals)
{
    const char *key;
    const json_t *verdict;
    json_object_foreach (json_object_get(project->manifest, "allowScripts"), key, verdict) {
        if (json_is_false(verdict)) {
            approvals_ignore(approvals, project, "allowScripts in package.json");
            return;
        }
    }
}

bool approval_lists_read(const struct project *project, const struct tree *tree, struct approval_lists *lists,
                         struct error *err)
{
    const struct manager *manager = project->manager;
    if (manager != &npm_manager)
        warn_of_npm_list(project, &lists->each[0]);
    return (!manager->read_approvals || manager->read_approvals(project, &lists->each[0], err)) &&
           lavamoat_read_approvals(project, tree, &lists->each[1], err);
}

void approval_lists_free(struct approval_lists *lists)
{
    for (size_t i = 0; i < COUNT_OF(lists->each); i++)
        approvals_free(&lists->each[i]);
}

/* What one list makes of one package. */
struct ruling {
    char *refusal; /* NULL if its scripts may run */
    char *line;    /* that would approve it; or NULL */
    bool fails;    /* the strict setting fails the install for it */
    bool halts;    /* it cannot be prepared, which stops the install */
};

static void ruling_free(struct ruling *ruling)
{
    free(ruling->refusal);
    free(ruling->line);
}

static char *word_refusal(const struct approvals *approvals, const struct approval_entry *entry,
                          const char *line)
{
    if (!approvals->exclusive || !line)
        return str_format("%s refuses it. To build it in the jail, take \"%s\" out of that list", entry->list,
                          entry->key);
    if (str_equal(entry->list, approvals->home))
        return str_format("%s refuses it. To build it in the jail, put %s there in place of the entry \"%s\"",
                          entry->list, line, entry->key);
    return str_format(
        "%s refuses it. To build it in the jail, take \"%s\" out of that list, and put %s in %s", entry->list,
        entry->key, line, approvals->home);
}

static struct ruling rule_on(const struct approvals *approvals, const struct tree *tree,
                             const struct tree_package *package)
{
    struct ruling ruling = {0};
    if (!approvals->matches)
        return ruling;
    struct approval_query query = {approvals, tree, package, NULL};
    auto_free char *key = approvals->key_of(&query);
    query.key = key;
    const struct approval_entry *entry = approvals_find(&query);
    const enum verdict verdict = entry ? entry->verdict : VERDICT_NONE;
    if (verdict == VERDICT_APPROVED)
        return ruling;
    ruling.line = key ? approvals_line(approvals, key) : NULL;
    ruling.fails = key && approvals->strict && approvals->strict_on & 1U << verdict;
    ruling.halts = key && package->needs_prepare && approvals->prepare_on & 1U << verdict;
    if (entry)
        ruling.refusal = word_refusal(approvals, entry, ruling.line);
    else if (key && (approvals->exclusive || ruling.fails))
        ruling.refusal = str_format("%s does not approve it. To build it in the jail, put %s there",
                                    approvals->home, ruling.line);
    else if (approvals->exclusive)
        ruling.refusal = str_format("%s cannot approve it: %s", approvals->home, approvals->keyless);
    return ruling;
}

bool approvals_refuse(const struct approvals *approvals, const struct tree *tree,
                      const struct tree_package *package)
{
    AUTO(ruling_free) struct ruling ruling = rule_on(approvals, tree, package);
    return ruling.refusal != NULL;
}

/* The packages for which one list fails the install. */
struct failures {
    struct strv lines;
    bool strict, halts;
};

static void note_failure(const struct approvals *approvals, const struct ruling *ruling,
                         struct failures *failures)
{
    if (ruling->fails || ruling->halts)
        strv_add_once(&failures->lines, ruling->line);
    failures->strict |= ruling->fails;
    failures->halts |= ruling->halts || (ruling->fails && approvals->strict_halts);
}

/* An optional package that is missing may be for another system, and then does not count. */
static void note_omitted(const struct project *project, const struct approvals *approvals,
                         const struct tree *tree, approval_locked_reader *read_locked,
                         struct failures *failures)
{
    auto_tree struct tree locked = {0};
    struct error no_lockfile;
    if (!read_locked(project, &locked, &no_lockfile))
        return;
    tree_foreach (package, &locked) {
        const struct tree_package *installed = tree_find(tree, package->location);
        if (!approvals_is_subject(package) ||
            (installed ? approvals_is_subject(installed) : package->optional))
            continue;
        AUTO(ruling_free) struct ruling ruling = rule_on(approvals, &locked, package);
        note_failure(approvals, &ruling, failures);
    }
}

static char *word_failure(const struct approvals *approvals, const struct failures *failures)
{
    auto_buffer struct buffer text = {0};
    const size_t count = failures->lines.count;
    buffer_addf(&text,
                "%s does not approve %zu package%s with scripts, and %s fails the install for that.%s\n",
                approvals->home, count, count == 1 ? "" : "s",
                failures->strict ? approvals->strict : "the manager, which cannot prepare it from git,",
                failures->halts ? " No dependency's script has run." : "");
    buffer_addf(&text, "To build in the jail, put there%s:",
                approvals->home_form == APPROVAL_ALLOWED ? "" : " (or false, to go without)");
    for (size_t i = 0; i < count && i < MOST_SHOWN; i++)
        buffer_addf(&text, "\n  %s", failures->lines.items[i]);
    if (count > MOST_SHOWN)
        buffer_addf(&text, "\n  and %zu more", count - MOST_SHOWN);
    return buffer_take(&text);
}

static void apply_list(const struct project *project, const struct approvals *approvals, struct tree *tree,
                       approval_locked_reader *read_locked)
{
    struct failures failures = {0};
    tree_foreach (package, tree) {
        if (!approvals_is_subject(package))
            continue;
        AUTO(ruling_free) struct ruling ruling = rule_on(approvals, tree, package);
        note_failure(approvals, &ruling, &failures);
        if (!package->refusal)
            package->refusal = TAKE(ruling.refusal);
    }
    if (read_locked && approvals->strict && approvals->strict_on_omitted)
        note_omitted(project, approvals, tree, read_locked, &failures);
    if (failures.lines.count && !tree->halted) {
        free(tree->undecided);
        tree->undecided = word_failure(approvals, &failures);
        tree->halted = failures.halts;
    }
    tree_foreach (package, tree)
        if (failures.halts && approvals_is_subject(package) && !package->refusal)
            package->refusal = str_format("no script runs while %s lacks an entry such as %s",
                                          approvals->home, failures.lines.items[0]);
    strv_free(&failures.lines);
}

bool approvals_mark(const struct project *project, struct tree *tree, approval_locked_reader *read_locked,
                    struct error *err)
{
    auto_approval_lists struct approval_lists lists = {0};
    if (!approval_lists_read(project, tree, &lists, err))
        return false;
    for (size_t i = 0; i < COUNT_OF(lists.each); i++) {
        strv_add_all(&tree->warnings, &lists.each[i].warnings);
        apply_list(project, &lists.each[i], tree, read_locked);
    }
    return true;
}

bool approvals_enforce(const struct tree *tree, const struct strv *only, struct error *err)
{
    return !tree->undecided || (only && !tree->halted) || error_set(err, "%s", tree->undecided);
}

bool approvals_rule(const struct project *project, const struct tree *tree,
                    const struct tree_package *package, char **refusal, struct error *err)
{
    auto_approval_lists struct approval_lists lists = {0};
    *refusal = str_copy(package->refusal);
    if (*refusal)
        return true;
    if (!approval_lists_read(project, tree, &lists, err))
        return false;
    for (size_t i = 0; !*refusal && i < COUNT_OF(lists.each); i++) {
        AUTO(ruling_free) struct ruling ruling = rule_on(&lists.each[i], tree, package);
        *refusal = TAKE(ruling.refusal);
    }
    return true;
}

bool approvals_ask(const struct project *project, const struct tree *tree, const struct tree_package *package,
                   char **refusal, struct error *err)
{
    if (package->identity.commands_unknown && project->manifest)
        return approvals_rule(project, tree, package, refusal, err);
    *refusal = str_copy(package->refusal);
    return true;
}
