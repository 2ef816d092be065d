#include "jail/linux/landlock.h"

#include "base/hash.h"
#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "jail/linux/profile.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/file.h"

#include <linux/landlock.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>

/* Debian 12's headers end at ABI 2, so what came later is spelled out here. */
enum {
    FS_OF_ABI_2 = (LANDLOCK_ACCESS_FS_REFER << 1) - 1,
    FS_TRUNCATE = 1 << 14,
    FS_IOCTL_DEV = 1 << 15,
    FS_RESOLVE_UNIX = 1 << 16,
    NET_CONNECT_TCP = 2,
    NET_BIND_AND_CONNECT_TCP = 3,
    NET_BIND_AND_SEND_UDP = 3 << 2,
    SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS = 3,

    READ_FILE = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE,
    READ_TREE = READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    READ_PROC = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR,
    USE_DEVICE = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_WRITE_FILE | FS_TRUNCATE | FS_IOCTL_DEV,
    WRITE_TREE =
        (FS_OF_ABI_2 | FS_TRUNCATE) & ~(LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK),
};

struct handled {
    uint64_t files, network, scopes;
};

static const struct {
    int abi;
    struct handled adds;
} handled_by_abi[] = {
    {2, {.files = FS_OF_ABI_2}},
    {3, {.files = FS_TRUNCATE}},
    {4, {.network = NET_BIND_AND_CONNECT_TCP}},
    {5, {.files = FS_IOCTL_DEV}},
    {LANDLOCK_SCOPES_SIGNALS, {.scopes = SCOPE_ABSTRACT_SOCKETS_AND_SIGNALS}},
    {9, {.files = FS_RESOLVE_UNIX}},
    {10, {.network = NET_BIND_AND_SEND_UDP}},
};

static struct handled handled_at(int abi)
{
    struct handled handled = {0};
    for (size_t i = 0; i < COUNT_OF(handled_by_abi) && handled_by_abi[i].abi <= abi; i++) {
        handled.files |= handled_by_abi[i].adds.files;
        handled.network |= handled_by_abi[i].adds.network;
        handled.scopes |= handled_by_abi[i].adds.scopes;
    }
    return handled;
}

int landlock_abi(void)
{
    const long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    const char *most = getenv("STOCKADE_LANDLOCK_ABI");
    uint64_t lower;
    if (abi <= 0)
        return 0;
    return most && str_to_number(most, (uint64_t)abi, &lower) ? (int)lower : (int)abi;
}

/* On a shared network the supervisor connects, and the command does all else with its sockets. */
static int new_ruleset(const struct landlock *landlock, bool is_supervisors)
{
    struct handled handled = handled_at(landlock->abi);
    if (landlock->shares_network)
        handled.network &= NET_CONNECT_TCP;
    if (landlock->permits_sockets || (landlock->shares_network && is_supervisors)) {
        handled.network = 0;
        handled.files &= ~(uint64_t)FS_RESOLVE_UNIX;
    }
    return (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);
}

static bool add_rule(const struct landlock *landlock, int ruleset, int fd, uint64_t access)
{
    const struct landlock_path_beneath_attr rule = {access & handled_at(landlock->abi).files, fd};
    return syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0) == 0;
}

/* The command's domain lies inside the supervisor's, so both need each rule. */
static bool allow(const struct landlock *landlock, int fd, uint64_t access)
{
    return add_rule(landlock, landlock->command_ruleset, fd, access) &&
           add_rule(landlock, landlock->supervisor_ruleset, fd, access);
}

static void remember(struct landlock *landlock, const char *path, ino_t inode)
{
    *MEM_APPEND(landlock->entries, landlock->entry_count) = (struct landlock_entry){str_copy(path), inode};
}

static void allow_entry(struct landlock *landlock, const struct rules *rules, const char *path)
{
    auto_fd int fd = rules_open(rules, path, O_PATH, 0);
    struct stat status;
    if (fd >= 0 && fstat(fd, &status) == 0 &&
        allow(landlock, fd, S_ISDIR(status.st_mode) ? READ_TREE : READ_FILE))
        remember(landlock, path, status.st_ino);
}

/* A file may be replaced at any time, so only a program, which no broker can run, gets a rule. */
static void allow_if_program(struct landlock *landlock, const struct rules *rules, const char *path)
{
    char backing[PATH_MAX];
    struct stat status;
    if (rules_to_backing(rules, path, backing) && lstat(backing, &status) == 0 && (status.st_mode & 0111) &&
        rules_rights(rules, path).read)
        allow_entry(landlock, rules, path);
}

