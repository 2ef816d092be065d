#include "base/str.h"
#include "base/text.h"
#include "cli/output/say.h"
#include "cli/subject.h"
#include "jail/limits.h"
#include "policy/project_entry.h"
#include "scripts/remedy/expectation.h"
#include "scripts/remedy/past_denials.h"

#include <string.h>

enum {
    MOST_REFUSALS_SAID = 20
};

static void say_items(const struct expected *items)
{
    static const char *const verbs[EXPECTED_KINDS] = {"read ", "write", "host "};
    for (enum expected_kind kind = 0; kind < EXPECTED_KINDS; kind++)
        strv_foreach (item, &items->of[kind])
            say_data_line("  %s %s%s", verbs[kind], item,
                          str_equal(item, EXPECTED_PACKAGES)
                              ? " (lockfiles, and packages' directories and manifests)"
                              : "");
}

/* The name of the entry: as a decision looks it up. */
static const char *key_of(const struct subject *subject)
{
    return subject->count ? identity_trusted_name(&subject->packages[0]->identity) : subject->name;
}

/* NULL if the policy ignores nothing of the subject. */
static const json_t *ignored_in(const struct policy *policy, const struct subject *subject)
{
    const struct policy_entry *entry = policy_find(policy, key_of(subject));
    return subject->is_project ? json_object_get(project_entry_find(policy), "ignore")
           : entry             ? entry->ignored
                               : NULL;
}

static bool save(struct policy *policy, const struct subject *subject, const struct expected *ignored,
                 struct error *err)
{
    if (subject->is_project)
        return project_entry_set_ignored(policy, expected_to_json(ignored), err) && policy_save(policy, err);
    struct policy_entry *entry = policy_find_or_add(policy, key_of(subject));
    json_decref(entry->ignored);
    entry->ignored = expected_to_json(ignored);
    return policy_save(policy, err);
}

static bool take_back(struct policy *policy, const struct subject *subject, struct expected *removed,
                      struct strv *files, struct error *err)
{
    if (!ignored_in(policy, subject))
        return true;
    expected_add_json(removed, ignored_in(policy, subject));
    strv_add(files, policy->name);
    return save(policy, subject, &(struct expected){0}, err);
}

/* For people. */
static const char *label_of(const struct subject *subject)
{
    return subject->is_project ? "the project's own scripts" : key_of(subject);
}

static bool remove_entry(struct subject *subject, const struct arguments *args, struct error *err)
{
    auto_expected struct expected removed = {0};
    auto_strv struct strv files = {0};
    if ((ignored_in(subject->policy.user, subject) && !subject_edit_user(subject, err)) ||
        (!arguments_has(args, "user") && !take_back(&subject->policy, subject, &removed, &files, err)) ||
        !take_back(subject->policy.user, subject, &removed, &files, err))
        return false;
    auto_free char *names = strv_join(&files, " and ");
    auto_json json_t *result =
        json_pack("{so so so}", "name", json_from_bytes(key_of(subject)), "removed",
                  expected_to_json(&removed) ?: json_object(), "changed", json_from_strv(&files));
    if (arguments_has(args, "json")) {
        say_json(result);
    } else if (files.count) {
        say_data_line("No longer ignored for %s, in %s:", label_of(subject), names);
        say_items(&removed);
    } else {
        say_data_line("Nothing was ignored for %s in %s.", label_of(subject),
                      arguments_has(args, "user") || subject->outside ? subject->policy.user->name
                                                                      : POLICY_FILE " or your own settings");
    }
    return true;
}

static bool gather_own(const struct past_denials_scene *scene, struct past_denials *past, struct error *err)
{
    bool found;
    return past_denials_add(past, scene, NULL, &found, err) &&
           (found || error_input(err, "no confined run of the project's own scripts is on record here.\nRun "
                                      "them first: stockade install"));
}

static bool may_have_scripts(const struct identity *identity)
{
    bool some = identity->commands_unknown || identity->kind == SOURCE_GIT;
    for (size_t i = 0; i < LIFECYCLE_COUNT; i++)
        some |= identity->commands[i] != NULL;
    return some;
}

/* Each version that the word means, once. */
static bool gather(const struct subject *subject, const struct past_denials_scene *scene,
                   struct past_denials *past, struct error *err)
{
    auto_strv struct strv seen = {0}, unbuilt = {0};
    bool has_scripts = false;
    for (size_t i = 0; i < subject->count; i++) {
        const struct tree_package *package = subject->packages[i];
        auto_free char *label = identity_label(&package->identity);
        bool found;
        if (strv_has(&seen, label) || !str_equal(identity_trusted_name(&package->identity), key_of(subject)))
            continue;
        if (!past_denials_add(past, scene, package, &found, err))
            return false;
        strv_add(&seen, label);
        const bool runs = found || may_have_scripts(&package->identity);
        if (runs && !found)
            strv_add(&unbuilt, label);
        has_scripts |= runs;
    }
    if (!has_scripts)
        return error_input(err, "%s has no install script, so there is nothing to ignore", subject->word);
    auto_free char *labels = strv_join(&unbuilt, ", "), *word = text_shell_word(subject->word);
    auto_free char *advice = subject->outside ? str_copy("Repeat the command that installs it first")
                                              : str_format("Build it first: stockade build --force %s", word);
    if (!past->runs.count)
        return error_input(err, "no run of the scripts of %s is on record here.\n%s", labels, advice);
    if (unbuilt.count)
        say(SAY_WARNING, "No run of the scripts of %s is on record here. %s", labels, advice);
    return true;
}

