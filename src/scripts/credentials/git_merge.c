#include "scripts/credentials/git_merge.h"

#include "base/mem.h"
#include "base/str.h"
#include "base/strset.h"
#include "os/file.h"
#include "scripts/credentials/git_config.h"
#include "scripts/credentials/git_filter.h"
#include "scripts/credentials/git_lock.h"

#include <fnmatch.h>
#include <string.h>

/* These can hand over a credential from any of git's files, or from a helper. */
static const char *const intercepting[] = {"credential.*", "http*.proxy*", "http*.ssl*",
                                           "http*.curloptresolve", "remote.*.proxy"};
/* These say where a request goes, or lead to other files. */
static const char *const routing[] = {"http.*",      "url.*",  "include.*", "includeif.*", "remote.*.vcs",
                                      "sendemail.*", "imap.*", "github.*",  "gitlab.*"};
/* These name a host, which would get a credential that is tied to none. */
static const char *const addressing[] = {"*url", "*.remote", "*.pushremote", "remote.pushdefault"};

enum version {
    SHOWN,
    EDITED,
    REAL, /* as it would be shown now */
    VERSIONS
};

/* What the three versions have of one section, one name, or one name with a value. */
struct tally {
    size_t count[VERSIONS];
    /* Indexes plus one. For a name, its first addition; for a section, the real item that additions follow.
     */
    size_t first, last;
};

struct merge {
    const char *text, *newline;
    struct git_config configs[VERSIONS];
    struct strset keys;
    struct tally *tallies;
    size_t *next; /* by an edited item: the next addition with its name, plus one */
    bool *added;  /* by an edited item: it has yet to be written */
    bool guarded,
        unscoped; /* the real file has or may include a credential; and one that any host would get */
};

/* What becomes of a real item. */
struct change {
    bool removed, retired;
    const struct git_item *replacement;
    struct buffer following;
};

static void merge_free(struct merge *merge)
{
    for (size_t i = 0; i < VERSIONS; i++)
        git_config_free(&merge->configs[i]);
    strset_free(&merge->keys);
    free(merge->tallies);
    free(merge->next);
    free(merge->added);
}

/* No name has a newline. The address is good until the next call. */
static struct tally *tally_of(struct merge *merge, char kind, const char *name, const char *value)
{
    auto_free char *key = str_format("%c%s%s%s", kind, name, value ? "\n" : "", value ?: "");
    size_t count = merge->keys.list.count;
    return strset_add(&merge->keys, key) ? MEM_APPEND(merge->tallies, count)
                                         : &merge->tallies[strset_find(&merge->keys, key)];
}

#define SECTION(merge, name) tally_of(merge, 's', name, NULL)
#define NAME(merge, name) tally_of(merge, 'n', name, NULL)
#define ENTRY(merge, name, value) tally_of(merge, 'e', name, value)

/* Sets what the script sees of an entry, or would. False if it sees nothing. */
static bool view(struct merge *merge, enum version version, const struct git_item *item, char **name,
                 char **value)
{
    auto_free char *own = git_config_name(&merge->configs[version], item);
    if (version != REAL) {
        *name = TAKE(own);
        *value = str_copy(item->value);
        return true;
    }
    const bool seen = git_filter_setting(own, item->value, name, value);
    merge->guarded |= !seen || !str_equal(own, *name) || !str_equal(item->value, *value) ||
                      git_filter_names_file(own, item->value);
    merge->unscoped |= !seen && strchr(own, '.') == strrchr(own, '.') &&
                       (str_starts(own, "http.") || str_starts(own, "credential."));
    /* With no slash after its host, what replaces the start of a URL can be made into another host. */
    merge->unscoped |= seen && !str_equal(own, *name) && fnmatch("url.*://*/*", *name, 0) != 0;
    return seen;
}

static void count_version(struct merge *merge, enum version version)
{
    const struct git_config *config = &merge->configs[version];
    for (size_t i = 0; i < config->count; i++) {
        const struct git_item *item = &config->items[i];
        auto_free char *name = NULL, *value = NULL;
        if (item->section) {
            SECTION(merge, item->section)->count[version]++;
        } else if (view(merge, version, item, &name, &value)) {
            NAME(merge, name)->count[version]++;
            ENTRY(merge, name, value)->count[version]++;
        }
    }
}

