/*
 * An invocation: one run of one command, with its id, key and journal. Threads may all make calls in it
 * and append to it, until it is closed.
 */
#pragma once

#include "base/json.h"
#include "jail/host.h"
#include "journal/key.h"
#include "os/file.h"
#include "os/subprocess.h"
#include "os/user_dirs.h"

struct approver;
struct settings;

struct invocation_request {
    const char *command;        /* "run", "build" */
    json_t *request;            /* what was asked for, to be recorded; may be NULL. An id is bound to it */
    const struct strv *secrets; /* values that the id is bound to also, and that are not recorded; or NULL */
    const char *id;             /* NULL: a new one */
    const char *signing_key;    /* a file, or NULL for the user's own key */
    const char *project;        /* a crash is rolled back there, and call_recover tells of it; or NULL */
    struct jail_host host;      /* from jail_host_choose */
    const struct approver *approver; /* NULL refuses every call that asks */
};

struct invocation;

#define auto_invocation AUTO(invocation_free)

/*
 * Reads the user's settings and key, starts the journal, and calls interrupt_defer. `user_dirs` and the
 * approver must outlive it. An id that was used before is a retry: see invocation_recorded. If that run is
 * unresolved, or was for another request, this fails.
 */
struct invocation *invocation_open(const struct invocation_request *request,
                                   const struct user_dirs *user_dirs, struct error *err);
/*
 * Signs the terminal record. `message` may be NULL. This fails with ERROR_UNRESOLVED, and the run stays
 * unresolved, if a call has no result or an append has failed.
 */
bool invocation_close(struct invocation *invocation, int exit_code, const char *message, struct error *err);
/* An invocation that is freed and not closed is unresolved. */
void invocation_free(struct invocation **variable);

const char *invocation_id(const struct invocation *invocation);
/* NULL; or, for a retry, the terminal record {"exit", "message"}. Nothing can be done in a retry. */
const json_t *invocation_recorded(const struct invocation *invocation);
/* Appends a record that is no part of a call. docs/journal.md lists the types; "note" takes any fields. */
bool invocation_record(struct invocation *invocation, const char *type, const json_t *fields,
                       enum file_sync sync, struct error *err);
/*
 * Asks the approver about something that is not a call, and signs the answer. `question` is an object, which
 * is shown whole. False only if the answer cannot be recorded.
 */
bool invocation_consent(struct invocation *invocation, const json_t *question, bool *given,
                        struct error *err);

const struct settings *invocation_settings(const struct invocation *invocation);
const struct jail_host *invocation_host(const struct invocation *invocation);

/*
 * As subprocess_run. The copy may make calls and append, and this process then goes on where the copy ended.
 */
bool invocation_fork(struct invocation *invocation, subprocess_task *task, void *argument,
                     struct buffer *answer, bool *answered, struct error *err);
/* The user's key, for what is kept outside the journal. A signature holds for its `purpose` alone. */
struct signature invocation_sign(const struct invocation *invocation, const char *purpose, const char *bytes,
                                 size_t length);
bool invocation_verify(const struct invocation *invocation, const char *purpose,
                       const struct signature *signature, const char *bytes, size_t length);
/* As key_digest. */
struct hash invocation_digest(const struct invocation *invocation, const struct buffer *bytes);
