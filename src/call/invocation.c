#include "call/invocation_state.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "call/approval.h"
#include "call/secrets.h"
#include "call/self_test/self_test.h"
#include "journal/audit.h"
#include "journal/inventory_store.h"
#include "journal/run_files.h"
#include "os/clock.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"
#include "os/interrupt.h"
#include "version.h"

#include <string.h>
#include <sys/file.h>

/* 20260131-120000-1a2b3c4d, so that ids sort by time. */
static char *new_id(void)
{
    const struct timestamp now = clock_timestamp();
    auto_free char *token = hash_random_hex(4);
    return str_format("%.4s%.2s%.2s-%.2s%.2s%.2s-%s", now.text, now.text + 5, now.text + 8, now.text + 11,
                      now.text + 14, now.text + 17, token);
}

static struct hash binding(const struct invocation *invocation, const struct invocation_request *request)
{
    auto_json json_t *asked = json_pack("[s O? o?]", request->command, request->request,
                                        request->secrets ? json_from_strv(request->secrets) : NULL);
    auto_buffer struct buffer bytes = {0};
    buffer_adds(&bytes, audit_fingerprint(asked).hex);
    return key_digest(&invocation->key, &bytes);
}

static bool say_unresolved(const struct invocation *invocation, struct error *err)
{
    const struct error cause = *err;
    error_of(err, ERROR_UNRESOLVED, 0,
             "run %s is unresolved: %s\nTo see what it may have done: stockade runs show %s", invocation->id,
             cause.text, invocation->id);
    err->code = cause.code;
    return false;
}

static bool retry(struct invocation *invocation, const struct invocation_request *request, struct error *err)
{
    const char *id = invocation->id;
    auto_fd int fd = run_files_open(invocation->user_dirs, id, O_RDONLY, err);
    if (fd < 0)
        return false;
    if (run_files_is_running(fd))
        return error_of(err, ERROR_UNRESOLVED, 0, "run %s is unresolved: it is still running", id);
    auto_audit struct audit audit = {0};
    if (!audit_journal(&audit, fd, id, &invocation->key.public, err)) {
        error_prefix(err, "its journal does not verify with this key");
        return say_unresolved(invocation, err);
    }
    if (audit.start && json_text(audit.start, "binding") &&
        !str_equal(json_text(audit.start, "binding"), binding(invocation, request).hex))
        return error_input(
            err, "the id %s belongs to another request. Use a new id, or see: stockade runs show %s", id, id);
    if (audit.state == RUN_RECONCILED)
        return error_refuse(err, "run %s was reconciled, and its id never runs again. Use a new id", id);
    if (audit.state == RUN_UNRESOLVED) {
        error_set(err, "it has no recorded end, so it is not run again");
        return say_unresolved(invocation, err);
    }
    invocation->recorded = json_incref(audit.last);
    return true;
}

/* Creates a file in a directory that is made on first use. err->code is EEXIST if the file is there. */
static int create(const char *path, struct error *err)
{
    const int flags = O_WRONLY | O_APPEND | O_CREAT | O_EXCL | O_CLOEXEC;
    int fd = open(path, flags, 0600);
    if (fd < 0 && errno == ENOENT) {
        auto_free char *parent = path_parent(path);
        if (!dir_make_all(parent, 0700, err) || !dir_sync(AT_FDCWD, parent, err))
            return -1;
        fd = open(path, flags, 0600);
    }
    if (fd < 0)
        error_errno(err, "create %s", path);
    return fd;
}

static bool mark_pending(struct invocation *invocation, const char *project, struct error *err)
{
    auto_free char *dir = run_files_pending(invocation->user_dirs, project);
    invocation->pending = path_join(dir, invocation->id);
    auto_fd int fd = create(invocation->pending, err);
    return fd >= 0 || err->code == EEXIST;
}

static bool start(struct invocation *invocation, const struct invocation_request *request, struct error *err)
{
    if (TEMP_FAILURE_RETRY(flock(invocation->fd, LOCK_EX)) < 0)
        return error_errno(err, "lock the journal");
    invocation->journal =
        journal_open(invocation->fd, &(struct journal_position){0}, invocation->id, &invocation->key);
    if (request->project && !mark_pending(invocation, request->project, err))
        return false;
    auto_free char *public = key_public_text(&invocation->key.public);
    json_t *fields =
        json_pack("{si ss ss ss sb so ss so}", "version", JOURNAL_VERSION, "stockade", STOCKADE_VERSION,
                  "key", public, "command", request->command, "named", invocation->named, "request",
                  secrets_mask(request->request, &invocation->secrets), "binding",
                  binding(invocation, request).hex, "project", json_from_bytes(request->project));
    return invocation_append(invocation, "start", fields, FILE_UNSYNCED, err) >= 0;
}

