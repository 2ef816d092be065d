#include "jail/linux/rules.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "jail/linux/capability.h"
#include "jail/linux/profile.h"
#include "os/disk_path.h"

#include <string.h>

static bool grants(const struct rule *rule)
{
    return rule->access == JAIL_READ || rule->access == JAIL_WRITE;
}

/* A carve-out ignores case, as some file systems do. */
static bool same_start(const struct rule *rule, const char *path, size_t length)
{
    return (grants(rule) ? strncmp(path, rule->path, length) : strncasecmp(path, rule->path, length)) == 0;
}

/* Letters that differ in case alone are equal after this, and so are a few other pairs. */
static char fold(char letter)
{
    return (char)(letter | ('a' ^ 'A'));
}

/* Hundreds of rules start alike, so their last letters tell them apart soonest. */
static inline bool covers(const struct rule *rule, const char *path, size_t length)
{
    if (length < rule->length || fold(path[rule->length - 1]) != rule->last)
        return false;
    const bool at_boundary = rule->length == 1 || path[rule->length] == '/' || !path[rule->length];
    return (at_boundary || rule->is_prefix) && same_start(rule, path, rule->length);
}

static bool outranks(const struct rule *rule, const struct rule *other)
{
    return !other || rule->length > other->length ||
           (rule->length == other->length && rule->access > other->access);
}

bool rules_keep_name_in(const struct rules *rules, const char *dir)
{
    const char *rest = rules->kept ? path_below(dir, rules->kept->dir) : NULL;
    for (const char *name = rest; name && *name; name += strspn(name, "/")) {
        const char *after = str_after(name, rules->kept->unless);
        if (after && (!*after || *after == '/'))
            return false;
        name += strcspn(name, "/");
    }
    for (const struct rule *rule = rules->items; rest && rule < rules->items + rules->count; rule++)
        if (rule->access == JAIL_WRITE && rule->length > strlen(rules->kept->dir) &&
            covers(rule, dir, strlen(dir)))
            return false;
    return rest != NULL;
}

struct rights rules_rights(const struct rules *rules, const char *path)
{
    const size_t length = strlen(path);
    const struct rule *decider = NULL, *reader = NULL;
    struct rights rights = {0};
    for (size_t i = 0; i < rules->count; i++) {
        const struct rule *rule = &rules->items[i];
        if (!covers(rule, path, length))
            continue;
        if (rule->access == JAIL_FORBID)
            return (struct rights){.carved = true};
        if (rule->kind == RULE_PRIVATE)
            return (struct rights){
                .read = true, .write = true, .remove = true, .is_private = true, .rule = i};
        if (outranks(rule, decider))
            decider = rule;
        if (rule->access != JAIL_KEEP && outranks(rule, reader))
            reader = rule;
        rights.kernel_reads |= rule->kernel_reads;
        rights.is_device |= rule->kind == RULE_DEVICE;
        if (rule->kernel_writes)
            rights.kernel_writes = i + 1;
    }
    rights.read = reader && grants(reader);
    rights.write = decider && decider->access == JAIL_WRITE && !rights.is_device;
    rights.remove = rights.write || (decider && decider->is_removable);
    rights.rule = decider ? (size_t)(decider - rules->items) : rules->count;
    rights.carved = decider && !grants(decider);
    if (rules->kept && strcasecmp(path_name(path), rules->kept->name) == 0 &&
        rules_keep_name_in(rules, path)) {
        rights.write = false;
        rights.carved = true;
    }
    return rights;
}

struct rule *rules_find_writable(const struct rules *rules, const char *path)
{
    for (size_t i = rules->count; i-- > 0;)
        if (rules->items[i].access == JAIL_WRITE && strcmp(rules->items[i].path, path) == 0)
            return &rules->items[i];
    return NULL;
}

