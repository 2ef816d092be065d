/* Handing an invocation to a copy of the process, and taking it back. */
#include "base/wire.h"
#include "call/invocation_state.h"
#include "journal/audit.h"
#include "journal/run_files.h"

struct forked_task {
    struct invocation *invocation;
    subprocess_task *task;
    void *argument;
};

/* Sends why the journal has stopped, or "", and then the task's answer. */
static void run_task(void *argument, struct buffer *out)
{
    const struct forked_task *forked = argument;
    auto_buffer struct buffer answer = {0};
    struct error reason = {0};
    forked->task(forked->argument, &answer);
    journal_is_sound(forked->invocation->journal, &reason);
    wire_add_text(out, reason.text);
    wire_add_number(out, (uint32_t)reason.code, 4);
    buffer_add(out, answer.data, answer.length);
}

/* From the file, since the copy may have died at any point. */
static bool catch_up(struct invocation *invocation, struct error *err)
{
    auto_fd int fd = run_files_open(invocation->user_dirs, invocation->id, O_RDONLY, err);
    auto_audit struct audit audit = {0};
    if (fd < 0 || !audit_journal(&audit, fd, invocation->id, NULL, err))
        return false;
    journal_free(&invocation->journal);
    invocation->journal = journal_open(invocation->fd, &audit.end, invocation->id, &invocation->key);
    invocation->open_calls = audit_open_calls(&audit);
    return !audit.torn || error_set(err, "a process died while it wrote the journal");
}

bool invocation_fork(struct invocation *invocation, subprocess_task *task, void *argument,
                     struct buffer *answer, bool *answered, struct error *err)
{
    auto_buffer struct buffer sent = {0};
    /* The copy may go on to another home, and another view of the disk. */
    if (!invocation_trusts_jail(invocation, err) ||
        !subprocess_run(run_task, &(struct forked_task){invocation, task, argument}, &sent, answered, err))
        return false;
    struct error reason;
    if (!catch_up(invocation, &reason))
        journal_stop(invocation->journal, &reason);
    struct wire wire = wire_of(&sent);
    auto_free char *text = wire_text(&wire);
    error_set(&reason, "%s", text);
    reason.code = (int)wire_number(&wire, 4);
    if (*text)
        journal_stop(invocation->journal, &reason);
    buffer_add(answer, wire.at, wire.left);
    return true;
}
