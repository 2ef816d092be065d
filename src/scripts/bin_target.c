#include "scripts/bin_target.h"

#include "base/compiled_program.h"
#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <string.h>

enum {
    MOST_WRAPPER_BYTES = 1 << 20,
    MOST_FIRST_LINE_BYTES = 256,
};

static int open_target(const struct tree *tree, const struct tree_package *package, const char *target)
{
    auto_free char *path = tree_path(tree, package);
    auto_fd int dir = open(path, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC);
    return dir < 0 ? -1 : path_open_beneath(dir, target, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
}

bool bin_target_make_executable(const struct tree *tree, const struct tree_package *package,
                                const char *target)
{
    auto_fd int file = open_target(tree, package, target);
    struct stat status;
    if (file < 0 || fstat(file, &status) < 0 || !S_ISREG(status.st_mode))
        return false;
    const mode_t mode = (status.st_mode & 0777) | (status.st_mode & 0444) >> 2;
    return (status.st_mode & S_IXUSR) || status.st_nlink > 1 || fchmod(file, mode) == 0;
}

bool bin_target_has_stale_wrapper(const struct tree *tree, const struct tree_package *package,
                                  const char *target, const char *place, int at, const char *command)
{
    struct stat status;
    auto_buffer struct buffer text = {0};
    struct error other; /* it is then no wrapper */
    if (!package->has_scripts || fstatat(at, command, &status, AT_SYMLINK_NOFOLLOW) < 0 ||
        !S_ISREG(status.st_mode) || !file_read(at, command, MOST_WRAPPER_BYTES, &text, &other))
        return false;
    auto_free char *by_place = str_format("/%s/%s", path_name(place), target);
    auto_free char *by_store = str_format("/%s/%s", path_name(package->location), target);
    auto_fd int file = open_target(tree, package, target);
    char line[MOST_FIRST_LINE_BYTES + 1] = "";
    if (file < 0 || read(file, line, MOST_FIRST_LINE_BYTES) < 0)
        return false;
    line[strcspn(line, "\n")] = '\0';
    const char *wrapper = buffer_text(&text);
    return strstr(wrapper, "exec node ") && (strstr(wrapper, by_place) || strstr(wrapper, by_store)) &&
           (str_starts(line, "#!") ? !strstr(line, "node") : compiled_program_starts(line));
}
