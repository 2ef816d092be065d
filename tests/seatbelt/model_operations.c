/* The operations that a profile may name, each under the next wider one. */
#include "base/str.h"
#include "seatbelt/model_rules.h"

#define UNDER(parent, operation)                                                                             \
    {                                                                                                        \
        .name = (operation), .wider = (parent)                                                               \
    }
#define WITH(parent, operation, more)                                                                        \
    {                                                                                                        \
        .name = (operation), .wider = (parent), .subjects = (more)                                           \
    }
#define OPEN(parent, operation, more)                                                                        \
    {                                                                                                        \
        (operation), (parent), (more), true                                                                  \
    }

static const struct model_operation operations[] = {
    UNDER(NULL, "default"),
    WITH("default", "file*", MODEL_PATH | MODEL_TYPE),
    UNDER("file*", "file-read*"),
    UNDER("file-read*", "file-read-data"),
    UNDER("file-read*", "file-read-metadata"),
    UNDER("file-read*", "file-read-xattr"),
    UNDER("file*", "file-write*"),
    UNDER("file-write*", "file-write-acl"),
    UNDER("file-write*", "file-write-create"),
    UNDER("file-write*", "file-write-data"),
    UNDER("file-write*", "file-write-flags"),
    UNDER("file-write*", "file-write-mode"),
    UNDER("file-write*", "file-write-owner"),
    UNDER("file-write*", "file-write-setugid"),
    UNDER("file-write*", "file-write-times"),
    UNDER("file-write*", "file-write-unlink"),
    UNDER("file-write*", "file-write-xattr"),
    UNDER("file*", "file-chroot"),
    OPEN("file*", "file-clone", 0),
    WITH("file*", "file-ioctl", MODEL_IOCTL),
    UNDER("file*", "file-issue-extension"),
    OPEN("file*", "file-link", 0),
    OPEN("file*", "file-map-executable", 0),
    UNDER("file*", "file-mknod"),
    UNDER("file*", "file-mount"),
    UNDER("file*", "file-revoke"),
    UNDER("file*", "file-search"),
    OPEN("file*", "file-test-existence", 0),
    UNDER("file*", "file-unmount"),
    WITH("default", "network*", MODEL_ADDRESS | MODEL_PATH | MODEL_TYPE),
    UNDER("network*", "network-inbound"),
    UNDER("network-inbound", "network-bind"),
    UNDER("network*", "network-outbound"),
    UNDER("default", "process*"),
    WITH("process*", "process-exec*", MODEL_PATH),
    UNDER("process-exec*", "process-exec-interpreter"),
    UNDER("process*", "process-fork"),
    OPEN("process*", "process-info*", MODEL_TARGET),
    UNDER("process-info*", "process-info-codesignature"),
    UNDER("process-info*", "process-info-dirtycontrol"),
    UNDER("process-info*", "process-info-listpids"),
    UNDER("process-info*", "process-info-pidfdinfo"),
    UNDER("process-info*", "process-info-pidfileportinfo"),
    UNDER("process-info*", "process-info-pidinfo"),
    UNDER("process-info*", "process-info-rusage"),
    UNDER("process-info*", "process-info-setcontrol"),
    WITH("default", "signal", MODEL_TARGET),
    WITH("default", "sysctl*", MODEL_SYSCTL),
    UNDER("sysctl*", "sysctl-read"),
    UNDER("sysctl*", "sysctl-write"),
    UNDER("default", "mach*"),
    UNDER("mach*", "mach-bootstrap"),
    WITH("mach*", "mach-lookup", MODEL_SERVICE),
    UNDER("mach*", "mach-per-user-lookup"),
    UNDER("mach*", "mach-priv*"),
    UNDER("mach-priv*", "mach-priv-host-port"),
    WITH("mach-priv*", "mach-priv-task-port", MODEL_TARGET),
    WITH("mach*", "mach-register", MODEL_SERVICE),
    WITH("mach*", "mach-task-name", MODEL_TARGET),
    UNDER("default", "ipc*"),
    WITH("ipc*", "ipc-posix*", MODEL_IPC),
    UNDER("ipc-posix*", "ipc-posix-sem*"),
    UNDER("ipc-posix*", "ipc-posix-shm*"),
    UNDER("ipc-posix-shm*", "ipc-posix-shm-read*"),
    UNDER("ipc-posix-shm-read*", "ipc-posix-shm-read-data"),
    UNDER("ipc-posix-shm-read*", "ipc-posix-shm-read-metadata"),
    UNDER("ipc-posix-shm*", "ipc-posix-shm-write*"),
    UNDER("ipc-posix-shm-write*", "ipc-posix-shm-write-create"),
    UNDER("ipc-posix-shm-write*", "ipc-posix-shm-write-data"),
    UNDER("ipc-posix-shm-write*", "ipc-posix-shm-write-unlink"),
    UNDER("ipc*", "ipc-sysv*"),
    UNDER("ipc-sysv*", "ipc-sysv-msg"),
    UNDER("ipc-sysv*", "ipc-sysv-sem"),
    UNDER("ipc-sysv*", "ipc-sysv-shm"),
    UNDER("default", "iokit*"),
    OPEN("iokit*", "iokit-get-properties", 0),
    UNDER("iokit*", "iokit-open"),
    UNDER("iokit*", "iokit-set-properties"),
    OPEN("default", "nvram*", 0),
    UNDER("default", "system*"),
    OPEN("system*", "system-fcntl", MODEL_FCNTL),
    UNDER("system*", "system-fsctl"),
    UNDER("system*", "system-sched"),
    WITH("system*", "system-socket", MODEL_SOCKET),
    UNDER("default", "user-preference*"),
    UNDER("user-preference*", "user-preference-read"),
    UNDER("user-preference*", "user-preference-write"),
    UNDER("default", "appleevent-send"),
    UNDER("default", "authorization-right-obtain"),
    UNDER("default", "distributed-notification-post"),
    OPEN("default", "dynamic-code-generation", 0),
    UNDER("default", "hid-control"),
    UNDER("default", "job-creation"),
    UNDER("default", "lsopen"),
    UNDER("default", "pseudo-tty"),
};

