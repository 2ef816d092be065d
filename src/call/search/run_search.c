#include "call/search/run_search.h"

#include "base/mem.h"
#include "base/path.h"
#include "base/str.h"
#include "journal/bundle.h"
#include "journal/export.h"
#include "journal/inventory_store.h"
#include "journal/run_files.h"

#include <inttypes.h>
#include <string.h>

void run_search_add_problem(struct run_search *search, const char *bundle, const char *run, const char *text)
{
    *MEM_APPEND(search->problems, search->problem_count) =
        (struct search_problem){str_copy(run), str_copy(bundle), str_copy(text)};
}

struct lookup {
    const struct search_place *place;
    const char *name;
};

static json_t *look_up(void *context, const struct inventory_ref *ref, struct error *err)
{
    const struct lookup *lookup = context;
    const struct search_place *place = lookup->place;
    auto_free char *key = str_format("%s %s %" PRIu64 " %" PRIu64, ref->whole.hex, ref->index.hex, ref->bytes,
                                     ref->index_bytes);
    json_t *answer = json_object_get(place->answers, key);
    if (answer)
        return json_incref(answer);
    auto_free char *path =
        place->bundle ? export_inventory_path(ref->whole.hex) : path_join(INVENTORY_STORE, ref->whole.hex);
    auto_fd int fd = place->bundle ? bundle_open_file(place->dir, path, err)
                                   : openat(place->dir, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0 && !place->bundle)
        error_errno(err, "%s", path);
    if (fd < 0)
        return NULL;
    if ((answer = inventory_find(fd, ref, lookup->name, err)))
        json_object_set(place->answers, key, answer);
    else
        error_prefix(err, "%s", path);
    return answer;
}

/* No copy can hide what another has found. */
static bool is_better(const struct found_run *found, enum search_trust trust,
                      const struct searched_run *known)
{
    const struct found_run *other = &known->found;
    if (!found->package_count != !other->package_count)
        return found->package_count > 0;
    if (!found->problems.count != !other->problems.count)
        return !found->problems.count;
    if ((trust >= SEARCH_OWN) != (known->trust >= SEARCH_OWN))
        return trust > known->trust;
    return found->end.records != other->end.records ? found->end.records > other->end.records
                                                    : trust > known->trust;
}

/* Takes what `found` holds, if it is the copy to believe. */
static void add_run(struct run_search *search, const struct search_place *place, struct found_run *found)
{
    auto_free char *key = str_format("%s %s", found->id, found->start.hex);
    const bool first = strset_add(&search->seen, key);
    struct searched_run *run =
        first ? MEM_APPEND(search->runs, search->run_count) : &search->runs[strset_find(&search->seen, key)];
    run->own |= !place->bundle;
    if (place->bundle)
        strv_add(&run->bundles, place->bundle);
    if (!first && !is_better(found, place->trust, run))
        return;
    const struct found_run other = run->found;
    run->found = *found;
    *found = other;
    run->trust = place->trust;
    if (place->bundle) {
        char **bundles = run->bundles.items, *believed = bundles[run->bundles.count - 1];
        bundles[run->bundles.count - 1] = bundles[0];
        bundles[0] = believed;
    }
}

void run_search_journal(struct run_search *search, struct search_place *place, const char *id, int fd,
                        const char *head)
{
    struct lookup lookup = {place, search->named->name};
    const struct found_query query = {search->named, look_up, &lookup};
    auto_found_run struct found_run found;
    found_run_read(&found, fd, id, !place->bundle && run_files_is_running(fd), &query);
    struct stat status;
    /* It was pruned meanwhile, and its inventory may have gone with it. */
    if (found.problems.count && !place->bundle && fstat(fd, &status) == 0 && !status.st_nlink)
        return;
    if (head && !found.problems.count && !str_equal(head, found.end.head.hex))
        strv_add(&found.problems, "its journal does not end where the manifest says: it was cut or replaced");
    strv_foreach (problem, &found.problems)
        run_search_add_problem(search, place->bundle, id, problem);
    add_run(search, place, &found);
}

void run_search_own_runs(struct run_search *search, const struct user_dirs *user_dirs)
{
    auto_strv struct strv ids = {0};
    struct error err;
    if (!run_files_list(user_dirs, &ids, &err))
        run_search_add_problem(search, NULL, NULL, err.text);
    auto_fd int state = open(user_dirs->state, OPEN_HANDLE | O_DIRECTORY | O_CLOEXEC);
    auto_json json_t *answers = json_object();
    struct search_place place = {.dir = state, .trust = SEARCH_OWN, .answers = answers};
    strv_foreach (id, &ids) {
        auto_free char *path = run_files_path(user_dirs, id, RUN_FILE_JOURNAL);
        auto_fd int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
        if (fd >= 0) {
            run_search_journal(search, &place, id, fd, NULL);
        } else if (errno != ENOENT) {
            error_errno(&err, "%s", path);
            run_search_add_problem(search, NULL, id, err.text);
        }
    }
}

static int by_start(const void *a, const void *b)
{
    const struct found_run *one = &((const struct searched_run *)a)->found,
                           *other = &((const struct searched_run *)b)->found;
    return strcmp(one->activity.started ?: "", other->activity.started ?: "") ?: strcmp(one->id, other->id);
}

void run_search_finish(struct run_search *search)
{
    strset_free(&search->seen);
    if (search->run_count)
        qsort(search->runs, search->run_count, sizeof *search->runs, by_start);
}

struct run_search_totals run_search_totals(const struct run_search *search)
{
    struct run_search_totals totals = {0};
    for (size_t i = 0; i < search->run_count; i++) {
        const struct found_run *run = &search->runs[i].found;
        if (run->coverage == FOUND_NO_TREE && !run->package_count)
            continue;
        totals.installs++;
        totals.held += run->package_count > 0;
        totals.only_scripts += run->coverage == FOUND_ONLY_SCRIPTS;
        totals.unknown += run->coverage == FOUND_UNKNOWN_TREE;
        totals.since = totals.since ?: run->activity.started;
    }
    return totals;
}

void run_search_free(struct run_search *search)
{
    for (size_t i = 0; i < search->run_count; i++) {
        found_run_free(&search->runs[i].found);
        strv_free(&search->runs[i].bundles);
    }
    for (size_t i = 0; i < search->problem_count; i++) {
        free(search->problems[i].run);
        free(search->problems[i].bundle);
        free(search->problems[i].text);
    }
    free(search->runs);
    free(search->problems);
    strset_free(&search->seen);
    *search = (struct run_search){0};
}
