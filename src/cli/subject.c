#include "cli/subject.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "base/text.h"
#include "cli/output/say.h"
#include "cli/suggest.h"
#include "managers/tree_read.h"
#include "managers/uninstalled.h"
#include "managers/yarn/git_packs.h"
#include "policy/granted_links.h"
#include "policy/semver.h"
#include "scripts/project/project_anchors.h"
#include "tree/releases.h"

#include <string.h>

/*
 * How well a package matches the word, worst first. Only the best matches count, so a package that merely
 * claims a name does not get what is meant for the real one.
 */
enum match {
    MATCH_NONE,
    MATCH_CLAIMED_NAME,
    MATCH_ALIAS,
    MATCH_REGISTRY,
    MATCH_LOCATION,
};

static enum match match_of(const struct subject *subject, const struct tree_package *package)
{
    const struct identity *identity = &package->identity;
    if (!tree_is_dependency(package))
        return MATCH_NONE;
    if (strstr(subject->word, "node_modules/"))
        return str_equal(subject->word, package->location) || strv_has(&package->links, subject->word)
                   ? MATCH_LOCATION
                   : MATCH_NONE;
    if (subject->version && !str_equal(subject->version, identity->version) &&
        !semver_satisfies(identity->version, subject->version))
        return MATCH_NONE;
    if (str_equal(subject->name, identity->name) && identity->kind == SOURCE_REGISTRY)
        return MATCH_REGISTRY;
    if (str_equal(subject->name, package->alias))
        return MATCH_ALIAS;
    return str_equal(subject->name, identity->name) ? MATCH_CLAIMED_NAME : MATCH_NONE;
}

/* Of the releases that have been built from one source, a word means the latest that it fits. */
static bool is_superseded(const struct subject *subject, const struct tree_package *package)
{
    for (const struct tree_package *later = subject->tree.packages; subject->outside && later < package;
         later++)
        if (match_of(subject, later) >= match_of(subject, package) &&
            str_equal(later->identity.name, package->identity.name) &&
            str_equal(later->identity.origin, package->identity.origin))
            return true;
    return false;
}

static void find_packages(struct subject *subject)
{
    enum match best = MATCH_NONE;
    if (!subject->tree.count)
        return;
    tree_foreach (package, &subject->tree)
        if (match_of(subject, package) > best)
            best = match_of(subject, package);
    tree_foreach (package, &subject->tree) {
        const enum match match = match_of(subject, package);
        if (match == MATCH_NONE || is_superseded(subject, package))
            continue;
        if (match < best) {
            *MEM_APPEND(subject->namesakes, subject->namesake_count) = package;
            continue;
        }
        const struct tree_package **slot = MEM_APPEND(subject->packages, subject->count);
        for (; slot > subject->packages && strlen(slot[-1]->location) > strlen(package->location); slot--)
            *slot = slot[-1];
        *slot = package;
    }
}

static void forget_tree(struct subject *subject)
{
    free(TAKE(subject->packages));
    free(TAKE(subject->namesakes));
    subject->count = subject->namesake_count = 0;
    tree_free(&subject->tree);
}

static bool split_word(struct subject *subject, const char *word, struct error *err)
{
    const char *at = word[0] && !strstr(word, "node_modules/") ? strchr(word + 1, '@') : NULL;
    auto_free char *shown = text_escape(word, strlen(word), TEXT_LINE);
    subject->word = word;
    subject->name = at ? str_copy_n(word, (size_t)(at - word)) : str_copy(word);
    subject->version = at ? str_copy(at + 1) : NULL;
    if (!word[0] || (at && !at[1]) || !str_equal(shown, word))
        return error_input(err, "\"%s\" names no package. Write NAME or NAME@VERSION", shown);
    return true;
}

bool subject_is_project(const struct arguments *args)
{
    const char *word = args->operands.count ? args->operands.items[0] : NULL;
    return str_equal(word, ".") || str_equal(word, "./");
}

static bool find_project(struct subject *subject, struct error *err)
{
    return subject->is_project ? project_find_any(".", &subject->user_dirs, &subject->project, err)
                               : project_find(".", NULL, &subject->project, err);
}

static bool open_outside(struct subject *subject, struct error *err)
{
    subject->outside = true;
    project_free(&subject->project);
    if (!policy_load_all(&subject->policy, NULL, &subject->user_dirs, err) ||
        !releases_recall(subject->release, &subject->user_dirs, &subject->tree, err))
        return false;
    find_packages(subject);
    if (!subject->release || subject->count)
        return true;
    auto_free char *label = identity_label(&subject->tree.packages->identity);
    return error_input(err, "--release %s is %s, not %s", subject->release, label, subject->word);
}

bool subject_open(struct subject *subject, const struct arguments *args, enum subject_need need,
                  struct error *err)
{
    if (!arguments_expect(args, 1, 1, "the package's name", err) ||
        !split_word(subject, args->operands.items[0], err) || !user_dirs_find(&subject->user_dirs, err))
        return false;
    subject->is_project = subject_is_project(args);
    subject->release = arguments_value(args, "release");
    if (subject->release && subject->is_project)
        return error_input(err, "--release names a package, and \".\" is the project's own code");
    if (subject->release)
        return open_outside(subject, err);
    if (!find_project(subject, err))
        return !subject->is_project && !subject->project.root && err->code == ENOENT &&
               open_outside(subject, err);
    strv_foreach (warning, &subject->project.warnings)
        say(SAY_WARNING, "%s", warning);
    if (need == SUBJECT_TO_EDIT) {
        subject->lock = policy_lock(subject->project.root, err);
        subject->locked = subject->lock >= 0;
        if (!subject->locked)
            return false;
    }
    if (!policy_load_all(&subject->policy, subject->project.root, &subject->user_dirs, err))
        return false;
    if (subject->is_project)
        return true;
    if (!yarn_pack_recall_failure(subject->name, &subject->project, &subject->user_dirs, &subject->tree) &&
        !tree_read(&subject->project, &(struct tree_options){.mode = TREE_EITHER}, &subject->tree, err))
        return err->code == ENOENT;
    find_packages(subject);
    return true;
}

