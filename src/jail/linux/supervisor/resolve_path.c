#include "jail/linux/supervisor/resolve_path.h"

#include "base/path.h"
#include "base/str.h"
#include "jail/linux/supervisor/clues.h"
#include "jail/linux/supervisor/private_names.h"
#include "jail/linux/supervisor/proc_view.h"
#include "jail/linux/supervisor/trace.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_LINKS = 40,
    FIRST_LINE_BYTES = 256, /* what the kernel reads of a "#!" line */
};

static const char own_proc[] = "/proc/self";

unsigned resolve_flags_from(uint64_t at_flags)
{
    return (at_flags & AT_SYMLINK_NOFOLLOW ? 0 : PATH_FOLLOW) | (at_flags & AT_EMPTY_PATH ? PATH_OR_SELF : 0);
}

static int read_link(const char *link, char target[PATH_MAX])
{
    const ssize_t length = readlink(link, target, PATH_MAX);
    if (length < 0)
        return -errno;
    if (length == PATH_MAX)
        return -ENAMETOOLONG;
    target[length] = '\0';
    return 0;
}

/* Reads a link of /proc that stands for an open file. */
static int read_open_file(const struct supervisor *supervisor, const char *link, char target[PATH_MAX],
                          bool *is_nameless)
{
    const int failure = read_link(link, target);
    if (failure)
        return failure;
    struct stat status;
    *is_nameless = target[0] != '/' ||
                   (str_ends(target, " (deleted)") && stat(link, &status) == 0 && status.st_nlink == 0);
    proc_view_from_stand_in(supervisor, target);
    return rules_from_backing(&supervisor->rules, target) && private_names_from_stand_in(supervisor, target)
               ? 0
               : -ENAMETOOLONG;
}

static int find_real_start(struct resolved_path *resolved, const struct supervisor *supervisor,
                           const struct notification *notification, int dir)
{
    char link[64];
    if (dir == AT_FDCWD)
        snprintf(link, sizeof link, "/proc/%d/cwd", notification->thread);
    else
        snprintf(link, sizeof link, "/proc/%d/fd/%d", notification->thread, dir);
    const int failure = read_open_file(supervisor, link, resolved->path, &resolved->is_nameless);
    return failure == -ENOENT ? -EBADF : failure;
}

static size_t pretence_of(const struct supervisor *supervisor, const struct notification *notification)
{
    return (size_t)notification->thread % COUNT_OF(supervisor->pretended);
}

static int find_start(struct resolved_path *resolved, const struct supervisor *supervisor,
                      const struct notification *notification, int dir)
{
    const struct pretended_cwd *pretended = &supervisor->pretended[pretence_of(supervisor, notification)];
    const int failure = find_real_start(resolved, supervisor, notification, dir);
    if (!failure && dir == AT_FDCWD && pretended->thread == notification->thread &&
        str_equal(pretended->real, resolved->path))
        snprintf(resolved->path, sizeof resolved->path, "%s", pretended->path);
    return failure;
}

void resolve_pretend_cwd(struct supervisor *supervisor, const struct notification *notification,
                         const char *path)
{
    struct pretended_cwd *pretended = &supervisor->pretended[pretence_of(supervisor, notification)];
    struct resolved_path real;
    if (!path && pretended->thread != notification->thread)
        return;
    free(pretended->real);
    free(pretended->path);
    *pretended = (struct pretended_cwd){0};
    if (path && !find_real_start(&real, supervisor, notification, AT_FDCWD))
        *pretended = (struct pretended_cwd){notification->thread, str_copy(real.path), str_copy(path)};
}

static int append(char path[PATH_MAX], const char *name, size_t length)
{
    const size_t start = strcmp(path, "/") == 0 ? 0 : strlen(path);
    if (start + 1 + length >= PATH_MAX)
        return -ENAMETOOLONG;
    path[start] = '/';
    memcpy(path + start + 1, name, length);
    path[start + 1 + length] = '\0';
    return 0;
}

static void go_up(char path[PATH_MAX])
{
    char *slash = strrchr(path, '/');
    slash[slash == path] = '\0';
}

