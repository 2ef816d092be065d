#include "managers/block/evict.h"

#include "base/path.h"
#include "base/str.h"
#include "managers/yarn/pnp_map.h"
#include "os/dir.h"
#include "os/json_file.h"
#include "os/nofollow.h"
#include "stage/rescue.h"

#include <string.h>

enum {
    MOST_WRAPPER_BYTES = 1 << 16
};

static bool resolves_into(const char *path, const struct strv *doomed)
{
    struct error loop;
    auto_free char *real = path_resolve(path, &loop);
    strv_foreach (dir, doomed)
        if (real && path_below(real, dir))
            return true;
    return false;
}

/* pnpm's commands are shell scripts. The line that runs one ends in "$basedir/PATH" "$@", quoted in some way.
 */
static bool wraps(const char *path, const struct strv *doomed)
{
    auto_buffer struct buffer text = {0}, target = {0};
    struct error other;
    if (!file_read(AT_FDCWD, path, MOST_WRAPPER_BYTES, &text, &other))
        return false;
    const char *start = NULL;
    for (const char *at = buffer_text(&text); (at = strstr(at, "\"$basedir")); at++)
        start = strchr(at, '/');
    const char *end = start ? strstr(start, " \"$@\"") : NULL;
    auto_free char *dir = path_parent(path);
    buffer_adds(&target, dir);
    for (; end && start < end; start++)
        buffer_add(&target, start, *start != '"' && *start != '\'');
    return end && resolves_into(buffer_text(&target), doomed);
}

static bool leads_into(const char *path, const struct strv *doomed)
{
    struct stat status;
    return lstat(path, &status) == 0 && (S_ISLNK(status.st_mode) ? resolves_into : wraps)(path, doomed);
}

static void add_links(const struct block_eviction *eviction, const struct block_findings *findings,
                      const struct strv *doomed, struct strv *paths)
{
    auto_strv struct strv links = {0};
    strv_foreach (location, &findings->survey.links)
        strv_take(&links, path_join(eviction->project->root, location));
    strv_foreach (dir, eviction->link_dirs) {
        auto_strv struct strv names = {0};
        struct error absent;
        auto_free char *real = path_resolve(dir, &absent);
        if (real && dir_list(AT_FDCWD, real, &names, &absent))
            strv_foreach (name, &names)
                strv_take(&links, path_join(real, name));
    }
    strv_foreach (link, &links)
        if (leads_into(link, doomed))
            strv_add(paths, link);
}

/* Plug'n'Play cannot do without one package, and Yarn writes the map anew at each install. */
static void add_map(const char *root, const struct block_findings *findings, struct strv *paths)
{
    static const char *const names[] = {PNP_RUNTIME, PNP_DATA};
    bool loads = false;
    for (size_t i = 0; findings->shared_archives.count && i < COUNT_OF(names); i++) {
        auto_free char *path = path_join(root, names[i]);
        auto_buffer struct buffer text = {0};
        struct error absent;
        if (file_read(AT_FDCWD, path, JSON_MOST_BYTES, &text, &absent))
            strv_foreach (archive, &findings->shared_archives)
                loads |= strstr(buffer_text(&text), path_name(archive)) != NULL;
    }
    for (size_t i = 0; loads && i < COUNT_OF(names); i++)
        strv_take(paths, path_join(root, names[i]));
}

static bool discard(const struct block_eviction *eviction, struct rescue_batch *batch, const char *path,
                    struct error *err)
{
    return (eviction->project->outside || block_is_new(path, eviction->fetch_began) ||
            rescue_batch_save(batch, path, err)) &&
           nofollow_remove(path, err);
}

bool block_evict(const struct block_eviction *eviction, const struct block_findings *findings,
                 struct error *err)
{
    const char *root = eviction->project->root;
    auto_strv struct strv doomed = {0}, paths = {0};
    strv_foreach (location, &findings->files)
        strv_take(&doomed, path_join(root, location));
    if (eviction->whole)
        strv_add(&doomed, root);
    add_map(root, findings, &paths);
    if (doomed.count)
        add_links(eviction, findings, &doomed, &paths);
    strv_add_all(&paths, &doomed);
    auto_rescue_batch struct rescue_batch batch = {.project = root, .user_dirs = eviction->user_dirs};
    bool evicted = true;
    strv_foreach (path, &paths)
        evicted &= discard(eviction, &batch, path, err);
    return evicted;
}