static bool check_size(const struct past_denials *past, const char *label, struct error *err)
{
    if (past->cut_short)
        return error_refuse(err, "nothing is ignored for %s, with more denials than the %d on record", label,
                            JAIL_MOST_EVENTS);
    return expected_count(&past->items) <= EXPECTATION_MOST_PROPOSED ||
           error_refuse(
               err,
               "nothing is ignored for %s: %zu new items are too many to review, and %d is the most.\n"
               "To ignore a whole directory, edit its entry: see stockade.json(5)",
               label, expected_count(&past->items), EXPECTATION_MOST_PROPOSED);
}

static void say_outcome(const struct past_denials *past, const char *label, const struct policy *policy)
{
    const size_t refused = json_array_size(past->refused);
    if (expected_count(&past->items)) {
        say_data_line("Expected of %s from now on, and still denied:", label);
        say_items(&past->items);
    } else if (past->held) {
        say_data_line("Nothing new is ignored for %s: %s has %s already.", label, policy->name,
                      refused ? "the rest" : "all");
    } else if (!refused) {
        say_data_line("No denial of %s is on record in its latest run.", label);
    }
    if (refused)
        say_data_line("Not ignored, and still reported:");
    for (size_t i = 0; i < refused && i < MOST_REFUSALS_SAID; i++) {
        const json_t *denial = json_array_get(past->refused, i);
        const char *target = json_text(denial, "target");
        auto_free char *shown = text_escape(target, strlen(target), TEXT_WORD);
        say_data_line("  %s %.400s: %s", json_text(denial, "access"), shown, json_text(denial, "reason"));
    }
    if (refused > MOST_REFUSALS_SAID)
        say_data_line("  and %zu more, which --json lists", refused - MOST_REFUSALS_SAID);
}

static void report(const struct past_denials *past, const struct subject *subject,
                   const struct policy *policy, bool json)
{
    const bool changed = expected_count(&past->items);
    auto_json json_t *result =
        json_pack("{so so so so so sb}", "name", json_from_bytes(key_of(subject)), "runs",
                  json_from_strv(&past->runs), "accepted", expected_to_json(&past->items) ?: json_object(),
                  "refused", json_incref(past->refused) ?: json_array(), "changed",
                  changed ? json_pack("[o]", json_from_bytes(policy->name)) : json_array(), "moreDenied",
                  past->partial);
    if (json)
        say_json(result);
    else
        say_outcome(past, label_of(subject), policy);
    if (past->partial)
        say(SAY_WARNING, "The jail could not see every denial of that run, so there may be more.");
    if (past->failed)
        say(SAY_WARNING, "A script failed in that run. Ignoring a denial does not mend that.");
    if (changed)
        say(SAY_FAINT, "Saved in %s.", policy->name);
}

static int accept_denials(struct subject *subject, const struct arguments *args, struct error *err)
{
    const bool for_user = arguments_has(args, "user") || subject->outside;
    if ((!subject->count && !subject->is_project &&
         !subject_missing(subject, "Install it first: its denials come from a run", err)) ||
        (for_user && !subject_edit_user(subject, err)))
        return -1;
    struct policy *policy = for_user ? subject->policy.user : &subject->policy;
    auto_expected struct expected held = {0};
    auto_past_denials struct past_denials past = {0};
    expected_add_json(&held, ignored_in(policy, subject));
    const struct past_denials_scene scene = {&subject->user_dirs, subject->outside ? NULL : &subject->project,
                                             &subject->tree, &held};
    if (!(subject->is_project ? gather_own(&scene, &past, err) : gather(subject, &scene, &past, err)) ||
        !check_size(&past, label_of(subject), err))
        return -1;
    auto_json json_t *added = expected_to_json(&past.items);
    expected_add_json(&held, added);
    if (added && !save(policy, subject, &held, err))
        return -1;
    report(&past, subject, policy, arguments_has(args, "json"));
    return past.refused ? ERROR_REFUSED : 0;
}

static int run(const struct arguments *args, struct error *err)
{
    auto_subject struct subject subject = {0};
    if (!subject_open(&subject, args, SUBJECT_TO_EDIT, err))
        return -1;
    if (arguments_has(args, "remove"))
        return remove_entry(&subject, args, err) ? 0 : -1;
    return accept_denials(&subject, args, err);
}

const struct command command_ignore = {
    .name = "ignore",
    .usage = "PACKAGE [--remove] [--user] [--json]\n. [--remove] [--user] [--json]",
    .summary = "expect what a package was last denied: it stays denied, and no longer fails --strict",
    .examples = "stockade ignore some-telemetry\n"
                "stockade ignore some-telemetry --remove\n"
                "stockade ignore .    # the project's own scripts",
    .options =
        (const struct option_spec[]){
            {"remove", NULL, "report all its denials again, but for those that the catalog expects"},
            {"user", NULL, "change only your own settings, which hold in every project"},
            SUBJECT_RELEASE_OPTION,
            {"json", NULL, "print what was accepted and refused, as JSON"},
            {0},
        },
    .run = run,
};
