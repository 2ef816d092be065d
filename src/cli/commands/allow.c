#include "base/str.h"
#include "cli/allow_grant.h"
#include "cli/allow_project.h"
#include "cli/allow_renew.h"
#include "cli/output/permit_text.h"
#include "cli/output/say.h"
#include "cli/subject.h"
#include "managers/approvals/apply.h"
#include "os/disk_path.h"
#include "policy/decide.h"
#include "policy/edit.h"
#include "policy/package_range.h"

/* One of the two policies. */
struct target {
    struct policy *policy;
    bool open;    /* the flags let the command change it */
    bool granted; /* a part of the grant goes there */
    bool changed;
};

enum {
    OF_USER,
    OF_PROJECT,
    TARGETS
};

struct request {
    const struct arguments *args;
    struct subject subject;
    struct target targets[TARGETS];
    bool any_version, removing;
    bool grants;        /* some flag names a capability */
    struct strv lifted; /* the names whose denial was lifted */
};

static void add_to(const struct request *request, struct target *target, const struct tree_package *package,
                   const struct grant *grant)
{
    const struct identity *binding = package && !request->any_version ? &package->identity : NULL;
    const char *name = package ? package->identity.name : request->subject.name;
    edit_allow(policy_find_or_add(target->policy, name), binding, grant);
    target->granted |= !grant_is_empty(grant);
}

static bool add_for(struct request *request, const struct tree_package *package, struct error *err)
{
    auto_grant struct grant grant = {0}, absolute = {0};
    if (!allow_grant_read(request->args, &request->subject, package, &grant, err))
        return false;
    struct target *user = &request->targets[OF_USER], *project = &request->targets[OF_PROJECT];
    if (user->open && project->open)
        edit_split(&grant, &absolute);
    const bool for_user = grant_has_paths(&absolute) || !project->open;
    if (for_user && !request->subject.user_locked && !subject_edit_user(&request->subject, err))
        return false;
    struct target *usual = project->open ? project : user;
    add_to(request, user, package, &absolute);
    add_to(request, usual, package, &grant);
    add_to(request, usual, package, &(struct grant){.network = arguments_has(request->args, "any-host")});
    return true;
}

static bool means_every_version(const struct subject *subject)
{
    return !subject->version && !subject->release && subject_is_installable(subject);
}

/* Whether an allowance is bound to the very release that the word picks. */
static bool is_picked(const struct subject *subject, const struct policy_allowance *allowance)
{
    for (size_t i = 0; i < subject->count; i++)
        if (!allowance->any_version && policy_allowance_fits(allowance, &subject->packages[i]->identity))
            return true;
    return subject->version && str_equal(allowance->version, subject->version);
}

static void remove_from(const struct request *request, const struct policy *policy,
                        const struct tree_package *package, const struct grant *grant)
{
    const struct subject *subject = &request->subject;
    struct policy_entry *entry = policy_find(policy, package ? package->identity.name : subject->name);
    if (!entry)
        return;
    const bool all = means_every_version(subject) &&
                     (!package || str_equal(entry->name, identity_trusted_name(&package->identity)));
    for (size_t i = 0; i < entry->allowance_count; i++) {
        struct policy_allowance *allowance = &entry->allowances[i];
        if (!all && !is_picked(subject, allowance))
            continue;
        edit_revoke(allowance, grant);
        edit_revoke(allowance, &(struct grant){.network = arguments_has(request->args, "any-host")});
        if (!request->grants)
            policy_allowance_free(allowance);
    }
    edit_drop_empty(entry);
    if (all && !request->grants)
        json_decref(TAKE(entry->ignored));
    if (all && !request->grants && !entry->blocked)
        free(TAKE(entry->notes));
}

static bool remove_for(struct request *request, const struct tree_package *package, struct error *err)
{
    auto_grant struct grant grant = {0};
    if (!allow_grant_read(request->args, &request->subject, package, &grant, err))
        return false;
    for (size_t i = 0; i < TARGETS; i++)
        if (request->targets[i].open)
            remove_from(request, request->targets[i].policy, package, &grant);
    return true;
}

