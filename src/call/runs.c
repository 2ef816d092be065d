#include "call/runs.h"

#include "base/mem.h"
#include "base/str.h"
#include "call/activity.h"
#include "call/secrets.h"
#include "jail/jail.h"
#include "journal/inventory_store.h"
#include "journal/run_files.h"
#include "os/dir.h"
#include "os/file.h"
#include "pool/lease.h"

#include <string.h>
#include <time.h>

json_t *runs_summary(const struct user_dirs *user_dirs, const char *id, audit_visitor *visit, void *context,
                     struct error *err)
{
    auto_fd int fd = run_files_open(user_dirs, id, O_RDONLY, err);
    if (fd < 0)
        return NULL;
    const bool running = run_files_is_running(fd);
    auto_audit struct audit audit = {.visit = visit, .context = context};
    struct error problem;
    const bool sound = audit_journal(&audit, fd, id, NULL, &problem);
    const char *state = running && !audit.last ? "running" : run_state_name(audit.state);
    auto_strv struct strv labels = {0};
    audit_unresolved_calls(&audit, &labels);
    return json_pack("{so so ss ss? ss? sO? sI so so so*}", "id", json_from_bytes(id), "project",
                     json_from_bytes(activity_project(audit.start)), "state", sound ? state : "damaged",
                     "command", json_text(audit.start, "command"), "started", json_text(audit.start, "time"),
                     "exit", json_object_get(audit.last, "exit"), "calls", (json_int_t)audit.calls,
                     "unresolved", json_from_strv(&labels), "problem",
                     json_from_bytes(sound ? NULL : problem.text), "budget",
                     audit.budget ? budget_to_json(audit.budget) : NULL);
}

struct listed {
    json_t *summary;
};

static int by_start(const void *a, const void *b)
{
    const json_t *first = ((const struct listed *)a)->summary, *second = ((const struct listed *)b)->summary;
    const char *one = json_text(first, "started"), *other = json_text(second, "started");
    const int order = strcmp(one ? one : "", other ? other : "");
    return order ? order : strcmp(json_text(first, "id"), json_text(second, "id"));
}

json_t *runs_list(const struct user_dirs *user_dirs, struct error *err)
{
    auto_strv struct strv ids = {0};
    if (!run_files_list(user_dirs, &ids, err))
        return NULL;
    auto_free struct listed *runs = mem_alloc(ids.count + 1, sizeof *runs);
    size_t count = 0;
    strv_foreach (id, &ids) {
        struct error gone; /* it was pruned meanwhile, or the file is not one of ours */
        runs[count].summary = runs_summary(user_dirs, id, NULL, NULL, &gone);
        count += runs[count].summary != NULL;
    }
    qsort(runs, count, sizeof *runs, by_start);
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, runs[i].summary);
    return list;
}

static bool sign_statement(int fd, const char *id, const struct audit *audit, const char *statement,
                           const struct key *key, struct error *err)
{
    if (audit->torn && ftruncate(fd, (off_t)audit->end.bytes) < 0)
        return error_errno(err, "drop the torn line of run %s", id);
    auto_journal struct journal *journal = journal_open(fd, &audit->end, id, key);
    auto_free char *public = key_public_text(&key->public);
    auto_json json_t *start =
        json_pack("{si ss sb}", "version", JOURNAL_VERSION, "key", public, "named", true);
    if (!audit->start && journal_append(journal, "start", start, FILE_UNSYNCED, err) < 0)
        return false;
    auto_strv struct strv secrets = {0};
    secrets_gather(&secrets);
    auto_json json_t *said = json_from_bytes(statement);
    auto_json json_t *fields = json_pack("{so sI sI}", "statement", secrets_mask(said, &secrets), "user",
                                         (json_int_t)geteuid(), "tornBytes", (json_int_t)audit->torn);
    return journal_append(journal, "reconcile", fields, FILE_SYNCED, err) >= 0;
}

bool runs_reconcile(const struct user_dirs *user_dirs, const char *id, const char *statement,
                    const struct key *key, struct error *err)
{
    auto_fd int fd = run_files_open(user_dirs, id, O_RDWR | O_APPEND, err);
    if (fd < 0)
        return false;
    if (run_files_is_running(fd))
        return error_refuse(err, "run %s is still running", id);
    auto_audit struct audit audit = {0};
    if (!audit_journal(&audit, fd, id, &key->public, err))
        return error_wrap(err, "run %s does not verify with this key (see --signing-key)", id);
    if (audit.state != RUN_UNRESOLVED)
        return error_input(err, "run %s is %s: there is nothing to reconcile", id,
                           run_state_name(audit.state));
    return lease_sweep(user_dirs, jail_reap, err) && sign_statement(fd, id, &audit, statement, key, err);
}

/* The tombstone comes first, so that the id is never free. */
static bool remove_run(const struct user_dirs *user_dirs, const char *id, bool named, struct error *err)
{
    auto_free char *tombstone = run_files_path(user_dirs, id, RUN_FILE_TOMBSTONE);
    auto_free char *outputs = run_files_path(user_dirs, id, RUN_FILE_OUTPUTS);
    auto_free char *journal = run_files_path(user_dirs, id, RUN_FILE_JOURNAL);
    return (!named || file_replace(tombstone, "", 0, 0600, FILE_SYNCED, err)) &&
           dir_remove(AT_FDCWD, outputs, err) && dir_remove(AT_FDCWD, journal, err);
}

bool runs_prune(const struct user_dirs *user_dirs, uint64_t days, struct strv *pruned, struct error *err)
{
    const time_t latest = time(NULL) - (time_t)days * 24 * 3600;
    auto_strv struct strv ids = {0};
    if (!run_files_list(user_dirs, &ids, err) || !lease_sweep(user_dirs, jail_reap, err))
        return false;
    strv_foreach (id, &ids) {
        struct error kept; /* a run that cannot be read is left for a person to look at */
        auto_fd int fd = run_files_open(user_dirs, id, O_RDWR, &kept);
        auto_audit struct audit audit = {0};
        struct stat status;
        if (fd < 0 || fstat(fd, &status) < 0 || (days && status.st_mtime > latest) ||
            run_files_is_running(fd) || !audit_journal(&audit, fd, id, NULL, &kept) ||
            audit.state == RUN_UNRESOLVED)
            continue;
        if (!remove_run(user_dirs, id, json_is_true(json_object_get(audit.start, "named")), err))
            return false;
        strv_add(pruned, id);
    }
    return inventory_store_prune(user_dirs, err);
}
