#include "base/str.h"
#include "cli/command.h"
#include "cli/output/say.h"
#include "managers/approvals/apply.h"
#include "managers/manager.h"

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
    if (!arguments_expect(args, 0, 0, NULL, err) ||
        !project_find(".", arguments_value(args, "pm"), &project, err) ||
        !project.manager->check(&project, false, err) || !project_lock(&project, NULL, err))
        return -1;
    const bool written = init_write(&project, &report, err);
    strv_foreach (line, &report)
        say(SAY_PLAIN, "%s", line);
    if (!written)
        return -1;
    strv_foreach (warning, &project.warnings)
        say(SAY_WARNING, "warning: %s", warning);
    say_lists(project.manager->command);
    say(SAY_GOOD, "A plain install with %s in %s now goes through Stockade.%s", project.manager->name,
        project.root, report.count ? " Commit the change." : "");
    say(SAY_PLAIN, "Without Stockade it stops. Where Stockade does not run, as on Windows, "
                   "STOCKADE_UNCONFINED=1 lets it run the scripts unconfined.");
    if (project.manager->init->limit)
        say(SAY_PLAIN, "%s", project.manager->init->limit);
    return 0;
}

const struct command command_init = {
    .name = "init",
    .usage = "[--pm npm|pnpm|yarn|bun]",
    .summary = "Hook the project's plain installs, so that they go through Stockade or stop",
    .examples = "stockade init\n"
                "stockade init --pm pnpm",
    .options =
        (const struct option_spec[]){
            {"pm", "npm|pnpm|yarn|bun", "for this package manager (default: the project's)"},
            {0},
        },
    .run = run,
};