static bool is_sought(const struct rules *rules, const struct rule *rule, enum rules_sought sought)
{
    switch (sought) {
    case RULES_WRITABLE:
        return rule->access == JAIL_WRITE && rules_rights(rules, rule->path).write;
    case RULES_UNWRITABLE:
        return rule->access != JAIL_WRITE && !rules_rights(rules, rule->path).write;
    case RULES_IMMOVABLE:
        return is_sought(rules, rule, RULES_UNWRITABLE) && !(rule->is_removable && rule->access == JAIL_KEEP);
    case RULES_UNREADABLE:
        /* A forbidden path holds a secret only if it was there before the call; a hidden one may come later.
         */
        if (rule->access == JAIL_FORBID)
            return rule->kind != RULE_ABSENT;
        return rule->access == JAIL_HIDE && !rules_rights(rules, rule->path).read;
    default:
        return true;
    }
}

bool rules_lie_below(const struct rules *rules, const char *path, enum rules_sought sought)
{
    const size_t length = strcmp(path, "/") == 0 ? 0 : strlen(path);
    for (size_t i = 0; i < rules->count; i++) {
        const struct rule *rule = &rules->items[i];
        if (rule->length > length && rule->path[length] == '/' && rule->path[length + 1] &&
            same_start(rule, path, length) && is_sought(rules, rule, sought))
            return true;
    }
    return false;
}

struct rule *rules_find_granted_directory(const struct rules *rules, const char *path)
{
    struct rule *rule = rules_find_writable(rules, path);
    return rule && rule->kind == RULE_DIRECTORY ? rule : NULL;
}

bool rules_may_receive(const struct rules *rules, const char *path, mode_t type)
{
    if (!rules_rights(rules, path).write || rules_pin_link(rules, path) ||
        (type != S_IFREG && rules_lie_below(rules, path, RULES_ANY)))
        return false;
    const struct rule *rule = type == S_IFLNK ? rules_find_writable(rules, path) : NULL;
    return !rule || rule->takes_link;
}

bool rules_may_give_up(const struct rules *rules, const char *path)
{
    return rules_rights(rules, path).write && !rules_lie_below(rules, path, RULES_IMMOVABLE);
}

bool rules_pin_link(const struct rules *rules, const char *path)
{
    if (!rules_lie_below(rules, path, RULES_UNWRITABLE))
        return false;
    auto_rules_entry struct rules_entry entry;
    struct stat status;
    return rules_open_entry(rules, path, &entry) &&
           fstatat(entry.dir, entry.name, &status, AT_SYMLINK_NOFOLLOW) == 0 && S_ISLNK(status.st_mode);
}

static bool replace_start(char out[PATH_MAX], const char *start, const char *rest)
{
    const size_t start_length = strlen(start), rest_length = strlen(rest);
    if (start_length + rest_length >= PATH_MAX) {
        errno = ENAMETOOLONG;
        return false;
    }
    memmove(out + start_length, rest, rest_length + 1);
    memcpy(out, start, start_length); /* NOLINT(bugprone-not-null-terminated-result): `rest` ends it */
    return true;
}

bool rules_to_backing(const struct rules *rules, const char *path, char backing[PATH_MAX])
{
    const size_t length = strlen(path);
    const struct rule *bound = NULL;
    for (size_t i = 0; i < rules->count; i++) {
        const struct rule *rule = &rules->items[i];
        if (rule->source && covers(rule, path, length) && outranks(rule, bound))
            bound = rule;
    }
    return bound ? replace_start(backing, bound->source, path + bound->length)
                 : replace_start(backing, "", path);
}

bool rules_from_backing(const struct rules *rules, char path[PATH_MAX])
{
    for (size_t i = rules->count; i-- > 0;) {
        const struct rule *rule = &rules->items[i];
        if (rule->source && path_below(path, rule->source))
            return replace_start(path, rule->path, path + strlen(rule->source));
    }
    return true;
}

int rules_open(const struct rules *rules, const char *path, int flags, mode_t mode)
{
    char backing[PATH_MAX];
    return rules_to_backing(rules, path, backing) ? path_open_nofollow(backing, flags, mode) : -1;
}

bool rules_open_entry(const struct rules *rules, const char *path, struct rules_entry *entry)
{
    entry->dir = -1;
    if (!rules_to_backing(rules, path, entry->backing))
        return false;
    auto_free char *parent = path_parent(entry->backing);
    entry->name = path_name(entry->backing);
    entry->dir = path_open_nofollow(parent, O_PATH | O_DIRECTORY, 0);
    return entry->dir >= 0;
}

void rules_close_entry(struct rules_entry *entry)
{
    fd_close(&entry->dir);
}