static void rebind(const struct request *request, const struct policy *policy)
{
    const struct subject *subject = &request->subject;
    struct policy_entry *entry =
        policy_find(policy, subject->count ? subject->packages[0]->identity.name : subject->name);
    if (entry && request->any_version)
        allow_loosen(entry);
    else if (entry)
        (policy == subject->policy.user ? allow_renew_shared : allow_renew)(subject, entry);
}

/* A denial of other versions than the word picks, as after an advisory, stands. */
static bool is_meant(const struct request *request, const struct policy_entry *entry)
{
    const struct subject *subject = &request->subject;
    if (!entry->range || str_equal(entry->range, subject->version) ||
        (means_every_version(subject) && (request->removing || (!subject->count && !request->any_version))))
        return true;
    for (size_t i = 0; i < subject->count; i++)
        if (package_range_covers(entry->range, subject->packages[i]->identity.version))
            return true;
    return false;
}

/*
 * A grant lifts a denial of the scripts in its own policy, since it would be useless otherwise. A denial of
 * the catalog's entry is lifted only if the command asks for nothing else.
 */
static void lift_denials(struct request *request, const struct target *target, const char *name)
{
    const bool removing = request->removing;
    const bool bare =
        !request->grants && (removing ? means_every_version(&request->subject) : !request->any_version);
    const bool granted = !removing && (target->granted || !request->grants);
    size_t count;
    struct policy_entry *entries = policy_find_all(target->policy, name, &count);
    for (size_t i = 0; target->open && i < count; i++) {
        struct policy_entry *entry = &entries[i];
        if (!entry->denial || !is_meant(request, entry) ||
            !(bare || (granted && entry->denial == POLICY_DENY_SCRIPTS)))
            continue;
        entry->denial = POLICY_NOT_DENIED;
        auto_free char *key = policy_entry_key(entry);
        strv_add_once(&request->lifted, key);
    }
}

static bool check_packages(const struct request *request, struct error *err)
{
    const struct subject *subject = &request->subject;
    bool lifts = false;
    for (const struct target *target = request->targets; target < request->targets + TARGETS; target++) {
        size_t count;
        const struct policy_entry *entries = policy_find_all(target->policy, subject->name, &count);
        for (size_t i = 0; target->open && !request->grants && i < count; i++)
            lifts |= entries[i].denial && is_meant(request, &entries[i]);
    }
    if (!subject->count && !lifts && !(request->any_version && subject_is_installable(subject)))
        return subject_missing(
            subject, "A grant is bound to the installed release. Install it, or add --any-version", err);
    auto_strv struct strv origins = {0}, places = {0};
    for (size_t i = 0; i < subject->count; i++) {
        const struct identity *identity = &subject->packages[i]->identity;
        auto_free char *origin = identity_origin(identity);
        if (request->any_version && identity->kind != SOURCE_REGISTRY)
            return error_input(err, "--any-version is for the registry's packages, and %s is from %s",
                               subject->word, origin);
        auto_free char *word = subject_word_for(subject->packages[i]);
        strv_addf(&places, "%s (%s)", word, origin);
        strv_addf(&origins, "%s %s", identity->name, origin);
    }
    strv_sort_unique(&origins);
    auto_free char *list = strv_join(&places, "\n");
    return origins.count < 2 || (lifts && !request->any_version) ||
           error_input(err, "different packages go by %s. Name one by its %s:\n%s", subject->word,
                       subject->outside ? "ID" : "place", list);
}

static bool edit(struct request *request, struct error *err)
{
    const struct subject *subject = &request->subject;
    const bool removing = request->removing;
    if (!removing && !check_packages(request, err))
        return false;
    for (size_t i = 0; i < (subject->count ?: 1); i++)
        if (!(removing ? remove_for : add_for)(request, subject->count ? subject->packages[i] : NULL, err))
            return false;
    auto_strv struct strv keys = {0};
    for (size_t i = 0; i < subject->count; i++)
        strv_add_once(&keys, identity_trusted_name(&subject->packages[i]->identity));
    strv_add_once(&keys, subject->name);
    strv_foreach (key, &keys)
        for (size_t i = 0; i < TARGETS; i++)
            lift_denials(request, &request->targets[i], key);
    for (size_t i = 0; i < TARGETS && !removing && !request->grants && !request->lifted.count; i++)
        if (request->targets[i].open)
            rebind(request, request->targets[i].policy);
    return true;
}

