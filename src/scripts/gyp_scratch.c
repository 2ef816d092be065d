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

/* What is there stays in sight, unless an unconfined gyp has left it. */
static void add_place(struct call *call, const char *place)
{
    auto_free char *top = path_highest_absent(place);
    if (call->scratch_dirs.count == MOST_PLACES || overlaps_staged(call, top) ||
        walk_is_excluded(&call->scratch_dirs, top))
        return;
    auto_free char *stray = scratch_dirs_find_stray(call, top);
    if (!stray)
        strv_add(&call->scratch_dirs, top);
}

/* The build directories lie at several depths, so the way may end below any directory that it climbs past. */
static void add_places(struct call *call, const char *dir, const char *dependency)
{
    auto_free char *way = path_relative(dir, dependency), *above = str_copy(dir);
    const char *rest = way;
    size_t ups = 0;
    for (; str_starts(rest, "../"); rest += strlen("../"))
        ups++;
    while (ups-- > 1 && !str_equal(rest, "..")) {
        *strrchr(above, '/') = '\0';
        auto_free char *place = path_join(above, rest);
        add_place(call, place);
    }
}

void gyp_scratch_add(const struct tree *tree, const struct tree_package *package, struct call *call)
{
    auto_free char *dir = tree_path(tree, package);
    auto_free bool *offering = tree_closure(tree, package, offers_gyp, tree);
    strv_split(&call->scratch_names, made_by_gyp, ' ');
    tree_foreach (other, tree) {
        auto_free char *dependency = offering[other - tree->packages] ? tree_path(tree, other) : NULL;
        if (dependency && other != package)
            add_places(call, dir, dependency);
    }
}
