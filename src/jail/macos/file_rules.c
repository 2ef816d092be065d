#include "jail/macos/file_rules.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "jail/macos/spellings.h"
#include "os/disk_path.h"

#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* A rule for one of these comes before any for "file-write*", wherever it stands. */
#define UNLINK "file-write-unlink"
#define CREATE "file-write-create"
#define ALL_BUT_UNLINK                                                                                       \
    CREATE " file-write-acl file-write-data file-write-flags file-write-mode file-write-owner "              \
           "file-write-setugid file-write-times file-write-xattr file-link"

struct entry {
    char *path; /* less any '*' */
    size_t length;
    enum jail_access access;
    bool is_prefix, is_removable;
};

/* In the order in which they go in the profile: a later one outranks an earlier. */
struct entries {
    struct entry *items;
    size_t count;
};

/* What a rule says of some operations. */
enum say {
    SAYS_NOTHING,
    SAYS_NO,
    SAYS_YES,
};

static const enum say of_reads[] = {[JAIL_HIDE] = SAYS_NO,
                                    [JAIL_KEEP] = SAYS_NOTHING,
                                    [JAIL_READ] = SAYS_YES,
                                    [JAIL_WRITE] = SAYS_YES,
                                    [JAIL_FORBID] = SAYS_NO};
static const enum say of_writes[] = {[JAIL_HIDE] = SAYS_NO,
                                     [JAIL_KEEP] = SAYS_NO,
                                     [JAIL_READ] = SAYS_NO,
                                     [JAIL_WRITE] = SAYS_YES,
                                     [JAIL_FORBID] = SAYS_NO};

static void entries_free(struct entries *entries)
{
    for (size_t i = 0; i < entries->count; i++)
        free(entries->items[i].path);
    free(entries->items);
}

static int compare_entries(const void *a, const void *b)
{
    const struct entry *left = a, *right = b;
    if ((left->access == JAIL_FORBID) != (right->access == JAIL_FORBID))
        return left->access == JAIL_FORBID ? 1 : -1;
    if (left->length != right->length)
        return left->length < right->length ? -1 : 1;
    return (int)left->access - (int)right->access ?: strcmp(left->path, right->path);
}

static void list_entries(const struct jail_plan *plan, struct entries *entries)
{
    for (const struct jail_rule *rule = plan->rules; rule < plan->rules + plan->rule_count; rule++) {
        const bool is_prefix = rule->access <= JAIL_KEEP && str_ends(rule->path, "*");
        const size_t length = strlen(rule->path) - is_prefix;
        /* A removal cannot be told from a rename, which would bring a hidden file out. */
        const bool is_removable = rule->access == JAIL_KEEP && strv_has(&plan->removable, rule->path);
        *MEM_APPEND(entries->items, entries->count) =
            (struct entry){str_copy_n(rule->path, length), length, rule->access, is_prefix, is_removable};
    }
    if (entries->count)
        qsort(entries->items, entries->count, sizeof *entries->items, compare_entries);
}

/* In any case, as the kernel may compare them. */
static bool covers(const struct entry *entry, const char *path, size_t length)
{
    return length >= entry->length &&
           (entry->is_prefix || entry->length == 1 || length == entry->length ||
            path[entry->length] == '/') &&
           strncasecmp(path, entry->path, entry->length) == 0;
}

static bool may_cover(const struct entry *entry, const struct entry *other)
{
    return covers(entry, other->path, other->length);
}

/* Whether the rules before it already say the same of all that it covers. */
static bool is_needless(const struct entries *entries, const struct entry *entry, const enum say *says)
{
    const enum say wanted = says[entry->access];
    for (const struct entry *before = entry; before-- > entries->items;) {
        const enum say said = says[before->access];
        if (said == SAYS_NOTHING)
            continue;
        if (said != wanted && (may_cover(before, entry) || may_cover(entry, before)))
            return false;
        if (said == wanted && !entry->is_prefix && may_cover(before, entry) &&
            strncmp(entry->path, before->path, before->length) == 0)
            return true;
    }
    return wanted == SAYS_NO;
}

static void add_entry(struct sbpl *sbpl, enum sbpl_verdict verdict, const char *operations,
                      const struct entry *entry)
{
    sbpl_add_path(sbpl, verdict, operations, entry->is_prefix ? "prefix" : "subpath", entry->path);
}

static void add_in_order(struct sbpl *sbpl, const struct entries *entries, const char *operations,
                         const enum say *says, enum sbpl_verdict no)
{
    for (const struct entry *entry = entries->items; entry < entries->items + entries->count; entry++)
        if (says[entry->access] != SAYS_NOTHING && !is_needless(entries, entry, says))
            add_entry(sbpl, says[entry->access] == SAYS_YES ? SBPL_ALLOW : no, operations, entry);
}

