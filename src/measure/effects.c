#include "measure/effects.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/dir_copy.h"
#include "os/file.h"
#include "stage/built/marker.h"

#include <string.h>

enum {
    MOST_EFFECTS = 200000
};

/* Relative to the testbed's top. The last is the script's "/". */
static const struct {
    const char *live, *pristine;
} trees[] = {{"live/project", "pristine/project"}, {"live/home", "pristine/home"}, {"disk", "pristine/disk"}};

struct scan {
    const struct testbed *testbed;
    struct timespec began;
    struct effects *effects;
    struct strv stale; /* the paths in this tree that must be restored */
    size_t tree;
};

bool effects_begin(const struct testbed *testbed, struct error *err)
{
    for (size_t i = 0; i < COUNT_OF(trees); i++)
        if (!dir_copy(testbed->top.fd, trees[i].live, testbed->top.fd, trees[i].pristine, err))
            return false;
    return true;
}

static bool is_before(struct timespec a, struct timespec b)
{
    return a.tv_sec < b.tv_sec || (a.tv_sec == b.tv_sec && a.tv_nsec < b.tv_nsec);
}

struct timespec effects_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME_COARSE, &now);
    return now;
}

/* As a script sees it. The caller frees. */
static char *path_of(const struct scan *scan, const char *rest, const char *ending)
{
    const char *live = trees[scan->tree].live;
    return str_starts(live, "live/") ? str_format("%s/%s%s%s", scan->testbed->top.path, live, rest, ending)
                                     : str_format("%s%s", rest, ending);
}

static void add_effect(struct scan *scan, const char *rest, const char *ending, enum effect_kind kind,
                       struct file_summary file)
{
    auto_free char *path = path_of(scan, rest, ending);
    struct effects *effects = scan->effects;
    if (!strset_add(&effects->paths, path)) {
        strv_free(&file.words);
        return;
    }
    const struct effect effect = {effects->paths.list.items[effects->count], kind, file};
    *MEM_APPEND(effects->items, effects->count) = effect;
}

static mode_t stat_type(int dir, const char *name, struct stat *status)
{
    if (dir < 0 || fstatat(dir, name, status, AT_SYMLINK_NOFOLLOW) < 0)
        *status = (struct stat){0};
    return status->st_mode & S_IFMT;
}

/* The pristine copy has its original's size and time, and no script can set a change time. */
static bool is_untouched(const struct scan *scan, const struct stat *now, const struct stat *then)
{
    return is_before(now->st_ctim, scan->began) && now->st_size == then->st_size &&
           (S_ISLNK(now->st_mode) || !memcmp(&now->st_mtim, &then->st_mtim, sizeof now->st_mtim));
}

/*
 * An entry of the live tree, and the same entry of the pristine tree. `old_dir` is -1 below a new directory,
 * and `dir` for an entry that is gone.
 */
struct pair {
    int dir, old_dir;
    const char *name, *old_name, *rest;
    int depth;
};

static bool compare(struct scan *scan, const struct pair *pair, struct error *err);

static bool compare_children(struct scan *scan, const struct pair *pair, bool is_new, struct error *err)
{
    if (pair->depth >= DIR_MOST_DEPTH || scan->effects->count > MOST_EFFECTS)
        return error_set(err, "the script left more than %d changes, or directories deeper than %d",
                         MOST_EFFECTS, DIR_MOST_DEPTH);
    auto_fd int dir = dir_open(pair->dir, pair->name);
    auto_fd int old_dir = is_new ? -1 : dir_open(pair->old_dir, pair->old_name);
    auto_strv struct strv names = {0}, old_names = {0};
    if (!dir_list(dir, ".", &names, err) || (!is_new && !dir_list(old_dir, ".", &old_names, err)))
        return error_wrap(err, "%s%s", trees[scan->tree].live, pair->rest);
    if (is_new && !names.count)
        add_effect(scan, pair->rest, "/", EFFECT_ADDED, (struct file_summary){0});
    /* The listing says what is gone: where case is folded, a stat finds a name under any spelling. */
    const size_t present = names.count;
    auto_strv struct strv gone = {0};
    strv_foreach (name, &old_names)
        if (!strv_has_sorted(&names, name))
            strv_add(&gone, name);
    strv_add_all(&names, &gone);
    for (size_t i = 0; i < names.count; i++) {
        const char *name = names.items[i];
        auto_free char *rest = str_format("%s/%s", pair->rest, name);
        if (!compare(scan, &(struct pair){i < present ? dir : -1, old_dir, name, name, rest, pair->depth + 1},
                     err))
            return false;
    }
    return true;
}

