/* From the paths of a request to the areas of a transaction. */
#include "stage/state.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "os/disk_path.h"

#include <string.h>

struct wish {
    char *real;
    const struct stage_path *path;
};

static int compare_wishes(const void *a, const void *b)
{
    const struct wish *left = a, *right = b;
    const int order = strcmp(left->real, right->real);
    return order ? order : (int)left->path->kind - (int)right->path->kind;
}

static struct area *find(const struct txn *txn, const char *path, bool home)
{
    for (size_t i = 0; i < txn->area_count; i++) {
        const char *below = path_below(path, txn->areas[i].path);
        if (below && (txn->areas[i].way == AREA_HOME) == home && !walk_in_hole(&txn->areas[i].holes, below))
            return &txn->areas[i];
    }
    return NULL;
}

struct area *areas_find(const struct txn *txn, const char *path)
{
    return find(txn, path, false);
}

/* Tools keep a `.cache` in the nearest node_modules, and make one for it. That much is the package's own. */
static bool holds_packages(const char *modules)
{
    struct error ignored;
    struct stat status;
    auto_strv struct strv names = {0};
    if (lstat(modules, &status) < 0 || !S_ISDIR(status.st_mode))
        return false;
    return !dir_list(AT_FDCWD, modules, &names, &ignored) || names.count != 1 || !strv_has(&names, ".cache");
}

static char *highest_absent(const char *path)
{
    auto_free char *parent = path_parent(path);
    return path_exists(parent) ? str_copy(path) : highest_absent(parent);
}

/* Stockade's own directories are no part of any area, whatever was granted. */
static bool carve_own(const struct stage *stage, struct area *area, struct error *err)
{
    const struct user_dirs *user_dirs = stage->user_dirs;
    const char *const own[] = {stage->metadata.path, user_dirs->state, user_dirs->cache, user_dirs->config};
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        if (path_below(area->path, own[i]))
            return error_refuse(err, "%s is Stockade's own, and no script may write to it", area->path);
        if (path_below(own[i], area->path))
            strv_add_once(&area->holes, path_below(own[i], area->path));
    }
    const char *project = path_below(stage->metadata.project, area->path);
    if (area->way == AREA_HOME && project && *project)
        strv_add_once(&area->holes, project);
    return true;
}

static struct area *add_area(struct stage *stage, const struct wish *wish, bool bind, struct error *err)
{
    const enum stage_kind kind = wish->path->kind;
    const bool home = kind == STAGE_HOME_WRITE, package = kind == STAGE_PACKAGE || kind == STAGE_PRIVATE;
    const bool managed = metadata_manages(&stage->metadata, wish->real);
    struct stat status;
    if (!nofollow_look(wish->real, &status, err))
        return NULL;
    const mode_t mode = status.st_mode;
    if (!S_ISDIR(mode) && (package || (mode && !S_ISREG(mode)))) {
        error_input(err, "%s cannot be staged: it is %s", wish->real,
                    package ? "not a directory" : "neither a file nor a directory");
        return NULL;
    }
    struct area *area = MEM_APPEND(stage->txn.areas, stage->txn.area_count);
    *area = (struct area){
        .path = str_copy(wish->real),
        .way = bind && S_ISDIR(mode) ? AREA_BOUND : AREA_IN_PLACE,
        .package = package && managed,
        .synced = !managed && !home,
        .file = S_ISREG(mode),
        .absent = mode ? NULL : highest_absent(wish->real),
    };
    if (home) {
        area->way = AREA_HOME;
        stage->runs[area - stage->txn.areas].given = str_copy(wish->path->path);
    }
    return carve_own(stage, area, err) ? area : NULL;
}

static bool place_wish(struct stage *stage, const struct wish *wish, bool bind, struct error *err)
{
    struct area *area = find(&stage->txn, wish->real, wish->path->kind == STAGE_HOME_WRITE);
    if (!area && !(area = add_area(stage, wish, bind, err)))
        return false;
    auto_free char *modules = path_join(wish->real, "node_modules");
    if (wish->path->kind == STAGE_PACKAGE && holds_packages(modules)) {
        strv_add_once(&area->holes, path_below(modules, area->path));
        strv_add_once(&stage->runs[area - stage->txn.areas].nested, path_below(modules, area->path));
    }
    return true;
}

bool areas_from_request(struct stage *stage, bool bind, struct error *err)
{
    const struct stage_request *request = stage->request;
    auto_strv struct strv reals = {0};
    auto_free struct wish *wishes = mem_alloc(request->path_count, sizeof *wishes);
    stage->runs = mem_alloc(request->path_count, sizeof *stage->runs);
    for (size_t i = 0; i < request->path_count; i++) {
        if (request->paths[i].kind == STAGE_HOME_READ)
            continue;
        char *real = path_resolve(request->paths[i].path, err);
        if (!real)
            return false;
        wishes[reals.count] = (struct wish){real, &request->paths[i]};
        strv_take(&reals, real);
    }
    qsort(wishes, reals.count, sizeof *wishes, compare_wishes);
    for (size_t i = 0; i < reals.count; i++)
        if (!place_wish(stage, &wishes[i], bind, err))
            return false;
    if (request->marked && !(stage->txn.marked = path_resolve(request->marked, err)))
        return false;
    return !request->marked || areas_find(&stage->txn, stage->txn.marked) ||
           error_set(err, "%s cannot be marked as built: it is not staged", request->marked);
}
