#include "jail/mount_view.h"

#include "base/path.h"
#include "base/str.h"
#include "jail/linux/namespaces.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <limits.h>
#include <linux/mount.h>
#include <sched.h>
#include <string.h>
#include <sys/syscall.h>

enum {
    DETACH = 2 /* MNT_DETACH */
};

/* The jail inside decides what a script may have of these. */
static const char *const kernel_paths[] = {"/proc",     "/sys",        "/dev/null",   "/dev/zero",
                                           "/dev/full", "/dev/random", "/dev/urandom"};
static const char *const device_links[][2] = {{"dev/fd", "/proc/self/fd"},
                                              {"dev/stdin", "/proc/self/fd/0"},
                                              {"dev/stdout", "/proc/self/fd/1"},
                                              {"dev/stderr", "/proc/self/fd/2"}};

static bool mount_on(const char *source, const char *target, const char *type, unsigned long flags)
{
    return syscall(SYS_mount, source, target, type, flags, NULL) == 0;
}

static bool make_read_only(const char *target)
{
    const struct mount_attr read_only = {.attr_set = MOUNT_ATTR_RDONLY};
    return syscall(SYS_mount_setattr, AT_FDCWD, target, AT_RECURSIVE, &read_only, sizeof read_only) == 0;
}

static bool show(const char *root, const char *path, bool writable, struct error *err);

/* Paths must lead where they did, so a link is made again, and what it points at is shown. */
static bool show_link(const char *root, const char *link, const char *rest, bool writable, struct error *err)
{
    char text[PATH_MAX] = "";
    auto_free char *copy = str_format("%s%s", root, link), *holder = path_parent(copy);
    if (readlink(link, text, sizeof text - 1) < 0 || !dir_make_all(holder, 0755, err) ||
        (!path_exists(copy) && symlink(text, copy) < 0))
        return error_errno(err, "link %s", link);
    auto_free char *parent = path_parent(link), *target = path_join(parent, text);
    auto_free char *whole = str_format("%s%s", target, rest);
    path_clean(whole);
    return show(root, whole, writable, err);
}

static bool show(const char *root, const char *path, bool writable, struct error *err)
{
    struct stat status, shown;
    if (stat(path, &status) < 0)
        return true;
    for (const char *end = path; *end;) {
        end = strchrnul(end + 1, '/');
        auto_free char *part = str_copy_n(path, (size_t)(end - path));
        if (lstat(part, &shown) == 0 && S_ISLNK(shown.st_mode))
            return show_link(root, part, end, writable, err);
    }
    auto_free char *target = str_format("%s%s", root, path), *holder = path_parent(target);
    if (!writable && lstat(target, &shown) == 0 && file_same_identity(&status, &shown))
        return true;
    if (!dir_make_all(S_ISDIR(status.st_mode) ? target : holder, 0755, err))
        return false;

    return ((path_exists(target) || mknod(target, S_IFREG | 0644, 0) == 0) &&
            mount_on(path, target, NULL, MS_BIND | MS_REC) && (writable || make_read_only(target))) ||
           error_errno(err, "mount %s", path);
}

static bool cover(const char *root, const char *path, struct error *err)
{
    auto_free char *target = str_format("%s%s", root, path);
    struct stat real, shown;
    if (stat(path, &real) < 0 || lstat(target, &shown) < 0 || !file_same_identity(&real, &shown))
        return true;
    /* Not /dev/null: a program that finds its settings expects to read them, and the jail opens no device. */
    auto_free char *blank = path_join(root, ".blank");
    return (S_ISDIR(real.st_mode) ? mount_on("tmpfs", target, "tmpfs", MS_NOSUID | MS_NODEV)
                                  : (path_exists(blank) || mknod(blank, S_IFREG | 0444, 0) == 0) &&
                                        mount_on(blank, target, NULL, MS_BIND) && make_read_only(target)) ||
           error_errno(err, "cover %s", path);
}

static int compare_rules(const void *a, const void *b)
{
    const struct jail_rule *left = a, *right = b;
    const int order = strcmp(left->path, right->path);
    return order ? order : (int)left->access - (int)right->access;
}

static bool make_mounts(const char *root, const struct jail_plan *view, struct error *err)
{
    auto_jail_plan struct jail_plan sorted;
    jail_plan_copy(&sorted, view);
    for (size_t i = 0; i < COUNT_OF(kernel_paths); i++)
        jail_plan_add(&sorted, JAIL_WRITE, kernel_paths[i]);
    qsort(sorted.rules, sorted.rule_count, sizeof *sorted.rules, compare_rules);
    for (const struct jail_rule *rule = sorted.rules; rule < sorted.rules + sorted.rule_count; rule++)
        if (!(rule->access == JAIL_HIDE ? cover(root, rule->path, err)
                                        : show(root, rule->path, rule->access == JAIL_WRITE, err)))
            return false;
    for (size_t i = 0; i < COUNT_OF(device_links); i++) {
        auto_free char *link = path_join(root, device_links[i][0]);
        if (symlink(device_links[i][1], link) < 0)
            return error_errno(err, "make %s", link);
    }
    return true;
}

bool mount_view_enter(const char *root, const struct jail_plan *view, struct error *err)
{
    const struct namespaces namespaces = {.user = geteuid(), .group = getegid()};
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) < 0)
        return error_errno(err, "make namespaces");
    if (!namespaces_map_ids(&namespaces, err))
        return false;
    if (!mount_on(NULL, "/", NULL, MS_REC | MS_PRIVATE) || !mount_on(root, root, NULL, MS_BIND))
        return error_errno(err, "mount %s", root);
    if (!make_mounts(root, view, err))
        return false;
    return (chdir(root) == 0 && syscall(SYS_pivot_root, ".", ".") == 0 &&
            syscall(SYS_umount2, ".", DETACH) == 0 && chdir("/") == 0) ||
           error_errno(err, "make %s the root", root);
}