bool invocation_refuse_unrecorded(struct error *err)
{
    const struct error cause = *err;
    return error_refuse(err,
                        "cannot keep a record, so nothing is run: %s\nMake room there, or set XDG_STATE_HOME "
                        "to a writable directory",
                        cause.text);
}

static bool claim(struct invocation *invocation, const struct invocation_request *request, struct error *err)
{
    auto_free char *path = run_files_path(invocation->user_dirs, invocation->id, RUN_FILE_JOURNAL);
    auto_free char *tombstone = run_files_path(invocation->user_dirs, invocation->id, RUN_FILE_TOMBSTONE);
    invocation->fd = create(path, err);
    if (invocation->fd < 0)
        return err->code == EEXIST ? retry(invocation, request, err) : invocation_refuse_unrecorded(err);
    if (invocation->named && path_exists(tombstone)) {
        unlink(path);
        return error_refuse(err, "run %s was pruned, and its id never runs again. Use a new id",
                            invocation->id);
    }
    return start(invocation, request, err);
}

static void forbid_paths(struct invocation *invocation, const struct invocation_request *request)
{
    strv_add(&invocation->forbidden, invocation->user_dirs->state);
    strv_add(&invocation->forbidden, invocation->user_dirs->cache);
    strv_add(&invocation->forbidden, invocation->user_dirs->config);
    strv_add_all(&invocation->forbidden, &invocation->user_dirs->linked);
    char *key = request->signing_key ? realpath(request->signing_key, NULL) : NULL;
    if (key)
        strv_take(&invocation->forbidden, key);
}

struct invocation *invocation_open(const struct invocation_request *request,
                                   const struct user_dirs *user_dirs, struct error *err)
{
    if (request->id && !run_files_check_id(request->id, err))
        return NULL;
    auto_invocation struct invocation *invocation = mem_alloc(1, sizeof *invocation);
    *invocation = (struct invocation){.id = request->id ? str_copy(request->id) : new_id(),
                                      .user_dirs = user_dirs,
                                      .host = request->host,
                                      .approver = request->approver,
                                      .testing = PTHREAD_MUTEX_INITIALIZER,
                                      .fd = -1,
                                      .named = request->id != NULL};
    secrets_gather(&invocation->secrets);
    if (request->secrets)
        strv_add_all(&invocation->secrets, request->secrets);
    forbid_paths(invocation, request);
    if (!settings_load(user_dirs, &invocation->settings, err))
        return NULL;
    if (!run_files_key(user_dirs, request->signing_key, &invocation->key, err)) {
        if (!request->signing_key && err->code)
            invocation_refuse_unrecorded(err);
        return NULL;
    }
    if (request->project && !watchdog_start(&invocation->watchdog, request->project, user_dirs, err))
        return NULL;
    interrupt_defer();
    return claim(invocation, request, err) ? TAKE(invocation) : NULL;
}

/* A journal's first sync has to cover its name too.  */
static bool sync_name(struct invocation *invocation, struct error *err)
{
    if (invocation->name_synced)
        return true;
    auto_free char *runs = run_files_runs(invocation->user_dirs);
    invocation->name_synced = dir_sync(AT_FDCWD, runs, err);
    if (!invocation->name_synced)
        journal_stop(invocation->journal, err);
    return invocation->name_synced;
}

/* A synced record must not follow the name of an inventory that a power cut can lose. */
static void sync_inventories(struct invocation *invocation)
{
    if (invocation->inventories_synced)
        return;
    struct error err;
    strv_foreach (hash, &invocation->inventories)
        if (!inventory_store_sync(invocation->user_dirs, hash, &err))
            journal_stop(invocation->journal, &err);
    invocation->inventories_synced = true;
}

int64_t invocation_append(struct invocation *invocation, const char *type, json_t *fields,
                          enum file_sync sync, struct error *err)
{
    auto_json json_t *owned = mem_check(fields);
    if (!invocation->journal) {
        error_refuse(err, "run %s has ended, and nothing more is done in it", invocation->id);
        return -1;
    }
    if (sync == FILE_SYNCED)
        sync_inventories(invocation);
    const int64_t seq = journal_append(invocation->journal, type, owned, sync, err);
    if (seq >= 0 && (sync == FILE_UNSYNCED || sync_name(invocation, err)))
        return seq;
    say_unresolved(invocation, err);
    return -1;
}

bool invocation_is_sound(struct invocation *invocation, struct error *err)
{
    if (!invocation->journal)
        return error_refuse(err, "run %s has ended, and nothing more is done in it", invocation->id);
    return journal_is_sound(invocation->journal, err) || say_unresolved(invocation, err);
}

