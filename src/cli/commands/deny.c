#include "base/text.h"
#include "cli/output/say.h"
#include "cli/package_word.h"
#include "cli/subject.h"

#include <string.h>

static bool check_word(const struct subject *subject, struct error *err)
{
    auto_package_range struct package_range named = {0}, absent = {0};
    if (subject->is_project)
        return error_input(err, "a policy does not deny the project's own scripts.\n"
                                "To take back what they were allowed: stockade allow . --remove\n"
                                "To install with no scripts at all: stockade install -- --ignore-scripts");
    return (!subject->version || package_range_parse(&named, subject->word, err)) &&
           (subject->count ||
            (subject_is_installable(subject) ? package_word_parse(&absent, subject->word, err)
                                             : subject_missing(subject, "Give the name of a package", err)));
}

static void report(const struct subject *subject, const struct policy *policy, const struct strv *keys,
                   bool only_catalog)
{
    struct error absence;
    if (!subject->count && !subject_missing(subject, "", &absence))
        say(SAY_WARNING, "%.*s", (int)strcspn(absence.text, "\n"), absence.text);
    strv_foreach (key, keys)
        say(SAY_GOOD,
            only_catalog ? "%s's scripts run, with no grant from the catalog." : "%s's scripts are skipped.",
            key);
    auto_free char *word = text_shell_word(subject->word);
    say(SAY_FAINT, "Saved in %s. To undo it: stockade allow %s%s%s", policy->name, word,
        subject->release                 ? " --release "
        : policy == subject->policy.user ? " --user"
                                         : "",
        subject->release ?: "");
}

static bool deny(const struct arguments *args, struct error *err)
{
    auto_subject struct subject subject = {0};
    if (!subject_open(&subject, args, SUBJECT_TO_EDIT, err) || !check_word(&subject, err))
        return false;
    const bool only_catalog = arguments_has(args, "catalog-grant");
    auto_strv struct strv names = {0}, keys = {0};
    for (size_t i = 0; i < subject.count; i++)
        strv_add_once(&names, identity_trusted_name(&subject.packages[i]->identity));
    if (!subject.count || subject.namesake_count)
        strv_add_once(&names, subject.name);
    const bool for_user = arguments_has(args, "user") || subject.outside;
    if (for_user && !subject_edit_user(&subject, err))
        return false;
    struct policy *policy = for_user ? subject.policy.user : &subject.policy;
    strv_foreach (name, &names) {
        struct policy_entry *entry = policy_find_or_add_range(policy, name, subject.version);
        entry->denial = only_catalog ? POLICY_DENY_CATALOG : POLICY_DENY_SCRIPTS;
        strv_take(&keys, policy_entry_key(entry));
    }
    if (!policy_save(policy, err))
        return false;
    report(&subject, policy, &keys, only_catalog);
    auto_json json_t *result = json_pack("{so ss so}", "file", json_from_bytes(policy->file), "deny",
                                         only_catalog ? "catalog" : "scripts", "keys", json_from_strv(&keys));
    if (arguments_has(args, "json"))
        say_json(result);
    return true;
}

static int run(const struct arguments *args, struct error *err)
{
    return deny(args, err) ? 0 : -1;
}

const struct command command_deny = {
    .name = "deny",
    .usage = "PACKAGE[@RANGE] [--catalog-grant] [--user] [--json]",
    .summary = "skip a package's install scripts, or only withhold its catalog entry",
    .examples = "stockade deny some-telemetry\n"
                "stockade deny 'some-tool@>=2.1.0'\n"
                "stockade deny some-hook-installer --catalog-grant",
    .options =
        (const struct option_spec[]){
            {"catalog-grant", NULL, "run its scripts, but without what the catalog grants"},
            SUBJECT_RELEASE_OPTION,
            {"user", NULL, "save it in your own settings, for every project"},
            {"json", NULL, "print what was saved as JSON"},
            {0},
        },
    .run = run,
};
