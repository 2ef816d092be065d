#include "base/str.h"
#include "cli/output/permit_text.h"
#include "cli/output/say.h"
#include "cli/subject.h"
#include "managers/approvals/apply.h"
#include "policy/decide.h"
#include "policy/edit.h"
#include "policy/host.h"
#include "policy/unwritable.h"

struct request {
    const struct arguments *args;
    struct subject subject;
    bool any_version;
    bool grants;        /* some flag names a capability */
    struct strv lifted; /* the names whose denial was lifted */
};

static bool read_paths(const struct request *request, const struct anchors *anchors, const char *flag,
                       struct strv *paths, struct error *err)
{
    auto_strv struct strv typed = {0};
    arguments_values(request->args, flag, &typed);
    strv_foreach (text, &typed) {
        char *path = anchor_from_user(anchors, text, err);
        if (!path)
            return error_wrap(err, "--%s", flag);
        strv_take(paths, path);
        if (str_equal(flag, "write") && unwritable_at(anchors, path) &&
            !arguments_has(request->args, "remove"))
            return error_input(err, "--write: cannot grant \"%s\": " UNWRITABLE_REASON, text);
        auto_free char *absolute = anchor_expand(anchors, path);
        if (!absolute && anchors->deps && str_starts(path, anchor_prefix(ANCHOR_DEP)) &&
            !arguments_has(request->args, "remove"))
            return error_input(err, "--%s: %s is not in an installed dependency of %s", flag, text,
                               request->subject.word);
    }
    return true;
}

/*
 * The grant that the flags describe, except --any-host. Paths are anchored for `package`, which may be NULL.
 */
static bool read_grant(const struct request *request, const struct tree_package *package, struct grant *grant,
                       struct error *err)
{
    auto_script_anchors struct script_anchors found;
    subject_anchors(&request->subject, package, &found);
    if (!read_paths(request, &found.anchors, "read", &grant->read_paths, err) ||
        !read_paths(request, &found.anchors, "write", &grant->write_paths, err))
        return false;
    auto_strv struct strv hosts = {0};
    arguments_values(request->args, "host", &hosts);
    strv_foreach (typed, &hosts) {
        char *host = host_canonical(typed, err);
        if (!host)
            return error_wrap(err, "--host");
        strv_take(&grant->hosts, host);
    }
    arguments_values(request->args, "env", &grant->env);
    strv_foreach (name, &grant->env)
        if (!grant_check_env(name, GRANT_BY_USER, err))
            return error_wrap(err, "--env");
    arguments_values(request->args, "bin", &grant->bins);
    strv_foreach (name, &grant->bins)
        if (!grant_check_bin(name, err))
            return error_wrap(err, "--bin");
    grant_fit_scopes(grant);
    grant_tidy(grant);
    return true;
}

static bool add_for(struct request *request, const struct tree_package *package, struct error *err)
{
    auto_grant struct grant grant = {0};
    if (!read_grant(request, package, &grant, err))
        return false;
    const struct identity *binding = package && !request->any_version ? &package->identity : NULL;
    struct policy_entry *entry = policy_find_or_add(&request->subject.policy,
                                                    package ? package->identity.name : request->subject.name);
    edit_allow(entry, binding, &grant);
    edit_allow(entry, binding, &(struct grant){.network = arguments_has(request->args, "any-host")});
    return true;
}

static bool means_every_version(const struct subject *subject)
{
    return !subject->version && subject_is_installable(subject);
}

/* Whether an allowance is bound to the very release that the word picks. */
static bool is_picked(const struct subject *subject, const struct policy_allowance *allowance)
{
    for (size_t i = 0; i < subject->count; i++)
        if (!allowance->any_version && policy_allowance_fits(allowance, &subject->packages[i]->identity))
            return true;
    return subject->version && str_equal(allowance->version, subject->version);
}

