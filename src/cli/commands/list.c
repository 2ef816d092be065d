#include "managers/approvals/list.h"
#include "cli/command.h"
#include "cli/output/roster_text.h"
#include "cli/output/say.h"
#include "managers/manager.h"

/* What bears on the whole answer. */
static void list_notices(const struct project *project, const struct tree *tree, struct strv *notices)
{
    strv_add_all(notices, &project->warnings);
    strv_add_all(notices, &tree->warnings);
    if (approvals_version_was_assumed(project))
        strv_addf(
            notices,
            "%s tells no version here, so the list of approved packages is read as version %s would read it.",
            project->manager->command, project->manager->program.assumed);
}

static bool list(const struct arguments *args, struct error *err)
{
    auto_user_dirs struct user_dirs user_dirs = {0};
    auto_project struct project project = {.untrusted = true};
    auto_catalog struct catalog catalog = {0};
    auto_policy struct policy policy = {0};
    auto_roster struct roster roster = {0};
    const struct roster_request request = {&project, &catalog, &policy, &user_dirs};
    if (!arguments_expect(args, 0, 0, "", err) || !user_dirs_find(&user_dirs, err) ||
        !catalog_load(&catalog, arguments_value(args, "catalog"), err) ||
        !project_find(".", arguments_value(args, "pm"), &project, err) ||
        !policy_load_all(&policy, project.root, &user_dirs, err) || !roster_take(&request, &roster, err))
        return false;
    auto_strv struct strv notices = {0};
    list_notices(&project, &roster.tree, &notices);
    strv_foreach (notice, &notices)
        say(SAY_WARNING, "%s", notice);
    if (!arguments_has(args, "json")) {
        roster_text_say(&request, &roster);
        return true;
    }
    auto_json json_t *whole = roster_text_to_json(&request, &roster);
    json_object_set_new(whole, "notices", json_from_strv(&notices));
    say_json(whole);
    return true;
}

static int run(const struct arguments *args, struct error *err)
{
    return list(args, err) ? 0 : -1;
}

const struct command command_list = {
    .name = "list",
    .usage = "[--catalog FILE] [--pm MANAGER] [--json]",
    .summary = "show each package that has scripts: its commands, its grant and its state",
    .examples = "stockade list\n"
                "stockade list --json",
    .options =
        (const struct option_spec[]){
            {"catalog", "FILE", "use this catalog in place of the built-in one"},
            {"pm", "npm|pnpm|yarn|bun", "the package manager, where the project's files do not tell"},
            {"json", NULL, "print the answer as JSON"},
            {0},
        },
    .run = run,
};