static void say_terms(const struct subject *subject, const struct tree_package *package,
                      const struct identity *identity, struct strv *told)
{
    auto_decision struct decision decision = {0};
    decide(&(struct catalog){0}, &subject->policy, identity, grant_os_here(), &decision);
    auto_free char *label = identity_label(identity);
    if (strv_has(told, label))
        return;
    strv_add(told, label);
    if (decision.skip) {
        say(SAY_WARNING,
            decision.blocked ? "%s blocks %s, and no grant lifts that." : "%s skips the scripts of %s.",
            decision.denied_by, label);
        return;
    }
    say(SAY_GOOD, "Apart from its catalog entry, %s gets:", label);
    terms_say(&decision.permit);
    subject_describe_links(subject, package, identity, &decision.permit, &decision.notices);
    strv_foreach (notice, &decision.notices)
        say(SAY_WARNING, "%s", notice);
}

/* A grant is no approval. The grant is saved by now, so a list that cannot be read is left for an install. */
static void say_refusal(const struct subject *subject, const struct tree_package *package)
{
    auto_free char *refusal = NULL;
    struct error unread;
    if (approvals_ask(&subject->project, &subject->tree, package, &refusal, &unread) && refusal)
        say(SAY_WARNING, "The scripts of %s are still skipped: %s.",
            package->identity.commands_unknown ? package->alias : package->location, refusal);
}

static void report(const struct request *request)
{
    const struct subject *subject = &request->subject;
    auto_strv struct strv told = {0};
    strv_foreach (name, &request->lifted)
        say(SAY_WARNING, "%s is no longer denied.", name);
    for (size_t i = 0; i < subject->count; i++) {
        say_terms(subject, subject->packages[i], &subject->packages[i]->identity, &told);
        say_refusal(subject, subject->packages[i]);
    }
    if (!subject->count) {
        const struct tree_package absent = {.alias = subject->name,
                                            .identity = {.name = subject->name,
                                                         .version = subject->version,
                                                         .kind = SOURCE_REGISTRY,
                                                         .commands_unknown = true}};
        say_terms(subject, NULL, &(struct identity){.name = subject->name, .kind = SOURCE_REGISTRY}, &told);
        say_refusal(subject, &absent);
    }
    for (size_t i = 0; i < subject->namesake_count; i++) {
        auto_free char *word = subject_word_for(subject->namesakes[i]);
        say(SAY_WARNING, "Another package goes by that name, and was left out. To mean that one, write %s",
            word);
    }
    const struct target *user = &request->targets[OF_USER], *project = &request->targets[OF_PROJECT];
    if (user->changed)
        say(SAY_FAINT, "Saved in %s, which holds for you alone, in every project.%s", user->policy->name,
            project->changed   ? ""
            : subject->outside ? " To apply it, repeat the command that installs the package."
                               : " To apply it: stockade build");
    if (project->changed)
        say(SAY_FAINT, "Saved in " POLICY_FILE ". To apply it: stockade build");
    else if (!user->changed)
        say(SAY_FAINT, "%s is unchanged.", (project->open && !user->granted ? project : user)->policy->name);
}

static void request_free(struct request *request)
{
    subject_free(&request->subject);
    strv_free(&request->lifted);
}

static bool open_targets(struct request *request, struct error *err)
{
    struct subject *subject = &request->subject;
    const bool only_user = arguments_has(request->args, "user"),
               only_project = arguments_has(request->args, "project");
    if (arguments_has(request->args, "unconfined"))
        return error_input(
            err, "a dependency's scripts never run unconfined. --unconfined is for the project's own: "
                 "stockade allow . --unconfined");
    if (!subject_open(subject, request->args, SUBJECT_TO_EDIT, err))
        return false;
    if (!request->removing)
        subject_follow_lockfile(subject, !request->grants && !request->any_version);
    if (only_project && subject->outside)
        return error_input(
            err, subject->release ? "--release goes to your own settings, so --project cannot go with it"
                                  : "--project needs a project, and there is no package.json here or above");
    request->targets[OF_USER] = (struct target){.policy = subject->policy.user, .open = !only_project};
    request->targets[OF_PROJECT] =
        (struct target){.policy = &subject->policy, .open = !only_user && !subject->outside};
    /* Its directory is made only for a grant that goes there. */
    return only_project || !path_is_directory(subject->user_dirs.config) || subject_edit_user(subject, err);
}