static bool differs(const struct merge *merge)
{
    for (size_t i = 0; i < merge->keys.list.count; i++)
        if (merge->tallies[i].count[SHOWN] != merge->tallies[i].count[EDITED])
            return true;
    return false;
}

static bool check_change(const struct merge *merge, const char *name, struct error *err)
{
    if (str_matches_any(name, intercepting, COUNT_OF(intercepting)) ||
        (merge->guarded && str_matches_any(name, routing, COUNT_OF(routing))) ||
        (merge->unscoped && str_matches_any(name, addressing, COUNT_OF(addressing))))
        return error_refuse(err,
                            "a script changed %s, which could expose a credential. If you want that change, "
                            "make it with git config",
                            name);
    return true;
}

/* By name, since an include in the script's copy may have another path than the real one. */
static bool check_removals(struct merge *merge, struct error *err)
{
    const struct git_config *shown = &merge->configs[SHOWN];
    for (const struct git_item *item = shown->items; item < shown->items + shown->count; item++) {
        auto_free char *name = item->key ? git_config_name(shown, item) : NULL;
        const size_t *count = name ? NAME(merge, name)->count : NULL;
        if (count && count[SHOWN] > count[EDITED] && !check_change(merge, name, err))
            return false;
    }
    return true;
}

/* An entry is added if the script's copy has more like it than both other versions. */
static bool find_additions(struct merge *merge, struct error *err)
{
    const struct git_config *edited = &merge->configs[EDITED];
    merge->next = mem_alloc(edited->count + 1, sizeof *merge->next);
    merge->added = mem_alloc(edited->count + 1, sizeof *merge->added);
    for (size_t i = edited->count; i-- > 0;) {
        auto_free char *name = edited->items[i].key ? git_config_name(edited, &edited->items[i]) : NULL;
        size_t *count = name ? ENTRY(merge, name, edited->items[i].value)->count : NULL;
        if (!count || count[EDITED] <= count[SHOWN] || count[EDITED] <= count[REAL])
            continue;
        if (!check_change(merge, name, err))
            return false;
        count[SHOWN]++;
        merge->added[i] = true;
        merge->next[i] = NAME(merge, name)->first;
        NAME(merge, name)->first = i + 1;
    }
    return true;
}

/* Where the user and the script have both set a key of one value, the script's wins, as a later `git config`
 * would. */
static bool plan_entry(struct merge *merge, const struct git_item *item, struct change *change,
                       struct error *err)
{
    auto_free char *name = NULL, *value = NULL;
    if (!view(merge, REAL, item, &name, &value))
        return true;
    const struct tally of_name = *NAME(merge, name);
    size_t *count = ENTRY(merge, name, value)->count;
    const bool overwritten = of_name.first && of_name.count[EDITED] == 1 && of_name.count[REAL] == 1;
    if (count[SHOWN] <= count[EDITED] && !overwritten)
        return true;
    count[SHOWN] -= count[SHOWN] > count[EDITED];
    change->removed = true;
    change->retired = !str_equal(value, item->value);
    /* Nothing of the script's goes under a header that has a credential. */
    auto_free char *own = git_config_name(&merge->configs[REAL], item);
    if (of_name.first && str_equal(own, name)) {
        change->replacement = &merge->configs[EDITED].items[of_name.first - 1];
        merge->added[of_name.first - 1] = false;
        NAME(merge, name)->first = merge->next[of_name.first - 1];
    }
    return check_change(merge, name, err);
}

/* The offset at which the item's line ends; or SIZE_MAX if another item is on it. */
static size_t line_end(const struct merge *merge, const struct git_item *item)
{
    const char *rest = merge->text + item->end + strspn(merge->text + item->end, " \t\r");
    if (!strchr("#;\n", *rest))
        return SIZE_MAX;
    const char *end = strchrnul(rest, '\n');
    return (size_t)(end - merge->text) - (*end && end > merge->text + item->end && end[-1] == '\r');
}

