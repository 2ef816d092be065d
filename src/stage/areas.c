/* From the paths of a request to the areas of a transaction. */
#include "stage/live.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "stage/home.h"

#include <string.h>

struct requested_path {
    char *real;
    const struct stage_path *path;
};

static int compare_paths(const void *a, const void *b)
{
    const struct requested_path *left = a, *right = b;
    const int order = strcmp(left->real, right->real);
    return order ? order : (int)left->path->kind - (int)right->path->kind;
}

struct area *areas_find(const struct txn *txn, const char *path)
{
    for (size_t i = 0; i < txn->area_count; i++) {
        const char *below = path_below(path, txn->areas[i].path);
        if (below && !walk_is_excluded(&txn->areas[i].excluded, below))
            return &txn->areas[i];
    }
    return NULL;
}

/* Whether the package's own scripts made its node_modules, and all that is in it. */
static bool is_made_by_scripts(const struct stage *stage, const char *modules, const struct strv *names)
{
    auto_free char *unpacked = stage_request_pristine(stage->request, modules);
    if (unpacked)
        return !path_exists(unpacked) && names->count && names->items[names->count - 1][0] != '.';
    const char *location = metadata_relative(&stage->metadata, modules);
    const struct original *entry = originals_find(&stage->earlier.originals, location);
    bool made = entry && !entry->was.mode;
    strv_foreach (name, names) {
        auto_free char *path = path_join(location, name);
        made = made && originals_find(&stage->earlier.originals, path);
    }
    return made;
}

/*
 * Tools keep a `.cache` in the nearest node_modules, and create a node_modules for it. A node_modules with
 * only that is part of the package.
 */
static bool holds_packages(const struct stage *stage, const char *modules)
{
    struct error
        ignored; /* a directory that cannot be listed counts as holding packages, and stays read-only */
    struct stat status;
    auto_strv struct strv names = {0};
    if (lstat(modules, &status) < 0 || !S_ISDIR(status.st_mode))
        return false;
    return !dir_list(AT_FDCWD, modules, &names, &ignored) ||
           !((names.count == 1 && strv_has(&names, ".cache")) || is_made_by_scripts(stage, modules, &names));
}

/* Stockade's own directories are no part of any area, whatever was granted. */
static bool exclude_stockade_dirs(const struct stage *stage, struct area *area, struct error *err)
{
    const struct user_dirs *user_dirs = stage->user_dirs;
    const char *const own[] = {stage->metadata.path, user_dirs->state, user_dirs->cache, user_dirs->config};
    auto_strv struct strv paths = {0};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        strv_add(&paths, own[i]);
    strv_add_all(&paths, &user_dirs->linked);
    strv_add_all(&paths, &user_dirs->data);
    strv_foreach (path, &paths) {
        if (path_below(area->path, path))
            return error_refuse(err, "%s is Stockade's own, and no script may write to it", area->path);
        if (path_below(path, area->path))
            strv_add_once(&area->excluded, path_below(path, area->path));
    }
    const char *project = path_below(stage->metadata.project, area->path);
    if (area->cache && project && *project)
        strv_add_once(&area->excluded, project);
    return true;
}

static struct area *add_area(struct stage *stage, const struct requested_path *resolved, bool bind,
                             struct error *err)
{
    const enum stage_kind kind = resolved->path->kind;
    const bool home = kind == STAGE_HOME_WRITE, package = kind == STAGE_PACKAGE || kind == STAGE_PRIVATE;
    const bool managed = metadata_manages(&stage->metadata, resolved->real);
    struct stat status;
    if (!nofollow_stat_or_absent(resolved->real, &status, err))
        return NULL;
    const mode_t mode = status.st_mode;
    if (!S_ISDIR(mode) && (package || (mode && !S_ISREG(mode)))) {
        error_input(err, "%s cannot be staged: it is %s", resolved->real,
                    package ? "not a directory" : "neither a file nor a directory");
        return NULL;
    }
    struct area *area = MEM_APPEND(stage->txn.areas, stage->txn.area_count);
    *area = (struct area){
        .path = str_copy(resolved->real),
        .method = bind && S_ISDIR(mode) && !home && kind != STAGE_OUTSIDE && kind != STAGE_SCRATCH
                      ? AREA_BOUND
                      : AREA_IN_PLACE,
        .package = package && managed,
        .synced = !managed,
        .cache = home && !S_ISREG(mode),
        .file = S_ISREG(mode),
        .absent = mode ? NULL : path_highest_absent(resolved->real),
    };
    struct live_area *live = &stage->live_areas[area - stage->txn.areas];
    live->unseen = kind == STAGE_UNDO;
    live->scratch = kind == STAGE_SCRATCH;
    return exclude_stockade_dirs(stage, area, err) ? area : NULL;
}

