#include "jail/linux/supervisor/proc_view.h"

#include "base/path.h"
#include "base/str.h"
#include "jail/linux/profile.h"
#include "jail/linux/supervisor/access_log.h"
#include "jail/linux/supervisor/private_names.h"
#include "jail/linux/supervisor/proc_text.h"
#include "jail/linux/supervisor/trap.h"
#include "jail/linux/tag.h"
#include "os/dir.h"
#include "os/disk_path.h"

#include <dirent.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* "/proc/PROCESS/task/THREAD/FILE", or a start of it, in the jail's numbers. */
struct proc_path {
    pid_t process; /* 0 for "self" */
    pid_t thread;  /* or 0 */
    const char *file;
};

/* Returns what follows the number and its slash, or NULL. */
static const char *after_id(const char *text, pid_t *id)
{
    uint64_t number;
    auto_free char *digits = text ? str_copy_n(text, strcspn(text, "/")) : NULL;
    if (!digits || !str_to_number(digits, INT_MAX, &number) || !number)
        return NULL;
    *id = (pid_t)number;
    text += strlen(digits);
    return text + (*text == '/');
}

static bool parse(const char *path, struct proc_path *parsed)
{
    *parsed = (struct proc_path){0};
    const char *rest =
        path_below(path, "/proc/self") ?: after_id(str_after(path, "/proc/"), &parsed->process);
    parsed->file = rest ? after_id(str_after(rest, "task/"), &parsed->thread) ?: rest : NULL;
    return rest != NULL;
}

bool proc_view_takes(const char *path)
{
    const char *name = str_after(path, "/proc/");
    return name && ((*name >= '0' && *name <= '9') || path_below(path, "/proc/self/task"));
}

mode_t proc_view_type(const char *path)
{
    struct proc_path parsed;
    return parse(path, &parsed) &&
                   (!*parsed.file || str_equal(parsed.file, "task") || str_equal(parsed.file, "fd"))
               ? S_IFDIR
               : S_IFREG;
}

static pid_t inner_id(const struct supervisor *supervisor, pid_t id)
{
    return supervisor->launch->in_namespaces ? proc_inner_id(id) : id;
}

struct search {
    pid_t inner, found;
};

static bool is_not_sought(void *context, pid_t id)
{
    struct search *search = context;
    search->found = proc_inner_id(id) == search->inner ? id : 0;
    return !search->found;
}

/* The machine's number for a process, as far as can be told before its directory is open. */
static pid_t machine_id(const struct supervisor *supervisor, pid_t inner)
{
    if (!supervisor->launch->in_namespaces)
        return inner;
    const pid_t listed = supervisor->machine_ids[(size_t)inner % COUNT_OF(supervisor->machine_ids)];
    if (tag_is_on(supervisor->launch->id, listed) && proc_inner_id(listed) == inner)
        return listed;
    struct search search = {.inner = inner};
    tag_each(supervisor->launch->id, is_not_sought, &search);
    return search.found;
}

/* The tag is read once the directory is open: if the id passes on, nothing more can be opened in that. */
static int open_process(const struct supervisor *supervisor, const struct notification *notification,
                        pid_t inner)
{
    const pid_t id =
        inner ? machine_id(supervisor, inner) : (pid_t)notification_status(notification, "Tgid", 10);
    auto_free char *path = str_format("/proc/%d", id);
    auto_fd int dir = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    return dir >= 0 && (inner ? tag_is_on(supervisor->launch->id, id) : notification_is_live(notification))
               ? fd_take(&dir)
               : -1;
}