static bool is_within_removable(const struct entries *entries, const struct entry *entry)
{
    for (const struct entry *outer = entries->items; outer <= entry; outer++)
        if (outer->is_removable && (entry->access == JAIL_FORBID || may_cover(outer, entry)))
            return true;
    return false;
}

static bool is_hidden(const struct entries *entries, const struct entry *entry)
{
    for (const struct entry *other = entries->items + entries->count; other-- > entries->items;) {
        /* A grant of "a" shows only one of the names that "a*" stands for. */
        const bool shows_part = entry->is_prefix && other->length == entry->length;
        if (may_cover(other, entry) && of_reads[other->access] != SAYS_NOTHING &&
            !(of_reads[other->access] == SAYS_YES && shows_part))
            return of_reads[other->access] == SAYS_NO;
    }
    return true;
}

static void add_removals(struct sbpl *sbpl, const struct entries *entries)
{
    for (const struct entry *entry = entries->items; entry < entries->items + entries->count; entry++)
        if (is_within_removable(entries, entry))
            add_entry(sbpl,
                      entry->access == JAIL_WRITE || (entry->is_removable && !is_hidden(entries, entry))
                          ? SBPL_ALLOW
                          : SBPL_DENY_FILE,
                      UNLINK, entry);
}

/* Whether the first `length` bytes name something at or below a path that may be written or removed. */
static bool may_change(const struct entries *entries, const char *path, size_t length)
{
    for (const struct entry *entry = entries->items; entry < entries->items + entries->count; entry++)
        if ((entry->access == JAIL_WRITE || entry->is_removable) && covers(entry, path, length))
            return true;
    return false;
}