static bool save(struct target *target, const json_t *before, struct error *err)
{
    auto_json json_t *after = policy_to_json(target->policy);
    target->changed = !json_equal(before, after);
    return !target->changed || policy_save(target->policy, err);
}

static bool allow_package(const struct arguments *args, struct strv *changed, struct error *err)
{
    static const char *const capabilities[] = {"read", "write", "host", "any-host", "env", "bin"};
    AUTO(request_free)
    struct request request = {.args = args,
                              .any_version = arguments_has(args, "any-version"),
                              .removing = arguments_has(args, "remove")};
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        request.grants |= arguments_has(args, capabilities[i]);
    if (!open_targets(&request, err))
        return false;
    auto_json json_t *of_user = policy_to_json(request.subject.policy.user),
                     *of_project = policy_to_json(&request.subject.policy);
    if (!edit(&request, err) || !save(&request.targets[OF_USER], of_user, err) ||
        !save(&request.targets[OF_PROJECT], of_project, err))
        return false;
    for (size_t i = 0; i < TARGETS; i++)
        if (request.targets[i].changed)
            strv_add(changed, request.targets[i].policy->name);
    report(&request);
    return true;
}

static int run(const struct arguments *args, struct error *err)
{
    if (arguments_has(args, "user") && arguments_has(args, "project")) {
        error_input(err, "give either --user or --project");
        return -1;
    }
    auto_strv struct strv changed = {0};
    if (!(subject_is_project(args) ? allow_project : allow_package)(args, &changed, err))
        return -1;
    auto_json json_t *result = json_pack("{so}", "changed", json_from_strv(&changed));
    if (arguments_has(args, "json"))
        say_json(result);
    return 0;
}

const struct command command_allow = {
    .name = "allow",
    .usage = "PACKAGE [OPTION...]\n. [OPTION...] [--unconfined]",
    .summary =
        "let a package's scripts, or the project's own, do more, in " POLICY_FILE " or your own settings",
    .examples = "stockade allow some-hook-installer --write .git/hooks\n"
                "stockade allow some-browser --host cdn.example.com --write ~/.cache/some-browser/\n"
                "stockade allow some-browser --env BROWSER_MIRROR --any-version\n"
                "stockade allow some-addon --read /opt/sdk    # goes in your own settings\n"
                "stockade allow some-browser --remove --host cdn.example.com\n"
                "stockade allow some-addon    # lift a denial, or renew a grant after an upgrade\n"
                "stockade allow . --env SENTRY_AUTH_TOKEN    # the project's own scripts, and exec",
    .options =
        (const struct option_spec[]){
            {"read", "PATH", "read a file or directory: relative to the project, under ~/, or absolute"},
            {"write", "PATH", "write one; it need not exist yet"},
            {"host", "HOST[:PORT]", "connect to a host, on ports 443 and 80 unless one is given"},
            {"any-host", NULL, "connect to any public host"},
            {"env", "NAME", "see a variable; if it holds a URL, connect to that host too"},
            {"bin", "NAME", "let its bin of that name take the place of a program in PATH"},
            {"unconfined", NULL, "with \".\": run the project's own scripts with no jail"},
            {"any-version", NULL, "bind the grant to the registry's name, not to the installed release"},
            SUBJECT_RELEASE_OPTION,
            {"project", NULL,
             "change only " POLICY_FILE ", even for a path outside the project and the home"},
            {"user", NULL, "change only your own settings, which hold for a package in every project"},
            {"remove", NULL, "take back what the other options name, or with none the whole entry"},
            {"json", NULL, "print the files that were changed, as JSON"},
            {0},
        },
    .run = run,
};