/* Landlock cannot subtract, so rules go to what lies around a carve-out. The broker opens what gets none. */
static void allow_around(struct landlock *landlock, const struct rules *rules, const char *dir)
{
    char backing[PATH_MAX];
    if (!rules_rights(rules, dir).read || !rules_to_backing(rules, dir, backing))
        return;
    if (!rules_lie_below(rules, dir, RULES_UNREADABLE)) {
        allow_entry(landlock, rules, dir);
        return;
    }
    auto_strv struct strv files = {0}, dirs = {0};
    dir_list_types(backing, &(struct dir_types){.files = &files, .dirs = &dirs});
    strv_foreach (name, &files) {
        auto_free char *child = path_join(dir, name);
        allow_if_program(landlock, rules, child);
    }
    strv_foreach (name, &dirs) {
        auto_free char *child = path_join(dir, name);
        allow_around(landlock, rules, child);
    }
}

/* The directory that holds a rule's file, or that will hold the directories on the way to it. */
static char *directory_around(const struct rule *rule)
{
    char *dir = rule->kind == RULE_DIRECTORY ? str_copy(rule->path) : path_parent(rule->path);
    while (!path_exists(dir)) {
        auto_free char *absent = dir;
        dir = path_parent(absent);
    }
    return dir;
}

static struct landlock_spare *find_spare(const struct landlock *landlock, dev_t device)
{
    for (size_t i = 0; i < landlock->spare_count; i++)
        if (landlock->spares[i].device == device)
            return &landlock->spares[i];
    return NULL;
}

/* A spare can get a name only on its own file system. */
static void add_spares(struct landlock *landlock, const struct rules *rules, const struct rule *rule)
{
    auto_free char *path = directory_around(rule);
    auto_fd int dir = rules_open(rules, path, O_PATH | O_DIRECTORY, 0);
    struct stat status;
    if (dir < 0 || fstat(dir, &status) < 0 || find_spare(landlock, status.st_dev))
        return;
    for (int made = 0; made < LANDLOCK_SPARES_A_DEVICE && landlock->spare_count < LANDLOCK_SPARES; made++) {
        auto_fd int spare = openat(dir, ".", O_TMPFILE | O_WRONLY | O_CLOEXEC, 0600);
        if (spare < 0 || !allow(landlock, spare, READ_FILE))
            return;
        *MEM_APPEND(landlock->spares, landlock->spare_count) =
            (struct landlock_spare){fd_take(&spare), status.st_dev};
    }
}

static uint64_t access_of(const struct rule *rule)
{
    if (rule->kernel_writes)
        return WRITE_TREE;
    if (rule->kind == RULE_DEVICE)
        return USE_DEVICE;
    return rule->kind == RULE_DIRECTORY ? READ_TREE : READ_FILE;
}

bool landlock_build(struct landlock *landlock, const struct rules *rules, struct error *err)
{
    auto_fd int proc = open("/proc", O_PATH | O_CLOEXEC);
    if ((landlock->command_ruleset = new_ruleset(landlock, false)) < 0 ||
        (landlock->supervisor_ruleset = new_ruleset(landlock, true)) < 0 || proc < 0 ||
        !add_rule(landlock, landlock->supervisor_ruleset, proc, READ_PROC))
        return error_of(err, ERROR_REFUSED, errno, "make a Landlock ruleset");
    /* For the limits that profile.h has it serve. */
    auto_fd int cgroups = open(PROFILE_CGROUPS, O_PATH | O_CLOEXEC);
    if (cgroups >= 0)
        add_rule(landlock, landlock->supervisor_ruleset, cgroups, LANDLOCK_ACCESS_FS_READ_FILE);

    for (size_t i = 0; i < rules->count; i++) {
        const struct rule *rule = &rules->items[i];
        if (rule->kernel_reads) {
            auto_fd int fd = rules_open(rules, rule->path, O_PATH, 0);
            if (fd >= 0 ? !allow(landlock, fd, access_of(rule)) : errno != ENOENT)
                return error_of(err, ERROR_REFUSED, errno, "give the jail %s", rule->path);
        } else if (rule->access == JAIL_READ || rule->access == JAIL_WRITE) {
            const struct rights rights = rules_rights(rules, rule->path);
            if (!rights.kernel_reads && rule->kind != RULE_ABSENT)
                (rule->kind == RULE_DIRECTORY ? allow_around : allow_if_program)(landlock, rules, rule->path);
            if (!rights.kernel_reads && rights.write && rule->kind != RULE_PRIVATE)
                add_spares(landlock, rules, rule);
        }
    }
    return true;
}

