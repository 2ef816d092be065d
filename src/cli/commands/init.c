#include "base/str.h"
#include "cli/command.h"
#include "cli/output/say.h"
#include "managers/manager.h"
#include "managers/refusals.h"
#include "managers/scripts_off.h"

static void say_refusals(const struct refusals *refusals)
{
    if (!refusals->lists.count)
        return;
    auto_free char *lists = strv_join(&refusals->lists, ", ");
    auto_free char *refused = strv_join(&refusals->refused, ", ");
    auto_free char *approved = strv_join(&refusals->approved, ", ");
    say(SAY_PLAIN, "Stockade reads %s at each install.", lists);
    if (refused[0])
        say(SAY_PLAIN, "  These stay unbuilt: %s", refused);
    if (approved[0])
        say(SAY_PLAIN, "  These are built in the jail, with no extra capability: %s", approved);
    say(SAY_PLAIN,
        refusals->exclusive ? "  All others stay unbuilt." : "  All others are built in the jail.");
}

static int run(const struct arguments *args, struct error *err)
{
    auto_project struct project project = {0};
    auto_refusals struct refusals refusals = {0};
    auto_strv struct strv report = {0};
    bool changed = false;
    if (!arguments_expect(args, 0, 0, NULL, err) ||
        !project_find(".", arguments_value(args, "pm"), &project, err) ||
        !project.manager->check(&project, false, err) || !refusals_read(&project, &refusals, err) ||
        !project_lock(&project, NULL, err))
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
    say_refusals(&refusals);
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