/* Adds the threads' inner numbers. Returns the directory of the one that is sought, or -1. */
static int list_threads(const struct supervisor *supervisor, int process, pid_t sought,
                        struct strv *inner_ids)
{
    auto_strv struct strv names = {0};
    struct error ignored; /* it has ended */
    dir_list(process, "task", &names, &ignored);
    strv_foreach (name, &names) {
        pid_t id;
        const pid_t inner = after_id(name, &id) ? inner_id(supervisor, id) : 0;
        auto_free char *path = path_join("task", name);
        if (inner && inner == sought)
            return openat(process, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (inner)
            strv_addf(inner_ids, "%d", inner);
    }
    return -1;
}

/* The machine's directory for the path's process or thread, or -1 if the jail has no such one. */
static int open_owner(const struct supervisor *supervisor, const struct notification *notification,
                      const struct proc_path *parsed)
{
    auto_fd int process = open_process(supervisor, notification, parsed->process);
    auto_strv struct strv passed = {0};
    return process >= 0 && parsed->thread ? list_threads(supervisor, process, parsed->thread, &passed)
                                          : fd_take(&process);
}

/* A stand-in's name is the path that it stands for, with '+' for each '/'. */
static char *stand_in_of(const struct supervisor *supervisor, const char *path)
{
    auto_free char *name = str_copy(path);
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '+';
    return str_format("%s/jail/" PRIVATE_NAMES "/%s", supervisor->launch->scratch, name);
}

void proc_view_from_stand_in(const struct supervisor *supervisor, char path[PATH_MAX])
{
    auto_free char *top = supervisor->has_private_dirs ? stand_in_of(supervisor, "/proc") : NULL;
    const char *rest = top ? str_after(path, top) : NULL;
    if (!rest)
        return;
    memmove(path + strlen("/proc"), rest, strlen(rest) + 1);
    memcpy(path, "/proc", strlen("/proc")); /* NOLINT(bugprone-not-null-terminated-result): `rest` ends it */
    for (char *plus = path; (plus = strchr(plus, '+'));)
        *plus = '/';
}

static void change_entry(const struct supervisor *supervisor, enum broker_operation operation,
                         const char *dir, const char *name)
{
    auto_free char *path = name ? path_join(dir, name) : str_copy(dir);
    const struct broker_request request = {
        .operation = operation, .path = path, .flags = AT_REMOVEDIR, .mode = S_IRWXU};
    broker_ask(supervisor->broker, &request, NULL);
}

/* Makes the stand-in hold exactly these names. Returns a descriptor for it, or a negated errno. */
static int open_stand_in(struct supervisor *supervisor, const char *path, struct strv *names)
{
    auto_free char *dir = stand_in_of(supervisor, path);
    const struct broker_request request = {.operation = BROKER_OPEN, .path = dir, .flags = O_DIRECTORY};
    auto_fd int fd = -1;
    private_names_make_dirs(supervisor);
    change_entry(supervisor, BROKER_MKDIR, dir, NULL);
    const int reply = broker_ask(supervisor->broker, &request, &fd);
    if (reply)
        return reply == BROKER_DENIED ? -EACCES : reply;
    strv_sort_unique(names);
    auto_strv struct strv present = {0};
    /* Landlock would not let us open it again, as dir_list does. */
    DIR *listing = fdopendir(fcntl(fd, F_DUPFD_CLOEXEC, 0));
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            strv_add(&present, entry->d_name);
    if (listing)
        closedir(listing);
    strv_sort_unique(&present);
    strv_foreach (name, &present)
        if (!strv_has_sorted(names, name))
            change_entry(supervisor, BROKER_UNLINK, dir, name);
    strv_foreach (name, names)
        if (!strv_has_sorted(&present, name))
            change_entry(supervisor, BROKER_MKDIR, dir, name);
    return lseek(fd, 0, SEEK_SET) < 0 ? -errno : fd_take(&fd);
}

struct census {
    struct supervisor *supervisor;
    struct strv names;
};

static bool list_process(void *context, pid_t id)
{
    struct census *census = context;
    struct supervisor *supervisor = census->supervisor;
    const pid_t inner = inner_id(supervisor, id);
    if (inner)
        strv_addf(&census->names, "%d", inner);
    supervisor->machine_ids[(size_t)inner % COUNT_OF(supervisor->machine_ids)] = id;
    supervisor->highest_listed = MAX(supervisor->highest_listed, inner);
    return true;
}

static int open_top(struct supervisor *supervisor)
{
    struct census census = {.supervisor = supervisor};
    tag_each(supervisor->launch->id, list_process, &census);
    const int reply = open_stand_in(supervisor, "/proc", &census.names);
    strv_free(&census.names);
    return reply;
}

static int open_directory(struct supervisor *supervisor, const struct notification *notification,
                          const struct proc_path *parsed, int owner)
{
    auto_strv struct strv names = {0};
    if (*parsed->file)
        list_threads(supervisor, owner, 0, &names);
    const long process = parsed->process ?: notification_status(notification, "NStgid", 10);
    auto_free char *path = parsed->thread ? str_format("/proc/%ld/task/%d", process, parsed->thread)
                                          : str_format("/proc/%ld%s", process, *parsed->file ? "/task" : "");
    return open_stand_in(supervisor, path, &names);
}

static int open_file(const struct supervisor *supervisor, int owner, const char *name)
{
    if (!supervisor->launch->in_namespaces || !proc_text_has_ids(name)) {
        const int fd = openat(owner, name, O_RDONLY | O_CLOEXEC);
        return fd < 0 ? -errno : fd;
    }
    auto_buffer struct buffer text = {0};
    auto_fd int fd = memfd_create(name, MFD_CLOEXEC);
    return fd >= 0 && proc_text_renumber(owner, name, &text) && file_write_fd(fd, text.data, text.length) &&
                   lseek(fd, 0, SEEK_SET) == 0
               ? fd_take(&fd)
               : -errno;
}

/*
 * A process that is not the jail's is absent. To ask whether it is there, or to read of one that has just
 * ended, is part of any listing; to ask more of one of the machine's is a denial.
 */
static int refuse(struct supervisor *supervisor, const struct resolved_path *resolved,
                  const struct proc_path *parsed)
{
    auto_free char *on_machine = str_format("/proc/%d", parsed->process);
    const bool may_have_ended =
        supervisor->launch->in_namespaces && parsed->process <= supervisor->highest_listed;
    if (profile_lists_process_by(parsed->file) || may_have_ended || !path_exists(on_machine))
        return -ENOENT;
    return access_log_denial(supervisor, resolved, JAIL_ACTION_READ);
}

int proc_view_open(struct supervisor *supervisor, const struct notification *notification,
                   const struct resolved_path *resolved)
{
    struct proc_path parsed;
    if (str_equal(resolved->path, "/proc"))
        return open_top(supervisor);
    if (!parse(resolved->path, &parsed))
        return REPLY_NOT_OURS;
    auto_fd int owner = open_owner(supervisor, notification, &parsed);
    if (owner < 0)
        return refuse(supervisor, resolved, &parsed);
    if (!*parsed.file || (!parsed.thread && str_equal(parsed.file, "task")))
        return open_directory(supervisor, notification, &parsed, owner);
    return profile_serves_of_process(parsed.file) ? open_file(supervisor, owner, parsed.file) : -ENOENT;
}

int proc_view_pin(const struct supervisor *supervisor, const struct notification *notification)
{
    char path[PATH_MAX];
    struct proc_path parsed;
    if (!supervisor->is_misnumbered ||
        !notification_read_string(notification, notification->args[1], path, sizeof path) ||
        !proc_view_takes(path) || !parse(path, &parsed))
        return -1;
    auto_fd int owner = open_owner(supervisor, notification, &parsed);
    return owner < 0 ? -1 : path_open_beneath(owner, parsed.file, O_PATH | O_NOFOLLOW, 0);
}
