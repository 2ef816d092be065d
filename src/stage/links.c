#include "stage/links.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "stage/live.h"

#include <string.h>

enum {
    MOST_LINKS = 40
};

static size_t next_modules(const struct strv *parts, size_t from)
{
    while (from < parts->count && !str_equal(parts->items[from], "node_modules"))
        from++;
    return from;
}

enum link_position link_position_of(const char *location)
{
    auto_strv struct strv parts = {0};
    strv_split(&parts, location, '/');
    bool managed = true; /* each node_modules so far is directly in a package, or in a store's entry */
    for (size_t at = next_modules(&parts, 0), next; at < parts.count; at = next) {
        const size_t below = parts.count - 1 - at;
        const char *first = below ? parts.items[at + 1] : "";
        const bool bins = str_equal(first, ".bin"), scope = first[0] == '@';
        next = next_modules(&parts, at + 1);
        if (!below || (below == 1 && (bins || scope)))
            return LINK_FOR_DIRECTORY;
        if (managed && next == parts.count && below == (bins || scope ? 2 : 1) && (bins || first[0] != '.'))
            return bins ? LINK_FOR_BIN : LINK_FOR_PACKAGE;
        managed = managed && (next == at + (scope ? 3 : 2) || (first[0] == '.' && next == at + 3));
    }
    return LINK_ELSEWHERE;
}

/* Where "a/.." leads depends on what `a` is, which a later script could change. */
static bool climbs_after_a_name(const char *target)
{
    auto_strv struct strv parts = {0};
    strv_split(&parts, target, '/');
    bool named = false;
    strv_foreach (part, &parts) {
        if (named && str_equal(part, ".."))
            return true;
        named = named || !(str_equal(part, ".") || str_equal(part, ".."));
    }
    return false;
}

struct link_trail {
    const struct stage *stage;
    const struct area *area; /* that holds the link being followed */
    char *end;               /* absolute, and free of links */
    int links;
    bool unsure;
};

static bool is_in_area(const struct area *area, const char *path)
{
    const char *below = path_below(path, area->path);
    return below && !walk_is_excluded(&area->excluded, below);
}

/* A home cache outlives the project, so its links must lead into the cache itself. */
static bool is_in_own_area(const struct link_trail *trail, const char *path)
{
    const struct txn *txn = &trail->stage->txn;
    for (size_t i = 0; trail->area->method != AREA_HOME && i < txn->area_count; i++)
        if (is_in_area(&txn->areas[i], path))
            return true;
    return is_in_area(trail->area, path);
}

/*
 * The present location of the entry that publishing will leave at `path`. An existing entry of a home cache
 * is never replaced. The caller frees.
 */
static char *current_location(const struct stage *stage, const char *path)
{
    for (size_t i = 0; i < stage->txn.area_count; i++) {
        const struct area *area = &stage->txn.areas[i];
        if (is_in_area(area, path) && (area->method != AREA_HOME || !path_exists(path)))
            return path_join(stage->live_areas[i].work, path_below(path, area->path));
    }
    return str_copy(path);
}

static void follow_target(struct link_trail *trail, const char *target);

static void follow_name(struct link_trail *trail, const char *name)
{
    const struct metadata *metadata = &trail->stage->metadata;
    auto_free char *dir = trail->end;
    trail->end = path_join(dir, name);
    path_clean(trail->end);
    auto_free char *file = current_location(trail->stage, trail->end);
    struct stat status;
    if (!nofollow_stat(file, &status)) {
        trail->unsure |= !nofollow_missing(errno) ||
                         (trail->area->method != AREA_HOME &&
                          link_position_of(metadata_relative(metadata, trail->end)) != LINK_ELSEWHERE);
        return;
    }
    auto_free char *target = S_ISLNK(status.st_mode) ? nofollow_read_link(AT_FDCWD, file) : NULL;
    if (!target)
        return;
    /* A foreign link, such as /proc/self/cwd, may lead elsewhere for another process. */
    trail->unsure |= !is_in_own_area(trail, trail->end) && !metadata_manages(metadata, trail->end);
    if (++trail->links > MOST_LINKS) {
        trail->unsure = true;
        return;
    }
    free(trail->end);
    trail->end = TAKE(dir);
    follow_target(trail, target);
}

static void follow_target(struct link_trail *trail, const char *target)
{
    auto_strv struct strv names = {0};
    strv_split(&names, target, '/');
    if (target[0] == '/')
        trail->end[1] = '\0';
    strv_foreach (name, &names)
        if (trail->links <= MOST_LINKS)
            follow_name(trail, name);
}

static bool is_tool(const struct strv *tools, const char *end)
{
    struct error unresolvable; /* a link to that tool is then refused */
    strv_foreach (tool, tools) {
        auto_free char *real = path_resolve(tool, &unresolvable);
        if (real && path_below(end, real))
            return true;
    }
    return false;
}

enum link_end link_follow(const struct stage *stage, const struct area *area, const char *path,
                          const char *target)
{
    const struct stage_request *request = stage->request;
    struct link_trail trail = {
        .stage = stage, .area = area, .end = path_parent(path), .unsure = climbs_after_a_name(target)};
    follow_target(&trail, target);
    auto_free char *end = trail.end;
    if (is_in_own_area(&trail, end) ||
        (area->method != AREA_HOME && request->is_installed && request->is_installed(request->packages, end)))
        return trail.unsure ? LINK_END_UNSURE : LINK_END_INSIDE;
    if (is_tool(&request->tools, end))
        return LINK_END_TOOL;
    return area->method != AREA_HOME && path_below(end, stage->metadata.project) ? LINK_END_PROJECT
                                                                                 : LINK_END_OUTSIDE;
}
