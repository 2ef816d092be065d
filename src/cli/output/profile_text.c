#include "cli/output/profile_text.h"

#include "cli/output/permit_text.h"
#include "cli/output/say.h"
#include "policy/decide.h"

static const char *const given[] = {
    "the project, to read and write: its .env, its git hooks and node_modules too",
    "the toolchain, your home and its caches",
    "your ordinary variables, and the terminal",
    "the network, and this machine's loopback",
};

static const char *const withheld[] = {
    "the well-known secrets of your home, and the tokens in npm's and git's settings (--read)",
    "variables that hold a credential, by their name or their value (--env)",
    "writes to what runs later: shell start-up files and the like, and CI workflows (--write)",
    "the sockets of agents, Docker and D-Bus (--write)",
    "link-local addresses, where a cloud hands out credentials, and Docker's ports (--host)",
    "other processes, and Stockade's own files, its policies among them",
};

static void say_lines(const char *heading, const char *const *lines, size_t count)
{
    say(SAY_PLAIN, "%s", heading);
    for (size_t i = 0; i < count; i++)
        say(SAY_PLAIN, "  %s", lines[i]);
}

void profile_text_say(const char *root)
{
    say(SAY_GOOD, "The project's own scripts, and `stockade exec`, in %s", root);
    say_lines("The project's profile gives:", given, COUNT_OF(given));
    say_lines("It withholds, with the option of `stockade allow .` that lifts a part:", withheld,
              COUNT_OF(withheld));
}

void profile_text_say_added(const struct policy *policy, enum grant_os os)
{
    auto_profile_decision struct profile_decision decision;
    decide_profile(policy, os, &decision);
    const struct permit *const shares[] = {&decision.from_project, &decision.from_user};
    const char *const names[] = {POLICY_FILE, policy->user->name};
    for (size_t i = 0; i < COUNT_OF(shares); i++) {
        if (permit_is_empty(shares[i]))
            continue;
        say(SAY_GOOD, "To the project's profile, %s adds:", names[i]);
        terms_say(shares[i]);
    }
    if (permit_is_empty(&decision.permit))
        say(SAY_PLAIN, "No policy adds anything to the project's profile.");
    if (decision.unconfined_by)
        say(SAY_WARNING,
            "%s runs the project's own scripts unconfined, with all your credentials. `stockade exec` stays "
            "confined. To undo it: stockade allow . --remove --unconfined",
            decision.unconfined_by);
}

json_t *profile_text_to_json(const char *root, const struct policy *policy, enum grant_os os)
{
    auto_profile_decision struct profile_decision decision;
    decide_profile(policy, os, &decision);
    return json_pack("{ss so ss ss sb so s{so so} so}", "name", ".", "path", json_from_bytes(root), "profile",
                     "project", "os", grant_os_name(os), "unconfined", decision.unconfined_by != NULL,
                     "grant", permit_to_json(&decision.permit), "grants", "project",
                     permit_to_json(&decision.from_project), "user", permit_to_json(&decision.from_user),
                     "notices", json_from_strv(&decision.notices));
}