static bool is_own_proc(const struct notification *notification, const char *path)
{
    const char *name = str_after(path, "/proc/");
    uint64_t pid;
    return name && (strcmp(name, "self") == 0 || strcmp(name, "thread-self") == 0 ||
                    (str_to_number(name, INT_MAX, &pid) &&
                     (long)pid == notification_status(notification, "NStgid", 10)));
}

/* Sets the type of what is at the path, and the supervisor's own name for it. */
static int look(struct resolved_path *resolved, const struct supervisor *supervisor,
                const struct notification *notification, char backing[PATH_MAX])
{
    if (is_own_proc(notification, resolved->path))
        memcpy(resolved->path, own_proc, sizeof own_proc);
    const char *own = path_below(resolved->path, own_proc);
    if (own ? snprintf(backing, PATH_MAX, "/proc/%d/%s", notification->thread, own) >= PATH_MAX
            : !rules_to_backing(&supervisor->rules, resolved->path, backing))
        return -ENAMETOOLONG;
    struct stat status;
    resolved->type = lstat(backing, &status) == 0 ? status.st_mode & S_IFMT : 0;
    return resolved->type || errno == ENOENT ? 0 : -errno;
}

/* Another process's directory is not looked into, whichever pid namespace the number is from. */
static int cut_short(struct resolved_path *resolved, const char *rest)
{
    int failure = 0;
    for (rest += strspn(rest, "/"); !failure && *rest; rest += strspn(rest, "/")) {
        const size_t length = strcspn(rest, "/");
        if (length != 1 || *rest != '.')
            failure = append(resolved->path, rest, length);
        rest += length;
    }
    resolved->type = proc_view_type(resolved->path);
    return failure;
}

/* Puts a link's target before what is left to walk. */
static int follow(struct resolved_path *resolved, const struct supervisor *supervisor, const char *link,
                  char rest[PATH_MAX], const char *after)
{
    char target[PATH_MAX];
    const bool is_open_file = path_below(resolved->path, own_proc) != NULL;
    const int failure = is_open_file ? read_open_file(supervisor, link, target, &resolved->is_nameless)
                                     : read_link(link, target);
    if (failure)
        return failure;
    if (resolved->is_nameless) {
        rest[0] = '\0';
        return 0;
    }
    const size_t length = strlen(target), after_length = strlen(after);
    if (length + after_length >= PATH_MAX)
        return -ENAMETOOLONG;
    memmove(rest + length, after, after_length + 1);
    memcpy(rest, target, length); /* NOLINT(bugprone-not-null-terminated-result): `after` ends it */
    if (target[0] == '/')
        resolved->path[1] = '\0';
    else
        go_up(resolved->path);
    resolved->type = S_IFDIR;
    return 0;
}

/* As the kernel would, a component at a time, but through the jail's view. */
static int walk(struct resolved_path *resolved, struct supervisor *supervisor,
                const struct notification *notification, char rest[PATH_MAX], unsigned flags)
{
    char backing[PATH_MAX];
    int failure = look(resolved, supervisor, notification, backing), links = 0;
    if (proc_view_takes(resolved->path))
        return cut_short(resolved, rest);
    for (const char *name = rest + strspn(rest, "/"); !failure && *name; name += strspn(name, "/")) {
        const size_t length = strcspn(name, "/");
        if (resolved->type != S_IFDIR)
            return resolved->type ? -ENOTDIR : -ENOENT;
        if (length == 2 && name[0] == '.' && name[1] == '.') {
            trace_note(supervisor, resolved->path, false);
            go_up(resolved->path);
        } else if (length != 1 || name[0] != '.') {
            failure = append(resolved->path, name, length);
        }
        name += length;
        private_names_prepare(supervisor, resolved->path);
        if (!failure)
            failure = look(resolved, supervisor, notification, backing);
        if (proc_view_takes(resolved->path))
            return cut_short(resolved, name);
        if (!failure && resolved->type == S_IFLNK && ((flags & PATH_FOLLOW) || *name)) {
            trace_note(supervisor, resolved->path, false);
            clues_note_link(supervisor, resolved->path);
            failure = ++links > MOST_LINKS ? -ELOOP : follow(resolved, supervisor, backing, rest, name);
            name = rest;
        }
    }
    return failure;
}

