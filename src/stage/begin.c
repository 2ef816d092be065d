/* stage_begin: the intent, the copies, and the rules that the jail needs. */
#include "stage/live.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "stage/delta.h"
#include "stage/exchange.h"
#include "stage/home.h"
#include "stage/path_lock.h"
#include "stage/undo.h"

#include <dirent.h>
#include <stdio.h>

/* To copy and remove this many entries costs about half as much as to start Node again. */
enum {
    LARGE_ENTRIES = 300
};

static bool identify_package(const struct txn *txn, struct area *area, struct error *err)
{
    auto_free char *copy = txn_file(txn, area, "new");
    if (mkdir(copy, 0700) < 0)
        return error_errno(err, "make the directory %s", copy);
    area->was = nofollow_identify_for_good(area->path);
    area->copy = nofollow_identify(copy);
    return (area->was.text[0] && area->copy.text[0]) || error_errno(err, "look at %s", area->path);
}

static bool open_log(struct stage *stage, struct error *err)
{
    const char *dir = txn_log_dir(&stage->txn), *project = stage->metadata.project;
    stage->logger = (struct write_logger){.fd = write_log_create(dir, WRITE_LOG_SURE, project, err),
                                          .paths = &stage->area_paths};
    return stage->logger.fd >= 0 &&
           (stage->seen_log = write_log_create(dir, WRITE_LOG_SEEN, project, err)) >= 0;
}

static bool open_transaction(struct stage *stage, bool logged, struct error *err)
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
    return txn_write_intent(txn, err) && (!logged || open_log(stage, err));
}

static bool prepare_bound(struct stage *stage, const struct area *area, struct live_area *live,
                          struct error *err)
{
    const struct txn *txn = &stage->txn;
    live->base = str_copy(area->path);
    live->work = txn_file(txn, area, "new");
    const struct copy_options options = {.purpose = COPY_FOR_WORK,
                                         .limits = &stage_limits,
                                         .excluded = &area->excluded,
                                         .ctime_index = &live->ctime_index};
    if (!snapshot_take(&live->start, area->path, &area->excluded, err) ||
        !dir_copy_with(area->path, live->work, &options, err))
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
static bool prepare_in_place(struct stage *stage, const struct area *area, struct live_area *live,
                             struct error *err)
{
    const struct txn *txn = &stage->txn;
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
    if (area->synced && !dir_sync(AT_FDCWD, txn->state_dir, err))
        return false;
    if (live->exchanged)
        strv_free(&live->hard_linked);
    const struct replace_options replace = {.temp_name = txn->temp_name, .synced = area->synced};
    return stage_log_own(stage, area, WRITE_ENTRY, &live->hard_linked, err) &&
           delta_apply(live->base, area->path, &live->hard_linked, &replace, err);
}

/* With the real HOME, a readable path needs no mirror. */
static bool show_home(struct stage *stage, const char *home, struct error *err)
{
    const bool mirrored = !stage_request_writes_home(stage->request);
    for (size_t i = 0; i < stage->request->path_count; i++) {
        const struct stage_path *path = &stage->request->paths[i];
        if (path->kind != STAGE_HOME_READ)
            continue;
        const char *below = path_below(path->path, stage->user_dirs->home);
        if (!below)
            return error_input(err, "%s is not in the home directory, %s", path->path,
                               stage->user_dirs->home);
        auto_free char *mirror = path_join(home, below);
        if (mirrored && !home_mirror(path->path, mirror, err))
            return false;
        auto_free char *real = path_resolve(path->path, err);
        if (!real || !walk_is_excluded(&stage->area_paths, real))
            stage_add_view(stage, path->path, STAGE_VIEW_READ, NULL);
    }
    return true;
}

static void add_views(struct stage *stage, const struct area *area, const struct live_area *live)
{
    const bool bound = area->method == AREA_BOUND;
    stage_add_view(stage, area->path, STAGE_VIEW_WRITE, bound ? live->work : NULL);
    stage->views[stage->view_count - 1].shared = !bound && area->synced;
    strv_foreach (nested, &live->nested) {
        auto_free char *path = path_join(area->path, nested);
        stage_add_view(stage, path, STAGE_VIEW_READ, bound ? path : NULL);
    }
    strv_foreach (held, &live->held) {
        auto_free char *path = path_join(area->path, held);
        stage_add_view(stage, path, STAGE_VIEW_KEEP, NULL);
    }
    strv_foreach (copied, &live->copied) {
        auto_free char *path = path_join(area->path, copied), *copy = home_copy_of(stage->private_home, path);
        stage_add_view(stage, path, STAGE_VIEW_PRIVATE, copy);
    }
}

static bool prepare_area(struct stage *stage, const struct area *area, struct live_area *live,
                         struct error *err)
{
    const struct txn *txn = &stage->txn;
    if (!(area->method == AREA_BOUND ? prepare_bound : prepare_in_place)(stage, area, live, err) ||
        !undo_begin(stage, area, live, err) || !home_make_copies(area, live, stage->private_home, err))
        return false;
    struct stat now;
    if (utimensat(AT_FDCWD, txn->dir, NULL, 0) < 0 || stat(txn->dir, &now) < 0)
        return error_errno(err, "touch %s", txn->dir);
    ctime_index_finish(&live->ctime_index, now.st_ctim);
    if (!live->unseen)
        add_views(stage, area, live);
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
    if (txn->area_count != 1 || !txn->areas->package || !txn->marked || stage->earlier.originals.count ||
        stage->request->pristine)
        return false;
    size_t remaining = LARGE_ENTRIES;
    count_entries_down(AT_FDCWD, txn->marked, &remaining);
    return !remaining;
}

static bool prepare(struct stage *stage, const struct stage_setting *setting, struct error *err)
{
    const struct txn *txn = &stage->txn;
    if (!areas_from_request(stage, setting, err))
        return false;
    for (size_t i = 0; i < txn->area_count; i++)
        strv_add(&stage->area_paths, txn->areas[i].path);
    if (setting->aliases) {
        strv_add_all(&stage->aliases.from, &setting->aliases->from);
        strv_add_all(&stage->aliases.to, &setting->aliases->to);
    }
    if ((txn->area_count && !open_transaction(stage, setting->logged, err)) ||
        !(stage->private_home = path_resolve(setting->home, err)) ||
        !show_home(stage, stage->private_home, err))
        return false;
    /* A second start gets an empty private HOME, so nothing may have been put there. */
    stage->deferred = setting->repeatable && !stage->view_count && is_worth_deferring(stage);
    if (stage->deferred) {
        stage->live_areas->work = str_copy(txn->areas->path);
        stage_add_view(stage, txn->areas->path, STAGE_VIEW_READ, NULL);
        return true;
    }
    for (size_t i = 0; i < txn->area_count; i++)
        if (!prepare_area(stage, &txn->areas[i], &stage->live_areas[i], err))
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
