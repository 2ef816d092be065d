#include "agent/agent.h"

#include "agent/tool_call.h"
#include "agent/tool_manifest.h"
#include "agent/tool_run.h"
#include "base/str.h"
#include "call/runs.h"
#include "call/secrets.h"
#include "call/toolchain.h"
#include "journal/audit.h"
#include "os/clock.h"
#include "os/file.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

static bool converse(struct agent *agent, struct error *err);

/* Takes the reference to `fields`. */
static bool record_masked(const struct agent *agent, const char *type, json_t *fields, struct error *err)
{
    auto_json json_t *owned = fields, *masked = provider_mask(agent->tree->request->provider, owned);
    return invocation_record(agent->invocation, type, masked, FILE_UNSYNCED, err);
}

static int64_t number_or(const json_t *object, const char *key, int64_t otherwise)
{
    const json_t *value = json_object_get(object, key);
    return value ? json_integer_value(value) : otherwise;
}

static bool may_delegate(const struct agent *agent, const json_t *tool, json_t *words, struct error *err)
{
    if (agent->depth == AGENT_MOST_DEPTH)
        return error_refuse(err, "agents delegate at most %d deep", AGENT_MOST_DEPTH);
    if (!json_is_true(json_object_get(tool, "approval")))
        return true;
    auto_json json_t *question =
        json_pack("{ss sI sO sO}", "label", json_text(tool, "name"), "turn", (json_int_t)agent->turn,
                  "delegate", json_object_get(tool, "delegate"), "arguments", words);
    bool given;
    return invocation_consent(agent->invocation, question, &given, err) &&
           (given || error_refuse(err, "not approved"));
}

/* The child runs in this process while its parent waits, so whatever ends the parent ends it too. */
static json_t *delegate(const struct agent *parent, const json_t *tool, json_t *words, struct error *err)
{
    const json_t *terms = json_object_get(tool, "delegate");
    struct agent_tree *tree = parent->tree;
    if (!may_delegate(parent, tool, words, err))
        return NULL;
    const int64_t own_deadline = clock_ms() + number_or(terms, "seconds", AGENT_MOST_SECONDS) * 1000;
    auto_agent struct agent child = {.tree = tree,
                                     .depth = parent->depth + 1,
                                     .tools = tools_for_child(parent->tools, tool),
                                     .instructions = json_text(terms, "instructions"),
                                     .prompt = json_text(words, "prompt"),
                                     .turns = (uint64_t)number_or(terms, "turns", (int64_t)parent->turns),
                                     .deadline = MIN(parent->deadline, own_deadline)};
    auto_json json_t *asked = json_pack("{ss ss ss}", "parent", invocation_id(parent->invocation), "tool",
                                        json_text(tool, "name"), "prompt", child.prompt);
    if (!agent_open(&child, NULL, asked, err))
        return NULL;
    const char *id = invocation_id(child.invocation);
    const bool done =
        record_masked(parent, "delegate", json_pack("{sI ss}", "turn", (json_int_t)parent->turn, "child", id),
                      err) &&
        ledger_add_scope(tree->ledger, parent->scope,
                         number_or(terms, "budget", (int64_t)tree->request->budget), id, &child.scope, err) &&
        converse(&child, err);
    if (agent_close(&child, done, err))
        return json_pack("{ss ss}", "status", "succeeded", "answer", child.answer);
    return err->kind == ERROR_UNRESOLVED
               ? NULL
               : json_pack("{ss so}", "status", "failed", "reason", json_from_bytes(err->text));
}

static bool check_no_api_key(const struct provider *provider, json_t *words, struct error *err)
{
    const char *name;
    json_t *word;
    json_object_foreach (words, name, word)
        if (provider->key && strlen(provider->key) >= SECRETS_LEAST_LENGTH &&
            strstr(json_string_value(word), provider->key))
            return error_refuse(err, "argument %s: it holds the value of OPENAI_API_KEY", name);
    return true;
}

/* `seen` has the ids of the reply's earlier calls. */
static json_t *perform_call(const struct agent *agent, const json_t *call, const struct strv *seen,
                            struct error *err)
{
    const json_t *function = json_object_get(call, "function");
    const json_t *tool = tool_find(agent->tools, json_text(function, "name"));
    if (!tool || strv_has(seen, json_text(call, "id"))) {
        error_refuse(err, "%s",
                     tool ? "an earlier call of the reply has this id" : "no such tool was offered");
        return NULL;
    }
    auto_json json_t *words = tool_call_read_arguments(tool, json_text(function, "arguments"), err);
    if (!words || !check_no_api_key(agent->tree->request->provider, words, err))
        return NULL;
    return json_object_get(tool, "delegate") ? delegate(agent, tool, words, err)
                                             : tool_run(agent, tool, words, err);
}

static bool answer_call(const struct agent *agent, const json_t *call, const struct strv *seen, json_t *chat,
                        struct error *err)
{
    const struct agent_request *request = agent->tree->request;
    auto_json json_t *result = perform_call(agent, call, seen, err);
    if (!result && err->kind == ERROR_UNRESOLVED)
        return false;
    if (!result) {
        result = json_pack("{ss so}", "status", "refused", "reason", json_from_bytes(err->text));
        if (!record_masked(agent, "refusal",
                           json_pack("{sI ss ss}", "turn", (json_int_t)agent->turn, "id",
                                     json_text(call, "id"), "reason", json_text(result, "reason")),
                           err))
            return false;
    }
    chat_add_result(chat, call, result);
    auto_json json_t *both = json_pack("[sO]", json_text(json_object_get(call, "function"), "name"), result);
    auto_json json_t *shown = provider_mask(request->provider, both);
    if (request->report)
        request->report(agent->depth, json_string_value(json_array_get(shown, 0)), json_array_get(shown, 1));
    return true;
}

