/* What an invocation holds: for the files of call/, and for no command. */
#pragma once

#include "call/invocation.h"
#include "call/settings.h"
#include "call/watchdog.h"
#include "journal/journal.h"
#include "os/file.h"

#include <pthread.h>
#include <stdatomic.h>

struct invocation {
    char *id;
    const struct user_dirs *user_dirs;
    struct jail_host host;
    const struct approver *approver;
    struct settings settings;
    struct key key;
    struct strv secrets;
    struct strv forbidden; /* the paths that no call may reach */

    pthread_mutex_t testing; /* held while the self-test runs, and guards the next two */
    bool is_tested;
    struct error untrusted; /* why the self-test failed; else its kind is 0 */

    int fd;
    struct journal *journal; /* NULL in a retry */
    atomic_bool name_synced;
    struct strv inventories; /* the hashes that the journal names; added to only while no call is open */
    atomic_bool inventories_synced;
    struct watchdog watchdog;
    json_t *recorded;
    char *pending;            /* the file that names this run to call_recover, or NULL */
    bool named;               /* the caller chose the id, so it may be retried */
    atomic_size_t open_calls; /* that have no result */
};

/* Appends fields that are already masked, and takes the reference. As journal_append. */
int64_t invocation_append(struct invocation *invocation, const char *type, json_t *fields,
                          enum file_sync sync, struct error *err);
/* Rewords a failure to write in the state directory as the refusal that it leads to. False. */
bool invocation_refuse_unrecorded(struct error *err);
/* Who asks, where and under which settings: the start of all that is prepared for approval. */
json_t *invocation_context(const struct invocation *invocation);
/* Requires a pass of the self-test, for which one thread runs it at most once. */
bool invocation_trusts_jail(struct invocation *invocation, struct error *err);
/* Whether calls may still be started and published. */
bool invocation_is_sound(struct invocation *invocation, struct error *err);
