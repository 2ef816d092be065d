#include "stage/undo.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "os/dir.h"
#include "stage/built/marker.h"
#include "stage/delta.h"
#include "stage/rescue.h"

#include <string.h>

/* One entry to take back. */
struct step {
    const struct original *entry;
    char *original; /* of a file or a link */
    char *work;
};

struct steps {
    struct step *items;
    size_t count;
};

static void steps_free(struct steps *steps)
{
    for (size_t i = 0; i < steps->count; i++) {
        free(steps->items[i].original);
        free(steps->items[i].work);
    }
    free(steps->items);
}

/* Adds the entries of a directory that the build made, and that it did not make itself. */
static bool find_borrowed(const struct stage *stage, const struct step *step, const char *path,
                          struct live_area *live, struct error *err)
{
    auto_strv struct strv names = {0};
    if (!dir_list(AT_FDCWD, step->work, &names, err))
        return false;
    strv_foreach (name, &names) {
        auto_free char *location = path_join(step->entry->path, name);
        if (!originals_find(&stage->earlier.originals, location))
            strv_take(&live->borrowed, path_join(path, name));
    }
    return true;
}

static bool find_edits(const struct stage *stage, const struct step *step, const char *path,
                       struct live_area *live, struct error *err)
{
    const struct original *entry = step->entry;
    struct stat now;
    if (!nofollow_stat_or_absent(step->work, &now, err))
        return false;
    if (S_ISDIR(now.st_mode))
        return S_ISDIR(entry->was.mode) || find_borrowed(stage, step, path, live, err);
    if (now.st_mode && !(entry->certain && originals_match(&entry->is, step->work, true)) &&
        !(step->original && delta_is_same_content(step->work, step->original)))
        strv_add(&live->displaced, path);
    return true;
}

/* What the other builds that stand have changed. */
struct others {
    struct marker_builds builds;
    struct strv restarted; /* the request's, less those that such a build has changed */
};

static void others_free(struct others *others)
{
    marker_builds_free(&others->builds);
    strv_free(&others->restarted);
}

static bool is_changed_by_another(const struct stage *stage, const struct marker_builds *builds,
                                  const char *path)
{
    const char *location = metadata_relative(&stage->metadata, path);
    for (const struct marker_build *build = builds->items; build < builds->items + builds->count; build++)
        for (size_t i = 0;
             !str_equal(build->originals.token, stage->earlier.originals.token) && i < build->originals.count;
             i++)
            if (path_below(build->originals.items[i].path, location))
                return true;
    return false;
}

static bool find_others(const struct stage *stage, const struct area *area, struct others *others,
                        struct error *err)
{
    const struct strv *restarted = &stage->request->restarted;
    if ((restarted->count || stage->earlier.originals.count) &&
        !marker_list_builds(stage->metadata.project, &others->builds, err))
        return false;
    for (size_t i = 0; i < restarted->count; i++)
        if (areas_find(&stage->txn, restarted->items[i]) == area &&
            (i == 0 || !is_changed_by_another(stage, &others->builds, restarted->items[i])))
            strv_add(&others->restarted, restarted->items[i]);
    return true;
}

/* A build that came after the one that is taken back has made its changes on top of that. They go too. */
static void note_overtaken(struct stage *stage, const struct area *area, const struct live_area *live,
                           const struct others *others)
{
    const struct originals *own = &stage->earlier.originals;
    const struct marker_builds *builds = &others->builds;
    for (const struct marker_build *build = builds->items; build < builds->items + builds->count; build++) {
        const bool is_later = own->order && build->originals.order > own->order;
        for (size_t i = 0; !str_equal(build->originals.token, own->token) && i < live->reverted.count; i++) {
            auto_free char *real = path_join(area->path, live->reverted.items[i]);
            const char *location = metadata_relative(&stage->metadata, real);
            if (originals_find(&build->originals, location) &&
                (is_later || walk_is_excluded(&others->restarted, real)))
                package_record_add_overtaken(stage->overtaken, &build->originals, location);
        }
    }
}

static bool cannot_take_back(const struct stage *stage, const char *cause, const struct original *entry,
                             struct error *err)
{
    return error_set(err, "its earlier build's change to %s cannot be taken back, since %s. %s", entry->path,
                     cause,
                     stage->request->pristine ? "Remove node_modules, and install again"
                                              : "To start from its tarball: stockade install");
}

static bool plan_steps(const struct stage *stage, const struct area *area, struct live_area *live,
                       const struct strv *restarted, struct steps *steps, struct error *err)
{
    const struct originals *originals = &stage->earlier.originals;
    for (const struct original *entry = originals->items; entry < originals->items + originals->count;
         entry++) {
        auto_free char *real = path_join(stage->metadata.project, entry->path);
        if (areas_find(&stage->txn, real) != area || walk_is_excluded(restarted, real))
            continue;
        if (!originals_has_way_to(originals, entry, stage->metadata.project))
            return cannot_take_back(stage, "a directory above it has been replaced", entry, err);
        const bool needs_bytes = entry->was.mode && !S_ISDIR(entry->was.mode);
        char *original = needs_bytes ? originals_locate(originals, entry, stage->user_dirs) : NULL;
        if (needs_bytes && !original)
            return cannot_take_back(stage, "its original is no longer kept", entry, err);
        const char *path = path_below(real, area->path);
        struct step *step = MEM_APPEND(steps->items, steps->count);
        *step = (struct step){entry, original, path_join(live->work, path)};
        strv_add(&live->reverted, path);
        if (!find_edits(stage, step, path, live, err))
            return false;
    }
    return true;
}

