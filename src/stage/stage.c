/* A stage's locks, and its commit, publication and rollback. */
#include "stage/live.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "stage/delta.h"
#include "stage/publish.h"
#include "stage/rollback.h"

#include <stdio.h>

/*
 * The project's lock is seen by everybody who installs in the project, whatever their HOME. The user's lock
 * covers what several projects can share: a git directory, a home cache.
 */
static bool take_locks(struct stage *stage, const struct path_lock_waiter *waiter, struct error *err)
{
    auto_strv struct strv in_project = {0}, of_user = {0};
    for (size_t i = 0; i < stage->request->path_count; i++) {
        const struct stage_path *path = &stage->request->paths[i];
        if (path->kind == STAGE_HOME_READ)
            continue;
        auto_free char *real = path_resolve(path->path, err);
        if (!real)
            return false;
        strv_add(&in_project, metadata_relative(&stage->metadata, real));
        if (!metadata_manages(&stage->metadata, real))
            strv_add(&of_user, real);
    }
    if (stage->request->alone)
        strv_add(&in_project, "");
    if (in_project.count && ((stage->project_lock = metadata_open_lock(&stage->metadata, err)) < 0 ||
                             !path_lock_take(stage->project_lock, &in_project, waiter, err)))
        return false;
    auto_free char *file = path_join(stage->user_dirs->state, "stages.lock");
    return !of_user.count || (dir_make_all(stage->user_dirs->state, 0700, err) &&
                              (stage->user_lock = path_lock_open(file, err)) >= 0 &&
                              path_lock_take(stage->user_lock, &of_user, waiter, err));
}

static bool recover_dead(const struct stage *stage, const struct stage_recovery *given, struct error *err)
{
    struct stage_recovery recovery = given ? *given : (struct stage_recovery){0};
    recovery.wait = true;
    if (!stage_recover(stage->request->project, stage->user_dirs, &recovery, err))
        return false;
    auto_strv struct strv others = {0};
    if (stage->user_lock >= 0)
        txn_find_abandoned(stage->user_dirs, NULL, &others);
    struct error ignored; /* another project's trouble is reported by its own next install */
    strv_foreach (project, &others)
        stage_recover(project, stage->user_dirs, &recovery, &ignored);
    return true;
}

struct stage *stage_lock(const struct stage_request *request, const struct user_dirs *user_dirs,
                         const struct stage_recovery *recovery, const struct path_lock_waiter *waiter,
                         struct error *err)
{
    auto_stage struct stage *stage = mem_alloc(1, sizeof *stage);
    *stage = (struct stage){.request = request,
                            .user_dirs = user_dirs,
                            .overtaken = json_object(),
                            .project_lock = -1,
                            .user_lock = -1,
                            .owner_lock = -1,
                            .logger.fd = -1,
                            .seen_log = -1};
    bool writes = false;
    for (size_t i = 0; i < request->path_count; i++)
        writes = writes || request->paths[i].kind != STAGE_HOME_READ;
    if (writes && !(metadata_find(&stage->metadata, request->project, err) &&
                    take_locks(stage, waiter, err) && recover_dead(stage, recovery, err)))
        return NULL;
    return TAKE(stage);
}

static void live_area_free(struct live_area *live)
{
    free(live->base);
    free(live->work);
    strv_free(&live->nested);
    strv_free(&live->hard_linked);
    strv_free(&live->reverted);
    strv_free(&live->changed);
    strv_free(&live->displaced);
    strv_free(&live->borrowed);
    strv_free(&live->held);
    strv_free(&live->copied);
    snapshot_free(&live->start);
    strv_free(&live->ctime_index.list);
}

static void release(struct stage *stage)
{
    for (size_t i = 0; i < stage->txn.area_count; i++)
        live_area_free(&stage->live_areas[i]);
    for (size_t i = 0; i < stage->view_count; i++) {
        free(stage->views[i].path);
        free(stage->views[i].source);
    }
    free(stage->live_areas);
    free(stage->views);
    package_record_free(&stage->earlier);
    json_decref(stage->overtaken);
    strv_free(&stage->aliases.from);
    strv_free(&stage->aliases.to);
    strv_free(&stage->area_paths);
    strset_free(&stage->logger.seen);
    fd_close(&stage->logger.fd);
    fd_close(&stage->seen_log);
    free(stage->private_home);
    txn_free(&stage->txn);
    metadata_free(&stage->metadata);
    fd_close(&stage->owner_lock);
    fd_close(&stage->project_lock);
    fd_close(&stage->user_lock);
    free(stage);
}