/* Most paths have no link in them, and one call proves that. */
static bool find_directly(struct resolved_path *resolved, struct supervisor *supervisor, const char *rest,
                          unsigned flags)
{
    char path[PATH_MAX];
    if (strstr(rest, "..") || snprintf(path, sizeof path, "%s/%s", resolved->path, rest) >= PATH_MAX)
        return false;
    path_clean(path);
    if (path_below(path, "/proc"))
        return false;
    private_names_prepare(supervisor, path);
    auto_fd int fd = rules_open(&supervisor->rules, path, O_PATH | (flags & PATH_FOLLOW ? 0 : O_NOFOLLOW), 0);
    struct stat status = {0};
    if (fd < 0 ? errno != ENOENT : fstat(fd, &status) < 0)
        return false;
    resolved->type = status.st_mode & S_IFMT;
    memcpy(resolved->path, path, strlen(path) + 1);
    return true;
}

static const char *find_substitute(const struct supervisor *supervisor,
                                   const struct notification *notification, const char *path)
{
    for (size_t i = 0; i < supervisor->plan->substitute_count; i++) {
        const struct jail_substitute *found = &supervisor->plan->substitutes[i];
        if (strcmp(found->path, path) == 0 &&
            (!found->reader || notification_is_from(notification, found->reader)))
            return found->text;
    }
    return NULL;
}

/* It overwrites `rest`. */
static int resolve(struct resolved_path *resolved, struct supervisor *supervisor,
                   const struct notification *notification, int dir, char rest[PATH_MAX], unsigned flags)
{
    if (!rest[0] && !(flags & PATH_OR_SELF))
        return -ENOENT;
    resolved->substitute = find_substitute(supervisor, notification, rest);
    const bool names_directory = str_ends(rest, "/") || str_ends(rest, "/.");

    int failure = rest[0] == '/' ? 0 : find_start(resolved, supervisor, notification, dir);
    if (!failure && resolved->is_nameless && rest[0])
        return -ENOENT;
    if (!failure && !resolved->is_nameless &&
        !find_directly(resolved, supervisor, rest, names_directory ? PATH_FOLLOW : flags))
        failure = walk(resolved, supervisor, notification, rest, flags);
    /* The walk may have read the thread's links in /proc. */
    if (!notification_is_live(notification))
        return -ESRCH;
    if (!resolved->is_nameless)
        trace_note(supervisor, resolved->path, false);
    if (failure)
        return failure;
    if (names_directory && resolved->type && resolved->type != S_IFDIR)
        return -ENOTDIR;
    if (!resolved->substitute)
        resolved->substitute = find_substitute(supervisor, notification, resolved->path);
    /* A path that was cut short in /proc may still hold "..", and meets only the rule that forbids /proc. */
    resolved->rights =
        resolved->is_nameless ? (struct rights){0} : rules_rights(&supervisor->rules, resolved->path);
    return 0;
}

static void reset(struct resolved_path *resolved)
{
    resolved->type = 0;
    resolved->is_nameless = false;
    resolved->substitute = NULL;
    memcpy(resolved->path, "/", 2);
}

int resolve_path(struct resolved_path *resolved, struct supervisor *supervisor,
                 const struct notification *notification, size_t first, unsigned flags)
{
    char rest[PATH_MAX];
    reset(resolved);
    return notification_read_string(notification, notification->args[first + 1], rest, sizeof rest)
               ? resolve(resolved, supervisor, notification, (int)notification->args[first], rest, flags)
               : -errno;
}

int resolve_text(struct resolved_path *resolved, struct supervisor *supervisor,
                 const struct notification *notification, const char *path, unsigned flags)
{
    char rest[PATH_MAX];
    reset(resolved);
    return snprintf(rest, sizeof rest, "%s", path) < PATH_MAX
               ? resolve(resolved, supervisor, notification, AT_FDCWD, rest, flags)
               : -ENAMETOOLONG;
}

