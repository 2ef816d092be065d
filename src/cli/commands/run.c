#include "call/run.h"
#include "base/path.h"
#include "base/str.h"
#include "call/access.h"
#include "call/environment.h"
#include "call/settings.h"
#include "call/toolchain.h"
#include "cli/command.h"
#include "cli/output/prompt.h"
#include "cli/output/say.h"
#include "cli/single_call.h"
#include "jail/host.h"
#include "os/disk_path.h"
#include "policy/host.h"
#include "toolchain/toolchain.h"

#include <string.h>

enum {
    MOST_SECONDS = 7 * 24 * 3600,
    MOST_CPUS = 4096,
    MOST_DENIALS_SAID = 10,
};

static bool add_paths(const struct arguments *args, const char *flag, enum jail_access access,
                      struct call *call, json_t *request, struct error *err)
{
    auto_strv struct strv typed = {0}, paths = {0};
    arguments_values(args, flag, &typed);
    strv_foreach (text, &typed) {
        char *path = path_resolve(text, err);
        if (!path)
            return error_wrap(err, "--%s", flag);
        strv_take(&paths, path);
        if (!access_grant_path(call, access, path, err))
            return error_wrap(err, "--%s %s", flag, text);
    }
    json_object_set_new(request, flag, json_from_strv(&paths));
    return true;
}

static bool add_hosts(const struct arguments *args, struct call *call, struct error *err)
{
    auto_strv struct strv typed = {0};
    arguments_values(args, "host", &typed);
    strv_foreach (text, &typed) {
        auto_free char *host = host_canonical(text, err);
        if (!host)
            return error_wrap(err, "--host");
        strv_add_once(&call->plan.network.user_hosts, host);
    }
    return true;
}

static bool add_variables(const struct arguments *args, struct call *call, json_t *request, struct error *err)
{
    auto_strv struct strv names = {0};
    arguments_values(args, "env", &names);
    strv_foreach (name, &names) {
        const int length = (int)strcspn(name, "=");
        if (name[length])
            return error_input(err, "--env takes a name. Write: %.*s=VALUE stockade run --env %.*s ...",
                               length, name, length, name);
        environment_grant(call, name);
    }
    host_add_mirrors(&names, &call->env, &call->plan.network.user_hosts);
    json_object_set_new(request, "env", json_from_strv(&names));
    return true;
}

static void add_files(const struct arguments *args, const char *flag, const char *cwd, struct strv *files)
{
    auto_strv struct strv typed = {0};
    arguments_values(args, flag, &typed);
    for (size_t i = 0; i < typed.count; i++) {
        path_clean(typed.items[i]);
        const char *inside = path_below(typed.items[i], cwd);
        strv_add_once(files, inside ? inside : typed.items[i]);
    }
}

static bool add_limits(const struct arguments *args, struct jail_limits *limits, struct error *err)
{
    const char *memory = arguments_value(args, "memory");
    if (memory && !settings_parse_size(memory, &limits->memory_bytes))
        return error_input(err, "--memory takes a size of 1 MiB or more, such as 512M or 2G, not \"%s\"",
                           memory);
    return arguments_number(args, "timeout", 1, MOST_SECONDS, &limits->seconds, err) &&
           arguments_number(args, "cpus", 1, MOST_CPUS, &limits->cpus, err);
}

static void say_waiting(void *context)
{
    (void)context;
    say(SAY_FAINT, "stockade: waiting for a place in the pool of workers");
}

/* `request` gets what the id is bound to: what runs, and what it may do. */
static bool make_call(const struct arguments *args, const struct user_dirs *user_dirs, struct call *call,
                      json_t *request, struct error *err)
{
    *call = (struct call){.label = str_copy(args->rest.items[0]),
                          .cwd = getcwd(NULL, 0),
                          .streams = JAIL_STREAMS_RELAYED,
                          .ask = arguments_has(args, "ask"),
                          .no_wait = arguments_has(args, "no-wait"),
                          .hooks.waiting_for_pool = say_waiting};
    if (!call->cwd)
        return error_errno(err, "find the current directory");
    strv_add_all(&call_add_step(call, "run")->argv, &args->rest);
    add_files(args, "input", call->cwd, &call->inputs);
    add_files(args, "output", call->cwd, &call->outputs);
    auto_toolchain struct toolchain toolchain;
    call_find_toolchain(&toolchain, user_dirs, call->cwd, NULL, NULL);
    call_grant_toolchain(call, &toolchain);
    environment_keep(call);
    const struct jail_limits *limits = &call->plan.limits;
    if (!add_paths(args, "write", JAIL_WRITE, call, request, err) ||
        !add_paths(args, "read", JAIL_READ, call, request, err) || !add_hosts(args, call, err) ||
        !add_variables(args, call, request, err) || !add_limits(args, &call->plan.limits, err))
        return false;
    access_grant_program(call, args->rest.items[0]);
    json_object_update_new(request,
                           json_pack("{so so so so so sI sI sI}", "argv", json_from_strv(&args->rest), "cwd",
                                     json_from_bytes(call->cwd), "hosts",
                                     json_from_strv(&call->plan.network.user_hosts), "inputs",
                                     json_from_strv(&call->inputs), "outputs", json_from_strv(&call->outputs),
                                     "timeout", (json_int_t)limits->seconds, "memory",
                                     (json_int_t)limits->memory_bytes, "cpus", (json_int_t)limits->cpus));
    return true;
}

