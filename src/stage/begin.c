/* stage_begin: the intent, the copies, and the rules that the jail needs. */
#include "stage/live.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "stage/delta.h"
#include "stage/exchange.h"
#include "stage/path_lock.h"
#include "stage/private_home.h"

#include <dirent.h>
#include <stdio.h>

/* To copy and remove this many entries costs about half as much as to start Node again. */
enum {
    LARGE_ENTRIES = 300
};

static void add_view(struct stage *stage, const char *path, bool writable, const char *source)
{
    *MEM_APPEND(stage->views, stage->view_count) =
        (struct stage_view){.path = str_copy(path), .writable = writable, .source = str_copy(source)};
}

static bool identify_package(const struct txn *txn, struct area *area, struct error *err)
{
    auto_free char *copy = txn_file(txn, area, "new");
    if (mkdir(copy, 0700) < 0)
        return error_errno(err, "make the directory %s", copy);
    /*
     * On overlayfs, a directory of a lower layer gets a new identity at its first change, so make that change
     * now. Only the owner may set one time alone. If both are refused, the script cannot write there either.
     */
    const struct timespec only_atime[] = {{.tv_nsec = UTIME_NOW}, {.tv_nsec = UTIME_OMIT}};
    if (utimensat(AT_FDCWD, area->path, only_atime, 0) < 0)
        utimensat(AT_FDCWD, area->path, NULL, 0);
    area->was = nofollow_identify(area->path);
    area->copy = nofollow_identify(copy);
    return (area->was.text[0] && area->copy.text[0]) || error_errno(err, "look at %s", area->path);
}

static bool open_transaction(struct stage *stage, struct error *err)
{
    struct txn *txn = &stage->txn;
    stage->owner_lock = metadata_open_lock(&stage->metadata, err);
    if (stage->owner_lock < 0 || !path_lock_own(stage->project_lock, stage->owner_lock, txn->id, err) ||
        !nofollow_make_parents(txn->dir, err))
        return false;
    if (mkdir(txn->dir, 0777) < 0)
        return error_errno(err, "make the directory %s", txn->dir);
    stage->open = true;
    for (size_t i = 0; i < txn->area_count; i++)
        if (txn->areas[i].package && !identify_package(txn, &txn->areas[i], err))
            return false;
    return txn_write_intent(txn, err);
}

static bool prepare_bound(const struct txn *txn, const struct area *area, struct live_area *live,
                          struct error *err)
{
    live->base = str_copy(area->path);
    live->work = txn_file(txn, area, "new");
    const struct copy_options options = {.purpose = COPY_FOR_WORK,
                                         .limits = &stage_limits,
                                         .excluded = &area->excluded,
                                         .ctime_index = &live->ctime_index};
    if (!dir_copy_with(area->path, live->work, &options, err))
        return false;
    strv_foreach (nested, &live->nested) {
        auto_free char *mount_point = path_join(live->work, nested);
        auto_nofollow_parent struct nofollow_parent parent = nofollow_parent_enter(mount_point);
        if (mkdirat(parent.fd, path_name(mount_point), 0755) < 0)
            return error_errno(err, "make the directory %s", mount_point);
    }
    return true;
}

/*
 * The copy either takes the directory's place, or serves as its backup. Either way "old" is what was there.
 */
static bool prepare_in_place(const struct txn *txn, const struct area *area, struct live_area *live,
                             struct error *err)
{
    live->base = txn_file(txn, area, "old");
    live->work = str_copy(area->path);
    if (area->absent)
        return true;
    auto_free char *copy = txn_file(txn, area, "new");
    const bool exchange = area_may_exchange(area);
    const struct copy_options options = {.purpose = exchange ? COPY_FOR_WORK : COPY_FOR_BACKUP,
                                         .limits = &stage_limits,
                                         .excluded = &area->excluded,
                                         .synced = area->synced,
                                         .ctime_index = &live->ctime_index,
                                         .hard_linked = &live->hard_linked};
    if (!dir_copy_with(area->path, copy, &options, err))
        return false;
    live->exchanged = exchange && nofollow_rename(copy, area->path, FILE_EXCHANGE);
    if (!nofollow_rename(copy, live->base, FILE_REPLACE))
        return error_errno(err, "rename %s", copy);
    if (area->synced && !dir_sync(AT_FDCWD, txn->dir, err))
        return false;
    if (live->exchanged)
        strv_free(&live->hard_linked);
    const struct replace_options replace = {.temp_name = txn->temp_name, .synced = area->synced};
    return delta_apply(live->base, area->path, &live->hard_linked, &replace, err);
}

/* Undoes an earlier build's changes, and keeps any other edits to the package. */
static bool start_from_original(const struct txn *txn, const struct area *area, struct live_area *live,
                                struct error *err)
{
    auto_json json_t *record = metadata_valid_record(txn->metadata, txn->marked);
    if (!str_equal(json_text(record, "original"), metadata_relative(txn->metadata, area->path)))
        return true;
    auto_free char *kept = metadata_entry(txn->metadata, METADATA_ORIGINALS, txn->marked);
    auto_free char *list = path_join(kept, "list"), *tree = path_join(kept, "tree");
    auto_strv struct strv paths = {0};
    if (!delta_load(list, &paths, err))
        return false;
    strv_foreach (path, &paths)
        if (!walk_is_excluded(&area->excluded, path))
            strv_add(&live->reverted, path);