bool landlock_enforce(int ruleset)
{
    return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
}

/* A path that has gone, or become a link, gets no rule. */
static bool widen_for_broker(const struct landlock *landlock, int ruleset, const struct rules *rules,
                             const struct rule *rule)
{
    const bool writes = rule->access == JAIL_WRITE, is_absent = rule->kind == RULE_ABSENT;
    if (!writes && (rule->access != JAIL_READ || (is_absent && profile_grants(rule->path))))
        return true;
    auto_free char *path = writes || is_absent ? directory_around(rule) : str_copy(rule->path);
    auto_fd int fd = rules_open(rules, path, O_PATH, 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return true;
    const uint64_t access = !S_ISDIR(status.st_mode) ? READ_FILE : writes ? WRITE_TREE : READ_TREE;
    return add_rule(landlock, ruleset, fd, access);
}

bool landlock_confine_broker(const struct landlock *landlock, const struct rules *rules, const char *scratch)
{
    auto_fd int ruleset = new_ruleset(landlock, false);
    auto_fd int own = path_open_nofollow(scratch, O_PATH, 0);
    bool built = ruleset >= 0 && own >= 0 && add_rule(landlock, ruleset, own, WRITE_TREE);
    for (size_t i = 0; built && i < rules->count; i++)
        built = widen_for_broker(landlock, ruleset, rules, &rules->items[i]);
    return built && landlock_enforce(ruleset);
}

bool landlock_confine_reader(const struct strv *paths)
{
    const struct landlock landlock = {.abi = landlock_abi()};
    auto_fd int ruleset = new_ruleset(&landlock, false);
    strv_foreach (path, paths) {
        auto_fd int fd = open(path, O_PATH | O_CLOEXEC);
        if (fd >= 0 && !add_rule(&landlock, ruleset, fd, path_is_directory(path) ? READ_TREE : READ_FILE))
            return false;
    }
    return landlock_enforce(ruleset);
}

static bool has_rule(const struct landlock *landlock, const struct rules *rules, const char *path)
{
    for (size_t i = 0; i < landlock->entry_count; i++) {
        const struct landlock_entry *entry = &landlock->entries[i];
        auto_fd int fd = path_below(path, entry->path) ? rules_open(rules, entry->path, O_PATH, 0) : -1;
        struct stat status;
        /* A removed file's number may be used again, but not while a ruleset holds the file. */
        if (fd >= 0 && fstat(fd, &status) == 0 && status.st_ino == entry->inode)
            return true;
    }
    return false;
}

void landlock_admit_program(struct landlock *landlock, const struct rules *rules, const char *path)
{
    if (!landlock->spare_count || has_rule(landlock, rules, path))
        return;
    auto_free char *parent = path_parent(path), *random = hash_random_hex(8);
    auto_fd int dir = rules_open(rules, parent, O_PATH | O_DIRECTORY, 0);
    auto_fd int program = rules_open(rules, path, O_RDONLY | O_NONBLOCK, 0);
    struct stat old, new;
    if (dir < 0 || program < 0 || fstat(program, &old) < 0 || !S_ISREG(old.st_mode) || !(old.st_mode & 0111))
        return;
    struct landlock_spare *found = fstat(dir, &new) == 0 ? find_spare(landlock, new.st_dev) : NULL;
    if (!found)
        return;
    auto_fd int spare = found->fd;
    *found = landlock->spares[--landlock->spare_count];
    auto_free char *source = str_format("/proc/self/fd/%d", spare),
                   *name = str_format(".stockade-%s", random);
    const struct timespec times[] = {old.st_atim, old.st_mtim};
    if (!file_copy_fd(program, spare) || fchmod(spare, old.st_mode & ACCESSPERMS) < 0 ||
        futimens(spare, times) < 0 || fstat(spare, &new) < 0 ||
        linkat(AT_FDCWD, source, dir, name, AT_SYMLINK_FOLLOW) < 0)
        return;
    if (renameat(dir, name, dir, path_name(path)) < 0)
        unlinkat(dir, name, 0);
    else
        remember(landlock, path, new.st_ino);
}