static bool compare(struct scan *scan, const struct pair *pair, struct error *err)
{
    struct stat now, then;
    const mode_t type = stat_type(pair->dir, pair->name, &now),
                 old_type = stat_type(pair->old_dir, pair->old_name, &then);
    const bool alike = type == old_type && (now.st_mode & ALLPERMS) == (then.st_mode & ALLPERMS);
    const bool same =
        alike && type != S_IFDIR &&
        (is_untouched(scan, &now, &then) ||
         (now.st_size == then.st_size && file_same_content(pair->dir, pair->old_dir, pair->name)));
    if (type && (same || (type == S_IFDIR && old_type == S_IFDIR)) && !is_before(now.st_ctim, scan->began))
        strv_take(&scan->effects->touched, path_of(scan, pair->rest, same ? "" : "/"));
    if (same)
        return true;
    /*
     * A directory's mode does not count as an effect. It is restored at once, so that the directory can be
     * read.
     */
    if (type == S_IFDIR && !alike &&
        fchmodat(pair->dir, pair->name, old_type == S_IFDIR ? then.st_mode & ALLPERMS : S_IRWXU, 0) < 0)
        return error_errno(err, "open %s%s", trees[scan->tree].live, pair->rest);
    if (type == S_IFDIR && old_type == S_IFDIR)
        return compare_children(scan, pair, false, err);
    if (pair->old_dir >= 0)
        strv_add(&scan->stale, pair->rest);
    if (str_equal(pair->rest, "/" METADATA_DIR))
        return true;
    if (type == S_IFDIR)
        return compare_children(scan, pair, true, err);
    if (!type)
        add_effect(scan, pair->rest, old_type == S_IFDIR ? "/" : "", EFFECT_REMOVED,
                   (struct file_summary){0});
    else
        add_effect(scan, pair->rest, "", old_type ? EFFECT_CHANGED : EFFECT_ADDED,
                   file_summarize(scan->testbed, pair->dir, pair->name, &now));
    return true;
}

static bool restore_tree(const struct scan *scan, struct error *err)
{
    const int top = scan->testbed->top.fd;
    strv_foreach (rest, &scan->stale) {
        auto_free char *live = str_format("%s%s", trees[scan->tree].live, rest);
        auto_free char *pristine = str_format("%s%s", trees[scan->tree].pristine, rest);
        struct stat status;
        if (!dir_remove(top, live, err) ||
            (stat_type(top, pristine, &status) && !dir_copy(top, pristine, top, live, err)))
            return false;
    }
    return true;
}

/*
 * The real disk has no pristine copy. What the run created there is removed as far as possible (a directory
 * that holds other files stays), and what it changed stays changed.
 */
static void collect_from_real_disk(struct scan *scan, const struct jail_events *uses)
{
    auto_strv struct strv made = {0};
    for (size_t i = 0; i < uses->count; i++) {
        const char *path = uses->items[i].target;
        struct timespec born;
        struct stat status;
        if (uses->items[i].action != JAIL_ACTION_WRITE || path_below(path, scan->testbed->top.path) ||
            lstat(path, &status) < 0)
            continue;
        const bool is_new = file_birth_time(AT_FDCWD, path, &born) && !is_before(born, scan->began);
        if (is_new)
            strv_add(&made, path);
        if (!S_ISDIR(status.st_mode))
            add_effect(scan, path, "", is_new ? EFFECT_ADDED : EFFECT_CHANGED,
                       file_summarize(scan->testbed, AT_FDCWD, path, &status));
    }
    strv_sort_unique(&made);
    for (size_t i = made.count; i-- > 0;)
        if (unlink(made.items[i]) < 0)
            rmdir(made.items[i]);
}

bool effects_collect(const struct testbed *testbed, struct timespec began, const struct jail_events *uses,
                     struct effects *effects, struct error *err)
{
    struct scan scans[COUNT_OF(trees)];
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        scans[i] = (struct scan){testbed, began, effects, {0}, i};
        const struct pair top = {testbed->top.fd, testbed->top.fd, trees[i].live, trees[i].pristine, "", 0};
        ok = ok && compare(&scans[i], &top, err);
    }
    if (testbed->containment == CONTAINED_BY_NOTHING)
        collect_from_real_disk(&scans[COUNT_OF(trees) - 1], uses);
    for (size_t i = 0; i < COUNT_OF(trees); i++) {
        ok = ok && restore_tree(&scans[i], err);
        strv_free(&scans[i].stale);
    }
    return ok;
}

const struct effect *effects_find(const struct effects *effects, const char *path)
{
    const size_t index = strset_find(&effects->paths, path);
    return index == STRSET_ABSENT ? NULL : &effects->items[index];
}

void effects_free(struct effects *effects)
{
    for (size_t i = 0; i < effects->count; i++)
        strv_free(&effects->items[i].file.words);
    free(effects->items);
    strset_free(&effects->paths);
    strv_free(&effects->touched);
    *effects = (struct effects){0};
}
