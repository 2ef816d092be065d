#include "base/str.h"
#include "cli/output/package_text.h"
#include "cli/output/permit_text.h"
#include "cli/output/profile_text.h"
#include "cli/output/say.h"
#include "cli/subject.h"
#include "managers/approvals/apply.h"
#include "managers/mismatch/find.h"
#include "policy/semver.h"
#include "scripts/phase.h"
#include "scripts/prebuilt.h"

struct question {
    const struct catalog *catalog;
    const struct subject *subject;
    const struct uninstalled *uninstalled;
    enum grant_os os;
    json_t *answers;     /* NULL unless the answer is JSON */
    const char *refusal; /* what keeps the package in question unbuilt, or NULL */
};

static const struct {
    const char *key, *words;
} catalog_uses[] = {
    [CATALOG_NO_ENTRY] = {"no-entry", "has no entry"},
    [CATALOG_APPLIED] = {"applied", "applies"},
    [CATALOG_NOT_REGISTRY] = {"not-registry", "is withheld"},
    [CATALOG_OTHER_INTEGRITY] = {"other-integrity", "is withheld"},
    [CATALOG_OTHER_COMMANDS] = {"other-commands", "is for other commands"},
    [CATALOG_DOUBTED_DEPENDENCY] = {"doubted-dependency", "is withheld"},
    [CATALOG_DENIED] = {"denied", "is denied by "},
};

static json_t *to_json(const struct question *question, const struct package_answer *answer)
{
    const struct decision *decision = answer->decision;
    json_t *value = package_text_to_json(answer), *restrictions = json_array();
    auto_strv struct strv lines = {0};
    package_text_restrictions(answer, &lines, restrictions);
    json_t *catalog =
        json_pack("{s:s, s:s*, s:b, s:s*, s:O*}", "status", catalog_uses[decision->catalog_use].key, "band",
                  decision->band, "measured", decision->measured, "unverified", decision->unverified,
                  "unverifiedHosts", decision->unverified_hosts);
    json_object_update_new(
        value, json_pack("{s:s, s:b, s:o*, s:O*, s:o, s:o, s:o}", "os", grant_os_name(question->os),
                         "skipped", decision->skip || question->refusal, "reason",
                         question->refusal ? json_from_bytes(question->refusal) : NULL, "mismatch",
                         answer->package->mismatch, "catalog", catalog, "restrictions", restrictions,
                         "strict", package_text_strict_to_json(answer->policy)));
    return value;
}

static void say_catalog(const struct question *question, const struct decision *decision)
{
    const char *name = question->catalog->path ?: "the built-in catalog";
    const char *use = catalog_uses[decision->catalog_use].words;
    if (!decision->band)
        say(SAY_PLAIN, "  catalog  %s %s", name, use);
    else
        say(SAY_PLAIN, "  catalog  the entry in %s (%s) %s%s%s", name, decision->band, use,
            decision->catalog_use == CATALOG_DENIED ? decision->denied_by : "",
            decision->measured ? "; this version was measured"
            : decision->listed ? ""
                               : "; this version was not measured");
    if (decision->unverified)
        say(SAY_PLAIN, "  catalog  not verified: %s", decision->unverified);
    const char *host;
    const json_t *why;
    json_object_foreach (decision->unverified_hosts, host, why)
        say(SAY_PLAIN, "  catalog  the need for %s is not verified: %s", host, json_string_value(why));
}

static void say_package(const struct package_answer *answer)
{
    const struct tree_package *package = answer->package;
    auto_free char *origin = identity_origin(&package->identity);
    const char *location = uninstalled_location(package);
    say(SAY_PLAIN, "  from     %s%s%s%s", origin, location ? ", at " : "", location ?: "",
        package->identity.commands_unknown ? ", not installed" : "");
    if (package->doubt)
        say(SAY_WARNING, "  from     %s", package->doubt);
    if (package->stray)
        say(SAY_WARNING, "  from     it is no package that the manager installed for this project");
    else if (answer->stale.is_stale)
        say(SAY_WARNING, "  from     " PACKAGE_TEXT_STALE);
    auto_strv struct strv commands = {0};
    package_text_commands(package, &commands);
    strv_foreach (command, &commands)
        say(SAY_PLAIN, "  runs     %s", command);
    auto_free char *mismatch = package->mismatch ? mismatch_describe(package) : NULL;
    if (mismatch)
        say(SAY_WARNING, "  runs     %s", mismatch);
}

static void say_policies(const struct package_answer *answer)
{
    auto_strv struct strv restrictions = {0}, expected = {0};
    auto_json json_t *list = json_array();
    package_text_restrictions(answer, &restrictions, list);
    package_text_expected(answer, &expected);
    if (!permit_is_empty(&answer->decision->from_project))
        say(SAY_PLAIN, "  project  its entry in " POLICY_FILE " applies");
    if (!permit_is_empty(&answer->decision->from_user))
        say(SAY_PLAIN, "  user     its entry in %s applies", answer->policy->user->name);
    strv_foreach (line, &restrictions)
        say(SAY_WARNING, "  policy   %s", line);
    if (package_text_strict(answer->policy))
        say(SAY_PLAIN, "  policy   %s requires --strict", package_text_strict(answer->policy));
    strv_foreach (line, &expected)
        say(SAY_PLAIN, "  ignores  %s", line);
}