static bool remove_for(struct request *request, const struct tree_package *package, struct error *err)
{
    const struct subject *subject = &request->subject;
    auto_grant struct grant grant = {0};
    if (!read_grant(request, package, &grant, err))
        return false;
    struct policy_entry *entry =
        policy_find(&subject->policy, package ? package->identity.name : subject->name);
    if (!entry)
        return true;
    const bool all = means_every_version(subject) &&
                     (!package || str_equal(entry->name, identity_trusted_name(&package->identity)));
    for (size_t i = 0; i < entry->allowance_count; i++) {
        struct policy_allowance *allowance = &entry->allowances[i];
        if (!all && !is_picked(subject, allowance))
            continue;
        edit_revoke(allowance, &grant);
        edit_revoke(allowance, &(struct grant){.network = arguments_has(request->args, "any-host")});
        if (!request->grants)
            policy_allowance_free(allowance);
    }
    edit_drop_empty(entry);
    if (all && !request->grants)
        free(TAKE(entry->notes));
    return true;
}

static bool fits_installed(const struct tree *tree, const char *name,
                           const struct policy_allowance *allowance)
{
    for (size_t i = 0; i < tree->count; i++)
        if (str_equal(tree->packages[i].identity.name, name) &&
            policy_allowance_fits(allowance, &tree->packages[i].identity))
            return true;
    return false;
}

static bool has_fitting_allowance(const struct policy_entry *entry, size_t count,
                                  const struct identity *identity)
{
    for (size_t i = 0; i < count; i++)
        if (policy_allowance_fits(&entry->allowances[i], identity))
            return true;
    return false;
}

/*
 * Gives each package that has no allowance the allowances of releases that are no longer installed; or, if
 * there are none, those of its other installed versions. The outdated allowances are then removed.
 */
static void renew_allowances(const struct subject *subject, struct policy_entry *entry)
{
    const size_t before = entry->allowance_count;
    bool outdated = false;
    for (size_t i = 0; i < before; i++)
        outdated |= !fits_installed(&subject->tree, entry->name, &entry->allowances[i]);
    for (size_t p = 0; p < subject->count; p++) {
        const struct identity *identity = &subject->packages[p]->identity;
        if (!str_equal(identity->name, entry->name) || has_fitting_allowance(entry, before, identity))
            continue;
        for (size_t i = 0; i < before; i++)
            if (!outdated || !fits_installed(&subject->tree, entry->name, &entry->allowances[i]))
                edit_rebind(entry, i, identity);
    }
    for (size_t i = 0; entry->allowance_count > before && i < before; i++)
        if (!entry->allowances[i].any_version &&
            !fits_installed(&subject->tree, entry->name, &entry->allowances[i]))
            policy_allowance_free(&entry->allowances[i]);
    edit_drop_empty(entry);
}

static void bind_to_any_version(struct policy_entry *entry)
{
    for (size_t i = 0, before = entry->allowance_count; i < before; i++) {
        if (str_equal(entry->allowances[i].origin, source_kind_name(SOURCE_REGISTRY))) {
            edit_rebind(entry, i, NULL);
            policy_allowance_free(&entry->allowances[i]);
        }
    }
    edit_drop_empty(entry);
}

static void rebind(const struct request *request)
{
    const struct subject *subject = &request->subject;
    struct policy_entry *entry =
        policy_find(&subject->policy, subject->count ? subject->packages[0]->identity.name : subject->name);
    if (entry && request->any_version)
        bind_to_any_version(entry);
    else if (entry)
        renew_allowances(subject, entry);
}

/*
 * A grant lifts a denial of the scripts, since it would be useless otherwise. A denial of the catalog's entry
 * is lifted only if the command asks for nothing else.
 */
static void lift_denial(struct request *request, struct policy_entry *entry)
{
    const bool removing = arguments_has(request->args, "remove");
    const bool bare =
        !request->grants && (removing ? means_every_version(&request->subject) : !request->any_version);
    if (!entry || !entry->denial || !(bare || (!removing && entry->denial == POLICY_DENY_SCRIPTS)))
        return;
    entry->denial = POLICY_NOT_DENIED;
    strv_add(&request->lifted, entry->name);
}