void subject_follow_lockfile(struct subject *subject, bool always)
{
    auto_uninstalled struct uninstalled uninstalled = {0};
    struct error unreadable; /* an install reports it */
    if (subject->outside || (subject->count && !always) || !subject->tree.count ||
        !uninstalled_find(&subject->project, &subject->tree, &uninstalled, &unreadable))
        return;
    bool picked = false;
    for (size_t i = 0; uninstalled.locked.count && i < uninstalled.count; i++)
        picked |= match_of(subject, uninstalled.packages[i]) > MATCH_CLAIMED_NAME;
    if (!picked)
        return;
    say(SAY_FAINT, "The lockfile has a release of %s that is not installed, so this goes by the lockfile.",
        subject->name);
    forget_tree(subject);
    subject->tree = uninstalled.locked;
    uninstalled.locked = (struct tree){0};
    find_packages(subject);
}

bool subject_edit_user(struct subject *subject, struct error *err)
{
    subject->user_lock = policy_lock_user(&subject->user_dirs, err);
    subject->user_locked = subject->user_lock >= 0;
    policy_free(subject->policy.user);
    return subject->user_locked &&
           policy_load_user(subject->policy.user, subject->project.root, &subject->user_dirs, err);
}

void subject_free(struct subject *subject)
{
    free(subject->name);
    free(subject->version);
    forget_tree(subject);
    policy_free(&subject->policy);
    project_free(&subject->project);
    user_dirs_free(&subject->user_dirs);
    if (subject->locked)
        fd_close(&subject->lock);
    if (subject->user_locked)
        fd_close(&subject->user_lock);
}

char *subject_word_for(const struct tree_package *package)
{
    const struct identity *identity = &package->identity;
    if (identity->release[0])
        return str_format("%s --release %s", identity_trusted_name(identity), identity->release);
    return str_copy(package->links.count ? package->links.items[0] : package->location);
}

/* What to write for a package of that name that was built outside any project, or NULL. The caller frees. */
static char *word_for_outside(const struct subject *subject)
{
    auto_tree struct tree built = {0};
    struct error never;
    if (subject->outside || !releases_recall(NULL, &subject->user_dirs, &built, &never))
        return NULL;
    for (size_t i = 0; i < built.count; i++)
        if (match_of(subject, &built.packages[i]) == MATCH_REGISTRY)
            return subject_word_for(&built.packages[i]);
    return NULL;
}

bool subject_missing(const struct subject *subject, const char *advice, struct error *err)
{
    auto_strv struct strv names = {0}, versions = {0};
    for (size_t i = 0; i < subject->tree.count; i++) {
        const struct tree_package *package = &subject->tree.packages[i];
        const bool named = str_equal(package->identity.name, subject->name);
        if (named && !tree_is_dependency(package))
            return error_input(err,
                               "%s is the project's own code, which goes by \".\". See: stockade explain .",
                               subject->name);
        if (named && package->identity.version)
            strv_add_once(&versions, package->identity.version);
        else if (tree_is_dependency(package))
            strv_add(&names, package->identity.name);
    }
    auto_free char *held = strv_join(&versions, ", ");
    const char *near = suggest_nearest(subject->name, &names);
    auto_free char *elsewhere = word_for_outside(subject);
    if (versions.count)
        return error_input(err, "%s is not installed. %s %s", subject->word,
                           subject->outside ? "Outside a project, you have built" : "The project has", held);
    if (elsewhere)
        return error_input(err, "%s is not installed in this project. For the one outside it, write: %s\n%s",
                           subject->word, elsewhere, advice);
    if (near && !str_equal(near, subject->name))
        return error_input(err, "%s is not installed. Did you mean %s?\n%s", subject->word, near, advice);
    return error_input(
        err, "%s is not installed%s.\n%s", subject->word,
        subject->outside ? ": there is no project here, and you have not built it outside one" : "", advice);
}

bool subject_is_installable(const struct subject *subject)
{
    const char *name = subject->name, *slash = strchr(name, '/');
    for (size_t i = 0; i < subject->tree.count; i++)
        if (!tree_is_dependency(&subject->tree.packages[i]) &&
            str_equal(subject->tree.packages[i].identity.name, name))
            return false;
    const bool shaped = name[0] == '@' ? slash && slash[1] && !strchr(slash + 1, '/') : !slash;
    return shaped && name[0] != '.' && !strpbrk(name, " :\\");
}

void subject_anchors(const struct subject *subject, const struct tree_package *package,
                     struct script_anchors *found)
{
    const struct project *project = &subject->project;
    if (subject->outside) {
        *found = (struct script_anchors){
            .anchors = {.project = subject->tree.root, .user_dirs = &subject->user_dirs, .outside = true}};
        return;
    }
    if (package) {
        const struct script_context context = {
            .project = project, .tree = &subject->tree, .user_dirs = &subject->user_dirs};
        script_anchors_find(found, &context, package);
        return;
    }
    project_anchors_find(found, project, &subject->user_dirs);
    found->anchors.of_profile = subject->is_project;
}

void subject_describe_links(const struct subject *subject, const struct tree_package *package,
                            const struct identity *identity, const struct permit *permit,
                            struct strv *notices)
{
    auto_script_anchors struct script_anchors found;
    subject_anchors(subject, package, &found);
    auto_free char *label = identity_label(identity);
    granted_links_describe(&found.anchors, permit, label, notices);
}