static bool assign_to_area(struct stage *stage, const struct requested_path *resolved, bool bind,
                           struct error *err)
{
    struct area *area = areas_find(&stage->txn, resolved->real);
    if (!area && !(area = add_area(stage, resolved, bind, err)))
        return false;
    auto_free char *modules = path_join(resolved->real, "node_modules");
    const enum stage_kind kind = resolved->path->kind;
    if ((kind == STAGE_PACKAGE || kind == STAGE_UNDO) && holds_packages(stage, modules)) {
        strv_add_once(&area->excluded, path_below(modules, area->path));
        strv_add_once(&stage->live_areas[area - stage->txn.areas].nested, path_below(modules, area->path));
    }
    return true;
}

bool areas_from_request(struct stage *stage, const struct stage_setting *setting, struct error *err)
{
    const struct stage_request *request = stage->request;
    auto_strv struct strv reals = {0};
    auto_free struct requested_path *paths = mem_alloc(request->path_count, sizeof *paths);
    stage->live_areas = mem_alloc(request->path_count, sizeof *stage->live_areas);
    for (size_t i = 0; i < request->path_count; i++) {
        if (request->paths[i].kind == STAGE_HOME_READ ||
            (request->paths[i].kind == STAGE_SCRATCH &&
             !(setting->vacant && strv_has(setting->vacant, request->paths[i].path))))
            continue;
        char *real = path_resolve(request->paths[i].path, err);
        if (!real)
            return false;
        /* A record can be shipped, so it reaches nothing but packages. */
        if (request->paths[i].kind == STAGE_UNDO && !metadata_manages(&stage->metadata, real)) {
            free(real);
            continue;
        }
        paths[reals.count] = (struct requested_path){real, &request->paths[i]};
        strv_take(&reals, real);
    }
    qsort(paths, reals.count, sizeof *paths, compare_paths);
    if (request->marked && !(stage->txn.marked = path_resolve(request->marked, err)))
        return false;
    if (request->marked)
        package_record_read(&stage->earlier, &stage->metadata, stage->txn.marked);
    if (stage->earlier.state == RECORD_UNREADABLE && !request->pristine)
        return error_set(err, "the record of its earlier build, in %s, cannot be read", stage->metadata.path);
    for (size_t i = 0; i < reals.count; i++)
        if (!assign_to_area(stage, &paths[i], setting->bind, err))
            return false;
    for (size_t i = 0; i < stage->txn.area_count; i++)
        if (stage->txn.areas[i].cache &&
            !home_survey_cache(&stage->txn.areas[i], &stage->live_areas[i], &reals, err))
            return false;
    return !request->marked || areas_find(&stage->txn, stage->txn.marked) ||
           error_set(err, "%s cannot be marked as built: it is not staged", request->marked);
}

void live_area_changes(const struct live_area *live, struct strv *paths)
{
    strv_add_all(paths, &live->changed);
    strv_add_all(paths, &live->reverted);
    strv_sort_unique(paths);
}

void stage_add_view(struct stage *stage, const char *path, enum stage_access access, const char *source)
{
    *MEM_APPEND(stage->views, stage->view_count) =
        (struct stage_view){.path = str_copy(path), .access = access, .source = str_copy(source)};
}

bool stage_log_own(struct stage *stage, const struct area *area, enum write_kind kind,
                   const struct strv *paths, struct error *err)
{
    strv_foreach (path, paths) {
        auto_free char *real = path_join(area->path, path);
        if (area->method == AREA_IN_PLACE && !write_logger_add(&stage->logger, kind, real, NULL))
            return error_errno(err, "log a write to %s", real);
    }
    return true;
}
