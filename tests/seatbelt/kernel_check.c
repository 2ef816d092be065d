/* Puts a request to the model, in a Mac's terms. */
#include "base/path.h"
#include "base/str.h"
#include "os/file.h"
#include "seatbelt/kernel.h"
#include "seatbelt/protocol.h"

#include <fnmatch.h>
#include <string.h>

/* Patterns: what Linux's programs read where a Mac's would ask the kernel or a daemon. */
static const char *const linux_only[] = {
    "/sys/*",          "/proc/[!0-9]*",     "/etc/ld.so.*",  "/etc/gai.conf", "/etc/host.conf",
    "/etc/os-release", "/etc/locale.alias", "/etc/gnutls/*", "/etc/python3*",
};

static bool allows(const struct call *call, const struct model_request *request)
{
    return model_decide(call->sandbox->model, request).allowed ||
           strv_has(&call->sandbox->waived, request->operation);
}

int check_request(const struct call *call, const struct model_request *request, const char *target)
{
    if (allows(call, request))
        return 0;
    const struct model_verdict verdict = model_decide(call->sandbox->model, request);
    const pid_t pid = (pid_t)protocol_read_number(call->notification.thread, "Tgid");
    auto_free char *name = protocol_read_status(pid, "Name");
    auto_free char *message =
        str_format("Sandbox: %s(%d) deny(1) %s%s%s%s%s", name ?: "", pid, request->operation,
                   *target ? " " : "", target, verdict.message ? "\n" : "", verdict.message ?: "");
    if (!verdict.no_log)
        log_add(call->sandbox->log, message);
    return verdict.error ?: EPERM;
}

enum model_target check_target(const struct call *call, pid_t pid)
{
    if (protocol_read_number(pid, "Tgid") == protocol_read_number(call->notification.thread, "Tgid"))
        return MODEL_SELF;
    return protocol_read_label(pid) == call->sandbox->label ? MODEL_SAME_SANDBOX : MODEL_OTHER;
}

/* A process's directory stands for proc_pidinfo, and two of its files for a sysctl that either rule opens. */
static int check_process(const struct call *call, const char *below_proc)
{
    char *file;
    const pid_t pid = (pid_t)strtol(below_proc, &file, 10);
    if (!*below_proc)
        return check_request(call, &(struct model_request){.operation = "process-info-listpids"}, "");
    const struct model_request sysctl = {"sysctl-read", .name = "kern.procargs2"};
    if (str_equal(file, "/limits") ||
        ((str_ends(file, "/environ") || str_ends(file, "/cmdline")) && allows(call, &sysctl)))
        return 0;
    return check_request(
        call, &(struct model_request){"process-info-pidinfo", .target = check_target(call, pid)}, "others");
}

/* Any terminal that is newer than the sandbox's first counts as its own. */
static bool allows_own_terminal(const struct call *call, struct model_request request)
{
    const struct timespec since = call->sandbox->made_terminals;
    struct stat status;
    if (!since.tv_sec || stat(request.path, &status) < 0 || file_time_is_before(status.st_ctim, since))
        return false;
    auto_free char *path = str_format("/dev/ttys%03ld", strtol(path_name(request.path), NULL, 10));
    request.path = path;
    request.extension = "com.apple.sandbox.pty";
    return allows(call, &request);
}

/* A Mac's /etc is in /private, and its resolv.conf is a link. */
static int check_settings(const struct call *call, struct model_request request)
{
    auto_free char *path = str_format("/private%s", request.path);
    request.path = path;
    if (str_equal(path, "/private/etc/resolv.conf") && !allows(call, &request))
        request.path = "/private/var/run/resolv.conf";
    return check_request(call, &request, request.path);
}

int check_file(const struct call *call, const struct model_request *request)
{
    const char *path = request->path;
    for (size_t i = 0; i < COUNT_OF(linux_only); i++)
        if (str_equal(request->operation, "file-read-data") && fnmatch(linux_only[i], path, 0) == 0)
            return 0;
    if (str_equal(path, "/proc") || fnmatch("/proc/[0-9]*", path, 0) == 0)
        return check_process(call, path_below(path, "/proc"));
    if (str_starts(path, "/dev/shm/sem."))
        return check_request(call, &(struct model_request){"ipc-posix-sem*", .name = path_name(path)},
                             path_name(path));
    if (str_starts(path, "/dev/pts/") && allows_own_terminal(call, *request))
        return 0;
    if (str_equal(path, "/dev/ptmx") && !call->sandbox->made_terminals.tv_sec && allows(call, request))
        clock_gettime(CLOCK_REALTIME_COARSE, &call->sandbox->made_terminals);

    return path_below(path, "/etc") && !allows(call, request) ? check_settings(call, *request)
                                                              : check_request(call, request, path);
}
