#include "os/system.h"

#include "base/buffer.h"
#include "base/str.h"
#include "os/macos/descriptors.h"
#include "os/user_dirs.h"

#include <fcntl.h>
#include <libproc.h>
#include <pwd.h>
#include <sys/sysctl.h>

/* NULL if there is no such value. The caller frees. */
static char *read_text(const char *name)
{
    char text[2048] = "";
    return sysctlbyname(name, text, &(size_t){sizeof text - 1}, NULL, 0) == 0 ? str_copy(text) : NULL;
}

char *system_boot_id(void)
{
    return read_text("kern.bootsessionuuid") ?: str_copy("");
}

size_t system_processors(void)
{
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (size_t)online : 1;
}

/* Apple's own processors list no instruction sets here, and their name tells them apart. */
char *system_processor_features(void)
{
    static const char *const names[] = {"machdep.cpu.brand_string", "machdep.cpu.features",
                                        "machdep.cpu.leaf7_features", "machdep.cpu.extfeatures"};
    auto_buffer struct buffer line = {0};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        auto_free char *value = read_text(names[i]);
        if (value)
            buffer_addf(&line, "%s%s", line.length ? " " : "", value);
    }
    return line.length ? str_copy(line.data) : NULL;
}

/* libSystem's is the system's. */
const char *system_libc_version(void)
{
    static _Thread_local char version[32];
    sysctlbyname("kern.osproductversion", version, &(size_t){sizeof version - 1}, NULL, 0);
    return version;
}

/* The kernel shows it only by what it does to a new file. */
mode_t system_umask(void)
{
    auto_fd int fd = descriptors_open_nameless_as(ACCESSPERMS);
    struct stat status;
    return fd >= 0 && fstat(fd, &status) == 0 ? ACCESSPERMS & ~status.st_mode : SYSTEM_UMASK_UNKNOWN;
}

char *system_program_path(void)
{
    char path[PROC_PIDPATHINFO_MAXSIZE];
    return proc_pidpath(getpid(), path, sizeof path) > 0 ? realpath(path, NULL) : NULL;
}

/* The inode of the file that this code is mapped from, or 0 if unknown. */
static uint64_t running_inode(void)
{
    struct proc_regionwithpathinfo region;
    const uint64_t here = (uintptr_t)running_inode;
    return proc_pidinfo(getpid(), PROC_PIDREGIONPATHINFO, here, &region, sizeof region) == sizeof region
               ? region.prp_vip.vip_vi.vi_stat.vst_ino
               : 0;
}

int system_program_open(void)
{
    auto_free char *path = system_program_path();
    auto_fd int fd = path ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return -1;
    const uint64_t running = running_inode();
    if (!running || running == status.st_ino)
        return fd_take(&fd);
    errno = ESTALE;
    return -1;
}

/* /etc/passwd lists only the system's own accounts. */
char *user_dirs_account_home(void)
{
    struct passwd account, *found = NULL;
    char strings[4096];
    getpwuid_r(geteuid(), &account, strings, sizeof strings, &found);
    return found && found->pw_dir && found->pw_dir[0] == '/' ? str_copy(found->pw_dir) : NULL;
}