/* With one source, the lines above have named it. */
static void say_shares(const struct question *question, const struct decision *decision)
{
    auto_permit struct permit from_catalog = {0};
    permit_add(&from_catalog, &decision->from_catalog, GRANT_BY_CATALOG);
    const struct permit *const shares[] = {&from_catalog, &decision->from_project, &decision->from_user};
    const char *const names[] = {"the catalog", POLICY_FILE, question->subject->policy.user->name};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        count += !permit_is_empty(shares[i]);
    for (size_t i = 0; count > 1 && i < COUNT_OF(shares); i++) {
        if (permit_is_empty(shares[i]))
            continue;
        say(SAY_PLAIN, "Of that, from %s:", names[i]);
        terms_say(shares[i]);
    }
}

static void say_answer(const struct question *question, const struct package_answer *answer)
{
    const struct decision *decision = answer->decision;
    auto_free char *label = package_text_label(answer);
    say(SAY_GOOD, "%s", label);
    say_package(answer);
    say_catalog(question, decision);
    say_policies(answer);
    if (!answer->package->identity.version && !answer->package->location) {
        say(SAY_PLAIN, "To ask about one release, write %s@VERSION", label);
        return;
    }
    if (decision->blocked) {
        say(SAY_WARNING, "An install that holds it is refused: %s blocks it.", decision->denied_by);
    } else if (decision->skip) {
        say(SAY_WARNING, "Its scripts are skipped: %s denies them.", decision->denied_by);
    } else if (question->refusal) {
        say(SAY_WARNING, "Its scripts are skipped: %s.", question->refusal);
    } else {
        say(SAY_PLAIN, "On %s, its scripts get:", grant_os_name(question->os));
        terms_say(&decision->permit);
        say_shares(question, decision);
    }
    strv_foreach (notice, &decision->notices)
        say(notice == decision->info_notice ? SAY_PLAIN : SAY_WARNING, "%s", notice);
}

/* `tree` is the one that the package is of, if any. */
static bool answer(const struct question *asked, const struct tree *tree, const struct tree_package *package,
                   struct staleness stale, struct error *err)
{
    const struct subject *subject = asked->subject;
    auto_free char *refusal = NULL;
    if (!approvals_ask(&subject->project, tree, package, &refusal, err))
        return false;
    struct question question = *asked;
    auto_decision struct decision decision = {0};
    decide(question.catalog, &subject->policy, &package->identity, question.os, &decision);
    prebuilt_permit_mirrors(package, &decision.permit);
    decision_add_remark(&decision);
    question.refusal = !refusal && decision.relays ? DECIDE_RELAY_REASON : refusal;
    subject_describe_links(subject, package->location && tree == &subject->tree ? package : NULL,
                           &package->identity, &decision.permit, &decision.notices);
    const struct package_answer found = {question.catalog, &subject->policy, package, &decision, stale};
    if (question.answers)
        json_array_append_new(question.answers, to_json(&question, &found));
    else
        say_answer(&question, &found);
    return true;
}

static bool answer_each(const struct question *question, const struct tree_package *const *packages,
                        size_t count, struct error *err)
{
    const struct tree *tree = &question->subject->tree;
    const struct staleness *stale = question->uninstalled->stale;
    for (size_t i = 0; i < count; i++)
        if (!answer(question, tree, packages[i],
                    stale ? stale[packages[i] - tree->packages] : (struct staleness){0}, err))
            return false;
    return true;
}

/* Answers for the releases that the lockfile has, and the installed tree lacks. Adds them to `count`. */
static bool answer_locked(const struct question *question, size_t *count, struct error *err)
{
    const struct uninstalled *uninstalled = question->uninstalled;
    for (size_t i = 0; uninstalled->tree == &uninstalled->locked && i < uninstalled->count; i++) {
        if (!phase_names(question->subject->word, uninstalled->packages[i]))
            continue;
        ++*count;
        if (!answer(question, uninstalled->tree, uninstalled->packages[i], (struct staleness){0}, err))
            return false;
    }
    return true;
}

static bool is_restricted(const struct policy *policy, const struct identity *identity)
{
    return restriction_find_block(policy, identity).policy ||
           restriction_find_denial(policy, identity, POLICY_DENY_SCRIPTS).policy ||
           restriction_find_denial(policy, identity, POLICY_DENY_CATALOG).policy;
}