static struct rule *add(struct rules *rules, enum jail_access access, const char *path, const char *source)
{
    struct rule *rule = MEM_APPEND(rules->items, rules->count);
    *rule = (struct rule){.path = str_copy(path), .source = str_copy(source), .access = access};
    rule->is_prefix = (access == JAIL_HIDE || access == JAIL_KEEP) && str_ends(path, "*");
    rule->length = strlen(path) - rule->is_prefix;
    rule->last = fold(path[rule->length - 1]);
    return rule;
}

struct rule *rules_add_private(struct rules *rules, const char *path, const char *source)
{
    struct rule *rule = add(rules, JAIL_WRITE, path, source);
    rule->kind = RULE_PRIVATE;
    return rule;
}

void rules_remove(struct rules *rules, struct rule *rule)
{
    free(rule->path);
    free(rule->source);
    rules->count--;
    memmove(rule, rule + 1, (size_t)(rules->items + rules->count - rule) * sizeof *rule);
}

void rules_free(struct rules *rules)
{
    while (rules->count)
        rules_remove(rules, &rules->items[rules->count - 1]);
    free(TAKE(rules->items));
}

static enum rule_kind find_kind(const struct rules *rules, const struct rule *rule)
{
    auto_fd int fd = rules_open(rules, rule->path, O_PATH, 0);
    struct stat status;
    if (fd < 0 || fstat(fd, &status) < 0)
        return RULE_ABSENT;
    if (S_ISCHR(status.st_mode) && profile_is_device(rule->path))
        return RULE_DEVICE;
    return S_ISDIR(status.st_mode) ? RULE_DIRECTORY : RULE_FILE;
}

static bool is_foreign(const struct rules *rules, const struct rule *rule)
{
    char path[PATH_MAX];
    if (rule->access != JAIL_WRITE || !rules_to_backing(rules, rule->path, path))
        return false;
    struct stat status = {.st_uid = geteuid()};
    for (char *slash; stat(path, &status) < 0 && (slash = strrchr(path, '/'));)
        *slash = '\0';
    return status.st_uid != geteuid();
}

static int compare_rules(const void *a, const void *b)
{
    const struct rule *left = a, *right = b;
    const int order = strcmp(left->path, right->path);
    return order ? order : (int)left->access - (int)right->access;
}

void rules_compile(struct rules *rules, const struct jail_plan *plan)
{
    for (const struct jail_rule *given = plan->rules; given < plan->rules + plan->rule_count; given++) {
        struct rule *rule = add(rules, given->access, given->path, given->source);
        rule->is_removable = given->access <= JAIL_KEEP && strv_has(&plan->removable, given->path);
        rule->is_in_place = strv_has(&plan->in_place, given->path);
    }
    rules->exact_moves = plan->exact_moves;
    rules->kept = plan->kept.dir ? &plan->kept : NULL;
    if (rules->count)
        qsort(rules->items, rules->count, sizeof *rules->items, compare_rules);
    for (size_t i = 0; i < rules->count; i++)
        if (grants(&rules->items[i]) || rules->items[i].access == JAIL_FORBID)
            rules->items[i].kind = find_kind(rules, &rules->items[i]);

    const bool overrides = capability_over_files();
    for (size_t i = 0; i < rules->count; i++) {
        struct rule *rule = &rules->items[i];
        const bool foreign = overrides && is_foreign(rules, rule);
        rules->foreign |= foreign;
        if (!grants(rule) || rule->kind == RULE_ABSENT)
            continue;
        const struct rights rights = rules_rights(rules, rule->path);
        /* A file that may be written may be replaced, and Landlock's rule would stay with the old one. */
        rule->kernel_reads = rights.read && !(rule->kind == RULE_FILE && rights.write) &&
                             !rules_lie_below(rules, rule->path, RULES_UNREADABLE);
        rule->kernel_writes = rule->access == JAIL_WRITE && !foreign &&
                              !strv_has(&plan->shared, rule->path) && rights.write &&
                              rule->kind == RULE_DIRECTORY && (rule->source || !rights.kernel_writes) &&
                              !rules_lie_below(rules, rule->path, RULES_UNWRITABLE);
    }
}