bool resolve_leaves_read_to_kernel(struct supervisor *supervisor, const struct notification *notification)
{
    const struct jail_plan *plan = supervisor->plan;
    char path[PATH_MAX];
    if (plan->traced || plan->places[JAIL_PLACE_HOME] || plan->watched.count || plan->redirect_count ||
        !notification_read_string(notification, notification->args[1], path, sizeof path) || path[0] != '/' ||
        strstr(path, ".."))
        return false;
    path_clean(path);
    const struct rights rights = rules_rights(&supervisor->rules, path);
    if (!rights.read || rights.is_private || find_substitute(supervisor, notification, path))
        return false;
    /* For all but a directory, this leaves no descriptor to close. */
    auto_fd int dir = rules_open(&supervisor->rules, path, O_PATH | O_DIRECTORY, 0);
    if (dir < 0 && errno != ENOTDIR)
        return errno == ENOENT;
    if (rights.kernel_reads)
        return true;
    /* What lies around a carve-out may have a Landlock rule of its own, which the supervisor has too. */
    auto_free char *listed = dir < 0 ? path_parent(path) : str_copy(path);
    auto_fd int permitted = rules_open(&supervisor->rules, listed, O_RDONLY | O_DIRECTORY, 0);
    return permitted >= 0;
}

static int open_program(const struct supervisor *supervisor, const char *path)
{
    if (rules_rights(&supervisor->rules, path).kernel_reads)
        return rules_open(&supervisor->rules, path, O_RDONLY | O_NONBLOCK | O_NOCTTY, 0);
    int fd;
    broker_ask(supervisor->broker, &(struct broker_request){.operation = BROKER_OPEN, .path = path}, &fd);
    return fd;
}

bool resolve_interpreter(struct resolved_path *resolved, struct supervisor *supervisor,
                         const struct notification *notification)
{
    char line[FIRST_LINE_BYTES + 1] = "", rest[PATH_MAX];
    auto_fd int fd = open_program(supervisor, resolved->path);
    if (fd < 0 || pread(fd, line, FIRST_LINE_BYTES, 0) < 0 || !str_starts(line, "#!"))
        return false;
    const char *name = line + 2 + strspn(line + 2, " \t");
    snprintf(rest, sizeof rest, "%.*s", (int)strcspn(name, " \t\n"), name);
    *resolved = (struct resolved_path){.path = "/"};
    if (rest[0] != '/' && find_start(resolved, supervisor, notification, AT_FDCWD))
        return false;
    const int failure =
        resolved->is_nameless ? -ENOENT : walk(resolved, supervisor, notification, rest, PATH_FOLLOW);
    const bool found = !failure && notification_is_live(notification) && !resolved->is_nameless &&
                       resolved->type == S_IFREG && rules_rights(&supervisor->rules, resolved->path).read;
    trace_note(supervisor, resolved->path, found);
    return found;
}

int resolve_descriptor(struct resolved_path *resolved, const struct supervisor *supervisor, int fd)
{
    char link[32];
    struct stat status;
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    const int failure = fstat(fd, &status) < 0
                            ? -errno
                            : read_open_file(supervisor, link, resolved->path, &resolved->is_nameless);
    if (failure)
        return failure;
    resolved->type = status.st_mode & S_IFMT;
    resolved->substitute = NULL;
    resolved->rights =
        resolved->is_nameless ? (struct rights){0} : rules_rights(&supervisor->rules, resolved->path);
    return 0;
}

bool resolved_has_parent(const struct supervisor *supervisor, const struct resolved_path *resolved)
{
    auto_rules_entry struct rules_entry entry;
    return rules_open_entry(&supervisor->rules, resolved->path, &entry);
}

bool resolve_for_broker(const struct supervisor *supervisor, const struct resolved_path *resolved,
                        char name[PATH_MAX])
{
    if (resolved->rights.is_private)
        return rules_to_backing(&supervisor->rules, resolved->path, name);
    memcpy(name, resolved->path, strlen(resolved->path) + 1);
    return true;
}