/* A header goes when the script has removed its section, and no entry is left under it. */
static bool plan_removals(struct merge *merge, struct change *changes, struct error *err)
{
    const struct git_config *real = &merge->configs[REAL];
    for (size_t i = 0; i < real->count; i++) {
        const struct git_item *item = &real->items[i];
        struct tally *section = SECTION(merge, real->items[item->header].section);
        section->last = line_end(merge, item) == SIZE_MAX ? 0 : i + 1;
        if (item->section)
            changes[i].removed = section->count[SHOWN] && !section->count[EDITED];
        else if (!plan_entry(merge, item, &changes[i], err))
            return false;
        changes[item->header].removed &= changes[i].removed && !changes[i].replacement;
    }
    return true;
}

static void plan_additions(struct merge *merge, struct change *changes, struct buffer *tail)
{
    const struct git_config *edited = &merge->configs[EDITED];
    const char *open = NULL;
    for (size_t i = 0; i < edited->count; i++) {
        const struct git_item *item = &edited->items[i];
        const char *section = edited->items[item->header].section;
        if (!merge->added[i])
            continue;
        const size_t last = SECTION(merge, section)->last;
        struct buffer *text = last ? &changes[last - 1].following : tail;
        if (!last && !str_equal(open, section)) {
            git_config_add_header(tail, open = section);
            buffer_adds(tail, merge->newline);
        }
        buffer_addf(text, "%s\t", last ? merge->newline : "");
        git_config_add_entry(text, item->spelling, item->value);
        buffer_adds(text, last ? "" : merge->newline);
    }
}

/* Copies the text from `done` through one changed item, and gives the offset after it. */
static size_t write_change(const struct merge *merge, const struct git_item *item,
                           const struct change *change, size_t done, struct buffer *merged)
{
    const char *text = merge->text, *following = buffer_text(&change->following);
    size_t start = change->removed ? item->start : item->end, end = item->end;
    if (change->removed && !change->replacement && !change->retired) {
        size_t from = start, to = end + strspn(text + end, " \t\r");
        while (from > done && strchr(" \t", text[from - 1]))
            from--;
        /* Its line goes too, unless what follows takes that. */
        if ((!from || text[from - 1] == '\n') && strchr("\n", text[to])) {
            start = from;
            end = *following ? line_end(merge, item) : to + (text[to] != '\0');
            following += strspn(following, "\r\n");
        }
    }
    buffer_add(merged, text + done, start - done);
    if (change->replacement)
        git_config_add_entry(merged, change->replacement->spelling, change->replacement->value);
    /* git allows no comment after a bare key. */
    if (change->replacement &&
        (change->retired || (!change->replacement->value && line_end(merge, item) > end)))
        buffer_addf(merged, "%s\t", merge->newline);
    if (change->retired) {
        buffer_adds(merged, GIT_FILTER_RETIRED);
        git_config_add_entry(merged, item->spelling, item->value);
    }
    if (!*following)
        return end;
    buffer_add(merged, text + end, line_end(merge, item) - end);
    buffer_adds(merged, following);
    return line_end(merge, item);
}

static void add_entry_to(struct strv *list, const struct git_config *config, const struct git_item *item)
{
    auto_free char *name = git_config_name(config, item);
    strv_addf(list, "%s%s%s", name, item->value ? "\n" : "", item->value ?: "");
}