static bool check_packages(const struct request *request, struct error *err)
{
    const struct subject *subject = &request->subject;
    const struct policy_entry *entry = policy_find(&subject->policy, subject->name);
    const bool lifts = !request->grants && entry && entry->denial;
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
        const struct strv *links = &subject->packages[i]->links;
        strv_addf(&places, "%s (%s)", links->count ? links->items[0] : subject->packages[i]->location,
                  origin);
        strv_addf(&origins, "%s %s", identity->name, origin);
    }
    strv_sort_unique(&origins);
    auto_free char *list = strv_join(&places, "\n");
    return origins.count < 2 || (lifts && !request->any_version) ||
           error_input(err, "different packages go by %s. Name one by its place:\n%s", subject->word, list);
}

static bool edit(struct request *request, struct error *err)
{
    const struct subject *subject = &request->subject;
    const bool removing = arguments_has(request->args, "remove");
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
        lift_denial(request, policy_find(&subject->policy, key));
    if (!removing && !request->grants && !request->lifted.count)
        rebind(request);
    return true;
}

static void say_terms(const struct subject *subject, const struct tree_package *package,
                      const struct identity *identity, struct strv *told)
{
    auto_decision struct decision decision = {0};
    decide(&(struct catalog){0}, &subject->policy, identity, GRANT_LINUX, &decision);
    auto_free char *label = identity_label(identity);
    if (strv_has(told, label))
        return;
    strv_add(told, label);
    if (decision.skip) {
        say(SAY_WARNING, POLICY_FILE " skips the scripts of %s.", label);
        return;
    }
    say(SAY_GOOD, "Apart from its catalog entry, %s gets:", label);
    terms_say(&decision.from_project);
    subject_describe_links(subject, package, identity, &decision.from_project, &decision.notices);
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

static void report(const struct request *request, bool changed)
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
        const struct tree_package *other = subject->namesakes[i];
        say(SAY_WARNING, "Another package goes by that name, and was left out. To mean that one, write %s",
            other->links.count ? other->links.items[0] : other->location);
    }
    say(SAY_FAINT,
        changed ? "Saved in " POLICY_FILE ". To apply it: stockade build" : POLICY_FILE " is unchanged.");
}

static void request_free(struct request *request)
{
    subject_free(&request->subject);
    strv_free(&request->lifted);
}

static int run(const struct arguments *args, struct error *err)
{
    static const char *const capabilities[] = {"read", "write", "host", "any-host", "env", "bin"};
    AUTO(request_free)
    struct request request = {.args = args, .any_version = arguments_has(args, "any-version")};
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        request.grants |= arguments_has(args, capabilities[i]);
    if (!subject_open(&request.subject, args, SUBJECT_TO_EDIT, err))
        return -1;
    auto_json json_t *before = policy_to_json(&request.subject.policy);
    if (!edit(&request, err))
        return -1;
    auto_json json_t *after = policy_to_json(&request.subject.policy);
    const bool changed = !json_equal(before, after);
    if (changed && !policy_save(&request.subject.policy, request.subject.project.root, err))
        return -1;
    report(&request, changed);
    return 0;
}

const struct command command_allow = {
    .name = "allow",
    .usage = "PACKAGE [OPTION...]",
    .summary = "let a package's install scripts do more, in this project's " POLICY_FILE,
    .examples = "stockade allow some-hook-installer --write .git/hooks\n"
                "stockade allow some-browser --host cdn.example.com --write ~/.cache/some-browser/\n"
                "stockade allow some-browser --env BROWSER_MIRROR --any-version\n"
                "stockade allow some-browser --remove --host cdn.example.com\n"
                "stockade allow some-addon    # lift a denial, or renew a grant after an upgrade",
    .options =
        (const struct option_spec[]){
            {"read", "PATH", "read a file or directory: relative to the project, or under ~/"},
            {"write", "PATH", "write one; it need not exist yet"},
            {"host", "HOST[:PORT]", "connect to a host, on ports 443 and 80 unless one is given"},
            {"any-host", NULL, "connect to any public host"},
            {"env", "NAME", "see a variable; if it holds a URL, connect to that host too"},
            {"bin", "NAME", "let its bin of that name take the place of a program in PATH"},
            {"any-version", NULL, "bind the grant to the registry's name, not to the installed release"},
            {"remove", NULL, "take back what the other options name, or with none the whole entry"},
            {0},
        },
    .run = run,
};