/* Sets the agent's answer if the reply proposes no call. */
static bool take_turn(struct agent *agent, json_t *chat, struct error *err)
{
    const struct provider *provider = agent->tree->request->provider;
    const struct provider_question question = {chat, agent->tree->ledger, agent->scope, agent->deadline};
    auto_chat_reply struct chat_reply reply;
    if (!provider_ask(provider, &question, &reply, err)) {
        /* If a cancellation or a timeout broke the request off, that replaces the error. */
        if (err->kind == ERROR_FAILED)
            agent_may_continue(agent, err);
        return false;
    }
    if (!record_masked(agent, "reply",
                       json_pack("{sI ss sO}", "turn", (json_int_t)agent->turn, "provider", provider->host,
                                 "message", reply.message),
                       err))
        return false;
    const json_t *calls = json_object_get(reply.message, "tool_calls"), *call;
    if (!calls) {
        auto_json json_t *said = provider_mask(provider, json_object_get(reply.message, "content"));
        agent->answer = str_copy(json_is_string(said) ? json_string_value(said) : "");
        return true;
    }
    chat_add_reply(chat, &reply);
    auto_strv struct strv seen = {0};
    size_t index;
    json_array_foreach (calls, index, call) {
        if (!agent_may_continue(agent, err) || !answer_call(agent, call, &seen, chat, err))
            return false;
        strv_add(&seen, json_text(call, "id"));
    }
    return true;
}

static bool converse(struct agent *agent, struct error *err)
{
    auto_json json_t *chat =
        chat_begin(agent->tree->request->model, agent->tools, agent->instructions, agent->prompt);
    for (agent->turn = 1; !agent->answer; agent->turn++) {
        if (!agent_may_continue(agent, err))
            return false;
        if (agent->turn > agent->turns)
            return error_set(err, "the agent had no answer after %" PRIu64 " turn%s%s", agent->turns,
                             agent->turns == 1 ? "" : "s",
                             agent->depth ? "" : ". To allow more, use --turns");
        if (!take_turn(agent, chat, err))
            return false;
    }
    return true;
}

static bool replay_result(const struct agent *root, struct agent_result *result, struct error *err)
{
    const json_t *end = invocation_recorded(root->invocation);
    const char *message = json_text(end, "message") ? json_text(end, "message") : "";
    /* Without a summary only the budget is left out: the result comes from the journal, already verified. */
    auto_json json_t *summary = runs_summary(root->tree->user_dirs, result->id, NULL, NULL, err);
    result->budget = json_incref(json_object_get(summary, "budget"));
    result->repeated = true;
    if (number_or(end, "exit", 0))
        return error_of(err, (enum error_kind)number_or(end, "exit", 0), 0, "%s", message);
    result->answer = str_copy(message);
    return true;
}

/*
 * The request that the run's id is bound to. The provider's address and key, and the limits, may differ on a
 * retry.
 */
static json_t *describe_request(const struct agent_tree *tree)
{
    const struct agent_request *request = tree->request;
    return json_pack("{so so sI so ss}", "model", json_from_bytes(request->model), "prompt",
                     json_from_bytes(request->prompt), "budget", (json_int_t)request->budget, "cwd",
                     json_from_bytes(tree->cwd), "manifest", audit_fingerprint(request->manifest).hex);
}

static void agent_tree_free(struct agent_tree *tree)
{
    ledger_free(&tree->ledger);
    toolchain_free(&tree->toolchain);
    free(tree->cwd);
}

bool agent_run(const struct agent_request *request, const struct user_dirs *user_dirs,
               struct agent_result *result, struct error *err)
{
    *result = (struct agent_result){0};
    AUTO(agent_tree_free)
    struct agent_tree tree = {.request = request, .user_dirs = user_dirs, .cwd = getcwd(NULL, 0)};
    if (!tree.cwd)
        return error_errno(err, "find the current directory");
    auto_agent struct agent root = {.tree = &tree,
                                    .scope = BUDGET_ROOT,
                                    .tools = json_incref(json_object_get(request->manifest, "tools")),
                                    .instructions = json_text(request->manifest, "instructions"),
                                    .prompt = request->prompt,
                                    .turns = request->turns,
                                    .deadline = clock_ms() + (int64_t)request->seconds * 1000};
    auto_json json_t *asked = describe_request(&tree);
    if (!agent_open(&root, request->invocation.id, asked, err))
        return false;
    result->id = str_copy(invocation_id(root.invocation));
    if (invocation_recorded(root.invocation))
        return replay_result(&root, result, err);

    call_find_toolchain(&tree.toolchain, user_dirs, tree.cwd, NULL, NULL);
    tree.ledger = ledger_open(root.invocation, (int64_t)request->budget, err);
    const bool done = tree.ledger && converse(&root, err);
    result->budget = tree.ledger ? ledger_balances(tree.ledger) : NULL;
    if (!agent_close(&root, done, err))
        return false;
    result->answer = TAKE(root.answer);
    return true;
}

void agent_result_free(struct agent_result *result)
{
    free(result->id);
    free(result->answer);
    json_decref(result->budget);
}
