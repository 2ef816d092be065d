#include "call/recover.h"

#include "base/path.h"
#include "jail/jail.h"
#include "journal/audit.h"
#include "journal/run_files.h"
#include "os/dir.h"
#include "pool/lease.h"
#include "stage/stage.h"

void recover_reap(uint64_t id, void *context)
{
    (void)context;
    struct error ignored; /* the lease of a process that survives this goes on holding its capacity */
    jail_reap(id, &ignored);
}

/* False while the run is alive. A journal that is gone or damaged must not keep anyone from installing. */
static bool add_if_unresolved(const struct user_dirs *user_dirs, const char *id, json_t *unresolved)
{
    struct error ignored;
    auto_fd int fd = run_files_open(user_dirs, id, O_RDONLY, &ignored);
    if (fd < 0)
        return true;
    if (run_files_is_running(fd))
        return false;
    auto_audit struct audit audit = {0};
    auto_strv struct strv labels = {0};
    audit_journal(&audit, fd, id, NULL, &ignored);
    audit_unresolved_calls(&audit, &labels);
    if (audit.state == RUN_UNRESOLVED)
        json_array_append_new(unresolved, json_pack("{ss so}", "id", id, "calls", json_from_strv(&labels)));
    return true;
}

json_t *call_recover(const char *project, const struct user_dirs *user_dirs, struct error *err)
{
    auto_json json_t *recovered = json_array(), *unresolved = json_array();
    const struct stage_recovery recovery = {.reap = recover_reap, .wait = true, .recovered = recovered};
    if (!stage_recover(project, user_dirs, &recovery, err))
        return NULL;

    auto_free char *pending = run_files_pending(user_dirs, project);
    auto_strv struct strv ids = {0};
    if (!dir_list(AT_FDCWD, pending, &ids, err) && err->code != ENOENT)
        return NULL;
    if (!lease_sweep(user_dirs, jail_reap, err))
        return NULL;
    strv_foreach (id, &ids) {
        auto_free char *path = path_join(pending, id);
        if (add_if_unresolved(user_dirs, id, unresolved))
            unlink(path);
    }
    return json_pack("{sO sO}", "recovered", recovered, "unresolved", unresolved);
}
