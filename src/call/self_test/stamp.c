/* The file has a line for each key. Lines are only appended, so writers need no lock. */
#include "call/self_test/stamp.h"

#include "base/path.h"
#include "base/str.h"
#include "os/file.h"
#include "os/system.h"
#include "version.h"

#include <inttypes.h>
#include <string.h>
#include <sys/utsname.h>

enum {
    MOST_BYTES = 4096
};

static char *stamp_path(const struct user_dirs *user_dirs)
{
    return path_join(user_dirs->state, "self-test");
}

struct hash stamp_key(const struct jail_host *host)
{
    struct utsname system = {0};
    struct stat program = {0};
    uname(&system);
    auto_fd int fd = system_program_open();
    /* A program that cannot be told from another gets a key that never comes again. */
    auto_free char *unknown = fd >= 0 && fstat(fd, &program) == 0 ? NULL : hash_random_hex(16);
    auto_free char *boot = system_boot_id();
    auto_free char *text =
        str_format("%s\n%s\n%s\n%s\n%s\n%" PRIu64 " %" PRId64 " %" PRId64 ".%ld %s\n%u %s %u", system.release,
                   system.version, system.machine, boot, STOCKADE_VERSION, (uint64_t)program.st_ino,
                   (int64_t)program.st_size, (int64_t)program.st_ctim.tv_sec, program.st_ctim.tv_nsec,
                   unknown ?: "", (unsigned)geteuid(), host->tier, host->abilities);
    return hash_text(text);
}

bool stamp_is_set(const struct user_dirs *user_dirs, const struct hash *key)
{
    auto_free char *path = stamp_path(user_dirs), *line = str_format("%s\n", key->hex);
    auto_buffer struct buffer lines = {0};
    struct error unreadable; /* it then holds no pass */
    return file_read(AT_FDCWD, path, MOST_BYTES, &lines, &unreadable) &&
           memmem(buffer_text(&lines), lines.length, line, strlen(line));
}

void stamp_set(const struct user_dirs *user_dirs, const struct hash *key)
{
    auto_free char *path = stamp_path(user_dirs), *line = str_format("%s\n", key->hex);
    struct stat status;
    if (lstat(path, &status) == 0 && (!S_ISREG(status.st_mode) || !(status.st_mode & S_IRUSR) ||
                                      (size_t)status.st_size + strlen(line) > MOST_BYTES))
        unlink(path);
    auto_fd int fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (fd >= 0)
        file_write_fd(fd, line, strlen(line));
}

void stamp_clear(const struct user_dirs *user_dirs)
{
    auto_free char *path = stamp_path(user_dirs);
    unlink(path);
}