void stage_free(struct stage **stage)
{
    if (*stage)
        release(TAKE(*stage));
}

void stage_lock_descriptors(const struct stage *stage, int fds[STAGE_MOST_LOCKS], size_t *count)
{
    const int locks[STAGE_MOST_LOCKS] = {stage->project_lock, stage->user_lock,
                                         stage->txn.dir ? stage->txn.state_dir_lock : -1};
    *count = 0;
    for (size_t i = 0; i < COUNT_OF(locks); i++)
        if (locks[i] >= 0)
            fds[(*count)++] = locks[i];
}

const struct stage_view *stage_views(const struct stage *stage, size_t *count)
{
    *count = stage->view_count;
    return stage->views;
}

int stage_log_descriptor(const struct stage *stage, enum write_log_part part)
{
    return part == WRITE_LOG_SURE ? stage->logger.fd : stage->seen_log;
}

void stage_read_log(const struct stage *stage, struct write_log *log)
{
    if (stage->logger.fd >= 0)
        write_log_read(log, txn_log_dir(&stage->txn), stage->metadata.project);
}

bool stage_log_write(struct stage *stage, const char *path, struct error *err)
{
    return write_logger_add(&stage->logger, WRITE_ENTRY, path, NULL) ||
           error_errno(err, "log a write to %s", path);
}

const char *stage_rescued(const struct stage *stage)
{
    return stage->txn.dir && path_exists(stage->txn.rescue_dir) ? stage->txn.rescue_dir : NULL;
}

char *stage_locate(const struct stage *stage, const char *path, enum stage_side side)
{
    const struct area *area = areas_find(&stage->txn, path);
    if (!area)
        return NULL;
    const struct live_area *live = &stage->live_areas[area - stage->txn.areas];
    if (live->unseen)
        return NULL;
    return path_join(side == STAGE_AFTER || stage->deferred ? live->work : live->base,
                     path_below(path, area->path));
}

bool stage_clear_scratch(struct stage *stage, struct error *err)
{
    for (size_t i = 0; i < stage->txn.area_count; i++)
        if (stage->live_areas[i].scratch && !rollback_area_whole(&stage->txn, &stage->txn.areas[i], err))
            return error_wrap(err, "restore %s", stage->txn.areas[i].path);
    return true;
}

static bool is_changed(const struct live_area *live)
{
    return live->changed.count || live->reverted.count;
}

bool stage_commit(struct stage *stage, struct error *err)
{
    /*
     * With nothing changed, publishing and rolling back give the same tree, so the commit need not be synced.
     */
    bool changed = false;
    for (size_t i = 0; i < stage->txn.area_count; i++)
        changed = changed || is_changed(&stage->live_areas[i]);
    return !stage->open || txn_set_committed(&stage->txn, true, changed, err);
}

/*
 * Puts the original files back, hard links included, where the script changed nothing. If a rename fails, an
 * equal copy stays.
 */
static void reuse_originals(const struct txn *txn, const struct area *area, const struct live_area *live)
{
    auto_free char *old = txn_file(txn, area, "old");
    if (live->exchanged && !is_changed(live))
        nofollow_rename(old, area->path, FILE_EXCHANGE);
    if (!live->hard_linked.count)
        return;
    auto_strv struct strv changed = {0};
    live_area_changes(live, &changed);
    strv_foreach (path, &live->hard_linked) {
        auto_free char *from = path_join(old, path), *to = path_join(area->path, path);
        if (!strv_has_sorted(&changed, path))
            nofollow_rename(from, to, FILE_REPLACE);
    }
}

bool stage_publish(struct stage *stage, struct error *err)
{
    if (!stage->open)
        return true;
    for (size_t i = 0; i < stage->txn.area_count; i++)
        reuse_originals(&stage->txn, &stage->txn.areas[i], &stage->live_areas[i]);
    stage->open = !publish_transaction(&stage->txn, stage->user_dirs, PUBLISH_AT_ONCE, err);
    return !stage->open;
}

bool stage_roll_back(struct stage *stage, struct error *err)
{
    if (stage->open)
        stage->open = !(txn_set_committed(&stage->txn, false, true, err) &&
                        rollback_transaction(&stage->txn, ROLLBACK_AT_ONCE, err));
    return !stage->open;
}