/* As if the project depended on that release directly, with the checksum that its policy expects. */
static bool answer_uninstalled(const struct question *question, const struct subject *subject,
                               struct error *err)
{
    struct semver version;
    struct identity identity = {
        .name = subject->name, .kind = SOURCE_REGISTRY, .direct = true, .commands_unknown = true};
    if (!subject->version && !is_restricted(&subject->policy, &identity))
        return subject_missing(subject, "To ask about a release in the registry, write NAME@VERSION", err);
    if (subject->version && !semver_parse(subject->version, &version))
        return error_input(err, "%s is not installed, and \"%s\" is not a whole version such as 1.2.3",
                           subject->word, subject->version);
    identity.version = subject->version ? subject->version + (subject->version[0] == 'v') : NULL;
    for (const struct policy *policy = &subject->policy; policy && !identity.checksum;
         policy = policy->user) {
        const struct policy_entry *entry = policy_find(policy, subject->name);
        for (size_t i = 0; entry && i < entry->allowance_count; i++)
            if (str_equal(entry->allowances[i].version, identity.version) &&
                policy_allowance_is_akin(&entry->allowances[i], &identity))
                identity.checksum = entry->allowances[i].checksum;
    }
    const struct tree_package absent = {.alias = identity.name, .identity = identity, .role = TREE_INSTALLED};
    return answer(question, &subject->tree, &absent, (struct staleness){0}, err);
}

/* What is installed comes first, unless it only bears the identity of the locked release that was asked
 * about. */
static bool answer_all(const struct question *question, struct error *err)
{
    const struct subject *subject = question->subject;
    const struct staleness *stale = question->uninstalled->stale;
    const bool outdated =
        subject->count && stale && stale[subject->packages[0] - subject->tree.packages].version;
    size_t count = subject->count;
    return (!outdated || answer_locked(question, &count, err)) &&
           answer_each(question, subject->packages, subject->count, err) &&
           (outdated || answer_locked(question, &count, err)) &&
           (count || answer_uninstalled(question, subject, err)) &&
           answer_each(question, subject->namesakes, subject->namesake_count, err);
}

/* What is installed can be explained even if the lockfile is broken. */
static void compare_with_lockfile(const struct subject *subject, struct uninstalled *uninstalled)
{
    struct error unread;
    if (subject->outside || !subject->tree.count ||
        uninstalled_find(&subject->project, &subject->tree, uninstalled, &unread))
        return;
    say(SAY_WARNING, "The lockfile is left out: %s", unread.text);
    uninstalled_free(uninstalled);
}

static bool explain_project(const struct question *question, const struct arguments *args, struct error *err)
{
    const struct subject *subject = question->subject;
    if (arguments_has(args, "catalog"))
        return error_input(err, "--catalog does not go with \".\": a catalog grants only to dependencies");
    if (question->answers) {
        auto_json json_t *whole = profile_text_to_json(subject->project.root, &subject->policy, question->os);
        json_object_set_new(whole, "strict", package_text_strict_to_json(&subject->policy));
        say_json(whole);
    } else {
        profile_text_say(subject->project.root);
        profile_text_say_added(&subject->policy, question->os);
        if (package_text_strict(&subject->policy))
            say(SAY_PLAIN, "%s requires --strict, so a denial fails the project's own scripts too.",
                package_text_strict(&subject->policy));
    }
    return true;
}

static bool explain(const struct arguments *args, struct error *err)
{
    auto_catalog struct catalog catalog = {0};
    auto_subject struct subject subject = {0};
    auto_json json_t *answers = arguments_has(args, "json") ? json_array() : NULL;
    auto_uninstalled struct uninstalled uninstalled = {0};
    struct question question = {.catalog = &catalog,
                                .subject = &subject,
                                .uninstalled = &uninstalled,
                                .answers = answers,
                                .os = grant_os_here()};
    const char *os = arguments_value(args, "os");
    if (os && !grant_os_parse(os, &question.os))
        return error_input(err, "--os takes linux, macos or windows, not \"%s\"", os);
    if (subject_is_project(args))
        return subject_open(&subject, args, SUBJECT_TO_READ, err) && explain_project(&question, args, err);
    if (!catalog_load(&catalog, arguments_value(args, "catalog"), err) ||
        !subject_open(&subject, args, SUBJECT_TO_READ, err))
        return false;
    compare_with_lockfile(&subject, &uninstalled);
    if (!answer_all(&question, err))
        return false;
    if (!answers)
        return true;
    auto_json json_t *first = json_incref(json_array_get(answers, 0));
    json_array_remove(answers, 0);
    json_object_set(first, "others", answers);
    say_json(first);
    return true;
}

static int run(const struct arguments *args, struct error *err)
{
    return explain(args, err) ? 0 : -1;
}

const struct command command_explain = {
    .name = "explain",
    .usage = "PACKAGE[@VERSION] [--catalog FILE] [--os OS] [--json]\n. [--os OS] [--json]",
    .summary = "show what a package's scripts, or the project's own, may do, and why",
    .examples = "stockade explain some-addon\n"
                "stockade explain some-addon@1.2.3 --os macos --json\n"
                "stockade explain .",
    .options =
        (const struct option_spec[]){
            {"catalog", "FILE", "use this catalog in place of the built-in one"},
            {"os", "linux|macos|windows", "resolve the grant for that system (default: this one)"},
            SUBJECT_RELEASE_OPTION,
            {"json", NULL, "print the answer as JSON"},
            {0},
        },
    .run = run,
};