    free(live->base);
    live->base = txn_file(txn, area, "base");
    strv_free(&live->ctime_index.list);
    const struct replace_options replace = {.temp_name = txn->temp_name};
    const struct copy_options options = {.purpose = COPY_FOR_BACKUP,
                                         .limits = &stage_limits,
                                         .excluded = &area->excluded,
                                         .ctime_index = &live->ctime_index};
    return (delta_apply(tree, live->work, &live->reverted, &replace, err) &&
            dir_copy_with(live->work, live->base, &options, err)) ||
           error_wrap(err, "go back to the original of %s", txn->marked);
}

static char *in_private_home(const struct stage *stage, const char *home, const char *path, struct error *err)
{
    const char *below = path_below(path, stage->user_dirs->home);
    if (below)
        return path_join(home, below);
    error_input(err, "%s is not in the home directory, %s", path, stage->user_dirs->home);
    return NULL;
}

static bool prepare_home(struct stage *stage, const char *given_home, struct error *err)
{
    auto_free char *home = path_resolve(given_home, err);
    auto_strv struct strv mirrors = {0};
    if (!home)
        return false;
    for (size_t i = 0; i < stage->txn.area_count; i++) {
        const struct area *area = &stage->txn.areas[i];
        struct live_area *live = &stage->live_areas[i];
        if (area->method != AREA_HOME)
            continue;
        live->base = str_copy(area->path);
        if (!(live->work = in_private_home(stage, home, live->given, err)) ||
            !private_home_add_writable(area, live->work, err))
            return false;
        strv_add(&mirrors, live->work);
        if (!area->absent)
            add_view(stage, area->path, false, NULL);
    }
    for (size_t i = 0; i < stage->request->path_count; i++) {
        const struct stage_path *path = &stage->request->paths[i];
        if (path->kind != STAGE_HOME_READ)
            continue;
        auto_free char *mirror = in_private_home(stage, home, path->path, err);
        if (!mirror || !private_home_add_readable(path->path, mirror, &mirrors, err))
            return false;
        add_view(stage, path->path, false, NULL);
    }
    return true;
}

static bool prepare_area(struct stage *stage, const struct area *area, struct live_area *live,
                         struct error *err)
{
    const struct txn *txn = &stage->txn;
    const bool bound = area->method == AREA_BOUND;
    if (!(bound ? prepare_bound : prepare_in_place)(txn, area, live, err))
        return false;
    if (txn->marked && area == areas_find(txn, txn->marked) && !start_from_original(txn, area, live, err))
        return false;
    struct stat now;
    if (utimensat(AT_FDCWD, txn->dir, NULL, 0) < 0 || stat(txn->dir, &now) < 0)
        return error_errno(err, "touch %s", txn->dir);
    ctime_index_finish(&live->ctime_index, now.st_ctim);

    add_view(stage, area->path, true, bound ? live->work : NULL);
    strv_foreach (nested, &live->nested) {
        auto_free char *path = path_join(area->path, nested);
        add_view(stage, path, false, bound ? path : NULL);
    }
    return true;
}

/*
 * Takes one from `remaining` for each entry of a tree, down to 0, without a stat. What cannot be listed is
 * not counted.
 */
static void count_entries_down(int parent, const char *name, size_t *remaining)
{
    auto_fd int fd = dir_open(parent, name);
    DIR *stream = fd < 0 ? NULL : fdopendir(fd);
    if (!stream)
        return;
    fd_take(&fd);
    for (const struct dirent *entry; *remaining && (entry = readdir(stream));) {
        if (entry->d_name[0] == '.' || str_equal(entry->d_name, "node_modules"))
            continue;
        --*remaining;
        if (entry->d_type == DT_DIR)
            count_entries_down(dirfd(stream), entry->d_name, remaining);
    }
    closedir(stream);
}

static bool is_worth_deferring(const struct stage *stage)
{
    const struct txn *txn = &stage->txn;
    if (txn->area_count != 1 || !txn->areas->package || !txn->marked)
        return false;
    auto_json json_t *record = metadata_valid_record(txn->metadata, txn->marked);
    size_t remaining = LARGE_ENTRIES;
    count_entries_down(AT_FDCWD, txn->marked, &remaining);
    return !remaining && !json_text(record, "original");
}

static bool prepare(struct stage *stage, const struct stage_setting *setting, struct error *err)
{
    const struct txn *txn = &stage->txn;
    if (!areas_from_request(stage, setting->bind, err) || (txn->area_count && !open_transaction(stage, err)))
        return false;
    if (setting->home && !prepare_home(stage, setting->home, err))
        return false;
    /* A second start gets an empty private HOME, so nothing may have been put there. */
    stage->deferred = setting->repeatable && !stage->view_count && is_worth_deferring(stage);
    if (stage->deferred) {
        stage->live_areas->work = str_copy(txn->areas->path);
        add_view(stage, txn->areas->path, false, NULL);
        return true;
    }
    for (size_t i = 0; i < txn->area_count; i++)
        if (txn->areas[i].method != AREA_HOME &&
            !prepare_area(stage, &txn->areas[i], &stage->live_areas[i], err))
            return false;
    return true;
}

bool stage_begin(struct stage *stage, const struct stage_setting *setting, struct error *err)
{
    if (!stage->request->path_count)
        return true;
    if (stage->metadata.path)
        txn_init(&stage->txn, &stage->metadata, stage->user_dirs, setting->id);
    if (prepare(stage, setting, err))
        return true;
    struct error ignored; /* stage_recover will try again */
    stage_roll_back(stage, &ignored);
    return false;
}

const char *stage_deferred(const struct stage *stage)
{
    return stage->deferred ? stage->txn.areas->path : NULL;
}

bool stage_catch_up(struct stage *stage, struct error *err)
{
    stage->deferred = false;
    free(TAKE(stage->live_areas->work));
    free(stage->views[--stage->view_count].path);
    return prepare_area(stage, stage->txn.areas, stage->live_areas, err);
}
