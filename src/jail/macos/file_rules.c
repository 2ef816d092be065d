#include "jail/macos/file_rules.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

/* A rule for one of these comes before any for "file-write*", wherever it stands. */
#define UNLINK "file-write-unlink"
#define CREATE "file-write-create"
#define ALL_BUT_UNLINK                                                                                       \
    CREATE " file-write-acl file-write-data file-write-flags file-write-mode file-write-owner "              \
           "file-write-setugid file-write-times file-write-xattr file-link"

/*
 * A file system that folds case takes these for ASCII: the long s, the Kelvin sign, the capital sharp s, and
 * the ligatures from ff to st. HFS+ also passes over the joiners, the marks of direction and U+FEFF.
 */
#define LOOKALIKE                                                                                            \
    "\u017f|\u212a|\u1e9e|\ufb00|\ufb01|\ufb02|\ufb03|\ufb04|\ufb05|\ufb06|\ufeff|\xe2\x80\x8c|"             \
    "\xe2\x80\x8d|"                                                                                          \
    "\xe2\x80\x8e|\xe2\x80\x8f|\xe2\x80\xaa|\xe2\x80\xab|\xe2\x80\xac|\xe2\x80\xad|\xe2\x80\xae|"            \
    "\xe2\x81\xaa|\xe2\x81\xab|\xe2\x81\xac|\xe2\x81\xad|\xe2\x81\xae|\xe2\x81\xaf"
#define SHARP_S "\u00df"
#define ASCII_BUT_SLASH "[ -.0-~]"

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

static void add_entry(struct sbpl *sbpl, bool allows, const char *operations, const struct entry *entry)
{
    sbpl_add_path(sbpl, allows ? SBPL_ALLOW : SBPL_DENY_FILE, operations,
                  entry->is_prefix ? "prefix" : "subpath", entry->path);
}

static void add_in_order(struct sbpl *sbpl, const struct entries *entries, const char *operations,
                         const enum say *says)
{
    for (const struct entry *entry = entries->items; entry < entries->items + entries->count; entry++)
        if (says[entry->access] != SAYS_NOTHING && !is_needless(entries, entry, says))
            add_entry(sbpl, says[entry->access] == SAYS_YES, operations, entry);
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
                      entry->access == JAIL_WRITE || (entry->is_removable && !is_hidden(entries, entry)),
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
        for (const char *slash = entry->path; (slash = strchr(slash + 1, '/'));) {
            auto_free char *dir = str_copy_n(entry->path, (size_t)(slash - entry->path));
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

static void add_pins(struct sbpl *sbpl, const struct entries *entries)
{
    AUTO(pins_free) struct pins pins = {0};
    pin_ways(entries, &pins);
    pin_granted(entries, &pins);
    strv_foreach (path, &pins.unlinked.list)
        sbpl_add(sbpl, SBPL_DENY_FILE, CREATE, "(require-all (literal %s) (vnode-type SYMLINK))",
                 sbpl_parameter(sbpl, path).text);
    strv_foreach (dir, &pins.unmade.list)
        sbpl_add_path(sbpl, SBPL_DENY_FILE, CREATE, "literal", dir);
    strv_foreach (dir, &pins.listable.list)
        sbpl_add_path(sbpl, SBPL_DENY_FILE, "file-write-mode file-write-acl", "literal", dir);
    strv_foreach (dir, &pins.kept.list)
        sbpl_add_path(sbpl, SBPL_DENY_FILE, UNLINK, "literal", dir);
}

/*
 * A protected path that is absent can be made under a spelling that only the file system takes for the same.
 * The sharp s, which stands for "ss", is in everyday names, so it is denied only where it would do that.
 */
static void add_lookalikes(struct sbpl *sbpl, const struct entries *entries, bool keeps_name)
{
    bool protects = keeps_name;
    for (const struct entry *entry = entries->items; entry < entries->items + entries->count; entry++) {
        if (entry->access == JAIL_WRITE || !may_change(entries, entry->path, entry->length))
            continue;
        protects = true;
        for (size_t at = 0; at < entry->length; at++) {
            if (strncasecmp(entry->path + at, "ss", 2) != 0 || !may_change(entries, entry->path, at))
                continue;
            auto_free char *start = str_format("%.*s" SHARP_S, (int)at, entry->path);
            sbpl_add_path(sbpl, SBPL_DENY_FILE, CREATE, "prefix", start);
        }
    }
    static const char name[] =
        "/(" ASCII_BUT_SLASH "|" SHARP_S ")*(" LOOKALIKE ")(" ASCII_BUT_SLASH "|" SHARP_S "|" LOOKALIKE ")*$";
    if (protects)
        sbpl_add(sbpl, SBPL_DENY_FILE, CREATE, "(regex %s)", sbpl_parameter(sbpl, name).text);
}

/* A regular expression, unlike a path's filter, minds case. The caller frees. */
static char *match_last_name(const char *name)
{
    auto_buffer struct buffer pattern = {0};
    buffer_adds(&pattern, "/");
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (isalpha(*at))
            buffer_addf(&pattern, "[%c%c]", tolower(*at), toupper(*at));
        else
            buffer_addf(&pattern, "%s%c", strchr("\\^$.|?*+()[]{}", *at) ? "\\" : "", *at);
    }
    buffer_adds(&pattern, "$");
    return buffer_take(&pattern);
}

static void add_kept_name(struct sbpl *sbpl, const struct entries *entries, const struct jail_kept_name *kept)
{
    auto_buffer struct buffer further = {0};
    for (const struct entry *entry = entries->items; entry < entries->items + entries->count; entry++)
        if (entry->access == JAIL_WRITE && entry->length > strlen(kept->dir) &&
            path_below(entry->path, kept->dir))
            buffer_addf(&further, " (require-not (subpath %s))", sbpl_parameter(sbpl, entry->path).text);
    auto_free char *name = match_last_name(kept->name);
    const struct sbpl_parameter dir = sbpl_parameter(sbpl, kept->dir), pattern = sbpl_parameter(sbpl, name),
                                unless = sbpl_parameter(sbpl, kept->unless);
    sbpl_add(
        sbpl, SBPL_DENY_FILE, ALL_BUT_UNLINK,
        "(require-all (subpath %s) (regex %s)%s (require-not (regex (string-append \"^\" (regex-quote %s) "
        "\"/(.*/)?\" (regex-quote %s) \"/\"))))",
        dir.text, pattern.text, buffer_text(&further), dir.text, unless.text);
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
    add_in_order(sbpl, &entries, FILE_RULES_READ, of_reads);
    add_quiet(sbpl, &entries, &plan->quiet);
    add_in_order(sbpl, &entries, FILE_RULES_WRITE, of_writes);
    add_removals(sbpl, &entries);
    add_pins(sbpl, &entries);
    add_lookalikes(sbpl, &entries, plan->kept.dir);
    if (plan->kept.dir)
        add_kept_name(sbpl, &entries, &plan->kept);
}