/* Older names, which still compile. */
static const char *const aliases[][2] = {
    {"process-exec", "process-exec*"},
    {"ipc-posix-sem", "ipc-posix-sem*"},
    {"ipc-posix-shm", "ipc-posix-shm*"},
};

const struct model_operation *model_find_operation(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(aliases); i++)
        if (str_equal(name, aliases[i][0]))
            name = aliases[i][1];
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (str_equal(name, operations[i].name))
            return &operations[i];
    return NULL;
}

size_t model_list_requests(const struct model_file_call *call,
                           struct model_request requests[MODEL_MOST_REQUESTS])
{
    static const char *const on_path[] = {
        [MODEL_READ] = "file-read-data",
        [MODEL_EXECUTE] = "process-exec*",
        [MODEL_WRITE] = "file-write-data",
        [MODEL_CHANGE_MODE] = "file-write-mode",
        [MODEL_CHANGE_OWNER] = "file-write-owner",
        [MODEL_CHANGE_TIMES] = "file-write-times",
        [MODEL_CHANGE_XATTR] = "file-write-xattr",
        [MODEL_CREATE] = "file-write-create",
        [MODEL_REMOVE] = "file-write-unlink",
        [MODEL_RENAME] = "file-write-unlink",
        [MODEL_LINK] = "file-link",
        [MODEL_CLONE] = "file-clone",
    };
    requests[0] = (struct model_request){on_path[call->act], .path = call->path, .type = call->type};
    if (call->act < MODEL_RENAME)
        return 1;
    requests[1] = (struct model_request){"file-write-create", .path = call->to, .type = call->type};
    requests[2] = (struct model_request){"file-write-unlink", .path = call->to, .type = call->replaced};
    return call->replaced ? 3 : 2;
}
