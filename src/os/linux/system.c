#include "os/system.h"

#include "base/auto.h"
#include "base/str.h"
#include "os/user_dirs.h"

#include <fcntl.h>
#include <gnu/libc-version.h>
#include <pwd.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>

#define RUNNING_PROGRAM "/proc/self/exe"

/* The line that starts with `label` in the first page of a file of /proc, or NULL. The caller frees. */
static char *find_line(const char *file, const char *label)
{
    char page[4096] = "\n";
    auto_fd int fd = open(file, O_RDONLY | O_CLOEXEC);
    if (fd < 0 || TEMP_FAILURE_RETRY(read(fd, page + 1, sizeof page - 2)) < 0)
        return NULL;
    auto_free char *sought = str_format("\n%s", label);
    const char *line = strstr(page, sought);
    return line ? str_copy_n(line + 1, strcspn(line + 1, "\n")) : NULL;
}

char *system_boot_id(void)
{
    return find_line("/proc/sys/kernel/random/boot_id", "") ?: str_copy("");
}

size_t system_processors(void)
{
    cpu_set_t set;
    return sched_getaffinity(0, sizeof set, &set) == 0 ? (size_t)CPU_COUNT(&set) : 1;
}

char *system_processor_features(void)
{
    char *x86 = find_line("/proc/cpuinfo", "flags");
    return x86 ? x86 : find_line("/proc/cpuinfo", "Features");
}

const char *system_libc_version(void)
{
    return gnu_get_libc_version();
}

mode_t system_umask(void)
{
    auto_free char *line = find_line("/proc/self/status", "Umask:");
    return line ? (mode_t)strtoul(line + strlen("Umask:"), NULL, 8) : SYSTEM_UMASK_UNKNOWN;
}

char *system_program_path(void)
{
    return realpath(RUNNING_PROGRAM, NULL);
}

int system_program_open(void)
{
    return open(RUNNING_PROGRAM, O_RDONLY | O_CLOEXEC);
}

/* Not getpwuid, which would load libraries into a static program. */
char *user_dirs_account_home(void)
{
    FILE *accounts = fopen("/etc/passwd", "re");
    char *home = NULL;
    for (const struct passwd *account; accounts && !home && (account = fgetpwent(accounts));)
        if (account->pw_uid == geteuid() && account->pw_dir && account->pw_dir[0] == '/')
            home = str_copy(account->pw_dir);
    if (accounts)
        fclose(accounts);
    return home;
}
