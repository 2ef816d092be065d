#include "base/str.h"
#include "cli/command.h"
#include "cli/output/say.h"
#include "managers/approvals/apply.h"
#include "managers/manager.h"
#include "managers/scripts_off.h"

static void say_keys(const struct approvals *approvals, bool approved, const char *heading)
{
    auto_strv struct strv keys = {0};
    for (const struct approval_entry *entry = approvals->entries;
         entry && entry < approvals->entries + approvals->count; entry++)
        if (entry->verdict && (entry->verdict == VERDICT_APPROVED) == approved)
            strv_add_once(&keys, entry->key);
    auto_free char *text = strv_join(&keys, ", ");
    if (keys.count)
        say(SAY_PLAIN, "  %s: %s", heading, text);
}

static void say_approvals(const struct approvals *approvals)
{
    strv_foreach (warning, &approvals->warnings)
        say(SAY_WARNING, "warning: %s", warning);
    if (!approvals->lists.count && !approvals->strict)
        return;
    auto_free char *lists = strv_join(&approvals->lists, ", ");
    say(SAY_PLAIN, "Stockade reads %s at each install.", lists[0] ? lists : approvals->home);
    say_keys(approvals, false, "These stay unbuilt");
    say_keys(approvals, true, "These are built in the jail, with no extra capability");
    if (approvals->strict && approvals->strict_on & 1U << VERDICT_NONE)
        say(SAY_PLAIN, "  Any other with scripts fails the install, as under %s.", approvals->strict);
    else
        say(SAY_PLAIN,
            approvals->exclusive ? "  All others stay unbuilt." : "  All others are built in the jail.");
}

/* What `init` writes can change what a list means, so the project is read again. */
static void say_lists(const char *manager)
{
    auto_project struct project project = {0};
    auto_approval_lists struct approval_lists lists = {0};
    struct error err;
    if (!project_find(".", manager, &project, &err) || !approval_lists_read(&project, NULL, &lists, &err)) {
        say(SAY_WARNING, "warning: %s", err.text);
        return;
    }
    for (size_t i = 0; i < COUNT_OF(lists.each); i++)
        say_approvals(&lists.each[i]);
}

static int run(const struct arguments *args, struct error *err)
{
    auto_project struct project project = {0};
    auto_strv struct strv report = {0};
    bool changed = false;
    if (!arguments_expect(args, 0, 0, NULL, err) ||
        !project_find(".", arguments_value(args, "pm"), &project, err) ||
        !project.manager->check(&project, false, err) || !project_lock(&project, NULL, err))
        return -1;
    const bool written = scripts_off_write(&project, &report, &changed, err);
    strv_foreach (line, &report)
        say(SAY_PLAIN, "%s", line);
    if (!written)
        return -1;
    const struct manager_init *init = &project.manager->init;
    if (init->find_exceptions)
        init->find_exceptions(&project, &project.warnings);
    strv_foreach (warning, &project.warnings)
        say(SAY_WARNING, "warning: %s", warning);
    say_lists(project.manager->command);
    say(SAY_GOOD, "Install scripts are off for %s in %s.%s", project.manager->name, project.root,
        changed ? " Commit the change." : "");
    if (init->side_effect)
        say(SAY_PLAIN, "%s", init->side_effect);
    say(SAY_PLAIN, "On Linux, install with: stockade install");
    say(SAY_PLAIN,
        "On macOS and Windows, where Stockade does not run yet, scripts can only run unconfined, as far as "
        "%s approves them: %s",
        project.manager->name, init->bypass);
    return 0;
}

const struct command command_init = {
    .name = "init",
    .usage = "[--pm npm|pnpm|yarn|bun]",
    .summary = "Turn install scripts off in the project's settings, so that a plain install runs none",
    .examples = "stockade init\n"
                "stockade init --pm pnpm",
    .options =
        (const struct option_spec[]){
            {"pm", "npm|pnpm|yarn|bun", "for this package manager (default: the project's)"},
            {0},
        },
    .run = run,
};
