#include "agent/agent.h"
#include "agent/tool_manifest.h"
#include "base/str.h"
#include "cli/frame.h"
#include "cli/output/prompt.h"
#include "cli/output/say.h"
#include "cli/output/spending.h"
#include "jail/host.h"

enum {
    USUAL_TURNS = 32,
    USUAL_SECONDS = 1800,
    USUAL_REQUEST_SECONDS = 300,
    USUAL_OUTPUT = 4096,
};

static void say_call(size_t depth, const char *tool, const json_t *result)
{
    const char *status = json_text(result, "status"), *reason = json_text(result, "reason");
    const json_int_t code = json_integer_value(json_object_get(result, "exit"));
    auto_buffer struct buffer line = {0};
    buffer_addf(&line, "%*s%.64s: %s", (int)depth * 2, "", tool, status);
    if (reason)
        buffer_addf(&line, ": %s", reason);
    else if (code)
        buffer_addf(&line, ": exit %lld", code);
    say(str_equal(status, "succeeded") ? SAY_FAINT : SAY_WARNING, "stockade: %s", line.data);
    size_t index;
    const json_t *denial;
    json_array_foreach (json_object_get(result, "denied"), index, denial)
        say(SAY_WARNING, "stockade: %*s  denied %s: %s", (int)depth * 2, "", json_text(denial, "access"),
            json_text(denial, "target"));
}

static bool read_options(const struct arguments *args, struct agent_request *request,
                         struct provider *provider, struct error *err)
{
    static const char *const required[] = {"tools", "model", "budget"};
    for (size_t i = 0; i < COUNT_OF(required); i++)
        if (!arguments_has(args, required[i]) || !*arguments_value(args, required[i]))
            return error_input(err, "missing --%s. See: stockade agent --help", required[i]);
    if (!arguments_expect(args, 1, 1, "the prompt, as one argument", err))
        return false;
    request->prompt = args->operands.items[0];
    return arguments_number(args, "budget", 1, AGENT_MOST_TOKENS, &request->budget, err) &&
           arguments_number(args, "turns", 1, AGENT_MOST_TURNS, &request->turns, err) &&
           arguments_number(args, "timeout", 1, AGENT_MOST_SECONDS, &request->seconds, err) &&
           arguments_number(args, "request-timeout", 1, AGENT_MOST_SECONDS, &provider->seconds, err) &&
           arguments_number(args, "max-output", 1, AGENT_MOST_TOKENS, &provider->output, err);
}

/* `failure` is NULL for a run that has its answer. */
static void say_result(const struct agent_result *result, const struct error *failure, bool json)
{
    if (result->repeated)
        say(SAY_FAINT, "stockade: run %s has already ended. Nothing was run again", result->id);
    if (result->budget)
        spending_say("stockade: ", result->id, result->budget);
    auto_json json_t *whole = json_pack(
        "{ss? si ss? so sO?}", "id", result->id, "exit", failure ? (int)failure->kind : 0, "answer",
        result->answer, "error", json_from_bytes(failure ? failure->text : NULL), "budget", result->budget);
    if (json)
        say_json(whole);
    else if (result->answer && *result->answer)
        say_data(result->answer);
}

static int run(const struct arguments *args, struct error *err)
{
    auto_provider struct provider provider = {.seconds = USUAL_REQUEST_SECONDS, .output = USUAL_OUTPUT};
    struct agent_request request = {.provider = &provider,
                                    .model = arguments_value(args, "model"),
                                    .turns = USUAL_TURNS,
                                    .seconds = USUAL_SECONDS,
                                    .no_wait = arguments_has(args, "no-wait"),
                                    .invocation = {.id = arguments_value(args, "id"),
                                                   .signing_key = arguments_value(args, "signing-key"),
                                                   .approver = &prompt_approver},
                                    .report = say_call};
    if (!read_options(args, &request, &provider, err))
        return -1;
    auto_json json_t *manifest = tool_manifest_read(arguments_value(args, "tools"), err);
    auto_user_dirs struct user_dirs user_dirs = {0};
    request.manifest = manifest;
    if (!manifest || !provider_find(&provider, err) || !user_dirs_find(&user_dirs, err) ||
        !jail_host_choose(arguments_value(args, "tier"), &request.invocation.host, err))
        return -1;
    auto_agent_result struct agent_result result;
    const bool done = agent_run(&request, &user_dirs, &result, err);
    say_result(&result, done ? NULL : err, arguments_has(args, "json"));
    return done ? 0 : -1;
}

int main(int argc, char **argv)
{
    (void)argc;
    return frame_helper(&command_agent, run, argv);
}