/* Whether the new text reads as just the entries that were meant. It does not after a dangling backslash. */
static bool reads_as_planned(const struct merge *merge, const struct change *changes,
                             const struct buffer *merged)
{
    const struct git_config *real = &merge->configs[REAL], *edited = &merge->configs[EDITED];
    auto_strv struct strv meant = {0}, found = {0};
    auto_git_config struct git_config result = {0};
    struct error unread;
    if (!git_config_parse("", buffer_text(merged), merged->length, &result, &unread))
        return false;
    for (size_t i = 0; i < real->count; i++)
        if (changes[i].replacement || (real->items[i].key && !changes[i].removed))
            add_entry_to(&meant, changes[i].replacement ? edited : real,
                         changes[i].replacement ?: &real->items[i]);
    for (size_t i = 0; i < edited->count; i++)
        if (merge->added[i])
            add_entry_to(&meant, edited, &edited->items[i]);
    for (size_t i = 0; i < result.count; i++)
        if (result.items[i].key)
            add_entry_to(&found, &result, &result.items[i]);
    bool same = meant.count == found.count;
    strv_sort_unique(&meant);
    strv_sort_unique(&found);
    same = same && meant.count == found.count;
    for (size_t i = 0; same && i < meant.count; i++)
        same = str_equal(meant.items[i], found.items[i]);
    return same;
}

static bool write_changes(struct merge *merge, struct change *changes, struct buffer *merged,
                          struct error *err)
{
    const struct git_config *real = &merge->configs[REAL];
    auto_buffer struct buffer tail = {0};
    if (!check_removals(merge, err) || !find_additions(merge, err) || !plan_removals(merge, changes, err))
        return false;
    plan_additions(merge, changes, &tail);
    size_t done = 0;
    for (size_t i = 0; i < real->count; i++)
        if (changes[i].removed || changes[i].following.length)
            done = write_change(merge, &real->items[i], &changes[i], done, merged);
    buffer_adds(merged, merge->text + done);
    if (tail.length && merged->length && !str_ends(buffer_text(merged), "\n"))
        buffer_adds(merged, merge->newline);
    buffer_adds(merged, buffer_text(&tail));
    return reads_as_planned(merge, changes, merged) ||
           error_input(err, "with a script's changes it would be too large, or read differently, as after a "
                            "backslash at its end");
}

static bool read_copies(struct merge *merge, const char *path, const char *shown, const struct buffer *edited,
                        struct error *err)
{
    auto_free char *copy = str_format("a script's copy of %s", path);
    if (!git_config_parse(path, shown, strlen(shown), &merge->configs[SHOWN], err) ||
        !git_config_parse(copy, buffer_text(edited), edited->length, &merge->configs[EDITED], err))
        return false;
    count_version(merge, SHOWN);
    count_version(merge, EDITED);
    return true;
}

static bool apply(struct merge *merge, const char *path, const struct buffer *real, struct buffer *merged,
                  struct error *err)
{
    merge->text = buffer_text(real);
    merge->newline = strstr(merge->text, "\r\n") ? "\r\n" : "\n";
    if (!git_config_parse(path, merge->text, real->length, &merge->configs[REAL], err))
        return false;
    count_version(merge, REAL);
    auto_free struct change *changes = mem_alloc(merge->configs[REAL].count + 1, sizeof *changes);
    const bool written = write_changes(merge, changes, merged, err);
    for (size_t i = 0; i < merge->configs[REAL].count; i++)
        buffer_free(&changes[i].following);
    return written;
}

bool git_merge_text(const char *path, const struct buffer *real, const char *shown,
                    const struct buffer *edited, struct buffer *merged, struct error *err)
{
    AUTO(merge_free) struct merge merge = {0};
    return read_copies(&merge, path, shown, edited, err) && apply(&merge, path, real, merged, err);
}

bool git_merge_file(const char *path, const char *shown, const struct buffer *edited, struct error *err)
{
    AUTO(merge_free) struct merge merge = {0};
    if (strlen(shown) == edited->length && str_equal(shown, buffer_text(edited)))
        return true;
    if (!read_copies(&merge, path, shown, edited, err))
        return false;
    if (!differs(&merge))
        return true;
    auto_git_lock struct git_lock lock = {0};
    auto_buffer struct buffer real = {0}, merged = {0};
    return git_lock_take(&lock, path, err) &&
           file_read(AT_FDCWD, lock.target, GIT_CONFIG_MOST_BYTES, &real, err) &&
           apply(&merge, path, &real, &merged, err) &&
           (str_equal(buffer_text(&real), buffer_text(&merged)) || git_lock_commit(&lock, &merged, err));
}