static bool take_back_build(struct stage *stage, const struct area *area, struct live_area *live,
                            const struct strv *restarted, struct error *err)
{
    AUTO(steps_free) struct steps steps = {0};
    if (!plan_steps(stage, area, live, restarted, &steps, err) ||
        !stage_log_own(stage, area, WRITE_ENTRY, &live->reverted, err) ||
        !stage_log_own(stage, area, WRITE_TREE, &live->borrowed, err))
        return false;
    const struct replace_options replace = {.temp_name = stage->txn.temp_name};
    for (const struct step *step = steps.items; step < steps.items + steps.count; step++)
        if (!delta_put(step->original, step->entry->was.mode, step->work, &replace, err))
            return false;
    for (size_t i = steps.count; i--;)
        if (!delta_put_mode(steps.items[i].entry->was.mode, steps.items[i].work, err))
            return false;
    return true;
}

static bool start_from_pristine(struct stage *stage, const struct area *area, struct live_area *live,
                                const char *restarted, struct error *err)
{
    auto_free char *pristine = stage_request_pristine(stage->request, restarted);
    const char *top = path_below(restarted, area->path);
    auto_free char *work = path_join(live->work, top);
    auto_strv struct strv excluded = {0}, differing = {0}, paths = {0}, reverted = {0};
    strv_foreach (path, &area->excluded)
        if (!*top || path_below(path, top))
            strv_add(&excluded, *top ? path_below(path, top) : path);
    const struct delta_sides sides = {work, pristine, DELTA_SEAL, &excluded, NULL};
    if (!delta_find(&sides, restarted, &differing, err))
        return false;
    strv_foreach (path, &differing) {
        /* Bins are the manager's, and it does not link them all again for a copy. */
        if (strstr(path, "node_modules/.bin/") || str_ends(path, "node_modules/.bin"))
            continue;
        strv_add(&paths, path);
        auto_free char *ours = path_join(work, path), *unpacked = path_join(pristine, path);
        auto_free char *in_area = *top && *path ? path_join(top, path) : str_copy(*top ? top : path);
        struct stat status;
        if (nofollow_stat(ours, &status) && !S_ISDIR(status.st_mode) &&
            !delta_is_same_content(ours, unpacked))
            strv_add(&live->displaced, in_area);
        strv_add(&reverted, in_area);
    }
    strv_add_all(&live->reverted, &reverted);
    const struct replace_options replace = {.temp_name = stage->txn.temp_name};
    return stage_log_own(stage, area, WRITE_ENTRY, &reverted, err) &&
           delta_apply(pristine, work, &paths, &replace, err);
}

bool undo_begin(struct stage *stage, const struct area *area, struct live_area *live, struct error *err)
{
    const struct txn *txn = &stage->txn;
    AUTO(others_free) struct others others = {0};
    if (area->synced)
        return true;
    if (!find_others(stage, area, &others, err) ||
        !take_back_build(stage, area, live, &others.restarted, err))
        return false;
    strv_foreach (path, &others.restarted)
        if (!start_from_pristine(stage, area, live, path, err))
            return false;
    note_overtaken(stage, area, live, &others);
    if (!live->reverted.count)
        return true;
    free(live->base);
    live->base = txn_file(txn, area, "base");
    strv_free(&live->ctime_index.list);
    const struct copy_options options = {.purpose = COPY_FOR_BACKUP,
                                         .limits = &stage_limits,
                                         .excluded = &area->excluded,
                                         .ctime_index = &live->ctime_index};
    return !path_exists(live->work) || dir_copy_with(live->work, live->base, &options, err);
}

static bool save(const struct txn *txn, const struct area *area, const char *before, const char *work,
                 const char *path, struct error *err)
{
    auto_free char *from = path_join(before, path), *real = path_join(area->path, path),
                   *twin = path_join(work, path);
    return rescue_save(txn, &(struct rescue){.from = from, .real = real, .twin = twin}, err);
}

bool undo_finish(const struct txn *txn, const struct area *area, const struct live_area *live,
                 struct error *err)
{
    auto_free char *before = area->method == AREA_BOUND ? str_copy(area->path) : txn_file(txn, area, "old");
    strv_foreach (path, &live->displaced)
        if (!save(txn, area, before, live->work, path, err))
            return false;
    const struct replace_options replace = {.temp_name = txn->temp_name};
    strv_foreach (path, &live->borrowed) {
        auto_free char *from = path_join(before, path), *to = path_join(live->work, path);
        struct stat status;
        const bool has_room = !nofollow_stat(to, &status) && errno == ENOENT;
        if (!nofollow_stat_or_absent(from, &status, err))
            return false;
        if (status.st_mode &&
            !(has_room ? nofollow_make_parents(to, err) && dir_copy_over(from, to, &replace, err)
                       : save(txn, area, before, live->work, path, err)))
            return false;
    }
    return true;
}
