#include "jail/host.h"

#include "base/str.h"
#include "jail/linux/landlock.h"
#include "jail/linux/namespaces.h"
#include "os/file.h"

#include <sys/wait.h>

int jail_host_landlock_abi(void)
{
    return landlock_abi();
}

static bool probe_landlock(struct error *err)
{
    const int abi = landlock_abi();
    if (abi == 0)
        return error_refuse(err,
                            "cannot confine: this kernel has no Landlock, or it is turned off or blocked. "
                            "`stockade doctor` says how to get it");
    if (abi < JAIL_LEAST_LANDLOCK_ABI)
        return error_refuse(err,
                            "cannot confine: this kernel has Landlock ABI %d, and Stockade needs ABI %d "
                            "(Linux 5.19) or later",
                            abi, JAIL_LEAST_LANDLOCK_ABI);
    return true;
}

/* Some hosts let a user namespace be made, and then refuse its id map or its mounts. */
static bool probe_spaces(struct error *err)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return error_errno(err, "make a pipe");
    auto_fd int reader = ends[0];
    struct namespaces namespaces;
    const pid_t child = namespaces_fork(&namespaces);
    if (child == 0) {
        char path[] = "/dev";
        struct rule sample = {
            .path = path, .length = sizeof path - 1, .kind = RULE_DIRECTORY, .kernel_writes = true};
        if (namespaces_set_up(&namespaces, &(struct rules){.items = &sample, .count = 1}, err))
            err->text[0] = '\0';
        _exit(!file_write_fd(ends[1], err, sizeof *err));
    }
    fd_close(&ends[1]);
    if (child < 0)
        return error_errno(err, "make namespaces");
    const ssize_t got = TEMP_FAILURE_RETRY(read(reader, err, sizeof *err));
    TEMP_FAILURE_RETRY(waitpid(child, NULL, 0));
    return got == sizeof *err ? !err->text[0] : error_set(err, "the probe was killed");
}

bool jail_host_probe(enum jail_tier tier, struct error *err)
{
    if (!probe_landlock(err))
        return false;
    if (tier == JAIL_LANDLOCK || probe_spaces(err))
        return true;
    error_wrap(err, "the full tier does not work here");
    return error_as(err, ERROR_REFUSED);
}

bool jail_host_choose(const char *wanted, enum jail_tier *tier, struct error *err)
{
    const char *source = wanted ? "--tier" : "STOCKADE_TIER";
    if (!wanted)
        wanted = getenv("STOCKADE_TIER");
    if (!wanted || !wanted[0]) {
        *tier = jail_host_probe(JAIL_FULL, err) ? JAIL_FULL : JAIL_LANDLOCK;
        return probe_landlock(err);
    }
    *tier = str_equal(wanted, jail_tier_name(JAIL_FULL)) ? JAIL_FULL : JAIL_LANDLOCK;
    if (!str_equal(wanted, jail_tier_name(*tier)))
        return error_input(err, "%s: \"%s\" is not a tier: use full or landlock", source, wanted);
    return jail_host_probe(*tier, err);
}