static void say_denials(const struct jail_events *denials, const char *id)
{
    static const struct {
        const char *words, *flag;
    } actions[] = {
        [JAIL_ACTION_READ] = {"read of", "--read"},
        [JAIL_ACTION_WRITE] = {"write to", "--write"},
        [JAIL_ACTION_RESOLVE] = {"resolve of", "--host"},
        [JAIL_ACTION_CONNECT] = {"connect to", "--host"},
    };
    for (size_t i = 0; i < denials->count && i < MOST_DENIALS_SAID; i++) {
        const struct jail_event *denial = &denials->items[i];
        if (strstr(denial->target, "://"))
            say(SAY_WARNING, "stockade: denied %s %s", actions[denial->action].words, denial->target);
        else
            say(SAY_WARNING, "stockade: denied %s %s (see %s)", actions[denial->action].words, denial->target,
                actions[denial->action].flag);
    }
    if (denials->count > MOST_DENIALS_SAID)
        say(SAY_WARNING, "stockade: and %zu more. See: stockade runs show %s",
            denials->count - MOST_DENIALS_SAID, id);
}

static int repeat(const struct invocation *invocation, struct error *err)
{
    const json_t *end = invocation_recorded(invocation);
    const int status = (int)json_integer_value(json_object_get(end, "exit"));
    say(SAY_FAINT, "stockade: run %s has already ended, with status %d. Nothing was run again",
        invocation_id(invocation), status);
    if (!json_text(end, "message"))
        return status;
    error_set(err, "%s", json_text(end, "message"));
    return -1;
}

static int perform(struct invocation *invocation, const struct call *call, struct error *err)
{
    auto_outcome struct outcome outcome;
    const bool ran = call_run(invocation, call, &outcome, err);
    say_denials(&outcome.result.denials, invocation_id(invocation));
    return single_call_end(invocation, ran, &outcome, err);
}

static int run(const struct arguments *args, struct error *err)
{
    if (!args->rest.count) {
        error_input(err, "missing the command to run. See: stockade run --help");
        return -1;
    }
    auto_user_dirs struct user_dirs user_dirs = {0};
    auto_call struct call call = {0};
    auto_json json_t *asked = json_object();
    struct invocation_request request = {.command = "run",
                                         .request = asked,
                                         .secrets = &call.secrets,
                                         .id = arguments_value(args, "id"),
                                         .signing_key = arguments_value(args, "signing-key"),
                                         .approver = &prompt_approver};
    if (!user_dirs_find(&user_dirs, err) || !make_call(args, &user_dirs, &call, asked, err) ||
        !jail_host_choose(arguments_value(args, "tier"), &request.host, err))
        return -1;
    auto_invocation struct invocation *invocation = invocation_open(&request, &user_dirs, err);
    if (!invocation)
        return -1;
    return invocation_recorded(invocation) ? repeat(invocation, err) : perform(invocation, &call, err);
}

const struct command command_run = {
    .name = "run",
    .usage = "[OPTION...] -- COMMAND...",
    .summary = "run one command in the jail, and sign what it did",
    .examples =
        "stockade run --read . --write dist -- node build.js\n"
        "stockade run --host example.com -- curl https://example.com/\n"
        "stockade run --id nightly-42 --input data.csv --output sorted.csv -- sort -o sorted.csv data.csv",
    .options =
        (const struct option_spec[]){
            {"read", "PATH", "let it read a file or directory"},
            {"write", "PATH", "let it write one, in place and with no rollback"},
            {"host", "HOST[:PORT]", "let it connect to a host, on ports 443 and 80 unless one is given"},
            {"env", "NAME", "pass on a variable; if it holds a URL, allow that host too"},
            {"input", "FILE", "run in a private directory that holds a snapshot of this file"},
            {"output", "FILE", "publish this new file from the private directory, after success"},
            {"id", "ID", "name the run: the same id never runs twice"},
            {"ask", NULL, "show the call on the terminal, and wait for approval"},
            {"no-wait", NULL, "refuse if the pool of workers is full"},
            {"timeout", "SECONDS", "stop it after this long (default: 1800)"},
            {"memory", "SIZE", "limit its memory, and take that much from the pool"},
            {"cpus", "N", "limit its processors, and take that many from the pool"},
            {"signing-key", "FILE", "sign this run with that Ed25519 key, not your own"},
            OPTION_TIER,
            {0},
        },
    .takes_rest = true,
    .operand_starts_rest = true,
    .own_failure = SINGLE_CALL_FAILURE,
    .run = run,
};
