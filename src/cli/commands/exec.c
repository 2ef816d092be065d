#include "base/str.h"
#include "cli/command.h"
#include "cli/frame.h"
#include "cli/output/project_report.h"
#include "cli/output/say.h"
#include "cli/single_call.h"
#include "os/interrupt.h"
#include "os/jailed.h"
#include "os/process.h"
#include "policy/decide.h"
#include "scripts/credentials/credential.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

static struct invocation *open_run(const struct arguments *args, const struct project *project,
                                   const struct user_dirs *user_dirs, struct error *err)
{
    auto_json json_t *asked =
        json_pack("{so so so}", "argv", json_from_strv(&args->rest), "cwd", json_from_bytes(project->start),
                  "project", json_from_bytes(project->root));
    auto_strv struct strv secrets = {0};
    credential_list_arguments(&args->rest, &secrets);
    struct invocation_request request = {.command = "exec", .request = asked, .secrets = &secrets};
    return jail_host_choose(arguments_value(args, "tier"), &request.host, err)
               ? invocation_open(&request, user_dirs, err)
               : NULL;
}

static void say_trouble(const struct strv *argv, const struct project_terms *terms,
                        const struct project_result *result)
{
    const struct script_context context = {
        .project = terms->project, .tree = &(struct tree){0}, .user_dirs = terms->user_dirs};
    auto_free char *command = strv_join(argv, " "), *label = str_format("stockade: %s", argv->items[0]);
    project_report_say(
        &(struct project_report){&context, label, command, terms->project->manifest, terms->permit, result},
        NULL);
}

static int perform(const struct strv *argv, const struct project_terms *terms, struct error *err)
{
    auto_call struct call call = {.label = str_copy(argv->items[0]),
                                  .subject = json_object(),
                                  .cwd = str_copy(terms->project->start),
                                  .streams = JAIL_STREAMS_FOREGROUND};
    strv_add_all(&call_add_step(&call, "exec")->argv, argv);
    process_environment(&call.env);
    auto_project_result struct project_result result = {0};
    const bool ran = project_call_run(terms, &call, &result, err);
    if (ran)
        say_trouble(argv, terms, &result);
    /*
     * A shell goes on after Ctrl-C unless its command dies of it. The signal waits until all is closed. Any
     * other would end this process at once, so the status stands for it.
     */
    if (interrupt_is_heeded(result.outcome.result.signal))
        raise(result.outcome.result.signal);
    return single_call_end(terms->invocation, ran, &result.outcome, err);
}

/* It returns only if the command cannot start, with the status that a shell would give. */
static int become(const struct strv *argv)
{
    frame_release_signals();
    execvp(argv->items[0], argv->items);
    const int cause = errno;
    say(SAY_BAD, "stockade: cannot run %s: %s", argv->items[0], strerror(cause));
    return cause == ENOENT ? 127 : 126;
}

static int run(const struct arguments *args, struct error *err)
{
    if (!args->rest.count) {
        error_input(err, "missing the command to run. See: stockade exec --help");
        return -1;
    }
    if (jailed_here())
        return become(&args->rest);
    auto_user_dirs struct user_dirs user_dirs = {0};
    auto_project struct project project = {0};
    auto_policy struct policy policy = {0};
    if (!user_dirs_find(&user_dirs, err) || !project_find_any(".", &user_dirs, &project, err) ||
        !policy_load_all(&policy, project.root, &user_dirs, err))
        return -1;
    auto_profile_decision struct profile_decision decision;
    decide_profile(&policy, grant_os_here(), &decision);
    strv_add_all(&project.warnings, &decision.notices);
    strv_foreach (warning, &project.warnings)
        say(SAY_WARNING, "stockade: %s", warning);
    auto_invocation struct invocation *invocation = open_run(args, &project, &user_dirs, err);
    const struct project_terms terms = {&project,    &user_dirs, &decision.permit, invocation, 0,
                                        policy.user, false};
    return invocation ? perform(&args->rest, &terms, err) : -1;
}

const struct command command_exec = {
    .name = "exec",
    .usage = "[OPTION...] -- COMMAND...",
    .summary = "Run a command in the project, with all that you have but your credentials",
    .examples = "stockade exec -- npm test\n"
                "stockade exec -- npx vite",
    .options =
        (const struct option_spec[]){
            OPTION_TIER,
            {0},
        },
    .takes_rest = true,
    .operand_starts_rest = true,
    .own_failure = SINGLE_CALL_FAILURE,
    .works_in_jail = true,
    .run = run,
};
