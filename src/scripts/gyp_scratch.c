#include "scripts/gyp_scratch.h"

#include "base/path.h"
#include "base/str.h"
#include "call/scratch_dirs.h"
#include "os/dir.h"
#include "os/disk_path.h"
#include "os/walk.h"

#include <string.h>

enum {
    MOST_PLACES = 64
};

static const char made_by_gyp[] = "*.mk *.Makefile *.stamp *.o *.a *.ar-file-list *.d *.d.raw";

/* Where a package keeps the .gyp files that it offers to others. */
static const char *const gyp_dirs[] = {"", "src", "deps", "gyp"};

static bool offers_gyp(const void *tree, const struct tree_package *from, const struct tree_edge *edge)
{
    (void)from;
    if (!tree_is_dependency(edge->to) || edge->to->archive)
        return false;
    auto_free char *dir = tree_path(tree, edge->to);
    auto_strv struct strv links = {0}, files = {0};
    for (size_t i = 0; i < COUNT_OF(gyp_dirs); i++) {
        auto_free char *path = path_join(dir, gyp_dirs[i]);
        dir_list_types(path, &(struct dir_types){.links = &links, .files = &files});
    }
    strv_foreach (file, &files)
        if (str_ends(file, ".gyp"))
            return true;
    return false;
}

static bool overlaps_staged(const struct call *call, const char *place)
{
    for (const struct stage_path *each = call->stage.paths; each < call->stage.paths + call->stage.path_count;
         each++)
        if (path_below(place, each->path) || path_below(each->path, place))
            return true;
    return false;
}

static bool is_free(const struct call *call, const char *place)
{
    return call->scratch_dirs.count < MOST_PLACES && !overlaps_staged(call, place) &&
           !walk_is_excluded(&call->scratch_dirs, place);
}

/* `depth` is that of a build directory below the package, from which the way would end there. */
typedef void place_adder(struct call *call, const char *place, size_t depth);

/* What is there stays in sight, unless an unconfined gyp has left it. */
static void add_private(struct call *call, const char *place, size_t depth)
{
    (void)depth;
    auto_free char *top = path_highest_absent(place);
    if (!is_free(call, top))
        return;
    auto_free char *stray = scratch_dirs_find_stray(call, top);
    if (!stray)
        strv_add(&call->scratch_dirs, top);
}

/* No way starts from build/Release itself, and for most nested packages that one would hide the dependency.
 */
static void add_real(struct call *call, const char *place, size_t depth)
{
    if (depth == 2 || !is_free(call, place))
        return;
    strv_add(&call->scratch_dirs, place);
    stage_request_add(&call->stage, STAGE_SCRATCH, place);
}

/* The build directories lie at several depths, so the way may end below any directory that it climbs past. */
static void add_places(struct call *call, const char *dir, const char *dependency, place_adder *add)
{
    auto_free char *way = path_relative(dir, dependency), *above = str_copy(dir);
    const char *rest = way;
    size_t ups = 0;
    for (; str_starts(rest, "../"); rest += strlen("../"))
        ups++;
    while (ups-- > 1 && !str_equal(rest, "..")) {
        *strrchr(above, '/') = '\0';
        auto_free char *place = path_join(above, rest);
        add(call, place, ups);
    }
}

static void add_all(const struct tree *tree, const struct tree_package *package, struct call *call,
                    place_adder *add)
{
    auto_free char *dir = tree_path(tree, package);
    auto_free bool *offering = tree_closure(tree, package, offers_gyp, tree);
    tree_foreach (other, tree) {
        auto_free char *dependency = offering[other - tree->packages] ? tree_path(tree, other) : NULL;
        if (dependency && other != package)
            add_places(call, dir, dependency, add);
    }
}

void gyp_scratch_add(const struct tree *tree, const struct tree_package *package, struct call *call)
{
    strv_split(&call->scratch_names, made_by_gyp, ' ');
    add_all(tree, package, call, add_private);
}

/* Whoever publishes the package could publish that name as well. */
static bool is_in_own_scope(const struct tree_package *package, const char *dir, const char *place)
{
    const struct identity *identity = &package->identity;
    auto_free char *scope = path_parent(dir);
    const char *name = path_below(place, scope);
    return identity->kind == SOURCE_REGISTRY && str_equal(package->alias, identity->name) &&
           identity->name[0] == '@' && name && !strchr(name, '/') && !str_equal(name, "node_modules");
}

void gyp_scratch_make_real(const struct tree *tree, const struct tree_package *package, struct call *call)
{
    strv_free(&call->scratch_dirs);
    add_all(tree, package, call, add_real);
    strv_foreach (place, &call->scratch_dirs)
        call->stage.alone |= !is_in_own_scope(package, call->cwd, place);
}
