#include "cli/build/run.h"

#include "base/str.h"
#include "call/run_inventory.h"
#include "cli/build/held.h"
#include "cli/build/run_context.h"
#include "cli/build/session.h"
#include "cli/output/say.h"
#include "journal/inventory_store.h"

static void forget_tree(struct build_record *record)
{
    inventory_free(&record->inventory);
    free(TAKE(record->unread));
    json_decref(TAKE(record->plan));
}

void build_record_free(struct build_record *record)
{
    forget_tree(record);
    free(TAKE(record->id));
}

static bool start(struct build_session *session, struct error *err)
{
    auto_json json_t *asked =
        json_pack("{so so sb sb so sb}", "project", json_from_bytes(session->project->root), "catalog",
                  json_from_bytes(session->catalog.path), "strict", session->terms.strict, "force",
                  session->terms.force, "packages",
                  session->only ? json_from_strv(session->only) : json_null(), "inventory", true);
    run_context_describe(session->project, asked);
    const struct invocation_request request = {
        .command = "build", .request = asked, .project = session->project->root, .host = session->host};
    session->invocation = invocation_open(&request, &session->user_dirs, err);
    struct build_record *record = &session->record;
    free(record->id);
    record->id = session->invocation ? str_copy(invocation_id(session->invocation)) : NULL;
    record->tree_written = record->plan_written = false;
    return session->invocation != NULL;
}

/* Starts a run if none is open, and writes what it has not been told yet. */
static bool write_record(struct build_session *session, struct error *err)
{
    struct build_record *record = &session->record;
    if (!session->invocation && !start(session, err))
        return false;
    struct invocation *invocation = session->invocation;
    if (!record->tree_written && record->inventory.text.length &&
        !run_inventory_record(invocation, session->project->root, &record->inventory, err))
        return false;
    if (!record->tree_written && record->unread &&
        !run_inventory_record_unread(invocation, record->unread, err))
        return false;
    record->tree_written = true;
    if (!record->plan_written && json_array_size(record->plan) &&
        !run_inventory_record_plan(invocation, record->plan, err))
        return false;
    record->plan_written = true;
    return true;
}

/* The manager of a tool is started whether or not it has the tool, so only the files tell. */
static bool has_fetched(const struct build_session *session, const struct tree *tree)
{
    if (!session->project->outside || session->terms.relink)
        return session->fetch.began.tv_sec != 0;
    tree_foreach (package, tree)
        if (package->direct && start_state_is_fresh(tree, package, &session->fetch))
            return true;
    return false;
}

/* False if there is to be no record. An enclosing jail hides the key and the journals. */
static bool take_tree(struct build_session *session, const struct tree *tree, const struct error *cause,
                      const struct block_findings *blocked)
{
    struct build_record *record = &session->record;
    if (session->terms.enclosed || record->failure.kind)
        return false;
    const struct hash before = record->inventory.ref.whole;
    forget_tree(record);
    if (tree || blocked)
        held_list(tree, blocked, &record->inventory);
    if (!tree)
        record->unread = str_copy(cause->text);
    record->tree_written &= tree && str_equal(before.hex, record->inventory.ref.whole.hex);
    return true;
}

static void write_or_keep_failure(struct build_session *session)
{
    struct error err;
    if (!write_record(session, &err))
        session->record.failure = err;
}

/* What is read before the fetch is an earlier install's. */
void build_run_note_tree(struct build_session *session, const struct tree *tree, const struct error *cause)
{
    const struct build_record *record = &session->record;
    if ((session->fetch.began.tv_sec || (tree && record->building)) &&
        take_tree(session, tree, cause, NULL) &&
        (session->invocation || !tree || has_fetched(session, tree) ||
         !inventory_store_is_latest(&session->user_dirs, session->project->root, &record->inventory.ref)))
        write_or_keep_failure(session);
}

void build_run_note_refused(struct build_session *session, const struct tree *tree, const struct error *cause,
                            const struct block_findings *blocked)
{
    if (take_tree(session, tree, cause, blocked))
        write_or_keep_failure(session);
}

static bool take_failure(struct build_record *record, struct error *err)
{
    if (!record->failure.kind)
        return false;
    *err = record->failure;
    record->failure = (struct error){0};
    return true;
}

bool build_run_note_plan(struct build_session *session, const struct phase *phase, struct error *err)
{
    struct build_record *record = &session->record;
    if (take_failure(record, err))
        return false;
    json_decref(record->plan);
    record->plan = held_plan(phase);
    record->plan_written = false;
    return !session->invocation || write_record(session, err);
}

struct invocation *build_run_open(void *context, struct error *err)
{
    struct build_session *session = context;
    if (!write_record(session, err))
        return NULL;
    free(session->run_id);
    session->run_id = str_copy(session->record.id);
    return session->invocation;
}

int build_run_close(struct build_session *session, int code, struct error *err)
{
    struct error closing;
    if (take_failure(&session->record, &closing))
        say_error(&closing);
    if (!session->invocation)
        return code;
    const bool closed = invocation_close(session->invocation, code < 0 ? (int)err->kind : code,
                                         code < 0 ? err->text : NULL, &closing);
    invocation_free(&session->invocation);
    if (closed)
        return code;
    if (!build_session_lock(session, err))
        say_error(err);
    *err = closing;
    return -1;
}
