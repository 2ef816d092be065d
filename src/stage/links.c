#include "stage/links.h"

#include "base/path.h"
#include "base/str.h"
#include "os/disk_path.h"
#include "os/file_names.h"
#include "os/system_dirs.h"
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
    auto_free char *key = file_names_key(location);
    strv_split(&parts, key, '/');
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
    bool fleeting; /* the way is not one that the system, the toolchain or the call's own links keep open */
};

/* What a cache held already counts. */
static bool is_in_area(const struct stage *stage, const struct area *area, const char *path)
{
    const char *below = path_below(path, area->path);
    const struct live_area *live = &stage->live_areas[area - stage->txn.areas];
    return below && !live->unseen &&
           (!walk_is_excluded(&area->excluded, below) || walk_is_excluded(&live->held, below));
}

/* A home cache outlives the project, so its links must lead into the cache itself. */
static bool is_in_own_area(const struct link_trail *trail, const char *path)
{
    const struct txn *txn = &trail->stage->txn;
    for (size_t i = 0; !trail->area->cache && i < txn->area_count; i++)
        if (is_in_area(trail->stage, &txn->areas[i], path))
            return true;
    return is_in_area(trail->stage, trail->area, path);
}

/* The present location of the entry that publishing will leave at `path`. The caller frees. */
static char *current_location(const struct stage *stage, const char *path)
{
    const struct area *area = areas_find(&stage->txn, path);
    return area ? path_join(stage->live_areas[area - stage->txn.areas].work, path_below(path, area->path))
                : str_copy(path);
}

static bool is_tool(const struct strv *tools, const char *path)
{
    struct error unresolvable; /* a link to that tool is then refused */
    strv_foreach (tool, tools) {
        auto_free char *real = path_resolve(tool, &unresolvable);
        if (real && path_below(path, real))
            return true;
    }
    return false;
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
                         (!trail->area->cache &&
                          link_position_of(metadata_relative(metadata, trail->end)) != LINK_ELSEWHERE);
        return;
    }
    auto_free char *target = S_ISLNK(status.st_mode) ? nofollow_read_link(AT_FDCWD, file) : NULL;
    if (!target)
        return;
    /* A foreign link, such as /proc/self/cwd, may lead elsewhere for another process. */
    trail->unsure |= !is_in_own_area(trail, trail->end) && !metadata_manages(metadata, trail->end);
    trail->fleeting |= !is_in_own_area(trail, trail->end) && !system_dirs_cover(trail->end) &&
                       !is_tool(&trail->stage->request->tools, trail->end);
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

/* A manager makes a bin's target executable, by way of a link too, and that would drop a set-id bit. */
static bool is_plain_program(const char *path)
{
    struct stat status;
    return nofollow_stat(path, &status) && S_ISREG(status.st_mode) &&
           (status.st_mode & (S_IXUSR | S_ISUID | S_ISGID)) == S_IXUSR;
}

enum link_end link_follow(const struct stage *stage, const struct area *area, const char *path,
                          const char *target, char **direct)
{
    const struct stage_request *request = stage->request;
    struct link_trail trail = {
        .stage = stage, .area = area, .end = path_parent(path), .unsure = climbs_after_a_name(target)};
    trail.fleeting = trail.unsure;
    follow_target(&trail, target);
    auto_free char *end = trail.end;
    if (is_in_own_area(&trail, end) ||
        (!area->cache && request->is_installed && request->is_installed(request->packages, end)))
        return trail.unsure ? LINK_END_UNSURE : LINK_END_INSIDE;
    if (is_tool(&request->tools, end)) {
        *direct = trail.fleeting ? str_copy(end) : NULL;
        return is_plain_program(end) ? LINK_END_TOOL : LINK_END_TOOLCHAIN;
    }
    return !area->cache && path_below(end, stage->metadata.project) ? LINK_END_PROJECT : LINK_END_OUTSIDE;
}