static bool is_link(const char *path)
{
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

/* Paths that may be written, and yet not removed, not made, or not made a link. */
struct pins {
    struct strset kept, unmade, unlinked;
    /* The next plan is made from what can be found, so nothing that is protected may be put out of sight. */
    struct strset listable;
};

static void pins_free(struct pins *pins)
{
    strset_free(&pins->kept);
    strset_free(&pins->unmade);
    strset_free(&pins->unlinked);
    strset_free(&pins->listable);
}

/*
 * A directory that is renamed takes what is below it to or from a rule. Above a removable path that is let
 * be, or a command could not remove node_modules and make it again.
 */
static void pin_ways(const struct entries *entries, struct pins *pins)
{
    auto_strset struct strset seen = {0}, changeable = {0};
    for (const struct entry *entry = entries->items; entry < entries->items + entries->count; entry++) {
        auto_strv struct strv parents = {0};
        path_list_parents(entry->path, &parents);
        strv_foreach (dir, &parents) {
            if (strset_add(&seen, dir) && may_change(entries, dir, strlen(dir)))
                strset_add(&changeable, dir);
            if (!strset_has(&changeable, dir))
                continue;
            if (entry->access != JAIL_WRITE)
                strset_add(&pins->listable, dir);
            const bool stays = !entry->is_removable || is_link(dir);
            strset_add(stays ? &pins->unmade : &pins->unlinked, dir);
            if (stays)
                strset_add(&pins->kept, dir);
        }
    }
}

/* A granted path must not become a link, which would lead the next run's grant elsewhere. */
static void pin_granted(const struct entries *entries, struct pins *pins)
{
    for (const struct entry *entry = entries->items; entry < entries->items + entries->count; entry++) {
        if (entry->access != JAIL_WRITE)
            continue;
        strset_add(&pins->unlinked, entry->path);
        if (path_is_directory(entry->path))
            strset_add(&pins->kept, entry->path);
    }
}

/* Whether it could be made: it is absent, or may come to be, and the directory that would hold it can exist.
 */
static bool is_makable(const struct pins *pins, const char *path, bool may_vanish)
{
    auto_free char *dir = path_parent(path);
    return (may_vanish || !path_exists(path)) &&
           (path_exists(dir) || !strset_has(&pins->unmade, dir) || strset_has(&pins->unlinked, dir));
}

static void add_spellings(struct sbpl *sbpl, const struct entries *entries, const struct pins *pins,
                          bool keeps_name)
{
    AUTO(spellings_paths_free) struct spellings_paths paths = {0};
    for (const struct entry *entry = entries->items; entry < entries->items + entries->count; entry++) {
        auto_free char *path = str_format("%s%s", entry->path, entry->is_prefix ? "*" : "");
        if (entry->access == JAIL_WRITE)
            strv_add(&paths.writable, path);
        else if (may_change(entries, entry->path, entry->length) &&
                 is_makable(pins, path, entry->is_prefix || is_within_removable(entries, entry)))
            strv_add(entry->is_prefix ? &paths.starts : &paths.whole, path);
    }
    strv_foreach (dir, &pins->unmade.list)
        if (is_makable(pins, dir, false))
            strv_add(&paths.whole, dir);
    spellings_deny_any_case(sbpl, &paths);
    if (paths.whole.count || paths.starts.count || keeps_name)
        spellings_deny_lookalikes(sbpl);
}

static void add_pins(struct sbpl *sbpl, const struct pins *pins)
{
    strv_foreach (path, &pins->unlinked.list)
        sbpl_add(sbpl, SBPL_DENY_FILE, CREATE, "(require-all (literal %s) (vnode-type SYMLINK))",
                 sbpl_parameter(sbpl, path).text);
    strv_foreach (dir, &pins->unmade.list)
        sbpl_add_path(sbpl, SBPL_DENY_FILE, CREATE, "literal", dir);
    strv_foreach (dir, &pins->listable.list)
        sbpl_add_path(sbpl, SBPL_DENY_FILE, "file-write-mode file-write-acl", "literal", dir);
    strv_foreach (dir, &pins->kept.list)
        sbpl_add_path(sbpl, SBPL_DENY_FILE, UNLINK, "literal", dir);
}

static void add_kept_name(struct sbpl *sbpl, const struct entries *entries, const struct jail_kept_name *kept)
{
    auto_buffer struct buffer further = {0};
    for (const struct entry *entry = entries->items; entry < entries->items + entries->count; entry++)
        if (entry->access == JAIL_WRITE && entry->length > strlen(kept->dir) &&
            path_below(entry->path, kept->dir))
            buffer_addf(&further, " (require-not (subpath %s))", sbpl_parameter(sbpl, entry->path).text);
    auto_buffer struct buffer name = {0};
    buffer_adds(&name, "/");
    spellings_match_name(&name, kept->name, strlen(kept->name));
    buffer_adds(&name, "$");
    auto_buffer struct buffer exempt = {0};
    spellings_match_depth(&exempt, kept->dir);
    buffer_adds(&exempt, "(/[^/]+)*/");
    for (const char *at = kept->unless; *at; at++)
        spellings_match_byte(&exempt, *at);
    buffer_adds(&exempt, "/");
    const struct sbpl_parameter dir = sbpl_parameter(sbpl, kept->dir),
                                pattern = sbpl_parameter(sbpl, name.data),
                                unless = sbpl_parameter(sbpl, exempt.data);
    sbpl_add(sbpl, SBPL_DENY_FILE, ALL_BUT_UNLINK,
             "(require-all (subpath %s) (regex %s) (require-not (regex %s))%s)", dir.text, pattern.text,
             unless.text, buffer_text(&further));
}

static void add_quiet(struct sbpl *sbpl, const struct entries *entries, const struct strv *quiet)
{
    strv_foreach (path, quiet) {
        auto_free char *copy = str_copy(path);
        if (is_hidden(entries, &(struct entry){.path = copy, .length = strlen(path)}))
            sbpl_add_path(sbpl, SBPL_ABSENT, FILE_RULES_READ, "literal", path);
    }
}

void file_rules_add(struct sbpl *sbpl, const struct jail_plan *plan)
{
    AUTO(entries_free) struct entries entries = {0};
    list_entries(plan, &entries);
    add_in_order(sbpl, &entries, FILE_RULES_READ, of_reads, SBPL_DENY_FILE);
    add_quiet(sbpl, &entries, &plan->quiet);
    /* The kernel would ask about the directory alone, and then copy all that is hidden in it. */
    sbpl_add(sbpl, SBPL_ELSEWHERE, "file-clone", "(vnode-type DIRECTORY)");
    add_in_order(sbpl, &entries, "file-write*", of_writes, SBPL_DENY_FILE);
    /* A hard link is a way to change a file. Whoever cannot make one copies it, or does without. */
    add_in_order(sbpl, &entries, "file-link", of_writes, SBPL_ELSEWHERE);
    add_removals(sbpl, &entries);
    AUTO(pins_free) struct pins pins = {0};
    pin_ways(&entries, &pins);
    pin_granted(&entries, &pins);
    add_pins(sbpl, &pins);
    add_spellings(sbpl, &entries, &pins, plan->kept.dir);
    if (plan->kept.dir)
        add_kept_name(sbpl, &entries, &plan->kept);
}