bool invocation_trusts_jail(struct invocation *invocation, struct error *err)
{
    pthread_mutex_lock(&invocation->testing);
    if (!invocation->is_tested && !self_test_require(invocation->user_dirs, &invocation->host, err))
        invocation->untrusted = *err;
    invocation->is_tested = true;
    pthread_mutex_unlock(&invocation->testing);
    if (invocation->untrusted.kind)
        *err = invocation->untrusted;
    return !invocation->untrusted.kind;
}

bool invocation_record(struct invocation *invocation, const char *type, const json_t *fields,
                       enum file_sync sync, struct error *err)
{
    if (!audit_is_callers_type(type))
        return error_set(err, "\"%s\" is not a type of record that a caller may append", type);
    return invocation_append(invocation, type, secrets_mask(fields, &invocation->secrets), sync, err) >= 0;
}

json_t *invocation_context(const struct invocation *invocation)
{
    const struct settings *settings = &invocation->settings;
    auto_strv struct strv lacks = {0};
    jail_ability_names(invocation->host.withheld, &lacks);
    return json_pack("{ss sI ss so* s{sI sI sI}}", "run", invocation->id, "user", (json_int_t)geteuid(),
                     "tier", invocation->host.tier, "lacks", lacks.count ? json_from_strv(&lacks) : NULL,
                     "pool", "workers", (json_int_t)settings->workers, "memory",
                     (json_int_t)settings->pool.memory_bytes, "cpus", (json_int_t)settings->pool.cpus);
}

bool invocation_consent(struct invocation *invocation, const json_t *question, bool *given, struct error *err)
{
    auto_json json_t *prepared = invocation_context(invocation);
    json_object_update_missing_new(prepared, secrets_mask(question, &invocation->secrets));
    struct receipt receipt =
        approval_ask(invocation->approver, prepared, invocation->settings.approval_seconds);
    json_t *fields = approval_to_json(&receipt);
    json_object_set(fields, "prepared", prepared);
    struct error refusal;
    *given = approval_redeem(&receipt, prepared, &refusal);
    return invocation_append(invocation, "consent", fields, FILE_SYNCED, err) >= 0;
}

bool invocation_close(struct invocation *invocation, int exit_code, const char *message, struct error *err)
{
    if (invocation->recorded)
        return true;
    if (!invocation_is_sound(invocation, err))
        return false;
    if (invocation->open_calls) {
        error_set(err, "a call has no result");
        return say_unresolved(invocation, err);
    }
    auto_json json_t *fields = json_pack("{si so}", "exit", exit_code, "message", json_from_bytes(message));
    /* The end announces no effect. It is synced only where a retry may rely on it. */
    if (invocation_append(invocation, "end", secrets_mask(fields, &invocation->secrets),
                          invocation->named ? FILE_SYNCED : FILE_UNSYNCED, err) < 0)
        return false;
    if (invocation->pending)
        unlink(invocation->pending);
    journal_free(&invocation->journal);
    return true;
}

void invocation_free(struct invocation **variable)
{
    auto_free struct invocation *invocation = TAKE(*variable);
    if (!invocation)
        return;
    watchdog_stop(&invocation->watchdog);
    journal_free(&invocation->journal);
    fd_close(&invocation->fd);
    json_decref(invocation->recorded);
    free(invocation->id);
    free(invocation->pending);
    settings_free(&invocation->settings);
    key_wipe(&invocation->key);
    strv_free(&invocation->inventories);
    strv_free(&invocation->secrets);
    strv_free(&invocation->forbidden);
}

const char *invocation_id(const struct invocation *invocation)
{
    return invocation->id;
}

const json_t *invocation_recorded(const struct invocation *invocation)
{
    return invocation->recorded;
}

const struct settings *invocation_settings(const struct invocation *invocation)
{
    return &invocation->settings;
}

const struct jail_host *invocation_host(const struct invocation *invocation)
{
    return &invocation->host;
}

/* No record of a journal looks like this: those are JSON. */
static char *statement(const char *purpose, const char *bytes, size_t length)
{
    return str_format("%s %s", purpose, hash_bytes(bytes, length).hex);
}

struct signature invocation_sign(const struct invocation *invocation, const char *purpose, const char *bytes,
                                 size_t length)
{
    auto_free char *text = statement(purpose, bytes, length);
    return key_sign(&invocation->key, text, strlen(text));
}

bool invocation_verify(const struct invocation *invocation, const char *purpose,
                       const struct signature *signature, const char *bytes, size_t length)
{
    auto_free char *text = statement(purpose, bytes, length);
    return key_verify(&invocation->key.public, signature, text, strlen(text));
}

struct hash invocation_digest(const struct invocation *invocation, const struct buffer *bytes)
{
    return key_digest(&invocation->key, bytes);
}
